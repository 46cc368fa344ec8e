//! Does an agent's calls one after another, in one workspace.

use redden_audit::{Error, ReplayRequest, SettleRequest, files_matching};
use redden_report::terminal::{self, Screen};
use redden_report::{Listing, visible};

use super::calls::{Call, Files, Ids, Inspect, Page, Verify};
use super::pages::Pages;
use crate::flags::Flags;
use crate::invocation::{Opened, Watch};
use crate::{settle, survivors};

pub(super) struct Task {
    pub(super) call: Call,
    pub(super) watch: Watch,
    pub(super) reply: tokio::sync::oneshot::Sender<Result<String, String>>,
}

struct Worker<'a> {
    flags: &'a Flags,
    /// It is opened by the first call that needs it, so that an error reaches the agent.
    opened: Option<Opened<'a>>,
    pages: Pages,
}

pub(super) fn work(flags: &Flags, tasks: impl Iterator<Item = Task>) {
    let mut worker = Worker { flags, opened: None, pages: Pages::default() };
    for Task { call, watch, reply } in tasks.filter(|it| !it.watch.cancel.is_cancelled()) {
        let _ = reply.send(worker.answer(call, watch));
    }
}

impl<'a> Worker<'a> {
    fn answer(&mut self, call: Call, watch: Watch) -> Result<String, String> {
        let text = match call {
            Call::Page(Page { number }) => return self.pages.page(number),
            Call::Survivors(Files { files }) => self.survivors(&files),
            Call::Audit(Files { files }) => self.audit(watch, files),
            Call::Verify(Verify { base }) => self.verify(watch, base),
            Call::Inspect(Inspect { symbol }) => self.inspect(watch, &symbol),
            Call::Replay(Ids { ids }) => self.replay(watch, ids),
            Call::Settle(Ids { ids }) => self.settle(watch, ids),
        };
        self.pages = Pages::of(&text.map_err(|error| visible(&error.to_string()))?);
        self.pages.page(1)
    }

    fn refreshed(&mut self) -> Result<&Opened<'a>, Error> {
        Opened::refreshed(&mut self.opened, self.flags)
    }

    fn survivors(&self, files: &[String]) -> Result<String, Error> {
        let report = survivors::standing(&self.flags.place)?;
        let files = (!files.is_empty()).then(|| files_matching(&report, files)).transpose()?;
        Ok(for_an_agent(terminal::whole_report(&report, &Listing { top: None, files })))
    }

    fn audit(&mut self, watch: Watch, files: Vec<String>) -> Result<String, Error> {
        let published = self.refreshed()?.invoke(watch, |workspace, mut invocation| {
            if !files.is_empty() {
                invocation.request.filters.files = files;
            }
            // An agent is given the missing tests, whatever score a nightly job asks for.
            invocation.settings.min_score = None;
            workspace.run(invocation, None)
        })?;
        Ok(for_an_agent(terminal::whole_report(&published.report, &Listing::default())))
    }

    fn verify(&mut self, watch: Watch, base: Option<String>) -> Result<String, Error> {
        let published =
            self.refreshed()?.invoke(watch, |workspace, it| workspace.verify(it, base, true))?;
        // An agent has no page, so it gets every table. The findings name the survivors.
        let listing = Listing { top: Some(0), files: None };
        Ok(for_an_agent(terminal::whole_report(&published.report, &listing)))
    }

    fn inspect(&mut self, watch: Watch, symbol: &str) -> Result<String, Error> {
        let published =
            self.refreshed()?.invoke(watch, |workspace, it| workspace.inspect(it, symbol))?;
        Ok(for_an_agent(terminal::whole_report(&published.report, &Listing::default())))
    }

    fn replay(&mut self, watch: Watch, ids: Vec<String>) -> Result<String, Error> {
        let request = ReplayRequest { takes_survivors: ids.is_empty(), ids };
        let replayed =
            self.refreshed()?.invoke(watch, |workspace, it| workspace.replay(it, &request))?;
        Ok(survivors::replayed_text(&replayed))
    }

    fn settle(&mut self, watch: Watch, ids: Vec<String>) -> Result<String, Error> {
        let request = SettleRequest { ids, ..SettleRequest::default() };
        let opened = self.refreshed()?;
        let report = opened.invoke(watch, |workspace, it| workspace.settle(it, &request))?;
        if !report.complete {
            return Ok("The audit was interrupted.".into());
        }
        Ok(for_an_agent(settle::screen(&opened.workspace.output(), &report)))
    }
}

/// An agent sees the first page of a text, so the ending comes first.
fn for_an_agent(Screen { blocks, ending }: Screen) -> String {
    format!("{ending}\n{}", blocks.join("\n"))
}
