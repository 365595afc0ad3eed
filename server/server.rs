//! Runs the server process: listens, does the periodic work, and shuts down on a signal.

use std::io::ErrorKind;
use std::time::Duration;

use anyhow::{Context, anyhow};
use tokio::net::TcpListener;
use tokio::sync::watch;
use tokio::time::{interval, timeout};

use crate::api::routes;
use crate::config::{Config, Origin};
use crate::domain::Timestamp;
use crate::http::listener;
use crate::observe::metrics::METRICS;
use crate::relay::revocations::RevocationWatcher;
use crate::state::{App, AppState};
use crate::util::signals::Signals;

const SWEEP_INTERVAL: Duration = Duration::from_secs(60);
/// Under the 5 s that fly.io and most supervisors allow before they kill.
const DRAIN_TIMEOUT: Duration = Duration::from_secs(3);

pub struct Server {
    app: App,
    listener: TcpListener,
    metrics: Option<TcpListener>,
    revocations: RevocationWatcher,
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
        let app = AppState::open(config).await?;
        let revocations = RevocationWatcher::start(app.relay.clone()).await;
        Ok(Self { app, listener, metrics, revocations, signals })
    }

    /// The text to print at startup. Scripts read the local URL from the end of its first line.
    pub fn greeting(&self) -> String {
        let config = &self.app.config;
        let local = Origin::of_listener(config.address);
        let url = config.public_url.as_ref().unwrap_or(&local);
        let lan_url = config.lan_url();
        let dashboard = lan_url.as_ref().unwrap_or(url);
        let reach = describe_reach(config);
        let metrics = config.metrics_address.map(Origin::of_listener);
        let metrics =
            metrics.map_or(String::new(), |url| format!("Metrics are at {url}/metrics\n"));
        format!(
            "FSB is running at {local}\n\n  \
             1. Download {url}/extension.zip and unzip it. In chrome://extensions,\n     \
             turn on Developer mode and choose Load unpacked.\n  \
             2. Click the extension's icon, then \"Pair a dashboard\".\n  \
             3. Type the code at {dashboard}/dashboard\n\n\
             To see it work with nothing installed, open {url}/try\n\
             {reach}{metrics}Data is in {}\n",
            self.app.store.location
        )
    }

    /// Serves until SIGINT or SIGTERM, then lets requests finish and tells sockets to come back.
    pub async fn run(self) {
        let Self { app, listener, metrics, revocations, mut signals } = self;
        let stopping = watch::Sender::new(());
        let serve_metrics = async {
            let Some(listener) = metrics else { return std::future::pending().await };
            listener::serve(listener, routes::metrics_router(app.clone()), &stopping).await
        };
        let (router, is_proxied) =
            (routes::router(app.clone()), app.config.client_ip_header.is_some());
        tokio::select! {
            () = signals.next() => {}
            () = listener::serve_within(app.memory.clone(), is_proxied, listener, router, &stopping) => {}
            () = serve_metrics => {}
            () = revocations.run() => {}
            () = sweep(app.clone()) => {}
            () = app.stats.keep_reporting() => {}
        }
        tracing::info!("stopping");
        stopping.send_replace(());
        app.stopping.cancel();
        let drained = async {
            tokio::join!(stopping.closed(), app.relay.shut_down());
            app.stats.report().await;
            app.store.close().await;
        };
        if timeout(DRAIN_TIMEOUT, drained).await.is_err() {
            tracing::warn!("stopping with connections still open");
        }
    }
}

/// Says who can connect, and what that exposes.
fn describe_reach(config: &Config) -> String {
    let (address, public_url) = (config.address, config.public_url.as_ref());
    if address.ip().is_loopback() {
        let hint =
            "Only this machine can connect. For a phone on your network, run: fsb serve --lan\n";
        return if public_url.is_none() { hint.to_owned() } else { String::new() };
    }
    let links = public_url.cloned().or_else(|| config.lan_url());
    let links = links.map_or(String::new(), |url| format!("Links and QR codes use {url}\n"));
    let registration = if config.invite_codes.is_empty() { " and register a browser" } else { "" };
    format!(
        "\n{links}Listening on {address}: anyone who reaches it can open the site{registration}.\n\
         Watching or controlling yours takes a pairing. The port speaks plain HTTP, so others\n\
         on the way can read pages, keystrokes and tokens. Use a network that you trust.\n\n"
    )
}

async fn sweep(app: App) {
    let mut ticks = interval(SWEEP_INTERVAL);
    for minute in 0u64.. {
        ticks.tick().await;
        app.sweep().await;
        if minute % 60 == 0 {
            if let Err(error) = app.store.roll_up_telemetry(Timestamp::now()).await {
                tracing::warn!(%error, "cannot age telemetry");
            }
            if let Err(error) = app.store.expire_tombstones(Timestamp::now()).await {
                tracing::warn!(%error, "cannot purge tombstones");
            }
        }
        METRICS.sweeps.inc();
    }
}
