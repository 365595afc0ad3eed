//! The deployment files: the server starts with their settings, and has the routes and metrics that they name.

use std::collections::BTreeMap;
use std::fs::read_to_string;

use crate::support::Client::*;
use crate::support::*;

type Settings = BTreeMap<String, String>;

/// The `NAME=value` pairs on lines that start with `prefix`.
fn assignments(file: &str, prefix: &str) -> Settings {
    let text = read_to_string(file).unwrap().replace("\\\n", " ");
    let words = text
        .lines()
        .filter_map(|line| line.trim().strip_prefix(prefix))
        .flat_map(str::split_whitespace);
    words
        .filter_map(|word| word.split_once('='))
        .map(|(name, value)| (name.into(), value.into()))
        .collect()
}

/// The settings as they are, but for the ports, folders and services that a test cannot have.
async fn start(mut settings: Settings) -> Server {
    let manual = read_to_string("docs/configuration.md").unwrap();
    for name in settings.keys() {
        assert!(manual.contains(&format!("`{name}`")), "{name} is no setting");
    }
    let metrics = settings["FSB_METRICS_ADDR"].rsplit_once(':').unwrap().0;
    settings.insert("FSB_METRICS_ADDR".into(), format!("{metrics}:0"));
    settings.remove("FSB_DATA_DIR");
    // Hosts without IPv6, such as some CI machines, cannot listen on `::`.
    if std::net::TcpListener::bind("[::]:0").is_err() {
        settings
            .values_mut()
            .for_each(|value| *value = value.replace("[::]", "0.0.0.0").replace("::", "0.0.0.0"));
    }
    let pairs: Vec<_> =
        settings.iter().map(|(name, value)| (name.as_str(), value.as_str())).collect();
    let server = Server::with(&[&[("DATABASE_URL", "")], &pairs[..]].concat());
    server.room(Source, Viewer).await;
    server
}

#[tokio::test]
async fn the_server_starts_with_each_fly_files_settings() {
    let redis = Redis::start();
    for file in ["fly.toml", "deploy/fly.cluster.toml"] {
        let fly: toml::Table = read_to_string(file).unwrap().parse().unwrap();
        let mut settings = assignments("Dockerfile", "ENV ");
        settings.extend(fly["env"].clone().try_into::<Settings>().unwrap());
        assert_eq!(fly["http_service"]["internal_port"].to_string(), settings["PORT"]);
        assert!(settings["FSB_METRICS_ADDR"].ends_with(&format!(":{}", fly["metrics"]["port"])));
        match fly.get("mounts") {
            Some(mount) => {
                assert_eq!(mount["destination"].as_str().unwrap(), settings["FSB_DATA_DIR"])
            }
            None => settings.extend([
                ("DATABASE_URL".into(), POSTGRES.database()),
                ("REDIS_URL".into(), redis.url()),
            ]),
        }
        let server = start(settings).await;
        let check = fly["http_service"]["checks"][0]["path"].as_str().unwrap();
        send(server.request(&format!("GET {check}"))).await.ok();
        assert!(server.process.metrics_url.ends_with(fly["metrics"]["path"].as_str().unwrap()));
    }
}

#[tokio::test]
async fn the_server_starts_with_the_compose_and_systemd_settings() {
    let redis = Redis::start();
    let mut compose = assignments("Dockerfile", "ENV ");
    compose.extend(assignments("deploy/compose.yaml", "- "));
    compose.retain(|name, _| !name.starts_with("POSTGRES_"));
    for (name, local) in [("DATABASE_URL", POSTGRES.database()), ("REDIS_URL", redis.url())] {
        assert!(compose.insert(name.into(), local).is_some_and(|url| url.contains("://")));
    }
    start(compose).await;
    start(assignments("deploy/fsb.service", "Environment=")).await;
}

#[tokio::test]
async fn alerts_and_the_dashboard_name_metrics_that_exist() {
    let server = Server::start();
    let (_, source, _viewer) = server.room(Source, Viewer).await;
    source.leave().await;
    eventually(async || server.metrics().await.contains("fsb_socket_closes_total")).await;
    let metrics = server.metrics().await;
    serde_json::from_str::<serde_json::Value>(&read_to_string("deploy/grafana.json").unwrap())
        .unwrap();
    for file in ["deploy/alerts.yaml", "deploy/grafana.json", "docs/operations.md"] {
        let text = read_to_string(file).unwrap();
        let words = text.split(|c: char| !c.is_ascii_alphanumeric() && c != '_');
        let names: Vec<_> =
            words.filter(|word| word.starts_with("fsb_") || word.starts_with("process_")).collect();
        assert!(names.len() > 5, "{file}");
        for name in names {
            assert!(
                metrics.lines().any(|line| line.split([' ', '{']).next() == Some(name)),
                "{name} in {file}"
            );
        }
    }
}
