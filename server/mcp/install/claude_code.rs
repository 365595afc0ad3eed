//! Runs `claude mcp`, with which Claude Code edits its own list of servers.

use std::env;
use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::time::Duration;

use anyhow::{Context, ensure};
use tokio::process::Command;
use tokio::time::timeout;

use super::entry::{LaunchCommand, NAME};

const TIMEOUT: Duration = Duration::from_secs(30);
const PROGRAMS: &[&str] = if cfg!(windows) { &["claude.exe", "claude.cmd"] } else { &["claude"] };

pub fn program() -> Option<PathBuf> {
    let path = env::var_os("PATH")?;
    let folders = env::split_paths(&path).filter(|folder| folder.is_absolute());
    let mut locations = folders.flat_map(|folder| PROGRAMS.iter().map(move |it| folder.join(it)));
    locations.find(|program| program.is_file())
}

/// The arguments that add the entry, or remove it if `launch` is `None`.
pub fn arguments(launch: Option<&LaunchCommand>) -> Vec<&str> {
    match launch {
        Some(launch) => [vec!["mcp", "add", "--scope", "user", NAME, "--"], launch.argv()].concat(),
        None => vec!["mcp", "remove", "--scope", "user", NAME],
    }
}

pub async fn run(program: &Path, arguments: &[&str]) -> anyhow::Result<()> {
    let mut command = Command::new(program);
    let running = command.args(arguments).stdin(Stdio::null()).kill_on_drop(true).output();
    let output = (timeout(TIMEOUT, running).await.context("`claude` did not finish")?)
        .with_context(|| format!("cannot run {}", program.display()))?;
    let text = String::from_utf8_lossy(&output.stderr);
    ensure!(output.status.success(), "`claude` failed ({}): {}", output.status, text.trim());
    Ok(())
}
