//! How much a change of a `Cargo.toml` can matter.

use toml::{Table, Value};

/// Keys of `[package]` that describe it to people and tools. Code can read some from the environment.
const DESCRIPTIVE: [&str; 16] = [
    "authors",
    "categories",
    "description",
    "documentation",
    "exclude",
    "homepage",
    "include",
    "keywords",
    "license",
    "license-file",
    "metadata",
    "publish",
    "readme",
    "repository",
    "rust-version",
    "version",
];
const INERT: [&str; 3] = ["badges", "bench", "lints"];
const OF_TESTS: [&str; 3] = ["dev-dependencies", "example", "test"];

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Affects {
    Nothing,
    Tests,
    Code,
}

/// `is_description_read` says that some code names a `CARGO_PKG_` variable.
pub(super) fn affects(before: &[u8], now: &[u8], is_description_read: bool) -> Affects {
    let parse = |bytes| String::from_utf8_lossy(bytes).parse::<Table>();
    let (Ok(before), Ok(now)) = (parse(before), parse(now)) else { return Affects::Code };
    let descriptive: &[_] = if is_description_read { &[] } else { &DESCRIPTIVE };
    let is_same_without = |keys: &[&str]| {
        without(before.clone(), keys, descriptive) == without(now.clone(), keys, descriptive)
    };
    if is_same_without(&INERT) {
        Affects::Nothing
    } else if is_same_without(&[INERT, OF_TESTS].concat())
        && shared_with_tests(&before) == shared_with_tests(&now)
    {
        Affects::Tests
    } else {
        Affects::Code
    }
}

/// The dev-dependencies that are dependencies too. Resolver 1 gives their features to the product.
fn shared_with_tests(manifest: &Table) -> Vec<(&String, &Value)> {
    let targets =
        manifest.get("target").and_then(Value::as_table).into_iter().flat_map(Table::values);
    let tables = Vec::from_iter(targets.filter_map(Value::as_table).chain([manifest]));
    let entries = |key: &'static str| {
        tables.iter().filter_map(move |table| table.get(key)?.as_table()).flatten()
    };
    let is_shared = |name: &String| entries("dependencies").any(|(other, _)| other == name);
    entries("dev-dependencies").filter(|(name, _)| is_shared(name)).collect()
}

pub(super) fn profiles(manifest: &[u8]) -> Option<Value> {
    String::from_utf8_lossy(manifest).parse::<Table>().ok()?.remove("profile")
}

fn without(mut manifest: Table, keys: &[&str], descriptive: &[&str]) -> Table {
    manifest.retain(|key, _| !keys.contains(&key));
    if let Some(Value::Table(package)) = manifest.get_mut("package") {
        package.retain(|key, _| !descriptive.contains(&key));
    }
    if let Some(Value::Table(workspace)) = manifest.get_mut("workspace") {
        *workspace = without(std::mem::take(workspace), keys, descriptive);
    }
    if let Some(Value::Table(targets)) = manifest.get_mut("target") {
        targets.retain(|_, target| {
            let Value::Table(target) = target else { return true };
            target.retain(|key, _| !keys.contains(&key));
            !target.is_empty()
        });
        if targets.is_empty() {
            manifest.remove("target");
        }
    }
    manifest
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_dev_dependency_that_the_code_has_too_affects_the_code() {
        let before = "[dependencies]\na = '1'\n";
        let now = format!("{before}[target.unix.dev-dependencies]\na.features = ['b']");
        assert_eq!(affects(before.as_bytes(), now.as_bytes(), false), Affects::Code);
    }

    #[test]
    fn only_what_a_build_of_the_code_reads_affects_the_code() {
        let before = "[package]\nversion = '1.0.0'\n";
        let after = |text: &str, is_read| affects(before.as_bytes(), text.as_bytes(), is_read);
        let newer = before.replace("1.0.0", "1.0.1");
        assert_eq!([false, true].map(|it| after(&newer, it)), [Affects::Nothing, Affects::Code]);
        let with = |more| after(&format!("{before}{more}"), false);
        assert_eq!(with("[dev-dependencies]\na = '1'"), Affects::Tests);
        assert_eq!(with("[target.'cfg(unix)'.dev-dependencies]\na = '1'"), Affects::Tests);
        assert_eq!(with("[target.'cfg(unix)'.dependencies]\na = '1'"), Affects::Code);
        assert_eq!(
            ["edition = '2021'", "[dependencies]\ntest = '1'", "["].map(with),
            [Affects::Code; 3]
        );
    }
}
