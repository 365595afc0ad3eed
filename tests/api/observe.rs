//! Logs, traces and metrics, as an operator's tools read them.

use std::fs;
use std::sync::{Arc, Mutex};

use axum::body::Bytes;
use axum::routing::post;
use serde_json::{Value, json};

use crate::support::Client::*;
use crate::support::*;

/// Uses the server in every way that involves a secret, and returns the secrets.
async fn exercise(server: &Server) -> Vec<String> {
    let (key, mut source, viewer) = server.room(Extension, PhantomViewer).await;
    source.publish(&[snapshot("private page")]).await;
    viewer.leave().await;
    let offer = server.generate(&key).await;
    let grant = text(&server.exchange(&text(&offer["code"])).await.ok()["sessionToken"]);
    server.join(Viewer, &grant).await;
    for path in [
        format!("GET /{key}?key={key}"),
        format!("DELETE /api/grants/{key}"),
        format!("{key} /api/try"),
    ] {
        send(server.request(&path).header(KEY, &key)).await;
    }
    vec![key, grant, text(&offer["code"]), text(&offer["token"]), "private page".to_owned()]
}

#[tokio::test]
async fn logs_are_json_with_request_ids_and_metrics_have_bounded_labels_and_neither_has_a_secret() {
    let mut server = Server::with(&[("FSB_LOG", "debug")]);
    let secrets = exercise(&server).await;
    let reply = server.call("POST /api/try", "", json!({})).await;
    assert_eq!(send(server.request("GET /metrics")).await.status, 404);
    let metrics = server.metrics().await;
    assert_eq!(
        server.metric(r#"fsb_http_requests_total{route="/api/grants/{id}",status="404"}"#).await,
        1.0
    );
    assert!(server.metric(r#"fsb_frames_total{direction="out"}"#).await >= 1.0);
    server.process.signal("TERM");

    let log = fs::read_to_string(server.dir.path().join(LOG_FILE)).unwrap();
    let lines: Vec<Value> = log.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    let line = lines
        .iter()
        .find(|line| line["span"]["request_id"] == reply.header("x-request-id"))
        .unwrap();
    assert_eq!(line["span"]["http.route"], "/api/try");
    assert_eq!(line["span"]["http.response.status_code"], 200);
    for secret in secrets {
        assert!(!log.contains(&secret) && !metrics.contains(&secret), "{secret}");
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn traces_go_to_the_otlp_endpoint_under_the_callers_trace() {
    for protocol in ["http/protobuf", "http/json"] {
        let received = Arc::new(Mutex::new(Vec::new()));
        let sink = received.clone();
        let take = async move |body: Bytes| sink.lock().unwrap().extend(body);
        let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
        let endpoint = format!("http://{}", listener.local_addr().unwrap());
        tokio::spawn(
            axum::serve(listener, axum::Router::new().route("/v1/traces", post(take)))
                .into_future(),
        );

        let mut server = Server::with(&[
            ("OTEL_EXPORTER_OTLP_ENDPOINT", &endpoint),
            ("OTEL_EXPORTER_OTLP_PROTOCOL", protocol),
            ("OTEL_SERVICE_NAME", "fsb-under-test"),
            ("OTEL_BSP_SCHEDULE_DELAY", "100"),
        ]);
        let secrets = exercise(&server).await;
        // In protobuf, these bytes read as capital letters.
        let trace = "41".repeat(16);
        send(
            server
                .request("POST /api/try")
                .header("traceparent", format!("00-{trace}-{}-01", "42".repeat(8))),
        )
        .await;
        let all = || String::from_utf8_lossy(&received.lock().unwrap()).into_owned();
        let trace = if protocol == "http/json" { trace } else { "A".repeat(16) };
        eventually(async || {
            ["fsb-under-test", "POST /api/try", "GET /ws", &trace]
                .iter()
                .all(|part| all().contains(part))
        })
        .await;
        assert!(server.process.signal("TERM").success());
        assert!(!secrets.iter().any(|secret| all().contains(secret)));
    }
}
