//! `mcp`: serves a coding agent over the Model Context Protocol.
//!
//! This file speaks the protocol. One thread, in `worker.rs`, does the audits in turn.

mod calls;
mod pages;
mod worker;

use std::sync::mpsc;
use std::time::Duration;

use redden_audit::Error;
use redden_runner::Cancel;
use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock, Implementation,
    ListToolsResult, PaginatedRequestParams, ProgressNotificationParam, ServerCapabilities,
    ServerConfig,
};
use rmcp::service::RequestContext;
use rmcp::{ErrorData, RoleServer, ServerHandler, ServiceExt};

use self::calls::Call;
use self::worker::Task;
use crate::activity::Activity;
use crate::flags::Flags;
use crate::invocation::Watch;

const TICK: Duration = Duration::from_millis(500);
const INSTRUCTIONS: &str = "redden breaks the code on purpose, to see whether the tests notice. \
    After changing code, call `verify`. To improve tests, call `audit`, write the test that an entry \
    asks for, and call `replay` with its id. No tool changes a source file.";

struct Server {
    tasks: mpsc::Sender<Option<Task>>,
}

/// Ends when the client closes the input, or at a signal.
pub(crate) fn serve(flags: Flags) -> Result<(), Error> {
    redden_runner::catch_interrupts()?;
    let (tasks, queue) = mpsc::channel();
    let worker = std::thread::spawn(move || worker::work(&flags, queue.iter().map_while(|it| it)));
    let runtime = tokio::runtime::Builder::new_current_thread().enable_time().build()?;
    let server = Server { tasks: tasks.clone() };
    let served = runtime.block_on(async {
        let serving = async {
            let running =
                server.serve(rmcp::transport::stdio()).await.map_err(|it| it.to_string())?;
            running.waiting().await.map(drop).map_err(|it| it.to_string())
        };
        let signal = async {
            while !redden_runner::interrupted() {
                tokio::time::sleep(TICK).await;
            }
        };
        tokio::select! { served = serving => served, () = signal => Ok(()) }
    });
    // This drops the calls that are open, which cancels them. A read of the input would never end.
    runtime.shutdown_background();
    let _ = tasks.send(None);
    worker.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic));
    served.map_err(|cause| {
        Error::Usage(format!(
            "{cause}\n`cargo redden mcp` is for an MCP client to start, and not for a terminal."
        ))
    })
}

struct CancelOnDrop(Cancel);

impl Drop for CancelOnDrop {
    fn drop(&mut self) {
        self.0.cancel();
    }
}

impl ServerHandler for Server {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(ServerCapabilities::builder().enable_tools().build())
            .with_server_info(Implementation::new("redden", env!("CARGO_PKG_VERSION")))
            .with_instructions(INSTRUCTIONS)
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        Ok(ListToolsResult::with_all_items(calls::tools()))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let answer = match Call::read(&request.name, request.arguments.unwrap_or_default()) {
            Ok(call) => self.run(call, &context).await,
            Err(cause) => Err(cause),
        };
        Ok(match answer {
            Ok(text) => CallToolResult::success(vec![ContentBlock::text(text)]),
            Err(text) => CallToolResult::error(vec![ContentBlock::text(text)]),
        }
        .into())
    }
}

impl Server {
    async fn run(
        &self,
        call: Call,
        context: &RequestContext<RoleServer>,
    ) -> Result<String, String> {
        let activity = Activity::default();
        let guard = CancelOnDrop(Cancel::default());
        let (reply, mut answer) = tokio::sync::oneshot::channel();
        let watch =
            Watch { shows_survivors: false, activity: activity.clone(), cancel: guard.0.clone() };
        let task = Task { call, watch, reply };
        // If the worker has ended, the task is dropped and its reply with it.
        let _ = self.tasks.send(Some(task));
        let mut ticks = 0.0;
        loop {
            tokio::select! {
                answer = &mut answer => {
                    return answer.unwrap_or(Err("redden has met a bug of its own; start the server again".into()));
                }
                () = context.ct.cancelled() => return Err("cancelled".into()),
                () = tokio::time::sleep(TICK) => ticks += 1.0,
            }
            if let Some(token) = context.meta.get_progress_token() {
                let doing = activity
                    .describe()
                    .map_or("Working".into(), |(verb, rest)| format!("{verb} {rest}"));
                let progress = ProgressNotificationParam::new(token, ticks).with_message(doing);
                let _ = context.peer.notify_progress(progress).await;
            }
        }
    }
}
