//! What is derived from a site map: its search words, and how two revisions differ.

use std::collections::{BTreeSet, HashSet};

use serde::Serialize;
use utoipa::ToSchema;

use super::secret::Digest;
use super::site_map::SiteMap;
use super::text::tokenize;

/// The search words kept for a map, most important first.
const MAX_WORDS: usize = 400;

/// Converts a Punycode domain to Unicode.
pub fn unicode_domain(domain: &str) -> String {
    url::quirks::domain_to_unicode(domain)
}

/// One statement of a map, as a line of text.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, ToSchema)]
pub struct MapFact {
    /// `about`, `page`, `link`, `form`, `selector`, `workflow` or `tip`.
    pub kind: &'static str,
    pub text: String,
}

#[derive(Default, Serialize, ToSchema)]
pub struct MapChanges {
    pub added: Vec<MapFact>,
    pub removed: Vec<MapFact>,
}

impl SiteMap {
    /// Flattens the map into facts, the most important first.
    fn facts(&self) -> Vec<MapFact> {
        let mut facts = Vec::new();
        let mut add = |kind, text: String| facts.push(MapFact { kind, text });
        for text in [&self.category, &self.description, &self.navigation_strategy] {
            add("about", text.clone());
        }
        self.workflows.iter().for_each(|text| add("workflow", text.clone()));
        self.tips.iter().for_each(|text| add("tip", text.clone()));
        for (path, page) in &self.pages {
            let purpose = self.page_purposes.get(path).map_or("", String::as_str);
            add("page", format!("{path} {} {purpose}", page.title).trim().to_owned());
        }
        self.navigation.iter().for_each(|to| add("link", format!("{} → {}", to.label, to.path)));
        for form in &self.forms {
            add("form", format!("{} ({}) → {}", form.page, form.fields.join(", "), form.action));
        }
        for link in &self.page_links {
            add("link", format!("{} {} → {}", link.from, link.label, link.to));
        }
        for (path, selectors) in &self.key_selectors {
            selectors.iter().for_each(|one| add("selector", format!("{path} {}", one.selector)));
        }
        facts.retain(|fact| !fact.text.is_empty());
        facts
    }

    /// The distinct words by which a search finds this map.
    pub fn words(&self) -> Vec<String> {
        let facts = self.facts().into_iter().filter(|fact| fact.kind != "selector");
        let texts = [self.domain.clone(), unicode_domain(&self.domain)].into_iter();
        let all = texts.chain(facts.map(|fact| fact.text)).flat_map(|text| tokenize(&text));
        let mut seen = HashSet::new();
        all.filter(|word| seen.insert(word.clone())).take(MAX_WORDS).collect()
    }

    pub fn selector_count(&self) -> usize {
        self.key_selectors.values().map(Vec::len).sum()
    }

    /// A hash of the map's selectors. Checks of a map last for as long as it stays the same.
    pub fn selector_digest(&self) -> Digest {
        let selectors = self.facts().into_iter().filter(|fact| fact.kind == "selector");
        Digest::of(&format!("{:?}", selectors.map(|fact| fact.text).collect::<BTreeSet<_>>()))
    }

    pub fn changes_since(&self, previous: &Self) -> MapChanges {
        let [now, before] = [self, previous].map(|map| BTreeSet::from_iter(map.facts()));
        MapChanges {
            added: now.difference(&before).cloned().collect(),
            removed: before.difference(&now).cloned().collect(),
        }
    }
}
