//! What a project's manifests and build scripts do to its build, so that two revisions can be compared.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::io;

use camino::Utf8Path;
use cargo_metadata::BuildScript;
use redden_project::remove;
use redden_syntax::FixedOptions;
use tracing::debug;
use walkdir::WalkDir;

use super::cargo::{Build, Cargo};
use super::compilation::{Compilation, VARIABLE_READ};
use super::compiler_inputs::script_orders;
use super::packages::is_from_a_path;
use super::unit_graph::{Unit, UnitGraph};
use crate::error::Result;
use crate::judge::Limits;
use crate::sandbox::{Launcher, WorkCopy};
use crate::store::digest;

/// What a build script can tell cargo that changes no code.
const INERT_ORDERS: [&str; 4] =
    ["rerun-if-changed", "rerun-if-env-changed", "rustc-check-cfg", "warning"];
/// The settings of a profile that no program can notice.
const INERT_SETTINGS: [&str; 2] = ["incremental", "name"];

#[derive(Debug, Default, Clone)]
pub struct BuildEffects {
    /// By the words in which the user is told of each thing, digests of what it is.
    digests: BTreeMap<String, BTreeSet<String>>,
    /// By package and name, the values that each declared `cfg` option has had in a compilation.
    declared_cfgs: BTreeMap<(String, String), BTreeSet<bool>>,
}

impl BuildEffects {
    /// Builds the copy. `None` if that fails, or if not all of its effects can be seen.
    pub(crate) fn of(
        cargo: &Cargo<'_>,
        copy: &mut WorkCopy,
        launcher: &mut Launcher,
    ) -> Result<Option<Self>> {
        remove_script_outputs(cargo, copy)?;
        copy.snapshot()?;
        let Ok(build) = cargo.build_first(copy, launcher, Limits::default(), &|| {})? else {
            return Ok(None);
        };
        let graph = cargo.unit_graph(&cargo.packages.for_cargo(), copy, launcher)?;
        let is_of_a_script = |path: &String| {
            let link = cargo.project.target_folder.file_name().unwrap_or_default();
            !path.ends_with("Cargo.lock") && !Utf8Path::new(path).iter().any(|it| it == link)
        };
        let has_written_sources = copy.restore()?.left.iter().any(is_of_a_script);
        let (Some(graph), false) = (graph, has_written_sources) else { return Ok(None) };

        let mut effects = Self::default();
        for unit in graph.units_of_the_code() {
            effects.add_unit(unit, &graph, copy);
        }
        for package in &cargo.project.packages {
            for target in package.targets.iter().filter(|target| !target.harness) {
                effects.add(format!("the harness of {}", target.root_file), "");
            }
        }
        for script in build.scripts.iter().filter(|it| is_from_a_path(&it.package_id.repr)) {
            if let Err(error) = effects.add_script(script, copy) {
                debug!(%error, "guess: a build script has had an effect, since its output cannot be read");
                return Ok(None);
            }
        }
        effects.add_compilations(&build, copy)?;
        Ok(Some(effects))
    }

    /// The things that are in only one of the two, or differ.
    pub fn differences(&self, other: &Self) -> BTreeSet<String> {
        let names = self.digests.keys().chain(other.digests.keys());
        names.filter(|&name| self.digests.get(name) != other.digests.get(name)).cloned().collect()
    }

    /// By package, the `cfg` options that a `later` build neither declares nor sets, and that had
    /// one value in all of this one.
    pub fn undeclared_cfgs(&self, later: &Self) -> BTreeMap<String, FixedOptions> {
        let mut undeclared = BTreeMap::<_, FixedOptions>::new();
        for (key @ (package, name), values) in &self.declared_cfgs {
            let is_gone = !later.declared_cfgs.contains_key(key)
                && !later.digests.contains_key(&name_of_a_cfg(name, package));
            if is_gone && values.len() == 1 {
                let options = undeclared.entry(package.clone()).or_default();
                options.insert(name.clone(), values.contains(&true));
            }
        }
        undeclared
    }

    /// For an option that no code asks for any more.
    pub fn forget_cfg(&mut self, package: &str, name: &str) {
        self.digests.remove(&name_of_a_cfg(name, package));
    }

    fn add(&mut self, name: String, value: impl AsRef<[u8]>) {
        self.digests.entry(name).or_default().insert(digest([value]));
    }

    fn add_unit(&mut self, unit: &Unit, graph: &UnitGraph, copy: &WorkCopy) {
        let package = package_name(&unit.pkg_id);
        let target = &unit.target;
        // The same package has several units, and it matters which of them has what.
        let role = format!("{} {} {}", unit.mode, target["kind"], target["name"]);
        let mut add = |what: &str, value: String| {
            self.add(
                format!("the {what} of `{package}`"),
                portable(&format!("{role} {value}"), copy),
            );
        };
        if !is_from_a_path(&unit.pkg_id) {
            add("version", unit.pkg_id.clone());
        } else {
            add("targets", format!("{} {}", target["src_path"], target["crate_types"]));
            add("edition", target["edition"].to_string());
        }
        add("features", unit.features.join(" "));
        let settings = unit.profile.as_object().into_iter().flatten();
        let settings = settings.filter(|(name, _)| !INERT_SETTINGS.contains(&name.as_str()));
        add("profile", format!("{:?}", Vec::from_iter(settings)));
        let mut used = BTreeSet::new();
        for dependency in &unit.dependencies {
            let other = &graph.units[dependency.index];
            let source = if is_from_a_path(&other.pkg_id) {
                package_name(&other.pkg_id)
            } else {
                &other.pkg_id
            };
            if !other.runs_an_own_script() {
                used.insert((&dependency.extern_crate_name, source));
            }
        }
        add("dependencies", format!("{used:?}"));
    }

    fn add_script(&mut self, script: &BuildScript, copy: &WorkCopy) -> io::Result<()> {
        let package = package_name(&script.package_id.repr);
        let portable =
            |text: &str| portable(&text.replace(script.out_dir.as_str(), "OUT_DIR"), copy);
        // A later order can take an earlier one back, so those of one name keep their order.
        let mut orders = BTreeMap::<String, Vec<String>>::new();
        for order in script_orders(&script.out_dir).ok_or(io::ErrorKind::NotFound)? {
            let (key, value) = order.split_once('=').unwrap_or((&order, ""));
            let own_name = value.split('=').next().unwrap_or(value);
            let name = match key {
                _ if INERT_ORDERS.contains(&key) => continue,
                "rustc-cfg" => name_of_a_cfg(own_name, package),
                "rustc-env" => format!("the variable `{own_name}` of `{package}`"),
                _ => format!("the `{key}` of `{package}`"),
            };
            orders.entry(name).or_default().push(portable(value));
        }
        for (name, values) in orders {
            self.add(name, values.join("\n"));
        }
        for entry in WalkDir::new(&script.out_dir).follow_links(true) {
            let path = entry?.into_path();
            if path.is_file() {
                let within = path.strip_prefix(&script.out_dir).unwrap_or(&path).display();
                let name = format!("the generated {within} of `{package}`");
                match String::from_utf8(fs_err::read(&path)?) {
                    Ok(text) => self.add(name, portable(&text)),
                    Err(binary) => self.add(name, binary.as_bytes()),
                }
            }
        }
        Ok(())
    }

    /// Cargo gives the compiler the manifest's descriptive keys, such as the version, as variables.
    /// It also gives it the names of the `cfg` options that the package has declared.
    fn add_compilations(&mut self, build: &Build, copy: &WorkCopy) -> Result<()> {
        let mut answers = HashMap::new();
        let compilations = Compilation::load_all(&copy.compilations());
        let own = build.artifacts.iter().filter(|it| is_from_a_path(&it.package_id.repr));
        for artifact in own.filter(|it| !it.target.is_custom_build()) {
            let compilation = compilations.iter().find(|it| it.made(artifact));
            let listed = compilation.and_then(Compilation::dep_info_text).unwrap_or_default();
            let package = package_name(&artifact.package_id.repr);
            for read in listed.lines().filter_map(|line| line.strip_prefix(VARIABLE_READ)) {
                let name = read.split('=').next().unwrap_or(read);
                if name.starts_with("CARGO_PKG_") {
                    self.add(format!("the variable `{name}` of `{package}`"), read);
                }
            }
            let Some(compilation) = compilation else { continue };
            let mut declared =
                Vec::from_iter(compilation.values("--check-cfg").flat_map(options_without_values));
            // Cargo declares these in every build, so no change can retire them.
            declared.retain(|name| !["docsrs", "test"].contains(name));
            if declared.is_empty() {
                continue;
            }
            let on = compilation.cfgs(&mut answers)?;
            for name in declared {
                let values = self.declared_cfgs.entry((package.into(), name.into())).or_default();
                values.insert(on.iter().any(|it| it == name));
            }
        }
        Ok(())
    }
}

fn name_of_a_cfg(name: &str, package: &str) -> String {
    format!("the cfg `{name}` of `{package}`")
}

/// Those that a declaration such as `cfg(one, other)` names. One with `values(..)` gives none.
fn options_without_values(declaration: &str) -> impl Iterator<Item = &str> {
    let list = declaration.strip_prefix("cfg(").and_then(|rest| rest.strip_suffix(')'));
    let list = list.filter(|list| !list.contains('(')).unwrap_or_default();
    list.split(',').map(str::trim).filter(|name| !name.is_empty())
}

/// Each revision has a copy of its own.
fn portable(text: &str, copy: &WorkCopy) -> String {
    text.replace(copy.mirror.root().as_str(), "ROOT").replace(copy.folder.as_str(), "COPY")
}

/// An id ends in `#NAME@VERSION`, or in `/NAME#VERSION` where the folder has the package's name.
fn package_name(id: &str) -> &str {
    let (source, last) = id.rsplit_once('#').unwrap_or((id, ""));
    match last.split_once('@') {
        Some((name, _)) => name,
        None => source.split('?').next().and_then(|it| it.rsplit('/').next()).unwrap_or(id),
    }
}

/// Cargo leaves in `OUT_DIR` what an earlier script wrote there, which would hide that a file is no
/// longer made. With its output gone, each member's script runs again.
fn remove_script_outputs(cargo: &Cargo<'_>, copy: &WorkCopy) -> Result<()> {
    let is_of_a_member = |entry: &walkdir::DirEntry| {
        let name = entry.file_name().to_string_lossy();
        let stem = name.rsplit_once('-').map_or(&*name, |(stem, _)| stem);
        entry.path().parent().is_some_and(|parent| parent.ends_with("build"))
            && [stem, &name].iter().any(|name| cargo.project.package(name).is_some())
    };
    let entries = WalkDir::new(copy.target()).max_depth(4).into_iter().flatten();
    for entry in Vec::from_iter(entries.filter(is_of_a_member)) {
        remove(entry.path())?;
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_package_is_named_by_either_form_of_its_id() {
        for id in [
            "path+file:///a/b#tiny@0.1.0",
            "path+file:///a/tiny#0.1.0",
            "git+ssh://a/tiny?rev=1#0.1.0",
        ] {
            assert_eq!(package_name(id), "tiny", "{id}");
        }
    }
}
