//! A relay under test, and what it has cost so far, read from Linux's /proc.

use std::collections::BTreeMap;
use std::fs;
use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};

use tempfile::TempDir;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Relay {
    Fsb,
    Bun,
    Node,
}

pub struct Server {
    pub relay: Relay,
    pub url: String,
    child: Child,
    pub data: TempDir,
}

impl Server {
    pub fn start(relay: Relay) -> Self {
        // A flood is the point.
        Self::with(relay, [("FSB_RATE_LIMITS".to_owned(), "off".to_owned())].into())
    }

    pub fn with_fly_settings() -> Self {
        let fly: toml::Table = fs::read_to_string("fly.toml").unwrap().parse().unwrap();
        Self::with(Relay::Fsb, fly["env"].clone().try_into().unwrap())
    }

    fn with(relay: Relay, settings: BTreeMap<String, String>) -> Self {
        let data = TempDir::new().unwrap();
        let (program, argument) = match relay {
            Relay::Fsb => (env!("CARGO_BIN_EXE_fsb"), "serve"),
            Relay::Bun => ("benches/server/node_modules/.bin/bun", "benches/server/bun.mjs"),
            Relay::Node => ("node", "benches/server/node.mjs"),
        };
        let mut child = Command::new(program)
            .arg(argument)
            .envs(settings)
            .env("FSB_HOST", "127.0.0.1")
            .envs([("PORT", "0"), ("FSB_METRICS_ADDR", "127.0.0.1:0"), ("FSB_LOG", "warn")])
            .env("FSB_DATA_DIR", data.path())
            .stdout(Stdio::piped())
            .spawn()
            .expect("run `npm install --no-package-lock --prefix benches/server` first");
        let mut line = String::new();
        BufReader::new(child.stdout.take().unwrap()).read_line(&mut line).unwrap();
        let url = line.split_whitespace().last().expect("the relay did not start").to_owned();
        Self { relay, url, child, data }
    }

    /// User and system time of all its threads.
    pub fn cpu_seconds(&self) -> f64 {
        let tasks = fs::read_dir(format!("/proc/{}/task", self.child.id())).unwrap();
        let nanoseconds = |text: String| text.split(' ').next()?.parse::<f64>().ok();
        let times =
            tasks.filter_map(|task| fs::read_to_string(task.ok()?.path().join("schedstat")).ok());
        times.filter_map(nanoseconds).sum::<f64>() / 1e9
    }

    /// `field` is VmRSS, or VmHWM for the peak.
    pub fn kib(&self, field: &str) -> f64 {
        let status = fs::read_to_string(format!("/proc/{}/status", self.child.id())).unwrap();
        let line = status.lines().find(|line| line.starts_with(field)).unwrap();
        line.split_whitespace().nth(1).unwrap().parse().unwrap()
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.child.kill().unwrap();
        self.child.wait().unwrap();
    }
}
