//! Converts a crawl that stock FSB saved, `fsb-research-….json`, into a site map.

use std::collections::HashSet;

use serde_json::value::RawValue;
use url::Url;

use super::map_json::{Fields, check_count, check_length, parse_part};
use super::site_map::*;

/// The most memory that the map's entries may take, as a multiple of the file's length. Each link
/// and form repeats its page's path, so a small file could otherwise make a huge map.
const ENTRY_FACTOR: usize = 8;
/// Stock FSB adds this attribute to a page itself, so no selector with it matches elsewhere.
const STOCK_ATTRIBUTE: &str = "data-fsb-id";

/// An object in the file, with its position for error messages.
struct Object<'a> {
    fields: Fields<'a>,
    path: String,
}

/// Reads a string. Anything else is blank: a form's `action` is saved as `{}` if a field has that name.
fn text(json: &RawValue, path: &str) -> Result<String, InvalidMap> {
    let text = if json.get().starts_with('"') { parse_part(json, path)? } else { String::new() };
    check_length(text.trim(), path).map(|()| text.trim().to_owned())
}

impl<'a> Object<'a> {
    fn parse(json: &'a RawValue, path: String) -> Result<Self, InvalidMap> {
        match json.get().starts_with('{') {
            true => Ok(Self { fields: parse_part(json, &path)?, path }),
            false => invalid(&path, "it must be an object, in { }"),
        }
    }

    fn path_of(&self, name: &str) -> String {
        format!("{}.{name}", self.path)
    }

    fn text(&self, name: &str) -> Result<String, InvalidMap> {
        self.fields.get(name).map_or(Ok(String::new()), |json| text(json, &self.path_of(name)))
    }

    fn number(&self, name: &str) -> Result<Option<f64>, InvalidMap> {
        let json = self.fields.get(name).map_or("null", |json| json.get());
        serde_json::from_str(json).or_else(|_| invalid(&self.path_of(name), "it must be a number"))
    }

    fn list(&self, name: &str) -> Result<Vec<&'a RawValue>, InvalidMap> {
        let path = self.path_of(name);
        let mut items: Vec<&RawValue> = match self.fields.get(name).copied() {
            Some(json) if json.get().starts_with('[') => parse_part(json, &path)?,
            Some(json) if json.get() != "null" => {
                return invalid(&path, "it must be a list, in [ ]");
            }
            _ => Vec::new(),
        };
        items.retain(|item| item.get() != "null");
        check_count(items.len(), &path).map(|()| items)
    }

    /// Calls `visit` with each object of a list, and returns their number.
    fn each(
        &self,
        name: &str,
        mut visit: impl FnMut(Self) -> Result<(), InvalidMap>,
    ) -> Result<u32, InvalidMap> {
        let items = self.list(name)?;
        for (index, item) in items.iter().enumerate() {
            visit(Self::parse(item, format!("{}[{index}]", self.path_of(name)))?)?;
        }
        Ok(items.len() as u32)
    }

    /// The path that a field links to. `None` if it is blank or leaves the page's site. A link too
    /// long to keep has its length in its query, which is dropped.
    fn target(&self, name: &str, page: &Url) -> Option<String> {
        let link: String = parse_part(self.fields.get(name)?, "").ok()?;
        let url = page.join(&link).ok().filter(|url| url.host() == page.host())?;
        (!link.is_empty()).then(|| url.path().to_owned())
    }
}

struct Converter {
    map: SiteMap,
    /// The bytes that further entries may take.
    room: usize,
    menu_paths: HashSet<String>,
}

impl Converter {
    /// Counts an entry, and the paths in it, against the room that is left.
    fn charge<T>(&mut self, paths: &[&str]) -> Result<(), InvalidMap> {
        paths.iter().try_for_each(|path| check_length(path, "pages"))?;
        let bytes = size_of::<T>() + paths.iter().map(|path| path.len()).sum::<usize>();
        let Some(room) = self.room.checked_sub(bytes) else {
            let reason = format!("its map would be over {ENTRY_FACTOR} times as large as the file");
            return invalid("file", reason);
        };
        self.room = room;
        Ok(())
    }

    fn add_page(&mut self, page: &Object) -> Result<(), InvalidMap> {
        let url = Url::parse(&page.text("url")?).ok().filter(Url::has_host);
        let Some(url) = url else {
            let reason = "it must be an address such as https://example.com/";
            return invalid(&page.path_of("url"), reason);
        };
        let path = url.path();
        // The start page is often visited twice, with and without its final slash.
        if self.map.pages.contains_key(path) {
            return self.add_links(page, &url).map(drop);
        }
        self.charge::<Page>(&[path, path, path])?;
        let entry = Page {
            title: page.text("title")?,
            depth: page.number("depth")?.map(|depth| depth as u32),
            link_count: self.add_links(page, &url)?,
            form_count: page.each("forms", |form| self.add_form(&form, &url))?,
            element_count: page.each("interactiveElements", |one| self.add_element(&one, path))?,
            discovered: false,
        };
        page.each("keySelectors", |one| self.add_selector(&one, path))?;
        self.map.pages.insert(path.to_owned(), entry);
        Ok(())
    }

    /// Adds a page's menus and links, and returns the number of its links.
    fn add_links(&mut self, page: &Object, url: &Url) -> Result<u32, InvalidMap> {
        page.each("navigation", |menu| {
            self.add_menu_item(&menu, url)?;
            menu.each("items", |item| self.add_menu_item(&item, url)).map(drop)
        })?;
        let from = url.path();
        page.each("internalLinks", |link| {
            let Some(to) = link.target("url", url).filter(|to| to != from) else { return Ok(()) };
            self.charge::<PageLink>(&[from, &to])?;
            let link = PageLink { from: from.to_owned(), to, label: link.text("text")? };
            self.map.page_links.push(link);
            Ok(())
        })
    }

    fn add_menu_item(&mut self, item: &Object, url: &Url) -> Result<(), InvalidMap> {
        let label = item.text("text")?;
        if let Some(path) = item.target("href", url).filter(|_| !label.is_empty())
            && self.menu_paths.insert(path.clone())
        {
            self.charge::<NavigationItem>(&[&path, &path])?;
            self.map.navigation.push(NavigationItem { label, path });
        }
        Ok(())
    }

    fn add_form(&mut self, form: &Object, url: &Url) -> Result<(), InvalidMap> {
        let (mut fields, position) = (Vec::new(), form.path_of("fields"));
        for json in [form.list("fields")?, form.list("inputs")?].into_iter().flatten() {
            let names = match Object::parse(json, position.clone()) {
                Ok(field) => vec![field.text("name")?, field.text("id")?, field.text("type")?],
                Err(_) => vec![text(json, &position)?],
            };
            self.charge::<String>(&[])?;
            fields.extend(names.into_iter().find(|name| !name.is_empty()));
        }
        check_count(fields.len(), &position)?;
        let action = form.target("action", url).unwrap_or_default();
        self.charge::<Form>(&[url.path(), &action])?;
        self.map.forms.push(Form { page: url.path().to_owned(), fields, action });
        Ok(())
    }

    fn add_element(&mut self, element: &Object, path: &str) -> Result<(), InvalidMap> {
        let mut selector = String::new();
        for json in element.list("selectors")?.into_iter().rev() {
            let candidate = text(json, &element.path_of("selectors"))?;
            if !candidate.is_empty() && !candidate.contains(STOCK_ATTRIBUTE) {
                selector = candidate;
            }
        }
        let attributes = element.fields.get("attributes");
        let attributes =
            attributes.and_then(|json| Object::parse(json, element.path_of("attributes")).ok());
        let entry = PageElement {
            r#type: element.text("type")?.to_lowercase(),
            text: element.text("text")?,
            selector,
            id: element.text("id")?,
            input_type: attributes.map_or(Ok(String::new()), |all| all.text("type"))?,
        };
        self.charge::<PageElement>(&[])?;
        self.map.page_elements.entry(path.to_owned()).or_default().push(entry);
        Ok(())
    }

    fn add_selector(&mut self, one: &Object, path: &str) -> Result<(), InvalidMap> {
        let entry = KeySelector {
            selector: one.text("selector")?,
            element_type: one.text("elementType")?,
            purpose: one.text("purpose")?,
            reliability: one.text("reliability")?,
        };
        self.charge::<KeySelector>(&[])?;
        self.map.key_selectors.entry(path.to_owned()).or_default().push(entry);
        Ok(())
    }

    /// Removes repeated links, and adds the pages that were linked to but not visited.
    fn finish(mut self) -> Result<SiteMap, InvalidMap> {
        let mut links = std::mem::take(&mut self.map.page_links);
        links.sort_by(|a, b| (&a.from, &a.to).cmp(&(&b.from, &b.to)));
        links.dedup_by(|a, b| (&a.from, &a.to) == (&b.from, &b.to));
        for PageLink { to, label, .. } in &links {
            if self.map.pages.len() < MAX_PAGES && !self.map.pages.contains_key(to) {
                self.charge::<Page>(&[to])?;
                let page = Page { title: label.clone(), discovered: true, ..Page::default() };
                self.map.pages.insert(to.clone(), page);
            }
        }
        check_count(links.len(), "pageLinks")?;
        check_count(self.map.navigation.len(), "navigation")?;
        check_count(self.map.forms.len(), "forms")?;
        Ok(SiteMap { page_links: links, ..self.map })
    }
}

/// Converts a crawl. It leaves out query strings, the pages' text, and links to other sites.
pub fn convert(json: &RawValue) -> Result<SiteMap, InvalidMap> {
    let crawl = Object::parse(json, String::new())?;
    let map = SiteMap {
        domain: crawl.text("domain")?,
        source: "recon".to_owned(),
        crawled_at: crawl.number("startTime")?.map(|time| time as i64),
        ..SiteMap::default()
    };
    let room = json.get().len() * ENTRY_FACTOR;
    let mut converter = Converter { map, room, menu_paths: HashSet::new() };
    crawl.each("pages", |page| converter.add_page(&page))?;
    converter.finish()
}
