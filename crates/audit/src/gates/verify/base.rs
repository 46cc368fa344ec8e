//! Asks the base revision: what did the changed tests kill, and what survived there already?

use std::collections::{BTreeMap, BTreeSet, HashMap};

use camino::Utf8Path;
use redden_model::{JudgedMutant, MutantId, Recheck, UntriedCause, Verdict};
use redden_mutators::Candidate;
use redden_project::Project;
use redden_runner::Detail;

use super::base_mutants::base_mutants;
use super::compare::Pair;
use super::scope::Weakened;
use crate::judge::{judge_in, options_for};
use crate::select::discover::{product_files, propose};
use crate::select::sample::is_untried;
use crate::{Audit, Error, Judged};

pub(super) struct Base<'a> {
    audit: &'a Audit<'a>,
    project: &'a Project,
    /// By the id of a mutant of the working tree, the same mutant on the base.
    mutants: HashMap<MutantId, Candidate>,
    /// Its tests are red or it does not build, so that nothing is known to be old.
    pub(super) is_red: bool,
    pub(super) is_interrupted: bool,
}

impl<'a> Base<'a> {
    /// `candidates` are all those of some files of the working tree.
    pub(super) fn new(
        audit: &'a Audit<'a>,
        project: &'a Project,
        pairs: &[Pair<'_>],
        candidates: &[Candidate],
    ) -> Result<Self, Error> {
        let paired = pairs.iter().filter_map(|pair| Some(pair.old?.file.path));
        let wanted: BTreeSet<&Utf8Path> =
            paired.chain(candidates.iter().map(|it| &*it.mutant.file)).collect();
        let files =
            Vec::from_iter(product_files(project).into_iter().filter(|file| wanted.contains(file)));
        let earlier = propose(&audit.catalog, project, &files)?.candidates;
        let mutants = base_mutants(pairs, &earlier, candidates)
            .into_iter()
            .map(|(id, on_base)| (id, on_base.clone()))
            .collect();
        Ok(Self { audit, project, mutants, is_red: false, is_interrupted: false })
    }

    /// The verdicts of these mutants on the base, under the tests that `filters` match.
    fn judge<'i>(
        &mut self,
        ids: impl Iterator<Item = &'i MutantId>,
        filters: &BTreeSet<String>,
        detail: Detail,
    ) -> Result<HashMap<MutantId, Verdict>, Error> {
        let known = if self.is_red {
            Vec::new()
        } else {
            Vec::from_iter(ids.filter_map(|id| self.mutants.get_key_value(id)))
        };
        let distinct =
            BTreeMap::from_iter(known.iter().map(|&(_, on_base)| (&on_base.mutant.id, on_base)));
        let mut options = options_for(self.audit, detail);
        if detail == Detail::SteadyKills {
            // A recheck would bring the kills by chance back.
            options.recheck = Recheck::OFF;
        }
        if !filters.is_empty() {
            options.test_args =
                std::iter::once("--".into()).chain(filters.iter().cloned()).collect();
        }
        match judge_in(self.audit, self.project, distinct.into_values().cloned().collect(), options)
        {
            Ok(judged) => {
                self.is_interrupted |= judged.interrupted;
                let verdicts: HashMap<_, _> = judged
                    .entries
                    .into_iter()
                    .map(|it| (it.mutant.id, it.judgement.verdict))
                    .collect();
                Ok(known
                    .into_iter()
                    .map(|(id, on_base)| (id.clone(), verdicts[&on_base.mutant.id].clone()))
                    .collect())
            }
            Err(Error::Runner(redden_runner::Error::Red(_))) => {
                let ids = Vec::from_iter(known.into_iter().map(|(id, _)| id.clone()));
                // A test may be red only for want of the others.
                self.is_red = filters.is_empty();
                self.judge(ids.iter().collect::<Vec<_>>().into_iter(), &BTreeSet::new(), detail)
            }
            Err(error) => Err(error),
        }
    }

    /// Those of the candidates that may have lost their killer.
    pub(super) fn exposed(
        &mut self,
        weakened: &Weakened,
        candidates: &[Candidate],
    ) -> Result<BTreeSet<MutantId>, Error> {
        let ids = candidates.iter().filter(|it| it.verdict.is_none()).map(|it| &it.mutant.id);
        let mut targets = self.project.packages.iter().flat_map(|package| &package.targets);
        let can_filter = self.audit.options.test_args.is_empty()
            && targets.all(|it| it.harness || it.kind == redden_project::TargetKind::Bench);
        match weakened {
            Weakened::None => Ok(BTreeSet::new()),
            Weakened::Named(names) if can_filter => {
                // What a budget has left unjudged may have been killed too.
                let mut verdicts = self.judge(ids, names, Detail::Verdict)?;
                verdicts.retain(|_, it| {
                    !matches!(it, Verdict::Survived { .. } | Verdict::KilledByCompiler { .. })
                });
                Ok(verdicts.into_keys().collect())
            }
            Weakened::Named(_) | Weakened::Any => {
                Ok(ids.filter(|id| self.mutants.contains_key(id)).cloned().collect())
            }
        }
    }

    /// Marks the survivors that are old, and gives those that a test used to kill, with that test.
    pub(super) fn compare(
        &mut self,
        Judged { entries, tests, .. }: &mut Judged,
    ) -> Result<BTreeMap<MutantId, String>, Error> {
        // It survives, or its suite no longer loads its file at all.
        let is_missed =
            |it: &&JudgedMutant| it.is_open() || is_untried(it, UntriedCause::Unsupported);
        let open = entries.iter().filter(is_missed).map(|entry| &entry.mutant.id);
        let mut verdicts = self.judge(open, &BTreeSet::new(), Detail::Verdict)?;
        let mut killed = Vec::from_iter(entries.iter().map(|entry| &entry.mutant));
        killed.retain(|it| self.audit.project.sources.contains_key(&it.file));
        let names = BTreeSet::from_iter(tests.iter().map(|test| &test.name));
        killed.retain(|it| {
            let kill = verdicts.get(&it.id).and_then(|verdict| verdict.kills().first());
            kill.is_some_and(|kill| names.contains(&kill.test))
        });
        if !killed.is_empty() {
            // A test of random inputs that is still there may only have been luckier on the base.
            let ids = killed.into_iter().map(|it| &it.id);
            let mut steady = self.judge(ids, &BTreeSet::new(), Detail::SteadyKills)?;
            steady.retain(|_, it| it.is_survivor() || !it.kills().is_empty());
            verdicts.extend(steady);
        }
        for entry in entries {
            entry.old =
                entry.is_open() && verdicts.get(&entry.mutant.id).is_some_and(Verdict::is_survivor);
        }
        Ok(verdicts
            .into_iter()
            .filter_map(|(id, verdict)| Some((id, verdict.kills().first()?.test.to_string())))
            .collect())
    }
}
