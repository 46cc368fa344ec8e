//! Says, from the evidence, why a mutant got its verdict and what to do about a survivor.

use std::collections::{BTreeMap, HashMap};

use camino::Utf8Path;
use redden_gaps::{Gap, Missing};
use redden_model::{
    JudgedMutant, Kill, Mutant, MutantId, Report, SurvivalCause, Test, TestKind, TestName, Verdict,
};

use crate::advice;
use crate::neighbours::Neighbours;
use crate::settled::{self, Settlements};
use crate::text::{clip, one_line, quoted};

/// Why a survivor lived, and the test to write.
pub(crate) struct Diagnosis {
    pub(crate) evidence: String,
    /// Who kills the nearest mutant: the test to start from.
    pub(crate) neighbour: Option<String>,
    /// What `settle` has found.
    pub(crate) settlement: Option<String>,
    pub(crate) step: String,
}

impl Diagnosis {
    pub(crate) fn sentences(&self) -> String {
        let parts = [&self.evidence].into_iter().chain(&self.neighbour).chain(&self.settlement);
        Vec::from_iter(parts.chain([&self.step]).map(String::as_str)).join(" ")
    }
}

/// A report, indexed once so that diagnosing every survivor stays linear.
pub(crate) struct Evidence<'a> {
    pub(crate) report: &'a Report,
    /// The most pressing first.
    pub(crate) gaps: Vec<Gap<'a>>,
    pub(crate) settlements: Settlements<'a>,
    gap_of: HashMap<&'a MutantId, usize>,
    neighbours: Neighbours<'a>,
    tests: BTreeMap<&'a TestName, &'a Test>,
}

impl<'a> Evidence<'a> {
    pub(crate) fn of(report: &'a Report) -> Self {
        let gaps = redden_gaps::gaps(report);
        let mut gap_of = HashMap::new();
        for (at, gap) in gaps.iter().enumerate() {
            gap_of.extend(gap.entries.iter().map(|it| (&it.mutant.id, at)));
        }
        Self {
            report,
            gaps,
            settlements: report.settlements(),
            gap_of,
            neighbours: Neighbours::of(report),
            tests: report.tests.iter().map(|test| (&test.name, test)).collect(),
        }
    }

    pub(crate) fn gap_of(&self, entry: &JudgedMutant) -> Option<&Gap<'a>> {
        self.gap_of.get(&entry.mutant.id).map(|&at| &self.gaps[at])
    }

    pub(crate) fn source(&self, mutant: &Mutant) -> Option<&'a str> {
        let source = self.report.sources.get(&mutant.file)?;
        (source.get(mutant.span.range())? == mutant.original).then_some(source.as_str())
    }

    pub(crate) fn diagnose(&self, gap: &Gap<'_>) -> Diagnosis {
        let mut diagnosis = self.survivor(gap.lead());
        if gap.missing == Missing::Use {
            diagnosis.evidence = format!("No test reaches any mutant of {}.", quoted(&gap.item));
        }
        diagnosis
    }

    pub(crate) fn settlement(&self, entry: &JudgedMutant) -> Option<String> {
        self.settlements.get(&entry.mutant.id).map(settled::sentence)
    }

    pub(crate) fn survivor(&self, entry: &JudgedMutant) -> Diagnosis {
        let id = &entry.mutant.id;
        let settled_step = self.settlements.get(id).and_then(|it| settled::step(id, it));
        Diagnosis {
            evidence: self.what_was_seen(entry),
            neighbour: self.neighbour(&entry.mutant),
            settlement: self.settlement(entry),
            step: settled_step.unwrap_or_else(|| match self.gap_of(entry) {
                Some(gap) => advice::step(self.report, gap, entry),
                None => "Add a test that tells the edit from the original.".into(),
            }),
        }
    }

    /// All there is to say about any mutant, as one paragraph.
    pub(crate) fn explain(&self, entry: &JudgedMutant) -> String {
        match (entry.survival_cause(), acceptance(entry)) {
            (Some(_), None) => self.survivor(entry).sentences(),
            (_, Some(acceptance)) => {
                let parts =
                    [Some(self.what_was_seen(entry)), self.settlement(entry), Some(acceptance)];
                Vec::from_iter(parts.into_iter().flatten()).join(" ")
            }
            (None, None) => self.what_was_seen(entry),
        }
    }

    pub(crate) fn target(&self, test: &TestName) -> Option<&'a Utf8Path> {
        self.tests.get(test).map(|test| &*test.target)
    }

    fn kind(&self, test: &TestName) -> Option<TestKind> {
        self.tests.get(test).map(|test| test.kind)
    }

    fn neighbour(&self, mutant: &Mutant) -> Option<String> {
        let (nearest, kill) = self.neighbours.nearest(mutant)?;
        let is_of_a_suite = self.kind(&kill.test) == Some(TestKind::Suite);
        let adds_to_the_name =
            |file: &&Utf8Path| !is_of_a_suite && !kill.test.as_str().starts_with(file.as_str());
        let place = self.target(&kill.test).filter(adds_to_the_name);
        let place = place.map(|file| format!(" in {}", one_line(file.as_str())));
        Some(format!(
            "A neighbour on line {} falls to {}{}.",
            nearest.mutant.line,
            quoted(kill.test.as_str()),
            place.unwrap_or_default(),
        ))
    }

    /// For any verdict.
    pub(crate) fn what_was_seen(&self, entry: &JudgedMutant) -> String {
        let said = |message: &str| clip(&one_line(message), 300);
        match &entry.judgement.verdict {
            Verdict::Survived { cause, closest, slow_tests_left_out, .. } => {
                let mut text = self.survival(*cause, entry, closest.as_deref());
                if *slow_tests_left_out {
                    text += " Slow tests that do not reach it were left out.";
                }
                text
            }
            Verdict::KilledByTest { killed_by, .. } => {
                let tests = listed(killed_by.iter().map(|kill| kill.test.as_str()));
                let seen = killed_by.first().map(failure).unwrap_or_default();
                format!("Killed by {tests}: {}", said(&seen))
            }
            Verdict::KilledByCompiler { code, message, .. } => {
                format!("It does not compile: {}", said(&format!("{code} {message}")))
            }
            Verdict::Rejected { message, .. } => format!("Never built: {}", said(message)),
            Verdict::Inconclusive { message, .. } => format!("It shows nothing: {}", said(message)),
            Verdict::Untried { message, .. } => format!("Not tried: {}", said(message)),
        }
    }

    fn survival(
        &self,
        cause: SurvivalCause,
        entry: &JudgedMutant,
        closest: Option<&str>,
    ) -> String {
        let tests = entry.judgement.reached_by.as_slice();
        let closest = closest.map(|values| format!(", closest at {}", one_line(values)));
        // A doctest is seldom the place for one more case.
        let (doctests, others): (Vec<_>, Vec<_>) =
            tests.iter().partition(|name| self.kind(name) == Some(TestKind::Doctest));
        let reached = match tests {
            [] => "Tests ran".to_owned(),
            _ => format!(
                "Reached by {}{}",
                listed([others, doctests].concat().into_iter().map(TestName::as_str)),
                closest.unwrap_or_default()
            ),
        };
        match cause {
            SurvivalCause::Unreached => "No test reaches it.".to_owned(),
            _ if entry.is_equal_constant() => {
                "The constant has the same value with the edit, on this target and with these \
                 features."
                    .to_owned()
            }
            SurvivalCause::Uninfected => {
                format!("{reached}; the edit gives the same value for every input that they bring.")
            }
            SurvivalCause::Unnoticed if tests.is_empty() => {
                "The edit gives the constant another value, and no test objects.".to_owned()
            }
            SurvivalCause::Unnoticed => {
                format!("{reached}; the edit changes the value, and no test objects.")
            }
            SurvivalCause::Reached if tests.is_empty() => {
                "The tests stay green; which of them reach it was not measured.".to_owned()
            }
            SurvivalCause::Reached => format!("{reached}; every test stays green."),
        }
    }
}

/// `` `a` ``, `` `a` and `b` ``, `` `a`, `b` and 3 more ``.
fn listed<'a>(names: impl ExactSizeIterator<Item = &'a str>) -> String {
    let more = names.len().saturating_sub(2);
    let named: Vec<_> = names.take(2).map(quoted).collect();
    match more {
        0 => named.join(" and "),
        _ => format!("{} and {more} more", named.join(", ")),
    }
}

/// How one test went red.
pub(crate) fn failure(kill: &Kill) -> String {
    match kill.location.as_str() {
        "" => format!("{}: {}", kill.cause, kill.message),
        location => format!("{} at {location}: {}", kill.cause, kill.message),
    }
}

pub(crate) fn acceptance(entry: &JudgedMutant) -> Option<String> {
    let accepted = entry.accepted.as_ref()?;
    let guard = accepted.guard.as_ref();
    let guard = guard.map(|test| format!(", guarded by {}", quoted(test.as_str())));
    let kind = accepted.kind;
    let reason = one_line(&accepted.reason);
    Some(format!("Accepted as {kind}{}: {reason}", guard.unwrap_or_default()))
}

/// The engine that gave the verdict, and why it was not the woven one.
pub(crate) fn engine(JudgedMutant { judgement, .. }: &JudgedMutant) -> Option<String> {
    let engine = judgement.engine?;
    Some(match &judgement.handed_over {
        Some(reason) => format!("{engine} ({})", one_line(reason)),
        None => engine.to_string(),
    })
}

/// The mutant's name without the place that opens it.
pub(crate) fn description(mutant: &Mutant) -> String {
    let place = format!("{}:{}:{}: ", mutant.file, mutant.line, mutant.column);
    clip(&one_line(mutant.name.strip_prefix(&place).unwrap_or(&mutant.name)), 200)
}
