//! Tells a test that kills by chance from a fault of the woven engine.

use redden_model::{Finding, Mutant, Severity, TestName, Verdict};

use super::claim::{Claim, Kind};
use crate::engines::ReferenceEngine;
use crate::error::Result;
use crate::judge;

/// The killer that only one engine has found, if it is both red and green with the plain edit.
/// Then either engine could have said either thing.
pub(super) fn lucky_killer<Reference: ReferenceEngine>(
    plain: &Reference,
    worker: &mut Reference::Worker,
    claim: &Claim<'_>,
    plain_verdict: &Verdict,
) -> Result<Option<TestName>> {
    let killer = match (claim.kind, plain_verdict) {
        (Kind::Killed, Verdict::Survived { .. } | Verdict::Inconclusive { .. }) => {
            claim.killer.as_ref()
        }
        (Kind::Survived, _) => plain_verdict.kills().first().map(|kill| &kill.test),
        _ => None,
    };
    let Some(killer) = killer else { return Ok(None) };
    let Some(mut runner) = plain.activate_together(worker, &[claim.mutant])? else {
        return Ok(None);
    };
    let tests = &plain.baseline().tests;
    let is_lucky = judge::is_red_by_chance(tests, killer, plain.policy(), &mut *runner)?;
    Ok(is_lucky.then(|| killer.clone()))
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
