//! The names in shell, Python, TypeScript and JavaScript, and the modules that scripts load.

use std::collections::{BTreeMap, BTreeSet};

use camino::{Utf8Path, Utf8PathBuf};
use redden_model::{Item, ItemKind, Language, Token};
use redden_project::Project;
use redden_scripts::Import;

use super::{Place, Reference, Target, Targets, is_name, word};
use crate::gates::verify::compare::Side;
use crate::source::code::{self, File, Files};

/// Code with one of these words acts on the module that it stands in.
const OWN_MODULE: [&str; 4] = ["global", "globals", "module", "exports"];
/// Each of these changes how all the code of its file is compiled or run.
const MODES: [&str; 3] = ["\"use strict", "__future__", "global"];

pub(in crate::gates::verify) struct Scripts<'a> {
    by_file: BTreeMap<&'a Utf8Path, Script>,
    /// By its last part, each path that an import can give for a script, with that script.
    by_last_part: BTreeMap<String, Vec<(Utf8PathBuf, &'a Utf8Path)>>,
}

struct Script {
    language: Language,
    imports: Vec<Import>,
    /// The functions, classes and values of its top level.
    declared: BTreeSet<String>,
    /// The names in its other top-level statements, any of which may be given a value there.
    mentioned: BTreeSet<String>,
    /// Those of them that are seen to be given one.
    assigned: BTreeSet<String>,
    /// Loading it runs more than declarations.
    has_effects: bool,
}

/// Whether an item is a top-level statement that declares no single name.
fn is_statement(item: &Item) -> bool {
    item.path.starts_with('(')
}

impl Script {
    fn of(project: &Project, file: &File<'_>) -> Self {
        let items = &file.anatomy.items;
        let declared = items.iter().filter(|it| !is_statement(it) && !it.path.contains('.'));
        let mut declared = BTreeSet::from_iter(declared.map(|it| it.path.clone()));
        let mut mentioned = BTreeSet::new();
        for item in items {
            let tokens = file.anatomy.tokens_in(item.span).iter().filter(|it| is_name(it));
            // In `a, b = pair` and `let { a } = b`, the names stand before the value.
            let is_target =
                |it: &&Token| it.span.end <= item.body.start && item.kind == ItemKind::Value;
            let is_loose =
                |it: &&Token| is_statement(item) || item.path.is_empty() || is_target(it);
            let loose =
                tokens.filter(is_loose).filter(|it| !["const", "let", "var"].contains(&&*it.text));
            mentioned.extend(loose.map(|it| it.text.clone()));
        }
        let mut assigned = BTreeSet::new();
        for item in items.iter().filter(|item| is_statement(item)) {
            let pairs = file.anatomy.tokens_in(item.span).windows(2);
            assigned.extend(pairs.filter(|it| it[1].text == "=").map(|it| it[0].text.clone()));
        }
        declared.remove("");
        Self {
            language: project.scripts[file.path].language,
            imports: code::script_imports(project, file.path),
            declared,
            mentioned,
            assigned,
            has_effects: items.iter().any(is_statement),
        }
    }
}

impl<'a> Scripts<'a> {
    pub(super) fn of(project: &'a Project, files: &Files<'a>) -> Self {
        let scripts =
            Vec::from_iter(files.values().filter(|it| project.scripts.contains_key(it.path)));
        let read =
            redden_syntax::in_parallel(&scripts, |file| (file.path, Script::of(project, file)));
        let mut by_last_part = BTreeMap::<_, Vec<_>>::new();
        for file in scripts {
            let mut path = file.path.with_extension("");
            let is_package = matches!(path.file_name(), Some("index" | "__init__"));
            for _ in 0..=usize::from(is_package) {
                let last_part = path.file_name().unwrap_or_default().to_owned();
                by_last_part.entry(last_part).or_default().push((path.clone(), file.path));
                path.pop();
            }
        }
        Self { by_file: read.into_iter().collect(), by_last_part }
    }

    pub(in crate::gates::verify) fn imports(&self, file: &Utf8Path) -> &[Import] {
        self.by_file.get(file).map_or(&[], |script| &script.imports)
    }

    /// Whether an import loads a script of the project that runs more than declarations.
    pub(in crate::gates::verify) fn loads_effects(&self, file: &Utf8Path, module: &str) -> bool {
        matches!(self.module(file, module), Target::Own(place) if self.by_file[&*place.file].has_effects)
    }

    pub(in crate::gates::verify) fn loads(
        &self,
        file: &Utf8Path,
        module: &str,
        script: &Utf8Path,
    ) -> bool {
        self.module(file, module) == Target::Own(Place::of_file(script))
    }

    /// Whether an import of `file` is seen to need nothing that has gone from the script `left`.
    pub(in crate::gates::verify) fn does_without(
        &self,
        file: &Utf8Path,
        import: &Import,
        left: &Utf8Path,
    ) -> bool {
        let Target::Own(module) = self.module(file, &import.module) else { return false };
        import.names.iter().all(|taken| match &taken.member {
            // Python's `from shop import cart` may load the script `shop/cart.py`.
            Some(member) if module.file == left || left.file_stem() == Some(member) => {
                self.by_file[&*module.file].declared.contains(member)
                    || module.file == left && !self.resolve(left, member).is_empty()
            }
            Some(_) => true,
            None => module.file != left,
        })
    }

    pub(super) fn places(&self) -> impl Iterator<Item = Place> {
        self.by_file.iter().flat_map(|(file, script)| {
            let names = script.declared.iter().map(String::as_str).chain([""]);
            names.map(|name| Place::of_file(file).with_name(name))
        })
    }

    /// The script that an import of `file` loads, or else the name of what it loads.
    pub(super) fn module(&self, file: &Utf8Path, module: &str) -> Target {
        let folder = file.parent().unwrap_or(file);
        let is_python = match self.by_file.get(file) {
            Some(script) => script.language == Language::Python,
            None => file.extension() == Some("py"),
        };
        let is_relative = module.starts_with('.');
        let path = if is_python {
            let dots = module.len() - module.trim_start_matches('.').len();
            let steps_up = "../".repeat(dots.saturating_sub(1));
            Utf8PathBuf::from(steps_up + &module[dots..].replace('.', "/"))
        } else {
            Utf8PathBuf::from(module)
        };
        let path =
            if is_relative { redden_project::without_dots(&folder.join(path)) } else { path };
        let mut meant = BTreeSet::new();
        // TypeScript imports `cart.ts` as `cart.js`.
        for wanted in [path.clone(), path.with_extension("")] {
            let namesakes = self.by_last_part.get(wanted.file_name().unwrap_or_default());
            for (known, script) in namesakes.into_iter().flatten() {
                let fits = if is_relative {
                    *known == wanted
                } else {
                    is_python && known.ends_with(&wanted)
                };
                if fits && (self.by_file[script].language == Language::Python) == is_python {
                    meant.insert(*script);
                }
            }
        }
        match Vec::from_iter(meant)[..] {
            [only] => Target::Own(Place::of_file(only)),
            _ => Target::Outside(path.into()),
        }
    }

    pub(super) fn unnamed_imports(&self, file: &Utf8Path) -> Targets {
        let stars = self.imports(file).iter().filter(|it| it.names.iter().any(|it| it.name == "*"));
        stars.map(|import| self.module(file, &import.module)).collect()
    }

    /// Empty for a name that the language gives, or that belongs to the code that holds it.
    pub(super) fn resolve(&self, file: &Utf8Path, name: &str) -> Targets {
        let mut found = Targets::new();
        self.add_targets(Place::of_file(file).with_name(name), &mut BTreeSet::new(), &mut found);
        found
    }

    fn add_targets(&self, place: Place, seen: &mut BTreeSet<Place>, found: &mut Targets) {
        let Some(script) = self.by_file.get(&*place.file) else { return };
        if !seen.insert(place.clone()) {
            return;
        }
        if script.declared.contains(&place.name) {
            found.insert(Target::Own(place.clone()));
        }
        for import in &script.imports {
            for taken in import.names.iter().filter(|it| it.name == place.name || it.name == "*") {
                match (self.module(&place.file, &import.module), &taken.member) {
                    (Target::Own(module), None) if taken.name == "*" => {
                        self.add_targets(module.with_name(&place.name), seen, found);
                    }
                    (Target::Outside(_), None) if taken.name == "*" => {}
                    (Target::Own(module), Some(member)) => {
                        let mut inner = Targets::new();
                        self.add_targets(module.with_name(member), seen, &mut inner);
                        if inner.is_empty() {
                            inner.insert(Target::Own(module.with_name(member)));
                        }
                        found.extend(inner);
                    }
                    (Target::Outside(module), Some(member)) => {
                        found.insert(Target::Outside(format!("{module} {member}")));
                    }
                    (module, None) => _ = found.insert(module),
                }
                if !import.manner.is_empty() {
                    found.insert(Target::Outside(import.manner.clone()));
                }
            }
        }
    }

    pub(super) fn references(&self, file: &Utf8Path, tokens: &[&Token]) -> Vec<Reference> {
        let Some(script) = self.by_file.get(file) else { return Vec::new() };
        let mut resolved = BTreeMap::new();
        let mut found = Vec::new();
        for name in free_names(script.language, tokens) {
            let targets = resolved.entry(name).or_insert_with(|| self.resolve(file, name));
            found.push(Reference { path: name.into(), prefix: None, targets: targets.clone() });
        }
        found
    }

    /// The modes of the item's file, all that may give it a name that is not seen to be declared, and
    /// the file itself if the item acts on that.
    pub(super) fn surroundings(&self, side: Side<'_>) -> Targets {
        let file = side.file.path;
        let Some(script) = self.by_file.get(file) else { return Targets::new() };
        let tokens = Vec::from_iter(side.tokens(side.item.span));
        let mut found = self.unnamed_imports(file);
        found.retain(|module| matches!(module, Target::Outside(_)));
        found.insert(Target::Outside(file.extension().unwrap_or_default().into()));
        let modes = side.file.anatomy.tokens.iter().filter(|it| MODES.contains(&&*it.text));
        found.extend(modes.map(|it| Target::Outside(it.text.clone())));
        // What runs as the file is loaded runs at another time in another file, or not at all.
        let has = |text: &str| tokens.iter().any(|token| token.text == text);
        let is_run_on_loading = script.language == Language::Shell
            || is_statement(side.item)
            || has("@")
            || side.item.kind == ItemKind::Value && has("(");
        if is_run_on_loading {
            found.insert(Target::Own(Place::of_file(file)));
        }
        for name in free_names(script.language, &tokens) {
            if name.starts_with("__") {
                found.insert(Target::Outside(file.to_string()));
            } else if ["import", "require"].contains(&name) {
                found.insert(Target::Outside(file.parent().unwrap_or(file).to_string()));
            } else if OWN_MODULE.contains(&name) {
                found.insert(Target::Own(Place::of_file(file)));
            } else if script.assigned.contains(name)
                || script.mentioned.contains(name) && self.resolve(file, name).is_empty()
            {
                found.insert(Target::Own(Place::of_file(file).with_name(name)));
            }
        }
        found
    }
}

/// The names in some code that its module may give a meaning.
fn free_names<'t>(language: Language, tokens: &[&'t Token]) -> Vec<&'t str> {
    let parameters = if language == Language::Python { parameters(tokens) } else { Vec::new() };
    let is_label = |at: usize| {
        let opens_entry = ["(", "{", ","].contains(&word(tokens, at, -1));
        let sign = if language == Language::Python { "=" } else { ":" };
        language != Language::Shell && opens_entry && word(tokens, at, 1) == sign
    };
    let is_free = |&at: &usize| {
        is_name(tokens[at])
            && ![".", "?.", "def"].contains(&word(tokens, at, -1))
            && !is_label(at)
            && !parameters.iter().any(|&(name, body)| name == tokens[at].text && at >= body)
    };
    (0..tokens.len()).filter(is_free).map(|at| word(tokens, at, 0)).collect()
}

/// The parameters of the Python function that some tokens define, each with its position.
fn parameters<'t>(tokens: &[&'t Token]) -> Vec<(&'t str, usize)> {
    let mut found = Vec::new();
    let Some(keyword) = tokens.iter().position(|token| token.text == "def") else { return found };
    let mut depth = 0;
    for at in keyword + 2..tokens.len() {
        match word(tokens, at, 0) {
            "(" | "[" | "{" => depth += 1,
            ")" | "]" | "}" => depth -= 1,
            name if depth == 1 && ["(", ","].contains(&word(tokens, at, -1)) => {
                found.push((name, at))
            }
            _ => {}
        }
        if depth == 0 {
            break;
        }
    }
    // The default of `limit=limit` is looked up outside the function.
    let is_default =
        |name: &str, at: usize| word(tokens, at, 1) == "=" && word(tokens, at, 2) == name;
    found.retain(|&(name, _)| !(0..tokens.len()).any(|at| is_default(name, at)));
    found
}
