//! The modules of some Rust packages, and what each declares and imports.

mod paths;

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet, HashMap};

use camino::Utf8Path;
use redden_model::Span;
use redden_project::Project;
use redden_syntax::{Declaration, Declarations, Declared, Edition, Import, Link, LinkTarget};

use super::{Place, Targets};
use crate::source::code::Files;

/// An index into [`Modules::all`].
pub(super) type ModuleId = usize;

pub(super) struct Module<'a> {
    pub(super) place: Place,
    /// As `module_path!` gives it, less the crate's name.
    pub(super) path: String,
    /// The module that declares it, and the offset at which it does.
    parent: Option<(ModuleId, usize)>,
    pub(super) members: Vec<Member<'a>>,
    pub(super) imports: Vec<Import>,
    /// The project's modules that it imports with `*`, and whether it does so in public.
    globs: Vec<(ModuleId, bool)>,
    edition: Edition,
}

pub(super) struct Member<'a> {
    pub(super) file: &'a Utf8Path,
    pub(super) declaration: Declaration,
    pub(super) place: Place,
    /// The module that it declares, if it is one and its file is known.
    inner: Option<ModuleId>,
}

#[derive(Default)]
pub(super) struct Modules<'a> {
    pub(super) all: Vec<Module<'a>>,
    /// For each file, its modules: the text that each takes up, and its scope. Outer ones come first.
    by_file: BTreeMap<&'a Utf8Path, Vec<(Span, String, ModuleId)>>,
    by_place: BTreeMap<Place, ModuleId>,
    parsed: BTreeMap<&'a Utf8Path, (Declarations, Vec<Import>)>,
    /// The names of all the macros that are declared, wherever that is.
    macro_names: BTreeSet<String>,
    /// The answers that have been worked out: what a name means, and which traits are in scope.
    resolved: RefCell<HashMap<(ModuleId, String), Targets>>,
    traits: RefCell<HashMap<ModuleId, BTreeSet<Place>>>,
}

impl<'a> Modules<'a> {
    pub(super) fn of(project: &'a Project, files: &Files<'a>) -> Self {
        let sources = project.sources.iter().filter(|(path, _)| files.contains_key(path.as_path()));
        let sources = Vec::from_iter(sources);
        let parsed = redden_syntax::in_parallel(&sources, |&(path, source)| {
            let declarations = redden_syntax::declarations(&source.text, source.edition);
            (path.as_path(), (declarations, redden_syntax::imports(&source.text, source.edition)))
        });
        let mut modules = Self { parsed: parsed.into_iter().collect(), ..Self::default() };
        let roots = sources.iter().filter(|(path, source)| source.roots.contains(*path));
        for (path, _) in roots.chain(&sources) {
            modules.add_file_as_module(project, path, None, String::new());
        }
        // The path of a glob can start with a name that another glob brings.
        while modules.follow_globs() {}
        modules
    }

    fn add_module(
        &mut self,
        place: Place,
        parent: Option<(ModuleId, usize)>,
        path: String,
        edition: Edition,
    ) -> ModuleId {
        self.by_place.insert(place.clone(), self.all.len());
        self.all.push(Module {
            place,
            path,
            parent,
            members: Vec::new(),
            imports: Vec::new(),
            globs: Vec::new(),
            edition,
        });
        self.all.len() - 1
    }

    /// A file that several modules load belongs to the first.
    fn add_file_as_module(
        &mut self,
        project: &'a Project,
        file: &Utf8Path,
        parent: Option<(ModuleId, usize)>,
        path: String,
    ) -> Option<ModuleId> {
        if let Some(known) = self.find(file, "") {
            return Some(known);
        }
        let (&file, _) = self.parsed.get_key_value(file)?;
        let edition = project.sources[file].edition;
        let module = self.add_module(Place::of_file(file), parent, path, edition);
        self.add_contents(project, file, module);
        Some(module)
    }

    fn add_contents(&mut self, project: &'a Project, file: &'a Utf8Path, outermost: ModuleId) {
        let source = &project.sources[file];
        let (declarations, imports) = self.parsed[file].clone();
        self.by_file
            .insert(file, vec![(Span::new(0, source.text.len()), String::new(), outermost)]);
        for declaration in declarations.items {
            let module = self.at(file, declaration.span).unwrap_or(outermost);
            let parent = Some((module, declaration.span.start));
            let path = format!("{}::{}", self.all[module].path, declaration.name);
            let link = source.outline.links.iter().find(|it| declaration.span.contains(it.span));
            let mut inner = None;
            match (&declaration.kind, link) {
                (Declared::Module { is_inline: true, .. }, _) => {
                    let scope = format!("{}{}::", declaration.scope, declaration.name);
                    let place = Place { scope: scope.clone(), ..Place::of_file(file) };
                    let added = self.add_module(place, parent, path, source.edition);
                    self.by_file.entry(file).or_default().push((declaration.span, scope, added));
                    inner = Some(added);
                }
                (Declared::Module { .. }, Some(link)) => {
                    for linked in linked_files(project, file, link) {
                        inner = self.add_file_as_module(project, linked, parent, path.clone());
                    }
                }
                _ => {}
            }
            // A macro can be declared again, and each declaration is another macro.
            let members = &self.all[module].members;
            let earlier =
                members.iter().filter(|it| it.declaration.name == declaration.name).count();
            let name = match declaration.kind {
                Declared::Macro { .. } if earlier > 0 => format!("{} {earlier}", declaration.name),
                _ => declaration.name.clone(),
            };
            if let Declared::Macro { .. } = declaration.kind {
                self.macro_names.insert(declaration.name.clone());
            }
            let place = self.all[module].place.with_name(&name);
            self.all[module].members.push(Member { file, declaration, place, inner });
        }
        for import in imports {
            let module = self.at(file, import.statement).unwrap_or(outermost);
            self.all[module].imports.push(import);
        }
        self.add_other_links(project, file);
    }

    /// Adds the files that `include!` reads, and the modules that are declared inside a macro's call.
    fn add_other_links(&mut self, project: &'a Project, file: &'a Utf8Path) {
        for link in &project.sources[file].outline.links {
            let Some(module) = self.at(file, link.span) else { continue };
            for linked in linked_files(project, file, link) {
                if self.by_file.contains_key(linked) || !self.parsed.contains_key(linked) {
                    continue;
                }
                let LinkTarget::Module(declared) = &link.target else {
                    self.add_contents(project, linked, module);
                    continue;
                };
                let path = format!("{}::{}", self.all[module].path, declared.name);
                let parent = Some((module, link.span.start));
                let inner = self.add_file_as_module(project, linked, parent, path);
                let declaration = Declaration {
                    scope: self.all[module].place.scope.clone(),
                    name: declared.name.clone(),
                    span: link.span,
                    is_public: true,
                    kind: Declared::Module { is_inline: false, has_macro_use: false },
                };
                let place = self.all[module].place.with_name(&declared.name);
                self.all[module].members.push(Member { file, declaration, place, inner });
            }
        }
    }

    /// The innermost module that holds some code.
    pub(super) fn at(&self, file: &Utf8Path, span: Span) -> Option<ModuleId> {
        let modules = self.by_file.get(file)?;
        Some(modules.iter().rfind(|(text, ..)| text.contains(span))?.2)
    }

    pub(super) fn find(&self, file: &Utf8Path, scope: &str) -> Option<ModuleId> {
        Some(self.by_file.get(file)?.iter().find(|(_, known, _)| known == scope)?.2)
    }

    pub(super) fn places(&self) -> impl Iterator<Item = Place> {
        let members = self.all.iter().flat_map(|module| &module.members);
        let members = members.filter(|it| it.inner.is_none()).map(|it| &it.place);
        self.by_place.keys().chain(members).cloned()
    }

    pub(super) fn import_statements(&self, file: &Utf8Path) -> Vec<Span> {
        let imports = self.parsed.get(file).into_iter().flat_map(|(_, imports)| imports);
        imports.map(|it| it.statement).collect()
    }

    pub(super) fn is_variant(&self, file: &Utf8Path, offset: usize) -> bool {
        self.parsed
            .get(file)
            .is_some_and(|(declarations, _)| declarations.variants.contains(&offset))
    }

    pub(super) fn is_type(&self, name: &str) -> bool {
        self.parsed.values().any(|(declarations, _)| declarations.type_names.contains(name))
    }

    pub(super) fn member(&self, place: &Place) -> Option<&Member<'a>> {
        let module = *self.by_place.get(&place.with_name(""))?;
        self.all[module].members.iter().find(|member| member.place == *place)
    }
}

/// The files that a link loads itself, without those that these load.
fn linked_files<'a>(project: &'a Project, file: &Utf8Path, link: &Link) -> Vec<&'a Utf8Path> {
    let mut files = project.files_under(file, std::slice::from_ref(link));
    for outer in files.clone() {
        for inner in project.files_under(&outer, &project.sources[&outer].outline.links) {
            files.remove(&inner);
        }
    }
    files.iter().filter_map(|it| Some(project.sources.get_key_value(it)?.0.as_path())).collect()
}
