//! A WebSocket peer in any dialect, and the frames that it sends.

use std::collections::VecDeque;
use std::io::Read;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use futures_util::{SinkExt, StreamExt};
use serde_json::{Value, json};
use tokio::net::TcpStream;
use tokio_tungstenite::tungstenite::client::IntoClientRequest;
use tokio_tungstenite::tungstenite::{Error, Message};
use tokio_tungstenite::{MaybeTlsStream, WebSocketStream, connect_async_with_config};

use super::DEADLINE;

pub const KEYFRAME: u8 = 1;
pub const DELTA: u8 = 2;
pub const STATE: u8 = 3;
pub const REPLY: u8 = 4;
pub const ASSET: u8 = 5;
pub const REQUEST: u8 = 16;
pub const CONTROL: u8 = 17;
pub const RESYNC: u8 = 18;
pub const MIB: usize = 1 << 20;

#[derive(Clone, Copy, Debug)]
pub enum Client {
    Source,
    Viewer,
    /// A native viewer that offers to exchange keys.
    EncryptingViewer,
    Extension,
    Dashboard,
    PhantomSource,
    PhantomViewer,
}

impl Client {
    /// The query and subprotocols with which this client joins.
    pub(super) fn connect_options(self, credential: &str) -> (String, Option<String>) {
        let native = Some(format!("fsb.v1, fsb.token.{credential}"));
        match self {
            Self::Source => ("role=source".into(), native),
            Self::Viewer => ("role=viewer".into(), native),
            Self::EncryptingViewer => {
                ("role=viewer".into(), native.map(|protocols| protocols + ", fsb.encrypts"))
            }
            Self::Extension => (format!("key={credential}&role=extension"), None),
            Self::Dashboard => (format!("key={credential}&role=dashboard"), None),
            Self::PhantomSource => (format!("room={credential}&role=source"), None),
            Self::PhantomViewer => (format!("room={credential}&role=viewer"), None),
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum Frame {
    Binary(Vec<u8>),
    Text(String),
    Close(u16),
}

pub type Wrap = fn(&Frame) -> Frame;
pub const ENVELOPES: [Wrap; 3] = [Frame::clone, Frame::lz, Frame::ps];

pub fn native(kind: u8, sequence: u32, peer: u32, body: impl AsRef<[u8]>) -> Frame {
    let header = [&[1, kind, 0, 0][..], &sequence.to_be_bytes(), &peer.to_be_bytes()];
    Frame::Binary([&header.concat(), body.as_ref()].concat())
}

pub fn stock(kind: &str, payload: Value) -> Frame {
    Frame::Text(format!(r#"{{"type":"{kind}","payload":{payload}}}"#))
}

pub fn snapshot(html: &str) -> Frame {
    stock("ext:dom-snapshot", json!({ "html": html }))
}

pub fn mutation(text: &str) -> Frame {
    stock("ext:dom-mutations", json!({ "mutations": [{ "op": "text", "nid": "1", "text": text }] }))
}

impl Frame {
    fn text(&self) -> &str {
        if let Self::Text(text) = self { text } else { "" }
    }

    pub fn json(&self) -> Value {
        serde_json::from_str(self.text()).unwrap_or_default()
    }

    pub fn is(&self, kind: &str) -> bool {
        self.text().starts_with(&format!(r#"{{"type":"{kind}""#))
    }

    pub fn lz(&self) -> Self {
        Self::Text(json!({ "_lz": true, "d": lz_str::compress_to_base64(self.text()) }).to_string())
    }

    pub fn ps(&self) -> Self {
        let (mut packed, level) = (Vec::new(), flate2::Compression::fast());
        let mut encoder = flate2::read::DeflateEncoder::new(self.text().as_bytes(), level);
        encoder.read_to_end(&mut packed).unwrap();
        Self::Text(json!({ "_ps": "deflate-raw", "d": STANDARD.encode(packed) }).to_string())
    }
}

#[derive(Debug)]
pub struct Peer {
    socket: WebSocketStream<MaybeTlsStream<TcpStream>>,
    unread: VecDeque<Frame>,
}

impl Peer {
    /// Opens a socket. The error is the HTTP status, or 0 if nobody answered.
    pub async fn dial(url: &str, query: &str, protocols: Option<String>) -> Result<Self, u16> {
        let url = format!("{}/ws?{query}", url.replacen("http", "ws", 1));
        let mut request = url.into_client_request().unwrap();
        if let Some(protocols) = &protocols {
            request.headers_mut().insert("sec-websocket-protocol", protocols.parse().unwrap());
        }
        match connect_async_with_config(request, None, true).await {
            Ok((socket, response)) => {
                let chosen = response.headers().get("sec-websocket-protocol");
                assert_eq!(chosen.map(|name| name.to_str().unwrap()), protocols.map(|_| "fsb.v1"));
                Ok(Self { socket, unread: VecDeque::new() })
            }
            Err(Error::Http(response)) => Err(response.status().as_u16()),
            Err(_) => Err(0),
        }
    }

    pub async fn send(&mut self, frame: &Frame) {
        assert!(self.try_send(frame).await, "the socket has ended");
    }

    pub async fn try_send(&mut self, frame: &Frame) -> bool {
        let message = match frame.clone() {
            Frame::Binary(bytes) => Message::binary(bytes),
            Frame::Text(text) => Message::text(text),
            Frame::Close(_) => Message::Close(None),
        };
        self.socket.send(message).await.is_ok()
    }

    /// Sends the frames and waits until the relay has applied them.
    pub async fn publish(&mut self, frames: &[Frame]) {
        for frame in frames {
            self.send(frame).await;
        }
        self.sync().await;
    }

    /// Receives the next frame, or `None` once the socket has ended.
    pub async fn try_receive(&mut self) -> Option<Frame> {
        loop {
            return Some(match self.socket.next().await?.ok()? {
                Message::Text(text) => Frame::Text(text.to_string()),
                Message::Binary(bytes) => Frame::Binary(bytes.into()),
                Message::Close(close) => Frame::Close(close.map_or(1005, |c| c.code.into())),
                Message::Ping(_) | Message::Pong(_) | Message::Frame(_) => continue,
            });
        }
    }

    async fn receive(&mut self) -> Frame {
        let frame = tokio::time::timeout(DEADLINE, self.try_receive()).await;
        frame.expect("no frame arrived").expect("the socket has ended")
    }

    /// A ping round trip. The pong queues behind all that the relay holds for this peer, so
    /// whatever has not arrived by then was not sent.
    pub async fn sync(&mut self) {
        self.send(&Frame::Text(r#"{"type":"ping","ts":1}"#.into())).await;
        loop {
            match self.receive().await {
                Frame::Close(code) => panic!("closed with {code}"),
                frame if frame.is("pong") => return assert!(frame.json()["ts"].is_i64()),
                frame => self.unread.push_back(frame),
            }
        }
    }

    /// Takes everything that the relay has for this peer so far.
    pub async fn drain(&mut self) -> Vec<Frame> {
        self.sync().await;
        self.unread.drain(..).collect()
    }

    /// Like [`Peer::drain`], without the starts that the relay sends a stock source on a timer.
    pub async fn commands(&mut self) -> Vec<Frame> {
        let mut frames = self.drain().await;
        frames.retain(|frame| frame.json()["payload"]["trigger"] != "relay");
        frames
    }

    pub async fn next(&mut self) -> Frame {
        match self.unread.pop_front() {
            Some(frame) => frame,
            None => self.receive().await,
        }
    }

    /// Skips to the next message of this type and returns its payload.
    pub async fn expect(&mut self, kind: &str) -> Value {
        loop {
            let frame = self.next().await;
            if frame.is(kind) {
                return frame.json()["payload"].take();
            }
        }
    }

    /// Skips to the status that says online. A source on another node may be found only after
    /// the viewer has been told that there is none.
    pub async fn wait_until_online(&mut self) {
        while self.expect("ext:status").await["online"] != true {}
    }

    /// Skips to the close frame and returns its code.
    pub async fn closed(&mut self) -> u16 {
        loop {
            if let Frame::Close(code) = self.next().await {
                return code;
            }
        }
    }

    /// Hangs up, and waits until the relay has seen that.
    pub async fn leave(mut self) {
        self.send(&Frame::Close(1000)).await;
        self.closed().await;
    }
}
