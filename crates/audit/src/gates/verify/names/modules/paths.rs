//! What a name, a path or the call of a macro means in a module.

use std::collections::BTreeSet;

use redden_syntax::{Declared, Edition, Import};

use super::{Member, Module, ModuleId, Modules};
use crate::gates::verify::imports::by_std;
use crate::gates::verify::names::{Place, Target, Targets};

/// The imports that are being followed, which a cycle would come back to.
type Trail = Vec<(ModuleId, String)>;

impl<'a> Modules<'a> {
    /// Says whether it found a glob that was not known.
    pub(super) fn follow_globs(&mut self) -> bool {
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

    /// The module itself, and those whose names its globs bring. With each comes whether its private
    /// names come too. The globs of a module for which `hides` holds are not followed.
    pub(in super::super) fn in_view(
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
    pub(in super::super) fn resolve(&self, module: ModuleId, name: &str) -> Targets {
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

    pub(in super::super) fn targets_of(&self, module: ModuleId, import: &Import) -> Targets {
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
        } else if let Some(name) = self.crate_named(&found) {
            let path = [&[name], &segments[used..]].concat().join("::");
            found = [Target::Outside(by_std(&path))].into();
        } else if used < segments.len() {
            found.insert(Target::Outside(segments[used..].join("::")));
        }
        if !import.conditions.is_empty() {
            found.insert(Target::Outside(import.conditions.clone()));
        }
        found
    }

    /// The crate that a path such as `crate::alloc` leads to, through an `extern crate`.
    fn crate_named(&self, targets: &Targets) -> Option<&str> {
        let [Target::Own(place)] = Vec::from_iter(targets)[..] else { return None };
        let (declarations, _) = self.parsed.get(place.file.as_path())?;
        let crates = declarations.crates.get(&format!("{}{}", place.scope, place.name))?;
        let [name] = Vec::from_iter(crates)[..] else { return None };
        self.member(place).is_none().then_some(name)
    }

    /// Follows a path as far as it leads through modules, and says how many segments that took.
    pub(in super::super) fn walk(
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
    pub(in super::super) fn unnamed_imports(&self, module: ModuleId) -> Targets {
        let unnamed = self.all[module].imports.iter().filter(|it| ["*", "_"].contains(&&*it.name));
        unnamed.flat_map(|import| self.targets_of(module, import)).collect()
    }

    /// The `macro_rules` that a call at this offset means: the last one before it in the text, or
    /// else one that the crate exports. The name ends with `!`.
    pub(in super::super) fn macro_at(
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

    /// The project's traits whose methods can be called in a module.
    pub(in super::super) fn traits_in_scope(&self, module: ModuleId) -> BTreeSet<Place> {
        if let Some(known) = self.traits.borrow().get(&module) {
            return known.clone();
        }
        let mut visible = BTreeSet::new();
        for (source, sees_private) in self.in_view(module, |_, _| false) {
            let members = self.all[source].members.iter();
            let members = members.filter(|it| sees_private || it.declaration.is_public);
            visible.extend(members.map(|member| member.place.clone()));
            for import in self.all[source].imports.iter().filter(|it| sees_private || it.is_public)
            {
                for target in self.targets_of(source, import) {
                    if let Target::Own(place) = target {
                        visible.insert(place);
                    }
                }
            }
        }
        let is_trait = |it: &Member<'_>| matches!(it.declaration.kind, Declared::Trait { .. });
        visible.retain(|place| self.member(place).is_some_and(is_trait));
        self.traits.borrow_mut().insert(module, visible.clone());
        visible
    }
}
