//! `settle`: audits if it must, settles, and writes and prints the outcomes.

use redden_audit::{Error, SettleRequest};
use redden_model::{Entry, MutantId, Report, Settlement};
use redden_report::terminal;

use crate::args::Settle;
use crate::console::{emit, note, say};
use crate::exit::Exit;
use crate::invocation::{self, Invocation};

pub(crate) const PATCH: &str = "witnesses.patch";

pub(crate) fn run(
    Settle { ids, json, effort, never_call, allow_unconfined, flags }: Settle,
) -> Result<Exit, Error> {
    invocation::with(&flags, false, |mut invocation| {
        invocation.audit.settings.never_call.extend(never_call);
        let request = SettleRequest { ids, effort, allows_unconfined: allow_unconfined };
        let (report, text) = settle(&invocation, &request)?;
        match json {
            _ if !report.complete => return Ok(Exit::Interrupted),
            true => emit(&as_json(&report)),
            false => say(&format!("\n{text}")),
        }
        Ok(if report.mutants.iter().any(Entry::is_open) { Exit::Survivors } else { Exit::Clean })
    })
}

/// Gives the report, and the text for a terminal.
pub(crate) fn settle(
    invocation: &Invocation<'_>,
    request: &SettleRequest,
) -> Result<(Report, String), Error> {
    let (audit, results) = (&invocation.audit, invocation.begin()?);
    results.check(PATCH)?;
    let last = invocation.last_report()?;
    let mut report = match (audit.can_settle(last.as_ref(), request)?, last) {
        (true, Some(last)) => last,
        _ => {
            note("there is no report of today's code and tests, so an audit comes first");
            let report = audit.run()?;
            invocation.replace_report(&results, &report)?;
            report
        }
    };
    if !report.complete {
        return Ok((report, "The audit was interrupted.\n".into()));
    }
    let patch = audit.settle(&mut report, request)?;
    invocation.progress.finish();
    results.write([(PATCH.into(), patch)])?;
    invocation::write(&results, &report, None)?;
    let path = invocation::shown_path(&results, PATCH);
    let text = terminal::settled(&report, &shell_word(path.as_str()));
    Ok((report, text))
}

fn as_json(report: &Report) -> String {
    #[derive(serde::Serialize)]
    struct Row<'a> {
        id: &'a MutantId,
        name: &'a str,
        #[serde(flatten)]
        settlement: &'a Settlement,
    }

    let settlements = report.settlements();
    let mutants = report.mutants.iter().map(|it| &it.mutant);
    let rows = mutants.filter_map(|it| {
        Some(Row { id: &it.id, name: &it.name, settlement: settlements.get(&it.id)? })
    });
    serde_json::to_string_pretty(&Vec::from_iter(rows)).expect("every key is a string") + "\n"
}

fn shell_word(path: &str) -> String {
    let is_plain = path.chars().all(|it| it.is_alphanumeric() || "/._-".contains(it));
    if is_plain { path.into() } else { format!("'{}'", path.replace('\'', r"'\''")) }
}
