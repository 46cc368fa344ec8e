//! Tells a test that kills by chance from a fault of the woven engine.

use redden_model::{Finding, Judgement, Kill, Mutant, Severity, TestName, Verdict};
use tracing::debug;

use super::claim::{Claim, Kind};
use crate::engines::ReferenceEngine;
use crate::error::Result;
use crate::judge;

/// A kill by the test that only one engine has found, or an earlier recheck, if that test is both
/// red and green with the plain edit. Then either engine could have said either thing.
pub(super) fn lucky_kill<Reference: ReferenceEngine>(
    plain: &Reference,
    worker: &mut Reference::Worker,
    claim: &Claim<'_>,
    plain_verdict: &Verdict,
) -> Result<Option<Kill>> {
    let killer = match (claim.kind, plain_verdict) {
        (Kind::Killed, Verdict::Survived { .. } | Verdict::Inconclusive { .. }) => {
            claim.killer.as_ref()
        }
        (Kind::Survived, _) => {
            plain_verdict.kills().first().map(|kill| &kill.test).or(claim.killer.as_ref())
        }
        _ => None,
    };
    let Some(killer) = killer else { return Ok(None) };
    let tests = &plain.baseline().tests;
    let kill = match plain.activate_together(worker, &[claim.mutant])? {
        Some(mut runner) => judge::red_by_chance(tests, killer, plain.policy(), &mut *runner)?,
        None => None,
    };
    // An engine checks its own killers. A stored one may since have become flaky with no mutant.
    let is_stored = claim.kind == Kind::Survived && plain_verdict.kills().is_empty();
    if kill.is_some() && is_stored && !is_steady_unmutated(plain, worker, killer)? {
        debug!(%killer, "drop a kill by chance: its test can be red with no mutant");
        return Ok(None);
    }
    Ok(kill)
}

fn is_steady_unmutated<Reference: ReferenceEngine>(
    plain: &Reference,
    worker: &mut Reference::Worker,
    test: &TestName,
) -> Result<bool> {
    let Some(mut runner) = plain.activate_together(worker, &[])? else { return Ok(false) };
    Ok(!judge::is_ever_red(&plain.baseline().tests, test, plain.policy(), &mut *runner)?)
}

/// The plain judgement may itself have missed the kill.
pub(super) fn as_killed(plain: Judgement, kill: Kill) -> Judgement {
    if !plain.verdict.kills().is_empty() {
        return plain;
    }
    let verdict = Verdict::KilledByTest { cause: kill.cause, killed_by: vec![kill] };
    Judgement { verdict, ..plain }
}

pub(super) fn finding(mutant: &Mutant, killer: &TestName) -> Finding {
    Finding {
        severity: Severity::Major,
        rule: "test-kills-by-chance".into(),
        reference: killer.to_string(),
        location: format!("{}:{}", mutant.file, mutant.line),
        message: format!(
            "`{killer}` is now red and now green with the same edit, `{}`. The report has the kill.",
            mutant.name
        ),
        impact: "Such a fault can pass your tests, and its verdict can differ from run to run."
            .into(),
        remedy: "Fix the test's seed, or add the input on which it fails as a case of its own."
            .into(),
    }
}
