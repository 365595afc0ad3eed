//! The tools, resources and prompts that the extension defines, as its build lists them.

use std::time::Duration;

use anyhow::Context;
use rmcp::model::{JsonObject, Prompt, Resource, Tool};
use serde::Deserialize;
use serde_json::Value;

use crate::bundle::Files;

const PATH: &str = "data/tools.json";

#[derive(Deserialize)]
pub struct Catalog {
    pub instructions: String,
    pub tools: Vec<ToolEntry>,
    pub resources: Vec<ResourceEntry>,
    pub prompts: Vec<PromptEntry>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct ToolEntry {
    #[serde(flatten)]
    pub listing: Tool,
    pub slim: bool,
    timeout_ms: u64,
    /// The argument that names a file on this machine.
    pub path_argument: Option<String>,
    pub recover: Option<Recovery>,
}

/// How to learn what became of a long call whose connection dropped.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Recovery {
    pub tool: String,
    pub id_argument: Option<String>,
}

#[derive(Deserialize)]
pub struct ResourceEntry {
    #[serde(flatten)]
    pub listing: Resource,
    /// The tool that answers. It is empty for the extension's own state.
    pub tool: String,
}

#[derive(Deserialize)]
pub struct PromptEntry {
    #[serde(flatten)]
    pub listing: Prompt,
    template: String,
}

/// Which tools a client is shown. Every tool can be called in either.
#[derive(Clone, Copy, Default, PartialEq, clap::ValueEnum)]
pub enum Profile {
    /// Every tool
    #[default]
    Full,
    /// The few tools that most tasks need
    Slim,
}

impl Catalog {
    pub fn load(files: &Files) -> anyhow::Result<Self> {
        let json = files.bytes(PATH).with_context(|| {
            format!("the web bundle has no {PATH}: if FSB_WEB_DIR is set, check its path")
        })?;
        serde_json::from_slice(&json).with_context(|| format!("cannot read the bundle's {PATH}"))
    }

    pub fn tool(&self, name: &str) -> Option<&ToolEntry> {
        self.tools.iter().find(|tool| tool.listing.name == name)
    }

    pub fn listed(&self, profile: Profile) -> impl Iterator<Item = &Tool> {
        let shown = self.tools.iter().filter(move |tool| tool.slim || profile == Profile::Full);
        shown.map(|tool| &tool.listing)
    }

    /// The resources that a client can read: the extension keeps its own state from a remote one.
    pub fn listed_resources(&self, is_local: bool) -> impl Iterator<Item = &Resource> {
        let shown = self.resources.iter().filter(move |entry| is_local || !entry.tool.is_empty());
        shown.map(|entry| &entry.listing)
    }
}

impl ToolEntry {
    pub fn timeout(&self) -> Duration {
        Duration::from_millis(self.timeout_ms)
    }

    pub fn is_read_only(&self) -> bool {
        self.listing.annotations.as_ref().and_then(|hints| hints.read_only_hint) == Some(true)
    }
}

impl PromptEntry {
    /// Fills the template's placeholders, in one pass so that a value stays text.
    pub fn fill(&self, given: &JsonObject) -> Result<String, String> {
        let mut values = Vec::new();
        for argument in self.listing.arguments.iter().flatten() {
            let value = match given.get(&argument.name) {
                None | Some(Value::Null) => String::new(),
                Some(Value::String(text)) => text.clone(),
                Some(other) => other.to_string(),
            };
            if argument.required == Some(true) && value.trim().is_empty() {
                return Err(format!("the prompt needs the argument {}", argument.name));
            }
            values.push((format!("{}}}", argument.name), value));
        }
        let mut parts = self.template.split('{');
        let start = parts.next().unwrap_or_default().to_owned();
        Ok(parts.fold(start, |text, part| {
            match values.iter().find_map(|(name, value)| Some((value, part.strip_prefix(name)?))) {
                Some((value, rest)) => text + value + rest,
                None => text + "{" + part,
            }
        }))
    }
}
