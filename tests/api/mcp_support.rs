//! A user's machine for the `fsb mcp` tests: a home folder, a bridge port, clients, and a socket
//! that plays the extension. The browser tests use the real one.

use std::fs;
use std::iter::repeat_with;
use std::net::TcpListener;
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;

use futures_util::{SinkExt, StreamExt};
use serde_json::{Value, json};
use tempfile::TempDir;
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader, Lines};
use tokio::net::TcpStream;
use tokio::process::{Child, ChildStdout};
use tokio::time::timeout;
use tokio_tungstenite::tungstenite::client::IntoClientRequest;
use tokio_tungstenite::tungstenite::{Error, Message};
use tokio_tungstenite::{MaybeTlsStream, WebSocketStream, connect_async};

use crate::support::{DEADLINE, eventually, fsb, text};

pub const OURS: &str = "chrome-extension://aaaabbbb";
pub const OTHER: &str = "chrome-extension://ccccdddd";

/// Below the range that the system hands out to other tests' servers, so that it stays free.
fn free_port() -> u16 {
    static COUNT: AtomicU32 = AtomicU32::new(0);
    let next = || 30_000 + ((std::process::id() * 100 + COUNT.fetch_add(1, Relaxed)) % 2700) as u16;
    repeat_with(next).find(|port| TcpListener::bind(("127.0.0.1", *port)).is_ok()).unwrap()
}

pub struct TestMachine {
    pub home: TempDir,
    pub port: u16,
}

impl TestMachine {
    pub fn new() -> Self {
        let machine = Self { home: tempfile::tempdir().unwrap(), port: free_port() };
        let tool = |name: &str, more: Value| {
            let mut tool = json!({ "name": name, "description": name, "inputSchema": { "type": "object" }, "slim": false, "timeoutMs": 60_000 });
            tool.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
            tool
        };
        let catalog = json!({
            "instructions": "Be careful.",
            "tools": [
                tool("click", json!({ "slim": true })),
                tool("read", json!({ "annotations": { "readOnlyHint": true } })),
                tool("upload", json!({ "pathArgument": "file" })),
                tool("watch", json!({ "recover": { "tool": "read", "idArgument": "watch_id" } })),
            ],
            "resources": [{ "name": "tabs", "uri": "browser://tabs", "tool": "read" }],
            "prompts": [{ "name": "find", "arguments": [{ "name": "what", "required": true }, { "name": "where" }], "template": "Find {what} in {where}. {keep}" }],
        });
        machine.write("web/data/tools.json", catalog.to_string());
        machine
    }

    pub fn path(&self, relative: &str) -> PathBuf {
        self.home.path().join(relative)
    }

    pub fn write(&self, relative: &str, contents: impl AsRef<[u8]>) -> PathBuf {
        let path = self.path(relative);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, contents).unwrap();
        path
    }

    /// `fsb mcp` with these words, among variables that are meant for another program.
    pub fn mcp(&self, words: &str) -> Command {
        let mut command = fsb();
        command.arg("mcp").args(words.split_whitespace()).env("HOME", self.home.path());
        command.env("FSB_BRIDGE_PORT", self.port.to_string()).env("FSB_WEB_DIR", self.path("web"));
        command.env("PORT", "http").env("DATABASE_URL", "mysql://example.test");
        command
    }

    pub fn start(&self, words: &str) -> Running {
        let mut command = tokio::process::Command::from(self.mcp(words));
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).kill_on_drop(true);
        let mut child = command.spawn().unwrap();
        Running { lines: BufReader::new(child.stdout.take().unwrap()).lines(), child, last_id: 0 }
    }

    pub async fn client(&self, words: &str) -> Running {
        let mut client = self.start(words);
        let answer = client.request("initialize", hello()).await;
        assert_eq!(answer["result"]["instructions"], "Be careful.");
        client.write(json!({ "method": "notifications/initialized" })).await;
        client
    }

    /// Opens a socket once something listens, or gives the status that refused it.
    pub async fn dial(&self, headers: &[(&'static str, &str)]) -> Result<Socket, u16> {
        let mut request = format!("ws://127.0.0.1:{}", self.port).into_client_request().unwrap();
        for (name, value) in headers {
            request.headers_mut().insert(*name, value.parse().unwrap());
        }
        let mut outcome = None;
        eventually(async || {
            outcome = match connect_async(request.clone()).await {
                Ok((socket, _)) => Some(Ok(Socket(socket, None))),
                Err(Error::Http(response)) => Some(Err(response.status().as_u16())),
                Err(_) => None,
            };
            outcome.is_some()
        })
        .await;
        outcome.unwrap()
    }

    /// Opens a socket that the broker has attached as the extension.
    pub async fn extension(&self, origin: &str) -> Socket {
        let mut seated = None;
        eventually(async || {
            let mut socket = self.dial(&[("origin", origin)]).await.unwrap();
            socket.send(json!({ "type": "mcp:ping", "ts": 1 })).await;
            socket.1 = socket.frame().await.ok();
            seated = socket.1.is_some().then_some(socket);
            seated.is_some()
        })
        .await;
        seated.unwrap()
    }
}

pub fn hello() -> Value {
    json!({ "protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": { "name": "Tester", "version": "1" } })
}

/// The `_meta` that takes the handshake's place in MCP 2026-07-28.
pub fn stateless_meta(client: &str) -> Value {
    json!({
        "io.modelcontextprotocol/protocolVersion": "2026-07-28",
        "io.modelcontextprotocol/clientCapabilities": {},
        "io.modelcontextprotocol/clientInfo": { "name": client, "version": "1" },
    })
}

pub struct Running {
    child: Child,
    lines: Lines<BufReader<ChildStdout>>,
    pub last_id: u32,
}

impl Running {
    pub async fn line(&mut self) -> String {
        timeout(DEADLINE, self.lines.next_line()).await.unwrap().unwrap().expect("it has exited")
    }

    pub async fn json(&mut self) -> Value {
        serde_json::from_str(&self.line().await).unwrap()
    }

    pub async fn write(&mut self, mut message: Value) {
        message["jsonrpc"] = "2.0".into();
        self.write_line(&message.to_string()).await;
    }

    pub async fn write_line(&mut self, line: &str) {
        let stdin = self.child.stdin.as_mut().unwrap();
        stdin.write_all(format!("{line}\n").as_bytes()).await.unwrap();
    }

    pub async fn begin(&mut self, method: &str, params: Value) -> u32 {
        self.last_id += 1;
        self.write(json!({ "id": self.last_id, "method": method, "params": params })).await;
        self.last_id
    }

    pub async fn request(&mut self, method: &str, params: Value) -> Value {
        self.begin(method, params).await;
        self.json().await
    }

    pub async fn call(&mut self, tool: &str, arguments: Value) -> u32 {
        self.begin("tools/call", json!({ "name": tool, "arguments": arguments })).await
    }

    /// Whether the next result is an error, and the text of its first block.
    pub async fn result(&mut self) -> (bool, String) {
        let result = &self.json().await["result"];
        (result["isError"] == true, text(&result["content"][0]["text"]))
    }

    /// Closes stdin, and tells whether the process then ends well.
    pub async fn finish(mut self) -> bool {
        timeout(DEADLINE, self.child.wait()).await.unwrap().unwrap().success()
    }
}

/// With a frame that was read ahead.
pub struct Socket(WebSocketStream<MaybeTlsStream<TcpStream>>, Option<Value>);

impl Socket {
    pub async fn send(&mut self, frame: impl ToString) {
        // The hub may have closed the socket, which the next read shows.
        self.0.send(Message::text(frame.to_string())).await.unwrap_or_default();
    }

    /// The next frame, or the code with which the socket closed.
    pub async fn frame(&mut self) -> Result<Value, u16> {
        if let Some(frame) = self.1.take() {
            return Ok(frame);
        }
        match timeout(DEADLINE, self.0.next()).await.unwrap() {
            Some(Ok(Message::Text(text))) => Ok(serde_json::from_str(&text).unwrap()),
            Some(Ok(Message::Close(Some(close)))) => Err(close.code.into()),
            _ => Err(1006),
        }
    }

    /// The next frame other than a heartbeat or a change of state, which must be of this type.
    pub async fn expect(&mut self, kind: &str) -> Value {
        loop {
            let frame = self.frame().await.unwrap();
            if frame["type"] == kind {
                return frame;
            }
            let ignored = ["agent:alive", "mcp:pong", "relay:state"];
            assert!(ignored.iter().any(|kind| frame["type"] == *kind), "unexpected {frame}");
        }
    }

    pub async fn reply(&mut self, request: &Value, kind: &str, payload: Value) {
        self.send(json!({ "id": request["id"], "type": kind, "payload": payload })).await;
    }

    /// Answers the next request, and returns its payload.
    pub async fn answer(&mut self, kind: &str, payload: Value) -> Value {
        let mut request = self.expect(kind).await;
        self.reply(&request, "mcp:result", payload).await;
        request["payload"].take()
    }
}
