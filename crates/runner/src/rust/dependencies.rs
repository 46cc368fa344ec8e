//! Which packages the code under test can call, and which are built for its tests alone.

use std::collections::{BTreeMap, BTreeSet};

use camino::{Utf8Path, Utf8PathBuf};
use redden_project::Project;
use toml_edit::DocumentMut;

use super::cargo::{Build, in_project};

/// Packages go by their names, so two versions of one count as the same.
#[derive(Debug, Default)]
pub(crate) struct Dependencies {
    /// What each package links when no test is built.
    libraries: BTreeMap<String, Vec<String>>,
    /// The built packages that are no members, by their folders as seen from the project's root.
    folders: BTreeMap<Utf8PathBuf, String>,
}

impl Dependencies {
    /// `root` is the project's root in the copy that was built.
    pub(super) fn of(build: &Build, root: &Utf8Path, project: &Project) -> Self {
        let lock_file = std::fs::read_to_string(root.join("Cargo.lock")).unwrap_or_default();
        // Without the graph nothing is known to be for tests alone.
        let Some(mut libraries) = read_lock_file(&lock_file) else { return Self::default() };
        // Only for a member does the lock file list the dependencies of tests too.
        for member in &project.packages {
            libraries.insert(member.name.clone(), member.libraries.clone());
        }
        let mut folders = BTreeMap::new();
        for artifact in &build.artifacts {
            let name = package_name(&artifact.package_id.repr);
            if project.package(name).is_none()
                && let Some(folder) = artifact.manifest_path.parent()
            {
                folders.insert(in_project(root, folder), name.to_owned());
            }
        }
        Self { libraries, folders }
    }

    /// The package of a file that is in no member.
    pub(super) fn package_of(&self, file: &Utf8Path) -> Option<&str> {
        file.ancestors().find_map(|folder| self.folders.get(folder)).map(String::as_str)
    }

    /// Whether none of the `tested` packages can call `package`, so that only a test can have.
    pub(super) fn is_only_for_tests(&self, package: &str, tested: &[&str]) -> bool {
        let mut open = tested.to_vec();
        let mut linked = BTreeSet::new();
        while let Some(name) = open.pop() {
            if linked.insert(name) {
                open.extend(self.libraries.get(name).into_iter().flatten().map(String::as_str));
            }
        }
        self.libraries.contains_key(package) && !linked.contains(package)
    }
}

fn read_lock_file(text: &str) -> Option<BTreeMap<String, Vec<String>>> {
    let document: DocumentMut = text.parse().ok()?;
    let mut libraries = BTreeMap::<String, Vec<String>>::new();
    for package in document.get("package")?.as_array_of_tables()? {
        let listed = package.get("dependencies").and_then(|it| it.as_array());
        // A version and a source may follow each name.
        let names = listed.into_iter().flatten().filter_map(|it| it.as_str()?.split(' ').next());
        let name = package.get("name")?.as_str()?;
        libraries.entry(name.to_owned()).or_default().extend(names.map(String::from));
    }
    Some(libraries)
}

/// An id is `URL#name@version`, or `URL#version` where the URL's path ends in the name.
fn package_name(id: &str) -> &str {
    let (url, fragment) = id.rsplit_once('#').unwrap_or((id, ""));
    if let Some((name, _)) = fragment.split_once('@') {
        return name;
    }
    let path = url.split('?').next().unwrap_or(url);
    path.rsplit('/').next().unwrap_or(path)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_package_is_for_tests_unless_the_tested_code_links_it() {
        let lock_file = r#"package = []"#;
        assert!(read_lock_file(lock_file).is_none());
        let lock_file = r#"
            [[package]]
            name = "shop"
            dependencies = ["money 1.0.0 (registry+url)"]
            [[package]]
            name = "money"
            dependencies = ["digits"]
            [[package]]
            name = "digits"
            [[package]]
            name = "checker"
            dependencies = ["digits"]"#;
        let libraries = read_lock_file(lock_file).unwrap();
        let dependencies = Dependencies { libraries, folders: BTreeMap::new() };
        assert!(dependencies.is_only_for_tests("checker", &["shop"]));
        assert!(!dependencies.is_only_for_tests("checker", &["shop", "checker"]));
        for package in ["shop", "money", "digits", "unknown"] {
            assert!(!dependencies.is_only_for_tests(package, &["shop"]), "{package}");
        }
    }

    #[test]
    fn a_name_is_read_from_each_form_of_id() {
        let ids = [
            "registry+https://example.invalid/index#checker@1.0.0",
            "path+file:///work/checker#0.1.0",
            "git+https://example.invalid/checker?branch=a/b#0.1.0",
        ];
        assert_eq!(ids.map(package_name), ["checker"; 3]);
    }
}
