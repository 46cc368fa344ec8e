//! Says, from the evidence, why a mutant got its verdict and what to do about a survivor.

use std::cell::OnceCell;
use std::collections::{BTreeMap, BTreeSet};

use camino::Utf8Path;
use redden_model::{
    Entry, Judgement, Kill, Mutant, Report, SiteKind, SurvivalCause, TestKind, TestName, Verdict,
    count,
};

use crate::group::{self, Functions, Group, Scope};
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
        let parts = [
            Some(&self.evidence),
            self.neighbour.as_ref(),
            self.settlement.as_ref(),
            Some(&self.step),
        ];
        let parts: Vec<_> = parts.into_iter().flatten().map(String::as_str).collect();
        parts.join(" ")
    }
}

/// A report, indexed once so that diagnosing every survivor stays linear.
pub(crate) struct Evidence<'a> {
    pub(crate) report: &'a Report,
    pub(crate) groups: Vec<Group<'a>>,
    pub(crate) settlements: Settlements<'a>,
    killed: Functions<'a>,
    targets: BTreeMap<&'a TestName, &'a Utf8Path>,
    /// By the name of a free function, the other functions whose bodies call one of that name.
    callers: OnceCell<BTreeMap<&'a str, BTreeSet<&'a str>>>,
}

impl<'a> Evidence<'a> {
    pub(crate) fn of(report: &'a Report) -> Self {
        let (functions, settlements) = (group::functions(report), report.settlements());
        let mut killed = functions.clone();
        for entries in killed.values_mut() {
            entries.retain(|entry| !entry.judgement.verdict.kills().is_empty());
        }
        let targets = report.tests.iter().map(|test| (&test.name, &*test.target));
        Self {
            report,
            groups: group::ranked(&functions, &settlements),
            settlements,
            killed,
            targets: targets.collect(),
            callers: OnceCell::new(),
        }
    }

    pub(crate) fn source(&self, mutant: &Mutant) -> Option<&'a str> {
        let source = self.report.sources.get(&mutant.file)?;
        (source.get(mutant.span.range())? == mutant.original).then_some(source.as_str())
    }

    pub(crate) fn diagnose(&self, group: &Group<'_>) -> Diagnosis {
        let lead = group.lead();
        let function = quoted(&lead.mutant.function);
        let mut diagnosis = self.survivor(lead);
        match group.scope {
            Scope::WholeBody => {
                diagnosis.step = format!("Assert on what {function} returns or changes.");
            }
            Scope::UnreachedFunction => {
                diagnosis.evidence = format!("No test reaches any mutant of {function}.");
                let callers = self.callers.get_or_init(|| callers(self.report));
                if let Some(callers) = callers.get(&*lead.mutant.function) {
                    diagnosis.evidence +=
                        &format!(" It is called in {}.", listed(callers.iter().copied()));
                }
                diagnosis.step = format!("Add a test that uses {function} and checks the result.");
            }
            Scope::UnreachedLines | Scope::Site => {}
        }
        Diagnosis { step: self.settled_step(lead).unwrap_or(diagnosis.step), ..diagnosis }
    }

    fn settled_step(&self, Entry { mutant, .. }: &Entry) -> Option<String> {
        settled::step(&mutant.id, self.settlements.get(&mutant.id)?)
    }

    pub(crate) fn settlement(&self, entry: &Entry) -> Option<String> {
        settled::sentence(self.settlements.get(&entry.mutant.id)?)
    }

    pub(crate) fn survivor(&self, entry: &Entry) -> Diagnosis {
        Diagnosis {
            evidence: evidence(entry),
            neighbour: self.neighbour(&entry.mutant),
            settlement: self.settlement(entry),
            step: self.settled_step(entry).unwrap_or_else(|| self.step(entry)),
        }
    }

    /// All there is to say about any mutant, as one paragraph.
    pub(crate) fn explain(&self, entry: &Entry) -> String {
        match (group::cause(entry), acceptance(entry)) {
            (Some(_), None) => self.survivor(entry).sentences(),
            (_, Some(acceptance)) => {
                let parts = [Some(evidence(entry)), self.settlement(entry), Some(acceptance)];
                Vec::from_iter(parts.into_iter().flatten()).join(" ")
            }
            (None, None) => evidence(entry),
        }
    }

    pub(crate) fn target(&self, test: &TestName) -> Option<&'a Utf8Path> {
        self.targets.get(test).copied()
    }

    fn step(&self, entry: &Entry) -> String {
        let Entry { mutant, judgement, .. } = entry;
        let advice = self.report.advice.get(&mutant.mutator);
        // The advice for a comparison asks for the very input that a test has already brought.
        let has_input = matches!(
            judgement.verdict,
            Verdict::Survived { cause: SurvivalCause::Unnoticed, closest: Some(_), .. }
        );
        let advice = advice.filter(|_| !has_input).map(|advice| one_line(advice));
        let ask = match group::cause(entry) {
            Some(SurvivalCause::Unreached) => {
                format!("Add a test that gets to line {} and checks the result.", mutant.line)
            }
            _ if SiteKind::of(judgement) == SiteKind::EqualConstant => {
                return "Test a build in which it differs, or accept it if there is none."
                    .to_owned();
            }
            Some(SurvivalCause::Uninfected) => {
                "Add an input for which the edit changes the value.".to_owned()
            }
            Some(SurvivalCause::Unnoticed) => match judgement.reached_by.as_slice() {
                [only] => format!(
                    "Add an assertion to {} on what this value decides.",
                    quoted(only.as_str())
                ),
                _ => "Add an assertion on what this value decides.".to_owned(),
            },
            _ if advice.is_some() => String::new(),
            _ => "Add a test that tells the edit from the original.".to_owned(),
        };
        one_line(&format!("{ask} {}", advice.unwrap_or_default()))
    }

    fn neighbour(&self, mutant: &Mutant) -> Option<String> {
        let killed = self.killed.get(&(&*mutant.file, &*mutant.function))?;
        let at = killed.partition_point(|it| it.mutant.span.start < mutant.span.start);
        let either_side = killed.iter().skip(at.saturating_sub(1)).take(2);
        let nearest =
            either_side.min_by_key(|it| it.mutant.span.start.abs_diff(mutant.span.start))?;
        let kill = &nearest.judgement.verdict.kills()[0];
        let place =
            self.target(&kill.test).filter(|file| !kill.test.as_str().starts_with(file.as_str()));
        let place = place.filter(|&file| TestKind::of(&kill.test, Some(file)) != TestKind::Suite);
        let place = place.map(|file| format!(" in {}", one_line(file.as_str())));
        Some(format!(
            "Its nearest killed neighbour, on line {}, falls to {}{}.",
            nearest.mutant.line,
            quoted(kill.test.as_str()),
            place.unwrap_or_default(),
        ))
    }
}

/// A mutant that replaces a whole body holds that body's text.
fn callers(report: &Report) -> BTreeMap<&str, BTreeSet<&str>> {
    let mut callers = BTreeMap::<_, BTreeSet<_>>::new();
    let mutants = report.mutants.iter().map(|it| &it.mutant).filter(|it| it.replaces_body());
    let bodies = BTreeSet::from_iter(mutants.map(|it| (&it.function, &it.original)));
    for (function, original) in bodies {
        for (at, _) in original.match_indices('(') {
            let before =
                original[..at].trim_end_matches(|it: char| it.is_alphanumeric() || it == '_');
            let name = &original[before.len()..at];
            if !before.ends_with('.') && name != function {
                callers.entry(name).or_default().insert(function.as_str());
            }
        }
    }
    callers
}

/// What was seen, for any verdict.
pub(crate) fn evidence(entry: &Entry) -> String {
    let said = |message: &str| clip(&one_line(message), 300);
    match &entry.judgement.verdict {
        Verdict::Survived { cause, closest, slow_tests_left_out } => {
            let mut text = survival(*cause, &entry.judgement, closest.as_deref());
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

fn survival(cause: SurvivalCause, judgement: &Judgement, closest: Option<&str>) -> String {
    let tests = judgement.reached_by.as_slice();
    let closest = closest.map(|values| format!(", closest at {}", one_line(values)));
    // A doctest is seldom the place for one more case.
    let (doctests, others): (Vec<_>, Vec<_>) =
        tests.iter().partition(|name| TestKind::of(name, None) == TestKind::Doctest);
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
        _ if SiteKind::of(judgement) == SiteKind::EqualConstant => {
            "The constant has the same value with the edit, on this target and with these features."
                .to_owned()
        }
        SurvivalCause::Uninfected => {
            format!("{reached}; the edit gives the same value for every input that they bring.")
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

pub(crate) fn acceptance(entry: &Entry) -> Option<String> {
    let accepted = entry.accepted.as_ref()?;
    let guard = accepted.guard.as_ref();
    let guard = guard.map(|test| format!(", guarded by {}", quoted(test.as_str())));
    let (kind, reason) = (accepted.kind, one_line(&accepted.reason));
    Some(format!("Accepted as {kind}{}: {reason}", guard.unwrap_or_default()))
}

/// The engine that gave the verdict, and why it was not the woven one.
pub(crate) fn engine(Entry { judgement, .. }: &Entry) -> Option<String> {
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

/// One line that names a group.
pub(crate) fn title(group: &Group<'_>) -> String {
    let lead = &group.lead().mutant;
    let survivors = count(group.entries.len(), "survivor");
    let function = quoted(&lead.function);
    match group.scope {
        Scope::WholeBody => format!("the whole body of {function} can be replaced ({survivors})"),
        Scope::UnreachedFunction => format!("no test reaches {function} ({survivors})"),
        _ if group.entries.len() == 1 => description(lead),
        Scope::UnreachedLines | Scope::Site => {
            format!("{}, and {} more", description(lead), group.entries.len() - 1)
        }
    }
}
