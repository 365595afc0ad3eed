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
    /// In itself.
    pub name: &'static str,
    thousands: &'static str,
    bundle: FluentBundle<FluentResource>,
}

/// The first is the default.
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

    /// From a tag such as `es-MX`.
    pub fn named(tag: &str) -> Option<&'static Self> {
        let code = tag.trim().split(['-', '_']).next()?;
        LANGUAGES.iter().find(|language| language.code.eq_ignore_ascii_case(code))
    }

    /// By the cookie, else by `Accept-Language`.
    pub fn wanted(headers: &HeaderMap) -> &'static Self {
        let mut cookies = header(headers, COOKIE)
            .unwrap_or_default()
            .split(';')
            .filter_map(|one| one.split_once('='));
        let chosen = cookies
            .find(|(name, _)| name.trim() == COOKIE_NAME)
            .and_then(|(_, tag)| Self::named(tag));
        let weighed = |entry: &str| {
            let (tag, weight) = entry.split_once(';').unwrap_or((entry, "q=1"));
            let weight: f32 = weight.trim().trim_start_matches(['q', 'Q', '=']).parse().ok()?;
            Some((weight, Self::named(tag)?)).filter(|_| weight > 0.0)
        };
        // Reversed, as the last of equals is the greatest.
        let accepted =
            header(headers, ACCEPT_LANGUAGE).unwrap_or_default().rsplit(',').filter_map(weighed);
        chosen
            .or(accepted.max_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, language)| language))
            .unwrap_or(&LANGUAGES[0])
    }

    /// Messages are HTML, so text among `arguments` must be escaped.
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
