//! rustdoc's call of rustc for one doctest, and the shim that stands between the two.

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsString;
use std::io::{self, Write};
use std::process::{Command, ExitStatus, Stdio};

use camino::{Utf8Path, Utf8PathBuf};
use serde::{Deserialize, Serialize};

use super::{FOLDER, Folder, end_as, source, variables_to_hide};
use crate::rust::libtest::take_option;
use crate::sandbox::os;
use crate::store::digest;

/// Opens the line by which a gathered doctest names its call.
pub(super) const GATHERED: &str = "redden-gathered:";
/// By these rustdoc tells rustc where a doctest is written.
pub(super) const FILE_VARIABLE: &str = "UNSTABLE_RUSTDOC_TEST_PATH";
const LINE_VARIABLE: &str = "UNSTABLE_RUSTDOC_TEST_LINE";

#[derive(Debug, Default, Serialize, Deserialize)]
pub(super) struct Call {
    /// rustc and its flags, less the input and the output.
    pub(super) command: Vec<String>,
    /// What `file!()` gives in the doctest.
    pub(super) file: String,
    line: String,
    /// The whole crate that rustdoc has made of the doctest.
    pub(super) source: String,
}

impl Call {
    /// The same in both runs of rustdoc.
    pub(super) fn key(&self) -> String {
        digest(self.command.iter().chain([&self.file, &self.line, &self.source]))
    }

    /// As for a doctest that is marked `no_run`.
    pub(super) fn is_only_checked(&self) -> bool {
        self.command.iter().any(|arg| arg == "--emit=metadata")
    }

    /// The crates on offer that the source names. rustc links only those, and a linked crate can act
    /// on the whole program, as with a constructor or an allocator.
    pub(super) fn named_crates(&self) -> BTreeSet<&str> {
        let apart = self.command.windows(2).filter(|it| it[0] == "--extern").map(|it| &*it[1]);
        let joined = self.command.iter().filter_map(|arg| arg.strip_prefix("--extern="));
        // Each is `[OPTIONS:]NAME[=PATH]`.
        let names = apart.chain(joined).filter_map(|it| it.split('=').next()?.rsplit(':').next());
        let words = BTreeSet::from_iter(source::words(&self.source));
        names.filter(|name| words.contains(name)).collect()
    }

    /// By their keys. The folder is then removed.
    pub(super) fn take_all(folder: &Utf8Path) -> io::Result<BTreeMap<String, Self>> {
        let mut calls = BTreeMap::new();
        for entry in fs_err::read_dir(folder)? {
            let call: Self = serde_json::from_slice(&fs_err::read(entry?.path())?)?;
            calls.insert(call.key(), call);
        }
        fs_err::remove_dir_all(folder)?;
        Ok(calls)
    }

    /// Compiles it by itself, and discards what rustc says.
    pub(super) fn compile_apart(&self, output: &Utf8Path) -> io::Result<ExitStatus> {
        self.compile(output, Stdio::null())
    }

    fn compile(&self, output: &Utf8Path, messages: Stdio) -> io::Result<ExitStatus> {
        let mut rustc = Command::new(&self.command[0]);
        rustc.args(&self.command[1..]).args(["-o", output.as_str(), "-"]);
        rustc.env(FILE_VARIABLE, &self.file).env(LINE_VARIABLE, &self.line);
        for name in variables_to_hide() {
            rustc.env_remove(name);
        }
        let mut rustc = rustc.stdin(Stdio::piped()).stderr(messages).spawn()?;
        // A rustc that ends without reading says why itself.
        let _ = rustc.stdin.take().expect("it is piped").write_all(self.source.as_bytes());
        rustc.wait()
    }
}

/// The key in what a doctest has printed during rustdoc's first run.
pub(super) fn key_in(printed: &str) -> Option<&str> {
    printed.lines().find_map(|line| line.strip_prefix(GATHERED))
}

/// The shim. Its arguments are rustc's command line, and the source is on its input.
pub(in crate::rust) fn stand_before_rustc(args: &[OsString]) -> io::Result<u8> {
    let variable = |name| std::env::var(name).map_err(io::Error::other);
    let folder = Folder(variable(FOLDER)?.into());
    let mut command = without_unstable_flags(args)?;
    let output = take_option(&mut command, "-o").map(Utf8PathBuf::from);
    let output = output.ok_or_else(|| io::Error::other("rustdoc has named no output"))?;
    command.retain(|arg| arg != "-");
    let call = Call {
        command,
        file: variable(FILE_VARIABLE)?,
        line: variable(LINE_VARIABLE)?,
        source: io::read_to_string(io::stdin())?,
    };
    if folder.calls().exists() {
        let record = folder.calls().join(std::process::id().to_string() + &call.key());
        fs_err::write(record, serde_json::to_vec(&call)?)?;
        eprintln!("{GATHERED}{}", call.key());
        return Ok(1);
    }
    let program = folder.program(&call);
    // An error here would pass for the doctest's own, so rustc then gets the call.
    if program.exists() && os::alias_program(program.as_ref(), output.as_ref()).is_ok() {
        return Ok(0);
    }
    end_as(call.compile(&output, Stdio::inherit())?)
}

/// rustdoc passes our unstable flags on to rustc, in a file that goes when it ends.
fn without_unstable_flags(args: &[OsString]) -> io::Result<Vec<String>> {
    let mut words = Vec::new();
    for arg in args.iter().map(|arg| arg.to_string_lossy()) {
        match arg.strip_prefix('@') {
            Some(file) => words.extend(fs_err::read_to_string(file)?.lines().map(String::from)),
            None => words.push(arg.into_owned()),
        }
    }
    words.retain(|word| !word.starts_with("-Z"));
    Ok(words)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_crates_that_the_source_names_are_linked() {
        let command = "rustc --extern a=/a.rlib --extern=priv:b=/b.rlib --extern=c=/c.rlib";
        let call = Call {
            command: command.split(' ').map(String::from).collect(),
            source: "use b as _; fn main() { a::c_too(); }".into(),
            ..Call::default()
        };
        assert_eq!(call.named_crates(), BTreeSet::from(["a", "b"]));
    }
}
