//! Builds written tests, and sees that they are green on the original and red on their mutants.

use camino::Utf8Path;
use redden_model::Mutant;
use redden_project::Project;
use redden_runner::{Ending, IsolatedWorker, LentCopy, Program};
use redden_syntax::Edition;
use redden_weave::{Diagnostic, Switch};
use tracing::debug;

use crate::Result;
use crate::build_values::BuildValues;
use crate::write::{Entry, Test, Writer};

/// A test target in one copy.
pub(crate) struct TestTarget<'t, 'a> {
    pub(crate) copy: &'t mut LentCopy<'a>,
    pub(crate) name: &'t str,
    pub(crate) file: &'t Utf8Path,
}

/// Until a test is chosen, it is known by its number.
pub(crate) fn name_of(number: usize) -> String {
    format!("candidate_{number}")
}

pub(crate) fn candidates(tests: &[Option<Test>]) -> (Vec<usize>, Vec<Entry<'_>>) {
    let present = tests.iter().enumerate().filter_map(|(number, it)| Some((number, it.as_ref()?)));
    present
        .map(|(number, test)| (number, Entry { test, name: name_of(number), catches: Vec::new() }))
        .unzip()
}

impl TestTarget<'_, '_> {
    pub(crate) fn build(&mut self, text: &str, caps_lints: bool) -> Result<Option<Program>> {
        self.copy.write(self.file, text)?;
        let built = self.copy.build_test(self.name, self.file, caps_lints)?;
        Ok(built.inspect_err(|refusal| debug!(refusal.shown, "the tests do not compile")).ok())
    }

    /// Builds it with one plain edit, and with `marks` for a driver. Both are then undone.
    pub(crate) fn build_with(
        &mut self,
        project: &Project,
        mutant: &Mutant,
        marks: Option<&BuildValues>,
        text: &str,
    ) -> Result<Option<Program>> {
        let source = project.text_of(&mutant.file).unwrap_or_default();
        self.copy.write(&mutant.file, &mutant.apply(source))?;
        let unmarked = marks.map(|it| it.mark(self.copy)).transpose()?;
        self.copy.confine_builds(project.sources[&mutant.file].runs_at_build_time)?;
        let program = self.build(text, true)?;
        self.copy.confine_builds(false)?;
        for (file, text) in unmarked.unwrap_or_default() {
            self.copy.write(file, &text)?;
        }
        self.copy.write(&mutant.file, source).map(|()| program)
    }

    /// `None` if rustfmt is missing or fails.
    pub(crate) fn format(&mut self, text: &str, edition: Edition) -> Result<Option<String>> {
        self.copy.write(self.file, text)?;
        self.copy.format(self.file, format!("{edition:?}").trim_start_matches('E'))
    }

    /// Writes each test more explicitly until it compiles under the project's lints and is green
    /// twice, or else takes it away. Says whether lints had to be capped.
    pub(crate) fn keep_green(
        &mut self,
        writer: &mut Writer<'_>,
        tests: &mut [Option<Test>],
        worker: &mut IsolatedWorker,
    ) -> Result<bool> {
        let mut caps_lints = false;
        while tests.iter().any(Option::is_some) {
            let (numbers, entries) = candidates(tests);
            let (text, spans) = writer.file(&entries);
            self.copy.write(self.file, &text)?;
            let failed = match self.copy.build_test(self.name, self.file, caps_lints)? {
                Ok(program) => not_green(worker, &program, &numbers)?,
                Err(refusal) => {
                    debug!(refusal.shown, "some tests do not compile");
                    let places = Vec::from_iter(
                        refusal
                            .errors
                            .iter()
                            .flat_map(|it| &it.places)
                            .filter(|it| it.file == self.file),
                    );
                    let is_at_fault =
                        |span: &redden_model::Span| places.iter().any(|it| span.contains(it.span));
                    let at_fault = Vec::from_iter(
                        numbers.iter().zip(&spans).filter(|it| is_at_fault(it.1)).map(|it| *it.0),
                    );
                    if at_fault.is_empty() {
                        let is_elsewhere =
                            |it: &&Diagnostic| it.places.iter().any(|it| it.file != self.file);
                        let is_lint = |it: &&Diagnostic| it.code.starts_with(char::is_lowercase);
                        // A lint may be about the file as a whole, such as a crate that it does not use.
                        let of_file =
                            refusal.errors.iter().filter(|it| is_lint(it) && !is_elsewhere(it));
                        let known = writer.allowed_lints.len();
                        writer.allowed_lints.extend(of_file.map(|it| it.code.clone()));
                        if writer.allowed_lints.len() > known {
                            continue;
                        }
                        // A lint that the library itself breaks is not the tests' doing.
                        if !caps_lints
                            && refusal.errors.iter().any(|it| is_lint(&it) && is_elsewhere(&it))
                        {
                            caps_lints = true;
                            continue;
                        }
                    }
                    if at_fault.is_empty() { numbers } else { at_fault }
                }
            };
            if failed.is_empty() {
                break;
            }
            for number in failed {
                tests[number] = tests[number]
                    .take()
                    .and_then(|it| Some(Test { style: it.style.next()?, ..it }));
            }
        }
        Ok(caps_lints)
    }
}

/// Each runs alone, and then the green ones run together, as `cargo test` would run them.
fn not_green(
    worker: &mut IsolatedWorker,
    program: &Program,
    numbers: &[usize],
) -> Result<Vec<usize>> {
    let mut green = Vec::new();
    let mut others = Vec::new();
    for &number in numbers {
        let name = name_of(number);
        match is_green(worker, program, &[&name])? {
            true => green.push((number, name)),
            false => others.push(number),
        }
    }
    if !green.is_empty() {
        let together =
            worker.run_tests(program, &Vec::from_iter(green.iter().map(|it| &*it.1)), None)?;
        let passed = together.tests(true);
        others.extend(green.iter().filter(|it| !passed.contains(&&*it.1)).map(|it| it.0));
    }
    Ok(others)
}

pub(crate) fn is_green(
    worker: &mut IsolatedWorker,
    program: &Program,
    names: &[&str],
) -> Result<bool> {
    let run = worker.run_tests(program, names, None)?;
    let is_green = run.ending == Ending::Success && run.tests(true).len() == names.len();
    if !is_green {
        debug!(ending = ?run.ending, run.output, "a test is not green");
    }
    Ok(is_green)
}

/// As in an audit, a red must come twice, unless it is a limit that was passed.
pub(crate) fn is_red(
    worker: &mut IsolatedWorker,
    program: &Program,
    name: &str,
    switch: Option<Switch>,
) -> Result<bool> {
    Ok(match worker.run_tests(program, &[name], switch)?.ending {
        Ending::Limit => true,
        Ending::Failure => worker.run_tests(program, &[name], switch)?.ending == Ending::Failure,
        _ => false,
    })
}
