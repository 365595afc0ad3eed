//! The extension, pointed at a server: as a zip to download or a folder to load.

use std::borrow::Cow;
use std::fs;
use std::io::{Cursor, Write};
use std::path::Path;

use anyhow::{Context, ensure};
use axum::Json;
use axum::extract::State;
use axum::http::header::{CONTENT_DISPOSITION, CONTENT_TYPE};
use axum::response::IntoResponse;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};
use tokio::sync::OnceCell;
use tokio::task::spawn_blocking;
use utoipa::ToSchema;
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipWriter};

use crate::bundle::Files;
use crate::config::Origin;
use crate::error::ApiResult;
use crate::http::extract::CallerUrl;
use crate::memory::RequestMemory;
use crate::state::App;
use crate::util::decode_text;

const PREFIX: &str = "extension/";
const MANIFEST: &str = "manifest.json";
const CONFIG: &str = "config.json";
/// The zip of the embedded extension without its config, which is compressed only once.
static BASE_ZIP: OnceCell<Vec<u8>> = OnceCell::const_new();

fn config_json(server: &Origin, mut config: Map<String, Value>) -> Vec<u8> {
    config.insert("serverUrl".to_owned(), json!(server));
    Value::from(config).to_string().into_bytes()
}

/// Lists the extension's files by name. The config comes first, as it marks a folder as ours.
fn contents(
    files: &Files,
    server: &Origin,
    config: Map<String, Value>,
) -> anyhow::Result<Vec<(String, Cow<'static, [u8]>)>> {
    let mut contents = vec![(CONFIG.to_owned(), config_json(server, config).into())];
    for path in files.list(PREFIX)? {
        let file = files.get(&path).with_context(|| format!("cannot read {path}"))?;
        if let Some(name) = path.strip_prefix(PREFIX).filter(|name| *name != CONFIG) {
            contents.push((name.to_owned(), file.data));
        }
    }
    Ok(contents)
}

/// Writes the unpacked extension, unless that would overwrite someone's other files.
/// Further keys in an earlier copy's config, such as `bridgePort`, are kept.
pub fn write(files: &Files, server: &Origin, out: &Path) -> anyhow::Result<()> {
    fs::create_dir_all(out)?;
    let config = fs::read(out.join(CONFIG)).unwrap_or_default();
    let config: Map<String, Value> =
        serde_json::from_str(&decode_text(&config).unwrap_or_default()).unwrap_or_default();
    // Another program's config may name a server too, so further keys need our manifest as well.
    let is_ours =
        config.contains_key("serverUrl") && (config.len() == 1 || has_our_manifest(files, out));
    let contents = contents(files, server, if is_ours { config } else { Map::new() })?;
    for (name, _) in &contents {
        ensure!(
            is_ours || !out.join(name).exists(),
            "it already holds a {name} that is not from this extension; choose another folder"
        );
    }
    for (name, data) in contents {
        let path = out.join(name);
        fs::create_dir_all(path.parent().unwrap_or(out))?;
        fs::write(path, data)?;
    }
    Ok(())
}

fn has_our_manifest(files: &Files, folder: &Path) -> bool {
    let name = |json: &[u8]| serde_json::from_slice::<Value>(json).ok()?.get("name").cloned();
    let ours = files.bytes(&format!("{PREFIX}{MANIFEST}")).and_then(|json| name(&json));
    fs::read(folder.join(MANIFEST)).is_ok_and(|json| ours.is_some() && name(&json) == ours)
}

/// Zips the extension's files but for its config.
fn base_zip(files: &Files, server: &Origin) -> anyhow::Result<Vec<u8>> {
    let mut archive = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, data) in contents(files, server, Map::new())?.into_iter().skip(1) {
        archive.start_file(name, SimpleFileOptions::default())?;
        archive.write_all(&data)?;
    }
    Ok(archive.finish()?.into_inner())
}

fn with_config(base: Vec<u8>, server: &Origin) -> anyhow::Result<Vec<u8>> {
    let mut archive = ZipWriter::new_append(Cursor::new(base))?;
    let stored = SimpleFileOptions::default().compression_method(CompressionMethod::Stored);
    archive.start_file(CONFIG, stored)?;
    archive.write_all(&config_json(server, Map::new()))?;
    Ok(archive.finish()?.into_inner())
}

/// Download the extension
#[utoipa::path(get, path = "/extension.zip", responses((status = OK, description = "A zip that points at this server", content_type = "application/zip")))]
pub(crate) async fn download(
    State(app): State<App>,
    CallerUrl(server): CallerUrl,
    memory: RequestMemory,
) -> ApiResult<impl IntoResponse> {
    let (files, origin) = (Files::new(app.config.web_dir.clone()), server.clone());
    let make = async || spawn_blocking(move || base_zip(&files, &origin)).await?;
    // A folder's files may change while the server runs.
    let own = OnceCell::new();
    let cache = if app.config.web_dir.is_some() { &own } else { &BASE_ZIP };
    let base = cache.get_or_try_init(make).await?;
    memory.reserve(base.len()).await?;
    let headers = [
        (CONTENT_TYPE, "application/zip"),
        (CONTENT_DISPOSITION, "attachment; filename=\"fsb-extension.zip\""),
    ];
    Ok((headers, with_config(base.clone(), &server)?))
}

#[derive(Serialize, Deserialize, ToSchema)]
pub(crate) struct ExtensionInfo {
    /// The `version` in its manifest.
    version: String,
}

/// Get the version of the extension that this server hands out
#[utoipa::path(get, path = "/api/extension", responses((status = OK, body = ExtensionInfo)))]
pub(crate) async fn version(State(app): State<App>) -> ApiResult<Json<ExtensionInfo>> {
    let manifest = app.files.bytes(&format!("{PREFIX}{MANIFEST}"));
    let manifest = manifest.context("the extension has no manifest")?;
    Ok(Json(serde_json::from_slice(&manifest).context("the extension's manifest has no version")?))
}
