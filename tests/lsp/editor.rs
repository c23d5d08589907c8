//! An editor that talks to `rksc lsp` through pipes.

use std::fs;
use std::io::BufReader;
use std::process::{Child, ChildStdout, Stdio};

use lsp_server::{Message, Notification, Request, RequestId, ResponseError};
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::common;

/// Marks the cursor in a text.
const CURSOR: char = '‸';

/// A server, and a folder with a space and an accent in its name.
pub struct Editor {
    server: Child,
    output: BufReader<ChildStdout>,
    folder: TempDir,
    /// Numbers the requests and the versions of texts.
    count: i32,
}

impl Editor {
    pub fn with(files: &[(&str, &str)]) -> Self {
        let folder = TempDir::with_prefix("rksc é ").unwrap();
        files.iter().for_each(|(name, text)| fs::write(folder.path().join(name), text).unwrap());
        let mut server =
            common::rksc().arg("lsp").stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let output = BufReader::new(server.stdout.take().unwrap());
        let mut editor = Self { server, output, folder, count: 0 };
        editor.request("initialize", json!({"capabilities": {}})).unwrap();
        editor.notify("initialized", json!({}));
        editor
    }

    pub fn uri(&self, name: &str) -> String {
        let path = self.folder.path().canonicalize().unwrap().join(name);
        format!("file://{}", path.display()).replace(' ', "%20").replace('é', "%C3%A9")
    }

    pub fn notify(&mut self, method: &str, params: Value) {
        self.send(Notification::new(method.to_owned(), params).into());
    }

    pub fn request(&mut self, method: &str, params: Value) -> Result<Value, ResponseError> {
        self.count += 1;
        self.send(Request::new(RequestId::from(self.count), method.to_owned(), params).into());
        loop {
            if let Message::Response(response) = self.receive() {
                return response.response_result;
            }
        }
    }

    pub fn open(&mut self, name: &str, text: &str) {
        self.count += 1;
        let document =
            json!({"uri": self.uri(name), "languageId": "rks", "version": self.count, "text": text});
        self.notify("textDocument/didOpen", json!({"textDocument": document}));
    }

    pub fn change(&mut self, name: &str, text: &str) {
        self.count += 1;
        let document = json!({"uri": self.uri(name), "version": self.count});
        self.notify(
            "textDocument/didChange",
            json!({"textDocument": document, "contentChanges": [{"text": text}]}),
        );
    }

    /// The next mistakes that are published for a file, each as `LINE:COLUMN-COLUMN MESSAGE`.
    pub fn mistakes(&mut self, name: &str) -> Vec<String> {
        loop {
            if let Message::Notification(Notification { params, .. }) = self.receive()
                && params["uri"] == self.uri(name)
            {
                let show =
                    |it: &Value| format!("{} {}", place(&it["range"]), it["message"].as_str().unwrap());
                return params["diagnostics"].as_array().unwrap().iter().map(show).collect();
            }
        }
    }

    /// Opens `text` as `main.rks`, and asks about its cursor.
    pub fn ask(&mut self, question: &str, text: &str) -> Value {
        let before = text.split(CURSOR).next().unwrap();
        let character = before.rsplit('\n').next().unwrap().encode_utf16().count();
        let position = json!({"line": before.matches('\n').count(), "character": character});
        self.open("main.rks", &text.replace(CURSOR, ""));
        let params = json!({"textDocument": {"uri": self.uri("main.rks")}, "position": position});
        self.request(&format!("textDocument/{question}"), params).unwrap()
    }

    /// Says `exit`, and gives the server's status.
    pub fn leave(mut self) -> Option<i32> {
        self.notify("exit", Value::Null);
        self.server.wait().unwrap().code()
    }

    fn send(&mut self, message: Message) {
        message.write(self.server.stdin.as_mut().unwrap()).unwrap();
    }

    fn receive(&mut self) -> Message {
        Message::read(&mut self.output).unwrap().expect("the server goes on")
    }
}

impl Drop for Editor {
    fn drop(&mut self) {
        self.server.wait().unwrap();
    }
}

/// A range as `LINE:COLUMN-COLUMN`, counted from 0.
pub fn place(range: &Value) -> String {
    format!("{}:{}-{}", range["start"]["line"], range["start"]["character"], range["end"]["character"])
}
