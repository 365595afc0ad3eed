//! Checks the wire format against the samples that `tests/unit/golden.test.ts` also uses.

use serde_json::{Value, json};

use super::header::{self, Header};
use super::notice::{self, Command, Notice, Watcher};
use super::{Dialect, Frame};
use crate::domain::{Browser, BrowserId, GrantId, Scope, TenantId, Timestamp};

fn golden(name: &str) -> Value {
    let path = format!("{}/tests/fixtures/golden/{name}", env!("CARGO_MANIFEST_DIR"));
    serde_json::from_slice(&std::fs::read(path).unwrap()).unwrap()
}

#[test]
fn frame_headers_match_their_samples() {
    let samples = golden("frame-headers.json");
    let bytes_of = |sample: &Value| hex::decode(sample["hex"].as_str().unwrap()).unwrap();
    for sample in samples["valid"].as_array().unwrap() {
        let bytes = bytes_of(sample);
        let Header { kind, sequence, peer } = Header::parse(&bytes).unwrap();
        let part = header::fragment(&bytes).unwrap();
        let fields = json!({
            "kind": format!("{kind:?}"), "sequence": sequence, "peer": peer,
            "deflated": part.is_deflated, "more": !part.is_last, "body": hex::encode(part.body),
        });
        assert_eq!(fields, sample["fields"]);
        assert_eq!(
            header::set_sender(header::set_sender(bytes.clone().into(), !peer), peer),
            bytes
        );
    }
    assert_eq!(header::set_sender(header::control(b"{}").1, 7), bytes_of(&samples["valid"][0]));
    for sample in samples["invalid"].as_array().unwrap() {
        assert_eq!(Header::parse(&bytes_of(sample)), None, "{sample}");
    }
}

/// Encodes the notices. It does not compile unless every variant is among them.
macro_rules! every_notice {
    ($($variant:ident $fields:tt,)*) => {{
        #[allow(unreachable_patterns)]
        let _ = |notice| match notice { $(Notice::$variant { .. } => ()),* };
        vec![$(Notice::$variant $fields.frame()),*]
    }};
}

#[test]
fn notices_match_their_samples() {
    let (id, tenant, name) = (BrowserId("b1".into()), TenantId::random(), "Laptop".into());
    let (created_at, expires_at, suspended_at) = (Timestamp(0), None, None);
    let browser = &Browser { id, tenant, name, created_at, expires_at, suspended_at };
    let (media_origins, grant) =
        (&["http://nas.example:8096".parse().unwrap()], GrantId("g1".into()));
    let (name, dialect, payload) = ("Phone", Dialect::Native, serde_json::from_str("{}").unwrap());
    let peer = |peer, grant_id, scope| {
        vec![Watcher { peer, grant_id, name, scope, dialect, encrypts: false }]
    };
    let mut frames = every_notice! {
        Welcome { peer: 2, scope: Scope::View, browser, media_origins },
        Status { online: true, dialect: Some(dialect) },
        Status { online: false, dialect: None },
        Watchers { watchers: peer(2, None, Scope::Control), agents: Vec::new() },
        Watchers { watchers: Vec::new(), agents: peer(3, Some(&grant), Scope::Agent) },
        Keyframe { dialect: Dialect::Stock },
        Command { peer: 2, message: Command { kind: "dash:request-status", payload } },
        Error { code: "forbidden", message: "This device may watch, but not control." },
        StreamStart { trigger: "relay" },
    };
    frames.push(notice::pong(Timestamp(1_700_000_000_000)));
    let parse = |frame: &Frame| serde_json::from_slice::<Value>(frame.bytes()).unwrap();
    assert_eq!(frames.iter().map(parse).collect::<Value>(), golden("notices.json"));
}
