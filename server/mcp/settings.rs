//! The few variables that `fsb mcp` reads. A client's environment may hold a `PORT` or a
//! `DATABASE_URL` meant for another program, so the server's settings are left alone.

use std::num::NonZeroU16;
use std::path::PathBuf;

use anyhow::Context;
use clap::ValueEnum;
use tracing::level_filters::LevelFilter;

use super::bridge::Pin;
use super::catalog::Profile;
use crate::config::var;
use crate::site::Files;

pub(super) const DEFAULT_BRIDGE_PORT: u16 = 7225;

pub(super) struct Settings {
    pub bridge_port: u16,
    pub pin: Pin,
    pub files: Files,
    pub profile: Profile,
    pub log_level: LevelFilter,
}

impl Settings {
    pub fn from_env() -> anyhow::Result<Self> {
        let folder = |name| var(name, "a folder", |v| Some(PathBuf::from(v)));
        let data_dir = folder("FSB_DATA_DIR")?
            .or_else(|| Some(dirs::data_local_dir()?.join("fsb")))
            .context("this user has no data folder; set FSB_DATA_DIR")?;
        let port = var("FSB_BRIDGE_PORT", "a port number from 1 to 65535", |v| v.parse().ok())?;
        Ok(Self {
            bridge_port: port.map_or(DEFAULT_BRIDGE_PORT, NonZeroU16::get),
            pin: Pin::in_folder(&data_dir),
            files: Files::new(folder("FSB_WEB_DIR")?),
            profile: var("FSB_MCP_PROFILE", "full or slim", |v| Profile::from_str(v, true).ok())?
                .unwrap_or_default(),
            log_level: var("FSB_LOG", "off, error, warn, info or debug", |v| v.parse().ok())?
                .unwrap_or(LevelFilter::WARN),
        })
    }
}
