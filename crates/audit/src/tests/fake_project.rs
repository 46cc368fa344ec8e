//! A project with no cargo behind it, and a report as short text.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Mutex;
use std::time::Instant;

use camino::{Utf8Path, Utf8PathBuf};
use redden_model::{Event, Mutant, Report, Test, Timings};
use redden_project::settings::parse_toml;
use redden_project::{Package, Project, Revision, Role, Source, Target, TargetKind};
use redden_runner::{Job, Options, Outcome, Session};
use redden_syntax::{Edition, Outline};

use super::script::{Script, red};
use crate::{Audit, Error, Filters, Request, Settings};

type Texts = BTreeMap<Utf8PathBuf, String>;

/// Files under `other/` make a second package, which is not a default member.
pub(super) struct FakeProject {
    scratch: tempfile::TempDir,
    files: Texts,
    /// The files of the base revision.
    committed: Texts,
    pub(super) request: Request,
    pub(super) script: Script,
    pub(super) base_script: Script,
    /// The base is red when it is run with so many test arguments, or more.
    pub(super) base_is_red_from: Option<usize>,
    /// The number, from 0, of the job that is interrupted.
    pub(super) interrupts: Option<usize>,
    pub(super) has_harness: bool,
    pub(super) jobs: RefCell<Vec<Asked>>,
    pub(super) notes: Mutex<Vec<String>>,
}

/// A job that the runner was given.
pub(super) struct Asked {
    pub(super) is_base: bool,
    pub(super) mutants: Vec<Mutant>,
    pub(super) options: Options,
}

impl FakeProject {
    /// Every mutant is killed by the test `t`, until a script says otherwise.
    pub(super) fn new(mutators: &str, lib: &str) -> Self {
        let request = Request {
            started: Instant::now(),
            folder: ".".into(),
            cancel: Default::default(),
            filters: Filters::default(),
            in_diff: None,
            fresh: false,
            shard: None,
            timings: None,
        };
        let mut fake = Self {
            scratch: tempfile::tempdir().unwrap(),
            files: Texts::new(),
            committed: Texts::new(),
            request,
            script: Script::new(),
            base_script: Script::new(),
            base_is_red_from: None,
            interrupts: None,
            has_harness: true,
            jobs: RefCell::default(),
            notes: Mutex::default(),
        };
        fake.write("Cargo.toml", "").write("other/Cargo.toml", "").write("src/lib.rs", lib);
        fake.write("redden.toml", &format!("mutators = ['{mutators}']\n"));
        fake
    }

    pub(super) fn root(&self) -> &Utf8Path {
        Utf8Path::from_path(self.scratch.path()).unwrap()
    }

    pub(super) fn write(&mut self, file: &str, text: &str) -> &mut Self {
        write(&self.root().join(file), text);
        self.files.insert(file.into(), text.into());
        self
    }

    pub(super) fn delete(&mut self, file: &str) -> &mut Self {
        fs_err::remove_file(self.root().join(file)).unwrap();
        self.files.remove(Utf8Path::new(file));
        self
    }

    pub(super) fn edit(&mut self, file: &str, old: &str, new: &str) -> &mut Self {
        let text = self.files[Utf8Path::new(file)].clone();
        assert!(text.contains(old), "{file} has no {old}");
        self.write(file, &text.replacen(old, new, 1))
    }

    /// Adds lines to the settings.
    pub(super) fn set(&mut self, lines: &str) -> &mut Self {
        let text = format!("{}{lines}\n", self.files[Utf8Path::new("redden.toml")]);
        self.write("redden.toml", &text)
    }

    pub(super) fn sharded(&mut self) -> &mut Self {
        self.request.shard = Some(crate::ShardChoice::parse("0/2", |_| None).unwrap());
        self
    }

    pub(super) fn commit(&mut self) -> &mut Self {
        self.committed = self.files.clone();
        self
    }

    pub(super) fn audit<T>(
        &self,
        command: impl FnOnce(&mut Audit<'_>) -> Result<T, Error>,
    ) -> Result<T, Error> {
        let notes = &self.notes;
        let events = |event: Event<'_>| {
            if let Event::Note(line) = event {
                notes.lock().unwrap().push(line.into());
            }
        };
        let runner = |_: &mut Session, job: Job<'_>| self.judge(job);
        let project = self.project(self.root(), &self.files);
        let session = RefCell::default();
        let request = self.request.clone();
        let mut audit = Audit::new(&project, &session, self.settings(), request, &events)?;
        audit.runner = &runner;
        audit.builder = &|_, _| Ok(None);
        crate::store::lapse::follow_moves(&mut audit)?;
        self.jobs.borrow_mut().clear();
        self.notes.lock().unwrap().clear();
        command(&mut audit)
    }

    pub(super) fn with(&self, step: impl FnOnce(&Audit<'_>)) {
        let command = |audit: &mut Audit<'_>| {
            step(audit);
            Ok(())
        };
        self.audit(command).unwrap();
    }

    pub(super) fn run(&self) -> Report {
        self.audit(|audit| audit.run()).unwrap()
    }

    /// The message with which a command is refused, with `ROOT` for the project's folder.
    pub(super) fn refusal<T>(
        &self,
        command: impl FnOnce(&mut Audit<'_>) -> Result<T, Error>,
    ) -> String {
        let error = self.audit(command).err().expect("it is refused");
        error.to_string().replace(self.root().as_str(), "ROOT")
    }

    /// Gates all that was written since the last commit.
    pub(super) fn verify(&self) -> Report {
        let names = BTreeSet::from_iter(self.files.keys().chain(self.committed.keys()));
        let changed = (names.into_iter())
            .filter(|file| self.files.get(*file) != self.committed.get(*file))
            .map(|file| (file.clone(), self.committed.get(file).cloned().map(String::into_bytes)));
        let revision = Revision { changed: changed.collect() };
        let folder = tempfile::tempdir().unwrap();
        let root = Utf8Path::from_path(folder.path()).unwrap();
        for (file, text) in &self.committed {
            write(&root.join(file), text);
        }
        let base = self.project(root, &self.committed);
        self.audit(|audit| crate::gates::verify::run(audit, &revision, &base, false))
            .unwrap()
            .report
    }

    fn settings(&self) -> Settings {
        parse_toml("redden.toml".into(), &self.files[Utf8Path::new("redden.toml")]).unwrap()
    }

    fn project(&self, root: &Utf8Path, files: &Texts) -> Project {
        let package = |name: &str, folder: &str| {
            let target = |kind, harness| Target {
                name: name.into(),
                kind,
                root_file: Utf8Path::new(folder).join("src/lib.rs"),
                edition: Edition::E2021,
                harness,
                doctest: true,
            };
            Package {
                libraries: Vec::new(),
                name: name.into(),
                version: "0.1.0".into(),
                folder: folder.into(),
                targets: vec![
                    target(TargetKind::Lib, self.has_harness),
                    target(TargetKind::Bench, false),
                ],
                tested_by: vec![name.into()],
                runs_at_build_time: false,
                is_default: folder.is_empty(),
            }
        };
        let rust = files.iter().filter(|(file, _)| file.extension() == Some("rs"));
        let mut project = Project {
            packages: vec![package("tiny", ""), package("other", "other")],
            sources: rust.map(|(file, text)| (file.clone(), source(file, text))).collect(),
            ..Project::without_cargo(root).unwrap()
        };
        project.add_suites(&self.settings().suite).unwrap();
        project
    }

    fn judge(&self, job: Job<'_>) -> Result<Outcome, redden_runner::Error> {
        let is_base = job.project.root != self.root().canonicalize_utf8().unwrap();
        let mut jobs = self.jobs.borrow_mut();
        let interrupted = self.interrupts == Some(jobs.len());
        jobs.push(Asked { is_base, mutants: job.mutants.into(), options: job.options.clone() });
        let is_red = self.base_is_red_from.is_some_and(|from| job.options.test_args.len() >= from);
        if is_base && is_red && !job.mutants.is_empty() {
            return Err(redden_runner::Error::Red("red".into()));
        }
        let script = if is_base { &self.base_script } else { &self.script };
        let verdict = |mutant: &Mutant| {
            let name = format!("{} [{}]", mutant.name, mutant.mutator);
            let line = script.iter().find(|(text, _)| name.contains(text));
            line.map_or_else(|| red("t"), |(_, judgement)| judgement.clone())
        };
        Ok(Outcome {
            judgements: job.mutants.iter().map(verdict).collect(),
            tests: tests(job.project),
            timings: Timings { launches: job.mutants.len() as u64, ..Timings::default() },
            interrupted,
            ..Outcome::default()
        })
    }
}

fn write(path: &Utf8Path, text: &str) {
    fs_err::create_dir_all(path.parent().unwrap()).unwrap();
    fs_err::write(path, text).unwrap();
}

fn source(file: &Utf8Path, text: &str) -> Source {
    let outline = Outline::of(text, Edition::E2021);
    let package = if file.starts_with("other") { "other" } else { "tiny" };
    let (role, root) = match file.as_str().rsplit_once("src/") {
        Some((folder, _)) => (Role::Product, format!("{folder}src/lib.rs").into()),
        None if file == "build.rs" => (Role::BuildScript, file.to_owned()),
        None => (Role::Test, file.to_owned()),
    };
    Source {
        text: text.into(),
        package: package.into(),
        edition: Edition::E2021,
        role: if outline.is_ok() { role } else { Role::Unparsed },
        outline: outline.unwrap_or_default(),
        roots: [root].into(),
        tested_by: vec![package.into()],
        runs_at_build_time: false,
    }
}

/// Every test function that is not `#[ignore]`d, by the name that its harness would print.
fn tests(project: &Project) -> Vec<Test> {
    let mut tests = Vec::new();
    for (file, source) in &project.sources {
        let target = source.roots.first().unwrap();
        let module =
            if file == target { String::new() } else { format!("{}::", file.file_stem().unwrap()) };
        for function in &source.outline.functions {
            if function.is_test && !source.text[function.span.range()].contains("#[ignore]") {
                let name = module.clone() + &function.path;
                tests.push(Test {
                    name: name.as_str().into(),
                    target: target.clone(),
                    kind: redden_model::TestKind::Function,
                });
            }
        }
    }
    tests.sort();
    tests
}

/// Each finding in full. Ids are long and say nothing, so each becomes `ID`.
pub(super) fn findings(report: &Report) -> String {
    let mut text = String::new();
    for it in &report.findings {
        let severity = it.severity;
        let rule = &it.rule;
        text += &format!("{severity} {rule}: {} ({})\n", it.reference, it.location);
        text += &format!("  {}\n  {}\n  {}\n", it.message, it.impact, it.remedy);
    }
    without_ids(text)
}

/// Each finding as `severity rule reference`.
pub(super) fn rules(report: &Report) -> Vec<String> {
    let findings = report.findings.iter();
    findings.map(|it| format!("{} {} {}", it.severity, it.rule, it.reference)).collect()
}

/// The tables and the notes.
pub(super) fn tables(report: &Report) -> String {
    let mut text = String::new();
    for table in report.tables_for_readers() {
        text += &format!("{}: {}\n", table.title, table.columns.join(" | "));
        text.extend(table.rows.iter().map(|row| format!("  {}\n", row.join(" | ").trim_end())));
    }
    without_ids(
        text + &report
            .lead
            .iter()
            .chain(&report.notes)
            .map(|note| format!("{note}\n"))
            .collect::<String>(),
    )
}

pub(super) fn table(report: &Report, title: &str) -> Vec<String> {
    let tables = report.tables.iter().filter(|table| table.title.starts_with(title));
    tables.flat_map(|table| &table.rows).map(|row| without_ids(row.join(" | "))).collect()
}

/// The mutants' names.
pub(super) fn names(report: &Report) -> String {
    report.mutants.iter().map(|entry| format!("{}\n", entry.mutant.name)).collect()
}

pub(super) fn without_ids(text: String) -> String {
    let is_id = |word: &&str| word.len() == 16 && word.chars().all(|it| it.is_ascii_hexdigit());
    let ids = text.split(|it: char| !it.is_ascii_alphanumeric()).filter(is_id);
    ids.fold(text.clone(), |text, id| text.replace(id, "ID"))
}
