//! The server, as the protocol's own client sees it.

use std::process::Stdio;

use rmcp::model::{
    CallToolRequest, CallToolRequestParams, ClientRequest, ProgressNotificationParam,
};
use rmcp::service::{NotificationContext, PeerRequestOptions, RunningService};
use rmcp::{ClientHandler, RoleClient, ServiceExt};
use serde_json::{Value, json};
use tokio::process::{Child, Command};
use tokio::sync::mpsc::{UnboundedReceiver, UnboundedSender, unbounded_channel};

use crate::project::{ADULT, Project, REDDEN};

struct Listener(UnboundedSender<String>);
type Client = RunningService<RoleClient, Listener>;

impl ClientHandler for Listener {
    async fn on_progress(
        &self,
        told: ProgressNotificationParam,
        _: NotificationContext<RoleClient>,
    ) {
        let _ = self.0.send(told.message.unwrap_or_default());
    }
}

async fn start(project: &Project) -> (Child, Client, UnboundedReceiver<String>) {
    let mut command = Command::from(project.command(REDDEN));
    command.args(["mcp", "--mutators=classic", "--recheck=0"]).kill_on_drop(true);
    let mut server =
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
    let pipes = server.stdout.take().zip(server.stdin.take());
    let (sender, progress) = unbounded_channel();
    (server, Listener(sender).serve(pipes.unwrap()).await.unwrap(), progress)
}

fn request(name: &'static str, arguments: Value) -> CallToolRequestParams {
    CallToolRequestParams::new(name).with_arguments(serde_json::from_value(arguments).unwrap())
}

/// An error's text starts with `error: `.
async fn call(client: &Client, name: &'static str, arguments: Value) -> String {
    let result = client.call_tool(request(name, arguments)).await.unwrap();
    let label = if result.is_error == Some(true) { "error: " } else { "" };
    format!("{label}{}", result.content[0].as_text().unwrap().text)
}

#[track_caller]
fn assert_says(answer: String, text: &str) {
    assert!(answer.contains(text), "expected {text:?} in:\n{answer}");
}

#[tokio::test]
async fn an_agent_finds_a_gap_closes_it_and_verifies_a_change() {
    let project = Project::with_lib(ADULT);
    project.git("init -qb main").git("add -A").git("commit -qm base");
    let (mut server, client, _) = start(&project).await;
    let tools = client.list_all_tools().await.unwrap();
    let names = Vec::from_iter(tools.iter().map(|it| &*it.name));
    assert_eq!(names, ["verify", "inspect", "audit", "survivors", "replay", "settle", "page"]);

    assert_says(call(&client, "audit", json!({ "files": ["src/lib.rs:2"] })).await, "1 survived");
    let id = project.entry("with >=").mutant.id;
    assert_says(call(&client, "survivors", json!({})).await, id.as_str());
    assert_says(call(&client, "settle", json!({})).await, "1 has a witness");
    project.edit("src/lib.rs", "is_adult(3)", "is_adult(17)");
    assert_says(call(&client, "replay", json!({ "ids": [id] })).await, "killed");
    assert_says(call(&client, "inspect", json!({ "symbol": "is_adult" })).await, "ages");
    project.edit("src/lib.rs", "> 17", "> 18").edit("src/lib.rs", "is_adult(17)", "is_adult(18)");
    assert_says(call(&client, "verify", json!({})).await, "1 of 1 changed function");
    assert_says(
        call(&client, "page", json!({ "number": 2 })).await,
        "error: the last answer has 1 page",
    );
    assert_says(
        call(&client, "inspect", json!({})).await,
        "error: cannot call `inspect`: missing field",
    );
    assert_says(
        call(&client, "verify", json!({ "base": "x" })).await,
        "error: git knows no revision `x`",
    );
    client.cancel().await.unwrap();
    assert!(server.wait().await.unwrap().success());
}

#[tokio::test]
async fn a_call_tells_its_progress_and_can_be_cancelled() {
    let endless = "#[test] fn endless() { loop { std::thread::park(); } }";
    let project = Project::with_lib(&format!("{ADULT}{endless}"));
    let (mut server, client, mut progress) = start(&project).await;
    let audit = ClientRequest::CallToolRequest(CallToolRequest::new(request("audit", json!({}))));
    let running =
        client.send_cancellable_request(audit, PeerRequestOptions::no_options()).await.unwrap();
    while !progress.recv().await.unwrap().starts_with("Test") {}
    running.cancel(None).await.unwrap();
    project.write("src/lib.rs", ADULT);
    assert_says(call(&client, "audit", json!({})).await, "1 survived");
    client.cancel().await.unwrap();
    assert!(server.wait().await.unwrap().success());
}
