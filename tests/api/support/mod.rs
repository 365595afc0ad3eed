//! A real server for each test, and the users who talk to it.

mod cluster;
#[expect(dead_code, reason = "the benchmark runs the other loads")]
pub mod loads;
mod oauth;
mod peer;
mod services;
mod traffic;

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{BufRead, BufReader};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::time::Duration;

use reqwest::header::HeaderMap;
use reqwest::{Method, RequestBuilder};
use serde_json::{Value, json};
use sqlx::{AnyConnection, Connection};
use tempfile::TempDir;

pub use self::cluster::*;
pub use self::oauth::*;
pub use self::peer::*;
pub use self::services::*;
pub use self::traffic::*;

pub const KEY: &str = "X-FSB-Hash-Key";
pub const SESSION: &str = "X-FSB-Session-Token";
/// In the server's folder.
pub const LOG_FILE: &str = "stderr.log";
/// How long any wait may take before the test fails. It is not a speed target.
pub const DEADLINE: Duration = Duration::from_secs(30);

/// The binary, with none of the caller's settings.
pub fn fsb() -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_fsb"));
    command.env_clear();
    command
}

/// What a command that must succeed prints.
pub fn output(command: &mut Command) -> String {
    let output = command.output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

/// What a command that must fail prints.
pub fn failure_output(command: &mut Command) -> String {
    let output = command.output().unwrap();
    assert!(!output.status.success());
    String::from_utf8(output.stderr).unwrap()
}

/// Polls for a condition that no event announces.
pub async fn eventually(mut condition: impl AsyncFnMut() -> bool) {
    let wait = async {
        while !condition().await {
            tokio::time::sleep(Duration::from_millis(20)).await;
        }
    };
    tokio::time::timeout(DEADLINE, wait).await.expect("the condition never became true");
}

fn signal(child: &Child, name: &str) {
    output(Command::new("sh").args(["-c", &format!("kill -{name} {}", child.id())]));
}

pub fn text(value: &Value) -> String {
    value.as_str().unwrap_or_else(|| panic!("expected text, got {value}")).to_owned()
}

pub fn pack() -> Value {
    json!({
        "schemaVersion": 1, "origin": "https://notes.example", "name": "Notizbücher\u{0}",
        "publicKey": "A".repeat(43) + "=", "recipes": [{ "signature": "kept as sent" }],
    })
}

/// A map of one page with one selector.
pub fn site_map(domain: &str, title: &str) -> Value {
    json!({ "domain": domain, "pages": { "/": { "title": title } }, "keySelectors": { "/": [{ "selector": "#a" }] } })
}

/// A running `fsb`, killed when dropped.
pub struct Process {
    child: Child,
    pub url: String,
    pub metrics_url: String,
}

impl Process {
    pub fn spawn(command: &mut Command) -> Self {
        let mut child = command.env("PORT", "0").stdout(Stdio::piped()).spawn().unwrap();
        let lines = BufReader::new(child.stdout.take().unwrap()).lines().map(Result::unwrap);
        let greeting: Vec<_> = lines.take_while(|line| !line.starts_with("Data is in")).collect();
        let url_after = |start: &str| {
            greeting.iter().find_map(|line| line.strip_prefix(start)).map(str::to_owned)
        };
        let (url, metrics_url) = (url_after("FSB is running at "), url_after("Metrics are at "));
        Self {
            child,
            url: url.expect("the server did not start"),
            metrics_url: metrics_url.unwrap_or_default(),
        }
    }

    pub fn id(&self) -> u32 {
        self.child.id()
    }

    pub fn freeze(&self) {
        signal(&self.child, "STOP");
    }

    /// Sends a signal and waits for the process to end.
    pub fn signal(&mut self, name: &str) -> ExitStatus {
        signal(&self.child, name);
        self.child.wait().unwrap()
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        self.child.kill().unwrap();
        self.child.wait().unwrap();
    }
}

pub struct Server {
    pub process: Process,
    pub dir: TempDir,
    pub settings: BTreeMap<String, String>,
    http: reqwest::Client,
}

pub struct Reply {
    pub status: u16,
    pub headers: HeaderMap,
    pub bytes: Vec<u8>,
    pub json: Value,
}

impl Reply {
    #[track_caller]
    pub fn ok(self) -> Value {
        assert_eq!(self.status, 200, "{}", self.json);
        self.json
    }

    pub fn text(&self) -> String {
        String::from_utf8(self.bytes.clone()).unwrap()
    }

    pub fn error(&self) -> (u16, &str) {
        (self.status, self.json["code"].as_str().unwrap_or_default())
    }

    pub fn header(&self, name: &str) -> &str {
        self.headers.get(name).map_or("", |value| value.to_str().unwrap())
    }
}

pub async fn send(request: RequestBuilder) -> Reply {
    let response = request.send().await.unwrap();
    let (status, headers) = (response.status().as_u16(), response.headers().clone());
    let bytes = response.bytes().await.unwrap().to_vec();
    Reply { status, headers, json: serde_json::from_slice(&bytes).unwrap_or_default(), bytes }
}

impl Server {
    pub fn start() -> Self {
        Self::with(&[])
    }

    /// An empty `DATABASE_URL` keeps a test on SQLite.
    pub fn with(given: &[(&str, &str)]) -> Self {
        let dir = TempDir::new().unwrap();
        let defaults =
            [("FSB_DATA_DIR", dir.path().to_str().unwrap()), ("FSB_METRICS_ADDR", "127.0.0.1:0")];
        let owned =
            defaults.iter().chain(given).map(|(name, value)| (name.to_string(), value.to_string()));
        let mut settings: BTreeMap<_, _> = owned.collect();
        if std::env::var("FSB_TEST_DATABASE").is_ok_and(|name| name == "postgres") {
            settings.entry("DATABASE_URL".into()).or_insert_with(|| POSTGRES.database());
        }
        let log = File::create(dir.path().join(LOG_FILE)).unwrap();
        let process = Process::spawn(fsb().envs(&settings).stderr(log));
        let http = reqwest::Client::builder().no_proxy().timeout(DEADLINE).build().unwrap();
        Self { process, dir, settings, http }
    }

    /// The binary, with this server's settings.
    pub fn command(&self) -> Command {
        let mut command = fsb();
        command.envs(&self.settings);
        command
    }

    /// Starts a new process on the same data.
    pub fn start_again(&mut self) {
        self.process = Process::spawn(self.command().stderr(Stdio::null()));
    }

    /// Waits for the sweep at the server's start, which could delete expired data that a test stores.
    pub async fn wait_for_sweep(&self) {
        eventually(async || self.metric("fsb_sweeps_total").await > 0.0).await;
    }

    /// Connects to the server's database, to move an expiry into the past or see what is stored.
    pub async fn database(&self) -> AnyConnection {
        self.wait_for_sweep().await;
        sqlx::any::install_default_drivers();
        let file = format!("sqlite:{}", self.dir.path().join("fsb.db").display());
        let url = self.settings.get("DATABASE_URL").filter(|url| !url.is_empty());
        AnyConnection::connect(url.unwrap_or(&file)).await.unwrap()
    }

    pub async fn metrics(&self) -> String {
        String::from_utf8(send(self.http.get(&self.process.metrics_url)).await.bytes).unwrap()
    }

    /// Reads one metric. `series` is its name, with its labels if it has any.
    pub async fn metric(&self, series: &str) -> f64 {
        let metrics = self.metrics().await;
        let value = metrics.lines().find_map(|line| line.strip_prefix(series)?.strip_prefix(' '));
        value.unwrap_or_else(|| panic!("no {series} in {metrics}")).parse().unwrap()
    }

    /// Starts a request. `route` is "METHOD /path".
    pub fn request(&self, route: &str) -> RequestBuilder {
        let (method, path) = route.split_once(' ').unwrap();
        self.http.request(method.parse::<Method>().unwrap(), format!("{}{path}", self.process.url))
    }

    pub async fn call(&self, route: &str, key: &str, body: Value) -> Reply {
        send(self.request(route).header(KEY, key).json(&body)).await
    }

    pub async fn get(&self, path: &str) -> Reply {
        send(self.request(&format!("GET {path}"))).await
    }

    pub async fn register(&self) -> String {
        text(&send(self.request("POST /api/auth/register")).await.ok()["hashKey"])
    }

    pub async fn is_valid(&self, key: &str) -> bool {
        send(self.request("GET /api/auth/validate").header(KEY, key)).await.ok()["valid"] == true
    }

    pub async fn session(&self, token: &str) -> Value {
        send(self.request("GET /api/pair/validate").header(SESSION, token)).await.ok()
    }

    pub async fn generate(&self, key: &str) -> Value {
        send(self.request("POST /api/pair/generate").header(KEY, key)).await.ok()
    }

    pub async fn exchange(&self, token: &str) -> Reply {
        send(self.request("POST /api/pair/exchange").json(&json!({ "token": token }))).await
    }

    /// Pairs a device named "Phone" and returns its grant.
    pub async fn pair(&self, key: &str, scope: &str) -> Grant {
        let pairing =
            self.call("POST /api/pair/generate", key, json!({ "scope": scope })).await.ok();
        let body = json!({ "token": pairing["token"], "name": "Phone" });
        let session = send(self.request("POST /api/pair/exchange").json(&body)).await.ok();
        Grant { id: text(&session["grantId"]), token: text(&session["sessionToken"]) }
    }

    pub async fn help_link(&self, key: &str, seconds: u64) -> Reply {
        self.call("POST /api/grants", key, json!({ "scope": "help", "ttlSeconds": seconds })).await
    }

    /// Makes access for a remote agent.
    pub async fn agent(&self, key: &str, seconds: u64) -> Grant {
        let request = json!({ "scope": "agent", "ttlSeconds": seconds });
        let made = self.call("POST /api/grants", key, request).await.ok();
        Grant { id: text(&made["id"]), token: text(&made["token"]) }
    }

    /// The open socket, or the HTTP status of the refusal.
    pub async fn dial(&self, client: Client, credential: &str) -> Result<Peer, u16> {
        let (query, protocols) = client.connect_options(credential);
        Peer::dial(&self.process.url, &query, protocols).await
    }

    /// Opens a socket and waits until it is in its room. What it was sent stays unread.
    pub async fn join(&self, client: Client, credential: &str) -> Peer {
        let mut peer = self.dial(client, credential).await.unwrap();
        peer.sync().await;
        peer
    }

    /// A new browser's key, with a source and a viewer in its room and their greetings discarded.
    pub async fn room(&self, source: Client, viewer: Client) -> (String, Peer, Peer) {
        let key = self.register().await;
        let mut source = self.join(source, &key).await;
        let mut viewer = self.join(viewer, &key).await;
        source.drain().await;
        viewer.drain().await;
        (key, source, viewer)
    }
}

pub struct Grant {
    pub id: String,
    pub token: String,
}
