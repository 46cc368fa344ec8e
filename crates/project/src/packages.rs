//! The workspace's members, as `cargo metadata` describes them.

use std::collections::BTreeSet;
use std::process::{Command, Stdio};

use camino::Utf8Path;
use cargo_metadata::{DependencyKind, Metadata, TargetKind as CargoKind};
use redden_syntax::Edition;

use crate::paths::relative;
use crate::{Package, ProjectError, Target, TargetKind};

/// Resolves no dependency, so it needs no network and writes no `Cargo.lock`.
pub(crate) fn metadata(manifest: &Utf8Path) -> Result<Metadata, ProjectError> {
    let refused = |message: &str| ProjectError::Manifest {
        manifest: manifest.to_owned(),
        message: message.trim().trim_start_matches("error: ").to_owned(),
    };
    let output = Command::new(std::env::var_os("CARGO").unwrap_or_else(|| "cargo".into()))
        .args(["metadata", "--no-deps", "--format-version=1", "--color=never"])
        .args(["--manifest-path", manifest.as_str()])
        .current_dir(manifest.parent().unwrap_or(manifest))
        .stdin(Stdio::null())
        .output()
        .map_err(ProjectError::NoCargo)?;
    if !output.status.success() {
        return Err(refused(&String::from_utf8_lossy(&output.stderr)));
    }
    serde_json::from_slice(&output.stdout).map_err(|error| refused(&error.to_string()))
}

pub(crate) fn members(metadata: &Metadata) -> Vec<Package> {
    let root = &metadata.workspace_root;
    let graph = Graph::of(metadata);
    let built_first = graph.built_first();
    let tested: Vec<_> = (0..graph.members.len()).map(|member| graph.tested_from(member)).collect();
    let defaults = &metadata.workspace_default_members;
    let describe = |(index, member): (usize, &&cargo_metadata::Package)| {
        let manifest = fs_err::read_to_string(&member.manifest_path).unwrap_or_default();
        let manifest = manifest.parse().unwrap_or_default();
        let testers = graph.members.iter().zip(&tested).filter(|(_, all)| all.contains(&index));
        Package {
            name: member.name.to_string(),
            version: member.version.to_string(),
            folder: relative(root, folder(member)),
            targets: member.targets.iter().map(|own| target(root, own, &manifest)).collect(),
            tested_by: testers.map(|(tester, _)| tester.name.to_string()).collect(),
            libraries: libraries(member),
            runs_at_build_time: built_first.contains(&index),
            is_default: defaults.is_missing() || defaults.contains(&member.id),
        }
    };
    graph.members.iter().enumerate().map(describe).collect()
}

/// An optional dependency that the tests have too is most often a checker, for which a feature
/// implements its traits. The package's code is then not what calls it.
fn libraries(member: &cargo_metadata::Package) -> Vec<String> {
    let of_kind = |kind| member.dependencies.iter().filter(move |it| it.kind == kind);
    let is_for_tests = |name: &str| of_kind(DependencyKind::Development).any(|it| it.name == name);
    let linked =
        of_kind(DependencyKind::Normal).filter(|it| !(it.optional && is_for_tests(&it.name)));
    linked.map(|it| it.name.clone()).collect()
}

fn folder(member: &cargo_metadata::Package) -> &Utf8Path {
    member.manifest_path.parent().unwrap_or(&member.manifest_path)
}

fn target(root: &Utf8Path, target: &cargo_metadata::Target, manifest: &toml::Table) -> Target {
    let (kind, section) = match target.kind.first() {
        Some(CargoKind::ProcMacro) => (TargetKind::ProcMacro, "lib"),
        Some(CargoKind::Bin) => (TargetKind::Bin, "bin"),
        Some(CargoKind::Test) => (TargetKind::Test, "test"),
        Some(CargoKind::Example) => (TargetKind::Example, "example"),
        Some(CargoKind::Bench) => (TargetKind::Bench, "bench"),
        Some(CargoKind::CustomBuild) => (TargetKind::BuildScript, "build"),
        _ => (TargetKind::Lib, "lib"),
    };
    let is_this = |table: &&toml::Value| {
        table.get("name").and_then(toml::Value::as_str) == Some(&target.name)
    };
    let table = manifest.get(section).and_then(|section| match section.as_array() {
        Some(tables) => tables.iter().find(is_this),
        None => Some(section),
    });
    Target {
        name: target.name.clone(),
        kind,
        root_file: relative(root, &target.src_path),
        edition: match target.edition.as_str() {
            "2015" => Edition::E2015,
            "2018" => Edition::E2018,
            "2021" => Edition::E2021,
            _ => Edition::E2024,
        },
        harness: table.and_then(|table| table.get("harness")?.as_bool()).unwrap_or(true),
        doctest: target.doctest,
    }
}

/// Who depends on whom among the members, by index.
struct Graph<'a> {
    members: Vec<&'a cargo_metadata::Package>,
    dependencies: Vec<Vec<(usize, DependencyKind)>>,
}

impl<'a> Graph<'a> {
    fn of(metadata: &'a Metadata) -> Self {
        let mut members: Vec<_> = metadata.packages.iter().collect();
        members.sort_by_key(|member| member.name.as_str());
        let member_for = |dependency: &cargo_metadata::Dependency| {
            let index = members.iter().position(|member| match &dependency.path {
                Some(path) => folder(member) == path,
                // A `[patch]` can put the member in its place. Tests run in vain cost only time.
                None => member.name == dependency.name && dependency.req.matches(&member.version),
            });
            Some((index?, dependency.kind))
        };
        let dependencies = (members.iter())
            .map(|member| member.dependencies.iter().filter_map(member_for).collect())
            .collect();
        Self { members, dependencies }
    }

    /// `start` and all that is built for it. A dependency's dev-dependencies are not.
    fn needed_by(&self, mut start: Vec<usize>) -> BTreeSet<usize> {
        let mut needed = BTreeSet::new();
        while let Some(member) = start.pop() {
            if needed.insert(member) {
                let own = self.dependencies[member].iter();
                let built = own.filter(|(_, kind)| *kind != DependencyKind::Development);
                start.extend(built.map(|(index, _)| index));
            }
        }
        needed
    }

    fn tested_from(&self, member: usize) -> BTreeSet<usize> {
        let direct = self.dependencies[member].iter().map(|&(index, _)| index);
        self.needed_by(direct.chain([member]).collect())
    }

    fn built_first(&self) -> BTreeSet<usize> {
        let is_macro = |index: &usize| {
            self.members[*index].targets.iter().any(|target| target.is_proc_macro())
        };
        let all = self.dependencies.iter().flatten();
        let for_scripts = all.filter(|(_, kind)| *kind == DependencyKind::Build);
        let macros = (0..self.members.len()).filter(is_macro);
        self.needed_by(macros.chain(for_scripts.map(|&(index, _)| index)).collect())
    }
}
