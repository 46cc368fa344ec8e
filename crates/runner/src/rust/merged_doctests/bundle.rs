//! Builds one program from many doctests. Each has a hard link to it, whose name picks the doctest.

use std::collections::{BTreeMap, BTreeSet};
use std::io;
use std::process::Command;

use camino::Utf8PathBuf;

use super::call::{Call, FILE_VARIABLE};
use super::code::{self, CRATE_NAME};
use super::{Folder, name_file, source};
use crate::rust::libtest::take_option;

/// Fewer doctests do not earn back rustdoc's first run.
pub(super) const FEWEST: usize = 3;
/// rustc reports the errors of names, of types and of lints in turn, and the code is read last.
const MOST_TRIES: usize = 5;
/// Opens the name of each doctest's module and file. Its number and a `_` follow.
const MODULE: &str = "redden_doctest_";

pub(super) struct Doctest {
    pub(super) name: String,
    pub(super) call: Call,
}

/// Doctests with the same flags and the same header, which name the same crates.
struct Bundle<'a> {
    folder: &'a Folder,
    command: &'a [String],
    header: &'a str,
    /// By the numbers of their modules.
    members: BTreeMap<usize, &'a Doctest>,
}

/// What a build says of the members, which go by their numbers.
enum Built {
    /// The program serves all but these.
    Usable { apart: BTreeSet<usize> },
    /// It has to be built again without these.
    Unusable { blamed: BTreeSet<usize> },
}

/// Gives the doctests that now have a program in the folder.
pub(super) fn build_all<'d>(
    doctests: &'d [Doctest],
    folder: &Folder,
) -> io::Result<Vec<&'d Doctest>> {
    let parts = redden_syntax::in_parallel(doctests, |it| source::split(&it.call.source));
    let mut groups = BTreeMap::<_, BTreeMap<_, _>>::new();
    for (number, (doctest, parts)) in doctests.iter().zip(&parts).enumerate() {
        // With `test_harness` the compiler writes the `main`.
        let has_harness = doctest.call.command.iter().any(|arg| arg == "--test");
        if let (Some(parts), false) = (parts, has_harness) {
            fs_err::write(module_file(folder, number), with_entry(&parts.module, number))?;
            groups
                .entry((&doctest.call.command, &parts.header, doctest.call.named_crates()))
                .or_default()
                .insert(number, doctest);
        }
    }
    let mut merged = Vec::new();
    for ((command, header, _), members) in groups {
        let numbers = Bundle { folder, command, header, members }.build()?;
        merged.extend(numbers.into_iter().map(|number| &doctests[number]));
    }
    Ok(merged)
}

fn module_file(folder: &Folder, number: usize) -> Utf8PathBuf {
    folder.0.join(format!("{MODULE}{number}_.rs"))
}

/// The entry has the number too, so that a compiler that took two files of one name for the same
/// file would refuse the bundle.
fn with_entry(module: &str, number: usize) -> String {
    format!(
        "{module}\npub(crate) fn redden_entry_{number}() -> ::std::process::ExitCode {{\n    \
         ::std::process::Termination::report(main())\n}}\n"
    )
}

/// The numbers of the modules that these lines name, as a file, in a path or in a symbol.
fn named_in<'t>(lines: impl IntoIterator<Item = &'t str>) -> BTreeSet<usize> {
    let rests = lines.into_iter().flat_map(|line| line.split(MODULE).skip(1));
    rests.filter_map(|rest| rest.split('_').next()?.parse().ok()).collect()
}

impl Bundle<'_> {
    /// Gives the numbers of the members that have got a program.
    fn build(mut self) -> io::Result<Vec<usize>> {
        for _ in 0..MOST_TRIES {
            if self.members.len() < FEWEST {
                break;
            }
            match self.compile()? {
                Built::Usable { apart } => {
                    self.members.retain(|number, _| !apart.contains(number));
                    self.link_members()?;
                    return Ok(self.members.into_keys().collect());
                }
                Built::Unusable { blamed } if blamed.is_empty() => break,
                Built::Unusable { blamed } => {
                    self.members.retain(|number, _| !blamed.contains(number));
                }
            }
        }
        Ok(Vec::new())
    }

    fn file(&self, extension: &str) -> Utf8PathBuf {
        self.folder.0.join("bundle").with_extension(extension)
    }

    fn compile(&self) -> io::Result<Built> {
        fs_err::write(self.file("rs"), self.root())?;
        let mut args = self.command[1..].to_vec();
        take_option(&mut args, "--error-format");
        let mut rustc = Command::new(&self.command[0]);
        rustc.args(args).args(["--error-format=short", "--crate-name", CRATE_NAME]);
        // A panic and `file!()` then name the documented file, and rustc's errors name the module's.
        rustc.arg("--remap-path-scope=macro");
        for (&number, doctest) in &self.members {
            let module = module_file(self.folder, number);
            rustc.arg(format!("--remap-path-prefix={module}={}", doctest.call.file));
        }
        // By this a proc macro can tell that it is in a doctest.
        rustc.env(FILE_VARIABLE, self.file("rs"));
        let is_run = self.members.values().any(|it| !it.call.is_only_checked());
        if is_run {
            rustc.arg(format!("--emit=link={},llvm-ir={}", self.file("out"), self.file("ll")));
        } else {
            rustc.arg("-o").arg(self.file("out"));
        }
        let ended = rustc.arg(self.file("rs")).output()?;
        if !ended.status.success() {
            let said = String::from_utf8_lossy(&ended.stderr);
            let errors = said.lines().filter(|line| !line.contains(": warning"));
            return Ok(Built::Unusable { blamed: named_in(errors) });
        }
        if !is_run {
            return Ok(Built::Usable { apart: BTreeSet::new() });
        }
        let code = fs_err::read_to_string(self.file("ll"))?;
        fs_err::remove_file(self.file("ll"))?;
        let shared = Vec::from_iter(code::program_wide_definitions(&code));
        Ok(if shared.is_empty() {
            Built::Usable { apart: named_in(code::own_paths(&code)) }
        } else {
            Built::Unusable { blamed: named_in(shared) }
        })
    }

    /// A variable or an argument would be seen by the doctest, so the program goes by its own name.
    fn root(&self) -> String {
        let mut modules = String::new();
        let mut arms = String::new();
        for (number, doctest) in &self.members {
            let key = doctest.call.key();
            modules += &format!("mod {MODULE}{number}_;\n");
            arms +=
                &format!("        Some({key:?}) => {MODULE}{number}_::redden_entry_{number},\n");
        }
        format!(
            "{header}\n{modules}\
             fn main() -> ::std::process::ExitCode {{\n    \
                 let started = ::std::env::current_exe().unwrap();\n    \
                 let program = started.read_link().unwrap_or(started);\n    \
                 let entry = match program.file_name().and_then(|name| name.to_str()) {{\n{arms}        \
                     _ => ::std::process::abort(),\n    \
                 }};\n    \
                 entry()\n\
             }}\n",
            header = self.header
        )
    }

    fn link_members(&self) -> io::Result<()> {
        for doctest in self.members.values() {
            let program = self.folder.program(&doctest.call);
            // Where the file system has no hard links, the bytes are copied.
            if std::fs::hard_link(self.file("out"), &program).is_err() {
                fs_err::copy(self.file("out"), &program)?;
            }
            fs_err::write(name_file(&program), &doctest.name)?;
        }
        fs_err::remove_file(self.file("out"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_module_is_found_as_a_file_in_a_path_and_in_a_symbol() {
        let lines = [
            "/t/redden_doctest_1_.rs:3:1: error",
            "c\"rust_out::redden_doctest_20_::A\"",
            "[ptr @_ZN8rust_out17redden_doctest_3_4mainE, ptr @_ZN8rust_out17redden_doctest_4_1IE]",
        ];
        assert_eq!(named_in(lines), BTreeSet::from([1, 3, 4, 20]));
    }
}
