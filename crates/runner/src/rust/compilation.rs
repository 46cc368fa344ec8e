//! One call of rustc, as the shim saw it. Cargo calls rustc only for what is stale, so the records
//! are kept in the target folder from run to run.

use std::collections::HashMap;
use std::io;
use std::process::Command;

use camino::{Utf8Path, Utf8PathBuf};
use cargo_metadata::Artifact;
use serde::{Deserialize, Serialize};

use super::toolchain::ask;
use crate::error::Result;
use crate::store::digest;

/// Options with a value that name inputs and outputs, and turn on no cfg.
const NAMING_OPTIONS: [&str; 10] = [
    "--cfg",
    "--check-cfg",
    "--crate-name",
    "--emit",
    "--error-format",
    "--extern",
    "--json",
    "--out-dir",
    "-L",
    "-l",
];
/// Opens each line on which rustc lists a variable that it has read, as `NAME=VALUE` or `NAME`.
pub(super) const VARIABLE_READ: &str = "# env-dep:";
const NAMING_CODEGEN: [&str; 3] = ["extra-filename=", "incremental=", "metadata="];

#[derive(Debug, Serialize, Deserialize)]
pub(super) struct Compilation {
    /// Wrappers, and then rustc.
    pub(super) programs: Vec<String>,
    pub(super) args: Vec<String>,
    pub(super) folder: Utf8PathBuf,
}

/// What rustc has listed as read.
#[derive(Debug, Default, PartialEq)]
pub(super) struct DepInfo {
    pub(super) files: Vec<Utf8PathBuf>,
    pub(super) variables: Vec<String>,
}

impl Compilation {
    /// A call with no output, such as `rustc -vV`, leaves no record.
    pub(super) fn save(&self, records: &Utf8Path) -> io::Result<()> {
        let Some(output) = self.output() else { return Ok(()) };
        fs_err::create_dir_all(records)?;
        fs_err::write(records.join(digest([output.as_str()])), serde_json::to_vec(self)?)
    }

    pub(super) fn load_all(records: &Utf8Path) -> Vec<Self> {
        let files = records.read_dir().into_iter().flatten().flatten();
        files
            .filter_map(|file| serde_json::from_slice(&std::fs::read(file.path()).ok()?).ok())
            .collect()
    }

    pub(super) fn values<'a>(&'a self, option: &'a str) -> impl Iterator<Item = &'a str> {
        self.args.iter().enumerate().filter_map(move |(at, arg)| {
            match arg.strip_prefix(option)? {
                "" => self.args.get(at + 1).map(String::as_str),
                rest if option.len() == 2 => Some(rest),
                rest => rest.strip_prefix('='),
            }
        })
    }

    /// The path of its outputs, less their prefix and extension.
    pub(super) fn output(&self) -> Option<Utf8PathBuf> {
        let extra = self.values("-C").find_map(|it| it.strip_prefix("extra-filename="));
        let name = format!("{}{}", self.values("--crate-name").next()?, extra.unwrap_or_default());
        Some(self.folder.join(self.values("--out-dir").next()?).join(name))
    }

    /// The test or the program that it makes. `None` for a library or a build script, and for another
    /// target, whose programs may have other names.
    pub(super) fn program(&self) -> Option<Utf8PathBuf> {
        let is_a_script = self.values("--crate-name").any(|it| it.starts_with("build_script_"));
        let is_a_program =
            self.args.iter().any(|arg| arg == "--test") || self.values("--crate-type").eq(["bin"]);
        let is_for_the_host = self.values("--target").next().is_none();
        let output = self.output().filter(|_| is_a_program && !is_a_script && is_for_the_host)?;
        Some(format!("{output}{}", std::env::consts::EXE_SUFFIX).into())
    }

    /// Whether it has made the artifact. Cargo gives some outputs a second name, one folder up.
    pub(super) fn made(&self, artifact: &Artifact) -> bool {
        let Some(output) = self.output() else { return false };
        if self.values("--crate-name").next() != Some(&artifact.target.name.replace('-', "_")) {
            return false;
        }
        let stem = output.file_name().unwrap_or_default();
        for file in &artifact.filenames {
            let extension = file.extension().map(|it| format!(".{it}")).unwrap_or_default();
            for prefix in ["", "lib"] {
                let own = output.with_file_name(format!("{prefix}{stem}{extension}"));
                if own == *file || !artifact.profile.test && have_same_bytes(&own, file) {
                    return true;
                }
            }
        }
        false
    }

    /// Every cfg option that was on, as `name` or `name="value"`. rustc is asked once for each
    /// distinct set of flags, and `answers` keeps what it said.
    pub(super) fn cfgs(&self, answers: &mut HashMap<Vec<String>, String>) -> Result<Vec<String>> {
        let flags = self.flags_that_may_set_cfgs();
        if !answers.contains_key(&flags) {
            let mut rustc = Command::new(&self.programs[0]);
            rustc
                .args(&self.programs[1..])
                .args(&flags)
                .arg("--print=cfg")
                .current_dir(&self.folder);
            answers.insert(flags.clone(), ask(&mut rustc)?);
        }
        Ok(answers[&flags].lines().chain(self.values("--cfg")).map(String::from).collect())
    }

    fn flags_that_may_set_cfgs(&self) -> Vec<String> {
        let mut args = self.args.iter().peekable();
        let mut flags = Vec::new();
        while let Some(arg) = args.next() {
            let is_naming = |value: &&String| NAMING_CODEGEN.iter().any(|it| value.starts_with(it));
            if NAMING_OPTIONS.contains(&arg.as_str()) {
                args.next();
            } else if !(arg == "-C" && args.next_if(is_naming).is_some()
                || NAMING_OPTIONS.contains(&arg.split('=').next().unwrap_or(arg))
                || !arg.starts_with('-') && self.folder.join(arg).extension() == Some("rs"))
            {
                flags.push(arg.clone());
            }
        }
        flags
    }

    pub(super) fn dep_info(&self) -> Option<DepInfo> {
        Some(DepInfo::parse(&self.dep_info_text()?, &self.folder))
    }

    pub(super) fn dep_info_text(&self) -> Option<String> {
        std::fs::read_to_string(format!("{}.d", self.output()?)).ok()
    }
}

impl DepInfo {
    pub(super) fn parse(text: &str, folder: &Utf8Path) -> Self {
        let mut found = Self::default();
        for line in text.lines() {
            if let Some(variable) = line.strip_prefix(VARIABLE_READ) {
                found.variables.extend(variable.split('=').next().map(String::from));
            } else if let Some(path) = line.strip_suffix(':') {
                found.files.push(folder.join(path.replace("\\ ", " ")));
            }
        }
        found
    }
}

pub(super) fn have_same_bytes(one: &Utf8Path, other: &Utf8Path) -> bool {
    let length = |file: &Utf8Path| file.metadata().ok().map(|it| it.len());
    length(one) == length(other)
        && matches!((std::fs::read(one), std::fs::read(other)), (Ok(one), Ok(other)) if one == other)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn compilation(args: &str) -> Compilation {
        let args = args.split_whitespace().map(String::from).collect();
        Compilation { programs: vec!["rustc".into()], args, folder: "/".into() }
    }

    const CALL: &str = "--crate-name a src/lib.rs --emit=link --test -C opt-level=3 --cfg metric \
        -C metadata=1 -C extra-filename=-f0 --out-dir t/deps -L dependency=t --extern b=t/b.rlib --cfg=late";

    #[test]
    fn names_are_left_out_of_the_question_for_cfgs() {
        assert_eq!(compilation(CALL).flags_that_may_set_cfgs(), ["--test", "-C", "opt-level=3"]);
        assert_eq!(compilation(CALL).output().unwrap(), "/t/deps/a-f0");
        assert_eq!(compilation("-vV").output(), None);
    }

    #[test]
    fn the_compiler_says_which_cfgs_its_flags_turn_on() {
        let mut call = compilation(CALL);
        call.folder = env!("CARGO_MANIFEST_DIR").into();
        let cfgs = call.cfgs(&mut HashMap::new()).unwrap();
        let is_on = |name| cfgs.iter().any(|it| it == name);
        assert_eq!(
            ["test", "metric", "late", "debug_assertions"].map(is_on),
            [true, true, true, false]
        );
    }

    #[test]
    fn dep_info_names_files_and_variables() {
        let found = DepInfo::parse(
            "t/a: src/a\\ b.rs\n\nsrc/a\\ b.rs:\n\n# env-dep:A=b:\n# env-dep:C\n",
            "/p".into(),
        );
        assert_eq!(
            found,
            DepInfo {
                files: vec!["/p/src/a b.rs".into()],
                variables: vec!["A".into(), "C".into()]
            }
        );
    }
}
