//! `settle`, and what is printed of its outcomes.

use camino::Utf8Path;
use redden_audit::{Error, SettleRequest, Status, WITNESSES};
use redden_model::{JudgedMutant, MutantId, Report, Settlement};
use redden_report::terminal::{self, Screen};

use crate::args::Settle;
use crate::console::{emit, say};
use crate::invocation::{self, Opened, Watch};

pub(crate) fn run(
    Settle { ids, json, effort, never_call, allow_unconfined, flags }: Settle,
) -> Result<Status, Error> {
    let request = SettleRequest { ids, effort, allows_unconfined: allow_unconfined };
    let opened = Opened::open(&flags)?;
    let report = opened.invoke(Watch::default(), |workspace, mut invocation| {
        invocation.settings.never_call.extend(never_call);
        workspace.settle(invocation, &request)
    })?;
    if !report.complete {
        return Ok(Status::Interrupted);
    }
    if json {
        emit(&as_json(&report));
    } else {
        say(&format!("\n{}", screen(&opened.workspace.output(), &report)));
    }
    Ok(if report.mutants.iter().any(JudgedMutant::is_open) {
        Status::Survivors
    } else {
        Status::Clean
    })
}

pub(crate) fn screen(output: &Utf8Path, report: &Report) -> Screen {
    let patch = invocation::shown_path(output, WITNESSES);
    terminal::settled(report, &shell_word(patch.as_str()))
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
