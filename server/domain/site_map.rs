//! The site map format, and reading it as people and other tools really save it.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use serde_json::{Number, json};
use url::{Host, Url};
use utoipa::ToSchema;

use super::text::normalize_line;
use crate::util::decode_text;

const VERSION: u32 = 1;
const MAX_TEXT_LENGTH: usize = 4000;
const MAX_ENTRIES: usize = 10_000;
/// No field lies deeper than this, so what does is ignored.
const MAX_DEPTH: usize = 4;
const MAX_STORED_BYTES: usize = 4 << 20;
const MAX_PAGES: usize = 1000;
const MAX_DOMAIN_LENGTH: usize = 253;
const MAX_CATEGORY_LENGTH: usize = 40;
const MAX_DESCRIPTION_LENGTH: usize = 300;

/// A site's pages and how to work them. Readers ignore keys that they do not know.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase", default)]
pub struct SiteMap {
    /// 1. A file without it is read as version 1.
    pub schema_version: u32,
    /// A host name. It is stored in lower case, as Punycode, and without `www.`.
    #[schema(required = true)]
    pub domain: String,
    pub category: String,
    pub description: String,
    /// By path.
    pub pages: BTreeMap<String, Page>,
    pub navigation: Vec<NavigationItem>,
    pub page_links: Vec<PageLink>,
    pub forms: Vec<Form>,
    /// By path.
    pub key_selectors: BTreeMap<String, Vec<KeySelector>>,
    pub workflows: Vec<String>,
    pub tips: Vec<String>,
    pub page_purposes: BTreeMap<String, String>,
    pub page_elements: BTreeMap<String, Vec<PageElement>>,
    pub selector_preferences: BTreeMap<String, String>,
    pub navigation_strategy: String,
    pub source: String,
    pub refined: bool,
    /// Milliseconds since 1970.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    pub crawled_at: Option<i64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    pub refined_at: Option<i64>,
}

/// Defines the structs inside a map, in which every field is optional.
macro_rules! map_parts {
    ($($name:ident { $($field:ident: $kind:ty),* })*) => {$(
        #[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
        #[serde(rename_all = "camelCase", default)]
        pub struct $name { $(pub $field: $kind),* }
    )*};
}

map_parts! {
    Page { title: String, element_count: u32, form_count: u32, link_count: u32, depth: Option<u32>, discovered: bool }
    NavigationItem { label: String, path: String }
    PageLink { from: String, to: String, label: String }
    Form { page: String, fields: Vec<String>, action: String }
    KeySelector { selector: String, element_type: String, purpose: String, reliability: String }
    PageElement { r#type: String, text: String, selector: String, id: String, input_type: String }
}

#[derive(Debug, PartialEq, thiserror::Error)]
#[error("{field}: {reason}")]
pub struct InvalidMap {
    pub field: String,
    pub reason: String,
}

fn invalid<T>(field: &str, reason: impl ToString) -> Result<T, InvalidMap> {
    Err(InvalidMap { field: field.trim_start_matches('.').to_owned(), reason: reason.to_string() })
}

/// Extracts the host from a name or a URL as typed: in lower case and Punycode, without `www.`.
pub fn parse_domain(typed: &str) -> Option<String> {
    let typed = typed.trim_matches(|c: char| c.is_whitespace() || c == '\u{feff}');
    let scheme = if typed.contains("://") { "" } else { "http://" };
    let url = Url::parse(&format!("{scheme}{typed}")).ok()?;
    let host = url.host().filter(|host| !matches!(host, Host::Ipv6(_)))?.to_string();
    let mut host = host.trim_end_matches('.');
    while let Some(rest) = host.strip_prefix("www.").filter(|rest| rest.contains('.')) {
        host = rest;
    }
    let is_label = |label: &str| {
        !label.is_empty() && label.bytes().all(|b| b.is_ascii_alphanumeric() || b"-_".contains(&b))
    };
    let is_web = matches!(url.scheme(), "http" | "https") && url.username().is_empty();
    (is_web && host.len() <= MAX_DOMAIN_LENGTH && host.split('.').all(is_label))
        .then(|| host.to_owned())
}

pub fn normalize_category(typed: &str) -> String {
    normalize_line(&typed.to_lowercase(), MAX_CATEGORY_LENGTH)
}

type Fields<'a> = BTreeMap<String, &'a RawValue>;

fn parse_part<'a, T: Deserialize<'a>>(json: &'a RawValue, path: &str) -> Result<T, InvalidMap> {
    serde_json::from_str(json.get()).or_else(|why| invalid(path, format!("it is not JSON: {why}")))
}

fn check_count(count: usize, path: &str) -> Result<(), InvalidMap> {
    match count {
        0..=MAX_ENTRIES => Ok(()),
        _ => invalid(path, format!("it has more than {MAX_ENTRIES} entries")),
    }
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
                if name.len() > MAX_TEXT_LENGTH {
                    return invalid(path, format!("a key is longer than {MAX_TEXT_LENGTH} bytes"));
                }
                out.push_str(&format!("{}{}:", if index == 0 { "" } else { "," }, json!(name)));
                entry(field, format_args!(".{name}"), path, out)?;
            }
            out.push('}');
        }
        Some(b'"') if parse_part::<String>(json, path)?.chars().count() > MAX_TEXT_LENGTH => {
            return invalid(path, format!("it is longer than {MAX_TEXT_LENGTH} characters"));
        }
        // JSON has one kind of number, so 12.0 is as whole as 12.
        Some(b'0'..=b'9' | b'-') => {
            out.push_str(parse_part::<Number>(json, path)?.to_string().trim_end_matches(".0"))
        }
        _ => out.push_str(text),
    }
    Ok(())
}

/// Finds the map in a file's JSON. Stock FSB exports a crawled map inside a memory record.
fn find_map(file: &RawValue) -> &RawValue {
    let object = |json, name| {
        let fields: Fields = parse_part(json, "").ok()?;
        fields.get(name).copied().filter(|field| field.get().starts_with('{'))
    };
    object(file, "typeData").and_then(|data| object(data, "sitePattern")).unwrap_or(file)
}

impl SiteMap {
    /// The most memory that parsing and storing a file takes, as a multiple of its length.
    pub const PARSE_FACTOR: usize = 32;

    /// Parses, checks and normalises a file. The error names the field at fault.
    pub fn parse(bytes: &[u8]) -> Result<Self, InvalidMap> {
        let text = decode_text(bytes).or_else(|error| invalid("file", error))?;
        // Some editors end a file with a NUL or a Ctrl+Z.
        let text = text.trim_matches(|c: char| c.is_whitespace() || c.is_control());
        if text.is_empty() {
            return invalid("file", "it is empty");
        }
        let file = match serde_json::from_str::<&RawValue>(text) {
            Ok(file) if file.get().starts_with('{') => file,
            Ok(_) => return invalid("file", "it must hold one JSON object"),
            Err(error) => return invalid("file", format!("it is not JSON: {error}")),
        };
        let mut json = String::new();
        clean(find_map(file), &mut String::new(), 0, &mut json)?;
        let fields: Fields = serde_json::from_str(&json).unwrap_or_default();
        let version =
            fields.get("schemaVersion").and_then(|number| number.get().parse::<u64>().ok());
        if version > Some(VERSION.into()) {
            return invalid("schemaVersion", format!("this server reads version {VERSION}"));
        }
        let map: Self =
            serde_path_to_error::deserialize(&mut serde_json::Deserializer::from_str(&json))
                .or_else(|error| {
                    // The position is one in the cleaned text, which nobody has.
                    let reason = error.inner().to_string();
                    invalid(
                        &error.path().to_string(),
                        reason.rsplit_once(" at line ").map_or(&*reason, |it| it.0),
                    )
                })?;
        if serde_json::to_vec(&map).map_or(0, |stored| stored.len()) > MAX_STORED_BYTES {
            let mib = MAX_STORED_BYTES >> 20;
            return invalid(
                "file",
                format!("with every entry's fields filled in, it passes {mib} MiB"),
            );
        }
        let Some(domain) = parse_domain(&map.domain) else {
            return invalid("domain", "it must be a host name such as example.com");
        };
        if map.pages.is_empty() || map.pages.len() > MAX_PAGES {
            return invalid("pages", format!("it must hold 1 to {MAX_PAGES} pages"));
        }
        for (path, selectors) in &map.key_selectors {
            if let Some(index) = selectors.iter().position(|one| one.selector.trim().is_empty()) {
                return invalid(&format!("keySelectors.{path}[{index}].selector"), "it is missing");
            }
        }
        if map.description.chars().count() > MAX_DESCRIPTION_LENGTH {
            let reason = format!("it is longer than {MAX_DESCRIPTION_LENGTH} characters");
            return invalid("description", reason);
        }
        Ok(Self {
            schema_version: VERSION,
            domain,
            category: normalize_category(&map.category),
            description: normalize_line(&map.description, MAX_DESCRIPTION_LENGTH),
            ..map
        })
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn a_domain_is_read_however_it_is_written() {
        for typed in [
            "bücher.example",
            " HTTPS://WWW.BÜCHER.example:8443/a?b ",
            "www.xn--bcher-kva.example.",
        ] {
            assert_eq!(parse_domain(typed).as_deref(), Some("xn--bcher-kva.example"), "{typed}");
        }
        assert_eq!(parse_domain("www.com").as_deref(), Some("www.com"));
        for typed in
            ["", "a b", "<b>.example", "ftp://a.example", "me@a.example", "a..b", "*.a.example"]
        {
            assert_eq!(parse_domain(typed), None, "{typed}");
        }
    }

    proptest! {
        #![proptest_config(crate::util::seeded())]

        #[test]
        fn every_encoding_gives_the_same_map(title in ".{0,30}", has_bom: bool, encoding in 0..3) {
            let has_bom = has_bom || encoding > 0;
            let json = serde_json::json!({ "domain": "a.example", "pages": { "/": { "title": title } } });
            let text = format!("{}{json:#}\n", if has_bom { "\u{feff}" } else { "" }).replace('\n', "\r\n");
            let bytes: Vec<u8> = match encoding {
                0 => text.into_bytes(),
                1 => text.encode_utf16().flat_map(u16::to_le_bytes).collect(),
                _ => text.encode_utf16().flat_map(u16::to_be_bytes).collect(),
            };
            let map = SiteMap::parse(&bytes).unwrap();
            prop_assert_eq!(&map.pages["/"].title, &title);
            prop_assert_eq!(SiteMap::parse(&serde_json::to_vec(&map).unwrap()), Ok(map));
        }

        #[test]
        fn undecodable_bytes_are_refused_rather_than_replaced(byte in 0x80..=0xffu8) {
            let file = [br#"{"domain": "a.example", "pages": {"/": {"title": ""#, &[byte][..], br#""}}}"#].concat();
            prop_assert!(SiteMap::parse(&file).unwrap_err().reason.contains("UTF-8"));
        }

        #[test]
        fn noise_is_refused_with_a_reason(noise: Vec<u8>) {
            prop_assert!(!SiteMap::parse(&noise).unwrap_err().reason.is_empty());
        }
    }
}
