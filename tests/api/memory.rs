//! Slow viewers and the bounds on logs.

use serde_json::json;

use crate::support::Client::*;
use crate::support::*;

/// Several times what a log and the kernel's socket buffers hold together.
const FLOOD_FRAMES: u32 = 64;

fn large(sequence: u32) -> Frame {
    native(if sequence == 0 { KEYFRAME } else { DELTA }, sequence, 0, vec![0; MIB - 12])
}

/// Sends the flood, and checks that a viewer which keeps reading gets all of it.
async fn flood(source: &mut Peer, reader: &mut Peer) {
    for sequence in 0..FLOOD_FRAMES {
        source.send(&large(sequence)).await;
        assert!(reader.next().await == large(sequence));
    }
}

#[tokio::test]
async fn a_stalled_viewer_delays_nobody_and_resumes_from_a_keyframe() {
    let server = Server::start();
    let (key, mut source, mut stalled) = server.room(Source, Viewer).await;
    let mut reader = server.join(Viewer, &key).await;
    reader.drain().await;
    flood(&mut source, &mut reader).await;
    assert!(!source.drain().await.iter().any(|frame| frame.is("relay:keyframe")));

    let backlog = stalled.drain().await;
    assert!(backlog.len() < FLOOD_FRAMES as usize);
    assert!(backlog.iter().zip(0..).all(|(frame, sequence)| *frame == large(sequence)));

    source.expect("relay:keyframe").await;
    let page = [native(KEYFRAME, 900, 0, ""), native(DELTA, 901, 0, "")];
    source.publish(&[native(DELTA, FLOOD_FRAMES, 0, "after the gap")]).await;
    source.publish(&page).await;
    assert_eq!(stalled.drain().await, page);
}

#[tokio::test]
async fn a_stalled_viewer_is_put_out_as_soon_as_it_is_revoked() {
    let server = Server::start();
    let (key, mut source, mut reader) = server.room(Source, Viewer).await;
    let _stalled = server.join(Viewer, &server.pair(&key, "view").await.token).await;
    flood(&mut source, &mut reader).await;
    source.drain().await;
    server.call("DELETE /api/grants", &key, json!({})).await.ok();
    assert_eq!(source.expect("relay:watchers").await["watchers"].as_array().unwrap().len(), 1);
}

#[tokio::test]
async fn a_viewer_that_reads_no_assets_is_closed_with_a_reason() {
    let server = Server::start();
    let (_, mut source, mut stalled) = server.room(Source, Viewer).await;
    // The viewer has only seconds to read its reason, so the flood ends once it has been put out.
    for _ in 0..FLOOD_FRAMES {
        source.send(&native(ASSET, 0, 0, vec![0; MIB - 12])).await;
        if source.drain().await.iter().any(|frame| frame.is("relay:watchers")) {
            break;
        }
    }
    assert_eq!(stalled.closed().await, 4003);
}

#[tokio::test]
async fn over_budget_the_largest_log_goes_and_its_viewers_carry_on() {
    let server = Server::with(&[("FSB_LOG_BUDGET_MIB", "2")]);
    let (small_key, mut small, _watching) = server.room(Source, Viewer).await;
    let (large_key, mut source, mut viewer) = server.room(Source, Viewer).await;
    let page = native(KEYFRAME, 1, 0, "small");
    small.publish(std::slice::from_ref(&page)).await;
    for sequence in 0..3 {
        source.send(&large(sequence)).await;
        assert!(viewer.next().await == large(sequence));
    }

    assert_eq!(server.join(Viewer, &small_key).await.drain().await.last(), Some(&page));
    let mut late = server.join(Viewer, &large_key).await;
    source.expect("relay:keyframe").await;
    source.publish(&[native(DELTA, 3, 0, "")]).await;
    assert_eq!(viewer.drain().await, [native(DELTA, 3, 0, "")]);
    assert!(late.drain().await.iter().all(|frame| matches!(frame, Frame::Text(_))));
}
