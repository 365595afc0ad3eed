//! Finds the site map in a file as people and stock FSB save it, then checks and normalises it.

use serde_json::value::RawValue;

use super::map_json::{Fields, check_limit, parse_part, read_map};
use super::site_map::*;
use super::stock_crawl;
use super::text::normalize_line;
use crate::util::decode_text;

const MAX_STORED_KIB: usize = 4 << 10;
const MAX_DESCRIPTION_LENGTH: usize = 300;
const MAX_APP_NAME_LENGTH: usize = 100;
const MAX_APP_MARK_LENGTH: usize = 200;
/// How many of a file's maps an error names.
const MAX_NAMED_MAPS: usize = 20;

fn field<'a>(object: &'a RawValue, name: &str) -> Option<&'a RawValue> {
    parse_part::<Fields>(object, "").ok()?.get(name).copied()
}

/// The map in one of stock FSB's memory records, if it has one.
fn map_in_record(record: &RawValue) -> Option<&RawValue> {
    field(field(record, "typeData")?, "sitePattern").filter(|map| field(map, "pages").is_some())
}

/// Chooses a map by its number, from 1. Only a single map needs none.
fn choose<'a>(maps: &[&'a RawValue], number: Option<usize>) -> Result<&'a RawValue, InvalidMap> {
    let number = number.or((maps.len() == 1).then_some(1));
    if let Some(map) = number.and_then(|number| maps.get(number.checked_sub(1)?)) {
        return Ok(map);
    }
    if maps.is_empty() {
        return invalid(
            "file",
            "it is a list, and none of its entries is a memory with a site map",
        );
    }
    let name = |(map, number): (&&RawValue, usize)| {
        let domain = field(map, "domain").and_then(|json| parse_part::<String>(json, "").ok());
        let domain = domain.and_then(|typed| parse_domain(&typed));
        format!("?map={number} for {}", domain.as_deref().unwrap_or("one with no domain"))
    };
    let names: Vec<_> = maps.iter().zip(1..=MAX_NAMED_MAPS).map(name).collect();
    let count = maps.len();
    invalid("file", format!("choose a map of the {count} that it holds, with {}", names.join(", ")))
}

/// Reads a memory export's map. Pages that were only linked to give way at the limit of pages, as
/// the links still name them.
fn read_stock_map(json: &RawValue) -> Result<SiteMap, InvalidMap> {
    let mut map = read_map(json)?;
    let visited = map.pages.values().filter(|page| !page.discovered).count();
    let mut room = 0..MAX_PAGES.saturating_sub(visited);
    map.pages.retain(|_, page| !page.discovered || room.next().is_some());
    Ok(map)
}

fn read_file(file: &RawValue, number: Option<usize>) -> Result<SiteMap, InvalidMap> {
    if file.get().starts_with('[') {
        let records: Vec<&RawValue> = parse_part(file, "file")?;
        let maps: Vec<_> = records.into_iter().filter_map(map_in_record).collect();
        return read_stock_map(choose(&maps, number)?);
    }
    if !file.get().starts_with('{') {
        return invalid("file", "it must hold a map, or a crawl or memories that FSB saved");
    }
    let file = choose(&[file], number)?;
    match (map_in_record(file), field(file, "pages")) {
        (Some(map), _) => read_stock_map(map),
        (None, Some(pages)) if pages.get().starts_with('[') => stock_crawl::convert(file),
        _ => read_map(file),
    }
}

impl MapApp {
    fn checked(self) -> Result<Self, InvalidMap> {
        let Self { name, mark } = self;
        check_limit(name.chars().count(), MAX_APP_NAME_LENGTH, "characters", "app.name")?;
        check_limit(mark.chars().count(), MAX_APP_MARK_LENGTH, "characters", "app.mark")?;
        let name = normalize_line(&name, MAX_APP_NAME_LENGTH);
        if name.is_empty() {
            return invalid("app.name", "it is missing");
        }
        if mark.trim().is_empty() || mark.contains(char::is_control) {
            return invalid("app.mark", "it must be one line of text, such as generator:gitea");
        }
        Ok(Self { name, mark })
    }
}

impl SiteMap {
    /// The most memory that parsing and storing a file takes, as a multiple of its length.
    pub const PARSE_FACTOR: usize = 32;

    /// Parses, checks and normalises a file: a map, or stock FSB's crawl or memory export. `number`
    /// chooses among several maps. The error names the field at fault.
    pub fn parse(bytes: &[u8], number: Option<usize>) -> Result<Self, InvalidMap> {
        let text = decode_text(bytes).or_else(|error| invalid("file", error))?;
        // Some editors end a file with a NUL or a Ctrl+Z.
        let text = text.trim_end_matches(|c: char| c.is_whitespace() || c.is_control());
        let start = text.trim_start_matches(|c: char| c.is_whitespace() || c.is_control());
        if start.is_empty() {
            return invalid("file", "it is empty");
        }
        let file = serde_json::from_str::<&RawValue>(start).or_else(|error| {
            let line = error.line() + text[..text.len() - start.len()].matches('\n').count();
            let fault = match error.is_eof() {
                true => format!("it breaks off at line {line}"),
                false => format!("line {line} has a mistake at column {}", error.column()),
            };
            invalid("file", format!("it is not JSON: {fault}"))
        })?;
        read_file(file, number)?.checked()
    }

    fn checked(self) -> Result<Self, InvalidMap> {
        let stored_kib = serde_json::to_vec(&self).map_or(0, |stored| stored.len()).div_ceil(1024);
        check_limit(stored_kib, MAX_STORED_KIB, "KiB with every entry's fields filled in", "file")?;
        let Some(domain) = parse_domain(&self.domain) else {
            return invalid("domain", "it must be a host name such as example.com");
        };
        if self.pages.is_empty() {
            return invalid("pages", "it must hold at least one page");
        }
        check_limit(self.pages.len(), MAX_PAGES, "pages", "pages")?;
        for (path, selectors) in &self.key_selectors {
            if let Some(index) = selectors.iter().position(|one| one.selector.trim().is_empty()) {
                return invalid(&format!("keySelectors.{path}[{index}].selector"), "it is missing");
            }
        }
        let length = self.description.chars().count();
        check_limit(length, MAX_DESCRIPTION_LENGTH, "characters", "description")?;
        Ok(Self {
            schema_version: VERSION,
            domain,
            app: self.app.map(MapApp::checked).transpose()?,
            category: normalize_category(&self.category),
            description: normalize_line(&self.description, MAX_DESCRIPTION_LENGTH),
            ..self
        })
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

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
            let map = SiteMap::parse(&bytes, None).unwrap();
            prop_assert_eq!(&map.pages["/"].title, &title);
            prop_assert_eq!(SiteMap::parse(&serde_json::to_vec(&map).unwrap(), None), Ok(map));
        }

        #[test]
        fn undecodable_bytes_are_refused_rather_than_replaced(byte in 0x80..=0xffu8) {
            let file = [br#"{"domain": "a.example", "pages": {"/": {"title": ""#, &[byte][..], br#""}}}"#].concat();
            prop_assert!(SiteMap::parse(&file, None).unwrap_err().reason.contains("UTF-8"));
        }

        #[test]
        fn noise_is_refused_with_a_reason(noise: Vec<u8>) {
            prop_assert!(!SiteMap::parse(&noise, None).unwrap_err().reason.is_empty());
        }
    }
}
