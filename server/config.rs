//! Every setting, read once from the environment. An error names the variable at fault.

use std::env::{self, VarError};
use std::fmt;
use std::io::IsTerminal;
use std::net::{IpAddr, Ipv4Addr, SocketAddr};
use std::num::{NonZeroU32, NonZeroUsize};
use std::path::PathBuf;
use std::str::FromStr;
use std::time::Duration;

use anyhow::{Context, anyhow, bail, ensure};
use axum::http::HeaderName;
use serde::Serialize;
use tracing::level_filters::LevelFilter;
use url::Url;

use crate::util::lan;
use crate::util::system::memory_limit;

const DEFAULT_PORT: u16 = 3847;
const LOCALHOST: IpAddr = IpAddr::V4(Ipv4Addr::LOCALHOST);
const MAX_COUNT: u32 = 100_000_000;
const MIN_MEMORY_BUDGET_MIB: u64 = 16;
const MAX_THREADS: usize = 1024;
const MIN_INVITE_LENGTH: usize = 8;
const MIN_SIGNING_KEY_LENGTH: usize = 32;

/// The settings; `docs/configuration.md` describes each.
pub struct Config {
    pub address: SocketAddr,
    pub public_url: Option<Origin>,
    /// This machine's address on the local network, if `--lan` is to put it in links.
    pub lan_ip: Option<IpAddr>,
    /// `None` when the system has no per-user data folder and none was given.
    pub data_dir: Option<PathBuf>,
    pub database_url: Option<String>,
    pub database_connections: u32,
    pub redis: Option<redis::Client>,
    pub metrics_address: Option<SocketAddr>,
    pub relay_threads: NonZeroUsize,
    /// This machine's id, if it runs on fly.io.
    pub fly_machine_id: Option<String>,
    /// The invite codes, in lower case. If there are any, registration needs one.
    pub invite_codes: Vec<String>,
    pub signing_key: Option<String>,
    pub web_dir: Option<PathBuf>,
    pub media_origins: Vec<Origin>,
    pub client_ip_header: Option<HeaderName>,
    pub geo_database: Option<PathBuf>,
    pub anonymity_floor: i64,
    /// Who runs this server and how to reach them, as the site shows it.
    pub operator: Option<String>,
    pub limits: Limits,
    pub log_level: LevelFilter,
    pub json_logs: bool,
}

/// Rates, quotas and bounds. Each node enforces them by itself.
pub struct Limits {
    /// Whether rates and quotas apply. Bounds on memory and time always do.
    pub are_enforced: bool,
    pub requests_per_minute: NonZeroU32,
    pub registrations_per_minute: NonZeroU32,
    pub tenant_kib_per_second: NonZeroU32,
    pub sockets_per_address: usize,
    pub sockets: usize,
    pub room_viewers: usize,
    pub body_bytes: usize,
    pub request_time: Duration,
    pub heartbeat: Duration,
    /// Bytes that all catch-up logs together may hold.
    pub log_budget: usize,
    /// The quota of all that a tenant stores, on all nodes together.
    pub sync_bytes: i64,
    /// Bytes that all work in flight and the logs together may hold.
    pub memory_budget: usize,
    /// The size that the database may reach, beside what its disk allows.
    pub storage_bytes: Option<i64>,
    pub telemetry_rows: u64,
}

impl Limits {
    fn from_env() -> anyhow::Result<Self> {
        let seconds =
            |name, default| count(name, default).map(|n| Duration::from_secs(n.get().into()));
        let size = |name, default| count(name, default).map(|number| number.get() as usize);
        Ok(Self {
            are_enforced: var("FSB_RATE_LIMITS", "on or off", parse_bool)?.unwrap_or(true),
            requests_per_minute: count("FSB_REQUESTS_PER_MINUTE", 6000)?,
            registrations_per_minute: count("FSB_REGISTRATIONS_PER_MINUTE", 300)?,
            tenant_kib_per_second: count("FSB_TENANT_KIB_PER_SECOND", 8192)?,
            sockets_per_address: size("FSB_SOCKETS_PER_ADDRESS", 2000)?,
            sockets: size("FSB_MAX_SOCKETS", 50_000)?,
            room_viewers: size("FSB_ROOM_VIEWERS", 1000)?,
            body_bytes: size("FSB_MAX_BODY_KIB", 1024)?.saturating_mul(1 << 10),
            request_time: seconds("FSB_REQUEST_SECONDS", 15)?,
            heartbeat: seconds("FSB_HEARTBEAT_SECONDS", 30)?,
            sync_bytes: i64::from(count("FSB_SYNC_QUOTA_MIB", 200)?.get()) << 20,
            log_budget: size("FSB_LOG_BUDGET_MIB", 64)?.saturating_mul(1 << 20),
            memory_budget: memory_budget()?.try_into().unwrap_or(usize::MAX),
            storage_bytes: mebibytes("FSB_STORAGE_MIB", 1)?.map(u64::cast_signed),
            telemetry_rows: count("FSB_TELEMETRY_ROWS", 300_000)?.get().into(),
        })
    }
}

impl Config {
    pub fn from_env() -> anyhow::Result<Self> {
        let port = var("PORT", "a port number from 0 to 65535", |v| v.parse().ok())?;
        let threads = var("FSB_RELAY_THREADS", "a whole number from 1 to 1024", |v| {
            v.parse().ok().filter(|count: &NonZeroUsize| count.get() <= MAX_THREADS)
        })?;
        let json_logs = var("FSB_LOG_FORMAT", "json or text", |v| {
            let is_json = v.eq_ignore_ascii_case("json");
            (is_json || v.eq_ignore_ascii_case("text")).then_some(is_json)
        })?;
        let invites =
            var("FSB_INVITE_CODES", "codes of 8 or more characters, separated by commas", |v| {
                let codes: Vec<_> =
                    v.split(',').map(normalize_invite).filter(|code| !code.is_empty()).collect();
                Some(codes)
                    .filter(|codes| codes.iter().map(String::len).min() >= Some(MIN_INVITE_LENGTH))
            })?;
        let config = Self {
            address: SocketAddr::new(host()?.unwrap_or(LOCALHOST), port.unwrap_or(DEFAULT_PORT)),
            public_url: var("FSB_PUBLIC_URL", Origin::EXPECTED, |v| v.parse().ok())?,
            lan_ip: None,
            data_dir: data_dir()?,
            database_url: var("DATABASE_URL", "a postgres:// or sqlite: URL", |v| {
                let url = Url::parse(v).ok()?;
                matches!(url.scheme(), "sqlite" | "postgres" | "postgresql").then(|| v.to_owned())
            })?,
            database_connections: count("FSB_DATABASE_CONNECTIONS", 4)?.get(),
            redis: var("REDIS_URL", "a redis:// or rediss:// URL", |v| {
                redis::Client::open(v).ok()
            })?,
            metrics_address: var(
                "FSB_METRICS_ADDR",
                "an IP address and a port, such as 0.0.0.0:9091",
                |v| v.replace("localhost", "127.0.0.1").parse().ok(),
            )?,
            relay_threads: threads
                .or(std::thread::available_parallelism().ok())
                .unwrap_or(NonZeroUsize::MIN),
            fly_machine_id: var("FLY_MACHINE_ID", "letters and digits", |v| {
                v.bytes().all(|byte| byte.is_ascii_alphanumeric()).then(|| v.to_owned())
            })?,
            invite_codes: invites.unwrap_or_default(),
            signing_key: var("FSB_SIGNING_KEY", "at least 32 characters long", |v| {
                (v.len() >= MIN_SIGNING_KEY_LENGTH).then(|| v.to_owned())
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
            geo_database: var("FSB_GEO_DATABASE", "an .mmdb file", |v| Some(v.into()))?,
            anonymity_floor: count("FSB_ANONYMITY_FLOOR", 5)?.get().into(),
            operator: var("FSB_OPERATOR", "text", |v| Some(v.to_owned()))?,
            limits: Limits::from_env()?,
            json_logs: json_logs.unwrap_or(!std::io::stderr().is_terminal()),
            log_level: log_level()?.unwrap_or(LevelFilter::INFO),
        };
        ensure!(
            config.redis.is_none() || config.uses_postgres(),
            "REDIS_URL needs DATABASE_URL to name Postgres: the nodes of a cluster must share one \
             database, and a SQLite file belongs to one machine"
        );
        Ok(config)
    }

    /// Applies `--lan`: listens on every interface, and finds the address for links. `FSB_HOST` and
    /// `FSB_PUBLIC_URL` each take precedence.
    pub fn with_lan(mut self) -> anyhow::Result<Self> {
        let host = host()?.unwrap_or(Ipv4Addr::UNSPECIFIED.into());
        ensure!(
            !host.is_loopback(),
            "--lan cannot work while FSB_HOST is {host}, which only this machine reaches. Unset it"
        );
        self.address.set_ip(host);
        if self.public_url.is_some() {
            return Ok(self);
        }
        self.lan_ip = Some(if host.is_unspecified() {
            let found = lan::address().context("--lan cannot list the network interfaces")?;
            let no_network = "--lan found no local network. Connect this machine to the phone's \
                              network, or set FSB_PUBLIC_URL to its address there";
            found.context(no_network)?.into()
        } else {
            host
        });
        Ok(self)
    }

    /// The server's URL on the local network, if `--lan` found one.
    pub fn lan_url(&self) -> Option<Origin> {
        self.lan_ip.map(|ip| Origin::of_listener(SocketAddr::new(ip, self.address.port())))
    }

    pub fn uses_postgres(&self) -> bool {
        self.database_url
            .as_ref()
            .is_some_and(|url| !url.to_ascii_lowercase().starts_with("sqlite:"))
    }
}

/// Reads the memory budget. By default it is 3/8 of what the process may use, which leaves the
/// rest to the program, its allocator and the kernel's buffers.
fn memory_budget() -> anyhow::Result<u64> {
    if let Some(given) = mebibytes("FSB_MEMORY_BUDGET_MIB", MIN_MEMORY_BUDGET_MIB)? {
        return Ok(given);
    }
    let limit =
        memory_limit().context("cannot read this machine's memory: set FSB_MEMORY_BUDGET_MIB")?;
    Ok((limit / 8 * 3).max(MIN_MEMORY_BUDGET_MIB << 20))
}

fn host() -> anyhow::Result<Option<IpAddr>> {
    var("FSB_HOST", "an IP address such as 127.0.0.1, 0.0.0.0 or ::", |v| {
        let is_local = v.eq_ignore_ascii_case("localhost");
        if is_local { Some(LOCALHOST) } else { v.trim_matches(['[', ']']).parse().ok() }
    })
}

/// Reads `FSB_DATA_DIR`. The default is a folder in this user's data folder, if there is one.
pub(crate) fn data_dir() -> anyhow::Result<Option<PathBuf>> {
    let given = var("FSB_DATA_DIR", "a folder", |v| Some(v.into()))?;
    Ok(given.or_else(|| Some(dirs::data_local_dir()?.join("fsb"))))
}

pub(crate) fn log_level() -> anyhow::Result<Option<LevelFilter>> {
    var("FSB_LOG", "off, error, warn, info or debug", |v| v.parse().ok())
}

/// Removes case and spaces, which do not matter in an invite code.
pub(crate) fn normalize_invite(typed: &str) -> String {
    typed.split_whitespace().collect::<String>().to_lowercase()
}

/// Reads a variable that holds a positive whole number.
fn count(name: &str, default: u32) -> anyhow::Result<NonZeroU32> {
    let expected = format!("a whole number from 1 to {MAX_COUNT}");
    let given =
        var(name, &expected, |v| v.parse().ok().filter(|n: &NonZeroU32| n.get() <= MAX_COUNT))?;
    Ok(given.or(NonZeroU32::new(default)).unwrap_or(NonZeroU32::MIN))
}

/// Reads a variable that holds a size in MiB, and returns it in bytes.
fn mebibytes(name: &str, min: u64) -> anyhow::Result<Option<u64>> {
    let expected = format!("a whole number from {min} to {MAX_COUNT}");
    let given =
        var(name, &expected, |v| v.parse().ok().filter(|n| (min..=MAX_COUNT.into()).contains(n)))?;
    Ok(given.map(|mib: u64| mib << 20))
}

/// Reads and parses a variable. A blank one counts as unset. The error leaves the value out, as it
/// may be a secret.
pub(crate) fn var<T>(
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

fn parse_bool(value: &str) -> Option<bool> {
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

    pub fn is_secure(&self) -> bool {
        self.0.starts_with("https:")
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
