//! The woven engine for a suite: one switched copy for each worker, and a test tool that stays warm.

mod baseline;
mod check;
mod choice;
mod log;
mod plugins;
mod process;
mod test_runner;
mod woven_files;

use std::collections::{BTreeSet, HashMap};
use std::sync::Mutex;

use redden_model::{EngineKind, Mutant, MutantId, Test, Verdict};
use redden_project::Project;
use redden_scripts::Switch;

use self::check::WarmCheck;
use self::choice::Chooser;
use self::process::WarmProcess;
use self::test_runner::{Controls, FAILS_TO_LOAD, WarmTestRunner};
use self::woven_files::WovenFiles;
use super::command::{CommandEngine, CommandWorker};
use super::suite_tool::{Tool, ToolCommand};
use super::{Activation, Engine, HandOver, Route};
use crate::error::Result;
use crate::judge::{Baseline, Choice, Cost, Policy, Scope, SiteId};
use crate::sandbox::{Sandbox, WorkCopy};
use crate::store::{Overturned, SuiteCache, SuiteInputs, VerdictCache, function_at};

/// Woven code that counts its steps may take so many times longer.
const MEASURING_COST: f64 = 4.0;

pub(crate) struct WovenSuite<'a> {
    project: &'a Project,
    command: &'a CommandEngine<'a>,
    overturned: &'a Overturned,
    tool: Tool,
    /// Runs share a worker, and the code may change what is not loaded anew for each.
    may_leave_state: bool,
    policy: Policy,
    baseline: Baseline,
    own_names: Vec<Vec<String>>,
    is_always_cold: Vec<bool>,
    early_sites: BTreeSet<SiteId>,
    import_sites: BTreeSet<SiteId>,
    cold_seconds: f64,
    red_file: Option<String>,
    placed: HashMap<&'a MutantId, Placed<'a>>,
    choices: Vec<Choice>,
    controls: Mutex<Controls>,
    cache: SuiteCache<'a>,
}

struct Placed<'a> {
    switch: Switch,
    /// Its place in `choices`.
    choice: usize,
    /// The job's mutants from this one on.
    upcoming: &'a [Mutant],
}

pub(crate) struct SuiteWorker<'a> {
    /// The suite's `check` is run here, on unwoven code.
    pub(crate) plain: CommandWorker<'a>,
    woven: WarmProcess<'a>,
    check: WarmCheck,
}

pub(crate) struct SuiteSetup<'a> {
    pub(crate) project: &'a Project,
    pub(crate) mutants: &'a [Mutant],
    /// Its baseline is green.
    pub(crate) command: &'a CommandEngine<'a>,
    pub(crate) tool: ToolCommand<'a>,
    pub(crate) overturned: &'a Overturned,
    pub(crate) sandbox: &'a Sandbox,
    pub(crate) inputs: SuiteInputs,
}

impl<'a> WovenSuite<'a> {
    /// Gives a worker for each pair of a plain worker and a copy to weave in. The inner error says
    /// why the suite cannot be woven.
    pub(crate) fn start(
        setup: SuiteSetup<'a>,
        pairs: Vec<(CommandWorker<'a>, WorkCopy)>,
    ) -> Result<(std::result::Result<Self, String>, Vec<SuiteWorker<'a>>)> {
        let SuiteSetup { project, mutants, command, tool, overturned, sandbox, inputs } = setup;
        let (policy, plain) = (
            Policy { least_unmutated_runs: 1, ..command.policy() },
            &command.baseline().tests.0[0],
        );
        let limits = policy.limits.for_tests(Cost {
            cpu: MEASURING_COST * plain.cost.cpu,
            steps: u64::MAX >> 8,
            ..plain.cost
        });
        let files = WovenFiles::new(project, command.launches.suite, mutants);
        let open = |(plain, copy)| {
            let woven = WarmProcess::open(
                project,
                (tool, &command.launches),
                (copy, &files),
                sandbox,
                limits,
            )?;
            Ok(SuiteWorker { plain, woven, check: WarmCheck::default() })
        };
        let mut workers = pairs.into_iter().map(open).collect::<Result<Vec<_>>>()?;
        let known = plain.tests.iter().map(|it| it.name.as_str()).collect();
        let measured = match baseline::measure(&mut workers, tool.tool, &known, limits)? {
            Ok(measured) => measured,
            Err(why) => return Ok((Err(why), workers)),
        };

        let chooser = Chooser::new(&measured, &files.functions);
        let (mut places, mut choices, mut placed) = (HashMap::new(), Vec::new(), HashMap::new());
        for (at, mutant) in mutants.iter().enumerate() {
            let Some(&switch) = files.switches.get(&mutant.id) else { continue };
            let own = function_at(&files.functions, mutant).map(|at| &files.functions[at]);
            let entry = own.filter(|it| !it.body.contains(switch.host)).map(|it| it.entry);
            let place = places.entry((switch.site, entry)).or_insert_with(|| {
                choices.push(chooser.choose(&mutant.file, SiteId(switch.site), entry));
                choices.len() - 1
            });
            placed.insert(&mutant.id, Placed { switch, choice: *place, upcoming: &mutants[at..] });
        }
        let hosts = files.switches.iter().map(|(&id, it)| (id, it.host)).collect();
        let loaded = &measured.early_sites | &measured.import_sites;
        let code = (files.functions, hosts, &loaded);
        let cache = SuiteCache::open(
            inputs,
            (project, command.launches.suite),
            code,
            &measured.tests,
            policy,
        )?;
        let engine = Self {
            tool: tool.tool,
            may_leave_state: tool.tool == Tool::Vitest
                && project.scripts.values().any(|it| may_touch_shared_state(&it.text)),
            baseline: Baseline { tests: measured.tests, reach: None },
            own_names: measured.own_names,
            is_always_cold: measured.is_always_cold,
            early_sites: measured.early_sites,
            import_sites: measured.import_sites,
            cold_seconds: measured.cold_seconds,
            red_file: measured.red_file,
            controls: Mutex::default(),
            project,
            command,
            overturned,
            policy,
            placed,
            choices,
            cache,
        };
        Ok((Ok(engine), workers))
    }

    pub(crate) fn tests(&self) -> Vec<Test> {
        let of_each = self.baseline.tests.0.iter().flat_map(|file| {
            file.tests
                .iter()
                .map(|case| Test { name: case.name.clone(), target: file.name.as_str().into() })
        });
        of_each.collect()
    }

    /// Why survivors cannot be left to this engine, if they cannot.
    pub(crate) fn red_file(&self) -> Option<&str> {
        self.red_file.as_deref()
    }

    pub(crate) fn has_earlier_verdicts(&self) -> bool {
        !self.cache.is_empty()
    }
}

/// Whether a script imports a package, or names something that outlives its module.
fn may_touch_shared_state(text: &str) -> bool {
    const SHARED: [&str; 7] =
        ["process.", "globalThis", "window", "document", "prototype", "Storage", "Object.define"];
    let is_package = |opener| {
        let mut names =
            text.split(opener).skip(1).filter_map(|it: &str| it.strip_prefix(['"', '\'']));
        names.any(|name| !name.starts_with('.'))
    };
    SHARED.iter().any(|it| text.contains(it))
        || ["from ", "import ", "import(", "require("].into_iter().any(is_package)
}

impl<'a> Engine for WovenSuite<'a> {
    type Worker = SuiteWorker<'a>;

    const KIND: EngineKind = EngineKind::Woven;
    const CHECKS_KILLERS_ON_EVERY_WORKER: bool = true;

    fn baseline(&self) -> &Baseline {
        &self.baseline
    }

    fn policy(&self) -> Policy {
        self.policy
    }

    fn cache(&self) -> &dyn VerdictCache {
        &self.cache
    }

    fn route(&self, mutant: &Mutant) -> Route<'_> {
        match self.placed.get(&mutant.id) {
            None => Route::HandOver(HandOver::NoHost),
            Some(_) if self.overturned.holds(mutant) => Route::HandOver(HandOver::Overturned),
            Some(it) if self.early_sites.contains(&SiteId(it.switch.site)) => {
                Route::HandOver(HandOver::RunsBeforeTests)
            }
            Some(it) => Route::Test(Scope::Chosen(&self.choices[it.choice])),
        }
    }

    fn hand_over_after(&self, _: &Mutant, verdict: &Verdict) -> Option<HandOver> {
        match verdict {
            Verdict::Inconclusive { message, .. } if !message.starts_with(FAILS_TO_LOAD) => {
                Some(HandOver::Unjudged(message.clone()))
            }
            Verdict::Survived { .. } => self.red_file.clone().map(HandOver::Unjudged),
            _ => None,
        }
    }

    fn activate<'w>(
        &'w self,
        worker: &'w mut SuiteWorker<'a>,
        mutant: Option<&'w Mutant>,
    ) -> Result<Activation<'w>> {
        if let Some(mutant) = mutant
            && let Some(verdict) = worker.check.refusal(
                (self.project, self.command),
                &mut worker.plain,
                self.placed[&mutant.id].upcoming,
            )?
        {
            return Ok(Activation::Decided(verdict));
        }
        Ok(Activation::Ready(Box::new(WarmTestRunner {
            engine: self,
            process: &mut worker.woven,
            switch: mutant.map(|it| self.placed[&it.id].switch),
            controls: Controls::new(),
            fault: None,
            last_of_survivor: mutant
                .filter(|_| self.may_leave_state)
                .map(|it| &self.choices[self.placed[&it.id].choice]),
        })))
    }
}
