//! A client with a folder of its own. It shares no code with the server, and counts columns by itself.

use std::collections::BTreeMap;
use std::fs;
use std::io::{BufRead, BufReader, Read, Write};
use std::path::PathBuf;
use std::process::{Child, ChildStdout, Command, Stdio};

use serde_json::{Value, json};
use tempfile::TempDir;

pub struct Editor {
    scratch: TempDir,
    server: Child,
    output: BufReader<ChildStdout>,
    buffers: BTreeMap<String, String>,
    count: i64,
    /// The last that were published for each address.
    published: BTreeMap<String, Value>,
    pub messages: Vec<String>,
}

impl Editor {
    pub fn start(files: &[(&str, &str)]) -> Editor {
        let scratch = tempfile::tempdir().unwrap();
        let mut command = Command::new(env!("CARGO_BIN_EXE_kite"));
        command.arg("lsp").env("KITE_CACHE", scratch.path().join("cache")).current_dir(scratch.path());
        let mut server = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let output = BufReader::new(server.stdout.take().unwrap());
        let (buffers, published, messages) = Default::default();
        let editor = Editor { scratch, server, output, buffers, count: 0, published, messages };
        files.iter().for_each(|(name, text)| editor.save(name, text));
        editor
    }

    /// Started and initialised, with the files on disk and none open.
    pub fn new(files: &[(&str, &str)]) -> Editor {
        let mut editor = Editor::start(files);
        let capabilities = json!({ "textDocument": {
            "hover": { "contentFormat": ["markdown"] },
            "documentSymbol": { "hierarchicalDocumentSymbolSupport": true },
        }});
        editor
            .request("initialize", json!({ "rootUri": editor.uri(""), "capabilities": capabilities }))
            .unwrap();
        editor.notify("initialized", json!({}));
        editor
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.scratch.path().canonicalize().unwrap().join("my work").join(name)
    }

    pub fn uri(&self, name: &str) -> String {
        format!("file://{}", self.path(name).display()).replace(' ', "%20")
    }

    fn name(&self, uri: &str) -> String {
        uri.strip_prefix(&self.uri("")).unwrap_or(&uri["file://".len()..]).to_owned()
    }

    pub fn save(&self, name: &str, text: &str) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), text).unwrap();
    }

    /// As an editor shows it.
    pub fn text(&self, name: &str) -> String {
        let saved = || fs::read_to_string(self.path(name)).unwrap().replace('\u{feff}', "");
        self.buffers.get(name).cloned().unwrap_or_else(saved)
    }

    pub fn send_raw(&mut self, body: &str) {
        write!(self.server.stdin.as_ref().unwrap(), "Content-Length: {}\r\n\r\n{body}", body.len()).unwrap();
    }

    pub fn notify(&mut self, method: &str, params: Value) {
        self.send_raw(&json!({ "jsonrpc": "2.0", "method": method, "params": params }).to_string());
    }

    pub fn receive(&mut self) -> Value {
        let mut header = String::new();
        while !header.ends_with("\r\n\r\n") {
            assert!(self.output.read_line(&mut header).unwrap() > 0, "the server has gone");
        }
        let mut body = vec![0; header.trim().strip_prefix("Content-Length: ").unwrap().parse().unwrap()];
        self.output.read_exact(&mut body).unwrap();
        let message: Value = serde_json::from_slice(&body).unwrap();
        let params = &message["params"];
        assert!(!message.to_string().contains("a bug in Kite"), "{message}\n{:#?}", self.buffers);
        match message["method"].as_str() {
            Some("textDocument/publishDiagnostics") => {
                self.published.insert(params["uri"].as_str().unwrap().to_owned(), params.clone());
            }
            Some("window/showMessage") => self.messages.push(params["message"].as_str().unwrap().to_owned()),
            _ => {}
        }
        message
    }

    pub fn request(&mut self, method: &str, params: Value) -> Result<Value, Value> {
        self.count += 1;
        self.send_raw(
            &json!({ "jsonrpc": "2.0", "id": self.count, "method": method, "params": params }).to_string(),
        );
        loop {
            let message = self.receive();
            if message["id"] == self.count && message.get("method").is_none() {
                return message.get("result").cloned().ok_or_else(|| message["error"].clone());
            }
        }
    }

    /// Opens or changes a buffer, and leaves the disk alone.
    pub fn write(&mut self, name: &str, text: &str) {
        self.count += 1;
        let (uri, version) = (self.uri(name), self.count);
        if self.buffers.insert(name.to_owned(), text.to_owned()).is_some() {
            let params = json!({ "textDocument": { "uri": uri, "version": version }, "contentChanges": [{ "text": text }] });
            self.notify("textDocument/didChange", params);
        } else {
            let document = json!({ "uri": uri, "languageId": "k", "version": version, "text": text });
            self.notify("textDocument/didOpen", json!({ "textDocument": document }));
        }
    }

    pub fn open(&mut self, name: &str) {
        self.write(name, &self.text(name));
    }

    pub fn close(&mut self, name: &str) {
        self.buffers.remove(name);
        self.notify("textDocument/didClose", json!({ "textDocument": { "uri": self.uri(name) } }));
    }

    pub fn replace(&mut self, name: &str, old: &str, new: &str) {
        assert!(self.text(name).contains(old), "{name} lacks {old}");
        self.write(name, &self.text(name).replacen(old, new, 1));
    }

    pub fn about(&mut self, method: &str, name: &str) -> Value {
        self.request(&format!("textDocument/{method}"), json!({ "textDocument": { "uri": self.uri(name) } }))
            .unwrap()
    }

    /// `more` has any further parameters.
    pub fn at(&mut self, method: &str, name: &str, place: &str, mut more: Value) -> Result<Value, Value> {
        if !self.buffers.contains_key(name) {
            self.open(name);
        }
        let text = self.text(name);
        let start = text.find(&place.replace('‸', "")).unwrap_or_else(|| panic!("{name} lacks {place}"));
        let before = &text[..start + place.find('‸').unwrap()];
        let column = before.rsplit('\n').next().unwrap().encode_utf16().count();
        more["position"] = json!({ "line": before.matches('\n').count(), "character": column });
        more["textDocument"] = json!({ "uri": self.uri(name) });
        self.request(&format!("textDocument/{method}"), more)
    }

    /// As `file:line text`.
    pub fn show(&self, uri: &Value, range: &Value) -> String {
        let name = self.name(uri.as_str().unwrap());
        let text = self.text(&name);
        let line = range["start"]["line"].as_u64().unwrap() + 1;
        format!("{name}:{line} {}", &text[offset(&text, &range["start"])..offset(&text, &range["end"])])
    }

    pub fn definition(&mut self, name: &str, place: &str) -> String {
        let found = self.at("definition", name, place, json!({})).unwrap();
        if found.is_null() { String::new() } else { self.show(&found["uri"], &found["range"]) }
    }

    /// All that are shown, as `file:line text: message`. The server checks the last edit before any request.
    pub fn diagnostics(&mut self) -> Vec<String> {
        self.request("$/nothing", Value::Null).unwrap_err();
        let all = self.published.values().flat_map(|file| {
            file["diagnostics"].as_array().unwrap().iter().map(|found| {
                format!(
                    "{}: {}",
                    self.show(&file["uri"], &found["range"]),
                    found["message"].as_str().unwrap()
                )
            })
        });
        all.collect()
    }

    /// Renames, and makes the edits in buffers.
    pub fn rename(&mut self, name: &str, place: &str, new: &str) -> Result<(), String> {
        let edit = self.at("rename", name, place, json!({ "newName": new }));
        let edit = edit.map_err(|error| error["message"].as_str().unwrap().to_owned())?;
        for (uri, edits) in edit["changes"].as_object().unwrap() {
            let name = self.name(uri);
            let mut text = self.text(&name);
            for edit in edits.as_array().unwrap().iter().rev() {
                let range = offset(&text, &edit["range"]["start"])..offset(&text, &edit["range"]["end"]);
                text.replace_range(range, edit["newText"].as_str().unwrap());
            }
            self.write(&name, &text);
        }
        Ok(())
    }

    pub fn exit_status(&mut self) -> Option<i32> {
        self.server.wait().unwrap().code()
    }
}

impl Drop for Editor {
    fn drop(&mut self) {
        _ = self.server.kill();
        _ = self.server.wait();
    }
}

pub fn offset(text: &str, position: &Value) -> usize {
    let [line, column] = ["line", "character"].map(|key| position[key].as_u64().unwrap() as usize);
    let start: usize = text.split_inclusive('\n').take(line).map(str::len).sum();
    start + String::from_utf16(&text[start..].encode_utf16().take(column).collect::<Vec<_>>()).unwrap().len()
}

#[track_caller]
pub fn assert_starts(found: &[String], starts: &[&str]) {
    let agree =
        found.len() == starts.len() && found.iter().zip(starts).all(|(one, start)| one.starts_with(start));
    assert!(agree, "expected {starts:#?}, found {found:#?}");
}
