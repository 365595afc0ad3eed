//! The process's life: listen, serve connections, sweep, and stop in good order on a signal.

use std::io::{self, ErrorKind};
use std::net::SocketAddr;
use std::pin::pin;
use std::time::Duration;

use anyhow::{Context, anyhow};
use axum::Router;
use axum::extract::ConnectInfo;
use hyper::server::conn::http1;
use hyper::service::{Service, service_fn};
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::service::TowerToHyperService;
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::watch;
use tokio::time::{interval, sleep, timeout};

use crate::app::{self, App, Services};
use crate::clock::Timestamp;
use crate::config::{Config, Origin};
use crate::observe::metrics;
use crate::revocations::Watch;
use crate::stats;

/// How long a connection may take to send a request's headers, or sit idle between requests.
const HEADER_TIMEOUT: Duration = Duration::from_secs(30);
const SWEEP_EVERY: Duration = Duration::from_secs(60);
/// Under the 5 s that fly.io and most supervisors allow before they kill.
const DRAIN_TIMEOUT: Duration = Duration::from_secs(3);
/// Accepting fails when file descriptors run out; retrying at once would spin.
const ACCEPT_BACKOFF: Duration = Duration::from_millis(100);

pub struct Server {
    app: App,
    listener: TcpListener,
    metrics: Option<TcpListener>,
    revocations: Watch,
    signals: Signals,
}

impl Server {
    /// Binds the port and opens the database. Connections queue until [`Server::run`].
    pub async fn start(mut config: Config) -> anyhow::Result<Self> {
        let signals = Signals::listen().context("cannot listen for signals")?;
        let address = config.address;
        let listener = TcpListener::bind(address).await.map_err(|error| match error.kind() {
            ErrorKind::AddrInUse => anyhow!(
                "port {} is already in use. Stop the program that has it, or set PORT to another",
                address.port()
            ),
            _ => anyhow!("cannot listen on {address} (FSB_HOST and PORT): {error}"),
        })?;
        config.address = listener.local_addr()?;
        let mut metrics = None;
        if let Some(address) = &mut config.metrics_address {
            let bound = TcpListener::bind(*address).await;
            let bound =
                bound.with_context(|| format!("cannot listen on {address} (FSB_METRICS_ADDR)"))?;
            *address = metrics.insert(bound).local_addr()?;
        }
        // The usual soft limit of 1,024 would be the limit on sockets.
        if let Err(error) = rlimit::increase_nofile_limit(u64::MAX) {
            tracing::warn!(%error, "cannot raise the limit on open files");
        }
        let app = Services::open(config).await?;
        Ok(Self { revocations: Watch::start(app.clone()).await, app, listener, metrics, signals })
    }

    /// What to do next. Scripts read the local URL from the end of the first line.
    pub fn greeting(&self) -> String {
        let config = &self.app.config;
        let local = Origin::of_listener(config.address);
        let url = config.public_url.as_ref().unwrap_or(&local);
        let reach = if config.public_url.is_none() && config.address.ip().is_loopback() {
            "Only this machine can connect. For a phone on your network, set FSB_HOST=0.0.0.0\n\
             and FSB_PUBLIC_URL to this machine's address there.\n"
        } else {
            ""
        };
        let metrics = config.metrics_address.map(Origin::of_listener);
        let metrics =
            metrics.map_or(String::new(), |url| format!("Metrics are at {url}/metrics\n"));
        format!(
            "FSB is running at {local}\n\n  \
             1. Download {url}/extension.zip and unzip it. In chrome://extensions,\n     \
             turn on Developer mode and choose Load unpacked.\n  \
             2. Click the extension's icon, then \"Pair a dashboard\".\n  \
             3. Type the code at {url}/dashboard\n\n\
             To see it work with nothing installed, open {url}/try\n\
             {reach}{metrics}Data is in {}\n",
            self.app.store.location()
        )
    }

    /// Serves until SIGINT or SIGTERM, then lets requests finish and tells sockets to come back.
    pub async fn run(self) {
        let Self { app, listener, metrics, revocations, mut signals } = self;
        let stopping = watch::Sender::new(());
        let serve_metrics = async {
            match metrics {
                Some(listener) => accept(listener, metrics::router(app.clone()), &stopping).await,
                None => std::future::pending().await,
            }
        };
        tokio::select! {
            () = signals.next() => {}
            () = accept(listener, app::router(app.clone()), &stopping) => {}
            () = serve_metrics => {}
            () = revocations.run() => {}
            () = sweep(app.clone()) => {}
            () = stats::keep_reporting(app.clone()) => {}
        }
        tracing::info!("stopping");
        stopping.send_replace(());
        app.stopping.cancel();
        let drained = async {
            tokio::join!(stopping.closed(), app.relay.shut_down());
            stats::report(&app).await;
            app.store.close().await;
        };
        if timeout(DRAIN_TIMEOUT, drained).await.is_err() {
            tracing::warn!("stopping with connections still open");
        }
    }
}

pub(crate) async fn accept(listener: TcpListener, router: Router, stopping: &watch::Sender<()>) {
    loop {
        match listener.accept().await {
            Ok((stream, peer)) => {
                tokio::spawn(connection(stream, peer, router.clone(), stopping.subscribe()));
            }
            Err(error) => {
                tracing::warn!(%error, "cannot accept a connection");
                sleep(ACCEPT_BACKOFF).await;
            }
        }
    }
}

async fn sweep(app: App) {
    let mut ticks = interval(SWEEP_EVERY);
    for minute in 0u64.. {
        ticks.tick().await;
        app.sweep().await;
        if minute % 60 == 0
            && let Err(error) = app.store.age_telemetry(Timestamp::now()).await
        {
            tracing::warn!(%error, "cannot age telemetry");
        }
    }
}

/// Unlike `axum::serve`, this bounds the wait for headers and lets the relay take the bare TCP
/// stream back after an upgrade.
async fn connection(
    stream: TcpStream,
    peer: SocketAddr,
    router: Router,
    mut stopping: watch::Receiver<()>,
) {
    if let Err(error) = stream.set_nodelay(true) {
        tracing::debug!(%error, "cannot set TCP_NODELAY");
    }
    let router = TowerToHyperService::new(router);
    let service = service_fn(|mut request| {
        request.extensions_mut().insert(ConnectInfo(peer));
        router.call(request)
    });
    let mut served = pin!(
        http1::Builder::new()
            .timer(TokioTimer::new())
            .header_read_timeout(HEADER_TIMEOUT)
            .serve_connection(TokioIo::new(stream), service)
            .with_upgrades()
    );
    let result = tokio::select! {
        result = served.as_mut() => result,
        _ = stopping.changed() => {
            served.as_mut().graceful_shutdown();
            served.await
        }
    };
    if let Err(error) = result {
        tracing::debug!(%error, "connection ended early");
    }
}

/// Registered before the URL is printed, so that even an immediate signal stops in good order.
#[cfg(unix)]
pub(crate) struct Signals([tokio::signal::unix::Signal; 2]);

#[cfg(unix)]
impl Signals {
    pub(crate) fn listen() -> io::Result<Self> {
        use tokio::signal::unix::{SignalKind, signal};
        Ok(Self([signal(SignalKind::interrupt())?, signal(SignalKind::terminate())?]))
    }

    pub(crate) async fn next(&mut self) {
        let [interrupt, terminate] = &mut self.0;
        tokio::select! {
            _ = interrupt.recv() => {}
            _ = terminate.recv() => {}
        }
    }
}

#[cfg(windows)]
pub(crate) struct Signals(tokio::signal::windows::CtrlC);

#[cfg(windows)]
impl Signals {
    pub(crate) fn listen() -> io::Result<Self> {
        tokio::signal::windows::ctrl_c().map(Self)
    }

    pub(crate) async fn next(&mut self) {
        self.0.recv().await;
    }
}
