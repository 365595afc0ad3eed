//! Every route in the OpenAPI document and every kind of command, tried with every kind of credential.

use serde_json::{Value, json};

use crate::support::Client::*;
use crate::support::*;

/// What a route answers, in turn, to: nothing, a view grant, a control grant, an agent grant,
/// a help link, another tenant's key, and the owner's key. `{id}` is one of the owner's grants, and
/// one of its recordings.
const ROUTES: &[(&str, [u16; 7])] = &[
    ("GET /healthz", [200; 7]),
    ("GET /readyz", [200; 7]),
    ("GET /extension.zip", [200; 7]),
    ("GET /api/extension", [200; 7]),
    ("GET /ws", [401, 403, 403, 403, 403, 101, 101]),
    ("POST /mcp", [401, 403, 403, 200, 403, 403, 403]),
    ("POST /api/try", [200; 7]),
    ("POST /api/auth/register", [200; 7]),
    ("GET /api/auth/validate", [200; 7]),
    ("POST /api/auth/rotate", [401, 403, 403, 403, 403, 200, 200]),
    ("POST /api/pair/generate", [401, 403, 403, 403, 403, 200, 200]),
    ("DELETE /api/pair/pending", [401, 403, 403, 403, 403, 200, 200]),
    ("POST /api/pair/exchange", [400, 404, 404, 404, 404, 404, 404]),
    ("GET /api/pair/validate", [200; 7]),
    ("POST /api/pair/overview", [200; 7]),
    ("POST /api/pair/revoke", [400, 200, 200, 200, 200, 200, 200]),
    ("GET /api/grants", [401, 403, 403, 403, 403, 200, 200]),
    ("POST /api/grants", [401, 403, 403, 403, 403, 200, 200]),
    ("DELETE /api/grants", [401, 403, 403, 403, 403, 200, 200]),
    ("DELETE /api/grants/{id}", [401, 403, 403, 403, 403, 404, 200]),
    ("PUT /api/grants/{id}", [401, 403, 403, 403, 403, 404, 200]),
    ("PUT /api/auth/name", [401, 403, 403, 403, 403, 200, 200]),
    ("GET /.well-known/oauth-authorization-server", [200; 7]),
    ("GET /.well-known/oauth-protected-resource", [200; 7]),
    ("GET /.well-known/oauth-protected-resource/mcp", [200; 7]),
    ("POST /oauth/register", [201; 7]),
    ("POST /oauth/token", [400; 7]),
    ("POST /oauth/revoke", [400; 7]),
    ("POST /api/oauth/code", [401, 403, 403, 403, 403, 200, 200]),
    ("DELETE /api/oauth/code", [401, 403, 403, 403, 403, 200, 200]),
    ("GET /api/oauth/pending", [401, 403, 403, 403, 403, 200, 200]),
    ("POST /api/oauth/requests", [400; 7]),
    ("POST /api/oauth/requests/{id}/allow", [401, 403, 403, 403, 403, 404, 200]),
    ("POST /api/oauth/requests/{id}/deny", [401, 403, 403, 403, 403, 404, 200]),
    ("POST /api/oauth/outcome", [404; 7]),
    ("GET /api/hub/packs", [200; 7]),
    ("POST /api/hub/packs", [401, 403, 403, 403, 403, 200, 200]),
    ("GET /api/hub/packs/{id}", [200; 7]),
    ("DELETE /api/hub/packs/{id}", [401, 403, 403, 403, 403, 404, 200]),
    ("GET /api/hub/maps", [200; 7]),
    ("POST /api/hub/maps", [401, 403, 403, 403, 403, 200, 200]),
    ("GET /api/hub/maps/{domain}", [200; 7]),
    ("DELETE /api/hub/maps/{domain}", [401, 403, 403, 403, 403, 404, 200]),
    ("GET /api/hub/maps/{domain}/revisions", [200; 7]),
    ("DELETE /api/hub/maps/{domain}/revisions", [401, 403, 403, 403, 403, 404, 200]),
    ("POST /api/hub/maps/{domain}/checks", [401, 403, 403, 403, 403, 200, 200]),
    ("POST /api/hub/maps/{domain}/reports", [401, 403, 403, 403, 403, 200, 200]),
    ("POST /api/hub/validate", [200; 7]),
    ("GET /api/hub/schema.json", [200; 7]),
    ("GET /api/hub/author", [401, 403, 403, 403, 403, 200, 200]),
    ("PUT /api/hub/author", [401, 403, 403, 403, 403, 200, 409]),
    ("POST /api/telemetry/events", [400; 7]),
    ("POST /api/telemetry/forget", [400; 7]),
    ("POST /api/telemetry/optout", [400; 7]),
    ("GET /api/public-stats/global", [200; 7]),
    ("GET /api/public-stats/global/series", [200; 7]),
    ("GET /api/public-stats/live", [200; 7]),
    ("GET /api/sync", [401, 403, 403, 403, 403, 200, 200]),
    ("POST /api/sync", [401, 403, 403, 403, 403, 200, 200]),
    ("PUT /api/sync/recordings/{id}/{part}", [401, 403, 403, 403, 403, 200, 200]),
    ("GET /api/sync/recordings/{id}/{part}", [401, 403, 403, 403, 403, 404, 200]),
    ("DELETE /api/sync/recordings/{id}", [401, 403, 403, 403, 403, 404, 200]),
    ("GET /api/tenant", [401, 403, 403, 403, 403, 200, 200]),
    ("DELETE /api/tenant", [401, 403, 403, 403, 403, 200, 200]),
    ("GET /api/tenant/export", [401, 403, 403, 403, 403, 200, 200]),
    ("POST /api/tenant/invite", [401, 403, 403, 403, 403, 200, 200]),
    ("POST /api/tenant/join", [401, 403, 403, 403, 403, 404, 404]),
    ("POST /api/tenant/recovery", [401, 403, 403, 403, 403, 200, 200]),
    ("POST /api/tenant/recover", [401, 403, 403, 403, 403, 404, 404]),
    ("DELETE /api/tenant/browsers/{id}", [401, 403, 403, 403, 403, 404, 404]),
];

/// Whether a command reaches the source from: a view grant, a control grant, and the owner's key.
/// From a help link, the binary ones of a control grant do. From another tenant, none does.
fn commands() -> Vec<(Frame, [bool; 3])> {
    let control = "navigate navigate-history task-submit stop-task remote-control-start remote-control-stop \
        remote-click remote-key remote-scroll ps-control-request ps-control-stop ps-control-click \
        ps-control-text ps-control-key ps-control-scroll not-yet-invented";
    let groups = [
        ("dash:", "request-status ps-subtree-request", [true; 3]),
        ("dash:", control, [false, true, true]),
        ("ext:", "dom-snapshot dom-mutations status waiting", [false; 3]),
        ("relay:", "watchers command", [false; 3]),
    ];
    let text = groups.into_iter().flat_map(|(prefix, names, reaches)| {
        let frames =
            names.split_whitespace().map(move |name| stock(&format!("{prefix}{name}"), json!({})));
        frames.flat_map(move |frame| ENVELOPES.map(|wrap| (wrap(&frame), reaches)))
    });
    let binary = (0..=20).filter(|kind| *kind != RESYNC).map(|kind| {
        (
            native(kind, 0, 0, ""),
            [
                kind == REQUEST,
                [REQUEST, CONTROL].contains(&kind),
                [REQUEST, CONTROL].contains(&kind),
            ],
        )
    });
    text.chain(binary).collect()
}

async fn credentials(server: &Server) -> [String; 7] {
    let key = server.register().await;
    let (view, control) = (server.pair(&key, "view").await, server.pair(&key, "control").await);
    let agent = server.agent(&key, 60).await;
    let help = text(&server.help_link(&key, 60).await.ok()["token"]);
    [String::new(), view.token, control.token, agent.token, help, server.register().await, key]
}

#[tokio::test]
async fn every_route_with_every_credential() {
    let server = Server::with(&[("FSB_RATE_LIMITS", "off")]);
    let api = send(server.request("GET /api/openapi.json")).await.ok();
    let operations = |(path, item): (&String, &Value)| -> Vec<_> {
        item.as_object()
            .unwrap()
            .keys()
            .map(|method| format!("{} {path}", method.to_uppercase()))
            .collect()
    };
    let mut documented: Vec<_> =
        api["paths"].as_object().unwrap().iter().flat_map(operations).collect();
    let mut listed: Vec<_> = ROUTES.iter().map(|(route, _)| *route).collect();
    documented.sort();
    listed.sort();
    assert_eq!(documented, listed);
    for reference in api.to_string().split(r##""$ref":"#"##).skip(1) {
        assert!(api.pointer(reference.split('"').next().unwrap()).is_some(), "{reference:.60}");
    }

    for &(route, statuses) in ROUTES {
        let credentials = credentials(&server).await;
        let owner = &credentials[6];
        let bystander = server.pair(owner, "view").await;
        let offer = text(&server.generate(owner).await["token"]);
        let body = |credential: &str| {
            let mut body = site_map("a.example", "Home");
            body.as_object_mut().unwrap().extend(
                json!({
                    "ttlSeconds": 60, "token": credential, "tokens": [credential], "readsData": true, "name": "Name", "matched": 1, "total": 1,
                    "reason": "Spam", "handle": "taken", "code": "BCDF-GHJK", "jsonrpc": "2.0", "id": 1, "method": "ping",
                    "schemaVersion": 1, "origin": "https://a.example", "publicKey": "A".repeat(43) + "=", "recipes": [{}],
                    "redirect_uris": [REDIRECT_URI], "ticket": credential,
                    "changes": [{ "kind": "recordings", "id": bystander.id, "value": {} }],
                })
                .as_object()
                .unwrap()
                .clone(),
            );
            body
        };
        let pack = text(&server.call("POST /api/hub/packs", owner, pack()).await.ok()["id"]);
        let request_id = match route.contains("/api/oauth/") {
            true => OAuthClient::register(&server).await.ask(owner).await.id,
            false => String::new(),
        };
        let fill = |route: &str| {
            route
                .replace("requests/{id}", &format!("requests/{request_id}"))
                .replace("packs/{id}", &format!("packs/{pack}"))
                .replace("{id}", &bystander.id)
                .replace("{domain}", "a.example")
                .replace("{part}", "0")
        };
        for setup in ["POST /api/hub/maps", "PUT /api/sync/recordings/{id}/0", "POST /api/sync"] {
            server.call(&fill(setup), owner, body("")).await.ok();
        }
        for (index, (credential, expected)) in credentials.iter().zip(statuses).enumerate() {
            if index == 6 {
                // Nobody else has touched what is the owner's.
                assert!(server.is_valid(&bystander.token).await, "{route}");
                server.exchange(&offer).await.ok();
            }
            let request =
                server.request(&fill(route)).header(KEY, credential).header(SESSION, credential);
            let request = request.bearer_auth(credential).json(&body(credential));
            let request = request.header("accept", "application/json, text/event-stream");
            if route.ends_with("/live") {
                assert_eq!(request.send().await.unwrap().status(), expected);
                continue;
            }
            let reply = send(request).await;
            let status = match route {
                "GET /ws" => server.dial(Extension, credential).await.err().unwrap_or(101),
                _ => reply.status,
            };
            assert_eq!(status, expected, "{route} with credential {index}");
            let said = String::from_utf8_lossy(&reply.bytes);
            assert!(
                index == 6 || !(said.contains(&bystander.id) || said.contains(owner)),
                "{route}"
            );
        }
    }
    let odd = server.call("DELETE /api/grants/%00'", &server.register().await, json!({})).await;
    assert_eq!(odd.error(), (404, "not_found"));
}

#[tokio::test]
async fn every_command_with_every_credential() {
    let server = Server::with(&[("FSB_RATE_LIMITS", "off")]);
    let [nothing, view, control, agent, help, other, key] = credentials(&server).await;
    assert_eq!(server.dial(Dashboard, &nothing).await.err(), Some(401));
    assert_eq!(server.dial(Viewer, &agent).await.err(), Some(403));
    let mut source = server.join(Source, &key).await;
    let mut senders = Vec::new();
    for credential in [&view, &control, &key, &help, &other] {
        senders.push(server.join(Viewer, credential).await);
    }
    for (frame, [by_view, by_control, by_key]) in commands() {
        let by_help = by_control && matches!(frame, Frame::Binary(_));
        let reaches = [by_view, by_control, by_key, by_help, false];
        for (sender, expected) in senders.iter_mut().zip(reaches) {
            sender.publish(std::slice::from_ref(&frame)).await;
            let is_command =
                |heard: &Frame| matches!(heard, Frame::Binary(_)) || heard.is("relay:command");
            assert_eq!(source.drain().await.iter().any(is_command), expected, "{frame:?}");
        }
    }
}
