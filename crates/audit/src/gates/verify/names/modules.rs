//! The modules of some Rust packages, and what a path means in each.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet, HashMap};

use camino::Utf8Path;
use redden_model::Span;
use redden_project::Project;
use redden_syntax::{Declaration, Declarations, Declared, Edition, Import, Link, LinkTarget};

use super::{Place, Target, Targets};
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
    resolved: RefCell<HashMap<(ModuleId, String), Targets>>,
}

/// The imports that are being followed, which a cycle would come back to.
type Trail = Vec<(ModuleId, String)>;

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

    /// Says whether it found a glob that was not known.
    fn follow_globs(&mut self) -> bool {
        let mut found = Vec::new();
        for (module, Module { imports, globs, .. }) in self.all.iter().enumerate() {
            for import in imports.iter().filter(|it| it.name == "*") {
                let targets = self.imported(module, import, &mut Trail::new());
                let glob = self.module_among(&targets).map(|inner| (inner, import.is_public));
                found.extend(glob.filter(|it| !globs.contains(it)).map(|it| (module, it)));
            }
        }
        for &(module, glob) in &found {
            self.all[module].globs.push(glob);
        }
        !found.is_empty()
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

    /// The module and all that enclose it, the crate's root last.
    fn outwards(&self, module: ModuleId) -> impl Iterator<Item = ModuleId> {
        std::iter::successors(Some(module), |&inner| Some(self.all[inner].parent?.0))
    }

    fn root_of(&self, module: ModuleId) -> ModuleId {
        self.outwards(module).last().unwrap_or(module)
    }

    fn module_among(&self, targets: &Targets) -> Option<ModuleId> {
        targets.iter().find_map(|target| match target {
            Target::Own(place) => self.by_place.get(place).copied(),
            Target::Outside(_) => None,
        })
    }

    pub(super) fn member(&self, place: &Place) -> Option<&Member<'a>> {
        let module = *self.by_place.get(&place.with_name(""))?;
        self.all[module].members.iter().find(|member| member.place == *place)
    }

    /// The module itself, and those whose names its globs bring. With each comes whether its private
    /// names come too. The globs of a module for which `hides` holds are not followed.
    pub(super) fn in_view(
        &self,
        module: ModuleId,
        mut hides: impl FnMut(ModuleId, bool) -> bool,
    ) -> BTreeSet<(ModuleId, bool)> {
        let mut seen = BTreeSet::new();
        let mut open = vec![(module, true)];
        while let Some((importer, sees_private)) = open.pop() {
            if !seen.insert((importer, sees_private)) || hides(importer, sees_private) {
                continue;
            }
            for &(source, is_public) in &self.all[importer].globs {
                if is_public || sees_private {
                    open.push((source, self.outwards(module).any(|outer| outer == source)));
                }
            }
        }
        seen
    }

    /// Empty for a name of the prelude, of another crate, or of the code that holds it.
    pub(super) fn resolve(&self, module: ModuleId, name: &str) -> Targets {
        let mut resolved = self.resolved.borrow_mut();
        let known = resolved.entry((module, name.into()));
        known.or_insert_with(|| self.resolve_anew(module, name, &mut Trail::new())).clone()
    }

    fn resolve_anew(&self, module: ModuleId, name: &str, trail: &mut Trail) -> Targets {
        let by_keyword = match name {
            "self" => Some(module),
            "super" => self.all[module].parent.map(|(parent, _)| parent),
            "crate" => Some(self.root_of(module)),
            _ => None,
        };
        if let Some(meant) = by_keyword {
            return [Target::Own(self.all[meant].place.clone())].into();
        }
        let mut found = Targets::new();
        if trail.contains(&(module, name.into())) {
            return found;
        }
        trail.push((module, name.into()));
        self.in_view(module, |source, sees_private| {
            let own = self.declared(source, name, sees_private, trail);
            found.extend(own.iter().cloned());
            !own.is_empty()
        });
        trail.pop();
        found
    }

    /// What a module itself declares or imports under a name.
    fn declared(
        &self,
        module: ModuleId,
        name: &str,
        sees_private: bool,
        trail: &mut Trail,
    ) -> Targets {
        let mut found = Targets::new();
        for member in self.all[module].members.iter().filter(|it| it.declaration.name == name) {
            if member.declaration.is_public || sees_private {
                let place = member.inner.map_or(&member.place, |inner| &self.all[inner].place);
                found.insert(Target::Own(place.clone()));
            }
        }
        for import in self.all[module].imports.iter().filter(|it| it.name == name) {
            if import.is_public || sees_private {
                found.extend(self.imported(module, import, trail));
            }
        }
        found
    }

    pub(super) fn targets_of(&self, module: ModuleId, import: &Import) -> Targets {
        self.imported(module, import, &mut Trail::new())
    }

    fn imported(&self, module: ModuleId, import: &Import, trail: &mut Trail) -> Targets {
        let segments = Vec::from_iter(import.path.split("::").filter(|it| !["", "*"].contains(it)));
        // In the first edition, an import's path starts at the crate's root.
        let is_relative = self.all[module].edition > Edition::E2015
            || matches!(segments.first(), Some(&("self" | "super")));
        let start = if is_relative { module } else { self.root_of(module) };
        let (mut found, used) =
            self.walk(start, &segments, |module, name| self.resolve_anew(module, name, trail));
        if found.is_empty() {
            found.insert(Target::Outside(by_std(&segments.join("::"))));
        } else if used < segments.len() {
            found.insert(Target::Outside(segments[used..].join("::")));
        }
        if !import.conditions.is_empty() {
            found.insert(Target::Outside(import.conditions.clone()));
        }
        found
    }

    /// Follows a path as far as it leads through modules, and says how many segments that took.
    pub(super) fn walk(
        &self,
        start: ModuleId,
        segments: &[&str],
        mut resolve: impl FnMut(ModuleId, &str) -> Targets,
    ) -> (Targets, usize) {
        let mut found = segments.first().map(|name| resolve(start, name)).unwrap_or_default();
        let mut used = 1;
        while let Some(name) = segments.get(used)
            && let Some(module) = self.module_among(&found)
        {
            found = resolve(module, name);
            // A macro may have declared it.
            if found.is_empty() {
                found.insert(Target::Own(self.all[module].place.with_name(name)));
            }
            used += 1;
        }
        (found, used)
    }

    /// The globs of a module, and the traits that it imports as `_`.
    pub(super) fn unnamed_imports(&self, module: ModuleId) -> Targets {
        let unnamed = self.all[module].imports.iter().filter(|it| ["*", "_"].contains(&&*it.name));
        unnamed.flat_map(|import| self.targets_of(module, import)).collect()
    }

    /// The `macro_rules` that a call at this offset means: the last one before it in the text, or
    /// else one that the crate exports. The name ends with `!`.
    pub(super) fn macro_at(
        &self,
        module: ModuleId,
        offset: usize,
        name: &str,
    ) -> Option<&Member<'a>> {
        if !self.macro_names.contains(name) {
            return None;
        }
        let places =
            std::iter::successors(Some((module, offset)), |&(inner, _)| self.all[inner].parent);
        let in_text = places
            .into_iter()
            .find_map(|(module, offset)| self.last_macro(module, offset, name, 0));
        in_text.or_else(|| {
            let own_crate =
                (0..self.all.len()).filter(|&it| self.root_of(it) == self.root_of(module));
            own_crate.flat_map(|it| &self.all[it].members).find(|member| {
                member.declaration.name == name
                    && member.declaration.kind == Declared::Macro { is_exported: true }
            })
        })
    }

    fn last_macro(
        &self,
        module: ModuleId,
        before: usize,
        name: &str,
        depth: usize,
    ) -> Option<&Member<'a>> {
        let earlier =
            self.all[module].members.iter().filter(|it| it.declaration.span.end <= before);
        earlier.rev().find_map(|member| match (&member.declaration.kind, member.inner) {
            // A file can load itself, which would never end.
            (Declared::Module { has_macro_use: true, .. }, Some(inner))
                if depth < self.all.len() =>
            {
                self.last_macro(inner, usize::MAX, name, depth + 1)
            }
            _ => (member.declaration.name == name).then_some(member),
        })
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

/// The standard library has each item of `core` and `alloc` under the same path.
fn by_std(path: &str) -> String {
    let inside = path.strip_prefix("core::").or(path.strip_prefix("alloc::"));
    inside.map_or(path.into(), |rest| format!("std::{rest}"))
}
