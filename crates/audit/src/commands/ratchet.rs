//! Compares a report's survivors with those of an earlier one.

use std::collections::{HashMap, HashSet};

use redden_model::{Mutant, Ratchet, Report, Verdict};

use crate::Audit;

/// A survivor that the audit's filters or mutators leave out is not gone.
pub(crate) fn ratchet_selected(audit: &Audit<'_>, report: &mut Report, earlier: &Report) {
    let mut listing = audit.catalog.listing();
    listing.retain(|mutator| !mutator.selected);
    ratchet(report, earlier, |mutant| {
        audit.selects(mutant) && !listing.iter().any(|it| it.name == mutant.mutator)
    });
}

/// Marks the survivors that `earlier` has too, and lists those of its survivors that are now
/// killed or gone. `looked_for` says whether a mutant would be in `report` if it still existed.
pub(crate) fn ratchet(report: &mut Report, earlier: &Report, looked_for: impl Fn(&Mutant) -> bool) {
    let survivors = (earlier.mutants.iter()).filter(|it| it.judgement.verdict.is_survivor());
    // A lapsed acceptance must be looked at again, so what was accepted does not become old.
    let known: HashSet<_> =
        (survivors.clone().filter(|it| it.is_open())).map(|it| &it.mutant.id).collect();
    for entry in &mut report.mutants {
        entry.old = entry.judgement.verdict.is_survivor() && known.contains(&entry.mutant.id);
    }
    let now: HashMap<_, _> =
        (report.mutants.iter()).map(|it| (&it.mutant.id, &it.judgement.verdict)).collect();
    let is_fixed = |mutant: &&Mutant| match now.get(&mutant.id) {
        Some(Verdict::KilledByTest { .. } | Verdict::KilledByCompiler { .. }) => true,
        Some(_) => false,
        None => looked_for(mutant),
    };
    let fixed = survivors.map(|it| &it.mutant).filter(is_fixed);
    let fixed = fixed.map(|it| (it.id.clone(), it.name.clone())).collect();
    report.ratchet = Some(Ratchet { fixed });
}

#[cfg(test)]
mod tests {
    use redden_model::{Acceptance, AcceptanceKind, UntriedCause};

    use super::*;
    use crate::tests::fixtures::{killed, report, survived};

    #[test]
    fn survivors_are_new_old_or_fixed_and_an_untried_one_is_none_of_these() {
        let untried = Verdict::untried(UntriedCause::Budget, "");
        let mut now = report([survived(), survived(), killed(), untried]);
        let earlier = report([vec![killed()], vec![survived(); 5]].concat());
        ratchet(&mut now, &earlier, |mutant| mutant.line == 5);
        let old: Vec<_> = now.mutants.iter().map(|entry| entry.old).collect();
        assert_eq!(old, [false, true, false, false]);
        let mut fixed: Vec<_> = now.ratchet.unwrap().fixed.into_values().collect();
        fixed.sort();
        assert_eq!(fixed, [2, 4].map(|at| earlier.mutants[at].mutant.name.clone()));
    }

    #[test]
    fn a_survivor_that_lost_its_acceptance_is_new() {
        let mut now = report([survived()]);
        let mut earlier = report([survived()]);
        earlier.mutants[0].accepted = Some(Acceptance {
            kind: AcceptanceKind::KnownGap,
            reason: "later".into(),
            guard: None,
        });
        ratchet(&mut now, &earlier, |_| true);
        assert!(!now.mutants[0].old);
    }

    #[test]
    fn what_was_already_killed_is_not_fixed() {
        let mut now = report([killed()]);
        ratchet(&mut now, &report([killed()]), |_| true);
        assert!(now.ratchet.unwrap().fixed.is_empty());
    }
}
