//! A room's sockets, and numbered frames whose order and arrival are checked.

use std::time::Duration;

use futures_util::{SinkExt, StreamExt, stream};
use tokio::net::TcpStream;
use tokio_tungstenite::tungstenite::Message;
use tokio_tungstenite::tungstenite::client::IntoClientRequest;
use tokio_tungstenite::tungstenite::protocol::WebSocketConfig;
use tokio_tungstenite::{MaybeTlsStream, WebSocketStream, connect_async_with_config};

use crate::loads::Target;
use crate::server::{Relay, Server};

const LOSS_TIMEOUT: Duration = Duration::from_secs(20);
const FILLER: &str = r#"<td class=\"price\">Café 12.50</td>"#;

pub type Socket = WebSocketStream<MaybeTlsStream<TcpStream>>;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Dialect {
    Native,
    Stock,
}

pub struct Room {
    source: Socket,
    pub viewers: Vec<Socket>,
    dialect: Dialect,
    pub sent: u32,
}

async fn dial(server: &Server, key: &str, role: &str, dialect: Dialect) -> Socket {
    let is_native = server.relay == Relay::Fsb && dialect == Dialect::Native;
    let room = if is_native { "" } else { key };
    let url = format!("{}/ws?role={role}&room={room}", server.url.replace("http", "ws"));
    let mut request = url.into_client_request().unwrap();
    request.headers_mut().insert("fly-client-ip", Target::new_address().parse().unwrap());
    if is_native {
        let protocols = format!("fsb.v1, fsb.token.{key}").parse().unwrap();
        request.headers_mut().insert("sec-websocket-protocol", protocols);
    }
    let config = WebSocketConfig::default().read_buffer_size(16 << 10);
    connect_async_with_config(request, Some(config), true).await.unwrap().0
}

/// Rooms whose streams have begun.
pub async fn open(server: &Server, rooms: usize, viewers: usize, dialect: Dialect) -> Vec<Room> {
    let target = Target::new(&server.url, true);
    let one = async |number: usize| {
        let mut key = number.to_string();
        if server.relay == Relay::Fsb {
            key = target.register("/api/auth/register").await;
        }
        let source = dial(server, &key, "source", dialect).await;
        let viewers = stream::iter(0..viewers).then(|_| dial(server, &key, "viewer", dialect));
        Room { source, viewers: viewers.collect().await, dialect, sent: 0 }
    };
    let mut rooms: Vec<_> = stream::iter(0..rooms).map(one).buffered(3).collect().await;
    tokio::time::sleep(Duration::from_millis(400)).await;
    for room in &mut rooms {
        room.round(1, 100, true).await;
    }
    rooms
}

/// `None` for a notice of the relay's own.
pub fn number_of(message: &Message) -> Option<u32> {
    match message {
        Message::Binary(bytes) => Some(u32::from_be_bytes(bytes[4..8].try_into().unwrap())),
        Message::Text(text) if text.starts_with(r#"{"type":"ext:dom-"#) => {
            text[text.len() - 12..text.len() - 3].parse().ok()
        }
        Message::Close(reason) => panic!("a viewer was closed: {reason:?}"),
        _ => None,
    }
}

impl Room {
    fn frame(&self, size: usize, is_keyframe: bool) -> Message {
        let number = self.sent;
        if self.dialect == Dialect::Native {
            let mut bytes = vec![0; size];
            bytes[..2].copy_from_slice(&[1, if is_keyframe { 1 } else { 2 }]);
            bytes[4..8].copy_from_slice(&number.to_be_bytes());
            return Message::binary(bytes);
        }
        let kind = if is_keyframe { "snapshot" } else { "mutations" };
        let html = FILLER.repeat(size.saturating_sub(60) / FILLER.len());
        Message::text(format!(
            r#"{{"type":"ext:dom-{kind}","payload":{{"html":"{html}","n":"{number:09}"}}}}"#
        ))
    }

    pub async fn ping(&mut self) {
        self.source.send(Message::text(r#"{"type":"ping"}"#)).await.unwrap();
        let is_pong = |message: Message| message.to_text().is_ok_and(|text| text.contains("pong"));
        while !is_pong(self.source.next().await.unwrap().unwrap()) {}
    }

    /// Sends frames with one flush, and waits until every viewer has had them all, in order.
    pub async fn round(&mut self, frames: u32, size: usize, is_keyframe: bool) {
        let first = self.sent;
        for _ in 0..frames {
            self.source.feed(self.frame(size, is_keyframe)).await.unwrap();
            self.sent += 1;
        }
        self.source.flush().await.unwrap();
        let receive = async {
            for viewer in &mut self.viewers {
                let mut expected = first;
                while expected < self.sent {
                    if let Some(number) = number_of(&viewer.next().await.unwrap().unwrap()) {
                        assert_eq!(number, expected, "a frame is out of order");
                        expected += 1;
                    }
                }
            }
        };
        tokio::time::timeout(LOSS_TIMEOUT, receive).await.expect("a frame was lost");
    }
}
