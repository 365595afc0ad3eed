//! The bridge: who may attach, how processes share it, and how `doctor` explains it.

use std::fs;

use rand::SeedableRng;
use rand::rngs::StdRng;
use rand::seq::SliceRandom;
use serde_json::{Value, json};

use crate::mcp_support::*;
use crate::support::{failure_output, output, send, text};

/// The failing layer and its code, from a `doctor` that must exit 1.
async fn diagnosis(mut doctor: Running) -> String {
    let report = doctor.json().await;
    assert!(!doctor.finish().await && !text(&report["nextAction"]).is_empty());
    format!("{} {}", text(&report["diagnosticLayer"]), text(&report["code"]))
}

#[tokio::test]
async fn the_first_extension_is_pinned_until_a_reset() {
    let machine = TestMachine::new();
    let broker = machine.client("").await;
    for header in [
        ("origin", "https://example.test"),
        ("origin", "moz-extension://aaaa"),
        ("origin", "null"),
        ("host", "example.test"),
    ] {
        assert_eq!(machine.dial(&[header]).await.err(), Some(403), "{header:?}");
    }
    let probe = reqwest::Client::new().get(format!("http://127.0.0.1:{}", machine.port));
    assert_eq!(send(probe).await.status, 426);

    let mut first = machine.extension(OURS).await;
    first.expect("mcp:pong").await;
    first.send("not json").await;
    first.send(json!({ "type": "mcp:ping", "ts": 1, "nonce": "n".repeat(16) })).await;
    assert_eq!(first.expect("mcp:pong").await["nonce"], "n".repeat(16));
    let second = [("origin", OURS), ("sec-websocket-protocol", "fsb-ext-v1, fsb-auth.x")];
    assert_eq!(machine.dial(&second).await.unwrap().frame().await, Err(1008));
    assert!(broker.finish().await);

    let _broker = machine.client("").await;
    assert!(output(&mut machine.mcp("pair")).contains(OURS));
    assert_eq!(machine.dial(&[("origin", OTHER)]).await.err(), Some(403));
    let said = output(&mut machine.mcp("status --timeout 0"));
    assert!(
        said.contains("ORIGIN_PIN_MISMATCH") && said.contains("fsb mcp pair --reset"),
        "{said}"
    );
    assert_eq!(output(&mut machine.mcp("pair --reset --json")), "{\"pinnedOrigin\":null}\n");
    let _other = machine.extension(OTHER).await;
    assert!(output(&mut machine.mcp("wait-for-extension")).contains("connected"));
    assert_eq!(machine.dial(&[("origin", OURS)]).await.err(), Some(403));
}

#[tokio::test]
async fn replies_in_any_order_reach_their_clients_before_and_after_the_hub_exits() {
    let machine = TestMachine::new();
    let mut clients = vec![machine.client("").await];
    let mut extension = machine.extension(OURS).await;
    clients.extend([machine.client("").await, machine.client("").await]);
    let mut random = StdRng::seed_from_u64(6);
    loop {
        let mut calls = Vec::new();
        for (who, client) in clients.iter_mut().enumerate() {
            for _ in 0..10 {
                client.call("read", json!({ "who": who, "id": client.last_id + 1 })).await;
                calls.push(extension.expect("mcp:call").await);
            }
        }
        calls.shuffle(&mut random);
        for call in &calls {
            extension.reply(call, "mcp:result", call["payload"]["args"].clone()).await;
        }
        for (who, client) in clients.iter_mut().enumerate() {
            for _ in 0..10 {
                let answer = client.json().await;
                let expected = json!({ "id": answer["id"], "who": who }).to_string();
                assert_eq!(answer["result"]["content"][0]["text"], expected);
            }
        }
        if clients.len() == 2 {
            return;
        }
        drop(clients.remove(0));
        while extension.frame().await.is_ok() {}
        extension = machine.extension(OURS).await;
    }
}

#[tokio::test]
async fn a_stock_relay_is_served() {
    let machine = TestMachine::new();
    let _broker = machine.client("").await;
    let mut rude = machine.dial(&[]).await.unwrap();
    rude.send(json!({ "id": "1", "type": "mcp:get-tabs" })).await;
    assert_eq!(rude.frame().await, Err(1008));

    let mut relay = machine.dial(&[]).await.unwrap();
    relay.send(json!({ "type": "relay:hello", "instanceId": "stock" })).await;
    let welcome = relay.expect("relay:welcome").await;
    assert_eq!((&welcome["instanceId"], &welcome["relayCount"]), (&json!("stock"), &json!(1)));
    let request = json!({ "id": "mcp_1", "type": "mcp:get-tabs", "payload": {} });
    relay.send(&request).await;
    assert_eq!(relay.expect("mcp:error").await["payload"]["error"], "extension_not_connected");

    let mut extension = machine.extension(OURS).await;
    relay.send(&request).await;
    assert_eq!(extension.expect("mcp:get-tabs").await, request);
    drop(extension);
    assert!(text(&relay.expect("mcp:error").await["payload"]["error"]).contains("may have run"));

    let mut extension = machine.extension(OURS).await;
    relay.send(&request).await;
    extension.expect("mcp:get-tabs").await;
    drop(relay);
    assert_eq!(extension.expect("mcp:cancel").await["payload"]["id"], "mcp_1");
}

#[tokio::test]
async fn doctor_names_a_missing_extension_or_a_port_in_use() {
    let machine = TestMachine::new();
    let doctor = || machine.start("doctor --json --timeout 0");
    assert!(
        failure_output(machine.mcp("doctor").env("FSB_BRIDGE_PORT", "0"))
            .contains("FSB_BRIDGE_PORT")
    );
    assert!(
        failure_output(&mut machine.mcp("wait-for-extension --timeout 1")).contains("Open Chrome")
    );
    assert_eq!(diagnosis(doctor()).await, "extension EXTENSION_NOT_CONNECTED");

    let squatter = tokio::net::TcpListener::bind(("127.0.0.1", machine.port)).await.unwrap();
    let (found, ()) = tokio::join!(diagnosis(doctor()), async { drop(squatter.accept().await) });
    assert_eq!(found, "bridge BRIDGE_UNAVAILABLE");
}

#[tokio::test]
async fn status_and_doctor_follow_what_the_extension_answers() {
    let machine = TestMachine::new();
    let doctor = || machine.start("doctor --json --timeout 0");
    let mut watcher = machine.start("status --watch --json --timeout 0 --interval 100");
    assert_eq!(watcher.json().await["diagnosticLayer"], "extension");
    let mut extension = machine.extension(OURS).await;
    let page = |is_ready| json!({ "activeTab": { "restricted": false }, "contentScript": { "ready": is_ready } });
    let healthy = [
        ("mcp:get-config", json!({})),
        ("mcp:get-diagnostics", page(true)),
        ("mcp:get-tabs", json!({ "tabs": [] })),
        ("agent:alive", json!({})),
    ];
    for (kind, reply) in &healthy {
        extension.answer(kind, reply.clone()).await;
    }
    while watcher.json().await["diagnosticLayer"] != "healthy" {}
    drop(watcher);
    while extension.frame().await.is_ok() {}

    let refusal: Value = json!({ "success": false, "error": "Unknown message" });
    let _broker = machine.client("").await;
    let mut extension = machine.extension(OURS).await;
    for (step, bad_reply, expected) in [
        (0, refusal.clone(), "extension EXTENSION_UNRESPONSIVE"),
        (1, page(false), "content_script CONTENT_SCRIPT_NOT_READY"),
        (3, refusal, "tool_routing TOOL_ROUTING_FAILED"),
    ] {
        let running = doctor();
        for (kind, reply) in &healthy[..step] {
            extension.answer(kind, reply.clone()).await;
        }
        extension.answer(healthy[step].0, bad_reply).await;
        assert_eq!(diagnosis(running).await, expected);
    }
}

#[tokio::test]
async fn doctor_names_an_unusable_data_folder_or_bundle() {
    let machine = TestMachine::new();
    let doctor = || machine.start("doctor --json --timeout 0");
    let in_the_way = machine.write("a-file", "");
    let said = output(machine.mcp("status").env("FSB_DATA_DIR", in_the_way));
    assert!(said.contains("FAIL  config"), "{said}");
    fs::remove_file(machine.path("web/data/tools.json")).unwrap();
    assert_eq!(diagnosis(doctor()).await, "package TOOL_LIST_UNREADABLE");
}
