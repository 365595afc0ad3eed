//! The site's languages: choosing one for a request, and its messages from Fluent.

use std::sync::LazyLock;

use axum::http::HeaderMap;
use axum::http::header::{ACCEPT_LANGUAGE, COOKIE};
use fluent_bundle::concurrent::FluentBundle;
use fluent_bundle::{FluentArgs, FluentResource};

use crate::http::extract::header;

pub const COOKIE_NAME: &str = "fsb-locale";

pub struct Language {
    pub code: &'static str,
    /// The language's name for itself.
    pub name: &'static str,
    thousands: &'static str,
    bundle: FluentBundle<FluentResource>,
}

/// The site's languages. The first is the default.
pub static LANGUAGES: LazyLock<[Language; 2]> = LazyLock::new(|| {
    [
        Language::new("en", "English", ",", include_str!("../../web/locales/en.ftl")),
        Language::new("es", "Español", ".", include_str!("../../web/locales/es.ftl")),
    ]
});

impl Language {
    fn new(code: &'static str, name: &'static str, thousands: &'static str, source: &str) -> Self {
        let mut bundle = FluentBundle::new_concurrent(
            code.parse::<unic_langid::LanguageIdentifier>().into_iter().collect(),
        );
        bundle.set_use_isolating(false);
        let messages = FluentResource::try_new(source.to_owned()).expect("the messages parse");
        bundle.add_resource(messages).expect("no message is repeated");
        Self { code, name, thousands, bundle }
    }

    /// Finds the language of a tag such as `es-MX`.
    pub fn from_tag(tag: &str) -> Option<&'static Self> {
        let code = tag.trim().split(['-', '_']).next()?;
        LANGUAGES.iter().find(|language| language.code.eq_ignore_ascii_case(code))
    }

    /// Chooses a request's language: by its cookie, else by `Accept-Language`.
    pub fn negotiate(headers: &HeaderMap) -> &'static Self {
        let cookies = header(headers, COOKIE).unwrap_or_default();
        let mut cookies = cookies.split(';').filter_map(|one| one.split_once('='));
        let cookie = cookies.find(|(name, _)| name.trim() == COOKIE_NAME);
        let chosen = cookie.and_then(|(_, tag)| Self::from_tag(tag));
        let parse_entry = |entry: &str| {
            let (tag, weight) = entry.split_once(';').unwrap_or((entry, "q=1"));
            let weight: f32 = weight.trim().trim_start_matches(['q', 'Q', '=']).parse().ok()?;
            Some((weight, Self::from_tag(tag)?)).filter(|_| weight > 0.0)
        };
        // Reversed, as the last of equals is the greatest.
        let accepted = header(headers, ACCEPT_LANGUAGE).unwrap_or_default().rsplit(',');
        let best = accepted.filter_map(parse_entry).max_by(|a, b| a.0.total_cmp(&b.0));
        chosen.or(best.map(|(_, language)| language)).unwrap_or(&LANGUAGES[0])
    }

    /// Formats a message. Messages are HTML, so text among `arguments` must be escaped.
    pub fn message(&self, key: &str, arguments: &FluentArgs) -> Option<String> {
        let pattern = self.bundle.get_message(key)?.value()?;
        Some(self.bundle.format_pattern(pattern, Some(arguments), &mut Vec::new()).into_owned())
    }

    pub fn number(&self, number: i64) -> String {
        let digits = number.to_string();
        let groups = digits.as_bytes().rchunks(3).rev().map(String::from_utf8_lossy);
        groups.collect::<Vec<_>>().join(self.thousands)
    }
}
