//! Drops the standing verdicts whose code is still there, and that no run of the project would renew.

use std::collections::{BTreeSet, HashSet};

use camino::Utf8PathBuf;
use redden_model::{JudgedMutant, Mutant, Report};
use redden_mutators::{Catalog, Config};
use redden_project::Role;

use crate::audit::{OF_OTHER_SETTINGS, OWN_CHOICE};
use crate::commands::ratchet::is_left_out;
use crate::select::discover::{is_unreadable, of_today};
use crate::{Audit, Error};

/// Drops what the settings leave out, and what has become test code. The verdicts of an unreadable
/// file stay, since it may come back as it was.
pub(super) fn after_a_run(
    standing: &mut Report,
    audit: &Audit<'_>,
    run: &Report,
    unreadable: &BTreeSet<Utf8PathBuf>,
) -> Result<(), Error> {
    let project = audit.project;
    standing.mutants.retain(|JudgedMutant { mutant, .. }| {
        let is_test_code =
            project.sources.get(&mutant.file).is_some_and(|it| it.role == Role::Test);
        audit.passes_filters(mutant) && !is_test_code
    });
    let was_looked_for = |mutant: &Mutant| {
        audit.selects(mutant)
            && !is_left_out(run, mutant)
            && !unreadable.contains(&mutant.file)
            && !is_unreadable(project, &mutant.file)
    };
    drop_what_is_no_longer_made(standing, run, was_looked_for);
    drop_what_no_rule_makes(standing, audit, run, was_looked_for)
}

/// Once the user has changed or deleted a rule, no choice of mutators brings its old mutants back.
fn drop_what_no_rule_makes(
    standing: &mut Report,
    audit: &Audit<'_>,
    run: &Report,
    was_looked_for: impl Fn(&Mutant) -> bool,
) -> Result<(), Error> {
    let listed = HashSet::<_>::from_iter(run.mutants.iter().map(|it| &it.mutant.id));
    let mut doubted = Vec::from_iter(standing.mutants.iter().map(|it| &it.mutant));
    doubted.retain(|mutant| !listed.contains(&mutant.id) && was_looked_for(mutant));
    doubted.retain(|mutant| audit.project.text_of(&mutant.file).is_some());
    // Other settings may have rules of their own.
    doubted.retain(|mutant| {
        let mut choices = standing.standing.iter().flat_map(|it| it.choices_of(&mutant.id));
        !choices.any(|choice| choice.ends_with(OF_OTHER_SETTINGS))
    });
    if doubted.is_empty() {
        return Ok(());
    }
    let built_in = Catalog::new(&[], Config::default())?.listing();
    doubted.retain(|mutant| built_in.iter().all(|it| it.name != mutant.mutator));
    let made = of_today(audit, doubted.iter().map(|it| (&it.id, &it.file)))?;
    doubted.retain(|mutant| !made.contains_key(&mutant.id));
    let gone = HashSet::<_>::from_iter(doubted.into_iter().map(|it| it.id.clone()));
    standing.mutants.retain(|it| !gone.contains(&it.mutant.id));
    Ok(())
}

/// A whole run with the project's own mutators lists all that they make. A mutant that it lacks is
/// no longer theirs, as when a rule has changed, and goes unless other mutators have listed it too.
pub(super) fn drop_what_is_no_longer_made(
    standing: &mut Report,
    run: &Report,
    was_looked_for: impl Fn(&Mutant) -> bool,
) {
    let (Some(memory), Some(OWN_CHOICE)) = (&mut standing.standing, run.mutators.as_deref()) else {
        return;
    };
    let listed = HashSet::<_>::from_iter(run.mutants.iter().map(|it| &it.mutant.id));
    standing.mutants.retain(|JudgedMutant { mutant, .. }| {
        if listed.contains(&mutant.id) || !was_looked_for(mutant) {
            return true;
        }
        let mut choices = memory.choices_of(&mutant.id).clone();
        let was_theirs = choices.remove(OWN_CHOICE);
        let is_kept = !was_theirs || !choices.is_empty();
        memory.set_choices_of(&mutant.id, choices);
        is_kept
    });
}
