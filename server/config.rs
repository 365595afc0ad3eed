//! Every setting, read once from the environment. An error names the variable at fault.

use std::env::{self, VarError};
use std::fmt;
use std::net::{IpAddr, Ipv4Addr, SocketAddr};
use std::path::PathBuf;
use std::str::FromStr;

use anyhow::{anyhow, bail};
use axum::http::HeaderName;
use serde::Serialize;
use tracing::level_filters::LevelFilter;
use url::Url;

const DEFAULT_PORT: u16 = 3847;
const DEFAULT_LOG_BUDGET_MIB: usize = 64;
const LARGEST_LOG_BUDGET_MIB: usize = 1 << 20;
const SHORTEST_SIGNING_KEY: usize = 32;

/// The settings; `docs/configuration.md` describes each.
pub struct Config {
    pub address: SocketAddr,
    pub public_url: Option<Origin>,
    /// `None` when the system has no per-user data folder and none was given.
    pub data_dir: Option<PathBuf>,
    pub database_url: Option<String>,
    pub signing_key: Option<String>,
    pub web_dir: Option<PathBuf>,
    pub media_origins: Vec<Origin>,
    pub client_ip_header: Option<HeaderName>,
    pub rate_limits: bool,
    /// Bytes that all catch-up logs together may hold.
    pub log_budget: usize,
    pub log_level: LevelFilter,
}

impl Config {
    pub fn from_env() -> anyhow::Result<Self> {
        let localhost = IpAddr::V4(Ipv4Addr::LOCALHOST);
        let port = var("PORT", "a port number from 0 to 65535", |v| v.parse().ok())?;
        let host = var("FSB_HOST", "an IP address such as 127.0.0.1, 0.0.0.0 or ::", |v| {
            let is_local = v.eq_ignore_ascii_case("localhost");
            if is_local { Some(localhost) } else { v.trim_matches(['[', ']']).parse().ok() }
        })?;
        let budget = var("FSB_LOG_BUDGET_MIB", "a whole number of MiB, at least 1", |v| {
            v.parse().ok().filter(|mib| (1..=LARGEST_LOG_BUDGET_MIB).contains(mib))
        })?;
        Ok(Self {
            address: SocketAddr::new(host.unwrap_or(localhost), port.unwrap_or(DEFAULT_PORT)),
            public_url: var("FSB_PUBLIC_URL", Origin::EXPECTED, |v| v.parse().ok())?,
            data_dir: var("FSB_DATA_DIR", "a folder", |v| Some(v.into()))?
                .or_else(|| Some(dirs::data_local_dir()?.join("fsb"))),
            database_url: var("DATABASE_URL", "a URL that starts with sqlite:", |v| {
                v.starts_with("sqlite:").then(|| v.to_owned())
            })?,
            signing_key: var("FSB_SIGNING_KEY", "at least 32 characters long", |v| {
                (v.len() >= SHORTEST_SIGNING_KEY).then(|| v.to_owned())
            })?,
            web_dir: var("FSB_WEB_DIR", "a folder written by `node web/build.mjs`", |v| {
                Some(PathBuf::from(v)).filter(|dir| dir.join("site").is_dir())
            })?,
            media_origins: var(
                "FSB_MEDIA_ORIGINS",
                "origins such as http://192.168.1.9:8096, separated by commas",
                |v| v.split(',').filter(|o| !o.trim().is_empty()).map(|o| o.parse().ok()).collect(),
            )?
            .unwrap_or_default(),
            client_ip_header: var("FSB_CLIENT_IP_HEADER", "a header name", |v| v.parse().ok())?,
            rate_limits: var("FSB_RATE_LIMITS", "on or off", switch)?.unwrap_or(true),
            log_budget: budget.unwrap_or(DEFAULT_LOG_BUDGET_MIB).saturating_mul(1 << 20),
            log_level: var("FSB_LOG", "off, error, warn, info or debug", |v| v.parse().ok())?
                .unwrap_or(LevelFilter::INFO),
        })
    }
}

/// A blank variable counts as unset. The error leaves the value out, as it may be a secret.
fn var<T>(
    name: &str,
    expected: &str,
    parse: impl FnOnce(&str) -> Option<T>,
) -> anyhow::Result<Option<T>> {
    let value = match env::var(name) {
        Ok(value) => value,
        Err(VarError::NotPresent) => return Ok(None),
        Err(VarError::NotUnicode(_)) => bail!("{name} is not valid UTF-8"),
    };
    match value.trim() {
        "" => Ok(None),
        value => parse(value).map(Some).ok_or_else(|| anyhow!("{name} must be {expected}")),
    }
}

fn switch(value: &str) -> Option<bool> {
    match value.to_ascii_lowercase().as_str() {
        "on" | "true" | "1" => Some(true),
        "off" | "false" | "0" => Some(false),
        _ => None,
    }
}

/// An HTTP(S) origin without a trailing slash, safe to place in a header or a link.
#[derive(Clone, Debug, Serialize)]
pub struct Origin(String);

impl Origin {
    const EXPECTED: &str = "an http or https URL without a path, such as https://fsb.example.com";

    /// How this machine reaches a server that listens on `address`.
    pub fn of_listener(mut address: SocketAddr) -> Self {
        if address.ip().is_unspecified() {
            address.set_ip(Ipv4Addr::LOCALHOST.into());
        }
        Self(format!("http://{address}"))
    }

    /// The same origin under the `ws` or `wss` scheme.
    pub fn websocket(&self) -> String {
        self.0.replacen("http", "ws", 1)
    }
}

impl FromStr for Origin {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let is_plain = |origin: &String| {
            origin.bytes().all(|byte| byte.is_ascii_alphanumeric() || b".-_:/[]".contains(&byte))
        };
        Url::parse(text.trim())
            .ok()
            .filter(|url| matches!(url.scheme(), "http" | "https"))
            .filter(|url| url.path().trim_matches('/').is_empty() && url.query().is_none())
            .filter(|url| url.username().is_empty() && url.password().is_none())
            .map(|url| url.origin().ascii_serialization())
            .filter(is_plain)
            .map(Self)
            .ok_or_else(|| format!("expected {}", Self::EXPECTED))
    }
}

impl fmt::Display for Origin {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(&self.0)
    }
}
