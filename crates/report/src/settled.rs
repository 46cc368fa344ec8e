//! The words for what `settle` has found, in every format.

use std::collections::{BTreeMap, BTreeSet};

use redden_model::{MutantId, Report, Settlement, Table, count};

use crate::text::{clip, code_span, one_line, quoted};

pub(crate) type Settlements<'a> = BTreeMap<&'a MutantId, Settlement>;

pub(crate) const SCOPE: &str = "for this target, features and compiler";
pub(crate) const CAVEAT: &str = "A witness pins what the code does, not what it should do.";

pub(crate) fn sentence(settlement: &Settlement) -> String {
    let code = |text: &str| code_span(&clip(&one_line(text), 400));
    match settlement {
        Settlement::Witness { code: call, original, mutant, .. } => {
            format!(
                "Witness: {}. Original: {}. Mutant: {}.",
                code(call),
                quoted(original),
                quoted(mutant)
            )
        }
        Settlement::SameCode { scope } => {
            format!("It compiles to the same code, {SCOPE} ({}).", one_line(scope))
        }
        Settlement::Open { reason } => {
            format!("Still open, and it may be a real gap: {}.", one_line(reason))
        }
    }
}

pub(crate) fn step(id: &MutantId, settlement: &Settlement) -> Option<String> {
    match settlement {
        Settlement::Witness { test, .. } => Some(format!(
            "Check that the original's result is right; `witnesses.patch` adds {}.",
            code_span(&one_line(test))
        )),
        Settlement::SameCode { .. } => Some(format!("Run `cargo redden accept {id} --same-code`.")),
        _ => None,
    }
}

/// Such as `124 survivors: 92 have a witness, 10 the same code, 22 are open`.
pub(crate) fn tally(settlements: &Settlements<'_>) -> String {
    let [witnesses, open, same] = [0, 1, 2].map(|wanted| {
        settlements.values().filter(|it| Settlement::rank(Some(it)) == wanted).count()
    });
    let have = if witnesses == 1 { "has" } else { "have" };
    let are = if open == 1 { "is" } else { "are" };
    format!(
        "{}: {witnesses} {have} a witness, {same} the same code, {open} {are} open",
        count(settlements.len(), "survivor")
    )
}

/// `None` if there is no witness.
pub(crate) fn next(settlements: &Settlements<'_>, patch: &str) -> Option<String> {
    let test = |it: &'_ Settlement| {
        if let Settlement::Witness { test, .. } = it { Some(test.clone()) } else { None }
    };
    let tests = BTreeSet::from_iter(settlements.values().filter_map(test));
    let command = code_span(&one_line(&format!("git apply {patch}")));
    (!tests.is_empty()).then(|| {
        format!("read the expected values, then {command} ({}).", count(tests.len(), "test"))
    })
}

/// The tables that come after all else: what `settle` has found besides outcomes, and the code that
/// got no mutant.
pub(crate) fn appendices(report: &Report) -> Vec<Table> {
    report.search_tables().into_iter().chain(report.unmutated_table()).collect()
}
