//! The `fsb mcp` command line.

use std::process::ExitCode;

use clap::{Args, Subcommand};
use tracing::level_filters::LevelFilter;
use tracing_subscriber::filter::Targets;
use tracing_subscriber::prelude::*;

use super::catalog::Profile;
use super::serve;
use super::settings::Settings;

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
}

impl Mcp {
    pub fn run(self) -> anyhow::Result<ExitCode> {
        let mut settings = Settings::from_env()?;
        settings.profile = self.profile.unwrap_or(settings.profile);
        // Libraries may log a call's arguments.
        let ours = Targets::new().with_default(LevelFilter::OFF);
        let lines = tracing_subscriber::fmt::layer().with_writer(std::io::stderr);
        let lines = lines.with_filter(ours.with_target("fsb", settings.log_level));
        tracing_subscriber::registry().with(lines).init();
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
        let outcome = runtime.block_on(self.command.unwrap_or(Command::Stdio).run(settings));
        // A read of stdin cannot be interrupted, so it is not waited for.
        runtime.shutdown_background();
        outcome.map(|is_well| if is_well { ExitCode::SUCCESS } else { ExitCode::FAILURE })
    }
}

impl Command {
    /// False if the command has reported a failure itself.
    async fn run(self, settings: Settings) -> anyhow::Result<bool> {
        match self {
            Self::Stdio => serve::stdio(settings).await?,
        }
        Ok(true)
    }
}
