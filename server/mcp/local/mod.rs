//! The MCP server for clients on this machine. This file serves stdio, and `http` serves HTTP.

mod bridge;
pub mod doctor;
pub mod http;
pub mod settings;
mod stdio;

use std::io::{self, IsTerminal};
use std::sync::Arc;
use std::time::Duration;

use rmcp::ServiceExt;
use rmcp::service::ServerInitializeError;

use self::bridge::agent::{Agent, Agents};
use self::bridge::peer::BridgePeer;
use self::settings::Settings;
use self::stdio::StdioTransport;
use super::session::catalog::{Catalog, Profile};
use super::session::{Session, local_files};
use crate::util::signals::Signals;

#[derive(Clone)]
pub struct LocalServer {
    pub agents: Arc<Agents>,
    catalog: Arc<Catalog>,
    profile: Profile,
}

impl LocalServer {
    pub fn start(settings: Settings, idle_timeout: Duration) -> anyhow::Result<Self> {
        let catalog = Arc::new(Catalog::load(&settings.files)?);
        tokio::spawn(local_files::keep_sweeping());
        let agents =
            Agents::start(BridgePeer::join(settings.bridge_port, settings.pin), idle_timeout);
        Ok(Self { agents, catalog, profile: settings.profile })
    }

    pub fn session(&self) -> Session<Agent> {
        Session::new(self.catalog.clone(), self.profile, self.agents.add())
    }

    /// Runs until `serving` ends or a signal comes, then frees the agents' tabs.
    pub async fn run(
        &self,
        serving: impl Future<Output = anyhow::Result<()>>,
    ) -> anyhow::Result<()> {
        let mut signals = Signals::listen()?;
        let ended = tokio::select! {
            ended = serving => ended,
            () = signals.next() => Ok(()),
        };
        self.agents.stop().await;
        ended
    }
}

/// Serves one client until it closes stdin.
pub async fn stdio(settings: Settings) -> anyhow::Result<()> {
    let local = LocalServer::start(settings, Duration::MAX)?;
    if io::stdin().is_terminal() {
        eprintln!("Waiting for an MCP client on stdin. `fsb mcp install --all` sets clients up.");
    }
    // Held here too, so that `run` releases the agent and waits for the answer.
    let session = Arc::new(local.session());
    let serving = async {
        match session.clone().serve(StdioTransport::start()).await {
            Ok(running) => Ok(running.waiting().await.map(drop)?),
            Err(ServerInitializeError::ConnectionClosed(_)) => Ok(()),
            Err(error) => Err(error.into()),
        }
    };
    local.run(serving).await
}
