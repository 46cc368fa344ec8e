//! The command engine: one edit in a copy, and the project's own test command.

mod faults;
mod results;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::atomic::Ordering;

use camino::Utf8Path;
use redden_model::{
    CompilerCause, EngineKind, InconclusiveCause, Judgement, Kill, KillCause, Language, Mutant,
    Phase, RejectedCause, SurvivalCause, Test, TestName, UntriedCause, Verdict,
};
use redden_project::Suite;

use self::faults::{not_under_test, refusal};
use self::results::Results;
use crate::baseline::repeats;
use crate::context::{Context, digest};
use crate::engine::{Answer, Engine, drive};
use crate::error::{Error, Result};
use crate::journal::Journal;
use crate::process::{Cost, End, Ended, Launch, Limits};
use crate::seat::{self, Worker};
use crate::stage::Stage;
use crate::tally::Tally;
use crate::{Detail, Outcome, parallel, settled};

/// No language runs this, and a shell that sources it ends at once.
const BROKEN: &str = "exit 97\n)(\n";
/// Bytecode is dated to the second, so it would hide an edit of the same length. With another
/// hash seed, tests made from a set come in another order, and another is the first to be red.
const ENV: [(&str, &str); 4] =
    [("PYTHONDONTWRITEBYTECODE", "1"), ("PYTHONHASHSEED", "0"), ("NO_COLOR", "1"), ("CI", "true")];

struct Commands<'a> {
    context: &'a Context<'a>,
    suite: &'a Suite,
    journal: Journal<Judgement>,
    /// Of the tests and of the checker, with no mutant.
    costs: Option<[Cost; 2]>,
    green_output: String,
}

pub(crate) struct Copy {
    stage: Stage,
    worker: Worker,
}

struct Ran {
    ended: Ended,
    results: Results,
}

/// Judges a job whose mutants are all of this suite, and adds its tests and findings to `outcome`.
pub(crate) fn judge(
    context: &Context<'_>,
    suite: &Suite,
    tally: &Tally<'_>,
    outcome: &mut Outcome,
) -> Result<()> {
    let job = context.job;
    let open = |number| {
        let mut stage = Stage::open(
            job.project,
            context.stage_folder(&format!("command-{number}")),
            &BTreeSet::new(),
        )?;
        stage.settle()?;
        Ok(Copy { worker: Worker::start(context, &stage, None)?, stage })
    };
    let mut copies: Vec<_> = context.timed(Phase::Copy, || {
        (0..job.options.jobs.min(job.mutants.len())).map(open).collect::<Result<_>>()
    })?;
    let sources = job.project.sources.values().map(|source| source.text.clone());
    let everything = digest(sources.chain([
        settled::conditions(context),
        copies[0].stage.mirror.data_digest().into(),
        format!("{suite:?}"),
    ]));
    let journal = Journal::open(
        &context.slot.folder.join("command-journal"),
        &everything,
        job.options.fresh,
    )?;
    let mut engine = Commands { context, suite, journal, costs: None, green_output: String::new() };
    let green = context.timed(Phase::Baseline, || engine.baseline(&mut copies[0]))?;
    outcome.tests = green
        .iter()
        .map(|name| Test { name: name.as_str().into(), target: "redden.toml".into() })
        .collect();
    let files =
        Vec::from_iter(BTreeSet::from_iter(job.mutants.iter().map(|mutant| mutant.file.as_path())));
    let is_unused = |copy: &mut Copy, &file: &&Utf8Path| {
        let ran = engine.edited(copy, file, BROKEN, |copy| engine.test(copy, false))?;
        Ok((ran.ended.end == End::Exit(0)).then(|| file.to_owned()))
    };
    let unused: BTreeSet<_> =
        parallel::share(&mut copies, &files, is_unused)?.into_iter().flatten().collect();
    outcome.findings.extend(unused.iter().map(|file| not_under_test(file)));
    for (index, _) in
        job.mutants.iter().enumerate().filter(|(_, mutant)| unused.contains(&mutant.file))
    {
        tally.record(
            index,
            Verdict::untried(
                UntriedCause::Unsupported,
                "the suite stays green with its file broken outright",
            ),
            None,
        );
    }
    context
        .timed(Phase::Judge, || drive(context, tally, (&engine, &mut copies), &tally.open()))
        .map(drop)
}

impl Commands<'_> {
    fn run(
        &self,
        copy: &mut Copy,
        words: &[String],
        usual: Option<Cost>,
        is_solitary: bool,
    ) -> Result<Ran> {
        let root = copy.stage.mirror.root();
        let program =
            if words[0].contains('/') { root.join(&words[0]).into() } else { words[0].clone() };
        let mut launch = Launch {
            program,
            args: words[1..].to_vec(),
            folder: root.to_owned(),
            ..Launch::default()
        };
        ENV.iter().for_each(|(name, value)| launch.set(name, value));
        let junit = self
            .suite
            .junit
            .as_ref()
            .map(|file| root.join(file))
            .filter(|file| file.starts_with(root));
        junit.iter().try_for_each(|stale| redden_project::remove(stale.as_ref()))?;
        let limits = usual.map_or_else(Limits::default, |usual| seat::limits(self.context, usual));
        let _turn = (
            is_solitary.then(|| self.context.turn.write()),
            (!is_solitary).then(|| self.context.turn.read()),
        );
        self.context.launches.fetch_add(1, Ordering::Relaxed);
        let mut ended = copy.worker.launcher.run(&launch, &limits)?;
        if let End::Unstarted(_) = ended.end {
            return Err(Error::Setup(format!(
                "cannot start `{}`\nInstall it, or correct the [[suite]] in redden.toml.",
                words[0]
            )));
        }
        let tidy = |text: &str| {
            text.replace(&format!("{root}/"), "").replace(&copy.worker.launcher.temp, "$TMPDIR")
        };
        ended.output = tidy(&ended.output);
        let written =
            junit.and_then(|file| results::of_junit(&tidy(&std::fs::read_to_string(file).ok()?)));
        copy.stage.restore()?;
        Ok(Ran { results: written.unwrap_or_else(|| results::of_output(&ended.output)), ended })
    }

    fn test(&self, copy: &mut Copy, is_solitary: bool) -> Result<Ran> {
        self.run(copy, &self.suite.command, self.costs.map(|[tests, _]| tests), is_solitary)
    }

    /// Gives the names of the green tests, where the command tells them.
    fn baseline(&mut self, copy: &mut Copy) -> Result<Vec<String>> {
        let mut costs = [Cost::default(); 2];
        if let Some(check) = &self.suite.check {
            let ran = self.run(copy, check, None, false)?;
            costs[1] = ran.ended.cost;
            if ran.ended.end != End::Exit(0) {
                return Err(refusal(check, &ran.ended));
            }
        }
        let mut ran = self.test(copy, false)?;
        for _ in 0..2 {
            if ran.ended.end != End::Exit(0) {
                let red = std::mem::replace(&mut ran, self.test(copy, true)?);
                self.kills(red)
                    .into_iter()
                    .flatten()
                    .for_each(|kill| self.context.trust.call_flaky(kill));
            }
        }
        if ran.ended.end != End::Exit(0) {
            return Err(refusal(&self.suite.command, &ran.ended));
        }
        costs[0] = ran.ended.cost;
        (self.costs, self.green_output) = (Some(costs), ran.ended.output);
        Ok(ran.results.green)
    }

    fn edited<T>(
        &self,
        copy: &mut Copy,
        file: &Utf8Path,
        text: &str,
        work: impl FnOnce(&mut Copy) -> Result<T>,
    ) -> Result<T> {
        copy.stage.mirror.write(file, text)?;
        let result = work(copy)?;
        copy.stage.mirror.write(file, &self.context.job.project.scripts[file].text)?;
        Ok(result)
    }

    /// The language's own parser, as a command.
    fn parser(&self, file: &Utf8Path) -> Option<Vec<String>> {
        let own = self.suite.command[0].as_str();
        let words = match self.suite.language {
            Language::Shell => vec!["bash", "-O", "extglob", "-n", "--"],
            Language::Python => {
                let python =
                    if own.rsplit('/').next().is_some_and(|name| name.starts_with("python")) {
                        own
                    } else {
                        "python3"
                    };
                vec![
                    python,
                    "-IS",
                    "-c",
                    "import ast, sys; ast.parse(open(sys.argv[1], 'rb').read(), sys.argv[1])",
                ]
            }
            // These were checked when they were proposed.
            Language::TypeScript | Language::JavaScript => return None,
        };
        Some(words.into_iter().chain([file.as_str()]).map(String::from).collect())
    }

    /// The red tests of a run, or the sign that it ended before any test judged.
    fn kills(
        &self,
        Ran { ended: Ended { end, output, .. }, results }: Ran,
    ) -> std::result::Result<Vec<Kill>, String> {
        let name = self.suite.command.join(" ");
        let whole = |cause, message: &str| vec![Kill { cause, ..results::kill(&name, message) }];
        let mut kills = match end {
            End::Exit(0) => Vec::new(),
            End::Spinning | End::Busy | End::Waiting | End::Deadlock => {
                whole(KillCause::Hang, "it runs far past the time that it takes unmutated")
            }
            End::Memory => whole(KillCause::Memory, "it passed the limit on memory"),
            _ if !results.red.is_empty() => results.red,
            End::Signal(signal) => {
                whole(KillCause::Crash, &format!("it was ended by signal {signal}"))
            }
            _ => match results::harness_fault(&output, &self.green_output) {
                Some(line) => return Err(line.into()),
                None => vec![results::kill(&name, &results::last_words(&output))],
            },
        };
        if self.context.job.options.detail == Detail::Transcript {
            kills.iter_mut().for_each(|kill| kill.output.clone_from(&output));
        }
        kills.sort_by(|a, b| a.test.cmp(&b.test));
        Ok(kills)
    }

    fn verdict(&self, copy: &mut Copy, mutant: &Mutant) -> Result<Verdict> {
        let refused = |copy: &mut Copy, words: Option<&Vec<String>>, usual| {
            let ran = words.map(|words| self.run(copy, words, usual, false)).transpose()?;
            Result::Ok(
                ran.filter(|ran| ran.ended.end != End::Exit(0))
                    .map(|ran| results::last_words(&ran.ended.output)),
            )
        };
        if let Some(said) = refused(copy, self.parser(&mutant.file).as_ref(), None)? {
            let line =
                said.lines().rfind(|line| line.to_lowercase().contains("error")).unwrap_or(&said);
            return Ok(Verdict::Rejected {
                cause: RejectedCause::Syntax,
                message: line.trim().into(),
            });
        }
        if let Some(said) =
            refused(copy, self.suite.check.as_ref(), self.costs.map(|[_, check]| check))?
        {
            return Ok(Verdict::KilledByCompiler {
                cause: CompilerCause::Type,
                code: String::new(),
                message: said.trim().into(),
            });
        }
        let (trust, mut first) = (&self.context.trust, BTreeMap::<TestName, KillCause>::new());
        for is_second in [false, true] {
            let is_solitary = trust.any_solitary(first.keys())
                || first.values().any(|&cause| cause == KillCause::Hang);
            let mut kills = match self.kills(self.test(copy, is_solitary)?) {
                Ok(kills) if kills.is_empty() && !is_second => {
                    return Ok(Verdict::survived(SurvivalCause::Reached));
                }
                Ok(kills) => kills,
                Err(sign) => return Ok(Verdict::inconclusive(InconclusiveCause::Harness, sign)),
            };
            kills.retain(|kill| {
                !trust.is_flaky(&kill.test) && (!is_second || first.contains_key(&kill.test))
            });
            if is_second && !kills.is_empty() {
                kills.truncate(if self.context.job.options.detail >= Detail::Matrix {
                    usize::MAX
                } else {
                    1
                });
                return Ok(Verdict::killed(kills).expect("there is a kill"));
            }
            first.extend(kills.into_iter().map(|kill| (kill.test, kill.cause)));
        }
        first.into_keys().for_each(|test| trust.suspect(test));
        Ok(Verdict::inconclusive(InconclusiveCause::Flaky, "no steady test was red twice"))
    }

    /// The reds of so many seconds of runs with no mutant.
    fn unmutated(&self, copy: &mut Copy, seconds: f64, is_solitary: bool) -> Result<Vec<Kill>> {
        let each = self.costs.map_or(1.0, |[tests, _]| tests.seconds());
        let runs = (0..repeats(seconds, each, 2..=30))
            .map(|_| Ok(self.kills(self.test(copy, is_solitary)?).unwrap_or_default()));
        Ok(runs.collect::<Result<Vec<_>>>()?.concat())
    }
}

impl Engine for Commands<'_> {
    type Worker = Copy;

    fn judge(&self, copy: &mut Copy, mutant: &Mutant, may_reuse: bool) -> Result<Answer> {
        self.journal.answer(mutant, may_reuse, || {
            let text = mutant.apply(&self.context.job.project.scripts[&mutant.file].text);
            let verdict =
                self.edited(copy, &mutant.file, &text, |copy| self.verdict(copy, mutant))?;
            Ok(Judgement { engine: Some(EngineKind::Command), ..verdict.into() })
        })
    }

    fn stress(&self, copy: &mut Copy, _: &BTreeSet<TestName>) -> Result<BTreeSet<TestName>> {
        Ok(self.unmutated(copy, 0.5, false)?.into_iter().map(|kill| kill.test).collect())
    }

    fn examine(&self, copy: &mut Copy, _: &BTreeSet<TestName>) -> Result<()> {
        self.unmutated(copy, 4.0, true)?
            .into_iter()
            .for_each(|kill| self.context.trust.call_flaky(kill));
        Ok(())
    }
}
