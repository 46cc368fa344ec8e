//! In the runner, imports point one way: a module names only those that `lib.rs` declares after it.

use std::path::Path;

use syn::visit::{self, Visit};
use walkdir::WalkDir;

use crate::project::repository;

/// What the judge, which must stay free of files, processes, clocks and cargo, may not name.
const NOT_IN_THE_JUDGE: [&str; 9] = [
    "std::env",
    "std::fs",
    "std::io",
    "std::process",
    "std::thread",
    "std::time::Instant",
    "std::time::SystemTime",
    "fs_err",
    "redden_project",
];

/// Every path that a file names, with `use` trees spelt out.
#[derive(Default)]
struct Paths {
    prefix: Vec<String>,
    found: Vec<String>,
}

impl Visit<'_> for Paths {
    fn visit_use_path(&mut self, path: &syn::UsePath) {
        self.prefix.push(path.ident.to_string());
        self.found.push(self.prefix.join("::"));
        visit::visit_use_path(self, path);
        self.prefix.pop();
    }

    fn visit_use_name(&mut self, name: &syn::UseName) {
        self.found.push(format!("{}::{}", self.prefix.join("::"), name.ident));
    }

    fn visit_use_rename(&mut self, name: &syn::UseRename) {
        self.found.push(format!("{}::{}", self.prefix.join("::"), name.ident));
    }

    fn visit_path(&mut self, path: &syn::Path) {
        self.found
            .push(Vec::from_iter(path.segments.iter().map(|it| it.ident.to_string())).join("::"));
        visit::visit_path(self, path);
    }
}

/// The modules of `lib.rs` in order, each with the names that the root re-exports from it.
fn layers(root: &str) -> Vec<Vec<String>> {
    let root = syn::parse_file(root).unwrap();
    let mut paths = Paths::default();
    paths.visit_file(&root);
    let layer = |name: String| {
        let exported = paths.found.iter().filter_map(|it| it.strip_prefix(&format!("{name}::")));
        [name.clone()].into_iter().chain(exported.map(String::from)).collect()
    };
    let module = |item: &syn::Item| match item {
        syn::Item::Mod(module) => Some(layer(module.ident.to_string())),
        _ => None,
    };
    root.items.iter().filter_map(module).collect()
}

/// The paths that a file, `depth` modules below the root, should not name.
fn faults(layers: &[Vec<String>], module: &str, depth: usize, code: &str) -> Vec<String> {
    let mut paths = Paths::default();
    paths.visit_file(&syn::parse_file(code).unwrap());
    let own = layers.iter().position(|layer| layer[0] == module).expect("lib.rs declares it");
    let mut above = layers[..own].concat();
    // The public function `judge` has the name of a module.
    above.retain(|name| layers[own..].iter().all(|layer| layer[0] != *name));
    let is_wrong = |path: &String| {
        let from_root =
            path.strip_prefix("crate::").or(path.strip_prefix(&"super::".repeat(depth)));
        let first = from_root.and_then(|rest| rest.split("::").next());
        above.iter().any(|name| Some(name.as_str()) == first)
            || module == "judge" && NOT_IN_THE_JUDGE.iter().any(|name| path.starts_with(name))
    };
    paths.found.into_iter().filter(is_wrong).collect()
}

#[test]
fn no_module_names_one_above_it() {
    let source = repository().join("crates/runner/src");
    let layers = layers(&fs_err::read_to_string(source.join("lib.rs")).unwrap());
    for entry in WalkDir::new(&source).into_iter().map(Result::unwrap) {
        let name = entry.path().strip_prefix(&source).unwrap().with_extension("");
        if entry.file_type().is_file() && name != Path::new("lib") {
            let module = name.iter().next().unwrap().to_str().unwrap();
            let depth = name.iter().filter(|part| *part != "mod").count();
            let found =
                faults(&layers, module, depth, &fs_err::read_to_string(entry.path()).unwrap());
            assert!(found.is_empty(), "{} may not name {found:?}", entry.path().display());
        }
    }
}

#[test]
fn each_way_of_naming_a_module_is_seen() {
    let layers = layers("mod session; mod judge; mod error; pub use session::{Session};");
    for (code, fault) in [
        ("use crate::{error::Error, session};", "crate::session"),
        ("use crate::Session as Other;", "crate::Session"),
        ("fn f() { super::super::session::run() }", "super::super::session::run"),
        ("use std::time::{Duration, Instant};", "std::time::Instant"),
    ] {
        assert_eq!(faults(&layers, "judge", 2, code), [fault]);
    }
}
