//! When a verdict is reused, in every language and engine: while all that it rests on is unchanged.
//!
//! Every record rests on all the inputs, less the pieces of code that a cut has set apart. A change
//! to anything else starts a new journal. Of those pieces, it rests on these:
//!
//! | record | rests on |
//! |---|---|
//! | a woven kill | the runs that held its killer: their tests, and the functions that they entered. Where tests share state, also those that can run before or beside its killer |
//! | the run in which a Rust killer hung by itself, which is then left out | the killer's text, the functions that it entered, and the mutant's own |
//! | any other woven verdict | every test of the mutant's plan, and the functions that they entered |
//! | one green run of a survivor, which is then left out | its tests, the functions that they entered, and the mutant's own |
//! | that a Rust killer is green time after time with no mutant | the test, and the functions that it enters |
//! | what the baseline has measured of a Rust test by itself | the test, and the functions that it enters, as they are woven |
//! | the program of a doctest | the functions that it enters, as they are woven, and the code that decides whether it compiles |
//! | a refusal of Rust's compiler | those that hold the edit or its error: its cut sets apart only what no other code can notice |
//! | a verdict of a reference engine, or of a finished run | nothing is set apart, so all the code |

mod measurements;
#[cfg(test)]
mod tests;

use std::collections::{BTreeSet, HashMap, HashSet};
use std::sync::Mutex;

use camino::{Utf8Path, Utf8PathBuf};
use redden_model::{
    EngineKind, Finding, Judgement, Kill, Mutant, MutantId, Recheck, Test, TestName, Verdict,
};
use redden_weave::{Blamed, Place, Slots, Weave};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

pub(crate) use self::measurements::{Measurements, Traced};
use super::journal::{self, Journal};
use super::pieces::{Anchor, PieceKey, Pieces, TestKey};
use super::{NamedInputs, Overturned, digest};
use crate::error::Result;
use crate::judge::{
    self, Batch, Decision, LastKill, Plan, Run, SlowEnd, SlowRed, TestList, Unit, lead_up,
    with_earlier_tests,
};
use crate::parallel::locked;
use crate::{Detail, Options};

/// The key of a finished run's baseline, among those of its mutants.
const BASELINE: &str = "baseline";
/// The key of a weave's slots, and the name of their journal.
const SLOTS: &str = "woven-slots";

/// A job's way to the records of earlier jobs that had the same inputs.
#[derive(Clone, Copy)]
pub(crate) struct Reuse<'a> {
    pub(crate) cache_folder: &'a Utf8Path,
    pub(crate) inputs: &'a NamedInputs,
    /// Tests may take another path with stand-ins, which only the baseline shows. So a journal rests
    /// on those that the job has when it is opened.
    pub(crate) stand_ins: &'a Mutex<Vec<Utf8PathBuf>>,
    pub(crate) options: &'a Options,
}

impl Reuse<'_> {
    /// The records that rest on all but what the cut has set apart. With `--fresh` there are none.
    fn journal<T>(&self, name: &str, cut: &Pieces) -> Result<Journal<T>>
    where
        T: Serialize + DeserializeOwned,
    {
        let stand_ins = format!("{:?}", *locked(self.stand_ins));
        let rest = digest([&self.inputs.digest_without(&cut.files), &stand_ins, &cut.rest]);
        // Only the latest journals of a folder are kept, so the parts of one job must not share one.
        let folder = self.cache_folder.join(name).join(self.inputs.digest_of_kind());
        Ok(Journal::open(&folder, &rest, self.options.fresh)?)
    }

    /// The verdicts of one engine, which answer once its baseline has run.
    pub(crate) fn verdicts(&self, name: &str, pieces: Pieces) -> Result<Verdicts> {
        Ok(Verdicts {
            journal: self.journal(name, &pieces)?,
            steady_tests: self.journal(&format!("{name}-steady-tests"), &pieces)?,
            outdated: HashMap::new(),
            withdrawn: Mutex::default(),
            tests: pieces.tests.values().copied().collect(),
            wants_all_killers: self.options.detail >= Detail::Matrix,
            pieces,
        })
    }

    /// As [`Self::verdicts`]. Where no job has had these inputs, the last one that had others still
    /// tells which tests to run first.
    pub(crate) fn verdicts_with_leads(&self, name: &str, pieces: Pieces) -> Result<Verdicts> {
        let mut verdicts = self.verdicts(name, pieces)?;
        if verdicts.is_empty() && !self.options.fresh {
            verdicts.outdated = verdicts.journal.of_other_inputs()?;
        }
        Ok(verdicts)
    }

    /// They answer with no plain build, and outlast most edits.
    pub(crate) fn refusals(&self, interfaces: Pieces) -> Result<Refusals> {
        let hidden = interfaces.hidden_parts.values().flatten();
        Ok(Refusals {
            journal: self.journal("plain-refusals", &interfaces)?,
            hidden_today: hidden.map(|(_, digest)| digest.clone()).collect(),
            interfaces,
        })
    }

    /// What is known of each library's doctests, by its root file.
    pub(crate) fn doctests<T>(&self, interfaces: &Pieces) -> Result<Journal<T>>
    where
        T: Serialize + DeserializeOwned,
    {
        self.journal("woven-doctests", interfaces)
    }

    /// Gives a weave the slots of the last one that was built in this copy, whatever has changed.
    pub(crate) fn keep_slots(&self, weave: &mut Weave<'_>, copy: &Utf8Path) -> Result<()> {
        let folder = self.cache_folder.join(SLOTS);
        let name = digest(copy.file_name());
        let journal = Journal::<Slots>::open(&folder, &name, self.options.fresh)?;
        if let Some(earlier) = journal.get(SLOTS) {
            weave.keep_slots(earlier);
        }
        Ok(journal.put(SLOTS, &weave.lasting_slots())?)
    }

    /// Takes out of a weave what the compiler has refused before, so that it costs no round again.
    pub(crate) fn recall_blame(&self, weave: &mut Weave<'_>, interfaces: &Pieces) -> Result<Blame> {
        let journal = self.journal("woven-refusals", interfaces)?;
        if !journal.is_empty() {
            weave.recall_blame(|key| journal.get(&digest(key)));
        }
        Ok(Blame(journal))
    }

    /// The verdicts that answer before any build. Unless the inputs name the programs that run the
    /// tests there are none, since only a baseline then shows that the tests are still green.
    pub(crate) fn finished_run(&self, uncut: &Pieces) -> Result<Option<FinishedRun>> {
        if !self.inputs.names_the_toolchain() {
            return Ok(None);
        }
        Ok(Some(FinishedRun {
            journal: self.journal("finished-runs", uncut)?,
            // To recheck a verdict takes the baseline that it came from.
            needs_a_baseline: self.options.recheck == Recheck::All,
        }))
    }
}

/// Another try may settle an inconclusive mutant, so that verdict never stands.
fn can_stand(verdict: &Verdict) -> bool {
    !matches!(verdict, Verdict::Inconclusive { .. })
}

/// The switches that the compiler has refused.
pub(crate) struct Blame(Journal<Blamed>);

impl Blame {
    /// Of a weave that has compiled.
    pub(crate) fn remember(&self, weave: &Weave<'_>) -> Result<()> {
        for (key, blamed) in weave.lasting_blame() {
            self.0.put(&digest(key), &blamed)?;
        }
        Ok(())
    }
}

/// The plain edits that the compiler has refused.
pub(crate) struct Refusals {
    journal: Journal<Refusal>,
    interfaces: Pieces,
    /// The digests of all their hidden parts.
    hidden_today: HashSet<String>,
}

#[derive(Serialize, Deserialize)]
struct Refusal {
    verdict: Verdict,
    /// The digests of the hidden parts that it rests on.
    parts: BTreeSet<String>,
}

impl Refusals {
    pub(crate) fn recall(&self, mutant: &Mutant) -> Option<&Verdict> {
        let Refusal { verdict, parts } = self.journal.get(&journal::key(mutant))?;
        parts.iter().all(|part| self.hidden_today.contains(part)).then_some(verdict)
    }

    /// For an edit that is refused whatever is in the tests and hidden bodies that hold none of the
    /// `places`, which are in the unedited text.
    pub(crate) fn remember(
        &self,
        mutant: &Mutant,
        verdict: &Verdict,
        places: &[Place],
    ) -> Result<()> {
        let mut parts = BTreeSet::new();
        for Place { file, span } in places {
            let hidden = self.interfaces.hidden_parts.get(file).into_iter().flatten();
            let touched = hidden.filter(|(it, _)| it.start <= span.end && span.start <= it.end);
            parts.extend(touched.map(|(_, digest)| digest.clone()));
        }
        Ok(self.journal.put(&journal::key(mutant), &Refusal { verdict: verdict.clone(), parts })?)
    }
}

pub(crate) struct FinishedRun {
    journal: Journal<Finished>,
    needs_a_baseline: bool,
}

#[derive(Serialize, Deserialize)]
enum Finished {
    Mutant(Judgement),
    Baseline(Vec<Test>, Vec<Finding>),
}

impl FinishedRun {
    /// What the run has found with no mutant. Without that, none of its verdicts may be used.
    pub(crate) fn baseline(&self) -> Option<(&[Test], &[Finding])> {
        match self.journal.get(BASELINE)? {
            Finished::Baseline(tests, findings) if !self.needs_a_baseline => {
                Some((tests, findings))
            }
            _ => None,
        }
    }

    pub(crate) fn recall(&self, mutant: &Mutant, overturned: &Overturned) -> Option<&Judgement> {
        let judgement = self.stored(mutant)?;
        // Another command, with journals of its own, may have overturned it since.
        let is_overturned = overturned.holds(mutant);
        // A run with no recheck has not tried the test that kills it by chance.
        let may_be_killed =
            judgement.verdict.is_survivor() && overturned.lucky_killer(mutant).is_some();
        let is_doubted =
            judgement.engine == Some(EngineKind::Woven) && (is_overturned || may_be_killed);
        (can_stand(&judgement.verdict) && !is_doubted).then_some(judgement)
    }

    fn stored(&self, mutant: &Mutant) -> Option<&Judgement> {
        match self.journal.get(&journal::key(mutant))? {
            Finished::Mutant(judgement) => Some(judgement),
            Finished::Baseline(..) => None,
        }
    }

    pub(crate) fn remember(&self, mutant: &Mutant, judgement: &Judgement) -> Result<()> {
        if self.stored(mutant) != Some(judgement) {
            self.journal.put(&journal::key(mutant), &Finished::Mutant(judgement.clone()))?;
        }
        Ok(())
    }

    /// Call it last: it marks the run as finished.
    pub(crate) fn remember_baseline(&self, tests: &[Test], findings: &[Finding]) -> Result<()> {
        Ok(self.journal.put(BASELINE, &Finished::Baseline(tests.to_vec(), findings.to_vec()))?)
    }
}

pub(crate) struct Verdicts {
    journal: Journal<Record>,
    /// By their keys, on how many workers at once killers have always been green with no mutant.
    steady_tests: Journal<usize>,
    /// Records that rest on other inputs. They tell which tests come first, and a red at the same
    /// place as in one of them needs no second run.
    outdated: HashMap<String, Record>,
    /// The mutants whose verdicts this job has taken back.
    withdrawn: Mutex<HashSet<MutantId>>,
    pieces: Pieces,
    /// The keys of today's tests.
    tests: HashSet<TestKey>,
    wants_all_killers: bool,
}

#[derive(Debug, PartialEq)]
pub(crate) enum Recalled {
    Verdict(Verdict),
    /// There is none that still stands, for this reason.
    Miss(&'static str),
}

#[derive(Serialize, Deserialize)]
struct Record {
    verdict: Verdict,
    /// The mutant's own code and the places of its kills come first, with no test. Then each run
    /// that the verdict rests on has one.
    bases: Vec<Basis>,
    /// Where each kill's location is.
    anchors: Vec<Option<Anchor>>,
    /// For each killer that is a doctest, its place among those of its item.
    #[serde(default)]
    doctest_ordinals: Vec<Option<usize>>,
    /// The tests that seemed to hang before its killer was red.
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    set_aside: BTreeSet<TestName>,
    /// The run that proves a slow kill. Its basis has the key of the killer's text alone.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    slow_red: Option<(Basis, SlowEnd)>,
}

/// Some tests, and the functions that they have entered with the mutant.
#[derive(PartialEq, Serialize, Deserialize)]
struct Basis {
    tests: Vec<TestKey>,
    functions: BTreeSet<PieceKey>,
    /// Of the functions' code.
    digest: String,
}

impl Verdicts {
    /// From now on the mutant's verdict is not recalled, since it rests on a red that proves nothing.
    pub(crate) fn withdraw(&self, mutant: &Mutant) {
        locked(&self.withdrawn).insert(mutant.id.clone());
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.journal.is_empty()
    }

    /// Whether it has any verdict on the mutant, standing or not.
    pub(crate) fn holds(&self, mutant: &Mutant) -> bool {
        self.journal.get(&journal::key(mutant)).is_some()
    }

    pub(crate) fn recall(&self, mutant: &Mutant, plan: &Plan<'_>) -> Recalled {
        if plan.batches.is_empty() {
            return Recalled::Miss("no test is run for it, so it costs nothing");
        }
        if locked(&self.withdrawn).contains(&mutant.id) {
            return Recalled::Miss("it has been withdrawn");
        }
        let Some(record) = self.journal.get(&journal::key(mutant)) else {
            return Recalled::Miss("it is new, or something outside function bodies has changed");
        };
        if !can_stand(&record.verdict) {
            return Recalled::Miss("it was inconclusive");
        }
        if self.pieces.files.is_empty() {
            return Recalled::Verdict(record.verdict.clone());
        }
        if let Some(reason) = self.what_has_changed(record, plan) {
            return Recalled::Miss(reason);
        }
        Recalled::Verdict(match &record.verdict {
            Verdict::Survived { .. } => plan.survival.clone(),
            Verdict::KilledByTest { cause, .. } => {
                let kills = self.renamed_kills(record).into_iter().zip(&record.anchors);
                let killed_by = kills.map(|(kill, anchor)| self.moved(&kill, *anchor)).collect();
                Verdict::KilledByTest { cause: *cause, killed_by }
            }
            other => other.clone(),
        })
    }

    fn what_has_changed(&self, record: &Record, plan: &Plan<'_>) -> Option<&'static str> {
        if record.bases.is_empty() || !record.bases.iter().all(|it| self.is_unchanged(it)) {
            return Some("a function that its tests ran has changed");
        }
        let kills = &self.renamed_kills(record)[..];
        let were_run = HashSet::<_>::from_iter(record.bases.iter().flat_map(|it| &it.tests));
        let has_its_killers = kills.iter().all(|kill| self.pieces.test_names.contains(&kill.test))
            && were_run.iter().all(|test| self.tests.contains(test));
        if !kills.is_empty() && !has_its_killers {
            return Some("its killer has changed, or is gone");
        }
        // A new test may kill a survivor, and belongs in a full list of killers.
        let up_to_killer;
        let must_have_run = match record.verdict {
            Verdict::Survived { .. } => &plan.batches[..],
            Verdict::KilledByTest { .. } if self.wants_all_killers => {
                &plan.batches[..plan.reaching]
            }
            // A new test before the killer, in the same process, may leave state that makes it green.
            Verdict::KilledByTest { .. } if !is_slow_to_repeat(&record.verdict) => {
                let up_to = |kill| lead_up(plan.tests, &plan.batches, kill, &record.set_aside);
                up_to_killer = kills.first().and_then(up_to);
                up_to_killer.as_slice()
            }
            _ => &[],
        };
        let earlier = tests_up_to_killers(plan.tests, &plan.batches, kills);
        let has_run = |batch| {
            let tests = self.pieces.tests_of(batch);
            tests.is_some_and(|tests| tests.iter().all(|test| were_run.contains(test)))
        };
        let have_all_run = must_have_run.iter().chain(&earlier).all(has_run);
        (!have_all_run).then_some("a test of its plan is new, or has changed")
    }

    fn is_unchanged(&self, basis: &Basis) -> bool {
        self.digest_of(&basis.functions).as_ref() == Some(&basis.digest)
    }

    /// Whether the mutant is new, or the function that holds it has changed.
    pub(crate) fn is_in_edited_code(&self, mutant: &Mutant) -> bool {
        let record = self.journal.get(&journal::key(mutant));
        record.and_then(|it| it.bases.first()).is_none_or(|own| !self.is_unchanged(own))
    }

    /// What an earlier job has found, unless this one has taken it back.
    fn record_of(&self, mutant: &Mutant) -> Option<&Record> {
        let is_withdrawn = locked(&self.withdrawn).contains(&mutant.id);
        if is_withdrawn { None } else { self.journal.get(&journal::key(mutant)) }
    }

    /// As [`Self::record_of`], whatever inputs that job had.
    fn lead_of(&self, mutant: &Mutant) -> Option<&Record> {
        let is_withdrawn = locked(&self.withdrawn).contains(&mutant.id);
        let outdated = || self.outdated.get(&journal::key(mutant)).filter(|_| !is_withdrawn);
        self.record_of(mutant).or_else(outdated)
    }

    /// Whether it was a survivor when it was last judged.
    pub(crate) fn has_survived(&self, mutant: &Mutant) -> bool {
        self.lead_of(mutant).is_some_and(|record| record.verdict.is_survivor())
    }

    /// For a kill that no longer stands as a whole.
    pub(crate) fn last_kill(&self, mutant: &Mutant, plan: &Plan<'_>) -> Option<LastKill> {
        if self.wants_all_killers {
            return None;
        }
        let record = self.lead_of(mutant)?;
        let [kill] = &self.renamed_kills(record)[..] else { return None };
        let anchor = record.anchors.first().copied().flatten();
        if anchor.is_some_and(|anchor| self.pieces.digest_of(anchor.piece).is_none()) {
            return None;
        }
        let proof = self.record_of(mutant).and_then(|record| record.slow_red.as_ref());
        let slow_red = proof.and_then(|(basis, how)| {
            let batch = lead_up(plan.tests, &plan.batches, kill, &record.set_aside)?;
            let stands = basis.tests == [self.pieces.text_of(&batch)?]
                && self.is_unchanged(basis)
                && !self.is_in_edited_code(mutant);
            let run = Run { batch, sites: self.pieces.entries_of(&basis.functions) };
            stands.then_some(SlowRed { run, how: *how })
        });
        let kill = self.moved(kill, anchor);
        Some(LastKill { kill, set_aside: record.set_aside.clone(), slow_red })
    }

    /// For a survivor whose verdict no longer stands as a whole. Takes the runs that still do out
    /// of its plan, and gives them.
    pub(crate) fn take_green_runs(&self, mutant: &Mutant, plan: &mut Plan<'_>) -> Vec<Run> {
        let record = self.record_of(mutant).filter(|record| record.verdict.is_survivor());
        let Some(record) = record else { return Vec::new() };
        if self.is_in_edited_code(mutant) {
            return Vec::new();
        }
        let mut runs = Vec::new();
        let mut open = Vec::<Batch>::new();
        let reaching = std::mem::take(&mut plan.reaching);
        for (at, batch) in std::mem::take(&mut plan.batches).into_iter().enumerate() {
            let is_last_run = at >= reaching;
            // Its tests have yet to meet each other as they are now.
            let follows_an_open_run =
                is_last_run && open.iter().any(|it| it.binary == batch.binary);
            match self.standing_runs(record, &batch, is_last_run) {
                Some(standing) if !follows_an_open_run => runs.extend(standing),
                _ => {
                    plan.reaching += usize::from(!is_last_run);
                    open.push(batch);
                }
            }
        }
        plan.batches = open;
        runs
    }

    /// The record's runs of this batch. `None` if it has none, or an edit has touched any.
    fn standing_runs(&self, record: &Record, batch: &Batch, is_last_run: bool) -> Option<Vec<Run>> {
        let tests = self.pieces.tests_of(batch)?;
        // A last run also holds the tests of the mutants that have shared it.
        let is_its_run = |basis: &&Basis| {
            basis.tests == tests || is_last_run && tests.iter().all(|it| basis.tests.contains(it))
        };
        // The same tests may also have run beside other mutants, and entered other functions there.
        let bases = Vec::from_iter(record.bases.iter().filter(is_its_run));
        let run = |basis: &&Basis| Run {
            batch: batch.clone(),
            sites: self.pieces.entries_of(&basis.functions),
        };
        let do_all_stand = !bases.is_empty() && bases.iter().all(|basis| self.is_unchanged(basis));
        do_all_stand.then(|| bases.iter().map(run).collect())
    }

    /// Those of the killers that have yet to be seen steady on so many workers, with today's code.
    pub(crate) fn unchecked(
        &self,
        tests: &TestList,
        killers: &BTreeSet<TestName>,
        workers: usize,
    ) -> BTreeSet<TestName> {
        let mut unchecked = killers.clone();
        for (name, key) in self.keys_of(tests, killers) {
            if self.steady_tests.get(&key).is_some_and(|&seen| seen >= workers) {
                unchecked.remove(name);
            }
        }
        unchecked
    }

    /// With no workers, it takes back what was stored of these tests.
    pub(crate) fn remember_steady(
        &self,
        tests: &TestList,
        names: &BTreeSet<TestName>,
        workers: usize,
    ) -> Result<()> {
        for (_, key) in self.keys_of(tests, names) {
            self.steady_tests.put(&key, &workers)?;
        }
        Ok(())
    }

    /// Only the keys of tests that can run by themselves, and only if they change with what those enter.
    fn keys_of<'t>(
        &self,
        tests: &'t TestList,
        names: &BTreeSet<TestName>,
    ) -> Vec<(&'t TestName, String)> {
        if !self.pieces.do_keys_cover_entered_code {
            return Vec::new();
        }
        let mut keys = Vec::new();
        for (id, binary) in tests.binaries().filter(|(_, binary)| binary.is_divisible) {
            for test in binary.test_ids() {
                let name = &binary[test].name;
                let unit = Unit { binary: id, test: Some(test) };
                if names.contains(name)
                    && let Some(key) = self.pieces.tests.get(&unit)
                {
                    keys.push((name, key.to_string()));
                }
            }
        }
        keys
    }

    /// The record's kills, with the names that their doctests have today.
    fn renamed_kills(&self, record: &Record) -> Vec<Kill> {
        let mut kills = record.verdict.kills().to_vec();
        for (kill, ordinal) in kills.iter_mut().zip(&record.doctest_ordinals) {
            if let Some(name) = ordinal.and_then(|it| self.pieces.doctest_today(&kill.test, it)) {
                kill.test = name.clone();
            }
        }
        kills
    }

    /// The kill with the line that its location has today.
    fn moved(&self, kill: &Kill, anchor: Option<Anchor>) -> Kill {
        let mut kill = kill.clone();
        if let (Some(anchor), Some((file, _))) = (anchor, kill.location.rsplit_once(':')) {
            kill.location = format!("{file}:{}", self.pieces.line_of(anchor));
        }
        kill
    }

    pub(crate) fn remember(
        &self,
        mutant: &Mutant,
        tests: &TestList,
        decision: &Decision,
    ) -> Result<()> {
        let anchor = |kill: &Kill| {
            let (file, line) = kill.location.rsplit_once(':')?;
            self.pieces.anchor(file.into(), line.parse().ok()?)
        };
        let anchors = Vec::from_iter(decision.verdict.kills().iter().map(anchor));
        let bases = self.bases_of(mutant, tests, decision, &anchors).unwrap_or_default();
        let slow_red = decision.slow_red.as_ref().and_then(|SlowRed { run, how }| {
            let killer = vec![self.pieces.text_of(&run.batch)?];
            Some((self.basis(killer, self.entered_by(run))?, *how))
        });
        let set_aside = decision.set_aside.clone();
        let kills = decision.verdict.kills().iter();
        let doctest_ordinals =
            kills.map(|kill| self.pieces.ordinal_of_doctest(&kill.test)).collect();
        let verdict = decision.verdict.clone();
        let record = Record { verdict, bases, anchors, doctest_ordinals, set_aside, slow_red };
        Ok(self.journal.put(&journal::key(mutant), &record)?)
    }

    /// `None` if the verdict rests on more than pieces can name.
    fn bases_of(
        &self,
        mutant: &Mutant,
        tests: &TestList,
        decision: &Decision,
        anchors: &[Option<Anchor>],
    ) -> Option<Vec<Basis>> {
        if decision.ran_all_binaries {
            return None;
        }
        let kills = decision.verdict.kills();
        let mut runs = Vec::from_iter(&decision.runs);
        let earlier = tests_up_to_killers(tests, runs.iter().map(|run| &run.batch), kills);
        if !kills.is_empty() && !self.wants_all_killers {
            // The last run is the one that has confirmed the kill.
            let last = runs.pop()?;
            let is_slow = is_slow_to_repeat(&decision.verdict) && earlier.is_empty();
            runs.retain(|run| !is_slow && holds_killer(tests, &run.batch, kills));
            runs.push(last);
        }
        let places = anchors.iter().flatten().map(|anchor| anchor.piece);
        let own = places.chain([self.pieces.holder_of(mutant)?]).collect();
        let mut bases = vec![self.basis(Vec::new(), own)?];
        for run in runs {
            let basis = self.basis(self.pieces.tests_of(&run.batch)?, self.entered_by(run))?;
            if !bases.contains(&basis) {
                bases.push(basis);
            }
        }
        for batch in &earlier {
            bases.push(self.basis(self.pieces.tests_of(batch)?, BTreeSet::new())?);
        }
        Some(bases)
    }

    fn entered_by(&self, run: &Run) -> BTreeSet<PieceKey> {
        run.sites.iter().filter_map(|site| self.pieces.entries.get(site)).copied().collect()
    }

    fn basis(&self, tests: Vec<TestKey>, functions: BTreeSet<PieceKey>) -> Option<Basis> {
        Some(Basis { digest: self.digest_of(&functions)?, tests, functions })
    }

    /// `None` if one of them is gone.
    fn digest_of(&self, functions: &BTreeSet<PieceKey>) -> Option<String> {
        let digests = functions.iter().map(|&function| self.pieces.digest_of(function));
        Some(digest(digests.collect::<Option<Vec<_>>>()?))
    }
}

/// For each binary of these batches whose tests may share state, all its tests up to its last killer.
/// With threads, any may come first.
fn tests_up_to_killers<'b>(
    tests: &TestList,
    batches: impl IntoIterator<Item = &'b Batch>,
    kills: &[Kill],
) -> Vec<Batch> {
    let mut earlier = Vec::new();
    for id in BTreeSet::from_iter(batches.into_iter().map(|batch| batch.binary)) {
        let binary = &tests[id];
        if !binary.shared_state.is_likely() {
            continue;
        }
        let mut killers = binary.test_ids();
        killers.retain(|&test| kills.iter().any(|kill| kill.test == binary[test].name));
        if !killers.is_empty() && !binary.is_divisible {
            earlier.push(Batch::whole(id));
        } else if !killers.is_empty() {
            let last = if binary.has_threads { binary.test_ids() } else { killers };
            earlier.push(with_earlier_tests(&Batch::only(id, last)));
        }
    }
    earlier
}

fn holds_killer(tests: &TestList, batch: &Batch, kills: &[Kill]) -> bool {
    tests.names(batch).any(|name| kills.iter().any(|kill| kill.test == *name))
}

fn is_slow_to_repeat(verdict: &Verdict) -> bool {
    verdict.kills().iter().any(judge::is_slow_to_repeat)
}
