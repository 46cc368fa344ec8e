//! Compares the outlines of scripts. A script runs from top to bottom, so the order of its imports,
//! statements, definitions and class members all counts.

use std::collections::{BTreeMap, BTreeSet};

use redden_model::{Language, Span};

use super::{Part, Remainder, Remainders, is_within, parts};
use crate::gates::verify::change::Sources;
use crate::gates::verify::compare::Pair;
use crate::gates::verify::names::{Names, Targets};
use crate::source::code::File;

#[derive(PartialEq)]
enum Step<'f> {
    /// An item that both revisions have in this file, by the index of its pair.
    Item(usize),
    Load(Load),
    /// The head of a class, or one whole member that is no function, with the path of the class.
    Words(&'f str, Vec<&'f str>),
}

/// One name that an import takes from a module, or the module alone if it takes none.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
struct Load {
    module: Targets,
    manner: String,
    name: Option<(String, Option<String>)>,
}

/// One revision of a script.
struct Outline<'f> {
    names: &'f Names<'f>,
    file: Option<&'f File<'f>>,
    /// By its span, the index of each item's pair.
    kept: BTreeMap<Span, usize>,
}

pub(super) fn compare<'a>(
    sources: &'a Sources<'a>,
    pairs: &[Pair<'a>],
    found: &mut Remainders<'a>,
) {
    let before = &sources.old_names;
    for file in sources.new_files.values() {
        if !sources.project.scripts.contains_key(file.path) {
            continue;
        }
        let earlier = sources.old_files.values().find(|it| before.file_now(it.path) == file.path);
        let mut old = Outline { names: before, file: earlier, kept: BTreeMap::new() };
        let mut new =
            Outline { names: &sources.new_names, file: Some(file), kept: BTreeMap::new() };
        for (index, pair) in pairs.iter().enumerate() {
            // Two statements with no name are known to be the same one only by their tokens.
            if let Some((was, is)) = pair.old.zip(pair.new)
                && is.file.path == file.path
                && earlier.is_some_and(|it| it.path == was.file.path)
                && !(pair.is_changed && is.item.path.starts_with('('))
            {
                old.kept.insert(was.item.span, index);
                new.kept.insert(is.item.span, index);
            }
        }
        let old_steps = old.steps(&new);
        let new_steps = new.steps(&old);
        if file.anatomy.tokens.is_empty() && earlier.is_none_or(|it| it.anatomy.tokens.is_empty()) {
            // A file past a limit has no tokens, so nothing is known of what has changed in it.
            if file.anatomy.comments.is_empty() && !file.text.trim().is_empty() {
                found.alter(file.path, "it is too large or too deep to be read");
            }
        } else if !is_within(&old_steps, &new_steps) || !only_appends(&old_steps, &new_steps) {
            found.alter(
                file.path,
                "an import, a statement or a member has moved, is different or is gone",
            );
        } else if old_steps != new_steps {
            found.add(file.path, Remainder::Extended);
        }
    }
}

/// Whether each class that was there has its new fields after its old ones, and no new decorator.
fn only_appends<'f>(before: &[Step<'f>], now: &[Step<'f>]) -> bool {
    let by_class = |steps: &[Step<'f>]| {
        let mut classes = BTreeMap::<_, Vec<_>>::new();
        for step in steps {
            if let Step::Words(class, words) = step {
                classes.entry(*class).or_default().push(words.clone());
            }
        }
        classes
    };
    let now = by_class(now);
    by_class(before).iter().all(|(class, old)| {
        let added = now.get(class).and_then(|new| new.strip_prefix(&old[..]));
        added.is_some_and(|added| added.iter().all(|words| words.get(1) != Some(&"@")))
    })
}

impl<'f> Outline<'f> {
    /// Each load with its statement, and whether it may be there for its effect alone.
    fn loads(&self) -> Vec<(Span, Load, bool)> {
        let Some(file) = self.file else { return Vec::new() };
        let statements = self.names.import_statements(file.path);
        let is_outside_imports = |span: Span| statements.iter().all(|it| !it.contains(span));
        let used =
            file.anatomy.tokens.iter().filter(|it| !it.is_local && is_outside_imports(it.span));
        let used = BTreeSet::from_iter(used.map(|it| it.text.as_str()));
        let mut loads = Vec::new();
        for import in self.names.scripts.imports(file.path) {
            let module = self.names.loaded_by(file.path, &import.module);
            let load = |name| Load { module: module.clone(), manner: import.manner.clone(), name };
            let mut taken =
                Vec::from_iter(import.names.iter().map(|it| (it.name.clone(), it.member.clone())));
            // Only Python may load a module for each name.
            if self.names.project.scripts[file.path].language != Language::Python {
                taken.sort();
            }
            if taken.is_empty() {
                loads.push((import.statement, load(None), true));
            }
            let has_effects = self.names.scripts.loads_effects(file.path, &import.module);
            for name in taken {
                let is_for_effect = has_effects
                    || !used.contains(&*name.0)
                    || import.manner == "package"
                    || import.manner.starts_with("export");
                loads.push((import.statement, load(Some(name)), is_for_effect));
            }
        }
        loads
    }

    /// An import that comes or goes with the code that uses it is part of that code's change.
    fn steps(&self, other: &Outline<'_>) -> Vec<Step<'f>> {
        let Some(file) = self.file else { return Vec::new() };
        let other_loads = BTreeSet::from_iter(other.loads().into_iter().map(|(_, load, _)| load));
        let mut loads = self.loads();
        loads.retain(|(_, load, is_for_effect)| *is_for_effect || other_loads.contains(load));
        let mut steps = Vec::new();
        let mut last_place = None;
        for part in parts(file, &self.names.import_statements(file.path)) {
            match part {
                Part::Item(item) => {
                    steps.extend(self.kept.get(&item.span).copied().map(Step::Item))
                }
                Part::Import(span) => {
                    let own = loads.iter().filter(|(statement, ..)| *statement == span);
                    steps.extend(own.map(|(_, load, _)| Step::Load(load.clone())));
                }
                Part::Token(token, holder) => {
                    let is_in_head = holder.is_some_and(|it| token.span.start < it.body.start);
                    let place = Some((holder.map(|it| it.span), is_in_head));
                    let starts_member = !is_in_head && redden_scripts::starts_statement(token);
                    let ends_class = token.text == "}"
                        && self.names.project.scripts[file.path].language != Language::Python
                        && holder.is_some_and(|it| it.body.end == token.span.end);
                    match steps.last_mut() {
                        _ if ends_class => {}
                        Some(Step::Words(_, words)) if place == last_place && !starts_member => {
                            words.push(&token.text);
                        }
                        _ => {
                            let class = holder.map_or("", |it| &it.path);
                            steps.push(Step::Words(class, vec![&token.text]));
                        }
                    }
                    last_place = place;
                }
            }
        }
        steps
    }
}
