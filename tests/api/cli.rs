//! Starting, stopping and restarting the binary, and its commands.

use std::fs;

use crate::support::Client::*;
use crate::support::*;

#[test]
fn a_bad_setting_is_named() {
    let file = tempfile::NamedTempFile::new().unwrap();
    let dir = tempfile::tempdir().unwrap();
    for (name, value) in [
        ("PORT", "70000"),
        ("FSB_HOST", "not an address"),
        ("FSB_PUBLIC_URL", "https://example.test/path"),
        ("FSB_DATA_DIR", file.path().to_str().unwrap()),
        ("DATABASE_URL", "mysql://user:hunter2@example.test"),
        ("FSB_SIGNING_KEY", "hunter2"),
        ("FSB_WEB_DIR", dir.path().to_str().unwrap()),
        ("FSB_MEDIA_ORIGINS", "http://a.lan,*"),
        ("FSB_CLIENT_IP_HEADER", "a b"),
        ("FSB_RATE_LIMITS", "maybe"),
        ("FSB_LOG_BUDGET_MIB", "0"),
        ("FSB_LOG", "loud"),
        ("FSB_LOG_FORMAT", "xml"),
        ("DATABASE_URL", "sqlite:/hunter2/absent.db"),
        ("REDIS_URL", "http://:hunter2@example.test"),
        ("REDIS_URL", "redis+unix:///hunter2/with-sqlite"),
        ("FSB_METRICS_ADDR", "9091"),
        ("FSB_INVITE_CODES", "hunter2"),
        ("FSB_INVITE_CODES", " , "),
        ("FSB_RELAY_THREADS", "0"),
        ("FSB_MAX_SOCKETS", "-1"),
        ("FSB_TENANT_KIB_PER_SECOND", "1.5"),
        ("OTEL_EXPORTER_OTLP_ENDPOINT", "hunter2"),
    ] {
        let said =
            failure_output(fsb().env("PORT", "0").env("FSB_DATA_DIR", dir.path()).env(name, value));
        assert!(said.contains(name) && !said.contains("hunter2"), "{said}");
    }
}

#[tokio::test]
async fn lan_puts_this_machines_address_in_links_unless_a_setting_says_otherwise() {
    let mut server = Server::start();
    let key = server.register().await;
    let mut link_with = async |arguments: &[&str], settings: &[(&str, &str)]| {
        let mut command = server.command();
        command.env("FSB_LOG", "warn");
        server.process = Process::spawn(command.args(arguments).envs(settings.iter().copied()));
        text(&server.generate(&key).await["url"])
    };
    let public = link_with(&["serve", "--lan"], &[("FSB_PUBLIC_URL", "http://desk.test")]).await;
    assert!(public.starts_with("http://desk.test/dashboard#pair="), "{public}");

    let link = link_with(&["--lan"], &[]).await;
    let (origin, _) = link.split_once("/dashboard").unwrap();
    assert!(server.process.url.contains("127.0.0.1") && !origin.contains("127.0.0.1"), "{origin}");
    let (host, _) = origin.strip_prefix("http://").unwrap().split_once(':').unwrap();
    server.process.url = origin.to_owned();
    assert!(server.is_valid(&key).await);

    server.process = Process::spawn(server.command().arg("--lan").env("FSB_HOST", host));
    assert!(server.process.url.contains(host));
    assert!(text(&server.generate(&key).await["url"]).starts_with(&server.process.url));
    let said = failure_output(server.command().arg("--lan").env("FSB_HOST", "localhost"));
    assert!(said.contains("--lan cannot work while FSB_HOST is 127.0.0.1"), "{said}");
}

#[test]
fn a_busy_port_is_named() {
    let server = Server::start();
    let (_, port) = server.process.url.rsplit_once(':').unwrap();
    let said =
        failure_output(fsb().arg("serve").env("PORT", port).env("FSB_DATA_DIR", server.dir.path()));
    assert!(said.contains(&format!("port {port} is already in use")), "{said}");
}

#[test]
fn data_goes_to_the_users_folder_wherever_it_is_started() {
    let (root, cwd) = (tempfile::tempdir().unwrap(), tempfile::tempdir().unwrap());
    let home = root.path().join("é 100%?#");
    let _running = Process::spawn(fsb().env("HOME", &home).current_dir(&cwd));
    let data =
        if cfg!(target_os = "macos") { "Library/Application Support" } else { ".local/share" };
    assert!(home.join(data).join("fsb/fsb.db").is_file());
    assert_eq!(fs::read_dir(&cwd).unwrap().count(), 0);
}

#[tokio::test]
async fn a_signal_tells_sockets_to_return_and_a_restart_loses_nothing() {
    let mut server = Server::start();
    let key = server.register().await;
    let (kept, revoked) = (server.pair(&key, "view").await, server.pair(&key, "view").await);
    send(server.request("POST /api/pair/revoke").header(SESSION, &revoked.token)).await.ok();
    let offer = server.generate(&key).await;

    for signal in ["TERM", "INT"] {
        let mut source = server.join(Source, &key).await;
        let mut viewer = server.join(Dashboard, &kept.token).await;
        assert!(server.process.signal(signal).success());
        assert_eq!((source.closed().await, viewer.closed().await), (1012, 1012));
        server.start_again();
    }
    server.process.signal("KILL");
    server.start_again();

    assert!(server.is_valid(&kept.token).await && !server.is_valid(&revoked.token).await);
    assert_eq!(server.exchange(&text(&offer["code"])).await.status, 200);
}

#[test]
fn the_extension_is_written_and_rewritten_but_never_over_other_files() {
    let root = tempfile::tempdir().unwrap();
    let out = root.path().join("new/extension");
    let write = |out: &std::path::Path| {
        let mut command = fsb();
        command.args(["extension", "--out"]).arg(out);
        command
    };
    for (arguments, url) in [
        (&[][..], "http://127.0.0.1:3847"),
        (&["--server", "https://fsb.example.test/"], "https://fsb.example.test"),
    ] {
        assert!(write(&out).args(arguments).output().unwrap().status.success());
        let config = fs::read_to_string(out.join("config.json")).unwrap();
        assert_eq!(config, format!(r#"{{"serverUrl":"{url}"}}"#));
        assert!(out.join("manifest.json").is_file());
    }
    assert!(
        failure_output(write(&out).args(["--server", "ftp://example.test"])).contains("--server")
    );

    let edited = r#"{"bridgePort":7300,"serverUrl":"http://127.0.0.1:3847"}"#;
    fs::write(out.join("config.json"), edited).unwrap();
    output(&mut write(&out));
    assert_eq!(fs::read_to_string(out.join("config.json")).unwrap(), edited);
    fs::write(out.join("manifest.json"), r#"{"name":"Another"}"#).unwrap();
    assert!(failure_output(&mut write(&out)).contains("config.json"));

    let theirs = root.path().join("manifest.json");
    fs::write(&theirs, "theirs").unwrap();
    assert!(failure_output(&mut write(root.path())).contains("manifest.json"));
    assert_eq!(fs::read_to_string(theirs).unwrap(), "theirs");
}
