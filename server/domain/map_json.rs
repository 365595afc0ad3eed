//! Reads a site map's JSON within its bounds, and says in plain words what is wrong with it.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde_json::value::RawValue;
use serde_json::{Number, json};

use super::site_map::{InvalidMap, SiteMap, VERSION, invalid};

const MAX_TEXT_LENGTH: usize = 4000;
const MAX_ENTRIES: usize = 10_000;
/// No field lies deeper than this, so what does is ignored.
const MAX_DEPTH: usize = 4;

pub type Fields<'a> = BTreeMap<String, &'a RawValue>;

pub fn parse_part<'a, T: Deserialize<'a>>(json: &'a RawValue, path: &str) -> Result<T, InvalidMap> {
    // The whole file has parsed as JSON, so only a value can be at fault.
    let reason = "it holds half of a Unicode character, or a number that is too large";
    serde_json::from_str(json.get()).or_else(|_| invalid(path, reason))
}

/// Fails if `count` of `unit` is past `max`.
pub fn check_limit(count: usize, max: usize, unit: &str, path: &str) -> Result<(), InvalidMap> {
    match count <= max {
        true => Ok(()),
        false => invalid(path, format!("it has {count} {unit}, and the limit is {max}")),
    }
}

pub fn check_count(count: usize, path: &str) -> Result<(), InvalidMap> {
    check_limit(count, MAX_ENTRIES, "entries", path)
}

pub fn check_length(text: &str, path: &str) -> Result<(), InvalidMap> {
    check_limit(text.chars().count(), MAX_TEXT_LENGTH, "characters", path)
}

/// Copies JSON to `out`, checking its bounds and dropping what says nothing: nulls, which stock
/// files have for whatever is absent, and a page's elements that are `{}`. It works on the text, since a tree of
/// values can take a hundred times the memory.
fn clean(
    json: &RawValue,
    path: &mut String,
    depth: usize,
    out: &mut String,
) -> Result<(), InvalidMap> {
    let (text, path_length) = (json.get(), path.len());
    let entry = |value, step: std::fmt::Arguments, path: &mut String, out: &mut String| {
        path.push_str(&step.to_string());
        clean(value, path, depth + 1, out).inspect(|()| path.truncate(path_length))
    };
    match text.bytes().next() {
        Some(b'[') if depth < MAX_DEPTH => {
            let mut items: Vec<&RawValue> = parse_part(json, path)?;
            items.retain(|item| item.get() != "null");
            check_count(items.len(), path)?;
            out.push('[');
            let first = out.len();
            for (index, item) in items.into_iter().enumerate() {
                let start = out.len();
                out.push_str(if start == first { "" } else { "," });
                entry(item, format_args!("[{index}]"), path, out)?;
                if matches!(&out[start..], "{}" | ",{}") && path.starts_with(".pageElements.") {
                    out.truncate(start);
                }
            }
            out.push(']');
        }
        Some(b'{') if depth < MAX_DEPTH => {
            let mut fields: Fields = parse_part(json, path)?;
            fields.retain(|_, field| field.get() != "null");
            check_count(fields.len(), path)?;
            out.push('{');
            for (index, (name, field)) in fields.into_iter().enumerate() {
                check_limit(name.len(), MAX_TEXT_LENGTH, "bytes in one key", path)?;
                out.push_str(&format!("{}{}:", if index == 0 { "" } else { "," }, json!(name)));
                entry(field, format_args!(".{name}"), path, out)?;
            }
            out.push('}');
        }
        Some(b'"') => {
            check_length(&parse_part::<String>(json, path)?, path)?;
            out.push_str(text);
        }
        // JSON has one kind of number, so 12.0 is as whole as 12.
        Some(b'0'..=b'9' | b'-') => {
            out.push_str(parse_part::<Number>(json, path)?.to_string().trim_end_matches(".0"))
        }
        _ => out.push_str(text),
    }
    Ok(())
}

/// Says what a value of the wrong type should have been.
fn expected_type(error: &serde_json::Error) -> &'static str {
    let message = error.to_string();
    let expected = message.rsplit_once("expected ").map_or("", |(_, expected)| expected);
    let wordings = [
        ("a string", "it must be text, in quotation marks"),
        ("a boolean", "it must be true or false"),
        ("a sequence", "it must be a list, in [ ]"),
        ("u32", "it must be a whole number from 0 to 4294967295"),
        ("i64", "it must be a whole number"),
        ("struct KeySelector", r##"it must be an object such as {"selector": "#search"}"##),
    ];
    let found = wordings.into_iter().find(|(start, _)| expected.starts_with(start));
    found.map_or("it must be an object, in { }", |(_, wording)| wording)
}

/// Reads a map in the hub's own format.
pub fn read_map(map: &RawValue) -> Result<SiteMap, InvalidMap> {
    let mut json = String::new();
    clean(map, &mut String::new(), 0, &mut json)?;
    let fields: Fields = serde_json::from_str(&json).unwrap_or_default();
    let version = fields.get("schemaVersion").and_then(|number| number.get().parse::<u64>().ok());
    if version > Some(VERSION.into()) {
        return invalid("schemaVersion", format!("this server reads version {VERSION}"));
    }
    serde_path_to_error::deserialize(&mut serde_json::Deserializer::from_str(&json))
        .or_else(|error| invalid(&error.path().to_string(), expected_type(error.inner())))
}
