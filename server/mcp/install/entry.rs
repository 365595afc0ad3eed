//! The entry that tells a client how to start this binary.

use anyhow::Context;
use serde_json::{Value, json};

use crate::mcp::session::catalog::Profile;

/// The entry's name in every client.
pub const NAME: &str = "fsb";

#[derive(Clone, Copy)]
pub enum EntryShape {
    /// `command` and `args`.
    Plain,
    /// The same, with `type`.
    Typed,
    /// `type`, and the arguments within `command`.
    CommandList,
}

/// An entry's keys in the order that they are written. A value is a string or a list of strings.
pub type ServerEntry = Vec<(&'static str, Value)>;

pub struct LaunchCommand {
    pub command: String,
    pub args: Vec<&'static str>,
}

impl LaunchCommand {
    /// Starts this binary by its absolute path, as desktop clients lack the shell's `PATH`.
    pub fn of_this_binary(profile: Profile) -> anyhow::Result<Self> {
        let path = std::env::current_exe().context("cannot find this program's path")?;
        let command = path.to_str().context("this program's path is not valid UTF-8")?.to_owned();
        let args = match profile {
            Profile::Full => vec!["mcp"],
            Profile::Slim => vec!["mcp", "--profile", "slim"],
        };
        Ok(Self { command, args })
    }

    pub fn argv(&self) -> Vec<&str> {
        [&[self.command.as_str()], &self.args[..]].concat()
    }

    pub fn entry(&self, shape: EntryShape) -> ServerEntry {
        let plain = vec![("command", json!(self.command)), ("args", json!(self.args))];
        match shape {
            EntryShape::Plain => plain,
            EntryShape::Typed => [vec![("type", json!("stdio"))], plain].concat(),
            EntryShape::CommandList => {
                vec![("type", json!("local")), ("command", json!(self.argv()))]
            }
        }
    }

    /// The entry as one line of JSON.
    pub fn json(&self, shape: EntryShape) -> String {
        let pairs = self.entry(shape).into_iter().map(|(key, value)| format!("\"{key}\": {value}"));
        format!("{{{}}}", pairs.collect::<Vec<_>>().join(", "))
    }

    /// Replaces `{args}`, `{command}` and `{entry}` in a template with their JSON.
    pub fn fill(&self, template: &str) -> String {
        template
            .replace("{args}", &json!(self.args).to_string())
            .replace("{command}", &json!(self.command).to_string())
            .replace("{entry}", &self.json(EntryShape::Plain))
    }
}
