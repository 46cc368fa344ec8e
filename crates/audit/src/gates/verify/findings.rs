//! The rules of `verify`.

use std::collections::{BTreeMap, BTreeSet};

use camino::Utf8Path;
use redden_model::{Entry, Finding, MutantId, Severity, SurvivalCause, Verdict, count};
use redden_mutators::Catalog;
use redden_project::Role;

use super::change::Change;
use super::scope::{OLD_BODY, Touched};
use crate::source::code;
use crate::source::markers::Markers;
use crate::source::reach::{NotEntered, Reach};
use crate::wording::{Rule, cited, place, severity, some_of};

const UNREACHED: Rule =
    Rule { name: "invariant-unreached", impact: "Nothing shows that the invariant holds here." };
const UNPINNED: Rule = Rule {
    name: "invariant-unpinned",
    impact: "The changed code can be wrong with every test green.",
};
const UNJUDGED: Rule =
    Rule { name: "invariant-unjudged", impact: "Any of these mutants may be a survivor." };
const KILL_LOST: Rule =
    Rule { name: "kill-lost", impact: "A fault that the tests used to catch now passes." };
const BEHAVIOUR: Rule = Rule {
    name: "invariant-behaviour-changed",
    impact: "A fix and a breach of the invariant look the same from here.",
};
const UNOBSERVED: Rule = Rule {
    name: "change-unobserved",
    impact: "It is a refactoring, or a change that nothing tests.",
};
const CHANGE_UNPINNED: Rule = Rule { name: "change-unpinned", impact: UNPINNED.impact };
const EDITED: Rule =
    Rule { name: "invariant-edited", impact: "What the code promises has changed." };
pub(super) const NOT_AUDITED: Rule =
    Rule { name: "not-audited", impact: "The verdict says nothing about this change." };

pub(crate) const RULES: &[&str] = &[
    UNREACHED.name,
    UNPINNED.name,
    UNJUDGED.name,
    KILL_LOST.name,
    BEHAVIOUR.name,
    UNOBSERVED.name,
    CHANGE_UNPINNED.name,
    EDITED.name,
    NOT_AUDITED.name,
];

/// What was learnt by judging.
pub(super) struct Verdicts<'a> {
    pub(super) entries: &'a [Entry],
    pub(super) reach: &'a Reach,
    /// The survivors that a test killed on the base, and that test.
    pub(super) lost: &'a BTreeMap<MutantId, String>,
}

pub(super) fn findings(
    change: &Change<'_>,
    verdicts: &Verdicts<'_>,
    catalog: &Catalog,
) -> Vec<Finding> {
    let Verdicts { entries, reach, lost } = *verdicts;
    let (before, now) = (&change.sources.old_markers, &change.sources.new_markers);
    let rules = Rules { change, before, now, catalog, entries, reach, lost };
    let mut findings = Vec::new();
    for touched in &change.touched {
        findings.extend(rules.of_function(touched));
    }
    findings.extend(rules.of_lost_kills());
    findings.extend(rules.of_markers(&rules.unmarked()));
    findings.extend(rules.of_unaudited_files());
    findings
}

/// All that a rule may look at.
struct Rules<'a> {
    change: &'a Change<'a>,
    before: &'a Markers,
    now: &'a Markers,
    catalog: &'a Catalog,
    entries: &'a [Entry],
    reach: &'a Reach,
    lost: &'a BTreeMap<MutantId, String>,
}

fn is_unreached(entry: &Entry) -> bool {
    matches!(entry.judgement.verdict, Verdict::Survived { cause: SurvivalCause::Unreached, .. })
}

impl Rules<'_> {
    fn remedy(&self, lead: &Entry) -> String {
        let advice = self.catalog.advice(&lead.mutant.mutator).unwrap_or_default();
        format!("{advice} `cargo redden show {}` has the evidence.", lead.mutant.id).trim().into()
    }

    fn of_function(&self, touched: &Touched<'_>) -> Vec<Finding> {
        let (file, item) = (touched.side.file, touched.side.item);
        let ids = self.now.invariants_on(file.path, item.span);
        let (is_marked, location) = (!ids.is_empty(), file.place_of(item));
        let subject = match is_marked {
            true => format!("`{}` ({})", item.path, some_of(&ids, ", ")),
            false => format!("`{}`", item.path),
        };
        let own = Vec::from_iter(self.entries.iter().filter(|entry| touched.holds(&entry.mutant)));
        let mutants = || own.iter().copied().filter(|entry| entry.mutant.mutator != OLD_BODY);
        let here = (item.path.as_str(), location.as_str());
        let not_entered = self.reach.not_entered(|probe| touched.holds(probe));
        let is_new = |entry: &&Entry| {
            entry.is_open() && !entry.old && !self.lost.contains_key(&entry.mutant.id)
        };
        let mut new = Vec::from_iter(mutants().filter(is_new));
        // The most telling first: a survivor that tests do reach.
        new.sort_by_key(|entry| is_unreached(entry));

        if not_entered == Some(NotEntered::NotBuilt) {
            let message = format!(
                "{subject} is not compiled with these features and cfgs, so no test reaches it."
            );
            let rule = if is_marked { UNREACHED } else { NOT_AUDITED };
            return vec![rule.finding(
                severity(is_marked),
                here,
                message,
                "Run `verify` with the features that build it.",
            )];
        }
        let is_accepted = mutants().any(|entry| entry.accepted.is_some()) && new.is_empty();
        if not_entered == Some(NotEntered::NotCalled)
            && !is_accepted
            && (is_marked || !new.is_empty() || touched.old.is_none() && touched.through.is_empty())
        {
            let rule = if is_marked { UNREACHED } else { CHANGE_UNPINNED };
            let remedy = format!("Add a test that calls `{}` and checks the result.", item.path);
            return vec![rule.finding(
                severity(is_marked),
                here,
                format!("No test reaches {subject}."),
                remedy,
            )];
        }
        let mut findings = Vec::new();
        if let Some(lead) = new.first() {
            let (rule, what) = match (is_marked, is_unreached(lead)) {
                (true, true) => (UNREACHED, "No test reaches the changed lines of"),
                (true, false) => (UNPINNED, "New survivors in"),
                (false, _) => (CHANGE_UNPINNED, "New survivors in"),
            };
            let message =
                format!("{what} {subject}: {}.", some_of(new.iter().map(|it| cited(it)), "; "));
            findings.push(rule.finding(
                severity(is_marked),
                (&item.path, &place(&lead.mutant)),
                message,
                self.remedy(lead),
            ));
        }
        if !is_marked {
            return findings;
        }
        let unjudged = Vec::from_iter(own.iter().filter(|it| code::is_unjudged(it)));
        if !unjudged.is_empty() {
            let causes =
                BTreeSet::from_iter(unjudged.iter().map(|entry| entry.judgement.verdict.words().1));
            let message = format!(
                "There is no verdict on {} of {subject} ({}).",
                count(unjudged.len(), "mutant"),
                some_of(causes, ", ")
            );
            findings.push(UNJUDGED.finding(
                Severity::Blocker,
                here,
                message,
                "Raise the budget or mend the flaky test, and run again.",
            ));
        }
        findings.extend(self.of_old_body(touched, &subject, here));
        findings
    }

    /// For marked code: does any test tell old from new?
    fn of_old_body(
        &self,
        touched: &Touched<'_>,
        subject: &str,
        here: (&str, &str),
    ) -> Option<Finding> {
        let sides = Vec::from_iter(touched.through.iter().chain([&touched.side]));
        let is_own = |entry: &&Entry| {
            sides.iter().any(|side| {
                side.file.path == entry.mutant.file && side.item.body == entry.mutant.span
            })
        };
        let old_bodies = Vec::from_iter(
            self.entries.iter().filter(|entry| entry.mutant.mutator == OLD_BODY).filter(is_own),
        );
        if let Some(kill) =
            old_bodies.iter().find_map(|entry| entry.judgement.verdict.kills().first())
        {
            let (before, now) = (self.before.invariants(), self.now.invariants());
            let mut ids =
                self.now.invariants_on(touched.side.file.path, touched.side.item.span).into_iter();
            let same =
                ids.find(|id| before.get(id).is_some_and(|was| was.keys().eq(now[id].keys())))?;
            let message = format!(
                "`{}` is red on the old code of {subject}, and `{same}` is stated as before.",
                kill.test
            );
            return Some(BEHAVIOUR.finding(
                Severity::Major,
                here,
                message,
                "Read the change against the invariant, and reword that if it no longer holds.",
            ));
        }
        let message = match old_bodies
            .iter()
            .find(|entry| !code::is_unjudged(entry))?
            .judgement
            .verdict
        {
            Verdict::Survived { .. } => {
                format!("{subject} has changed, and every test is also green on its old code.")
            }
            _ => format!(
                "{subject} has changed, and its old body no longer builds, so no test can tell old from new."
            ),
        };
        Some(UNOBSERVED.finding(
            Severity::Major,
            here,
            message,
            "If it is meant to behave differently, add a test that is red on the old code.",
        ))
    }

    /// One for each function that has lost a kill.
    fn of_lost_kills(&self) -> Vec<Finding> {
        let mut by_function = BTreeMap::<_, Vec<&Entry>>::new();
        for entry in self
            .entries
            .iter()
            .filter(|entry| entry.is_open() && self.lost.contains_key(&entry.mutant.id))
        {
            by_function
                .entry((&entry.mutant.file, &entry.mutant.function))
                .or_default()
                .push(entry);
        }
        let finding = |entries: Vec<&Entry>| {
            let (lead, killer) = (&entries[0].mutant, &self.lost[&entries[0].mutant.id]);
            let message = format!(
                "Killed on the base by `{killer}`, and surviving now: {}.",
                some_of(entries.iter().map(|it| cited(it)), "; ")
            );
            let remedy = format!(
                "Restore the check that `{killer}` made. `cargo redden show {}` has the evidence.",
                lead.id
            );
            KILL_LOST.finding(
                severity(self.now.is_marked(lead)),
                (&lead.function, &place(lead)),
                message,
                remedy,
            )
        };
        by_function.into_values().map(finding).collect()
    }

    /// `unmarked` holds the invariants that some code has lost, though they may stand elsewhere.
    fn of_markers(&self, unmarked: &BTreeMap<&str, &str>) -> Vec<Finding> {
        let (before, now, mut findings) =
            (self.before.invariants(), self.now.invariants(), Vec::new());
        let quoted = |statements: &BTreeMap<&str, &str>| {
            some_of(statements.iter().map(|(text, place)| format!("\"{text}\" ({place})")), " and ")
        };
        for &id in &BTreeSet::from_iter(before.keys().chain(now.keys())) {
            let message = match (before.get(id), now.get(id)) {
                (Some(was), None) => format!("`{id}` is removed. It said {}.", quoted(was)),
                (was, Some(is))
                    if is.len() > 1 && !was.is_some_and(|was| was.keys().eq(is.keys())) =>
                {
                    format!("`{id}` is now contradicted: {}.", quoted(is))
                }
                (Some(was), Some(is)) if !was.keys().eq(is.keys()) => {
                    format!("`{id}` is reworded from {} to {}.", quoted(was), quoted(is))
                }
                _ if unmarked.contains_key(id) => {
                    format!("`{id}` is removed from `{}`.", unmarked[id])
                }
                _ => continue,
            };
            let location = now
                .get(id)
                .or(before.get(id))
                .and_then(|it| it.values().next().copied())
                .unwrap_or_default();
            findings.push(EDITED.finding(
                Severity::Major,
                (id, location),
                message,
                "Have someone who relies on the invariant agree to this.",
            ));
        }
        let risks = |markers: &Markers| {
            BTreeMap::from_iter(
                markers
                    .all
                    .iter()
                    .filter(|it| it.id.is_none())
                    .map(|it| (it.statement.clone(), it.location.clone())),
            )
        };
        let kept = risks(self.now);
        for (risk, location) in
            risks(self.before).into_iter().filter(|(risk, _)| !kept.contains_key(risk))
        {
            let message = format!("The risk \"{risk}\" is removed or reworded.");
            findings.push(EDITED.finding(
                Severity::Major,
                ("@risk", &location),
                message,
                "Have someone confirm that the risk is gone.",
            ));
        }
        // A marker that was malformed before this change is listed, and colours nothing.
        findings.extend(self.now.malformed.iter().map(|finding| {
            let is_old = self.before.malformed.iter().any(|old| old.message == finding.message);
            Finding {
                severity: if is_old { Severity::Minor } else { finding.severity },
                ..finding.clone()
            }
        }));
        findings
    }

    /// By invariant, a function that is still there and no longer under it.
    fn unmarked(&self) -> BTreeMap<&str, &str> {
        let mut unmarked = BTreeMap::new();
        for (old, new) in self
            .change
            .pairs
            .iter()
            .filter_map(|pair| pair.old.zip(pair.new))
            .filter(|(_, new)| new.item.is_code())
        {
            let kept = self.now.invariants_on(new.file.path, new.item.span);
            let had = self.before.invariants_on(old.file.path, old.item.span).into_iter();
            unmarked.extend(had.filter(|id| !kept.contains(id)).map(|id| (id, &*new.item.path)));
        }
        unmarked
    }

    /// One for each changed file of code in which nothing was judged.
    fn of_unaudited_files(&self) -> Vec<Finding> {
        let Change { sources, pairs, stray_code, .. } = self.change;
        let tested =
            self.entries.iter().chain(self.reach.probes()).filter(|it| code::is_tested(it));
        let judged: BTreeSet<&Utf8Path> = tested.map(|it| &*it.mutant.file).collect();
        // What is removed has nothing left to judge, and what used it has changed too.
        let changed = pairs.iter().filter(|pair| pair.is_changed).filter_map(|pair| pair.new);
        let changed: BTreeSet<&Utf8Path> =
            changed.filter(|side| !side.item.is_test_code).map(|side| side.file.path).collect();
        let check = |file: &Utf8Path| {
            let source = sources.project.sources.get(file);
            let why = match source.map(|source| source.role) {
                _ if judged.contains(file) => return None,
                Some(Role::Unparsed) if source.is_some_and(|it| it.text.contains("@invariant")) => {
                    return Some(unparsed(file.as_str()));
                }
                Some(Role::Unparsed) => "it cannot be parsed",
                Some(Role::BuildScript) if changed.contains(file) => {
                    "build scripts are not mutated"
                }
                _ if changed.contains(file) => "the tests judged no mutant of what changed in it",
                _ if stray_code.contains(file) => "no target or suite holds it",
                _ => return None,
            };
            let remedy = "Review it by hand. For shell, Python, TypeScript or JavaScript, \
                          add a [[suite]] to redden.toml.";
            Some(NOT_AUDITED.finding(
                Severity::Major,
                (file.as_str(), file.as_str()),
                format!("{file} has changed, and {why}."),
                remedy,
            ))
        };
        sources.revision.changed.keys().filter_map(|file| check(file)).collect()
    }
}

/// For a changed file that does not parse, and that declares an invariant.
fn unparsed(file: &str) -> Finding {
    let message = format!("{file} declares an invariant, and it cannot be parsed.");
    UNJUDGED.finding(
        Severity::Blocker,
        (file, file),
        message,
        "Make it valid, or split it if it is past a limit.",
    )
}
