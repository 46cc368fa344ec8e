//! Does an agent's calls one after another, in one session.

use redden_audit::{Error, SettleRequest, files_matching, read_report};
use redden_model::Report;
use redden_report::{Format, Listing, render_listing, terminal, visible};
use redden_runner::{Activity, Cancel, Session};

use super::calls::{Call, Files, Ids, Inspect, Verify};
use super::pages::Pages;
use crate::flags::Flags;
use crate::invocation::{self, Invocation};
use crate::progress::Progress;
use crate::{settle, survivors, verify};

pub(super) struct Task {
    pub(super) call: Call,
    pub(super) activity: Activity,
    pub(super) cancel: Cancel,
    pub(super) reply: tokio::sync::oneshot::Sender<Result<String, String>>,
}

pub(super) fn work(mut flags: Flags, tasks: impl Iterator<Item = Task>) {
    let (mut session, mut pages) = (Session::default(), Pages::default());
    let usual_files = flags.choice.file.clone();
    for Task { call, activity, cancel, reply } in tasks.filter(|it| !it.cancel.is_cancelled()) {
        flags.choice.file = match &call {
            Call::Audit(Files { files }) if !files.is_empty() => files.clone(),
            _ => usual_files.clone(),
        };
        let text = match call {
            Call::Page(page) => {
                let _ = reply.send(pages.page(page.number));
                continue;
            }
            Call::Survivors(Files { files }) => list_survivors(&flags, &files),
            // The project is read again for each call, since the agent edits it in between.
            call => invocation::with_progress(
                &flags,
                &Progress::new(false, activity),
                cancel,
                |mut it| {
                    it.audit.go_on_in(std::mem::take(&mut session));
                    let text = audit(&mut it, call);
                    session = it.audit.take_session();
                    text
                },
            ),
        };
        let _ = reply.send(text.map_err(|it| visible(&it.to_string())).and_then(|text| {
            pages = Pages::of(&text);
            pages.page(1)
        }));
    }
}

fn audit(invocation: &mut Invocation<'_>, call: Call) -> Result<String, Error> {
    let (_, report) = match call {
        Call::Verify(Verify { base }) => {
            invocation.audit.widen_to_workspace();
            let request = verify::request(base, false, true);
            invocation.record(|audit, results| verify::run(audit, results, &request))?
        }
        Call::Inspect(Inspect { symbol }) => {
            invocation.audit.widen_to_workspace();
            invocation.record(|audit, _| audit.inspect(&symbol))?
        }
        Call::Replay(Ids { ids }) => {
            let takes_all = ids.is_empty();
            return survivors::replay_in(invocation, ids, takes_all).map(|it| it.1);
        }
        Call::Settle(Ids { ids }) => {
            let request = SettleRequest { ids, ..SettleRequest::default() };
            return settle::settle(invocation, &request).map(|it| ending_first(&it.1));
        }
        _ => invocation.record(|audit, _| audit.run())?,
    };
    Ok(match report.gate {
        Some(_) => ending_first(&terminal::last_screen(&report)),
        None => listed(&report, &Listing::default()),
    })
}

fn list_survivors(flags: &Flags, files: &[String]) -> Result<String, Error> {
    let (report, mut listing) =
        (read_report(&invocation::output(&flags.place)?)?, Listing::default());
    listing.files = (!files.is_empty()).then(|| files_matching(&report, files)).transpose()?;
    Ok(listed(&report, &listing))
}

fn listed(report: &Report, listing: &Listing) -> String {
    ending_first(&render_listing(report, Format::Terminal, listing))
}

/// A terminal shows the end of a text, and an agent the first page.
fn ending_first(text: &str) -> String {
    text.rsplit_once("\n\n").map_or(text.into(), |(rest, ending)| format!("{ending}\n{rest}"))
}
