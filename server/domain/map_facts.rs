//! What is derived from a site map: its search words, and how two revisions differ.

use std::borrow::Cow;
use std::collections::{BTreeSet, HashSet};

use serde::Serialize;
use utoipa::ToSchema;

use super::site_map::{Form, SiteMap};
use super::text::tokenize;

/// The search words kept for a map, most important first.
const MAX_WORDS: usize = 400;

/// Converts a Punycode domain to Unicode.
pub fn unicode_domain(domain: &str) -> String {
    url::quirks::domain_to_unicode(domain)
}

/// One statement of a map, as a line of text.
#[derive(Serialize, ToSchema)]
pub struct MapFact {
    /// `about`, `page`, `link`, `form`, `selector`, `workflow` or `tip`.
    pub kind: &'static str,
    pub text: String,
}

#[derive(Default, Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct MapChanges {
    pub added: Vec<MapFact>,
    /// Always empty, since an author may have removed something private.
    pub removed: Vec<MapFact>,
    pub removed_count: usize,
    /// How many more additions there are than fit in the list.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    pub omitted: Option<usize>,
}

/// A fact that borrows its page's path, which thousands of selectors may share.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Fact<'a> {
    kind: &'static str,
    path: Option<&'a str>,
    text: Cow<'a, str>,
}

impl<'a> Fact<'a> {
    fn new(kind: &'static str, text: impl Into<Cow<'a, str>>) -> Self {
        Self { kind, path: None, text: text.into() }
    }

    fn to_line(&self) -> MapFact {
        let text = self.path.map_or(self.text.to_string(), |path| format!("{path} {}", self.text));
        MapFact { kind: self.kind, text }
    }
}

impl SiteMap {
    /// The map's facts but for its selectors, the most important first.
    fn descriptive_facts(&self) -> impl Iterator<Item = Fact<'_>> {
        let about = [&self.category, &self.description, &self.navigation_strategy];
        let pages = self.pages.iter().map(|(path, page)| {
            let purpose = self.page_purposes.get(path).map_or("", String::as_str);
            Fact::new("page", format!("{path} {} {purpose}", page.title).trim().to_owned())
        });
        let navigation = self
            .navigation
            .iter()
            .map(|to| Fact::new("link", format!("{} → {}", to.label, to.path)));
        let forms = self.forms.iter().map(|Form { page, fields, action }| {
            Fact::new("form", format!("{page} ({}) → {action}", fields.join(", ")))
        });
        let links = (self.page_links.iter())
            .map(|link| Fact::new("link", format!("{} {} → {}", link.from, link.label, link.to)));
        let app = self.app.iter().map(|app| &app.name);
        (app.chain(about).map(|text| Fact::new("about", text)))
            .chain(self.workflows.iter().map(|text| Fact::new("workflow", text)))
            .chain(self.tips.iter().map(|text| Fact::new("tip", text)))
            .chain(pages.chain(navigation).chain(forms).chain(links))
            .filter(|fact| !fact.text.is_empty())
    }

    fn selector_facts(&self) -> impl Iterator<Item = Fact<'_>> {
        self.key_selectors.iter().flat_map(|(path, selectors)| {
            selectors
                .iter()
                .map(|one| Fact { path: Some(path), ..Fact::new("selector", &one.selector) })
        })
    }

    /// The distinct words by which a search finds this map.
    pub fn words(&self) -> Vec<String> {
        let names = [self.domain.clone(), unicode_domain(&self.domain)].map(Cow::Owned);
        let texts = names.into_iter().chain(self.descriptive_facts().map(|fact| fact.text));
        let mut seen = HashSet::new();
        let all = texts.flat_map(|text| tokenize(&text));
        all.filter(|word| seen.insert(word.clone())).take(MAX_WORDS).collect()
    }

    pub fn selector_count(&self) -> usize {
        self.key_selectors.values().map(Vec::len).sum()
    }

    /// Whether both have the same selectors, so that a check of one holds for the other.
    pub fn has_selectors_of(&self, other: &Self) -> bool {
        BTreeSet::from_iter(self.selector_facts()) == BTreeSet::from_iter(other.selector_facts())
    }

    /// Lists what was added, up to about `max_bytes`, and counts what was removed.
    pub fn changes_since(&self, previous: &Self, max_bytes: usize) -> MapChanges {
        let [now, before] = [self, previous]
            .map(|map| BTreeSet::from_iter(map.descriptive_facts().chain(map.selector_facts())));
        let (mut facts, mut added, mut bytes) = (now.difference(&before), Vec::new(), 0);
        while bytes < max_bytes
            && let Some(line) = facts.next().map(Fact::to_line)
        {
            bytes += line.text.len() + size_of::<MapFact>();
            added.push(line);
        }
        MapChanges {
            added,
            removed: Vec::new(),
            removed_count: before.difference(&now).count(),
            omitted: Some(facts.count()).filter(|count| *count > 0),
        }
    }
}
