//! Keeps an edit from the lints inside a suite's command. A *lint* is a reader of a file whose text is
//! neither run nor refused by TypeScript's compiler. It gets the unedited text, and so has no say.
//!
//! To find them, readers get the file with a *mark*: a first statement that shows whose text has run.
//! A reader is one opening of the file where the system has a gate, and else one step of the command.

use std::collections::BTreeSet;
use std::sync::Arc;

use camino::{Utf8Path, Utf8PathBuf};
use redden_model::Language;
use redden_scripts::{Script, UNWRITTEN_MARK};
use tracing::debug;

use super::serving::{Reader, Served, Serving};
use super::steps::Steps;
use super::test_runner::Ran;
use super::{CommandEngine, CommandWorker, Texts, lints, results};
use crate::error::Result;
use crate::judge::RunOptions;
use crate::parallel::locked;
use crate::sandbox::{End, StepHook, StepTexts, VERSION, os};

/// How often a command is run for its readers to come as they are expected.
const MOST_TRIES: usize = 5;
/// Far more than a hook takes, so that no hook makes a run pass its limits.
const SECONDS_PER_HOOK: f64 = 0.1;
/// How many hooks a run is given time for, until one has counted them.
const UNKNOWN_CALLS: usize = 1000;
const PYTHON_STUB: &str = "\"\"\"Stop.\"\"\"\n\nraise SystemExit(97)\n";
/// One for each style that a formatter may insist on.
const ECMASCRIPT_STUBS: [&str; 4] = [
    "throw new Error(\"Stop\");\n",
    "throw new Error('Stop');\n",
    "throw new Error('Stop')\n",
    "throw new Error(\"Stop\")\n",
];
/// It does nothing when it is run.
const TYPE_ERROR: &str = "\n;(0).redden;\n";

/// How a suite's command reads one file.
#[derive(Debug, Default)]
pub(super) struct Readers {
    /// Those of a green run.
    order: Vec<Reader>,
    lints: BTreeSet<Reader>,
    /// How often a green run loads the file.
    loads: usize,
    /// One of the lints is a step that may go on to test, as tox does.
    may_hide_a_test: bool,
}

impl Readers {
    fn has_lints(&self) -> bool {
        !self.lints.is_empty()
    }

    fn are_steps(&self) -> bool {
        self.order.iter().any(|it| matches!(it, Reader::Step(_)))
    }
}

/// The readers that have not run a marked text.
#[derive(Default)]
struct Sifted {
    lints: BTreeSet<Reader>,
    /// Those of the lints that are red with it.
    refusers: Vec<Reader>,
}

/// What a marked text is to show of its reader.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Marks {
    /// It runs the file.
    Load,
    /// It runs any function of the file.
    Calls,
    /// It runs the file, or checks its types.
    LoadAndTypeError,
}

/// Who gets the changed text of a file.
#[derive(Clone, Copy)]
enum Audience<'r> {
    Only(&'r [Reader]),
    AllBut(&'r BTreeSet<Reader>),
}

impl Audience<'_> {
    fn leaves_out(self, reader: Option<&Reader>) -> bool {
        match self {
            Self::Only(readers) => !reader.is_some_and(|it| readers.contains(it)),
            Self::AllBut(lints) => reader.is_some_and(|it| lints.contains(it)),
        }
    }
}

/// What the readers of one file are to get.
struct Offer<'o> {
    file: &'o Utf8Path,
    changed: &'o str,
    audience: Audience<'o>,
    /// The readers of a green run, once they are known.
    order: Option<&'o [Reader]>,
}

impl Offer<'_> {
    fn step_texts(&self, path: Utf8PathBuf, unedited: &str) -> StepTexts {
        let (usual, exceptional, listed) = match self.audience {
            Audience::Only(readers) => (unedited, self.changed, Vec::from_iter(readers)),
            Audience::AllBut(lints) => (self.changed, unedited, Vec::from_iter(lints)),
        };
        let calls = listed.into_iter().filter_map(|reader| match reader {
            Reader::Step(call) => Some(*call),
            _ => None,
        });
        let exceptions = calls.collect();
        StepTexts { path, usual: usual.into(), exceptional: exceptional.into(), exceptions }
    }

    /// A reader that is let pass has no name, so one too many may be any reader.
    fn has_a_stranger(&self, served: &[Served]) -> bool {
        let hasty = served.iter().filter(|it| it.reader.is_hasty()).count();
        self.order.is_some_and(|order| hasty > order.iter().filter(|it| it.is_hasty()).count())
    }

    /// Whether a run cannot owe its outcome to a reader that has had the wrong text.
    fn is_borne_out(&self, served: &[Served], is_green: bool) -> bool {
        let misleads = |it: &Served| {
            let is_wrong = it.is_unedited != self.audience.leaves_out(Some(&it.reader));
            it.is_refused || is_wrong && it.is_unedited == is_green
        };
        !served.iter().any(misleads) && !self.has_a_stranger(served)
    }
}

/// A run of the command, and what it has shown of its readers.
struct Observed {
    ran: Ran,
    /// The readers of the first file that was offered.
    served: Vec<Served>,
    /// The versions whose marks have run.
    loaded: BTreeSet<usize>,
    /// How often any mark has run.
    loads: usize,
}

impl Observed {
    fn is_green(&self) -> bool {
        self.ran.ended.end == End::Exit(0)
    }

    fn has_unwritten_marks(&self) -> bool {
        self.ran.ended.output.contains(UNWRITTEN_MARK)
    }

    fn order(&self) -> Vec<Reader> {
        self.served.iter().map(|it| it.reader.clone()).collect()
    }

    /// Those of the readers whose text has not been seen to run.
    fn idle<'r>(&self, readers: impl IntoIterator<Item = &'r Reader>) -> Vec<Reader> {
        let running = self.served.iter().filter(|it| self.loaded.contains(&it.version));
        let running = BTreeSet::from_iter(running.map(|it| &it.reader).chain([&Reader::System]));
        let idle = BTreeSet::from_iter(readers.into_iter().filter(|it| !running.contains(it)));
        idle.into_iter().cloned().collect()
    }
}

/// Runs a suite's command in a copy, with different texts for different readers.
pub(super) struct ReaderRunner<'w, 'a> {
    pub(super) engine: &'w CommandEngine<'a>,
    pub(super) worker: &'w mut CommandWorker<'a>,
    pub(super) how: RunOptions,
}

impl ReaderRunner<'_, '_> {
    /// Whether any of the files has a lint from which its text can be kept.
    pub(super) fn finds_lints(&mut self, texts: &Texts<'_>) -> Result<bool> {
        let readers = self.readers_of(texts)?;
        self.worker.copy.set_edits(self.engine.project, texts)?;
        Ok(readers.iter().any(|it| it.has_lints()))
    }

    /// A run in which all but the lints get the `texts`, if one can be had. Those are then in place.
    pub(super) fn run_without_lints(&mut self, texts: &Texts<'_>) -> Result<Option<Ran>> {
        let readers = self.readers_of(texts)?;
        Ok(self.run_for_all_but_lints(texts, &readers)?.map(|it| it.ran))
    }

    /// A test that runs beside a lint's step finds that step's text. So a green run without the lints
    /// counts only if the `texts` are also green where they are seen to run as often as usual.
    pub(super) fn is_green_borne_out(&mut self, texts: &Texts<'_>) -> Result<bool> {
        let readers = self.readers_of(texts)?;
        if !readers.iter().any(|it| it.are_steps()) {
            return Ok(true);
        }
        if readers.iter().any(|it| it.may_hide_a_test) {
            return Ok(false);
        }
        let marked = texts.iter().map(|(file, text)| (*file, self.marked(file, text, Marks::Load)));
        let run = self.run_for_all_but_lints(&marked.collect(), &readers)?;
        self.worker.copy.set_edits(self.engine.project, texts)?;
        let usual_loads = readers.iter().map(|it| it.loads).sum();
        Ok(run.is_some_and(|it| it.is_green() && it.loads >= usual_loads))
    }

    fn readers_of(&mut self, edited: &Texts<'_>) -> Result<Vec<Arc<Readers>>> {
        let mut all = Vec::new();
        for &(file, _) in edited {
            let known = locked(&self.engine.readers).get(file).cloned();
            let readers = match known {
                Some(known) => known,
                None => Arc::new(self.learn(file)?.unwrap_or_default()),
            };
            locked(&self.engine.readers).insert(file.into(), Arc::clone(&readers));
            all.push(readers);
        }
        Ok(all)
    }

    /// `None` if no mark can be written, or what runs the code cannot be told from a lint.
    fn learn(&mut self, file: &Utf8Path) -> Result<Option<Readers>> {
        let project = self.engine.project;
        let text = &project.scripts[file].text;
        self.worker.copy.set_edits(project, &[(file, text.clone())])?;
        let marked = self.marked(file, text, Marks::Load);
        let audience = Audience::AllBut(&BTreeSet::new());
        let first = self.run(&[Offer { file, changed: &marked, audience, order: None }])?;
        let Some(first) = first.filter(|it| !it.has_unwritten_marks()) else { return Ok(None) };

        let mut order = first.order();
        let mut lints = BTreeSet::from_iter(first.idle(&order));
        let mut loads = first.loads;
        let mut refusers = Vec::new();
        if first.is_green() {
            lints = self.without_gatekeepers(file, &marked, &first, lints)?;
        } else {
            // Something refuses the mark itself, and may have kept other readers from running it.
            let audience = Audience::Only(&[]);
            let control = self.run(&[Offer { file, changed: text, audience, order: None }])?;
            let Some(control) = control.filter(Observed::is_green) else { return Ok(None) };
            order = control.order();
            let Some(found) = self.sift(file, &marked, &order, &first.idle(&order))? else {
                return Ok(None);
            };
            lints = found.lints;
            refusers = found.refusers;
            let audience = Audience::AllBut(&lints);
            let offer = Offer { file, changed: &marked, audience, order: Some(&order) };
            let Some(last) = self.run(&[offer])? else { return Ok(None) };
            if last.has_unwritten_marks() {
                return Ok(None);
            }
            if last.loads == 0 {
                return Ok(None);
            }
            loads = loads.max(last.loads);
        }
        if loads == 0 {
            return Ok(None);
        }
        let mut further_marks = vec![Marks::Calls];
        if matches!(project.scripts[file].language, Language::TypeScript | Language::JavaScript) {
            further_marks.push(Marks::LoadAndTypeError);
        }
        for marks in further_marks {
            let marked = self.marked(file, text, marks);
            let Some(found) = self.sift(file, &marked, &order, &Vec::from_iter(lints))? else {
                return Ok(None);
            };
            lints = found.lints;
        }
        let mut may_hide_a_test = false;
        for step in refusers.iter().filter(|it| matches!(it, Reader::Step(_))) {
            may_hide_a_test = may_hide_a_test || !self.only_reads(file, &order, step)?;
        }
        debug!(%file, readers = order.len(), lints = lints.len(), "found the lints of a file");
        Ok(Some(Readers { order, lints, loads, may_hide_a_test }))
    }

    /// A step that refuses the mark may have tests after its lint. It has none of this file if it is
    /// green with a text that is too short for a lint to refuse, and that cannot run unnoticed.
    fn only_reads(&mut self, file: &Utf8Path, order: &[Reader], step: &Reader) -> Result<bool> {
        let stubs = match self.engine.launches.suite.language {
            Language::Shell => vec![self.marked(file, "#!/bin/sh\n", Marks::Load)],
            Language::Python => vec![PYTHON_STUB.into()],
            Language::TypeScript | Language::JavaScript => {
                ECMASCRIPT_STUBS.map(String::from).into()
            }
        };
        for stub in &stubs {
            let audience = Audience::Only(std::slice::from_ref(step));
            let run = self.run(&[Offer { file, changed: stub, audience, order: Some(order) }])?;
            if run.is_some_and(|it| it.is_green() && it.loads == 0) {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Leaves out each of the `lints` that must have the `marked` text for it to run as often as in the
    /// `usual` run, as a build must that passes over unchanged files.
    fn without_gatekeepers(
        &mut self,
        file: &Utf8Path,
        marked: &str,
        usual: &Observed,
        lints: BTreeSet<Reader>,
    ) -> Result<BTreeSet<Reader>> {
        let order = usual.order();
        let mut runs_as_often = |left_out: &BTreeSet<Reader>| -> Result<bool> {
            let audience = Audience::AllBut(left_out);
            let run =
                self.run(&[Offer { file, changed: marked, audience, order: Some(&order) }])?;
            Ok(run.is_none_or(|it| it.loaded.len() >= usual.loaded.len()))
        };
        if lints.is_empty() || runs_as_often(&lints)? {
            return Ok(lints);
        }
        let mut kept = BTreeSet::new();
        for lint in lints {
            kept.insert(lint.clone());
            if !runs_as_often(&kept)? {
                kept.remove(&lint);
            }
        }
        Ok(kept)
    }

    /// The `suspects` that neither run the `marked` text nor give a type error for it. A red run may
    /// have ended before it could show either, so its suspects are halved.
    fn sift(
        &mut self,
        file: &Utf8Path,
        marked: &str,
        order: &[Reader],
        suspects: &[Reader],
    ) -> Result<Option<Sifted>> {
        if suspects.is_empty() {
            return Ok(Some(Sifted::default()));
        }
        let audience = Audience::Only(suspects);
        let offer = Offer { file, changed: marked, audience, order: Some(order) };
        let Some(run) = self.run(&[offer])? else { return Ok(None) };
        let idle = run.idle(suspects);
        if run.is_green() {
            return Ok(Some(Sifted { lints: idle.into_iter().collect(), refusers: Vec::new() }));
        }
        if suspects.len() == 1 {
            if results::has_type_error(&run.ran.ended.output, &self.engine.green_output) {
                return Ok(Some(Sifted::default()));
            }
            return Ok(Some(Sifted { lints: idle.iter().cloned().collect(), refusers: idle }));
        }
        let mut all = Sifted::default();
        for half in idle.chunks(idle.len().div_ceil(2).max(1)) {
            let Some(found) = self.sift(file, marked, order, half)? else { return Ok(None) };
            all.lints.extend(found.lints);
            all.refusers.extend(found.refusers);
        }
        Ok(Some(all))
    }

    fn run_for_all_but_lints(
        &mut self,
        texts: &Texts<'_>,
        readers: &[Arc<Readers>],
    ) -> Result<Option<Observed>> {
        let in_place = texts.iter().map(|(file, text)| (*file, text.replace(VERSION, "0")));
        self.worker.copy.set_edits(self.engine.project, &Vec::from_iter(in_place))?;
        let linted = texts.iter().zip(readers).filter(|(_, it)| it.has_lints());
        let offers = linted.map(|((file, changed), readers)| Offer {
            file,
            changed,
            audience: Audience::AllBut(&readers.lints),
            order: Some(&readers.order),
        });
        self.run(&Vec::from_iter(offers))
    }

    /// `None` if the readers never come as they are expected.
    fn run(&mut self, offers: &[Offer<'_>]) -> Result<Option<Observed>> {
        let usual = |offer: &Offer<'_>| offer.order.unwrap_or_default().to_vec();
        let mut expected = Vec::from_iter(offers.iter().map(usual));
        for _ in 0..MOST_TRIES {
            fs_err::create_dir_all(self.worker.copy.target())?;
            fs_err::write(self.loads(), "")?;
            let Some((ran, served)) = self.run_once(offers, &expected)? else { break };
            let is_green = ran.ended.end == End::Exit(0);
            if offers.iter().zip(&served).all(|(it, served)| it.is_borne_out(served, is_green)) {
                let lines = fs_err::read_to_string(self.loads())?;
                let loaded = lines.lines().filter_map(|it| it.parse().ok()).collect();
                let loads = lines.lines().count();
                let served = served.into_iter().next().unwrap_or_default();
                return Ok(Some(Observed { ran, served, loaded, loads }));
            }
            debug!("retry: the readers of a file have come in another order");
            let next = |(offer, served): (&Offer<'_>, Vec<Served>)| {
                if offer.has_a_stranger(&served) {
                    return usual(offer);
                }
                served.into_iter().map(|it| it.reader).collect()
            };
            expected = offers.iter().zip(served).map(next).collect();
        }
        Ok(None)
    }

    fn run_once(
        &mut self,
        offers: &[Offer<'_>],
        expected: &[Vec<Reader>],
    ) -> Result<Option<(Ran, Vec<Vec<Served>>)>> {
        let CommandEngine { project, launches, .. } = self.engine;
        let CommandWorker { copy, worker } = &*self.worker;
        let folder = copy.folder.clone();
        let temp = worker.launcher.temp.clone();
        let steady_word = |word: &str| {
            if word.contains(&temp) { String::new() } else { word.replace(folder.as_str(), "") }
        };
        let rules = Vec::from_iter(offers.iter().map(|offer| {
            let gets_unedited = |reader: Option<&Reader>| offer.audience.leaves_out(reader);
            let changed = |version: usize| offer.changed.replace(VERSION, &version.to_string());
            (gets_unedited, changed)
        }));
        let mut servings = Vec::new();
        for (at, (offer, (gets_unedited, changed))) in offers.iter().zip(&rules).enumerate() {
            let path = copy.mirror.root().join(offer.file);
            // Tests cannot write there.
            let staging = folder.join(format!("next-text-{at}"));
            let Some(gate) = os::back_end().gate(&path, &staging) else {
                return self.run_by_steps(offers).map(Some);
            };
            servings.push(Serving {
                gate,
                expected: &expected[at],
                gets_unedited,
                unedited: &project.scripts[offer.file].text,
                changed,
                steady_word: &steady_word,
            });
        }
        let (ran, served) = self.worker.run_serving(launches, servings, self.how)?;
        Ok(served.map(|served| (ran, served)))
    }

    /// Puts a hook before each step of the command, which gives that step its texts.
    fn run_by_steps(&mut self, offers: &[Offer<'_>]) -> Result<(Ran, Vec<Vec<Served>>)> {
        let CommandEngine { project, launches, .. } = self.engine;
        let copy = &self.worker.copy;
        let plan = Vec::from_iter(offers.iter().map(|offer| {
            offer.step_texts(copy.mirror.root().join(offer.file), &project.scripts[offer.file].text)
        }));
        let hook = StepHook::prepare(copy.target().join("steps"), &plan)?;
        let own = Steps::read(project, &launches.suite.command);
        let mut count = 0;
        let hooked = own.hooked(&mut || {
            count += 1;
            hook.before(count)
        });
        for (file, text) in &hooked.files {
            copy.mirror.write_with_its_date(file, text)?;
        }
        let usual_calls = offers.iter().filter_map(|it| it.order).map(<[_]>::len).max();
        let calls = usual_calls.unwrap_or(UNKNOWN_CALLS);
        let limits = self.how.limits.longer_by(SECONDS_PER_HOOK * calls as f64);
        let ran = self.worker.run(launches, &hooked.words, RunOptions { limits, ..self.how });
        for (file, text) in &own.files {
            self.worker.copy.mirror.write_with_its_date(file, text)?;
        }
        let mut ran = ran?;
        // make and npm print their steps, and a hook names paths of this machine.
        for step in 1..=count {
            ran.ended.output = ran.ended.output.replace(&hook.before(step), "");
        }
        let steps = hook.calls()?.into_iter().map(Reader::Step);
        let readers = Vec::from_iter([Reader::System].into_iter().chain(steps));
        let served_for = |offer: &Offer<'_>| {
            let serve = |(version, reader): (usize, &Reader)| Served {
                reader: reader.clone(),
                is_unedited: offer.audience.leaves_out(Some(reader)),
                is_refused: false,
                version,
            };
            readers.iter().enumerate().map(serve).collect()
        };
        Ok((ran, offers.iter().map(served_for).collect()))
    }

    /// The file to which marks write.
    fn loads(&self) -> Utf8PathBuf {
        self.worker.copy.target().join("loads")
    }

    fn marked(&self, file: &Utf8Path, text: &str, marks: Marks) -> String {
        let language = self.engine.launches.suite.language;
        let loads = self.loads();
        let path = match language {
            Language::Shell => shlex::try_quote(loads.as_str()).expect("a path has no NUL").into(),
            _ => serde_json::Value::from(loads.as_str()).to_string(),
        };
        let marked = redden_syntax::on_big_stack(|| {
            let script = Script::parse(language, file.as_str(), text);
            script.map(|script| match marks {
                Marks::Calls => script.with_call_marks(&path, VERSION),
                Marks::Load | Marks::LoadAndTypeError => script.with_load_mark(&path, VERSION),
            })
        });
        match (language, marked) {
            (_, Err(_)) => text.into(),
            (Language::Shell | Language::Python, Ok(marked)) => marked,
            (_, Ok(marked)) if marks == Marks::LoadAndTypeError => marked + TYPE_ERROR,
            // The mark has no types.
            (Language::TypeScript | Language::JavaScript, Ok(marked)) => lints::unchecked(&marked),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn process(name: &str) -> Reader {
        Reader::Process { words: vec![name.into()], earlier: 0 }
    }

    fn served(reader: Reader, is_unedited: bool) -> Served {
        Served { reader, version: 0, is_unedited, is_refused: false }
    }

    #[test]
    fn a_wrong_text_spoils_only_the_outcome_that_it_may_have_caused() {
        let lints = BTreeSet::from([process("lint")]);
        let audience = Audience::AllBut(&lints);
        let offer = Offer { file: "a".into(), changed: "", audience, order: Some(&[]) };
        let holds_for = |served: Served| {
            let served = [served];
            ["red", "green"].map(|it| offer.is_borne_out(&served, it == "green").then_some(it))
        };
        assert_eq!(holds_for(served(process("lint"), true)), [Some("red"), Some("green")]);
        assert_eq!(holds_for(served(process("lint"), false)), [None, Some("green")]);
        assert_eq!(holds_for(served(process("test"), true)), [Some("red"), None]);
        assert_eq!(holds_for(served(Reader::Hasty { earlier: 0 }, false)), [None, None]);
    }
}
