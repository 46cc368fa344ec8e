//! What a fault in a gap would cost: how sure it is that tests miss something there, how much code
//! that is, and how much the code matters.

use std::collections::BTreeSet;

use redden_model::{SurvivalCause, WayIn};
use redden_syntax::Item;

use crate::anchors::Anchor;
use crate::fold::Folded;
use crate::judged_code::JudgedCode;
use crate::{Gap, Missing};

/// A fault there changes no result, or only one that users are told not to rely on.
const MINOR_TRAITS: [&str; 3] = ["Debug", "Drop", "Hash"];
const MINOR_WORDS: [&str; 5] = ["capacity", "size_hint", "reserve", "shrink", "flush"];
/// With one of these, code refuses bad input.
const REFUSING: [&str; 6] = ["Err(", "bail!", "ensure!", "assert!", "panic!", "return None"];

pub(crate) fn cost(judged_code: &JudgedCode<'_>, folded: &Folded<'_>, gap: &Gap<'_>) -> u64 {
    let lead = gap.lead();
    let sureness = match (&gap.missing, lead.survival_cause()) {
        _ if lead.is_equal_constant() => 1,
        _ if gap.way_in == WayIn::Unused => 2,
        (Missing::Use | Missing::Branches(_) | Missing::Check, _) => 10,
        (_, Some(SurvivalCause::Unreached | SurvivalCause::Uninfected)) => {
            if gap.missing == Missing::Failure { 5 } else { 8 }
        }
        // The edit may be one that no test could notice.
        _ => 4,
    };
    let lines = BTreeSet::from_iter(gap.entries.iter().map(|it| (&it.mutant.file, it.mutant.line)));
    let size = 2 + u64::from(lines.len().ilog2());
    let own = &judged_code.files[&*lead.mutant.file];
    let (item, code) = match folded.anchor {
        Anchor::Branch(path, at) => {
            let file = &judged_code.files[path];
            let branch = file.branch(at);
            let item = file.code.items.innermost(branch.head).map(|at| &file.code.items.all[at]);
            (item, if branch.is_rest { "" } else { file.cut(branch.body) })
        }
        Anchor::Part(_, span) => (own.item(own.holder(lead)), own.cut(span)),
        Anchor::Item(path, holder) => (judged_code.files[path].item(holder), ""),
        _ => (own.item(own.holder(lead)), ""),
    };
    sureness * size * weight(item, code)
}

fn weight(item: Option<&Item>, code: &str) -> u64 {
    let implements = item.and_then(|it| it.scope.implements.as_deref()).unwrap_or_default();
    let is_minor = |text: &str| MINOR_WORDS.iter().any(|it| text.contains(it));
    let is_short = !code.contains('\n');
    match item {
        _ if MINOR_TRAITS.contains(&implements) || is_short && is_minor(code) => 2,
        Some(item) if is_minor(&item.name) => 2,
        _ if code.contains("unreachable!") && code.len() < 200 => 2,
        _ if REFUSING.iter().any(|it| code.contains(it)) => 15,
        Some(item) if item.is_unsafe || code.contains("unsafe") => 12,
        _ if implements == "Display" => 8,
        _ => 10,
    }
}
