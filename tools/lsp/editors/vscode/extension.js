// Starts `kite lsp` for K and Markdown files.

const { workspace } = require("vscode");
const { LanguageClient } = require("vscode-languageclient/node");

/** @type {LanguageClient | undefined} */
let client;

exports.activate = () => {
  const command = workspace.getConfiguration("kite").get("path", "kite");
  const documentSelector = ["k", "markdown"].map((language) => ({ scheme: "file", language }));
  client = new LanguageClient("kite", "Kite", { command, args: ["lsp"] }, { documentSelector });
  return client.start();
};

exports.deactivate = () => client?.stop();
