//! Loads that would each exhaust a small server's memory if nothing bounded their sum. The tests
//! run a few, and `benches/server` runs all.

use std::collections::BTreeMap;
use std::io::Read;
use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use futures_util::future::join_all;
use reqwest::{Method, RequestBuilder};
use serde_json::{Value, json};
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::TcpStream;

const MIB: usize = 1 << 20;
const KEY: &str = "x-fsb-hash-key";
pub const ADDRESS_HEADER: &str = "Fly-Client-IP";

/// A server that takes clients' addresses from [`ADDRESS_HEADER`].
pub struct Target {
    pub url: String,
    /// Whether each request claims an address of its own, or all the same.
    pub has_many_addresses: bool,
    pub http: reqwest::Client,
}

/// What a load got, and the connections that it keeps open.
#[derive(Default)]
pub struct Outcome {
    /// How many of its requests got each status. 0 is a connection that broke.
    pub statuses: BTreeMap<u16, usize>,
    pub open: Vec<TcpStream>,
}

impl Outcome {
    fn of_statuses(all: impl IntoIterator<Item = u16>) -> Self {
        let mut outcome = Self::default();
        all.into_iter().for_each(|status| *outcome.statuses.entry(status).or_default() += 1);
        outcome
    }

    fn of_connections(open: Vec<TcpStream>) -> Self {
        Self { open, ..Self::default() }
    }
}

/// A client's binary frame, with a mask of zeros.
fn frame(kind: u8, flags: u8, peer: [u8; 4], body: &[u8]) -> Vec<u8> {
    let length = (body.len() as u64 + 12).to_be_bytes();
    [&[0x82, 0xff][..], &length, &[0; 4], &[1, kind, 0, flags, 0, 0, 0, 0], &peer, body].concat()
}

/// Reads a frame of under 64 KiB from the server.
async fn read_frame(socket: &mut TcpStream) -> Vec<u8> {
    let length = match socket.read_u16().await.unwrap() & 0x7f {
        126 => socket.read_u16().await.unwrap(),
        short => short,
    };
    let mut payload = vec![0; length.into()];
    socket.read_exact(&mut payload).await.unwrap();
    payload
}

/// Sends a request and reads its answer away. A refusal must say when to come back.
async fn status_of(request: RequestBuilder) -> u16 {
    let Ok(mut response) = request.send().await else { return 0 };
    let status = response.status().as_u16();
    assert!(!matches!(status, 429 | 503) || response.headers().contains_key("retry-after"));
    loop {
        match response.chunk().await {
            Ok(Some(_)) => {}
            Ok(None) => return status,
            Err(_) => return 0,
        }
    }
}

impl Target {
    pub fn new(url: &str, has_many_addresses: bool) -> Self {
        let http = reqwest::Client::builder().no_proxy().pool_max_idle_per_host(2).build().unwrap();
        Self { url: url.to_owned(), has_many_addresses, http }
    }

    /// Makes an address from a range that is kept for benchmarks. Only a header carries it.
    pub fn new_address() -> String {
        static COUNT: AtomicU32 = AtomicU32::new(1);
        std::net::Ipv4Addr::from_bits(0xc612_0000 + COUNT.fetch_add(1, Relaxed) % 0x2_0000)
            .to_string()
    }

    fn address(&self) -> String {
        if self.has_many_addresses { Self::new_address() } else { "192.0.2.1".to_owned() }
    }

    fn request(&self, method: Method, path: &str) -> RequestBuilder {
        let request = self.http.request(method, format!("{}{path}", self.url));
        request.header(ADDRESS_HEADER, self.address())
    }

    /// Sends a request that prepares a load. It has an address of its own, so that it passes.
    pub async fn prepare(&self, path: &str, key: &str, body: Value) -> Value {
        let request = self.http.post(format!("{}{path}", self.url)).header(KEY, key).json(&body);
        let request = request.header(ADDRESS_HEADER, Self::new_address());
        request.send().await.unwrap().error_for_status().unwrap().json().await.unwrap()
    }

    pub async fn register(&self, path: &str) -> String {
        self.prepare(path, "", json!({})).await["hashKey"].as_str().unwrap().to_owned()
    }

    /// Opens a connection, and sends a request's line and headers but for the blank line.
    async fn begin(&self, request: &str, headers: &str) -> TcpStream {
        let mut stream = TcpStream::connect(self.url.trim_start_matches("http://")).await.unwrap();
        let head = format!(
            "{request} HTTP/1.1\r\nhost: a\r\n{ADDRESS_HEADER}: {}\r\n{headers}",
            self.address()
        );
        stream.write_all(head.as_bytes()).await.ok();
        stream
    }

    /// Opens a socket that reads and writes only when it is told to. If refused, it tries again.
    pub async fn socket(&self, role: &str, key: &str) -> TcpStream {
        let headers = format!(
            "connection: upgrade\r\nupgrade: websocket\r\nsec-websocket-version: 13\r\n\
             sec-websocket-key: AAAAAAAAAAAAAAAAAAAAAA==\r\nsec-websocket-protocol: fsb.v1, fsb.token.{key}\r\n\r\n"
        );
        for _ in 0..30 {
            let mut stream = self.begin(&format!("GET /ws?role={role}"), &headers).await;
            let mut head = Vec::new();
            while !head.ends_with(b"\r\n\r\n") {
                head.push(stream.read_u8().await.unwrap());
            }
            match &head[9..12] {
                b"101" => return stream,
                b"429" | b"503" => tokio::time::sleep(Duration::from_secs(1)).await,
                _ => panic!("{}", String::from_utf8_lossy(&head)),
            }
        }
        panic!("a socket was refused for half a minute")
    }

    /// Writes to each connection for as long as the server takes it, and a second at most.
    async fn write_to_all(mut open: Vec<TcpStream>, bytes: &[u8]) -> Outcome {
        let writes = join_all(open.iter_mut().map(|stream| stream.write_all(bytes)));
        tokio::time::timeout(Duration::from_secs(1), writes).await.ok();
        Outcome::of_connections(open)
    }

    /// Publishes a map twice, with other selectors, and has some readers fetch it in each form.
    async fn publish_and_read(&self, mut map: Value, readers: usize, pages: &[&str]) -> Outcome {
        let (key, domain) = (self.register("/api/auth/register").await, map["domain"].clone());
        let publish = |map: &Value| {
            status_of(self.request(Method::POST, "/api/hub/maps").header(KEY, &key).json(map))
        };
        let first = publish(&json!({ "domain": domain, "pages": { "/": {} } })).await;
        map["description"] = json!("Revised");
        let second = publish(&map).await;
        let paths = pages.iter().map(|page| page.replace('*', domain.as_str().unwrap()));
        let reads =
            paths.cycle().take(readers).map(|path| status_of(self.request(Method::GET, &path)));
        Outcome::of_statuses(join_all(reads).await.into_iter().chain([first, second]))
    }

    /// A valid map of 851 KB: four paths of 3,900 characters, with 10,000 selectors each.
    pub async fn map_of_long_paths(&self) -> Outcome {
        let selectors: Vec<_> =
            (0..10_000).map(|n| json!({ "selector": format!("#{n}") })).collect();
        let by_path: BTreeMap<_, _> =
            ["a", "b", "c", "d"].map(|name| (name.repeat(3900), &selectors)).into();
        let map =
            json!({ "domain": "paths.example", "pages": { "/": {} }, "keySelectors": by_path });
        self.publish_and_read(
            map,
            3,
            &["/api/hub/maps/*", "/api/hub/maps/*/revisions", "/sitemaps/*"],
        )
        .await
    }

    /// A map of 1 MB of `{}`, and six readers.
    pub async fn map_of_empty_entries(&self) -> Outcome {
        let elements: BTreeMap<_, _> =
            (0..33).map(|n| (format!("/{n}"), vec![json!({}); 10_000])).collect();
        let map =
            json!({ "domain": "empty.example", "pages": { "/": {} }, "pageElements": elements });
        self.publish_and_read(map, 6, &["/api/hub/maps/*"]).await
    }

    pub async fn readers_of_a_large_map(&self, readers: usize) -> Outcome {
        let path = |n: usize| format!("/section/page-{}", n % 1000);
        let pages: BTreeMap<_, _> =
            (0..1000).map(|n| (path(n), json!({ "title": "Q&A ".repeat(40) }))).collect();
        let link = |n| json!({ "from": path(n), "to": path(n * 7 + n / 1000), "label": format!("Link {n}") });
        let links: Vec<_> = (0..10_000).map(link).collect();
        let map = json!({ "domain": "large.example", "pages": pages, "pageLinks": links });
        self.publish_and_read(map, readers, &["/sitemaps/*"]).await
    }

    /// Calls to `/mcp` at once, whose replies inflate to 15 MB. A whole reply counts as 200.
    pub async fn large_replies(&self, calls: usize) -> Outcome {
        const LENGTH: usize = 15_000_000;
        let key = self.register("/api/auth/register").await;
        let grant =
            self.prepare("/api/grants", &key, json!({ "scope": "agent", "ttlSeconds": 600 })).await;
        let reply =
            format!(r#"{{"type":"mcp:result","payload":{{"text":"{}"}}}}"#, "a".repeat(LENGTH));
        let mut deflated = Vec::new();
        let level = flate2::Compression::default();
        flate2::read::DeflateEncoder::new(reply.as_bytes(), level)
            .read_to_end(&mut deflated)
            .unwrap();
        let mut source = self.socket("source", &key).await;
        let answer = async {
            loop {
                if let [1, 17, _, _, _, _, _, _, a, b, c, d, ..] = read_frame(&mut source).await[..]
                {
                    source.write_all(&frame(4, 1, [a, b, c, d], &deflated)).await.unwrap();
                }
            }
        };
        let call = async |id| {
            let call = json!({ "jsonrpc": "2.0", "id": id, "method": "tools/call", "params": { "name": "read_page" } });
            let request =
                self.request(Method::POST, "/mcp").bearer_auth(grant["token"].as_str().unwrap());
            let request =
                request.header("accept", "application/json, text/event-stream").json(&call);
            let response = request.send().await.unwrap();
            match (response.status().as_u16(), response.bytes().await) {
                (200, Ok(body)) if body.len() > LENGTH => 200,
                (200, Ok(body)) if String::from_utf8_lossy(&body).contains("SERVER_BUSY") => 503,
                (200, _) => 0,
                (status, _) => status,
            }
        };
        tokio::select! {
            statuses = join_all((0..calls).map(call)) => Outcome::of_statuses(statuses),
            never = answer => never,
        }
    }

    /// Bodies of 1 MiB that lack their last byte, with no credential.
    pub async fn unfinished_bodies(&self, count: usize) -> Outcome {
        let headers = format!("content-length: {MIB}\r\n\r\n");
        let open =
            join_all((0..count).map(|_| self.begin("POST /api/hub/validate", &headers))).await;
        Self::write_to_all(open, &vec![b' '; MIB - 1]).await
    }

    pub async fn unfinished_headers(&self, count: usize) -> Outcome {
        let open = join_all((0..count).map(|_| self.begin("GET /", "x-long: "))).await;
        Self::write_to_all(open, &[b'a'; 390_000]).await
    }

    /// Sockets of one demo, each a byte short of a frame of 1 MiB.
    pub async fn unfinished_frames(&self, count: usize) -> Outcome {
        let key = self.register("/api/try").await;
        let open = join_all((0..count).map(|_| self.socket("viewer", &key))).await;
        let whole = frame(16, 0, [0; 4], &vec![0; MIB - 12]);
        Self::write_to_all(open, &whole[..whole.len() - 1]).await
    }

    /// Sources that each send one asset of 256 KiB, and then nothing.
    pub async fn idle_sources(&self, count: usize) -> Outcome {
        let (asset, mut open) = (frame(5, 0, [0; 4], &vec![0; 256 << 10]), Vec::new());
        for _ in 0..count {
            let mut source =
                self.socket("source", &self.register("/api/auth/register").await).await;
            source.write_all(&asset).await.unwrap();
            open.push(source);
        }
        Outcome::of_connections(open)
    }

    /// Rooms whose one viewer reads nothing, and is sent 6 MiB of assets.
    pub async fn stalled_viewers(&self, count: usize) -> Outcome {
        let (assets, mut open) = (frame(5, 0, [0; 4], &vec![0; 256 << 10]).repeat(24), Vec::new());
        for _ in 0..count {
            let key = self.register("/api/auth/register").await;
            let (mut viewer, mut source) =
                (self.socket("viewer", &key).await, self.socket("source", &key).await);
            read_frame(&mut viewer).await;
            source.write_all(&assets).await.unwrap();
            open.extend([viewer, source]);
        }
        Outcome::of_connections(open)
    }

    fn upload(&self, key: &str, part: usize) -> RequestBuilder {
        let request = self.request(Method::PUT, &format!("/api/sync/recordings/r/{part}"));
        request.header(KEY, key).body(vec![7; 768 << 10])
    }

    /// Makes a tenant that has filled its quota with a recording.
    pub async fn full_tenant(&self) -> String {
        let key = self.register("/api/auth/register").await;
        let mut part = 0;
        while status_of(self.upload(&key, part)).await == 200 {
            part += 1;
        }
        key
    }

    pub async fn stalled_exports(&self, key: &str, count: usize) -> Outcome {
        let headers = format!("{KEY}: {key}\r\n\r\n");
        Outcome::of_connections(
            join_all((0..count).map(|_| self.begin("GET /api/tenant/export", &headers))).await,
        )
    }

    /// Tenants that each upload a recording's part of 768 KiB, all at once.
    pub async fn uploads(&self, tenants: usize) -> Outcome {
        let mut uploads = Vec::new();
        for _ in 0..tenants {
            uploads.push(status_of(self.upload(&self.register("/api/auth/register").await, 0)));
        }
        Outcome::of_statuses(join_all(uploads).await)
    }
}
