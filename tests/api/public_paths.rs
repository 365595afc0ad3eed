//! Names every public item of the released crate, so that this file stops compiling if one goes.

use std::io::Stdout;
use std::path::Path;
use std::process::ExitCode;

use clap::{Args, Subcommand};
use fsb::admin::{self, Admin};
use fsb::config::{Config, Limits, Origin};
use fsb::mcp::cli::Mcp;
use fsb::observe::logs::{self, Guard};
use fsb::server::Server;
use fsb::site::{Files, extension};

#[expect(dead_code, reason = "compiling it is the check")]
async fn a_program_written_against_the_release(
    file: &Path,
    out: &mut Stdout,
) -> anyhow::Result<()> {
    let config = Config::from_env()?;
    let _: (bool, Guard, bool) =
        (config.uses_postgres(), logs::init(&config)?, logs::exports_traces());
    let _: fn(Mcp) -> anyhow::Result<ExitCode> = Mcp::run;
    let Config { address: _, public_url: _, data_dir: _, database_url: _, .. } = config;
    let Config { database_connections: _, redis: _, metrics_address: _, .. } = config;
    let Config { relay_threads: _, invite_codes: _, signing_key: _, web_dir: _, .. } = config;
    let Config { media_origins: _, client_ip_header: _, geo_database: _, .. } = config;
    let Config { anonymity_floor: _, operator: _, log_level: _, json_logs: _, .. } = config;
    let Limits { are_enforced: _, requests_per_minute: _, sockets: _, .. } = config.limits;
    let Limits { registrations_per_minute: _, tenant_kib_per_second: _, .. } = config.limits;
    let Limits { sockets_per_address: _, room_viewers: _, body_bytes: _, .. } = config.limits;
    let Limits { request_time: _, heartbeat: _, log_budget: _, sync_bytes: _, .. } = config.limits;

    let id = String::new;
    for command in [
        Admin::List,
        Admin::Suspend { id: id() },
        Admin::Resume { id: id() },
        Admin::Delete { id: id(), yes: true },
        Admin::Maps,
        Admin::Hide { id: id() },
        Admin::Unhide { id: id() },
    ] {
        admin::admin(&config, command, out).await?;
    }
    admin::backup(&config, file, out).await?;
    admin::import(&config, file, out).await?;
    extension::write(&Files::new(None), &Origin::of_listener(config.address), file)?;

    let server = Server::start(config).await?;
    let _: String = server.greeting();
    server.run().await;
    Ok(())
}

#[test]
fn an_origin_parses_prints_and_serialises() {
    let origin: Origin = " HTTPS://fsb.example/ ".parse().unwrap();
    assert!(origin.is_secure());
    assert_eq!(origin.websocket(), "wss://fsb.example");
    assert_eq!(serde_json::json!(origin.clone()), origin.to_string());
}

#[test]
fn the_commands_fit_into_another_programs_command_line() {
    let host = || clap::Command::new("host");
    assert!(Admin::augment_subcommands(host()).find_subcommand("suspend").is_some());
    assert!(Mcp::augment_args(host()).find_subcommand("doctor").is_some());
}
