//! The configurable limits, and what each tells the client that meets it.

use serde_json::json;
use tokio::io::{AsyncReadExt, AsyncWriteExt};

use crate::support::Client::*;
use crate::support::*;

/// The refusal that a socket would get. It comes before the upgrade, so plain HTTP sees it too.
async fn refusal(server: &Server, query: &str) -> String {
    let reply = send(server.request(&format!("GET /ws?{query}"))).await;
    assert_eq!(reply.status, 429, "{}", reply.json);
    assert!(reply.header("retry-after").parse::<u32>().unwrap() > 0);
    text(&reply.json["code"])
}

#[tokio::test]
async fn sockets_are_limited_by_room_address_and_node() {
    for (setting, code) in [
        (("FSB_ROOM_VIEWERS", "2"), "room_full"),
        (("FSB_SOCKETS_PER_ADDRESS", "2"), "too_many_sockets"),
        (("FSB_MAX_SOCKETS", "2"), "too_many_sockets"),
    ] {
        let server = Server::with(&[setting]);
        let key = server.register().await;
        let (first, _second) = (server.join(Viewer, &key).await, server.join(Viewer, &key).await);
        assert_eq!(refusal(&server, &format!("key={key}")).await, code);
        first.leave().await;
        eventually(async || server.dial(Viewer, &key).await.is_ok()).await;
    }
}

#[tokio::test]
async fn a_flooding_tenant_is_closed_and_kept_out_while_a_quiet_one_carries_on() {
    let server = Server::with(&[("FSB_TENANT_KIB_PER_SECOND", "100")]);
    let quiet = Traffic::start(&server, &server).await;
    let (key, mut flooder, _viewer) = server.room(Source, Viewer).await;
    // Twice the burst, since the allowance comes back while they are sent.
    for sequence in 0..64 {
        flooder.try_send(&native(KEYFRAME, sequence, 0, vec![0; 50 << 10])).await;
    }
    assert_eq!(flooder.closed().await, 4008);
    // Each try spends some of the allowance, and they come faster than it returns.
    let query = format!("GET /ws?key={key}&role=extension");
    eventually(async || send(server.request(&query)).await.error() == (429, "too_much_traffic"))
        .await;
    quiet.wait_until_flowing().await;
    assert_eq!(quiet.dials(), 2);
}

#[tokio::test]
async fn an_unlimited_flood_on_the_same_thread_does_not_stall_a_quiet_tenant() {
    let server = Server::with(&[("FSB_RATE_LIMITS", "off"), ("FSB_RELAY_THREADS", "1")]);
    let quiet = Traffic::start(&server, &server).await;
    let (_, mut flooder, _stalled) = server.room(Source, Viewer).await;
    let flood = async {
        loop {
            flooder.send(&native(KEYFRAME, 1, 0, vec![0; 20_000])).await;
            tokio::task::yield_now().await;
        }
    };
    tokio::select! {
        () = flood => {}
        () = async { for _ in 0..5 { quiet.wait_until_flowing().await } } => {}
    }
}

#[tokio::test]
async fn requests_are_limited_in_rate_size_and_time() {
    let server = Server::with(&[
        ("FSB_REGISTRATIONS_PER_MINUTE", "1"),
        ("FSB_REQUESTS_PER_MINUTE", "4"),
        ("FSB_MAX_BODY_KIB", "1"),
        ("FSB_REQUEST_SECONDS", "1"),
    ]);
    // With so short a time limit, a slow database may make it a 503.
    assert_ne!(send(server.request("POST /api/auth/register")).await.status, 429);
    let again = send(server.request("POST /api/auth/register")).await;
    assert_eq!(again.error(), (429, "rate_limited"));
    assert!(again.header("retry-after").parse::<u32>().unwrap() > 30);
    assert_eq!(server.exchange(&" ".repeat(1024)).await.error(), (413, "payload_too_large"));

    let mut slow =
        tokio::net::TcpStream::connect(&server.process.url["http://".len()..]).await.unwrap();
    slow.write_all(b"POST /api/pair/exchange HTTP/1.1\r\nHost: a\r\nContent-Length: 9\r\n\r\n{")
        .await
        .unwrap();
    let mut status = [0; 12];
    slow.read_exact(&mut status).await.unwrap();
    assert_eq!(&status, b"HTTP/1.1 408");

    eventually(async || server.exchange("").await.error() == (429, "rate_limited")).await;
    send(server.request("GET /healthz")).await.ok();
}

#[tokio::test]
async fn an_answer_that_leaves_the_body_unread_says_that_the_connection_closes() {
    let server = Server::with(&[]);
    for (route, rest, closes) in [
        ("POST /mcp", "Content-Length: 2\r\n\r\n", true),
        ("POST /api/unknown", "Transfer-Encoding: chunked\r\n\r\n1\r\n{\r\n", true),
        ("POST /mcp", "Content-Length: 0\r\n\r\n", false),
        ("POST /oauth/register", "Content-Length: 2\r\n\r\n{}", false),
        ("POST /oauth/register", "Transfer-Encoding: chunked\r\n\r\n2\r\n{}\r\n0\r\n\r\n", false),
    ] {
        let address = &server.process.url["http://".len()..];
        let mut stream = tokio::net::TcpStream::connect(address).await.unwrap();
        let request = format!("{route} HTTP/1.1\r\nHost: a\r\n{rest}");
        stream.write_all(request.as_bytes()).await.unwrap();
        let mut head = String::new();
        while !head.ends_with("\r\n\r\n") {
            head.push(stream.read_u8().await.unwrap().into());
        }
        assert_eq!(head.contains("connection: close"), closes, "{request}\n{head}");
    }
}

#[tokio::test]
async fn registration_can_be_closed_to_invite_codes() {
    let server = Server::with(&[("FSB_INVITE_CODES", " first-code , Second-Code,")]);
    let register = async |invite| {
        server.call("POST /api/auth/register", "", json!({ "invite": invite })).await
    };
    for invite in [None, Some(""), Some("third-code")] {
        assert_eq!(register(invite).await.error(), (403, "invite_required"));
    }
    assert_eq!(send(server.request("POST /api/try")).await.error(), (403, "invite_required"));
    assert!(
        server.is_valid(&text(&register(Some(" SECOND-code\r\n")).await.ok()["hashKey"])).await
    );
}

#[tokio::test]
async fn a_bomb_or_damaged_envelope_reaches_no_viewer_that_the_relay_unpacks_for() {
    let server = Server::start();
    let (key, mut source, mut native) = server.room(Extension, Viewer).await;
    let mut dashboard = server.join(Dashboard, &key).await;
    let Frame::Text(whole) = mutation(&"text ".repeat(999)).lz() else { unreachable!() };
    let damaged = Frame::Text(format!(r#"{}"}}"#, &whole[..whole.len() - 40]));
    source.publish(&[snapshot(&"a".repeat(8 * MIB)).ps(), damaged]).await;
    for viewer in [&mut native, &mut dashboard] {
        assert_eq!(viewer.expect("relay:error").await["code"], "malformed");
    }
    dashboard.send(&stock("dash:navigate", json!("a".repeat(MIB))).ps()).await;
    assert_eq!(dashboard.closed().await, 1009);
}
