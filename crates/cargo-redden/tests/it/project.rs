//! A throwaway project, with a cache of its own.

use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use redden_model::{JudgedMutant, Report};

pub(crate) const REDDEN: &str = env!("CARGO_BIN_EXE_cargo-redden");
const MANIFEST: &str =
    "[package]\nname = \"tiny\"\nversion = \"0.1.0\"\nedition = \"2021\"\n[workspace]\n";

/// One survivor under `classic`: `>` to `>=`.
pub(crate) const ADULT: &str = "pub fn is_adult(age: u32) -> bool {\n    age > 17\n}\n\n\
    #[test]\nfn ages() {\n    assert!(is_adult(30));\n    assert!(!is_adult(3));\n}\n";

pub(crate) fn repository() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..")
}

pub(crate) fn wait_until(what: &str, is_so: impl Fn() -> bool) {
    let came = (0..12000).any(|_| {
        std::thread::sleep(std::time::Duration::from_millis(25));
        is_so()
    });
    assert!(came, "waited in vain until {what}");
}

pub(crate) struct Project {
    pub(crate) scratch: tempfile::TempDir,
    pub(crate) root: PathBuf,
}

pub(crate) struct Ran {
    pub(crate) code: i32,
    pub(crate) stdout: String,
    /// Both streams.
    pub(crate) said: String,
}

impl Project {
    pub(crate) fn empty() -> Self {
        let scratch = tempfile::tempdir().unwrap();
        // Every test also shows that a space and an accent in the path do no harm.
        let root = scratch.path().join("mon projet é");
        fs_err::create_dir(&root).unwrap();
        Self { scratch, root }
    }

    pub(crate) fn with_lib(text: &str) -> Self {
        let project = Self::empty();
        project.write("Cargo.toml", MANIFEST).write("src/lib.rs", text);
        project
    }

    pub(crate) fn example(name: &str) -> Self {
        fn copy(from: &Path, to: &Path) {
            fs_err::create_dir_all(to).unwrap();
            for entry in fs_err::read_dir(from).unwrap().map(Result::unwrap) {
                match entry.file_name() {
                    name if name == "target" || name == "redden.out" => {}
                    name if entry.path().is_dir() => copy(&entry.path(), &to.join(name)),
                    name => _ = fs_err::copy(entry.path(), to.join(name)).unwrap(),
                }
            }
        }
        let project = Self::empty();
        copy(&repository().join("examples").join(name), &project.root);
        project
    }

    pub(crate) fn write(&self, file: &str, text: &str) -> &Self {
        let path = self.root.join(file);
        fs_err::create_dir_all(path.parent().unwrap()).unwrap();
        fs_err::write(path, text).unwrap();
        self
    }

    pub(crate) fn read(&self, file: &str) -> String {
        fs_err::read_to_string(self.root.join(file)).unwrap()
    }

    pub(crate) fn edit(&self, file: &str, old: &str, new: &str) -> &Self {
        let text = self.read(file);
        assert!(text.contains(old), "{file} has no {old}");
        self.write(file, &text.replacen(old, new, 1))
    }

    pub(crate) fn command(&self, program: &str) -> Command {
        let mut command = Command::new(program);
        command
            .current_dir(&self.root)
            .env("XDG_CACHE_HOME", self.scratch.path().join("the cache"));
        command
    }

    /// The arguments are split at spaces.
    pub(crate) fn redden(&self, args: &str) -> Ran {
        self.command(REDDEN).arg("redden").args(args.split_whitespace()).output().unwrap().into()
    }

    /// As [`Self::redden`], with the debug log.
    pub(crate) fn logged(&self, args: &str) -> Ran {
        let mut command = self.command(REDDEN);
        command.env("REDDEN_LOG", "debug").args(args.split_whitespace()).output().unwrap().into()
    }

    pub(crate) fn git(&self, args: &str) -> &Self {
        let identity = ["-c", "user.name=Example", "-c", "user.email=example@example.invalid"];
        Ran::from(self.command("git").args(identity).args(args.split(' ')).output().unwrap())
            .exits(0);
        self
    }

    pub(crate) fn report(&self) -> Report {
        Report::from_json(&self.read("redden.out/report.json")).unwrap()
    }

    /// The only mutant of the last report whose name holds `text`.
    pub(crate) fn entry(&self, text: &str) -> JudgedMutant {
        let mut found = self.report().mutants;
        found.retain(|entry| entry.mutant.name.contains(text));
        assert_eq!(found.len(), 1, "mutants named {text}: {found:#?}");
        found.remove(0)
    }

    pub(crate) fn verdict(&self, text: &str) -> String {
        let (verdict, cause) = self.entry(text).judgement.verdict.words();
        format!("{verdict}/{cause}")
    }

    /// The names of the mutants that went to the plain engine.
    pub(crate) fn handed_over(&self) -> Vec<String> {
        let entries = self.report().mutants.into_iter();
        entries.filter(|it| it.judgement.handed_over.is_some()).map(|it| it.mutant.name).collect()
    }

    /// Each finding as `rule reference`.
    pub(crate) fn findings(&self) -> Vec<String> {
        self.report().findings.iter().map(|it| format!("{} {}", it.rule, it.reference)).collect()
    }
}

impl From<Output> for Ran {
    fn from(output: Output) -> Self {
        let [stdout, stderr] =
            [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        Self { code: output.status.code().unwrap_or(-1), said: format!("{stderr}{stdout}"), stdout }
    }
}

impl Ran {
    #[track_caller]
    pub(crate) fn exits(self, code: i32) -> Self {
        assert_eq!(self.code, code, "{}", self.said);
        self
    }

    #[track_caller]
    pub(crate) fn says(self, text: &str) -> Self {
        assert!(self.said.contains(text), "expected {text:?} in:\n{}", self.said);
        self
    }
}
