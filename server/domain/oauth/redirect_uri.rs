//! The addresses to which an OAuth client may have its authorization code sent.

use url::{Host, Url};

const MAX_LENGTH: usize = 1024;
/// Editors whose own scheme is not a reversed domain name. Other such schemes are refused, since
/// some run a script or open a web address.
const EDITOR_SCHEMES: [&str; 3] = ["cursor", "vscode", "vscode-insiders"];

/// An https address, an http address on loopback, or an app's own scheme (RFC 8252).
pub struct RedirectUri {
    text: String,
    url: Url,
}

impl RedirectUri {
    pub const EXPECTED: &str = "https, http on loopback, or an app's scheme such as \
        com.example.app, in at most 1024 ASCII characters, with no user name and no fragment";

    pub fn parse(text: &str) -> Option<Self> {
        let is_plain = text.len() <= MAX_LENGTH && text.bytes().all(|byte| byte.is_ascii_graphic());
        let uri = Self { url: Url::parse(text).ok().filter(|_| is_plain)?, text: text.to_owned() };
        let url = &uri.url;
        let has_safe_scheme = match url.scheme() {
            "https" => true,
            "http" => uri.is_loopback(),
            scheme => scheme.contains('.') || EDITOR_SCHEMES.contains(&scheme),
        };
        let has_user = !url.username().is_empty() || url.password().is_some();
        (has_safe_scheme && !has_user && url.fragment().is_none()).then_some(uri)
    }

    pub fn as_str(&self) -> &str {
        &self.text
    }

    pub fn url(&self) -> &Url {
        &self.url
    }

    /// Whether this registered URI admits `requested`: the same text, or on loopback any port.
    pub fn allows(&self, requested: &Self) -> bool {
        let without_port = |uri: &Self| {
            let mut url = uri.url.clone();
            url.set_port(None).map(|()| url)
        };
        self.text == requested.text
            || (self.is_loopback() && without_port(self) == without_port(requested))
    }

    /// What the owner is shown: a host in ASCII with its port, or an app's scheme.
    pub fn host(&self) -> String {
        match self.is_web() {
            true => self.url.authority().to_owned(),
            false => format!("{}:", self.url.scheme()),
        }
    }

    /// Whether the code goes to a program on the device that shows the authorization page.
    pub fn is_local(&self) -> bool {
        !self.is_web() || self.is_loopback()
    }

    fn is_web(&self) -> bool {
        matches!(self.url.scheme(), "http" | "https")
    }

    fn is_loopback(&self) -> bool {
        self.is_web()
            && self.url.host().is_some_and(|host| match host {
                Host::Domain(name) => name == "localhost",
                Host::Ipv4(ip) => ip.is_loopback(),
                Host::Ipv6(ip) => ip.is_loopback(),
            })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn uri(text: &str) -> RedirectUri {
        RedirectUri::parse(text).unwrap()
    }

    #[test]
    fn the_host_that_is_shown_is_where_the_code_goes() {
        for (text, host, is_local) in [
            ("https://Chat.example/done?x=1", "chat.example", false),
            ("https://chat.example:8443/", "chat.example:8443", false),
            ("https://evil.example\\@chat.example/", "evil.example", false),
            ("https://%D0%B0.example/", "xn--80a.example", false),
            ("http://localhost:7777/done", "localhost:7777", true),
            ("http://[::1]/done", "[::1]", true),
            ("cursor://chat.example/done", "cursor:", true),
            ("com.example.app:/done", "com.example.app:", true),
        ] {
            assert_eq!((&*uri(text).host(), uri(text).is_local()), (host, is_local), "{text}");
        }
    }

    #[test]
    fn unsafe_addresses_are_refused() {
        for text in [
            "http://chat.example/",
            "http://localhost.evil.example/",
            "https://chat.example@evil.example/",
            "https://chat.example/#done",
            "https://a.example/\nhttps://b.example/",
            "javascript:alert(1)",
            "data:text/html,x",
            "file:///etc/passwd",
            "microsoft-edge:https://evil.example/",
            "/done",
            "",
        ] {
            assert!(RedirectUri::parse(text).is_none(), "{text}");
        }
    }

    #[test]
    fn only_a_loopback_port_may_differ() {
        for (registered, requested, is_allowed) in [
            ("http://127.0.0.1/done", "http://127.0.0.1:5000/done", true),
            ("http://localhost:1/done", "http://localhost:2/done", true),
            ("http://localhost:1/done", "http://localhost:1/other", false),
            ("http://localhost/done", "http://127.0.0.1/done", false),
            ("https://a.example/done", "https://a.example:444/done", false),
            ("https://a.example/done", "https://a.example/done/", false),
            ("https://a.example/done", "https://a.example/done?next=x", false),
            ("https://a.example/done", "https://A.example/done", false),
        ] {
            assert_eq!(uri(registered).allows(&uri(requested)), is_allowed, "{requested}");
        }
    }
}
