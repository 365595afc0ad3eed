//! The MCP clients of this process. The extension keeps an agent's tabs while it gets keep-alives.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use serde_json::json;
use serde_json::value::RawValue;
use sha2::{Digest, Sha256};
use tokio::time::{Instant, sleep};

use super::peer::BridgePeer;
use crate::mcp::session::transport::{NoReply, Reply, Request, Transport};
use crate::util::lock;

const ALIVE_INTERVAL: Duration = Duration::from_secs(5);
/// How long a call waits for the extension to attach. One that is awake dials every 1.5 s.
const ATTACH_WAIT: Duration = Duration::from_secs(5);
/// How long after the process starts calls wait for a first attach. One asleep wakes every 30 s.
const FIRST_ATTACH_WAIT: Duration = Duration::from_secs(35);
const RELEASE_WAIT: Duration = Duration::from_millis(500);
/// Past this many agents, the one that has been idle longest is no longer kept alive.
const MAX_ACTIVE: usize = 256;

pub struct Agents {
    pub bridge: Arc<BridgePeer>,
    /// When each agent that has made a call was last active.
    active: Mutex<HashMap<String, Instant>>,
    /// How long an agent may be idle and keep its tabs.
    idle_timeout: Duration,
    /// Goes into the ids of clients without a session, so that each process has its own.
    salt: [u8; 16],
}

impl Agents {
    pub fn start(bridge: Arc<BridgePeer>, idle_timeout: Duration) -> Arc<Self> {
        let agents =
            Arc::new(Self { bridge, active: Mutex::default(), idle_timeout, salt: rand::random() });
        tokio::spawn(agents.clone().keep_alive());
        agents
    }

    pub fn add(self: &Arc<Self>) -> Agent {
        Agent { id: uuid::Uuid::new_v4().to_string(), agents: self.clone() }
    }

    /// Frees every agent's tabs before the process exits.
    pub async fn stop(&self) {
        let ids = std::mem::take(&mut *lock(&self.active)).into_keys();
        let release =
            |id| self.bridge.query("agent:release", json!({ "agentId": id }), RELEASE_WAIT);
        futures_util::future::join_all(ids.map(release)).await;
        self.bridge.drain().await;
    }

    fn mark_active(&self, id: &str) {
        let mut active = lock(&self.active);
        active.insert(id.to_owned(), Instant::now());
        if active.len() > MAX_ACTIVE {
            let oldest = active.values().min().copied();
            active.retain(|_, last| Some(*last) != oldest);
        }
    }

    async fn keep_alive(self: Arc<Self>) {
        while self.bridge.wait_for_extension(Duration::MAX).await {
            let ids: Vec<_> = {
                let mut active = lock(&self.active);
                active.retain(|_, last| last.elapsed() < self.idle_timeout);
                active.keys().cloned().collect()
            };
            if !ids.is_empty() {
                self.bridge.notify("agent:alive", &json!({ "agentIds": ids }));
            }
            sleep(ALIVE_INTERVAL).await;
        }
    }
}

/// One client. Dropping it frees its tabs, unless it has no session: those last until it is idle.
pub struct Agent {
    id: String,
    agents: Arc<Agents>,
}

impl Transport for Agent {
    const IS_LOCAL: bool = true;
    const OFFLINE_ADVICE: &str = "Ask the user to open Chrome with the FSB extension turned on. \
                                  `fsb mcp doctor` names what is wrong.";

    fn agent_id(&self, client_key: Option<&str>) -> String {
        let Some(key) = client_key else { return self.id.clone() };
        hex::encode(Sha256::new_with_prefix(self.agents.salt).chain_update(key).finalize())
    }

    async fn request(&self, request: Request<'_>) -> Result<Reply, NoReply> {
        let bridge = &self.agents.bridge;
        let mut attach_timeout = request.attach_timeout.max(ATTACH_WAIT);
        if !bridge.status.borrow().was_ever_attached {
            let left = FIRST_ATTACH_WAIT.saturating_sub(bridge.started.elapsed());
            attach_timeout = attach_timeout.max(left);
        }
        let id = request.payload["agent"]["id"].as_str().unwrap_or(&self.id).to_owned();
        let forward = request.on_progress;
        let on_progress = &|frame: &RawValue| {
            self.agents.mark_active(&id);
            forward(frame);
        };
        self.agents.mark_active(&id);
        bridge.request(Request { attach_timeout, on_progress, ..request }).await
    }
}

impl Drop for Agent {
    fn drop(&mut self) {
        if lock(&self.agents.active).remove(&self.id).is_some() {
            self.agents.bridge.notify("agent:release", &json!({ "agentId": self.id }));
        }
    }
}
