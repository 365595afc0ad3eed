//! The `fsb mcp` command line.

use std::io::{self, IsTerminal, Write};
use std::net::IpAddr;
use std::process::ExitCode;
use std::time::Duration;

use anyhow::Context;
use clap::{Args, Subcommand};
use tracing::level_filters::LevelFilter;
use tracing_subscriber::filter::Targets;
use tracing_subscriber::prelude::*;

use super::install::{self, Action};
use super::local;
use super::local::doctor::{Doctor, Report};
use super::local::settings::Settings;
use super::session::catalog::Profile;
use crate::http::loopback;

const CLEAR_SCREEN: &str = "\x1b[H\x1b[2J";
const MAX_WAIT_MS: u64 = 24 * 60 * 60 * 1000;
const MIN_INTERVAL: Duration = Duration::from_millis(100);

/// The arguments of `fsb mcp`.
#[derive(Args)]
pub struct Mcp {
    /// Which tools to list [default: FSB_MCP_PROFILE, else full]
    #[arg(long, global = true, ignore_case = true)]
    profile: Option<Profile>,
    #[command(subcommand)]
    command: Option<Command>,
}

#[derive(Subcommand)]
enum Command {
    /// Serve one client on stdin and stdout (the default)
    Stdio,
    /// Serve clients on this machine over Streamable HTTP
    #[command(visible_alias = "http")]
    Serve {
        /// A loopback address
        #[arg(long, default_value = "127.0.0.1", value_parser = loopback_host)]
        host: IpAddr,
        /// 0 picks a free port
        #[arg(long, default_value_t = 7226)]
        port: u16,
    },
    /// Add FSB to MCP clients
    Install(install::Options),
    /// Remove FSB from MCP clients
    Uninstall(install::Options),
    /// Print how to add FSB to a client by hand, OpenClaw and Hermes included
    Setup,
    /// Print a skill file that teaches an agent to use the tools
    Skill,
    /// Name the layer that fails and its fix; exits 1 if one does
    Doctor(CheckOptions),
    /// Show the same checks, and exit 0 whatever they find
    Status {
        #[command(flatten)]
        check: CheckOptions,
        /// Keep checking until interrupted
        #[arg(long)]
        watch: bool,
        /// The pause between checks
        #[arg(long, value_name = "MS", default_value = "1000", value_parser = milliseconds)]
        interval: Duration,
    },
    /// Wait until the extension attaches; exits 1 if it does not
    WaitForExtension {
        /// How long to wait; an idle extension looks for the bridge every 30 s
        #[arg(long, value_name = "MS", default_value = "35000", value_parser = milliseconds)]
        timeout: Duration,
    },
    /// Show which extension the bridge is pinned to
    Pair {
        /// Forget it, so that the next extension to attach is pinned
        #[arg(long)]
        reset: bool,
        /// Print JSON
        #[arg(long)]
        json: bool,
    },
}

#[derive(Args)]
struct CheckOptions {
    /// Print each report as one line of JSON
    #[arg(long)]
    json: bool,
    /// How long to wait for the extension to attach
    #[arg(long, value_name = "MS", default_value = "2500", value_parser = milliseconds)]
    timeout: Duration,
}

fn loopback_host(host: &str) -> Result<IpAddr, &'static str> {
    loopback::address(host)
        .ok_or("expected a loopback address such as 127.0.0.1; other machines use the relay's /mcp")
}

fn milliseconds(text: &str) -> Result<Duration, String> {
    let count = text.trim().parse().ok().filter(|count| *count <= MAX_WAIT_MS);
    let expected = || format!("expected a whole number of milliseconds up to {MAX_WAIT_MS}");
    count.map(Duration::from_millis).ok_or_else(expected)
}

impl Mcp {
    pub fn run(self) -> anyhow::Result<ExitCode> {
        let mut settings = Settings::from_env()?;
        settings.profile = self.profile.unwrap_or(settings.profile);
        // Libraries may log a call's arguments.
        let ours = Targets::new().with_default(LevelFilter::OFF);
        let lines = tracing_subscriber::fmt::layer().with_writer(io::stderr);
        let lines = lines.with_filter(ours.with_target("fsb", settings.log_level));
        tracing_subscriber::registry().with(lines).init();
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
        let outcome = runtime.block_on(self.command.unwrap_or(Command::Stdio).run(settings));
        // A read of stdin cannot be interrupted, so it is not waited for.
        runtime.shutdown_background();
        outcome.map(|is_ok| if is_ok { ExitCode::SUCCESS } else { ExitCode::FAILURE })
    }
}

impl Command {
    /// Runs the command. False if it failed and has said so itself.
    async fn run(self, settings: Settings) -> anyhow::Result<bool> {
        let profile = settings.profile;
        match self {
            Self::Stdio => local::stdio(settings).await?,
            Self::Serve { host, port } => local::http::serve(settings, (host, port).into()).await?,
            Self::Install(how) => return install::run(Action::Install, how, profile).await,
            Self::Uninstall(how) => return install::run(Action::Uninstall, how, profile).await,
            Self::Setup => install::setup(profile)?,
            Self::Skill => write!(io::stdout(), "{}", include_str!("SKILL.md"))?,
            Self::Doctor(check) => return check.run(settings, None).await,
            Self::Status { check, watch, interval } => {
                check.run(settings, watch.then_some(interval)).await?;
            }
            Self::WaitForExtension { timeout } => {
                return wait_for_extension(settings, timeout).await;
            }
            Self::Pair { reset, json } => show_pin(&settings, reset, json)?,
        }
        Ok(true)
    }
}

impl CheckOptions {
    /// Prints one report, or with an interval keeps printing them for ever.
    async fn run(&self, settings: Settings, interval: Option<Duration>) -> anyhow::Result<bool> {
        let doctor = Doctor::new(settings);
        let mut report = doctor.diagnose(self.timeout).await;
        while let Some(interval) = interval {
            self.print(&report, io::stdout().is_terminal())?;
            tokio::time::sleep(interval.max(MIN_INTERVAL)).await;
            report = doctor.diagnose(Duration::ZERO).await;
        }
        self.print(&report, false)?;
        doctor.bridge.drain().await;
        Ok(report.is_healthy())
    }

    fn print(&self, report: &Report, redraws: bool) -> io::Result<()> {
        match self.json {
            true => writeln!(io::stdout(), "{}", serde_json::json!(report)),
            false => writeln!(io::stdout(), "{}{report}", if redraws { CLEAR_SCREEN } else { "" }),
        }
    }
}

async fn wait_for_extension(settings: Settings, timeout: Duration) -> anyhow::Result<bool> {
    let doctor = Doctor::new(settings);
    let report = doctor.diagnose_connection(timeout).await;
    match report.is_healthy() {
        true => writeln!(io::stdout(), "The extension is connected.")?,
        false => writeln!(io::stderr(), "{report}")?,
    }
    doctor.bridge.drain().await;
    Ok(report.is_healthy())
}

fn show_pin(Settings { pin, .. }: &Settings, reset: bool, json: bool) -> anyhow::Result<()> {
    let unusable = || format!("cannot use {}", pin.0.display());
    if reset {
        pin.clear().with_context(unusable)?;
    }
    let text = match pin.read().with_context(unusable)? {
        pinned if json => serde_json::json!({ "pinnedOrigin": pinned }).to_string(),
        Some(origin) => format!("Pinned to {origin}. `fsb mcp pair --reset` forgets it."),
        None => "No extension is pinned. The next to attach will be, with no code to type, so \
                 turn off any other FSB extension."
            .to_owned(),
    };
    Ok(writeln!(io::stdout(), "{text}")?)
}
