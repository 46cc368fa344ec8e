//! The test targets that `settle` adds to a package: in its copies, and in the patch.

use std::collections::BTreeSet;

use camino::{Utf8Path, Utf8PathBuf};
use redden_project::{Package, Project, TargetKind};
use redden_syntax::Edition;
use toml_edit::{DocumentMut, InlineTable, Item};

use crate::Result;

pub(crate) const DRIVER: &str = "redden_driver";
pub(crate) const EMPTY_DRIVER: &str = "fn main() {}\n";
pub(crate) const CANDIDATES: &str = "redden_candidates";

#[derive(Clone)]
pub(crate) struct Manifest {
    folder: Utf8PathBuf,
    /// Where our own targets are, from the package's folder.
    own_folder: &'static str,
    pub(crate) file: Utf8PathBuf,
    pub(crate) text: String,
}

impl Manifest {
    pub(crate) fn read(project: &Project, package: &Package) -> Result<Self> {
        let file = in_folder(&package.folder, "Cargo.toml");
        let text = fs_err::read_to_string(project.root.join(&file))?;
        // A change under `target` reruns no build script, but a link there may lead out of the copy.
        let is_link = project.root.join(&package.folder).join("target").is_symlink();
        let own_folder = if is_link { ".redden" } else { "target" };
        Ok(Self { folder: package.folder.clone(), own_folder, file, text })
    }

    /// How a build with these features differs from the package's default one, as `cfg` options.
    pub(crate) fn conditions(&self, enabled: &[&str]) -> Vec<String> {
        let document = self.text.parse::<DocumentMut>().unwrap_or_default();
        let list = |name: &str| document.get("features")?.get(name)?.as_array();
        let mut default = BTreeSet::new();
        let mut pending = vec!["default"];
        while let Some(entry) = pending.pop() {
            // `serde/std` also turns on a feature `serde`, if there is one.
            let (name, is_sure) = entry.split_once('/').map_or((entry, true), |it| (it.0, false));
            let exists = list(name).is_some() || enabled.contains(&name);
            if (exists || is_sure && !name.contains(':')) && default.insert(name) {
                pending.extend(list(name).into_iter().flatten().filter_map(|it| it.as_str()));
            }
        }
        let on = enabled.iter().filter(|it| !default.contains(*it));
        let off = default.iter().filter(|it| **it != "default" && !enabled.contains(it));
        let on = on.map(|it| format!("feature = {it:?}"));
        on.chain(off.map(|it| format!("not(feature = {it:?})"))).collect()
    }

    /// The root file of one of our own targets.
    pub(crate) fn own_file(&self, target: &str) -> Utf8PathBuf {
        in_folder(&self.folder, &format!("{}/{target}.rs", self.own_folder))
    }

    /// The files that give a copy the targets [`DRIVER`] and [`CANDIDATES`], both empty.
    pub(crate) fn own_targets(&self) -> Vec<(Utf8PathBuf, String)> {
        let keys = |name| format!("name = \"{name}\"\npath = \"{}/{name}.rs\"\n", self.own_folder);
        let driver = keys(DRIVER) + "harness = false\nedition = \"2021\"\n";
        vec![
            (self.file.clone(), with_test(&with_test(&self.text, &driver), &keys(CANDIDATES))),
            (self.own_file(DRIVER), EMPTY_DRIVER.into()),
            (self.own_file(CANDIDATES), String::new()),
        ]
    }

    /// A target's name and file that the package does not have yet, and the manifest's text with it.
    pub(crate) fn with_new_test(
        &self,
        project: &Project,
        package: &Package,
    ) -> (String, Utf8PathBuf, String) {
        let file = |name: &str| in_folder(&self.folder, &format!("tests/{name}.rs"));
        let is_free = |name: &String| {
            project.root.join(file(name)).symlink_metadata().is_err()
                && package.targets.iter().all(|it| it.kind != TargetKind::Test || it.name != *name)
        };
        let mut names =
            ["witnesses".into()].into_iter().chain((2..).map(|it| format!("witnesses_{it}")));
        let name = names.find(is_free).expect("the numbers do not end");
        let document = self.text.parse::<DocumentMut>().unwrap_or_default();
        let setting =
            document.get("package").and_then(|it| it.get("autotests")).and_then(Item::as_bool);
        // In 2015, one listed test ends the search for others.
        let is_old = package.targets.iter().all(|it| it.edition == Edition::E2015);
        let text = match setting.unwrap_or(!is_old || !document.contains_key("test")) {
            true => self.text.clone(),
            false => {
                with_test(&self.text, &format!("name = \"{name}\"\npath = \"tests/{name}.rs\"\n"))
            }
        };
        (name.clone(), file(&name), text)
    }
}

fn in_folder(folder: &Utf8Path, file: &str) -> Utf8PathBuf {
    if folder == "" || folder == "." { file.into() } else { format!("{folder}/{file}").into() }
}

/// Appends a `[[test]]`, and leaves every byte before it as it is.
fn with_test(manifest: &str, keys: &str) -> String {
    if let Ok(mut document) = manifest.parse::<DocumentMut>()
        && let Some(inline) = document.get_mut("test").and_then(Item::as_array_mut)
    {
        let table = keys.parse::<DocumentMut>().map(|it| it.into_table().into_inline_table());
        inline.push(table.unwrap_or_else(|_| InlineTable::new()));
        return document.to_string();
    }
    let added = format!("{}\n[[test]]\n{keys}", if manifest.ends_with('\n') { "" } else { "\n" });
    manifest.to_owned()
        + &if manifest.contains("\r\n") { added.replace('\n', "\r\n") } else { added }
}

/// A unified diff that `git apply` and `patch -p1` take. `old` is `None` for a new file.
pub(crate) fn patch(file: &Utf8Path, old: Option<&str>, new: &str) -> String {
    let hunks = diffy::create_patch(old.unwrap_or_default(), new).to_string();
    let Some(start) = hunks.find("@@") else { return String::new() };
    // A tab ends a name that has a space.
    let label =
        |side| format!("{side}/{file}{}", if file.as_str().contains(' ') { "\t" } else { "" });
    let before = old.map_or("/dev/null".into(), |_| label("a"));
    format!("--- {before}\n+++ {}\n{}", label("b"), &hunks[start..])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_test_is_added_as_the_manifest_is_written() {
        let keys = "name = \"w\"\n";
        assert_eq!(
            with_test("[a]\r\nb = 1", keys),
            "[a]\r\nb = 1\r\n\r\n[[test]]\r\nname = \"w\"\r\n"
        );
        assert_eq!(with_test("test = []\n", keys), "test = [{ name = \"w\" }]\n");
    }

    #[test]
    fn tests_are_kept_to_the_features_that_differ_from_the_default() {
        let text =
            "[features]\ndefault = ['std', 'dep:x', 'y/z']\nstd = ['alloc']\nalloc = []\nmore = []";
        let manifest =
            Manifest { folder: "".into(), own_folder: "", file: "".into(), text: text.into() };
        assert_eq!(manifest.conditions(&["alloc", "default", "std"]), [""; 0]);
        assert_eq!(
            manifest.conditions(&["alloc", "more"]),
            ["feature = \"more\"", "not(feature = \"std\")"]
        );
    }

    #[test]
    fn a_patch_makes_a_file_or_is_empty() {
        assert_eq!(
            patch("a b".into(), None, "x\n"),
            "--- /dev/null\n+++ b/a b\t\n@@ -0,0 +1 @@\n+x\n"
        );
        assert_eq!(patch("a".into(), Some("x\n"), "x\n"), "");
    }
}
