//! The life cycle and the error codes that the protocol's specification (3.17) asks for.

use serde_json::{Value, json};

use crate::LANGUAGE;
use crate::editor::Editor;

fn code(editor: &mut Editor, method: &str) -> Value {
    editor.request(method, json!({})).unwrap_err()["code"].clone()
}

#[test]
fn requests_out_of_turn_get_their_codes() {
    let mut editor = Editor::start(&[]);
    assert_eq!(code(&mut editor, "textDocument/hover"), -32002);
    let server = editor.request("initialize", json!({ "capabilities": {} })).unwrap();
    assert_eq!(
        server["capabilities"]["renameProvider"], true,
        "options are only for a client that can prepare"
    );
    assert_eq!(code(&mut editor, "initialize"), -32600);
    assert_eq!(code(&mut editor, "textDocument/formatting"), -32601);
    editor.send_raw("{ not JSON");
    editor.notify("textDocument/didOpen", json!({}));
    assert_eq!(code(&mut editor, "textDocument/hover"), -32602);
    assert_eq!(editor.request("shutdown", Value::Null), Ok(Value::Null));
    assert_eq!(code(&mut editor, "textDocument/hover"), -32600);
    editor.notify("exit", Value::Null);
    assert_eq!(editor.exit_status(), Some(0));
}

#[test]
fn an_exit_without_shutdown_or_a_closed_pipe_is_a_failure() {
    let mut editor = Editor::new(&[]);
    editor.notify("exit", Value::Null);
    assert_eq!(editor.exit_status(), Some(1));
    assert_eq!(Editor::new(&[]).exit_status(), Some(1));
}

#[test]
fn answers_keep_to_what_the_client_can_take() {
    let mut editor = Editor::start(&LANGUAGE);
    let workspace = json!({ "workspaceEdit": { "documentChanges": true }, "didChangeWatchedFiles": { "dynamicRegistration": true } });
    editor.request("initialize", json!({ "capabilities": { "workspace": workspace } })).unwrap();
    editor.notify("initialized", json!({}));
    assert_eq!(editor.receive()["method"], "client/registerCapability");
    let hover = editor.at("hover", "parts/steps.k", "twice(‸N)", json!({})).unwrap();
    assert_eq!(hover["contents"], json!({ "kind": "plaintext", "value": "N:Int" }));
    assert_eq!(
        editor.about("documentSymbol", "parts/steps.k")[0]["location"]["uri"],
        editor.uri("parts/steps.k")
    );
    let edit = editor.at("rename", "parts/steps.k", "::= ‸twice", json!({ "newName": "double" })).unwrap();
    let versions = edit["documentChanges"]
        .as_array()
        .unwrap()
        .iter()
        .map(|file| file["textDocument"]["version"].clone());
    assert_eq!(versions.collect::<Vec<_>>(), [Value::Null, json!(2)]);
}
