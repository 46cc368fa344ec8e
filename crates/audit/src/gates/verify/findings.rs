//! The rules of `verify`.

use std::collections::{BTreeMap, BTreeSet};

use camino::Utf8Path;
use redden_model::{
    Finding, JudgedMutant, MutantId, Settlement, Severity, Span, UntriedCause, Verdict, count,
};
use redden_mutators::Catalog;
use redden_project::{Project, Role};
use redden_runner::FOR_ANOTHER_TARGET;
use redden_syntax::Cfg;

use super::change::{Change, Sources, package_with_test_data};
use super::compare::Side;
use super::old_code::{is_of_a_file, is_old_code};
use super::outcome::{self, Outcome, Settlements};
use super::remainder::Remainder;
use super::scope::Touched;
use crate::select::sample;
use crate::source::code;
use crate::source::markers::Markers;
use crate::source::reach::{NotEntered, Reach};
use crate::wording::{Rule, Subject, cited, place, severity, some_of};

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
const UNTESTED: Rule = Rule {
    name: "change-untested",
    impact: "The change can be undone, or be a mistake, with every test green.",
};
pub(super) const EDITED: Rule =
    Rule { name: "invariant-edited", impact: "What the code promises has changed." };
pub(super) const NOT_AUDITED: Rule =
    Rule { name: "not-audited", impact: "The verdict says nothing about this change." };

const BUILD_IT: &str = "Run `verify` with the features that build it.";
const TRY_IT_THERE: &str = "Run `verify` on that target too.";

pub(crate) const RULES: &[&str] = &[
    UNREACHED.name,
    UNPINNED.name,
    UNJUDGED.name,
    KILL_LOST.name,
    BEHAVIOUR.name,
    UNOBSERVED.name,
    CHANGE_UNPINNED.name,
    UNTESTED.name,
    EDITED.name,
    NOT_AUDITED.name,
];

/// All that a rule may look at.
pub(super) struct Rules<'a> {
    pub(super) change: &'a Change<'a>,
    pub(super) before: &'a Markers,
    pub(super) now: &'a Markers,
    pub(super) catalog: &'a Catalog,
    pub(super) entries: &'a [JudgedMutant],
    pub(super) reach: &'a Reach,
    /// The survivors that a test killed on the base, and that test.
    pub(super) lost: &'a BTreeMap<MutantId, String>,
    pub(super) settled: &'a Settlements,
}

impl Rules<'_> {
    pub(super) fn findings(&self) -> Vec<Finding> {
        let mut findings =
            Vec::from_iter(self.change.touched.iter().flat_map(|it| self.of_function(it)));
        findings.extend(self.of_witnesses());
        findings.extend(self.of_lost_kills());
        findings.extend(self.of_markers());
        findings.extend(self.of_unaudited_files());
        findings
    }

    fn remedy(&self, lead: &JudgedMutant) -> String {
        let advice = self.catalog.advice(&lead.mutant.mutator).unwrap_or_default();
        let advice = match lead.is_unreached() {
            true => {
                format!("Add a test that gets to line {}, and check the result.", lead.mutant.line)
            }
            false => advice.into(),
        };
        format!("{advice} `cargo redden show {}` has the evidence.", lead.mutant.id).trim().into()
    }

    /// Its own, and for a constant those of the code that uses it.
    fn invariants_of(&self, touched: &Touched<'_>) -> BTreeSet<&str> {
        let users = self.change.touched.iter().filter(|it| it.uses(touched));
        let sides = users.map(|it| it.side).chain([touched.side]);
        sides.flat_map(|it| self.now.invariants_on(it.file.path, it.item.span)).collect()
    }

    fn of_function(&self, touched: &Touched<'_>) -> Vec<Finding> {
        let file = touched.side.file;
        let item = touched.side.item;
        let ids = self.invariants_of(touched);
        let is_marked = !ids.is_empty();
        let location = file.place_of(item);
        let subject = match is_marked {
            true => format!("`{}` ({})", item.path, some_of(&ids, ", ")),
            false => format!("`{}`", item.path),
        };
        let own = Vec::from_iter(self.entries.iter().filter(|entry| touched.holds(&entry.mutant)));
        let mutants = || own.iter().copied().filter(|entry| !is_old_code(&entry.mutant));
        let here = Subject { reference: item.path.as_str(), location: location.as_str() };
        let not_entered = self.reach.not_entered(|probe| touched.holds(probe));
        let is_new = |entry: &&JudgedMutant| {
            entry.is_open() && !entry.old && !self.lost.contains_key(&entry.mutant.id)
        };
        let mut new = Vec::from_iter(mutants().filter(is_new));
        // The most telling first: a survivor that tests do reach.
        new.sort_by_key(|entry| entry.is_unreached());

        let mut probes = self.reach.probes().iter().filter(|it| touched.holds(&it.mutant));
        if probes.any(is_for_another_target) && self.has_kept_its_cfg(touched) {
            let message = format!("{subject} is compiled only for another target.");
            return vec![NOT_AUDITED.finding(Severity::Minor, here, message, TRY_IT_THERE)];
        }
        if not_entered == Some(NotEntered::NotBuilt) {
            let message = format!(
                "{subject} is not compiled with these features and cfgs, so no test reaches it."
            );
            let rule = if is_marked { UNREACHED } else { NOT_AUDITED };
            return vec![rule.finding(severity(is_marked), here, message, BUILD_IT)];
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
        let is_off = |it: &&JudgedMutant| sample::is_untried(it, UntriedCause::NotBuilt);
        if let Some(off) = mutants().filter(is_off).min_by_key(|it| is_for_another_target(it)) {
            let (severity, why, remedy) = if is_for_another_target(off) {
                (Severity::Minor, "compiled only for another target", TRY_IT_THERE)
            } else {
                (Severity::Major, "not compiled with these features and cfgs", BUILD_IT)
            };
            findings.push(NOT_AUDITED.finding(
                severity,
                Subject { reference: &item.path, location: &place(&off.mutant) },
                format!("A changed part of {subject} is {why}."),
                remedy,
            ));
        }
        if let Some(lead) = new.first() {
            let (rule, what) = match (is_marked, lead.is_unreached()) {
                (true, true) => (UNREACHED, "No test reaches the changed lines of"),
                (true, false) => (UNPINNED, "New survivors in"),
                (false, true) => (CHANGE_UNPINNED, "No test reaches the changed lines of"),
                (false, false) => (CHANGE_UNPINNED, "New survivors in"),
            };
            let message =
                format!("{what} {subject}: {}.", some_of(new.iter().map(|it| cited(it)), "; "));
            findings.push(rule.finding(
                severity(is_marked),
                Subject { reference: &item.path, location: &place(&lead.mutant) },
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
        // A constant is spoken of with the code that uses it.
        if !self.now.invariants_on(file.path, item.span).is_empty() {
            findings.extend(self.of_old_code(touched, &subject, here));
        }
        findings
    }

    /// One for each piece of old code that gives another result, with every test green.
    fn of_witnesses(&self) -> Vec<Finding> {
        let mut found = outcome::witnessed(&self.change.touched, self.entries, self.settled);
        let is_marked = |(entry, touched): &(&JudgedMutant, Option<&Touched<'_>>)| {
            if let Some(touched) = touched {
                return !self.invariants_of(touched).is_empty();
            }
            let mut in_file =
                self.change.touched.iter().filter(|it| it.side.file.path == entry.mutant.file);
            in_file.any(|it| !self.invariants_of(it).is_empty())
        };
        found.sort_by_key(|it| (!is_marked(it), it.1.is_some_and(|it| it.through.is_empty())));
        let mut seen = BTreeSet::new();
        let mut findings = Vec::new();
        for one @ (entry, touched) in found.iter().filter(|it| seen.insert(&it.0.mutant.id)) {
            let Settlement::Witness { test, code, original, mutant } =
                &self.settled[&entry.mutant.id]
            else {
                continue;
            };
            let (name, location) = match touched.map(|it| it.side) {
                Some(Side { file, item }) => (item.path.as_str(), file.place_of(item)),
                None => (entry.mutant.file.as_str(), entry.mutant.file.to_string()),
            };
            let remedy = if test.is_empty() {
                "Mend the new code. If it is meant to fail there, add a test that expects that."
                    .into()
            } else {
                format!(
                    "If the new result is right, apply `witnesses.patch` from the results, which adds `{test}`."
                )
            };
            findings.push(UNTESTED.finding(
                severity(is_marked(one)),
                Subject { reference: name, location: &location },
                format!(
                    "`{name}` behaves differently, and every test is also green on its old code. \
                     `{}` gives `{original}`, and with the old code `{mutant}`.",
                    code.replace('\n', " ")
                ),
                remedy,
            ));
        }
        findings
    }

    /// For marked code: does any test tell old from new?
    fn of_old_code(
        &self,
        touched: &Touched<'_>,
        subject: &str,
        here: Subject<'_>,
    ) -> Option<Finding> {
        let outcome = outcome::of(touched, self.entries, self.settled)?;
        if let Outcome::Red(test) = outcome {
            let before = self.before.invariants();
            let now = self.now.invariants();
            let mut ids =
                self.now.invariants_on(touched.side.file.path, touched.side.item.span).into_iter();
            let same =
                ids.find(|id| before.get(id).is_some_and(|was| was.keys().eq(now[id].keys())))?;
            let message = format!(
                "`{test}` is red on the old code of {subject}, and `{same}` is stated as before."
            );
            return Some(BEHAVIOUR.finding(
                Severity::Major,
                here,
                message,
                "Read the change against the invariant, and reword that if it no longer holds.",
            ));
        }
        let message = match outcome {
            Outcome::Green => {
                format!("{subject} has changed, and every test is also green on its old code.")
            }
            Outcome::Unusable => format!(
                "{subject} has changed, and its old body no longer builds, so no test can tell old from new."
            ),
            Outcome::NotPutBack => {
                format!("{subject} has changed, and its old code cannot be put back.")
            }
            _ => return None,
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
        let mut by_function = BTreeMap::<_, Vec<&JudgedMutant>>::new();
        for entry in self.entries.iter().filter(|entry| self.lost.contains_key(&entry.mutant.id)) {
            by_function
                .entry((&entry.mutant.file, &entry.mutant.function))
                .or_default()
                .push(entry);
        }
        let finding = |entries: Vec<&JudgedMutant>| {
            let lead = &entries[0].mutant;
            let killer = &self.lost[&entries[0].mutant.id];
            let message = format!(
                "Killed on the base by `{killer}`, and surviving now: {}.",
                some_of(entries.iter().map(|it| cited(it)), "; ")
            );
            let remedy = format!(
                "Restore the check that `{killer}` made. `cargo redden show {}` has the evidence.",
                lead.id
            );
            let mut holders = self.change.touched.iter().filter(|it| it.holds(lead));
            let is_marked =
                self.now.is_marked(lead) || holders.any(|it| !self.invariants_of(it).is_empty());
            KILL_LOST.finding(
                severity(is_marked),
                Subject { reference: &lead.function, location: &place(lead) },
                message,
                remedy,
            )
        };
        by_function.into_values().map(finding).collect()
    }

    /// One for each changed file of code in which nothing was judged.
    fn of_unaudited_files(&self) -> Vec<Finding> {
        let Change { sources, stray_code, changed_code: changed, .. } = self.change;
        let tested = self.entries.iter().chain(self.reach.probes()).filter(|it| it.is_tested());
        // That a whole old file is green shows nothing.
        let tested = tested.filter(|it| !is_of_a_file(&it.mutant) || !it.is_open());
        let judged: BTreeSet<&Utf8Path> = tested.map(|it| &*it.mutant.file).collect();
        let check = |file: &Utf8Path| {
            let here = Subject { reference: file.as_str(), location: file.as_str() };
            let unaudited = |severity, message: String, remedy: &str| {
                Some(NOT_AUDITED.finding(severity, here, message, remedy))
            };
            let is_changed_code = changed.contains(file) || stray_code.contains(file);
            if let Some(differences) = &sources.build_differences
                && is_changed_code
                && sources.revision.changed.contains_key(file)
                && sources.may_change_the_build(file)
            {
                return Some(of_a_changed_build(here, differences));
            }
            if is_changed_code && self.is_all_for_another_target(file) {
                let has_its_notes = self.change.touched.iter().any(|it| it.side.file.path == file);
                let message =
                    format!("{file} has changed, and is compiled only for another target.");
                return if has_its_notes {
                    None
                } else {
                    unaudited(Severity::Minor, message, TRY_IT_THERE)
                };
            }
            let source = sources.project.sources.get(file);
            let remainder = self.change.beyond_functions.get(file);
            if let Some(Remainder::Altered(what)) = remainder
                && source.is_none_or(|it| it.role == Role::Product)
                && !self.is_red_for_its_remainder(file)
            {
                let remedy = "Review that part by hand, or commit it apart with a test that is red on the old file.";
                let message = format!("{file} has changed where it has no mutants: {what}.");
                return unaudited(Severity::Major, message, remedy);
            }
            let why = match source.map(|source| source.role) {
                _ if judged.contains(file) && remainder.is_some() => {
                    let message = format!(
                        "A type, an impl or another part of {file} that has no mutants has changed."
                    );
                    return unaudited(Severity::Minor, message, "Review that part by hand.");
                }
                _ if judged.contains(file) => return None,
                Some(Role::Unparsed) if source.is_some_and(|it| it.text.contains("@invariant")) => {
                    let message = format!("{file} declares an invariant, and it cannot be parsed.");
                    let remedy = "Make it valid, or split it if it is past a limit.";
                    return Some(UNJUDGED.finding(Severity::Blocker, here, message, remedy));
                }
                Some(Role::Unparsed) => "it cannot be parsed",
                Some(Role::BuildScript) if changed.contains(file) => {
                    "build scripts are not mutated"
                }
                _ if changed.contains(file) => "the tests judged no mutant of what changed in it",
                _ if stray_code.contains(file)
                    && is_of_a_tool(file)
                    && !sources.is_included(file) =>
                {
                    let message =
                        format!("{file} has changed, and no test runs a tool's settings.");
                    return unaudited(Severity::Minor, message, "Review it by hand.");
                }
                _ if stray_code.contains(file)
                    && package_with_test_data(sources.project, file).is_some()
                    && !sources.is_included(file) =>
                {
                    let message = format!("{file} has changed, and is no part of the product.");
                    return unaudited(Severity::Minor, message, "Review it by hand.");
                }
                _ if stray_code.contains(file) => "no target or suite holds it",
                _ => return None,
            };
            let remedy = match file.extension() {
                Some("bash" | "cjs" | "js" | "jsx" | "mjs" | "py" | "sh" | "ts" | "tsx") | None => {
                    "Review it by hand. For shell, Python, TypeScript or JavaScript, \
                     add a [[suite]] to redden.toml."
                }
                _ => "Review it by hand.",
            };
            unaudited(Severity::Major, format!("{file} has changed, and {why}."), remedy)
        };
        let differing = sources.revision.changed.keys().map(|file| file.as_path());
        let files = differing.chain(self.change.beyond_functions.keys().copied());
        let files = BTreeSet::from_iter(files.chain(sources.new_files.keys().copied()));
        files.into_iter().filter_map(check).collect()
    }

    /// A change that has no mutants puts the whole old file back, so it is among the entries too.
    fn is_all_for_another_target(&self, file: &Utf8Path) -> bool {
        let all = self.entries.iter().chain(self.reach.probes());
        let own = Vec::from_iter(all.filter(|it| it.mutant.file == file));
        let has_every_change = !self.change.beyond_functions.contains_key(file)
            || own.iter().any(|it| is_of_a_file(&it.mutant));
        let mut touched = self.change.touched.iter().filter(|it| it.side.file.path == file);
        let Sources { project, earlier, .. } = self.change.sources;
        let start = Span::new(0, 0);
        let was_so_before = !earlier.sources.contains_key(file)
            || condition_at(earlier, file, start) == condition_at(project, file, start);
        has_every_change
            && was_so_before
            && touched.all(|it| self.has_kept_its_cfg(it))
            && !own.is_empty()
            && own.iter().all(|it| is_for_another_target(it))
    }

    /// Otherwise its old code may have been compiled here, and to take that away changes this build.
    fn has_kept_its_cfg(&self, touched: &Touched<'_>) -> bool {
        let Sources { project, earlier, .. } = self.change.sources;
        let of = |project, side: Side<'_>| condition_at(project, side.file.path, side.item.body);
        touched.old.is_none_or(|old| of(earlier, old) == of(project, touched.side))
    }

    /// Whether a test is red on the whole old file, and no changed function of it can be the cause.
    fn is_red_for_its_remainder(&self, file: &Utf8Path) -> bool {
        let has_changed_code = self.change.touched.iter().any(|it| it.side.file.path == file);
        let mut old_file =
            self.entries.iter().filter(|it| it.mutant.file == file && is_of_a_file(&it.mutant));
        !has_changed_code
            && old_file.any(|it| matches!(outcome::of_edits(&[it], self.settled), Outcome::Red(_)))
    }
}

/// Hidden YAML holds the jobs of CI and the settings of tools, and is no part of the product.
fn is_of_a_tool(file: &Utf8Path) -> bool {
    let is_hidden = file.iter().any(|part| part.starts_with('.') && part != "..");
    is_hidden && matches!(file.extension(), Some("yaml" | "yml"))
}

fn condition_at(project: &Project, file: &Utf8Path, place: Span) -> Option<Cfg> {
    project.sources.get(file)?.outline.condition_at(place)
}

fn is_for_another_target(entry: &JudgedMutant) -> bool {
    matches!(&entry.judgement.verdict, Verdict::Untried { message, .. } if message == FOR_ANOTHER_TARGET)
}

/// For a manifest or a build script.
fn of_a_changed_build(here: Subject<'_>, differences: &BTreeSet<String>) -> Finding {
    let file = here.reference;
    if differences.is_empty() {
        let message = format!(
            "{file} has changed, and with this target, compiler and features the build has not."
        );
        return NOT_AUDITED.finding(
            Severity::Minor,
            here,
            message,
            "Review what it does to other builds.",
        );
    }
    let message = format!("{file} has changed, and so has {}.", some_of(differences, "; "));
    NOT_AUDITED.finding(
        Severity::Major,
        here,
        message,
        "Review by hand what the code does with that.",
    )
}
