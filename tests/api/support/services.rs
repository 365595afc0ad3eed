//! Throwaway Postgres and Redis servers. They listen on Unix sockets, so no two ever want one port.

use std::os::unix::fs::{MetadataExt, chown};
use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};
use std::sync::LazyLock;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::{env, fs};

use tempfile::TempDir;

use super::signal;

/// Postgres refuses to run as root.
const NOBODY: u32 = 65534;

/// For all tests that do not stop it.
pub static POSTGRES: LazyLock<Postgres> = LazyLock::new(Postgres::start);

pub struct Postgres {
    dir: PathBuf,
    /// Stops the server and deletes its folder when its input closes, as it does if the tests die.
    cleanup: Child,
    databases: AtomicUsize,
}

/// Debian keeps the server's programs off the PATH.
fn postgres_command(program: &str, dir: &std::path::Path) -> Command {
    let versions = fs::read_dir("/usr/lib/postgresql").into_iter().flatten().flatten();
    let folders = versions.map(|version| version.path().join("bin"));
    let path = env::join_paths(folders.chain(env::split_paths(&env::var_os("PATH").unwrap())));
    let mut command = Command::new(program);
    command.env_clear().env("PATH", path.unwrap()).current_dir(dir).stdout(Stdio::null());
    command.env("PGDATA", dir.join("data")).env("PGHOST", dir).env("PGUSER", "fsb");
    if fs::metadata(dir).unwrap().uid() == NOBODY {
        command.uid(NOBODY).gid(NOBODY);
    }
    command
}

impl Postgres {
    pub fn start() -> Self {
        let dir = TempDir::new().unwrap().keep();
        if fs::metadata(&dir).unwrap().uid() == 0 {
            chown(&dir, Some(NOBODY), Some(NOBODY)).unwrap();
        }
        let script = r#"read _; pg_ctl stop -m immediate 2>/dev/null; rm -rf "$PGHOST""#;
        let cleanup = postgres_command("sh", &dir)
            .args(["-c", script])
            .stdin(Stdio::piped())
            .stderr(Stdio::null())
            .spawn();
        let postgres = Self { dir, cleanup: cleanup.unwrap(), databases: AtomicUsize::new(0) };
        postgres.run("initdb", &["-U", "fsb", "-A", "trust", "-E", "UTF8", "--no-sync"]);
        postgres.resume();
        postgres
    }

    fn run(&self, program: &str, args: &[&str]) {
        let status = postgres_command(program, &self.dir).args(args).status();
        assert!(status.expect("Postgres is missing: run tests/run").success(), "{program} failed");
    }

    pub fn stop(&self) {
        self.run("pg_ctl", &["stop", "-m", "immediate"]);
    }

    pub fn resume(&self) {
        let options = format!("-k {} -h '' -F -N 300", self.dir.display());
        self.run("pg_ctl", &["start", "-w", "-l", "log", "-o", &options]);
    }

    /// The URL of a new, empty database.
    pub fn database(&self) -> String {
        let name = format!("test{}", self.databases.fetch_add(1, Ordering::Relaxed));
        self.run("createdb", &[&name]);
        format!("postgres:///{name}?user=fsb&host={}", self.dir.display())
    }
}

impl Drop for Postgres {
    fn drop(&mut self) {
        self.cleanup.wait().unwrap();
    }
}

pub struct Redis {
    child: Child,
    dir: TempDir,
}

impl Redis {
    pub fn start() -> Self {
        let dir = TempDir::new().unwrap();
        Self { child: Self::spawn(&dir), dir }
    }

    fn spawn(dir: &TempDir) -> Child {
        let mut command = Command::new("redis-server");
        command.args(["--port", "0", "--save", "", "--unixsocket"]).arg(dir.path().join("socket"));
        command
            .current_dir(dir)
            .stdout(Stdio::null())
            .spawn()
            .expect("Redis is missing: run tests/run")
    }

    pub fn url(&self) -> String {
        format!("redis+unix://{}", self.dir.path().join("socket").display())
    }

    pub fn stop(&mut self) {
        self.child.kill().unwrap();
        self.child.wait().unwrap();
    }

    pub fn resume(&mut self) {
        self.child = Self::spawn(&self.dir);
    }

    pub fn set_frozen(&self, is_frozen: bool) {
        signal(&self.child, if is_frozen { "STOP" } else { "CONT" });
    }
}

impl Drop for Redis {
    fn drop(&mut self) {
        self.stop();
    }
}
