//! The site map format, and its rules for domains and categories.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use url::{Host, Url};
use utoipa::ToSchema;

use super::text::normalize_line;

pub(super) const VERSION: u32 = 1;
pub(super) const MAX_PAGES: usize = 1000;
const MAX_DOMAIN_LENGTH: usize = 253;
const MAX_CATEGORY_LENGTH: usize = 40;

/// A site's pages and how to work them. Readers ignore keys that they do not know.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase", default)]
pub struct SiteMap {
    /// 1. A file without it is read as version 1.
    pub schema_version: u32,
    /// A host name. It is stored in lower case, as Punycode, and without `www.`.
    #[schema(required = true)]
    pub domain: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    pub app: Option<MapApp>,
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

/// The app that a map describes, so that it serves every installation. Such a map's domain is made
/// up, as `NAME.app.invalid`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(default)]
pub struct MapApp {
    #[schema(required = true)]
    pub name: String,
    /// What the app's pages are recognised by, such as `generator:gitea`. It is compared exactly.
    #[schema(required = true)]
    pub mark: String,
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

pub(super) fn invalid<T>(field: &str, reason: impl ToString) -> Result<T, InvalidMap> {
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

#[cfg(test)]
mod tests {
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
}
