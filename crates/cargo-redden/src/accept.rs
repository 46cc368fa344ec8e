//! `accept`, and what it prints.

use redden_audit::{AcceptChoice, AcceptRequest, Accepted, Error};
use redden_model::{JudgedMutant, Mutant, count};
use redden_report::visible;

use crate::args::Accept;
use crate::console::{note, say};
use crate::invocation::{Opened, Watch};

pub(crate) fn run(arguments: Accept) -> Result<(), Error> {
    let Accept { ids, entry, function, renew, prune, reason, same_code, kind, guard, flags } =
        arguments;
    let choice = AcceptChoice { ids, takes_entries: entry, functions: function };
    let request = AcceptRequest { kind: kind.into(), reason: reason.unwrap_or_default(), guard };
    let request = if same_code { None } else { Some(request) };
    let Accepted { file, report, removed, left_in_entries } =
        Opened::open(&flags)?.invoke(Watch::default(), |workspace, invocation| {
            if prune {
                workspace.prune_acceptances(invocation)
            } else if renew {
                workspace.renew_acceptances(invocation)
            } else {
                workspace.accept(invocation, &choice, request)
            }
        })?;
    for JudgedMutant { mutant, judgement, accepted, .. } in &report.mutants {
        let Mutant { id, name, .. } = mutant;
        say(&visible(&match accepted {
            Some(_) => format!("Accepted {id} ({name}) in {file}.\n"),
            None => {
                format!("Passed over {id} ({name}), which is {}.\n", judgement.verdict.words().0)
            }
        }));
    }
    for (id, name) in &removed {
        say(&visible(&format!("Took {id} ({name}) out of {file}.\n")));
    }
    if report.mutants.is_empty() && removed.is_empty() {
        say("No acceptance has to change.\n");
    }
    if left_in_entries > 0 {
        let others = count(left_in_entries, "more survivor");
        note(&format!("the same test would kill {others}; `--entry` accepts those too"));
    }
    Ok(())
}
