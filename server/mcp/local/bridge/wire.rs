//! The bridge's frames, and the loop that carries them over a WebSocket.

use std::time::Duration;

use futures_util::{SinkExt, StreamExt};
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use serde_json::{Value, json};
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::sync::mpsc;
use tokio::time::timeout;
use tokio_tungstenite::WebSocketStream;
use tokio_tungstenite::tungstenite::protocol::WebSocketConfig;
use tokio_tungstenite::tungstenite::{Message, Utf8Bytes};

/// The largest frame: room for a 25 MiB screenshot in base64. A larger one ends the connection.
const MAX_FRAME_BYTES: usize = 48 << 20;
/// Frames waiting to be written to one socket.
pub const MAX_QUEUED_FRAMES: usize = 1024;
/// How long each side waits for the other's first frame.
pub const HELLO_TIMEOUT: Duration = Duration::from_secs(2);
/// The `error` with which a broker answers a request that it did not pass on.
pub const NOT_CONNECTED: &str = "extension_not_connected";

pub type Outbox = mpsc::Sender<Utf8Bytes>;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Frame<'a> {
    pub id: Option<String>,
    #[serde(rename = "type")]
    pub kind: String,
    #[serde(borrow)]
    pub payload: Option<&'a RawValue>,
    pub instance_id: Option<String>,
    pub nonce: Option<String>,
}

impl<'a> Frame<'a> {
    pub fn parse(text: &'a str) -> Option<Self> {
        serde_json::from_str(text).ok()
    }

    pub fn is_progress(&self) -> bool {
        self.kind == "mcp:progress"
    }
}

pub fn frame(id: &str, kind: &str, payload: &Value) -> Utf8Bytes {
    json!({ "id": id, "type": kind, "payload": payload }).to_string().into()
}

pub fn new_id() -> String {
    format!("mcp_{}", hex::encode(rand::random::<[u8; 12]>()))
}

/// The body of `relay:welcome` and `relay:state`.
#[derive(Clone, Default, Deserialize, Serialize)]
#[serde(rename_all = "camelCase", default)]
pub struct BrokerState {
    #[serde(rename = "hubInstanceId")]
    pub instance_id: String,
    pub extension_connected: bool,
    /// Processes other than the broker's own.
    #[serde(rename = "relayCount")]
    pub peer_count: usize,
    pub last_extension_heartbeat_at: Option<i64>,
    pub last_disconnect_reason: Option<String>,
    pub extension_id: Option<String>,
    pub extension_version: Option<String>,
    /// The last extension that the pin kept out.
    pub refused_origin: Option<String>,
}

pub fn socket_config() -> Option<WebSocketConfig> {
    let limit = Some(MAX_FRAME_BYTES);
    Some(WebSocketConfig::default().max_message_size(limit).max_frame_size(limit))
}

/// The next text frame, or `None` once the socket has ended.
pub async fn next_text<E>(
    socket: &mut (impl StreamExt<Item = Result<Message, E>> + Unpin),
) -> Option<Utf8Bytes> {
    loop {
        if let Message::Text(text) = socket.next().await?.ok()? {
            return Some(text);
        }
    }
}

/// Carries frames both ways until the socket ends, is idle for too long, or loses its outbox.
pub async fn run_socket(
    socket: WebSocketStream<impl AsyncRead + AsyncWrite + Unpin>,
    mut outgoing: mpsc::Receiver<Utf8Bytes>,
    idle_timeout: Duration,
    mut on_frame: impl FnMut(Utf8Bytes),
) {
    let (mut sink, mut stream) = socket.split();
    let writing = async {
        while let Some(text) = outgoing.recv().await
            && sink.send(Message::Text(text)).await.is_ok()
        {}
    };
    let reading = async {
        while let Ok(Some(text)) = timeout(idle_timeout, next_text(&mut stream)).await {
            on_frame(text);
        }
    };
    tokio::select! {
        () = writing => {}
        () = reading => {}
    }
}
