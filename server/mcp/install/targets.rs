//! The clients that `install` knows, and where each keeps its list of servers.

use Base::{Config, EnvDir, Home, LocalConfig, UnixConfig};

use super::entry::EntryShape::{self, CommandList, Plain, Typed};

pub struct Target {
    /// Its flag, without the dashes.
    pub name: &'static str,
    /// Another flag for it, after a change of name.
    pub alias: Option<&'static str>,
    pub label: &'static str,
    pub method: Method,
}

pub enum Method {
    /// Edit its file, which may be at any of these places, the likeliest first.
    Files(&'static [ConfigLocation]),
    /// Run `claude mcp` if it is on the path, since Claude Code rewrites its file while it runs.
    ClaudeCode,
    /// Print instructions. `{command}`, `{args}` and `{entry}` become JSON, which is also YAML.
    Manual(&'static str),
}

pub struct ConfigLocation {
    pub base: Base,
    /// A name that ends in `.toml` is TOML; any other is JSON, with or without comments.
    pub path: &'static str,
    pub key: &'static str,
    pub shape: EntryShape,
    /// Another version or edition of the client reads it, and the two may be installed side by
    /// side. So it is created if its folder exists, even if an earlier location's does too.
    pub is_other_edition: bool,
}

/// The folder that a path starts from.
pub enum Base {
    Home,
    /// `~/.config`, `~/Library/Application Support` or `%APPDATA%`.
    Config,
    /// As `Config`, but `%LOCALAPPDATA%` on Windows.
    LocalConfig,
    /// `~/.config`, on macOS too, or `%APPDATA%`.
    UnixConfig,
    /// The folder that this variable names, else this folder of the home folder.
    EnvDir(&'static str, &'static str),
}

/// A file that lists its servers in the usual way.
const fn at(base: Base, path: &'static str) -> ConfigLocation {
    ConfigLocation { base, path, key: "mcpServers", shape: Plain, is_other_edition: false }
}

impl ConfigLocation {
    /// Sets the key that holds the file's servers, and the shape of an entry there.
    const fn under(self, key: &'static str, shape: EntryShape) -> Self {
        Self { key, shape, ..self }
    }

    const fn other_edition(self) -> Self {
        Self { is_other_edition: true, ..self }
    }
}

impl Target {
    const fn alias(self, alias: &'static str) -> Self {
        Self { alias: Some(alias), ..self }
    }
}

/// A file in the format of OpenCode, on which Kilo Code is built.
const fn opencode_style(path: &'static str) -> ConfigLocation {
    at(EnvDir("XDG_CONFIG_HOME", ".config"), path).under("mcp", CommandList)
}

const fn files(
    name: &'static str,
    label: &'static str,
    locations: &'static [ConfigLocation],
) -> Target {
    Target { name, alias: None, label, method: Method::Files(locations) }
}

const fn manual(name: &'static str, label: &'static str, instructions: &'static str) -> Target {
    Target { name, alias: None, label, method: Method::Manual(instructions) }
}

pub const CLAUDE_CODE: ConfigLocation = at(EnvDir("CLAUDE_CONFIG_DIR", ""), ".claude.json");

const CLOUD_INSTRUCTIONS: &str = "It runs in the cloud and cannot start a program on this machine. \
    On the FSB extension's options page, open Agents and press \"Connect a client\". Add the URL \
    that it shows as a custom connector with OAuth: see docs/guides/connect-an-agent.md.";

/// Windows redirects the MSIX package's `%APPDATA%` to here.
const CLAUDE_DESKTOP_MSIX: &str =
    "Packages/Claude_pzs8sxrjxfjjc/LocalCache/Roaming/Claude/claude_desktop_config.json";

pub const TARGETS: &[Target] = &[
    Target { name: "claude-code", alias: None, label: "Claude Code", method: Method::ClaudeCode },
    files(
        "claude-desktop",
        "Claude Desktop",
        &[
            at(Config, "Claude/claude_desktop_config.json"),
            at(Config, "claude-desktop/claude_desktop_config.json"),
            at(LocalConfig, CLAUDE_DESKTOP_MSIX).other_edition(),
        ],
    ),
    files("cursor", "Cursor", &[at(Home, ".cursor/mcp.json")]),
    files("vscode", "VS Code", &[at(Config, "Code/User/mcp.json").under("servers", Typed)]),
    files(
        "windsurf",
        "Devin, Windsurf",
        &[
            at(Home, ".codeium/windsurf/mcp_config.json"),
            at(Home, ".codeium/mcp_config.json"),
            at(UnixConfig, "devin/mcp_config.json").other_edition(),
        ],
    )
    .alias("devin"),
    files(
        "codex",
        "Codex",
        &[at(EnvDir("CODEX_HOME", ".codex"), "config.toml").under("mcp_servers", Plain)],
    ),
    files("gemini", "Gemini CLI", &[at(Home, ".gemini/settings.json")]),
    files(
        "zed",
        "Zed",
        &[
            at(Home, ".config/zed/settings.json").under("context_servers", Plain),
            at(Config, "Zed/settings.json").under("context_servers", Plain),
            at(LocalConfig, "Zed/settings.json").under("context_servers", Plain),
            at(Home, ".zed/settings.json").under("context_servers", Plain),
        ],
    ),
    files(
        "cline",
        "Cline",
        &[
            at(EnvDir("CLINE_DIR", ".cline"), "data/settings/cline_mcp_settings.json"),
            at(
                Config,
                "Code/User/globalStorage/saoudrizwan.claude-dev/settings/cline_mcp_settings.json",
            )
            .other_edition(),
        ],
    ),
    files(
        "roo-code",
        "Roo Code",
        &[at(
            Config,
            "Code/User/globalStorage/rooveterinaryinc.roo-cline/settings/mcp_settings.json",
        )],
    ),
    files(
        "kilo-code",
        "Kilo Code",
        &[
            opencode_style("kilo/kilo.json"),
            opencode_style("kilo/kilo.jsonc"),
            at(Config, "Code/User/globalStorage/kilocode.kilo-code/settings/mcp_settings.json")
                .other_edition(),
        ],
    ),
    files(
        "amazon-q",
        "Kiro, Amazon Q",
        &[at(Home, ".kiro/settings/mcp.json"), at(Home, ".aws/amazonq/mcp.json").other_edition()],
    )
    .alias("kiro"),
    files(
        "amp",
        "Amp",
        &[
            at(Home, ".config/amp/settings.json").under("amp.mcpServers", Plain),
            at(Home, ".config/amp/settings.jsonc").under("amp.mcpServers", Plain),
            at(Home, ".amp/settings.json"),
        ],
    ),
    files("boltai", "BoltAI", &[at(Home, ".boltai/mcp.json"), at(Config, "BoltAI/mcp.json")]),
    files(
        "opencode",
        "OpenCode",
        &[opencode_style("opencode/opencode.json"), opencode_style("opencode/opencode.jsonc")],
    ),
    manual(
        "openclaw",
        "OpenClaw",
        "Add to ~/.openclaw/openclaw.json:

  \"mcp\": {\"servers\": {\"fsb\": {entry}}}

Save the output of `fsb mcp skill` as ~/.openclaw/skills/fsb/SKILL.md.",
    ),
    manual(
        "hermes",
        "Hermes",
        "Add to ~/.hermes/config.yaml:

  mcp_servers:
    fsb:
      command: {command}
      args: {args}

Save the output of `fsb mcp skill` as ~/.hermes/skills/fsb/SKILL.md.",
    ),
    manual(
        "continue",
        "Continue",
        "Add to ~/.continue/config.yaml:

  mcpServers:
    - name: fsb
      command: {command}
      args: {args}",
    ),
    manual(
        "goose",
        "Goose",
        "Add to ~/.config/goose/config.yaml:

  extensions:
    fsb:
      name: fsb
      type: stdio
      enabled: true
      cmd: {command}
      args: {args}",
    ),
    manual(
        "jetbrains",
        "JetBrains",
        "In the AI Assistant's MCP settings, add:

  {\"mcpServers\": {\"fsb\": {entry}}}",
    ),
    manual(
        "warp",
        "Warp",
        "In its MCP server settings, add:

  {\"fsb\": {entry}}",
    ),
    manual("chatgpt", "ChatGPT", CLOUD_INSTRUCTIONS),
    manual("claude-ai", "Claude.ai", CLOUD_INSTRUCTIONS),
];
