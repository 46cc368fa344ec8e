// Starts `cargo-redden lsp`, shows its status, and asks for the reason of an acceptance.

const vscode = require("vscode");
const { LanguageClient } = require("vscode-languageclient/node");

const LANGUAGES = ["rust", "python", "shellscript", "javascript", "javascriptreact", "typescript", "typescriptreact"];

let client;

async function executeCommand(command, ids, next) {
  if (command !== "redden.accept") {
    return next(command, ids);
  }
  const reason = await vscode.window.showInputBox({ prompt: "Why may it survive?" });
  return reason ? next(command, [...ids, reason]) : undefined;
}

// VS Code calls this only in a trusted workspace, since package.json says so.
async function activate(context) {
  const settings = vscode.workspace.getConfiguration("redden");
  if (!settings.get("enable")) {
    return;
  }
  const server = { command: settings.get("path"), args: ["lsp", ...settings.get("arguments")] };
  const documentSelector = LANGUAGES.map((language) => ({ scheme: "file", language }));
  client = new LanguageClient("redden", "redden", server, { documentSelector, middleware: { executeCommand } });

  const status = vscode.window.createStatusBarItem(vscode.StatusBarAlignment.Left);
  status.command = "redden.showLog";
  client.onNotification("$/redden/status", ({ text, details }) => {
    // In this text `$(name)` would be an icon.
    status.text = `redden: ${text.slice(0, 80).replaceAll("$(", "\\$(")}`;
    status.tooltip = details;
    status.show();
  });
  const showLog = vscode.commands.registerCommand(status.command, () => client.outputChannel.show());
  context.subscriptions.push(status, showLog);
  await client.start();
}

function deactivate() {
  return client?.stop();
}

module.exports = { activate, deactivate };
