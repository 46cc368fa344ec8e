//! All that is known of one id: its definitions, its tests, its code and their verdicts.

use std::collections::BTreeSet;

use redden_model::{JudgedMutant, TestName};
use redden_mutators::DELETE_GUARD;
use redden_project::Project;

use super::definitions::Definitions;
use super::markdown::Requirement;
use super::ties::{Citation, Citations, Tie, Ties};
use crate::Judged;
use crate::source::code;
use crate::source::markers::Markers;
use crate::wording::some_of;

pub(super) struct Trace<'a> {
    pub(super) id: &'a str,
    /// At least one, each with its place.
    pub(super) definitions: &'a [(Requirement, String)],
    pub(super) citing: &'a [Citation<'a>],
    /// The citing tests that run.
    pub(super) tests: BTreeSet<&'a TestName>,
    pub(super) ties: &'a [Tie<'a>],
    /// The mutants of the tied code.
    tied: Vec<&'a JudgedMutant>,
    pub(super) is_marked: bool,
}

pub(super) enum Status<'a> {
    Uncited,
    /// With the most telling edit that no citing test objects to.
    Unpinned(&'a JudgedMutant),
    Untied,
    PartlyJudged,
    Pinned,
}

pub(super) fn traces<'a>(
    project: &Project,
    definitions: &'a Definitions,
    citations: &'a Citations<'a>,
    ties: &'a Ties<'a>,
    markers: &Markers,
    judged: &'a Judged,
) -> Vec<Trace<'a>> {
    let mut traces = Vec::new();
    for (id, definitions) in definitions {
        let ties = &ties[id.as_str()];
        let is_tied = |entry: &&JudgedMutant| ties.iter().any(|tie| tie.holds(&entry.mutant));
        let tied = Vec::from_iter(judged.entries.iter().filter(is_tied));
        let is_marked = ties.iter().any(|tie| matches!(tie, Tie::Marker(_)))
            || tied.iter().any(|it| markers.is_marked(&it.mutant));
        let citing = citations.get(id).map_or(&[][..], Vec::as_slice);
        let tests = citing
            .iter()
            .flat_map(|(file, item)| code::instances(project, file.path, item, &judged.tests))
            .collect();
        traces.push(Trace { id, definitions, citing, tests, ties, tied, is_marked });
    }
    traces
}

impl Trace<'_> {
    pub(super) fn status(&self) -> Status<'_> {
        let is_measured = self.tied.iter().any(|entry| entry.is_tested());
        if self.citing.is_empty() || is_measured && self.tests.is_empty() {
            return Status::Uncited;
        }
        let breaks = self.tied.iter().filter(|entry| self.is_broken_by(entry));
        if let Some(edit) =
            breaks.min_by_key(|entry| (!entry.is_open(), entry.mutant.mutator != DELETE_GUARD))
        {
            Status::Unpinned(edit)
        } else if !is_measured {
            Status::Untied
        } else if self.tied.iter().any(|entry| code::is_unjudged(entry)) {
            Status::PartlyJudged
        } else {
            Status::Pinned
        }
    }

    /// Its row of the traceability table.
    pub(super) fn row(&self) -> [String; 5] {
        let code: BTreeSet<_> = if self.tied.is_empty() {
            self.ties.iter().map(Tie::place).collect()
        } else {
            self.tied.iter().map(|entry| entry.mutant.function.clone()).collect()
        };
        let tests = some_of(self.citing.iter().map(|(_, item)| &item.path), ", ");
        let status = match self.status() {
            Status::Uncited => "uncited",
            Status::Unpinned(_) => "unpinned",
            Status::Untied => "untied",
            Status::PartlyJudged => "partly judged",
            Status::Pinned => "pinned",
        };
        let statement = self.definitions[0].0.statement.clone();
        [self.id.into(), statement, tests, some_of(code, ", "), status.into()]
    }

    fn is_broken_by(&self, entry: &JudgedMutant) -> bool {
        let is_missed =
            entry.judgement.verdict.kills().iter().all(|kill| !self.tests.contains(&kill.test));
        // An edit that makes a guard fire more often leaves its requirement standing, and other
        // tests object to that. So of what they kill, only the guard's deletion counts.
        let counts = entry.is_open()
            || entry.mutant.mutator == DELETE_GUARD
            || self
                .ties
                .iter()
                .any(|tie| !matches!(tie, Tie::Guard(_)) && tie.holds(&entry.mutant));
        entry.is_tested() && entry.accepted.is_none() && is_missed && counts
    }
}
