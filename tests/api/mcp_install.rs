//! `fsb mcp install`, `uninstall` and `setup`, on files as people keep them.

use std::fs::{self, Permissions};
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use crate::mcp_support::TestMachine;
use crate::support::{failure_output, output};

const APP: &str = if cfg!(target_os = "macos") { "Library/Application Support" } else { ".config" };

fn binary() -> PathBuf {
    Path::new(env!("CARGO_BIN_EXE_fsb")).canonicalize().unwrap()
}

fn read(path: &Path) -> String {
    fs::read_to_string(path).unwrap()
}

fn parse(path: &Path) -> Value {
    let text = read(path);
    let text = text.trim_start_matches('\u{feff}');
    match path.extension().is_some_and(|extension| extension == "toml") {
        true => toml::from_str(text).unwrap(),
        false => jsonc_parser::parse_to_serde_value(text, &Default::default()).unwrap(),
    }
}

#[test]
fn every_client_that_is_found_is_set_up_and_no_other() {
    let machine = TestMachine::new();
    let plain = json!({ "command": binary(), "args": ["mcp"] });
    let typed = json!({ "type": "stdio", "command": binary(), "args": ["mcp"] });
    let listed = json!({ "type": "local", "command": [binary(), "mcp"] });
    let clients = [
        (".claude.json".into(), "mcpServers", &plain),
        (format!("{APP}/Claude/claude_desktop_config.json"), "mcpServers", &plain),
        (".cursor/mcp.json".into(), "mcpServers", &plain),
        (format!("{APP}/Code/User/mcp.json"), "servers", &typed),
        (".codeium/windsurf/mcp_config.json".into(), "mcpServers", &plain),
        (".codex/config.toml".into(), "mcp_servers", &plain),
        (".config/zed/settings.json".into(), "context_servers", &plain),
        (".config/opencode/opencode.json".into(), "mcp", &listed),
    ]
    .map(|(name, key, entry): (String, _, _)| (machine.path(&name), key, entry));
    assert!(output(&mut machine.mcp("install --all")).contains("No client was found"));
    assert!(failure_output(&mut machine.mcp("install")).contains("--all"));
    assert!(failure_output(&mut machine.mcp("install --cursor")).contains("folder does not exist"));
    fs::create_dir(machine.path(".claude")).unwrap();
    for (path, ..) in &clients {
        fs::create_dir_all(path.parent().unwrap()).unwrap();
    }

    let planned = output(&mut machine.mcp("install --all --dry-run"));
    for (path, ..) in &clients {
        assert!(planned.contains(path.to_str().unwrap()) && !path.exists(), "{planned}");
    }
    output(&mut machine.mcp("install --all"));
    for (path, key, entry) in &clients {
        assert_eq!(parse(path), json!({ *key: { "fsb": entry } }));
    }
    assert!(
        !machine.path(".gemini").exists() && !machine.path(".codeium/mcp_config.json").exists()
    );
    let count = |words, phrase| output(&mut machine.mcp(words)).matches(phrase).count();
    assert_eq!(count("install --list", " set up "), clients.len());
    assert_eq!(count("install --all", "already set up"), clients.len());
    assert_eq!(count("uninstall --all --dry-run", "would remove"), clients.len());
    assert_eq!(count("uninstall --all", "removed from"), clients.len());
    assert!(clients.iter().all(|(path, ..)| !read(path).contains("fsb")));
}

#[test]
fn a_client_that_moved_its_file_is_set_up_in_each_edition_that_is_there() {
    let plain = json!({ "mcpServers": { "fsb": { "command": binary(), "args": ["mcp"] } } });
    let listed = json!({ "mcp": { "fsb": { "type": "local", "command": [binary(), "mcp"] } } });
    let storage = format!("{APP}/Code/User/globalStorage");
    let package = "Packages/Claude_pzs8sxrjxfjjc/LocalCache/Roaming";
    let claude = "Claude/claude_desktop_config.json";
    let cline = "settings/cline_mcp_settings.json";
    let cases: [(&[&str], String, &Value, String); 5] = [
        (
            &["claude-desktop"],
            format!("{APP}/{package}/{claude}"),
            &plain,
            format!("{APP}/{claude}"),
        ),
        (
            &["cline"],
            format!(".cline/data/{cline}"),
            &plain,
            format!("{storage}/saoudrizwan.claude-dev/{cline}"),
        ),
        (
            &["kilo-code"],
            ".config/kilo/kilo.json".into(),
            &listed,
            format!("{storage}/kilocode.kilo-code/settings/mcp_settings.json"),
        ),
        (
            &["kiro", "amazon-q"],
            ".kiro/settings/mcp.json".into(),
            &plain,
            ".aws/amazonq/mcp.json".into(),
        ),
        (
            &["devin", "windsurf"],
            ".config/devin/mcp_config.json".into(),
            &plain,
            ".codeium/windsurf/mcp_config.json".into(),
        ),
    ];
    for (flags, new, entry, old) in cases {
        let machine = TestMachine::new();
        let (new, old) = (machine.path(&new), machine.path(&old));
        fs::create_dir_all(new.parent().unwrap()).unwrap();
        output(&mut machine.mcp(&format!("install --{}", flags[0])));
        assert_eq!((&parse(&new), old.exists()), (entry, false));

        fs::remove_file(&new).unwrap();
        fs::create_dir_all(old.parent().unwrap()).unwrap();
        output(&mut machine.mcp(&format!("install --{}", flags.last().unwrap())));
        assert_eq!((&parse(&new), &parse(&old)), (entry, &plain));
    }

    let machine = TestMachine::new();
    let commented = machine.write(".config/kilo/kilo.jsonc", "// mine\n{}");
    output(&mut machine.mcp("install --kilo-code"));
    assert_eq!((parse(&commented), commented.with_extension("json").exists()), (listed, false));
}

#[test]
fn the_rest_of_a_file_survives_install_and_uninstall() {
    let jsonc = "// mine\n{\n\t\"z\": 1.50, /* é */\n\t\"mcpServers\": {\n\t\t// first\n\t\t\"a\": { \"command\": \"x\" }, // why\n\t},\n}\n";
    let toml = "# mine\nmodel = 'x' # é\n\n[mcp_servers.a] # why\ncommand = \"x\"\n\n[z]\nn = 1_000\n# end\n";
    let inline = "mcp_servers = { a = { command = \"x\" } }\n";
    for (flag, name, key, clean) in [
        ("--cursor", ".cursor/mcp.json", "mcpServers", jsonc),
        ("--codex", ".codex/config.toml", "mcp_servers", toml),
        ("--codex", ".codex/config.toml", "mcp_servers", inline),
    ] {
        for before in [clean.to_owned(), format!("\u{feff}{}", clean.replace('\n', "\r\n"))] {
            let machine = TestMachine::new();
            let (link, real) = (machine.path(name), machine.write("dotfiles/real", &before));
            fs::set_permissions(&real, Permissions::from_mode(0o640)).unwrap();
            fs::create_dir_all(link.parent().unwrap()).unwrap();
            symlink(&real, &link).unwrap();
            let mut expected = parse(&link);
            expected[key]["fsb"] = json!({ "command": binary(), "args": ["mcp"] });

            output(&mut machine.mcp(&format!("install {flag}")));
            assert_eq!(parse(&link), expected);
            assert_eq!(read(&link.with_added_extension("bak")), before);
            let after = read(&real);
            let breaks = if before.contains('\r') { after.matches('\n').count() } else { 0 };
            assert_eq!(after.matches("\r\n").count(), breaks);

            output(&mut machine.mcp(&format!("uninstall {flag}")));
            assert_eq!(read(&real), before);
            assert!(link.is_symlink());
            assert_eq!(real.metadata().unwrap().permissions().mode() & 0o777, 0o640);
        }
    }
}

#[test]
fn an_earlier_entry_keeps_its_other_settings_and_its_neighbours_comments() {
    let machine = TestMachine::new();
    let files = [
        machine.write(".cursor/mcp.json", "{\"mcpServers\": {\n  // kept\n  \"fsb\": {\"command\": \"npx\", \"env\": {\"A\": \"b\"}}\n}}"),
        machine.write(".codex/config.toml", "# kept\n[mcp_servers.fsb]\ncommand = 'npx'\n[mcp_servers.fsb.env]\nA = 'b'\n"),
    ];
    let remote = machine.write(".gemini/settings.json", r#"{"mcpServers": {"fsb": {"url": "x"}}}"#);
    output(&mut machine.mcp("install --all --profile slim"));
    let entry =
        |path: &Path| parse(path).as_object().unwrap().values().next().unwrap()["fsb"].clone();
    let mut expected = json!({ "command": binary(), "args": ["mcp", "--profile", "slim"] });
    assert_eq!(entry(&remote), expected);
    expected["env"] = json!({ "A": "b" });
    assert!(files.iter().all(|path| entry(path) == expected));
    output(&mut machine.mcp("uninstall --all"));
    for left in files.map(|path| read(&path)) {
        assert!(left.contains("kept") && !left.contains("fsb"), "{left}");
    }
}

#[test]
fn a_file_that_cannot_be_understood_is_untouched_and_the_others_are_done() {
    let deep = "[".repeat(100_000);
    for (name, contents, cause) in [
        (".cursor/mcp.json", &b"{\"mcpServers\": {"[..], "not valid JSON"),
        (".cursor/mcp.json", b"{\"a\": 1 \"b\": 2}", "line 1"),
        (".cursor/mcp.json", deep.as_bytes(), "not valid JSON"),
        (".cursor/mcp.json", b"[]", "JSON object"),
        (".cursor/mcp.json", b"{\"mcpServers\": [1]}", "not an object"),
        (".cursor/mcp.json", b"\xff\xfe{\0}\0", "UTF-8"),
        (".codex/config.toml", b"a = 1\ntoken = hunter2", "line 2"),
        (".codex/config.toml", b"[[mcp_servers]]", "not a table"),
    ] {
        let machine = TestMachine::new();
        let (bad, good) =
            (machine.write(name, contents), machine.write(".gemini/settings.json", ""));
        let said = failure_output(&mut machine.mcp("install --all"));
        assert!(said.contains(name) && said.contains(cause) && !said.contains("hunter2"), "{said}");
        assert_eq!(fs::read(&bad).unwrap(), contents);
        assert_eq!(fs::read_dir(bad.parent().unwrap()).unwrap().count(), 1);
        assert_eq!(parse(&good)["mcpServers"]["fsb"]["args"], json!(["mcp"]));
    }
}

#[test]
fn claude_code_is_set_up_through_its_own_command() {
    let machine = TestMachine::new();
    let folder = machine.path("bin");
    fs::create_dir(&folder).unwrap();
    // The shell takes `mcp` for the name of a script in the working folder.
    symlink("/bin/sh", folder.join("claude")).unwrap();
    let run = |words| {
        let mut command = machine.mcp(words);
        command.env("PATH", &folder).current_dir(&folder);
        command
    };
    machine.write("bin/mcp", "echo \"$@\" > said");
    output(&mut run("install --all"));
    assert_eq!(
        read(&folder.join("said")),
        format!("add --scope user fsb -- {} mcp\n", binary().display())
    );
    assert!(!machine.path(".claude.json").exists());
    machine.write(".claude.json", r#"{"mcpServers": {"fsb": {"command": "x"}}}"#);
    output(&mut run("uninstall --claude-code"));
    assert_eq!(read(&folder.join("said")), "remove --scope user fsb\n");
    machine.write("bin/mcp", "echo locked >&2; exit 3");
    assert!(failure_output(&mut run("uninstall --claude-code")).contains("locked"));
}

#[test]
fn clients_that_are_set_up_by_hand_get_this_binarys_path() {
    let machine = TestMachine::new();
    let (setup, command) = (output(&mut machine.mcp("setup")), json!(binary()).to_string());
    for section in ["OpenClaw", "Hermes", "Goose"] {
        let words = setup.split("## ").find(|part| part.starts_with(section)).unwrap();
        assert!(words.contains(&command), "{words}");
    }
    assert!(output(&mut machine.mcp("install --goose")).contains(&format!("cmd: {command}")));
    assert!(output(&mut machine.mcp("install --chatgpt")).contains("OAuth"));
    assert!(output(&mut machine.mcp("skill")).starts_with("---\nname: fsb\n"));
}
