// Starts `ruleproof lsp` for rules files, and starts it anew when its settings change.
"use strict";

const vscode = require("vscode");
const { LanguageClient } = require("vscode-languageclient/node");

let client;
let lastRestart = Promise.resolve();

async function start(context) {
  const settings = vscode.workspace.getConfiguration("ruleproof");
  const command = settings.get("path") || "ruleproof";
  // Windows looks for a command in the current folder first, so that must not be the game's.
  const server = { command, args: ["lsp"], options: { cwd: context.extensionPath } };
  client = new LanguageClient("ruleproof", "ruleproof", server, {
    documentSelector: ["file", "untitled"].map((scheme) => ({ scheme, language: "ruleproof" })),
    initializationOptions: { findings: settings.get("findings") },
  });
  try {
    await client.start();
  } catch {
    const message = `"${command} lsp" did not start. Install ruleproof, or say where it is.`;
    vscode.window.showErrorMessage(message, "Open settings").then((choice) => {
      if (choice) vscode.commands.executeCommand("workbench.action.openSettings", "ruleproof.path");
    });
  }
}

async function stop() {
  if (client?.isRunning()) await client.stop().catch(() => {});
  client = undefined;
}

function restart(context) {
  lastRestart = lastRestart.then(stop).then(() => start(context));
  return lastRestart;
}

exports.activate = (context) => {
  context.subscriptions.push(
    vscode.commands.registerCommand("ruleproof.restart", () => restart(context)),
    vscode.workspace.onDidChangeConfiguration((change) => change.affectsConfiguration("ruleproof") && restart(context)),
  );
  return restart(context);
};

exports.deactivate = stop;
