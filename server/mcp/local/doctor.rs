//! Diagnosis: the first layer between a client and a page that fails, and its fix.

use std::fmt;
use std::sync::Arc;
use std::time::Duration;

use serde::Serialize;
use serde_json::{Value, json};
use tokio::time::timeout;

use super::bridge::peer::BridgePeer;
use super::bridge::wire::BrokerState;
use super::settings::Settings;
use crate::mcp::session::catalog::Catalog;
use crate::mcp::session::results;

/// What is checked, from the binary outwards. Each needs those before it.
const LAYERS: [&str; 6] =
    ["package", "config", "bridge", "extension", "content_script", "tool_routing"];
/// How long to wait for the broker: enough to learn that the port's holder is not one.
const JOIN_WAIT: Duration = Duration::from_secs(3);
const ANSWER_WAIT: Duration = Duration::from_secs(5);
const RELOAD_ADVICE: &str = "Write the extension again with `fsb extension --out DIR`, and reload it in \
                      chrome://extensions. If the stock FSB extension is on, turn it off and run \
                      `fsb mcp pair --reset`.";

#[derive(Serialize)]
struct Problem {
    #[serde(skip)]
    layer: &'static str,
    code: &'static str,
    #[serde(rename = "diagnosticWhy")]
    why: String,
    #[serde(rename = "nextAction")]
    fix: String,
}

fn problem(layer: &'static str, code: &'static str, why: impl ToString, fix: &str) -> Problem {
    Problem { layer, code, why: why.to_string(), fix: fix.to_owned() }
}

#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Report {
    diagnostic_layer: &'static str,
    #[serde(flatten)]
    problem: Option<Problem>,
    version: &'static str,
    bridge_port: u16,
    bridge_mode: &'static str,
    #[serde(flatten)]
    broker: BrokerState,
    pinned_origin: Option<String>,
    extension_config: Value,
    active_tab: Value,
    content_script: Value,
    /// What each layer that passed was found to be.
    #[serde(skip)]
    findings: Vec<String>,
}

pub struct Doctor {
    settings: Settings,
    pub bridge: Arc<BridgePeer>,
}

impl Doctor {
    pub fn new(settings: Settings) -> Self {
        Self { bridge: BridgePeer::join(settings.bridge_port, settings.pin.clone()), settings }
    }

    /// Checks every layer, giving the extension `attach_timeout` to attach.
    pub async fn diagnose(&self, attach_timeout: Duration) -> Report {
        let mut report = self.diagnose_connection(attach_timeout).await;
        if report.is_healthy() {
            let outcome = self.check_browser(&mut report).await;
            report.set_outcome(outcome);
        }
        report
    }

    /// Checks the layers up to the extension's socket.
    pub async fn diagnose_connection(&self, attach_timeout: Duration) -> Report {
        let mut report = Report {
            version: env!("CARGO_PKG_VERSION"),
            bridge_port: self.bridge.port,
            ..Report::default()
        };
        let outcome = self.check_connection(&mut report, attach_timeout).await;
        report.bridge_mode = self.bridge.mode();
        report.set_outcome(outcome);
        report
    }

    async fn check_connection(
        &self,
        report: &mut Report,
        attach_timeout: Duration,
    ) -> Result<(), Problem> {
        let Self { settings, bridge } = self;
        let catalog = Catalog::load(&settings.files).map_err(|error| {
            let fix = "Unset FSB_WEB_DIR if it is set, or install fsb again.";
            problem("package", "TOOL_LIST_UNREADABLE", format!("{error:#}"), fix)
        })?;
        report.findings.push(format!("fsb {}, {} tools", report.version, catalog.tools.len()));

        let pin_file = settings.pin.0.display();
        settings.pin.check().map_err(|error| {
            let fix = "Fix its permissions, or set FSB_DATA_DIR to a folder that you can write.";
            problem("config", "PIN_UNUSABLE", format!("cannot use {pin_file}: {error}"), fix)
        })?;
        report.findings.push(format!("the pin is kept in {pin_file}"));

        let mut changes = bridge.status.subscribe();
        let tried = changes.wait_for(|status| status.broker.is_some() || status.problem.is_some());
        drop(timeout(JOIN_WAIT, tried).await);
        bridge.wait_for_extension(attach_timeout).await;
        let status = bridge.status.borrow().clone();
        report.pinned_origin = settings.pin.read().unwrap_or_default();
        report.broker = status.broker.ok_or_else(|| {
            let why = status.problem.unwrap_or_else(|| "the hub has just exited".to_owned());
            let fix = "Stop the program that has the port. To use another, set FSB_BRIDGE_PORT, \
                       and `bridgePort` in the extension's config.json.";
            problem("bridge", "BRIDGE_UNAVAILABLE", why, fix)
        })?;
        report.findings.push(format!("{} on 127.0.0.1:{}", bridge.mode(), bridge.port));

        match (&report.pinned_origin, &report.broker.refused_origin) {
            _ if report.broker.extension_connected => Ok(()),
            (Some(pinned), Some(refused)) if pinned != refused => Err(problem(
                "extension",
                "ORIGIN_PIN_MISMATCH",
                format!("{refused} was refused, because the bridge is pinned to {pinned}"),
                "If the refused extension is the one you want, run `fsb mcp pair --reset`.",
            )),
            _ => Err(problem(
                "extension",
                "EXTENSION_NOT_CONNECTED",
                "no extension is attached to the bridge",
                "Open Chrome with the FSB extension on and local MCP allowed under Agents. An \
                 idle one looks every 30 s: click its icon, or run `fsb mcp wait-for-extension`.",
            )),
        }
    }

    async fn check_browser(&self, report: &mut Report) -> Result<(), Problem> {
        let silent = |why| problem("extension", "EXTENSION_UNRESPONSIVE", why, RELOAD_ADVICE);
        let config = self.query("mcp:get-config", json!({})).await.map_err(silent)?;
        report.extension_config = config["config"].clone();
        let BrokerState { extension_id: id, extension_version: version, .. } = &report.broker;
        let identity = [id, version].into_iter().flatten().map(|part| format!(" {part}"));
        report.findings.push(format!("attached{}", identity.collect::<String>()));

        let stuck = |why| {
            let fix = "Reload the active tab, or close a dialog that is open in it.";
            problem("content_script", "CONTENT_SCRIPT_NOT_READY", why, fix)
        };
        let page = self.query("mcp:get-diagnostics", json!({})).await.map_err(stuck)?;
        report.active_tab = page["activeTab"].clone();
        report.content_script = page["contentScript"].clone();
        let finding = if report.content_script["ready"] == true {
            "ready in the active tab"
        } else if report.active_tab["restricted"] == true || report.active_tab.is_null() {
            "not checked, as no web page is in front"
        } else {
            return Err(stuck("the page in the active tab does not answer".to_owned()));
        };
        report.findings.push(finding.to_owned());

        let unrouted = |why| problem("tool_routing", "TOOL_ROUTING_FAILED", why, RELOAD_ADVICE);
        let tabs = self.query("mcp:get-tabs", json!({})).await.map_err(unrouted)?;
        // The stock extension answers all of the above, but not this server's own messages.
        self.query("agent:alive", json!({ "agentIds": [] })).await.map_err(unrouted)?;
        let count = tabs["tabs"].as_array().map_or(0, Vec::len);
        report.findings.push(format!("tools answer; open tabs: {count}"));
        Ok(())
    }

    async fn query(&self, kind: &'static str, payload: Value) -> Result<Value, String> {
        let reply = (self.bridge.query(kind, payload, ANSWER_WAIT).await)
            .map_err(|_| format!("the extension did not answer {kind}"))?;
        let payload: Value = serde_json::from_str(reply.payload.get()).unwrap_or_default();
        if results::failure(&reply).is_some() || payload["success"] == false {
            return Err(format!("the extension refused {kind}: {}", payload["error"]));
        }
        Ok(payload)
    }
}

impl Report {
    pub fn is_healthy(&self) -> bool {
        self.problem.is_none()
    }

    fn set_outcome(&mut self, outcome: Result<(), Problem>) {
        self.problem = outcome.err();
        self.diagnostic_layer = self.problem.as_ref().map_or("healthy", |problem| problem.layer);
    }
}

impl fmt::Display for Report {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        for (layer, finding) in LAYERS.iter().zip(&self.findings) {
            writeln!(out, "ok    {layer:<15} {finding}")?;
        }
        if let Some(Problem { layer, code, why, fix }) = &self.problem {
            return write!(out, "FAIL  {layer:<15} {code}\n\nWhy: {why}\nNext action: {fix}");
        }
        if let Some(refused) = &self.broker.refused_origin {
            let fix = "To use it, turn the attached one off and run `fsb mcp pair --reset`.";
            writeln!(out, "\n{refused} was refused, as another extension is pinned. {fix}")?;
        }
        write!(out, "\nEvery layer is healthy.")
    }
}
