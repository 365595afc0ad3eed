//! The relay between stock sources and stock viewers.

use serde_json::json;

use crate::support::Client::*;
use crate::support::*;

fn dash(verb: &str) -> Frame {
    stock(&format!("dash:dom-stream-{verb}"), json!({}))
}

#[tokio::test]
async fn messages_cross_unchanged_and_in_order() {
    let server = Server::start();
    for (source, viewer) in [(Extension, Dashboard), (PhantomSource, PhantomViewer)] {
        let (key, mut source, mut first) = server.room(source, viewer).await;
        let mut second = server.join(viewer, &key).await;
        second.drain().await;
        let frames =
            [snapshot("é🦀"), mutation("a"), stock("ext:metrics", json!({})), mutation("b")];
        let commands = [stock("dash:navigate", json!({ "url": "example.test" }))];
        source.publish(&frames).await;
        first.publish(&commands).await;
        assert_eq!(first.drain().await, frames);
        assert_eq!(second.drain().await, frames);
        assert_eq!(source.commands().await, commands);
    }
}

#[tokio::test]
async fn each_viewer_gets_an_envelope_that_it_reads() {
    let server = Server::start();
    let (key, mut source, mut dashboard) = server.room(Extension, Dashboard).await;
    let (page, change) = (snapshot("世界"), mutation("a"));
    source.publish(&[page.lz(), change.ps()]).await;
    assert_eq!(dashboard.drain().await, [page.lz(), change.clone()]);

    for (client, expected) in [
        (Dashboard, [page.lz(), change.clone()]),
        (PhantomViewer, [page.clone(), change.ps()]),
        (Viewer, [page.lz(), change.ps()]),
    ] {
        let mut late = server.join(client, &key).await;
        assert_eq!(late.expect("ext:status").await, json!({ "online": true, "dialect": "stock" }));
        assert_eq!(late.drain().await, expected);
    }

    let command = stock("dash:stop-task", json!({}));
    dashboard.publish(&[command.ps()]).await;
    assert_eq!(source.commands().await, [command]);
}

#[tokio::test]
async fn a_late_viewer_gets_only_the_current_page_and_its_start_reaches_the_source() {
    let server = Server::start();
    let key = server.register().await;
    let mut source = server.join(Extension, &key).await;
    let page = [snapshot("new"), mutation("a"), stock("ext:dom-scroll", json!({ "scrollY": 9 }))];
    source.publish(&[snapshot("old"), mutation("stale")]).await;
    source.publish(&page).await;
    source
        .publish(&[stock("ext:page-ready", json!({})), stock("ext:task-complete", json!({}))])
        .await;

    let mut late = server.join(Dashboard, &key).await;
    assert!(late.next().await.is("ext:status"));
    assert_eq!(late.drain().await, page);

    late.send(&dash("start")).await;
    assert_eq!(source.next().await, dash("start"));
}

#[tokio::test]
async fn presence_counts_sockets() {
    let server = Server::start();
    let key = server.register().await;
    let mut dashboard = server.join(Dashboard, &key).await;
    assert_eq!(dashboard.drain().await, []);
    let (older, mut newer) =
        (server.join(Extension, &key).await, server.join(Extension, &key).await);
    assert_eq!(dashboard.expect("ext:status").await["online"], true);

    newer.publish(&[snapshot("")]).await;
    older.leave().await;
    newer.publish(&[mutation("a")]).await;
    assert_eq!(dashboard.drain().await, [snapshot(""), mutation("a")]);

    newer.leave().await;
    assert_eq!(dashboard.expect("ext:status").await["online"], false);
}

#[tokio::test]
async fn a_source_that_returns_is_restarted_as_frames_may_have_been_lost() {
    let server = Server::start();
    let (key, mut source, mut dashboard) = server.room(Extension, Dashboard).await;
    source.publish(&[snapshot("before")]).await;
    source.leave().await;

    let mut source = server.join(Extension, &key).await;
    source.publish(&[mutation("after a gap")]).await;
    source.expect("dash:dom-stream-start").await;
    source.publish(&[snapshot("after")]).await;

    let mut seen = dashboard.drain().await;
    seen.retain(|frame| !frame.is("ext:status"));
    assert_eq!(seen, [snapshot("before"), snapshot("after")]);
}

#[tokio::test]
async fn one_viewers_pause_does_not_halt_the_others() {
    let server = Server::start();
    for verb in ["pause", "stop"] {
        let (key, mut source, mut away) = server.room(Extension, Dashboard).await;
        source.publish(&[snapshot("")]).await;
        let mut watching = server.join(Dashboard, &key).await;
        away.publish(&[dash(verb)]).await;
        away.drain().await;

        source.publish(&[mutation("a")]).await;
        assert_eq!(source.commands().await, []);
        assert_eq!(watching.drain().await.last(), Some(&mutation("a")));
        assert_eq!(away.drain().await, []);

        away.publish(&[dash("resume")]).await;
        assert_eq!(away.drain().await, [snapshot(""), mutation("a")]);
    }
}

#[tokio::test]
async fn the_last_viewers_pause_halts_the_source_until_someone_joins() {
    let server = Server::start();
    let (key, mut source, mut only) = server.room(PhantomSource, PhantomViewer).await;
    source.publish(&[snapshot("")]).await;
    only.publish(&[dash("pause")]).await;
    assert_eq!(source.commands().await, [dash("pause")]);

    let _next = server.join(PhantomViewer, &key).await;
    source.expect("dash:dom-stream-start").await;
}

#[tokio::test]
async fn an_unreadable_frame_is_reported_and_the_socket_lives() {
    let server = Server::start();
    let (_, mut source, mut dashboard) = server.room(Extension, Dashboard).await;
    for text in [r#"{"type":"#, "[]", "{}", r#"{"_lz":true,"d":"%"}"#, r#"{"_ps":"zip","d":""}"#] {
        source.send(&Frame::Text(text.into())).await;
        assert_eq!(source.expect("relay:error").await["code"], "malformed");
    }
    source.publish(&[snapshot("")]).await;
    assert_eq!(dashboard.drain().await, [snapshot("")]);
}
