//! Adding and removing our entry in the text of a client's file, leaving the rest as it is.
//!
//! An entry that already starts a command keeps its other keys, such as `env`. Any other entry of
//! our name, such as one with a URL, is replaced.

use anyhow::Context;
use jsonc_parser::ParseOptions;
use jsonc_parser::cst::{CstInputValue, CstObject, CstObjectProp, CstRootNode};
use serde_json::Value;
use toml_edit::{DocumentMut, Item, Table};

use super::entry::{NAME, ServerEntry};

/// JSON with comments and trailing commas. A client would reject anything looser.
const JSONC: ParseOptions = ParseOptions {
    allow_comments: true,
    allow_trailing_commas: true,
    allow_loose_object_property_names: false,
    allow_missing_commas: false,
    allow_single_quoted_strings: false,
    allow_hexadecimal_numbers: false,
    allow_unary_plus_numbers: false,
    allow_bare_decimal_point_numbers: false,
    allow_non_finite_numbers: false,
    allow_extended_string_escapes: false,
};

/// Sets the entry under `key`, or removes it if `entry` is `None`.
pub fn json(text: &str, key: &str, entry: Option<&ServerEntry>) -> anyhow::Result<String> {
    let root = CstRootNode::parse(text, &JSONC).context("it is not valid JSON")?;
    let not_an_object = || format!("its \"{key}\" is not an object");
    let Some(entry) = entry else {
        let servers = root.object_value().and_then(|top| find_last(&top, key)?.object_value());
        while let Some(ours) = servers.as_ref().and_then(|servers| find_last(servers, NAME)) {
            ours.remove();
        }
        return Ok(root.to_string());
    };
    let top = root.object_value_or_create().context("it does not hold a JSON object")?;
    let empty = || CstInputValue::Object(Vec::new());
    let servers = find_last(&top, key).unwrap_or_else(|| top.append(key, empty()));
    let servers = servers.object_value().with_context(not_an_object)?;
    let ours = find_last(&servers, NAME).unwrap_or_else(|| servers.append(NAME, empty()));
    if ours.object_value().is_none_or(|old| old.get("command").is_none()) {
        ours.set_value(empty());
    }
    let ours = ours.object_value_or_set();
    for (name, value) in entry {
        let input = match strings(value) {
            Some(list) => CstInputValue::Array(list.map(CstInputValue::from).collect()),
            None => value.as_str().unwrap_or_default().into(),
        };
        match find_last(&ours, name) {
            Some(old) if old.to_serde_value().as_ref() == Some(value) => {}
            Some(old) => old.set_value(input),
            None => drop(ours.append(name, input)),
        }
    }
    Ok(root.to_string())
}

/// Finds a property by name. Of repeated keys, clients read the last.
fn find_last(object: &CstObject, name: &str) -> Option<CstObjectProp> {
    object.properties().into_iter().rfind(|it| it.decoded_name().as_deref() == Some(name))
}

fn strings(list: &Value) -> Option<impl Iterator<Item = &str>> {
    Some(list.as_array()?.iter().filter_map(Value::as_str))
}

/// Sets or removes the entry as [`json`] does, in TOML.
pub fn toml(text: &str, key: &str, entry: Option<&ServerEntry>) -> anyhow::Result<String> {
    let mut document: DocumentMut = text.parse().map_err(|error: toml_edit::TomlError| {
        // The error's own text quotes the line, which may hold a secret.
        let before = error.span().and_then(|span| text.get(..span.start)).unwrap_or_default();
        let line = before.split('\n').count();
        anyhow::anyhow!("it is not valid TOML: {} on line {line}", error.message().trim())
    })?;
    let before = document.to_string();
    match entry {
        Some(entry) => set_in_toml(&mut document, key, entry)?,
        None => remove_from_toml(&mut document, key),
    }
    let after = document.to_string();
    Ok(match text.contains("\r\n") {
        _ if after == before => text.to_owned(),
        true => after.replace("\r\n", "\n").replace('\n', "\r\n"),
        false => after,
    })
}

fn set_in_toml(document: &mut DocumentMut, key: &str, entry: &ServerEntry) -> anyhow::Result<()> {
    let mut implicit = Table::new();
    implicit.set_implicit(true);
    let servers = document.entry(key).or_insert(implicit.into()).as_table_like_mut();
    let servers = servers.with_context(|| format!("its {key} is not a table"))?;
    if servers.get(NAME).and_then(|old| old.get("command")).is_none() {
        servers.insert(NAME, toml_edit::table());
    }
    let ours = servers.get_mut(NAME).and_then(Item::as_table_like_mut);
    let ours = ours.with_context(|| format!("its {key}.{NAME} is not a table"))?;
    for (name, value) in entry {
        let mut new: toml_edit::Value = match strings(value) {
            Some(list) => list.collect(),
            None => value.as_str().unwrap_or_default().into(),
        };
        match ours.get_mut(name).and_then(Item::as_value_mut) {
            Some(old) if as_json(old) == *value => {}
            Some(old) => {
                *new.decor_mut() = old.decor().clone();
                *old = new;
            }
            None => drop(ours.insert(name, new.into())),
        }
    }
    Ok(())
}

fn as_json(value: &toml_edit::Value) -> Value {
    match value.as_array() {
        Some(list) => list.iter().map(toml_edit::Value::as_str).collect(),
        None => value.as_str().into(),
    }
}

fn remove_from_toml(document: &mut DocumentMut, key: &str) {
    let servers = document.get_mut(key).and_then(Item::as_table_like_mut);
    let Some(Item::Table(ours)) = servers.and_then(|servers| servers.remove(NAME)) else { return };
    // Comments above a header go with its table, though they may be about the lines before.
    let above = ours.decor().prefix().and_then(|prefix| prefix.as_str()).unwrap_or_default();
    if above.contains('#') {
        let trailing = document.trailing().as_str().unwrap_or_default();
        document.set_trailing(format!("{above}{trailing}"));
    }
}
