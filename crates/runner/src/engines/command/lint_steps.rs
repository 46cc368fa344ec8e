//! Tells a lint inside a suite's command from a test, by what it does: a *lint step* fails with the
//! edit, runs none of the edited code, and passes with the unedited text.
//!
//! The edited files get a mark, which shows when their code is run. A step that is seen to be a lint
//! is then excused, so that the tests can judge the plain edit.

use std::collections::{BTreeSet, HashSet};

use camino::{Utf8Path, Utf8PathBuf};
use redden_model::Language;
use redden_scripts::{Script, UNWRITTEN_MARK};
use tracing::debug;

use super::steps::Steps;
use super::test_runner::Ran;
use super::{CommandEngine, CommandWorker, Texts, lints};
use crate::error::Result;
use crate::judge::RunOptions;
use crate::parallel::locked;
use crate::sandbox::End;

const HELPER: &str = include_str!("../../../plugins/step.sh");

/// One run of a step. A script that starts whatever it is given may lint in one call and test in the next.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Call {
    step: usize,
    /// Counted from 1 for each step.
    number: usize,
}

impl Call {
    fn read(line: &str) -> Option<Self> {
        let (step, number) = line.split_once(' ')?;
        Some(Self { step: step.parse().ok()?, number: number.parse().ok()? })
    }
}

/// The calls that get a second chance.
#[derive(Clone, Copy)]
pub(super) enum Excusable<'c> {
    None,
    Only(&'c BTreeSet<Call>),
    All,
}

impl Excusable<'_> {
    fn has_a_call_of(self, step: usize) -> bool {
        match self {
            Self::None => false,
            Self::Only(calls) => calls.iter().any(|call| call.step == step),
            Self::All => true,
        }
    }
}

/// What has made a command fail, where it names no red test.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(super) enum Culprit {
    /// No lint is seen, so the failure is taken to be a test's.
    Test { has_come_again: bool },
    /// These calls object to the marked edit, and may to the plain one.
    LintSteps(BTreeSet<Call>),
    /// The command stops before it runs the edited code, at something that cannot be excused.
    Unreached,
}

/// A run with marked files.
#[derive(Clone)]
pub(super) struct Marked {
    end: End,
    output: String,
    has_loaded: bool,
    excused: BTreeSet<Call>,
}

/// Runs a suite's command in a copy, with some steps given a second chance.
pub(super) struct StepRunner<'w, 'a> {
    pub(super) engine: &'w CommandEngine<'a>,
    pub(super) worker: &'w mut CommandWorker<'a>,
    pub(super) how: RunOptions,
}

impl StepRunner<'_, '_> {
    /// `output` is that of the failure. The `edited` texts are in place afterwards.
    pub(super) fn find_culprit(&mut self, edited: &Texts<'_>, output: &str) -> Result<Culprit> {
        let culprit = self.observe(edited, output)?;
        self.worker.copy.set_edits(self.engine.project, edited)?;
        debug!(?culprit, "retry with marked files: the command is red, and names no test");
        Ok(culprit)
    }

    fn observe(&mut self, edited: &Texts<'_>, output: &str) -> Result<Culprit> {
        let marked = self.run_marked(edited, Excusable::All)?;
        if marked.output.contains(UNWRITTEN_MARK) {
            return Ok(Culprit::Test { has_come_again: false });
        }
        if marked.has_loaded && !marked.excused.is_empty() {
            return Ok(Culprit::LintSteps(marked.excused));
        }
        let control = self.control(edited)?;
        // A wrapper turns `set -e` off in a function or subshell, which then goes on past its lint.
        if marked.has_loaded && marked.end != End::Exit(0) {
            let is_red = matches!(marked.end, End::Exit(1..=125));
            return Ok(Culprit::Test { has_come_again: is_red && control.end == End::Exit(0) });
        }
        let is_unreached = if control.has_loaded || control.end == End::Exit(0) {
            // Without the wrappers, which may themselves have stopped it.
            let unwrapped = self.run_marked(edited, Excusable::None)?;
            !unwrapped.has_loaded && unwrapped.end != End::Exit(0)
        } else {
            // The mark itself is refused, and that run shows how far a refused text gets.
            gets_no_further(output, &control.output, &self.engine.green_output)
        };
        Ok(if is_unreached { Culprit::Unreached } else { Culprit::Test { has_come_again: false } })
    }

    /// The user's command, with these files marked and not edited.
    fn control(&mut self, edited: &Texts<'_>) -> Result<Marked> {
        let files = Vec::from_iter(edited.iter().map(|(file, _)| file.to_path_buf()));
        if let Some(known) = locked(&self.engine.marked_controls).get(&files) {
            return Ok(known.clone());
        }
        let control = self.run_marked(&self.unedited(edited), Excusable::None)?;
        locked(&self.engine.marked_controls).insert(files, control.clone());
        Ok(control)
    }

    fn unedited<'t>(&self, edited: &Texts<'t>) -> Texts<'t> {
        let scripts = &self.engine.project.scripts;
        edited.iter().map(|&(file, _)| (file, scripts[file].text.clone())).collect()
    }

    fn folder(&self) -> Utf8PathBuf {
        self.worker.copy.target().join("steps")
    }

    fn run_marked(&mut self, texts: &Texts<'_>, excusable: Excusable<'_>) -> Result<Marked> {
        let loads = self.folder().join("loads");
        let language = self.engine.launches.suite.language;
        let mark = |(file, text): &(&Utf8Path, String)| marked(language, file, text, &loads);
        let texts = Vec::from_iter(texts.iter().map(|it| (it.0, mark(it))));
        self.worker.copy.set_edits(self.engine.project, &texts)?;
        let (Ran { ended, .. }, excused) = self.run_excusing(&texts, excusable)?;
        let has_loaded = fs_err::metadata(&loads)?.len() > 0;
        Ok(Marked { end: ended.end, output: ended.output, has_loaded, excused })
    }

    /// The `edited` texts are in place. Also gives the calls that it has excused.
    pub(super) fn run_excusing(
        &mut self,
        edited: &Texts<'_>,
        excusable: Excusable<'_>,
    ) -> Result<(Ran, BTreeSet<Call>)> {
        let CommandEngine { project, launches, .. } = self.engine;
        let folder = self.folder();
        crate::store::empty(&folder)?;
        for (name, text) in [("step.sh", HELPER), ("loads", ""), ("excused", "")] {
            fs_err::write(folder.join(name), text)?;
        }
        if let Excusable::Only(calls) = excusable {
            let lines = calls.iter().map(|Call { step, number }| format!("{step} {number}\n"));
            fs_err::write(folder.join("excusable"), String::from_iter(lines))?;
        }
        self.write_swap("edited", edited)?;
        self.write_swap("unedited", &self.unedited(edited))?;

        let own = Steps::read(project, &launches.suite.command);
        let helper = format!("/bin/sh {}", quoted(&folder.join("step.sh")));
        let mut numbers = 0..;
        let wrapped = own.wrapped(&mut |step| {
            let number = numbers.next().filter(|&it| cfg!(unix) && excusable.has_a_call_of(it))?;
            Some(format!(
                "{{ {helper} begin {number}; {step} || \
                 {{ {helper} retry {number} && {step} && {helper} excuse {number} || {helper} fail; }}; }}"
            ))
        });
        let changed = Vec::from_iter(own.files.iter().zip(&wrapped.files).filter(|(a, b)| a != b));
        for (_, (file, text)) in &changed {
            self.worker.copy.mirror.write(file, text)?;
        }
        let ran = self.worker.run(launches, &wrapped.words, self.how)?;
        for ((file, text), _) in &changed {
            self.worker.copy.mirror.write(file, text)?;
        }
        let excused = fs_err::read_to_string(folder.join("excused"))?;
        Ok((ran, excused.lines().filter_map(Call::read).collect()))
    }

    /// Writes the script that puts these texts in place.
    fn write_swap(&self, name: &str, texts: &Texts<'_>) -> Result<()> {
        let mut script = String::new();
        for (number, (file, text)) in texts.iter().enumerate() {
            let kept = self.folder().join(format!("{name}-{number}"));
            fs_err::write(&kept, text)?;
            let place = self.worker.copy.mirror.root().join(file);
            script += &format!("cat {} > {}\n", quoted(&kept), quoted(&place));
        }
        Ok(fs_err::write(self.folder().join(name), script)?)
    }
}

fn quoted(path: &Utf8Path) -> String {
    format!("'{}'", path.as_str().replace('\'', r"'\''"))
}

fn marked(language: Language, file: &Utf8Path, text: &str, loads: &Utf8Path) -> String {
    let path = match language {
        Language::Shell => quoted(loads),
        _ => serde_json::Value::from(loads.as_str()).to_string(),
    };
    let marked = redden_syntax::on_big_stack(|| {
        Script::parse(language, file.as_str(), text).map(|script| script.with_load_mark(&path))
    });
    match (language, marked) {
        (_, Err(_)) => text.into(),
        (Language::Shell | Language::Python, Ok(marked)) => marked,
        // The mark has no types.
        (Language::TypeScript | Language::JavaScript, Ok(marked)) => lints::unchecked(&marked),
    }
}

/// Whether a run has printed none of the lines that a green one prints beyond those of a run that has
/// `stopped` early. Where the green one has no such line, that shows nothing.
fn gets_no_further(output: &str, stopped: &str, green: &str) -> bool {
    let lines = |text: &str| -> HashSet<String> {
        // Counts and times differ from run to run.
        let letters = |line: &str| line.replace(|it: char| !it.is_alphabetic(), "");
        text.lines().map(letters).filter(|it| !it.is_empty()).collect()
    };
    let later = &lines(green) - &lines(stopped);
    !later.is_empty() && later.is_disjoint(&lines(output))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_run_has_got_further_if_it_prints_what_only_a_later_step_does() {
        let green = "> lint\n> test 1\n1 passed\n";
        let stopped = "> lint\na.py:1: no\n";
        assert!(gets_no_further("> lint\na.py:7: unused\n", stopped, green));
        assert!(!gets_no_further("> lint\n> test 2\n1 failed\n", stopped, green));
        assert!(!gets_no_further("> lint\nfailed\n", stopped, "> lint\n"));
    }
}
