//! The `fsb` command line.

use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, ensure};
use clap::{Args, Parser, Subcommand};
use fsb::admin::{self, Admin};
use fsb::config::{Config, Origin};
use fsb::mcp::cli::Mcp;
use fsb::server::Server;
use fsb::site::{Files, extension};

/// Unlike glibc's allocator, it hands freed memory to other threads and back to the system, which
/// keeps the process close to its memory budget. Its huge pages also make the relay faster.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// A freed block of this size goes back to the system at once. Smaller ones are kept for some
/// seconds, for reuse. With the default of 32 MiB, one large load's memory adds to the next one's.
const RELEASE_AT_ONCE_KIB: std::ffi::c_long = 8 * 1024;

/// Watch a logged-in browser live from anywhere, and step in.
#[derive(Parser)]
#[command(version, after_help = "Settings are environment variables: see docs/configuration.md.")]
#[command(args_conflicts_with_subcommands = true)]
struct Cli {
    #[command(flatten)]
    serve: ServeOptions,
    #[command(subcommand)]
    command: Option<Command>,
}

#[derive(Args)]
struct ServeOptions {
    /// Listen on the local network, and put this machine's address there in links and QR codes
    #[arg(long)]
    lan: bool,
}

#[derive(Subcommand)]
enum Command {
    #[command(flatten)]
    Service(Service),
    /// Let an AI client drive this machine's browser, through the Model Context Protocol
    Mcp(Mcp),
}

/// The commands that read the server's settings.
#[derive(Subcommand)]
enum Service {
    /// Run the server (the default)
    Serve(ServeOptions),
    /// Write the unpacked Chrome extension, already pointing at a server
    Extension {
        /// The folder to write; only an earlier copy of the extension is overwritten
        #[arg(long, value_name = "DIR")]
        out: PathBuf,
        /// The server's URL [default: FSB_PUBLIC_URL, else this machine on PORT]
        #[arg(long, value_name = "URL")]
        server: Option<Origin>,
    },
    /// Copy the SQLite database as it is at one moment, also while the server runs
    Backup {
        /// The file to write, which must not exist
        file: PathBuf,
    },
    /// Have a backup replace the SQLite database when the server next starts
    Restore {
        /// A file that `fsb backup` wrote; it is not changed
        file: PathBuf,
        /// Confirm that all changes since the backup will be lost
        #[arg(long)]
        yes: bool,
    },
    /// Add the data of a SQLite file, from stock FSB or from this server, to the configured database
    Import {
        /// The file to read; it is not changed
        file: PathBuf,
    },
    /// Manage tenants and the hub's maps
    #[command(subcommand)]
    Admin(Admin),
}

fn main() -> ExitCode {
    mimalloc::option_set(mimalloc::sys::mi_option_arena_purge_immediate_size, RELEASE_AT_ONCE_KIB);
    let cli = Cli::parse();
    let outcome = match cli.command.unwrap_or(Command::Service(Service::Serve(cli.serve))) {
        Command::Service(command) => run(command).map(|()| ExitCode::SUCCESS),
        Command::Mcp(command) => command.run(),
    };
    outcome.unwrap_or_else(|error| {
        // Whoever reads the output has seen enough, as `head` does.
        if error.downcast_ref().map(io::Error::kind) == Some(io::ErrorKind::BrokenPipe) {
            return ExitCode::SUCCESS;
        }
        eprintln!("fsb: {error:#}");
        ExitCode::FAILURE
    })
}

fn run(command: Service) -> anyhow::Result<()> {
    let config = Config::from_env()?;
    let _logs = fsb::observe::logs::init(&config)?;
    let runtime = tokio::runtime::Runtime::new()?;
    let out = &mut io::stdout();
    match command {
        Service::Serve(ServeOptions { lan }) => {
            runtime.block_on(serve(if lan { config.with_lan()? } else { config }))
        }
        Service::Backup { file } => runtime.block_on(admin::backup(&config, &file, out)),
        Service::Restore { file, yes } => {
            ensure!(yes, "restoring loses all changes since the backup: add --yes");
            runtime.block_on(admin::restore(&config, &file, out))
        }
        Service::Import { file } => runtime.block_on(admin::import(&config, &file, out)),
        Service::Admin(command) => runtime.block_on(admin::admin(&config, command, out)),
        Service::Extension { out, server } => {
            let server = server
                .or_else(|| config.public_url.clone())
                .unwrap_or_else(|| Origin::of_listener(config.address));
            extension::write(&Files::new(config.web_dir), &server, &out)
                .with_context(|| format!("cannot write the extension to {}", out.display()))?;
            print_ignoring_errors(&format!(
                "Wrote the extension for {server} to {}\n\
                 Open chrome://extensions, turn on Developer mode, choose Load unpacked and pick \
                 that folder.\n",
                out.display()
            ));
            Ok(())
        }
    }
}

async fn serve(config: Config) -> anyhow::Result<()> {
    let server = Server::start(config).await?;
    print_ignoring_errors(&server.greeting());
    server.run().await;
    Ok(())
}

/// Writes to stdout. Unlike `print!`, it survives a reader that has closed the pipe.
fn print_ignoring_errors(text: &str) {
    if let Err(error) = io::stdout().write_all(text.as_bytes()) {
        tracing::debug!(%error, "stdout is closed");
    }
}
