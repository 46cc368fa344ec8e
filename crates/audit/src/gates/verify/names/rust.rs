//! The names in Rust code, and what acts on that code without being named.

use std::collections::BTreeSet;

use camino::Utf8Path;
use redden_model::{Span, Token};
use redden_syntax::Declared;

use super::modules::{Member, ModuleId};
use super::{Names, Place, Reference, Target, Targets, is_name, word};
use crate::gates::verify::compare::Side;

/// Where some code stands, which is also where the names in the macros that it calls are looked up.
#[derive(Clone, Copy)]
struct Site<'s> {
    file: &'s Utf8Path,
    module: ModuleId,
    offset: usize,
}

/// Whether `::` stands at this offset from a token.
fn is_separator(tokens: &[&Token], at: usize, offset: isize) -> bool {
    word(tokens, at, offset) == ":_" && word(tokens, at, offset + 1) == ":"
}

/// Whether a token names a field, a method, or a later segment of a path.
fn is_member(tokens: &[&Token], at: usize) -> bool {
    word(tokens, at, -1) == "." && word(tokens, at, -2) != "._" || is_separator(tokens, at, -2)
}

/// Whether a token only holds the local variable after it to its name.
fn names_a_local(tokens: &[&Token], at: usize) -> bool {
    let is_twin = |next: &&Token| next.span == tokens[at].span && next.text == tokens[at].text;
    tokens.get(at + 1).is_some_and(|next| next.is_local && is_twin(next))
}

fn starts_path(tokens: &[&Token], at: usize) -> bool {
    let text = word(tokens, at, 0);
    let is_declared = ["fn", "'"].contains(&word(tokens, at, -1))
        || word(tokens, at, -1) == "$" && text != "crate"
        || word(tokens, at, 1) == ":";
    let is_lone_keyword =
        ["self", "super", "crate"].contains(&text) && !is_separator(tokens, at, 1);
    is_name(tokens[at])
        && !(is_member(tokens, at) || is_declared || is_lone_keyword || names_a_local(tokens, at))
}

/// The methods and associated items that some code names, any of which may be a trait's.
fn called_members<'t>(tokens: &[&'t Token]) -> BTreeSet<&'t str> {
    let is_field = |at| word(tokens, at, -1) == "." && !["(", ":_"].contains(&word(tokens, at, 1));
    let members = (0..tokens.len()).filter(|&at| is_member(tokens, at) && !is_field(at));
    members.map(|at| word(tokens, at, 0)).collect()
}

impl Names<'_> {
    pub(super) fn rust_references(&self, file: &Utf8Path, tokens: &[&Token]) -> Vec<Reference> {
        let mut found = Vec::new();
        if let Some(first) = tokens.first()
            && let Some(module) = self.modules.at(file, first.span)
        {
            let site = Site { file, module, offset: first.span.start };
            self.add_references(site, file, tokens, &mut BTreeSet::new(), &mut found);
        }
        found
    }

    /// `expanded` holds the macros whose own names have been added.
    fn add_references(
        &self,
        site: Site<'_>,
        file: &Utf8Path,
        tokens: &[&Token],
        expanded: &mut BTreeSet<Place>,
        found: &mut Vec<Reference>,
    ) {
        for at in (0..tokens.len()).filter(|&at| starts_path(tokens, at)) {
            if self.modules.is_variant(file, tokens[at].span.start) {
                continue;
            }
            let mut segments = vec![word(tokens, at, 0)];
            let mut last = at;
            while is_separator(tokens, last, 1)
                && tokens.get(last + 3).is_some_and(|it| is_name(it))
            {
                last += 3;
                segments.push(word(tokens, last, 0));
            }
            let resolve = |module, name: &str| self.modules.resolve(module, name);
            let (mut targets, used) = self.modules.walk(site.module, &segments, resolve);
            let path = segments[..used].join("::");
            let prefix = (used > 1)
                .then(|| Span::new(tokens[at].span.start, tokens[at + 3 * (used - 1)].span.start));
            let is_call =
                word(tokens, last, 1) == "!" && ["(", "[", "{"].contains(&word(tokens, last, 2));
            if !is_call {
                found.push(Reference { path, prefix, targets });
                continue;
            }
            let name = format!("{}!", word(tokens, last, 0));
            targets.extend(self.place_seen_by(site, &name));
            let declared = self.modules.macro_at(site.module, site.offset, &name);
            targets.extend(declared.map(|it| Target::Own(it.place.clone())));
            found.push(Reference { path: format!("{path}!"), prefix, targets });
            if let Some(declared) = declared.filter(|it| expanded.insert(it.place.clone())) {
                let first_inner = found.len();
                self.add_references(
                    site,
                    declared.file,
                    &self.tokens_of(declared),
                    expanded,
                    found,
                );
                for inner in &mut found[first_inner..] {
                    inner.prefix = None;
                }
            }
        }
    }

    fn tokens_of(&self, member: &Member<'_>) -> Vec<&Token> {
        self.files[member.file].anatomy.tokens_in(member.declaration.span).iter().collect()
    }

    /// What one of the compiler's macros reads of the place where it is called.
    fn place_seen_by(&self, site: Site<'_>, name: &str) -> Option<Target> {
        let seen = match name {
            "module_path!" => self.modules.all[site.module].path.as_str(),
            "file!" => site.file.as_str(),
            "include!" | "include_str!" | "include_bytes!" => site.file.parent()?.as_str(),
            _ => return None,
        };
        Some(Target::Outside(seen.into()))
    }

    /// The project's traits that are in scope for an item, and have a member that it names.
    pub(super) fn rust_traits(&self, side: Side<'_>) -> Targets {
        let Some(module) = self.modules.at(side.file.path, side.item.span) else {
            return Targets::new();
        };
        let wanted = called_members(&Vec::from_iter(side.tokens(side.item.span)));
        let lends = |place: &Place| {
            let kind = self.modules.member(place).map(|member| &member.declaration.kind);
            matches!(kind, Some(Declared::Trait { members }) if members.iter().any(|it| wanted.contains(&**it)))
        };
        self.modules.traits_in_scope(module).into_iter().filter(lends).map(Target::Own).collect()
    }

    /// All that may give the item a name or a method that the project is not seen to declare.
    pub(super) fn rust_surroundings(&self, side: Side<'_>) -> Targets {
        let mut found = Targets::new();
        let Some(module) = self.modules.at(side.file.path, side.item.span) else { return found };
        let tokens = Vec::from_iter(side.tokens(side.item.span));
        let calls_members = !called_members(&tokens).is_empty();
        let references = self.rust_references(side.file.path, &tokens);
        let unknown = references.iter().filter(|it| it.targets.is_empty()).map(|it| &*it.path);
        let unknown = BTreeSet::from_iter(unknown);
        for (source, sees_private) in self.modules.in_view(module, |_, _| false) {
            let in_view = &self.modules.all[source];
            for member in &in_view.members {
                if member.declaration.kind == Declared::MacroCall {
                    let names = self.names_in_call(source, member);
                    let declared = unknown.iter().filter(|name| names.contains(**name));
                    found.extend(declared.map(|name| Target::Own(in_view.place.with_name(name))));
                }
            }
            for import in in_view.imports.iter().filter(|it| sees_private || it.is_public) {
                let may_act = |target: &Target| match target {
                    Target::Outside(path) => {
                        import.name == "*" || calls_members && self.may_be_trait(path)
                    }
                    Target::Own(_) => false,
                };
                let targets = self.modules.targets_of(source, import);
                if targets.iter().any(may_act) {
                    found.extend(targets);
                }
            }
        }
        found
    }

    /// Of something that another crate declares.
    fn may_be_trait(&self, path: &str) -> bool {
        let name = path.rsplit("::").next().unwrap_or(path);
        name.starts_with(char::is_uppercase) && !self.modules.is_type(name)
    }

    /// The names that a call of a macro, or the macro itself, spells out and so may declare.
    fn names_in_call(&self, module: ModuleId, call: &Member<'_>) -> BTreeSet<&str> {
        let mut tokens = self.tokens_of(call);
        let mut expanded = BTreeSet::new();
        let mut at = 0;
        while at < tokens.len() {
            if word(&tokens, at, 1) == "!"
                && let name = format!("{}!", tokens[at].text)
                && let Some(declared) =
                    self.modules.macro_at(module, call.declaration.span.start, &name)
                && expanded.insert(&declared.place)
            {
                tokens.extend(self.tokens_of(declared));
            }
            at += 1;
        }
        tokens.into_iter().map(|token| token.text.as_str()).collect()
    }
}
