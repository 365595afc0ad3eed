//! The few variables that `fsb mcp` reads. A client's environment may hold a `PORT` or a
//! `DATABASE_URL` meant for another program, so the server's settings are left alone.

use std::num::NonZeroU16;

use anyhow::Context;
use clap::ValueEnum;
use tracing::level_filters::LevelFilter;

use super::bridge::pin::ExtensionPin;
use crate::bundle::Files;
use crate::config::{self, var};
use crate::mcp::session::catalog::Profile;

const DEFAULT_BRIDGE_PORT: u16 = 7225;

pub struct Settings {
    pub bridge_port: u16,
    pub pin: ExtensionPin,
    pub files: Files,
    pub profile: Profile,
    pub log_level: LevelFilter,
}

impl Settings {
    pub fn from_env() -> anyhow::Result<Self> {
        let data_dir =
            config::data_dir()?.context("this user has no data folder; set FSB_DATA_DIR")?;
        let port = var("FSB_BRIDGE_PORT", "a port number from 1 to 65535", |v| v.parse().ok())?;
        Ok(Self {
            bridge_port: port.map_or(DEFAULT_BRIDGE_PORT, NonZeroU16::get),
            pin: ExtensionPin::in_folder(&data_dir),
            files: Files::new(var("FSB_WEB_DIR", "a folder", |v| Some(v.into()))?),
            profile: var("FSB_MCP_PROFILE", "full or slim", |v| Profile::from_str(v, true).ok())?
                .unwrap_or_default(),
            log_level: config::log_level()?.unwrap_or(LevelFilter::WARN),
        })
    }
}
