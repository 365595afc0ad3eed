//! The extension, pointed at a server: as a zip to download or a folder to load.

use std::borrow::Cow;
use std::fs;
use std::io::{Cursor, Write};
use std::path::Path;

use anyhow::{Context, ensure};
use axum::extract::State;
use axum::http::header::{CONTENT_DISPOSITION, CONTENT_TYPE};
use axum::response::IntoResponse;
use serde_json::{Map, Value, json};
use tokio::sync::Semaphore;
use zip::ZipWriter;
use zip::write::SimpleFileOptions;

use crate::bundle::Files;
use crate::config::Origin;
use crate::error::ApiResult;
use crate::http::extract::CallerUrl;
use crate::state::App;
use crate::util::decode_text;

const PREFIX: &str = "extension/";
const MANIFEST: &str = "manifest.json";
const CONFIG: &str = "config.json";
/// One zip is made at a time, so that downloads cannot take every core from the relay.
static ZIPPING: Semaphore = Semaphore::const_new(1);

/// Lists the extension's files by name. The config comes first, as it marks a folder as ours.
fn contents(
    files: &Files,
    server: &Origin,
    mut config: Map<String, Value>,
) -> anyhow::Result<Vec<(String, Cow<'static, [u8]>)>> {
    config.insert("serverUrl".to_owned(), json!(server));
    let config = Value::from(config).to_string();
    let mut contents = vec![(CONFIG.to_owned(), config.into_bytes().into())];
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

fn zip(files: &Files, server: &Origin) -> anyhow::Result<Vec<u8>> {
    let mut archive = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, data) in contents(files, server, Map::new())? {
        archive.start_file(name, SimpleFileOptions::default())?;
        archive.write_all(&data)?;
    }
    Ok(archive.finish()?.into_inner())
}

/// Download the extension
#[utoipa::path(get, path = "/extension.zip", responses((status = OK, description = "A zip that points at this server", content_type = "application/zip")))]
pub(crate) async fn download(
    State(app): State<App>,
    CallerUrl(server): CallerUrl,
) -> ApiResult<impl IntoResponse> {
    let permit = ZIPPING.acquire().await.map_err(anyhow::Error::from)?;
    let zipping = tokio::task::spawn_blocking(move || {
        let _permit = permit;
        zip(&app.files, &server)
    });
    let headers = [
        (CONTENT_TYPE, "application/zip"),
        (CONTENT_DISPOSITION, "attachment; filename=\"fsb-extension.zip\""),
    ];
    Ok((headers, zipping.await.map_err(anyhow::Error::from)??))
}
