//! What cargo would compile for a command, and with which features.

use std::collections::BTreeSet;

use serde::Deserialize;
use serde_json::Value;

use super::packages::is_from_a_path;

/// What `cargo test --unit-graph` prints.
#[derive(Debug, Deserialize)]
pub(super) struct UnitGraph {
    pub(super) units: Vec<Unit>,
    #[serde(default)]
    roots: Vec<usize>,
}

/// One call of rustc, of rustdoc or of a build script.
#[derive(Debug, Deserialize)]
pub(super) struct Unit {
    pub(super) pkg_id: String,
    pub(super) features: Vec<String>,
    pub(super) dependencies: Vec<Dependency>,
    #[serde(default)]
    pub(super) mode: String,
    #[serde(default)]
    pub(super) target: Value,
    #[serde(default)]
    pub(super) profile: Value,
}

#[derive(Debug, Deserialize)]
pub(super) struct Dependency {
    pub(super) index: usize,
    #[serde(default)]
    pub(super) extern_crate_name: String,
}

/// A package, and the features with which it is compiled.
type Variant<'a> = (&'a str, &'a [String]);

impl Unit {
    /// It runs the build script of a package from a path.
    pub(super) fn runs_an_own_script(&self) -> bool {
        is_from_a_path(&self.pkg_id) && self.mode == "run-custom-build"
    }

    fn variant(&self) -> Variant<'_> {
        (&self.pkg_id, &self.features)
    }
}

impl UnitGraph {
    /// `None` if cargo has printed no graph among its other lines.
    pub(super) fn find_in(output: &str) -> Option<Self> {
        output.lines().find_map(|line| serde_json::from_str(line).ok())
    }

    /// All but the project's own build scripts, and what only those use.
    pub(super) fn units_of_the_code(&self) -> Vec<&Unit> {
        let mut found = BTreeSet::new();
        let mut pending = self.roots.clone();
        while let Some(at) = pending.pop() {
            if !self.units[at].runs_an_own_script() && found.insert(at) {
                pending.extend(self.units[at].dependencies.iter().map(|it| it.index));
            }
        }
        found.into_iter().map(|at| &self.units[at]).collect()
    }

    /// Whether a `larger` build compiles each package of this one with the same features.
    pub(super) fn has_same_features_in(&self, larger: &Self) -> bool {
        let packages = BTreeSet::from_iter(self.units.iter().map(|unit| &unit.pkg_id));
        let variants = BTreeSet::from_iter(self.units.iter().map(Unit::variant));
        let mut shared = larger.units.iter().filter(|unit| packages.contains(&unit.pkg_id));
        shared.all(|unit| variants.contains(&unit.variant()))
            && self.links().is_subset(&larger.links())
    }

    /// A package can have one variant for build scripts and another for tests, so it also matters
    /// which of them each user gets.
    fn links(&self) -> BTreeSet<(Variant<'_>, Variant<'_>)> {
        let mut links = BTreeSet::new();
        for unit in &self.units {
            let used = unit.dependencies.iter().filter_map(|it| self.units.get(it.index));
            links.extend(used.map(|used| (unit.variant(), used.variant())));
        }
        links
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    /// Each unit is a package, its features, and the places of the units that it uses.
    fn graph(units: &[(&str, &[&str], &[usize])]) -> UnitGraph {
        let units = units.iter().map(|(package, features, used)| {
            let used = Vec::from_iter(used.iter().map(|index| json!({ "index": index })));
            json!({ "pkg_id": package, "features": features, "dependencies": used })
        });
        let printed =
            format!("  Locking 2 packages\n{}", json!({ "units": Vec::from_iter(units) }));
        UnitGraph::find_in(&printed).unwrap()
    }

    #[test]
    fn a_dependent_may_add_packages_and_no_feature() {
        let own = graph(&[("dep", &[], &[]), ("lib", &[], &[0])]);
        let with_app = |of_dep, of_lib| {
            graph(&[("dep", of_dep, &[]), ("lib", of_lib, &[0]), ("app", &["x"], &[1])])
        };
        assert!(own.has_same_features_in(&with_app(&[], &[])));
        assert!(!own.has_same_features_in(&with_app(&[], &["x"])));
        assert!(!own.has_same_features_in(&with_app(&["x"], &[])));
    }

    #[test]
    fn a_feature_that_only_a_build_script_had_must_not_spread() {
        let own = graph(&[("dep", &[], &[]), ("dep", &["x"], &[]), ("lib", &[], &[0, 1])]);
        let larger = graph(&[("dep", &["x"], &[]), ("lib", &[], &[0]), ("app", &[], &[1])]);
        assert!(!own.has_same_features_in(&larger));
    }
}
