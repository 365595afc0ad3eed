//! What an MCP client sees of `fsb mcp`, on stdio and over HTTP.

use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::time::{Duration, SystemTime};

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};

use crate::mcp_support::*;
use crate::support::{failure_output, send, text};

#[tokio::test]
async fn the_catalog_is_listed_and_replies_keep_their_meaning() {
    let machine = TestMachine::new();
    let mut client = machine.client("stdio --profile SLIM").await;
    let listed = client.request("tools/list", json!({})).await;
    let click =
        json!({ "name": "click", "description": "click", "inputSchema": { "type": "object" } });
    assert_eq!(listed["result"]["tools"], json!([click]));

    let prompt = |arguments| json!({ "name": "find", "arguments": arguments });
    let filled =
        client.request("prompts/get", prompt(json!({ "what": "{where}", "where": "b" }))).await;
    assert_eq!(filled["result"]["messages"][0]["content"]["text"], "Find {where} in b. {keep}");
    let refused = client.request("prompts/get", prompt(json!({}))).await;
    assert!(text(&refused["error"]["message"]).contains("what"));
    let absent = client.request("resources/read", json!({ "uri": "browser://none" })).await;
    assert_eq!(absent["error"]["code"], -32002);

    // The call waits for the extension, and a tool that the profile hides can still be called.
    client.call("read", json!({ "a": 1 })).await;
    let mut extension = machine.extension(OURS).await;
    let call = extension.expect("mcp:call").await;
    let agent = json!({ "id": text(&call["payload"]["agent"]["id"]), "name": "Tester" });
    assert_eq!(call["payload"], json!({ "tool": "read", "args": { "a": 1 }, "agent": agent }));
    let deep = format!("{}{}", "[".repeat(500), "]".repeat(500));
    let odd = format!(r#"{{"success":false,"half":"\ud83d","deep":{deep}}}"#);
    extension.send(format!(r#"{{"id":{},"type":"mcp:result","payload":{odd}}}"#, call["id"])).await;
    assert_eq!(client.result().await, (false, odd));

    // A long result or resource comes in short lines, and is the same JSON.
    client.call("read", json!({})).await;
    let long = json!({ "rows": vec![json!({ "text": "é, \"a, b\", \\", "n": 1 }); 2000] });
    extension.answer("mcp:call", long.clone()).await;
    let (_, lines) = client.result().await;
    assert_eq!(serde_json::from_str::<Value>(&lines).unwrap(), long);
    assert!(lines.lines().all(|line| line.len() < 1100));
    client.begin("resources/read", json!({ "uri": "browser://tabs" })).await;
    extension.answer("mcp:resource", long).await;
    assert_eq!(client.json().await["result"]["contents"][0]["text"], lines);

    client.call("click", json!({})).await;
    let failure = json!({ "success": false, "errorCode": "GONE", "error": "GONE: It\nleft.", "next": "Look.", "retryable": true });
    extension.answer("mcp:call", failure).await;
    let lines = "Detected: GONE\nWhy: It left.\nNext action: Look.\n\
                 {\"errorCode\":\"GONE\",\"retryable\":true,\"success\":false}";
    assert_eq!(client.result().await, (true, lines.to_owned()));

    client.begin("resources/read", json!({ "uri": "browser://tabs" })).await;
    let asked = extension.answer("mcp:resource", json!({ "tabs": [] })).await;
    assert_eq!(asked, json!({ "uri": "browser://tabs", "agent": agent }));
    assert_eq!(client.json().await["result"]["contents"][0]["text"], r#"{"tabs":[]}"#);

    let (released, ended_well) =
        tokio::join!(extension.answer("agent:release", json!({})), client.finish());
    assert_eq!((&released["agentId"], ended_well), (&agent["id"], true));
}

#[tokio::test]
async fn progress_rises_and_a_cancelled_call_is_stopped() {
    let machine = TestMachine::new();
    let mut client = machine.client("").await;
    let mut extension = machine.extension(OURS).await;
    client.request("logging/setLevel", json!({ "level": "error" })).await;
    let id = client
        .begin("tools/call", json!({ "name": "click", "_meta": { "progressToken": "t" } }))
        .await;
    let call = extension.expect("mcp:call").await;
    let mut last = 0.0;
    for given in
        [json!(0), json!(40), json!(40), json!(7), json!(null), json!(100), json!(1e9), json!("x")]
    {
        extension
            .reply(&call, "mcp:progress", json!({ "progress": given, "message": "On it" }))
            .await;
        let note = &client.json().await["params"];
        let figure = note["progress"].as_f64().unwrap();
        assert!(last < figure && figure < 100.0 && (given != 40 || figure >= 40.0), "{note}");
        assert_eq!((&note["message"], &note["total"]), (&json!("On it"), &json!(100.0)));
        last = figure;
    }
    client
        .write(json!({ "method": "notifications/cancelled", "params": { "requestId": id } }))
        .await;
    assert_eq!(extension.expect("mcp:cancel").await["payload"]["id"], call["id"]);
}

#[tokio::test]
async fn without_a_handshake_logs_go_only_to_a_request_that_asks_for_them() {
    let machine = TestMachine::new();
    let mut client = machine.start("");
    let mut extension = machine.extension(OURS).await;
    let mut meta = stateless_meta("Tester");
    let found = client.request("server/discover", json!({ "_meta": meta })).await["result"].take();
    let versions = ["2024-11-05", "2025-03-26", "2025-06-18", "2025-11-25", "2026-07-28"];
    assert_eq!(found["supportedVersions"], json!(versions));

    for level in [None, Some("error"), Some("info")] {
        if let Some(level) = level {
            meta["io.modelcontextprotocol/logLevel"] = level.into();
        }
        client.begin("tools/call", json!({ "name": "click", "_meta": meta })).await;
        let call = extension.expect("mcp:call").await;
        extension.reply(&call, "mcp:progress", json!({ "message": "On it" })).await;
        extension.reply(&call, "mcp:result", json!({})).await;
        if level == Some("info") {
            assert_eq!(client.json().await["method"], "notifications/message");
        }
        let result = client.json().await["result"].take();
        assert_eq!(result["_meta"]["io.modelcontextprotocol/serverInfo"]["name"], "fsb");
    }
}

#[tokio::test]
async fn a_line_past_the_bound_is_refused_by_its_id_and_the_next_is_served() {
    const BOUND: usize = 32 << 20;
    let machine = TestMachine::new();
    let mut client = machine.client("").await;
    // The id comes last, after text that looks like structure, as in a file's contents.
    let ping_of = |length: usize, id: u32| {
        let start = r#"{"method":"ping","params":{"id":0,"a":["}\"]\\"],"pad":""#;
        let end = format!(r#""}},"jsonrpc":"2.0","id":{id}}}"#);
        format!("{start}{}{end}", "x".repeat(length - start.len() - end.len() - 1))
    };
    for (length, id) in [(BOUND + 1, 7), (BOUND + 200_000, 8)] {
        client.write_line(&ping_of(length, id)).await;
        let refusal = client.json().await;
        assert_eq!((&refusal["id"], &refusal["error"]["code"]), (&json!(id), &json!(-32600)));
        assert!(text(&refusal["error"]["message"]).contains("32 MiB"));
    }
    client.write_line(&ping_of(BOUND, 9)).await;
    assert_eq!(client.json().await, json!({ "jsonrpc": "2.0", "id": 9, "result": {} }));
}

#[tokio::test]
async fn a_lost_call_is_never_resent() {
    let machine = TestMachine::new();
    let mut client = machine.client("").await;
    for (tool, flags) in [
        ("click", r#""mayHaveExecuted":true,"outcome":"unknown","retryable":false"#),
        ("read", r#""mayHaveExecuted":false,"outcome":"failed","retryable":true"#),
    ] {
        let mut extension = machine.extension(OURS).await;
        client.call(tool, json!({})).await;
        assert_eq!(extension.expect("mcp:call").await["payload"]["tool"], tool);
        drop(extension);
        let (is_error, said) = client.result().await;
        assert!(is_error && said.contains(flags), "{said}");
    }

    client.call("watch", json!({})).await;
    let call = machine.extension(OURS).await.expect("mcp:call").await;
    let id = text(&call["payload"]["args"]["watch_id"]);
    let mut extension = machine.extension(OURS).await;
    let asked = extension.answer("mcp:call", json!({ "status": "armed" })).await;
    assert_eq!((&asked["tool"], &asked["args"]), (&json!("read"), &json!({ "watch_id": id })));
    assert_eq!(client.result().await, (false, r#"{"status":"armed","sw_evicted":true}"#.into()));
}

#[tokio::test]
async fn screenshots_are_private_expire_and_alone_are_vouched_for() {
    let machine = TestMachine::new();
    let png = b"\x89PNG\r\n\x1a\npixels";
    let managed = |n| format!(".fsb/screenshots/fsb-screenshot-{n}-{}.png", uuid::Uuid::nil());
    let [old, theirs] = [managed(1), ".fsb/screenshots/mine.png".into()].map(|name| {
        let path = machine.write(&name, png);
        let long_ago = SystemTime::now() - Duration::from_secs(8 * 24 * 60 * 60);
        fs::File::open(&path).unwrap().set_modified(long_ago).unwrap();
        path
    });
    let mut client = machine.client("").await;
    let mut extension = machine.extension(OURS).await;
    let image = BASE64_STANDARD.encode(png);
    let mut shoot = async || {
        client.call("read", json!({})).await;
        let reply = json!({ "success": true, "image_data": image, "mime_type": "image/png", "metadata": { "mode": "viewport" } });
        extension.answer("mcp:call", reply).await;
        let content = &client.json().await["result"]["content"];
        assert_eq!(content[1], json!({ "type": "image", "data": image, "mimeType": "image/png" }));
        serde_json::from_str::<Value>(&text(&content[0]["text"])).unwrap()
    };
    let folder = machine.path(".fsb/screenshots");
    let summary = shoot().await;
    let saved = std::path::PathBuf::from(text(&summary["file_path"]));
    assert_eq!((fs::read(&saved).unwrap(), &summary["mode"]), (png.to_vec(), &json!("viewport")));
    assert_eq!(summary["delivery_status"], "mcp_image_and_file_delivered");
    let modes = [&saved, &folder].map(|path| path.metadata().unwrap().permissions().mode() & 0o777);
    assert_eq!((modes, old.exists(), theirs.exists()), ([0o600, 0o700], false, true));

    fs::rename(&folder, machine.path("aside")).unwrap();
    fs::write(&folder, "in the way").unwrap();
    let summary = shoot().await;
    assert_eq!(summary["file_path"], Value::Null);
    assert_eq!(summary["warnings"], json!(["SCREENSHOT_FILE_WRITE_FAILED"]));
    fs::remove_file(&folder).unwrap();
    fs::rename(machine.path("aside"), &folder).unwrap();

    let elsewhere = machine.write("notes/picture.png", png);
    let (link, not_png) = (machine.path(&managed(2)), machine.write(&managed(3), "only some text"));
    symlink(&elsewhere, &link).unwrap();
    let missing = machine.path("missing");
    for (path, is_vouched) in
        [(&saved, true), (&link, false), (&not_png, false), (&theirs, false), (&missing, false)]
    {
        client.call("upload", json!({ "file": path })).await;
        let asked = extension.answer("mcp:call", json!({})).await;
        assert_eq!(asked["resolvedPath"], json!(path.canonicalize().ok()));
        assert_eq!(asked["attested"] == true, is_vouched, "{path:?}");
        client.result().await;
    }
}

#[tokio::test]
async fn http_listens_only_on_loopback() {
    let machine = TestMachine::new();
    assert!(
        failure_output(&mut machine.mcp("serve --port 0 --host example.test")).contains("loopback")
    );
}

/// Starts `fsb mcp http`, and returns it with its URL.
async fn start_http(machine: &TestMachine) -> (Running, String) {
    let mut server = machine.start("http --port 0");
    let url = server.line().await.rsplit_once(' ').unwrap().1.to_owned();
    (server, url)
}

fn json_rpc(
    http: &reqwest::Client,
    url: &str,
    method: &str,
    params: Value,
) -> reqwest::RequestBuilder {
    let body = json!({ "jsonrpc": "2.0", "id": 1, "method": method, "params": params });
    http.post(url).header("accept", "application/json, text/event-stream").json(&body)
}

#[tokio::test]
async fn http_refuses_web_pages_and_malformed_requests() {
    let machine = TestMachine::new();
    let ((_server, url), http) = (start_http(&machine).await, reqwest::Client::new());
    let post = |method: &str, params| json_rpc(&http, &url, method, params);
    let health = || http.get(url.replace("/mcp", "/health"));
    for (name, value) in [
        ("origin", "https://example.test"),
        ("origin", "http://127.0.0.1"),
        ("origin", "null"),
        ("host", "example.test"),
        ("host", "localhost.example.test:7226"),
    ] {
        for request in [post("initialize", hello()), health()] {
            assert_eq!(send(request.header(name, value)).await.status, 403, "{name}: {value}");
        }
    }
    assert_eq!(send(http.put(&url)).await.status, 405);
    assert_eq!(send(post("tools/list", json!({}))).await.status, 400);
    assert_eq!(send(post("ping", json!({ "pad": "x".repeat(4 << 20) }))).await.status, 413);
}

#[tokio::test]
async fn each_http_session_is_an_agent_and_the_oldest_gives_way() {
    let machine = TestMachine::new();
    let ((_server, url), http) = (start_http(&machine).await, reqwest::Client::new());
    let post = |method: &str, params| json_rpc(&http, &url, method, params);
    let health = || http.get(url.replace("/mcp", "/health"));
    let open = async || {
        let reply = send(post("initialize", hello()).header("host", "LocalHost")).await;
        assert!(!reply.headers.contains_key("access-control-allow-origin"));
        reply.header("mcp-session-id").to_owned()
    };
    let click = |session: &str| {
        send(post("tools/call", json!({ "name": "click" })).header("mcp-session-id", session))
    };
    let mut extension = machine.extension(OURS).await;
    let (sessions, mut agents) = ([open().await, open().await], Vec::new());
    for session in &sessions {
        let (reply, asked) =
            tokio::join!(click(session), extension.answer("mcp:call", json!("done")));
        assert!(reply.text().contains("done"));
        agents.push(asked["agent"]["id"].clone());
    }
    assert_ne!(agents[0], agents[1]);
    assert_eq!(send(http.delete(&url).header("mcp-session-id", &sessions[1])).await.status, 204);
    assert_eq!(extension.answer("agent:release", json!({})).await["agentId"], agents[1]);

    for _ in 0..128 {
        open().await;
    }
    assert_eq!(extension.answer("agent:release", json!({})).await["agentId"], agents[0]);
    assert_eq!(click(&sessions[0]).await.status, 404);
    let state = send(health()).await.ok();
    assert_eq!((&state["sessions"], &state["extensionConnected"]), (&json!(128), &json!(true)));
}

#[tokio::test]
async fn without_a_session_the_name_and_the_url_make_the_agent_and_hanging_up_cancels() {
    let machine = TestMachine::new();
    let ((_server, url), http) = (start_http(&machine).await, reqwest::Client::new());
    let mut extension = machine.extension(OURS).await;
    let click = |client: &str, query: &str| {
        let params = json!({ "name": "click", "_meta": stateless_meta(client) });
        json_rpc(&http, &format!("{url}{query}"), "tools/call", params)
            .header("mcp-protocol-version", "2026-07-28")
            .header("mcp-method", "tools/call")
            .header("mcp-name", "click")
    };
    let mut ids = Vec::new();
    for (client, query) in [("One", ""), ("Two", ""), ("One", "?agent=b"), ("One", "")] {
        let (reply, asked) =
            tokio::join!(send(click(client, query)), extension.answer("mcp:call", json!("done")));
        assert!(reply.text().contains("done") && asked["agent"]["name"] == client);
        ids.push(asked["agent"]["id"].clone());
    }
    assert!(ids[0] == ids[3] && ids[0] != ids[1] && ids[0] != ids[2], "{ids:?}");

    // The response starts although the browser has said nothing.
    let (response, call) = tokio::join!(click("One", "").send(), extension.expect("mcp:call"));
    extension.reply(&call, "mcp:result", json!("late")).await;
    assert!(response.unwrap().text().await.unwrap().contains("late"));
    let (response, call) = tokio::join!(click("One", "").send(), extension.expect("mcp:call"));
    drop(response);
    assert_eq!(extension.expect("mcp:cancel").await["payload"]["id"], call["id"]);
}
