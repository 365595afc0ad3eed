//! `fsb mcp install`, `uninstall` and `setup`: registering this binary with MCP clients.

mod claude_code;
mod edit;
mod entry;
mod file;
mod targets;

use std::io::{self, Write};

use anyhow::{Context, bail, ensure};
use clap::{Arg, ArgAction, ArgMatches, Args, FromArgMatches};

use self::entry::{LaunchCommand, NAME};
use self::file::ClientFile;
use self::targets::{CLAUDE_CODE, Method, TARGETS, Target};
use super::session::catalog::Profile;

#[derive(Args)]
pub struct Options {
    /// Every client that is found on this machine
    #[arg(long)]
    all: bool,
    /// Show the clients, and which are found and set up
    #[arg(long)]
    list: bool,
    /// Show what would change, and change nothing
    #[arg(long)]
    dry_run: bool,
    #[command(flatten)]
    named: NamedClients,
}

/// The targets whose flags were given.
struct NamedClients(Vec<&'static str>);

impl Args for NamedClients {
    fn augment_args(command: clap::Command) -> clap::Command {
        command.args(TARGETS.iter().map(|Target { name, alias, label, .. }| {
            let flag = Arg::new(name).long(name).visible_aliases(alias);
            flag.help(label).help_heading("Clients").action(ArgAction::SetTrue)
        }))
    }

    fn augment_args_for_update(command: clap::Command) -> clap::Command {
        Self::augment_args(command)
    }
}

impl FromArgMatches for NamedClients {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        Ok(Self(TARGETS.iter().map(|it| it.name).filter(|name| matches.get_flag(name)).collect()))
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        Self::from_arg_matches(matches).map(|named| *self = named)
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Action {
    Install,
    Uninstall,
}

/// Installs or uninstalls for the chosen clients. False if any failed; the others are still done.
pub async fn run(action: Action, options: Options, profile: Profile) -> anyhow::Result<bool> {
    let out = &mut io::stdout();
    if options.list {
        return list(out).map(|()| true);
    }
    let named = &options.named.0;
    ensure!(
        options.all || !named.is_empty(),
        "name a client, such as --cursor, or give --all. --list shows the clients"
    );
    let launch = LaunchCommand::of_this_binary(profile)?;
    let launch = (action == Action::Install).then_some(&launch);
    let installer = Installer { launch, is_dry_run: options.dry_run };
    let mut outcomes = Vec::new();
    for target in TARGETS {
        let found = DetectedClient::of(target)?;
        if named.contains(&target.name) || (options.all && found.is_present) {
            outcomes.extend(
                installer.run(target, found).await.into_iter().map(|it| (target.label, it)),
            );
        } else if options.all && installer.is_dry_run && !found.files.is_empty() {
            outcomes.push((target.label, Ok("not found, so it would be skipped".to_owned())));
        }
    }
    for (label, outcome) in &outcomes {
        match outcome {
            Ok(text) => writeln!(out, "{label}: {text}")?,
            Err(error) => writeln!(io::stderr(), "{label}: {error:#}")?,
        }
    }
    if outcomes.is_empty() {
        writeln!(out, "No client was found. `fsb mcp setup` shows how to add FSB by hand.")?;
    }
    Ok(outcomes.iter().all(|(_, outcome)| outcome.is_ok()))
}

struct DetectedClient {
    /// Its config files that exist, and those to create. If none, where one would be.
    files: Vec<ClientFile>,
    is_present: bool,
}

impl DetectedClient {
    fn of(target: &Target) -> anyhow::Result<Self> {
        let locations = match target.method {
            Method::Files(locations) => locations,
            Method::Manual(_) => &[],
            Method::ClaudeCode => {
                let file = ClientFile::at(&CLAUDE_CODE)?;
                let is_present = claude_code::program().is_some()
                    || file.path.exists()
                    || file.folder().join(".claude").is_dir();
                return Ok(Self { files: vec![file], is_present });
            }
        };
        let mut files = locations.iter().map(ClientFile::at).collect::<Result<Vec<_>, _>>()?;
        files.dedup_by(|a, b| a.path == b.path);
        let first = files.iter().position(|file| file.folder().is_dir());
        let existing = files.iter().filter(|file| file.path.exists());
        let folders_in_use: Vec<_> = existing.map(|file| file.folder().to_owned()).collect();
        let is_wanted = |(index, file): &(_, ClientFile)| {
            let is_expected = *index == first.unwrap_or_default()
                || (file.location.is_other_edition && file.folder().is_dir());
            file.path.exists()
                || (is_expected && !folders_in_use.iter().any(|it| it == file.folder()))
        };
        let files = files.into_iter().enumerate().filter(is_wanted).map(|(_, file)| file).collect();
        Ok(Self { files, is_present: first.is_some() })
    }
}

struct Installer<'a> {
    /// `None` removes the entry.
    launch: Option<&'a LaunchCommand>,
    is_dry_run: bool,
}

impl Installer<'_> {
    async fn run(&self, target: &Target, found: DetectedClient) -> Vec<anyhow::Result<String>> {
        if let Method::Manual(instructions) = target.method {
            let removal = || format!("remove the server named {NAME} in its settings");
            return vec![Ok(self.launch.map_or_else(removal, |launch| launch.fill(instructions)))];
        }
        if matches!(target.method, Method::ClaudeCode)
            && let Some(program) = claude_code::program()
            && let [file] = &found.files[..]
            // The command neither updates an entry nor accepts the removal of a missing one.
            && file.plan(None).is_ok_and(|removal| removal.is_some() == self.launch.is_none())
        {
            let arguments = claude_code::arguments(self.launch);
            let command = format!("claude {}", arguments.join(" "));
            if self.is_dry_run {
                return vec![Ok(format!("would run {command}"))];
            }
            let ran = claude_code::run(&program, &arguments).await;
            return vec![ran.map(|()| format!("ran {command}"))];
        }
        let edit = |file: &ClientFile| {
            self.edit(file).with_context(|| format!("{} was left as it is", file.path.display()))
        };
        found.files.iter().map(edit).collect()
    }

    fn edit(&self, file: &ClientFile) -> anyhow::Result<String> {
        let (path, location) = (file.path.display(), file.location);
        let change = file.plan(self.launch.map(|launch| launch.entry(location.shape)).as_ref())?;
        Ok(match (change, self.launch) {
            (None, Some(_)) => format!("already set up in {path}"),
            (None, None) => format!("not set up in {path}"),
            (Some(_), Some(launch)) if self.is_dry_run => {
                let entry = launch.json(location.shape);
                format!("would set {}.{NAME} in {path} to {entry}", location.key)
            }
            (Some(_), None) if self.is_dry_run => format!("would remove {NAME} from {path}"),
            (Some(_), _) if !file.folder().is_dir() => {
                bail!("its folder does not exist. Install the client and start it once")
            }
            (Some(change), Some(_)) => {
                file.apply(&change)?;
                format!("set up in {path}. Restart the client to use it.")
            }
            (Some(change), None) => {
                file.apply(&change)?;
                format!("removed from {path}")
            }
        })
    }
}

fn list(out: &mut impl Write) -> anyhow::Result<()> {
    for target in TARGETS {
        let DetectedClient { files, is_present } = DetectedClient::of(target)?;
        let flag = format!("--{:<15} {:<15}", target.name, target.label);
        if files.is_empty() {
            writeln!(out, "{flag} by hand")?;
        }
        for file in files {
            let state = match file.plan(None) {
                _ if !is_present => "not found",
                Ok(Some(_)) => "set up",
                Ok(None) => "found",
                Err(_) => "unreadable",
            };
            writeln!(out, "{flag} {state:<11} {}", file.path.display())?;
        }
    }
    Ok(())
}

pub fn setup(profile: Profile) -> anyhow::Result<()> {
    let launch = LaunchCommand::of_this_binary(profile)?;
    let out = &mut io::stdout();
    writeln!(out, "{}", launch.fill(include_str!("setup.txt")))?;
    for target in TARGETS {
        if let Method::Manual(instructions) = target.method {
            writeln!(out, "## {}\n{}\n", target.label, launch.fill(instructions))?;
        }
    }
    Ok(())
}
