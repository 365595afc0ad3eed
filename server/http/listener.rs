//! Accepts TCP connections and serves HTTP on them, with bounds on their memory and their waits.

use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Duration;

use axum::Router;
use axum::extract::ConnectInfo;
use axum::http::HeaderValue;
use axum::http::header::CONNECTION;
use futures_util::TryFutureExt;
use hyper::server::conn::http1;
use hyper::service::{Service, service_fn};
use hyper_util::rt::TokioIo;
use hyper_util::service::TowerToHyperService;
use tokio::io::AsyncWriteExt;
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::watch;
use tokio::time::{sleep, timeout};

use super::progress::Progress;
use super::unread_body;
use crate::error::ApiError;
use crate::limits::Address;
use crate::memory::{Budget, Holders, Lease, MAX_WAIT, Purpose};

/// The bound on a request's headers, and on what is buffered of a body.
const MAX_BUFFER_BYTES: usize = 16 << 10;
/// Hyper's buffer can grow to twice its bound.
const CONNECTION_BYTES: usize = 2 * MAX_BUFFER_BYTES;
/// What the kernel may hold for a client beyond what is on its way.
#[cfg(target_os = "linux")]
const MAX_UNSENT_BYTES: u32 = 256 << 10;
/// The pause after accepting fails, as it does when file descriptors run out.
const ACCEPT_BACKOFF: Duration = Duration::from_millis(100);
const CLOSE_TIMEOUT: Duration = Duration::from_secs(1);

/// Serves a port that only this machine reaches. See [`serve_within`].
pub async fn serve(listener: TcpListener, router: Router, stopping: &watch::Sender<()>) {
    serve_within(Budget::unlimited(), false, listener, router, stopping).await
}

/// Accepts connections for ever. When `stopping` changes, each finishes its request and closes.
/// Behind a proxy, connections count against no address, as they all come from one.
pub async fn serve_within(
    budget: Arc<Budget>,
    is_proxied: bool,
    listener: TcpListener,
    router: Router,
    stopping: &watch::Sender<()>,
) {
    loop {
        let (stream, peer) = match listener.accept().await {
            Ok(accepted) => accepted,
            Err(error) => {
                tracing::warn!(%error, "cannot accept a connection");
                sleep(ACCEPT_BACKOFF).await;
                continue;
            }
        };
        let holders = (!is_proxied).then(|| Holders::of_address(Address::from(peer.ip())));
        let mut lease = budget.lease(Purpose::Connection, holders.unwrap_or_default());
        let (router, stopping) = (router.clone(), stopping.subscribe());
        tokio::spawn(async move {
            let (stream, refusal) = match lease.resize(CONNECTION_BYTES, MAX_WAIT).await {
                // Boxed, so that a connection takes next to no memory before and after.
                Ok(()) => {
                    (Box::pin(serve_connection(stream, peer, router, stopping, lease)).await, None)
                }
                Err(cause) => (Some(stream), Some(ApiError::from(cause).into_raw_response())),
            };
            if let Some(stream) = stream {
                timeout(CLOSE_TIMEOUT, close(stream, refusal.unwrap_or_default())).await.ok();
            }
        });
    }
}

/// Sends a last answer, and reads until the client hangs up. Closing with a request unread would
/// reset the connection, and the client could miss why it was refused.
async fn close(mut stream: TcpStream, answer: String) -> std::io::Result<u64> {
    stream.write_all(answer.as_bytes()).await?;
    stream.shutdown().await.ok();
    tokio::io::copy(&mut stream, &mut tokio::io::sink()).await
}

fn tune(stream: &TcpStream) -> std::io::Result<()> {
    #[cfg(target_os = "linux")]
    socket2::SockRef::from(stream).set_tcp_notsent_lowat(MAX_UNSENT_BYTES)?;
    stream.set_nodelay(true)
}

/// Serves one connection. Unlike `axum::serve`, this bounds each wait for the client, and lets the
/// relay take the bare TCP stream back after an upgrade. Otherwise it returns the stream, unless
/// the client has stalled.
async fn serve_connection(
    stream: TcpStream,
    peer: SocketAddr,
    router: Router,
    mut stopping: watch::Receiver<()>,
    lease: Lease,
) -> Option<TcpStream> {
    if let Err(error) = tune(&stream) {
        tracing::debug!(%error, "cannot set a socket's options");
    }
    let (router, progress) = (TowerToHyperService::new(router), Progress::new());
    let service = service_fn(|request| {
        let (mut request, is_body_unread) = unread_body::watch(request);
        let progress = progress.clone();
        progress.server_works();
        request.extensions_mut().insert(ConnectInfo(peer));
        // A client that keeps asking is never idle, so it must take its turn with those that wait.
        let is_last = lease.is_wanted_by_others();
        router.call(request).map_ok(move |mut response| {
            if is_last || is_body_unread() {
                response
                    .headers_mut()
                    .entry(CONNECTION)
                    .or_insert(HeaderValue::from_static("close"));
            }
            progress.track(response)
        })
    });
    let mut served = http1::Builder::new()
        .max_buf_size(MAX_BUFFER_BYTES)
        .header_read_timeout(None)
        .serve_connection(TokioIo::new(stream), service)
        .with_upgrades();
    let result = tokio::select! {
        result = &mut served => result,
        () = progress.stalled(&lease) => return None,
        _ = stopping.changed() => {
            std::pin::Pin::new(&mut served).graceful_shutdown();
            (&mut served).await
        }
    };
    if let Err(error) = result {
        tracing::debug!(%error, "connection ended early");
    }
    served.into_parts().map(|parts| parts.io.into_inner())
}
