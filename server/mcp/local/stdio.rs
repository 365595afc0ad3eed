//! MCP on stdin and stdout, with a bound on the length of a line.
//!
//! rmcp's own bound answers only a request whose id comes early in the line. The TypeScript SDK
//! writes the id last, so its call would wait for ever.

use std::io;

use rmcp::model::{ClientJsonRpcMessage, RequestId, ServerJsonRpcMessage};
use rmcp::transport::Transport;
use rmcp::transport::async_rw::AsyncRwTransport;
use rmcp::{ErrorData, RoleServer};
use serde::Deserialize;
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader, DuplexStream, Stdout};
use tokio::sync::mpsc;

/// With its line break. A call of this size still fits in a frame of the bridge.
const MAX_LINE_BYTES: usize = 32 << 20;
const BUFFER_BYTES: usize = 64 << 10;
/// How much of a refused line's top level is kept, to find its id.
const MAX_TOP_LEVEL_BYTES: usize = 4 << 10;

pub struct StdioTransport {
    /// Reads the lines that are within the bound.
    inner: AsyncRwTransport<RoleServer, DuplexStream, Stdout>,
    /// An item for each line that is not, with its id if it has one.
    refused: mpsc::Receiver<Option<RequestId>>,
}

impl StdioTransport {
    pub fn start() -> Self {
        let (accepted, lines) = tokio::io::duplex(BUFFER_BYTES);
        let (refuse, refused) = mpsc::channel(1);
        tokio::spawn(async {
            if let Err(error) = read_lines(accepted, refuse).await {
                tracing::warn!(%error, "cannot read stdin");
            }
        });
        let inner = AsyncRwTransport::new_server(lines, tokio::io::stdout());
        Self { inner: inner.with_max_line_length(MAX_LINE_BYTES), refused }
    }
}

impl Transport<RoleServer> for StdioTransport {
    type Error = io::Error;

    fn send(
        &mut self,
        message: ServerJsonRpcMessage,
    ) -> impl Future<Output = io::Result<()>> + Send + 'static {
        self.inner.send(message)
    }

    async fn receive(&mut self) -> Option<ClientJsonRpcMessage> {
        loop {
            let id = tokio::select! {
                biased;
                Some(id) = self.refused.recv() => id,
                message = self.inner.receive() => return message,
            };
            let limit = MAX_LINE_BYTES >> 20;
            let why = format!("the message is longer than {limit} MiB, so it was not run");
            let error = ServerJsonRpcMessage::error(ErrorData::invalid_request(why, None), id);
            // A task finishes the write even if this future is dropped.
            tokio::spawn(self.inner.send(error)).await.ok();
        }
    }

    async fn close(&mut self) -> io::Result<()> {
        self.inner.close().await
    }
}

/// Copies stdin to `accepted` until it ends, except for the lines that are too long.
async fn read_lines(
    mut accepted: DuplexStream,
    refuse: mpsc::Sender<Option<RequestId>>,
) -> anyhow::Result<()> {
    let mut stdin = BufReader::with_capacity(BUFFER_BYTES, tokio::io::stdin());
    let mut read_up_to = async |limit: usize| {
        let mut piece = Vec::new();
        (&mut stdin).take(limit as u64).read_until(b'\n', &mut piece).await.map(|_| piece)
    };
    loop {
        let mut piece = read_up_to(MAX_LINE_BYTES).await?;
        if piece.ends_with(b"\n") {
            accepted.write_all(&piece).await?;
            continue;
        }
        if piece.len() < MAX_LINE_BYTES {
            // The last line may have no line break.
            return Ok(accepted.write_all(&piece).await?);
        }
        let mut top_level = TopLevel::default();
        while !piece.is_empty() {
            piece.iter().for_each(|byte| top_level.push(*byte));
            if piece.ends_with(b"\n") {
                break;
            }
            piece = read_up_to(BUFFER_BYTES).await?;
        }
        refuse.send(top_level.id()).await?;
    }
}

/// A JSON object with the objects and arrays inside it emptied, built a byte at a time.
#[derive(Default)]
struct TopLevel {
    json: Vec<u8>,
    depth: usize,
    is_in_string: bool,
    is_escaped: bool,
}

impl TopLevel {
    fn push(&mut self, byte: u8) {
        let depth_before = self.depth;
        match byte {
            _ if self.is_escaped => self.is_escaped = false,
            b'"' => self.is_in_string = !self.is_in_string,
            _ if self.is_in_string => self.is_escaped = byte == b'\\',
            b'{' | b'[' => self.depth += 1,
            b'}' | b']' => self.depth = self.depth.saturating_sub(1),
            _ => {}
        }
        if (depth_before == 1 || self.depth == 1) && self.json.len() < MAX_TOP_LEVEL_BYTES {
            self.json.push(byte);
        }
    }

    fn id(&self) -> Option<RequestId> {
        #[derive(Deserialize)]
        struct Message {
            id: RequestId,
        }
        serde_json::from_slice(&self.json).ok().map(|Message { id }| id)
    }
}
