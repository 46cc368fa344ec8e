//! What the names in some code stand for, on the base and in the working tree.
//!
//! This is no compiler. Where it cannot tell which of several things a name means, it gives them
//! all, so that code counts as changed whenever any of them does.

mod modules;
mod moves;
mod rust;
mod scripts;

use std::collections::BTreeSet;

use camino::{Utf8Path, Utf8PathBuf};
use redden_model::{Span, Token};
use redden_project::Project;

use self::modules::Modules;
use self::moves::Moves;
pub(super) use self::scripts::Scripts;
use super::compare::Side;
use crate::source::code::{self, File, Files};

/// Where something is declared. With no name, it is the module itself.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Place {
    file: Utf8PathBuf,
    /// The inline modules round it, as in `outer::inner::`.
    scope: String,
    name: String,
}

impl Place {
    fn of_file(file: &Utf8Path) -> Self {
        Self { file: file.into(), scope: String::new(), name: String::new() }
    }

    fn with_name(&self, name: &str) -> Self {
        Self { name: name.into(), ..self.clone() }
    }
}

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Target {
    Own(Place),
    /// Something that the project does not declare, by its path.
    Outside(String),
}

pub(super) type Targets = BTreeSet<Target>;

/// A name in some code, and all that it may stand for.
pub(super) struct Reference {
    /// As it is written, with the modules that lead to it.
    pub(super) path: String,
    /// The tokens of those modules.
    pub(super) prefix: Option<Span>,
    pub(super) targets: Targets,
}

/// The names of one revision. Those of the base stand for the places that things have moved to.
pub(super) struct Names<'a> {
    pub(super) project: &'a Project,
    /// The changed files, and all others that can name what those declare.
    pub(super) files: Files<'a>,
    modules: Modules<'a>,
    pub(super) scripts: Scripts<'a>,
    moves: Moves,
}

impl<'a> Names<'a> {
    /// Gives the names of `earlier`, and then those of `project`.
    pub(super) fn of_both(
        earlier: &'a Project,
        project: &'a Project,
        is_changed: impl Fn(&Utf8Path) -> bool,
    ) -> (Self, Self) {
        let sources = earlier.sources.iter().chain(&project.sources);
        let packages = sources.filter(|(file, _)| is_changed(file)).map(|(_, it)| &it.package);
        let packages = BTreeSet::from_iter(packages);
        let has_scripts =
            earlier.scripts.keys().chain(project.scripts.keys()).any(|it| is_changed(it));
        let read = |project: &'a Project| {
            let files = code::read_exactly(project, |file, _| match project.sources.get(file) {
                Some(source) => packages.contains(&source.package),
                None => has_scripts,
            });
            let modules = Modules::of(project, &files);
            let scripts = Scripts::of(project, &files);
            Self { project, files, modules, scripts, moves: Moves::default() }
        };
        let mut old = read(earlier);
        let new = read(project);
        old.moves = Moves::between(&old, &new);
        (old, new)
    }

    fn is_rust(&self, file: &Utf8Path) -> bool {
        self.project.sources.contains_key(file)
    }

    /// Every module, and everything that one declares.
    fn places(&self) -> BTreeSet<Place> {
        self.modules.places().chain(self.scripts.places()).collect()
    }

    /// Whether this Rust item or module is there. What the project does not declare always is.
    pub(super) fn has(&self, target: &Target) -> bool {
        match target {
            Target::Own(place) => {
                self.modules.member(place).is_some()
                    || place.name.is_empty()
                        && self.modules.find(&place.file, &place.scope).is_some()
            }
            Target::Outside(_) => true,
        }
    }

    /// The name that a file has in the working tree.
    pub(super) fn file_now<'s>(&'s self, file: &'s Utf8Path) -> &'s Utf8Path {
        self.moves.file(file)
    }

    /// The module that holds some code, as it is named in this revision.
    pub(super) fn module_at(&self, file: &Utf8Path, span: Span) -> Place {
        match self.modules.at(file, span) {
            Some(module) => self.modules.all[module].place.clone(),
            None => Place::of_file(file),
        }
    }

    /// The module that holds some code, as it is named in the working tree.
    pub(super) fn module_now(&self, file: &Utf8Path, span: Span) -> Targets {
        self.moves.apply([Target::Own(self.module_at(file, span))].into())
    }

    /// The names in some tokens of one module.
    pub(super) fn references(&self, file: &File<'_>, tokens: &[&Token]) -> Vec<Reference> {
        let mut found = if self.is_rust(file.path) {
            self.rust_references(file.path, tokens)
        } else {
            self.scripts.references(file.path, tokens)
        };
        for reference in &mut found {
            reference.targets = self.moves.apply(std::mem::take(&mut reference.targets));
        }
        found
    }

    /// The project's traits that may give the item a method.
    pub(super) fn traits(&self, side: Side<'_>) -> Targets {
        self.moves.apply(self.rust_traits(side))
    }

    /// What else acts on an item without being named in it, and so must be the same where it moves to.
    pub(super) fn surroundings(&self, side: Side<'_>) -> Targets {
        let found = if self.is_rust(side.file.path) {
            self.rust_surroundings(side)
        } else {
            self.scripts.surroundings(side)
        };
        self.moves.apply(found)
    }

    /// What a module means by a name. `None` asks for all that it imports with no name.
    pub(super) fn lookup(&self, file: &Utf8Path, scope: &str, name: Option<&str>) -> Targets {
        let found = match (self.modules.find(file, scope), name) {
            (Some(module), Some(name)) => self.modules.resolve(module, name),
            (Some(module), None) => self.modules.unnamed_imports(module),
            (None, Some(name)) => self.scripts.resolve(file, name),
            (None, None) => self.scripts.unnamed_imports(file),
        };
        self.moves.apply(found)
    }

    /// The module that a script's import loads.
    pub(super) fn loaded_by(&self, file: &Utf8Path, module: &str) -> Targets {
        self.moves.apply([self.scripts.module(file, module)].into())
    }

    /// The statements of a file that import something.
    pub(super) fn import_statements(&self, file: &Utf8Path) -> BTreeSet<Span> {
        let of_scripts = self.scripts.imports(file).iter().map(|it| it.statement);
        of_scripts.chain(self.modules.import_statements(file)).collect()
    }
}

/// Whether a token is a name that is not known to be a local variable's.
fn is_name(token: &Token) -> bool {
    let is_in_name = |sign: char| sign.is_alphanumeric() || "_$#-".contains(sign);
    !token.is_local
        && token.text.starts_with(|sign: char| sign.is_alphabetic() || "_$".contains(sign))
        && token.text.chars().all(is_in_name)
}

/// The text of a token, or nothing past either end.
fn word<'t>(tokens: &[&'t Token], at: usize, offset: isize) -> &'t str {
    at.checked_add_signed(offset).and_then(|at| tokens.get(at)).map_or("", |token| &token.text)
}
