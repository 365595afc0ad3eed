//! Bundles the site and the extension into `OUT_DIR/dist`, which the binary embeds.
//!
//! The sources are copied under `OUT_DIR` first, because Cargo forbids a build script to change
//! the package folder and npm installs beside the lock file.

use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};
use std::{env, fs, io};

const SOURCES: [&str; 6] =
    ["web", "extension", "package.json", "package-lock.json", ".npmrc", "tsconfig.json"];
const NPM: &str = if cfg!(windows) { "npm.cmd" } else { "npm" };

fn main() -> ExitCode {
    match build() {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        }
    }
}

fn build() -> io::Result<()> {
    println!("cargo::rerun-if-changed=migrations");
    println!("cargo::rerun-if-env-changed=FSB_WEB_DIR");
    let out = env::var_os("OUT_DIR").ok_or_else(|| io::Error::other("OUT_DIR is not set"))?;
    let out = PathBuf::from(out);
    let dist = out.join("dist");
    remove(&dist)?;

    if let Some(prebuilt) = env::var_os("FSB_WEB_DIR").filter(|dir| !dir.is_empty()) {
        println!("cargo::rerun-if-changed={}", prebuilt.display());
        return copy(Path::new(&prebuilt), &dist);
    }

    check_node()?;
    let work = out.join("bundle");
    fs::create_dir_all(&work)?;
    for source in SOURCES {
        println!("cargo::rerun-if-changed={source}");
        remove(&work.join(source))?;
        copy(Path::new(source), &work.join(source))?;
    }
    install_packages(&work)?;
    run(Command::new("node").arg("web/build.mjs").arg(&dist).current_dir(&work))
}

fn check_node() -> io::Result<()> {
    let needed = "building FSB needs Node.js 20 from 20.19 on, or 22.12 or newer, with npm \
                  (https://nodejs.org), to bundle the dashboard and the extension";
    let output = Command::new("node")
        .arg("--version")
        .output()
        .map_err(|error| io::Error::other(format!("{needed}, but `node` did not run: {error}")))?;
    let version = String::from_utf8_lossy(&output.stdout);
    let parts = version.trim_start_matches('v').split('.').map_while(|part| part.parse().ok());
    // npm leaves out oxc-parser's native code for other versions.
    if matches!(parts.collect::<Vec<u32>>()[..], [20, (19..), ..] | [22, (12..), ..] | [(23..), ..])
    {
        return Ok(());
    }
    Err(io::Error::other(format!("{needed}, but `node` is version {}", version.trim())))
}

/// Runs `npm ci` unless the installed packages already match the lock file.
fn install_packages(work: &Path) -> io::Result<()> {
    let lock = fs::read(work.join("package-lock.json"))?;
    let stamp = work.join("node_modules/.installed-lock.json");
    if fs::read(&stamp).is_ok_and(|installed| installed == lock) {
        return Ok(());
    }
    run(Command::new(NPM).args(["ci", "--omit=dev", "--ignore-scripts"]).current_dir(work))?;
    fs::write(stamp, lock)
}

fn run(command: &mut Command) -> io::Result<()> {
    // Cargo reads this script's stdout as directives.
    match command.stdout(io::stderr()).status() {
        Ok(status) if status.success() => Ok(()),
        Ok(status) => Err(io::Error::other(format!("{command:?} failed: {status}"))),
        Err(error) => Err(io::Error::other(format!("{command:?} did not run: {error}"))),
    }
}

fn copy(from: &Path, to: &Path) -> io::Result<()> {
    if !from.is_dir() {
        return fs::copy(from, to)
            .map(drop)
            .map_err(|error| io::Error::other(format!("cannot copy {}: {error}", from.display())));
    }
    fs::create_dir_all(to)?;
    for entry in fs::read_dir(from)? {
        let name = entry?.file_name();
        copy(&from.join(&name), &to.join(&name))?;
    }
    Ok(())
}

fn remove(path: &Path) -> io::Result<()> {
    match path.metadata() {
        Ok(found) if found.is_dir() => fs::remove_dir_all(path),
        Ok(_) => fs::remove_file(path),
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(()),
        Err(error) => Err(error),
    }
}
