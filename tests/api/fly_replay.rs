//! Sending a viewer to its source's machine, through a proxy that acts as fly.io documents its own.

use tokio::io::{AsyncReadExt, AsyncWriteExt, copy_bidirectional};
use tokio::net::{TcpListener, TcpStream};

use crate::support::Client::*;
use crate::support::*;

const MACHINES: [&str; 2] = ["00aa11", "00bb22"];

async fn read_head(stream: &mut TcpStream) -> std::io::Result<String> {
    let mut head = Vec::new();
    while !head.ends_with(b"\r\n\r\n") {
        head.push(stream.read_u8().await?);
    }
    Ok(String::from_utf8(head).unwrap())
}

/// Sends a request with one more header, and returns the connection and the response's head.
async fn forward(url: &str, head: &str, header: &str) -> std::io::Result<(TcpStream, String)> {
    let mut machine = TcpStream::connect(url.trim_start_matches("http://")).await?;
    let head = format!("{}\r\nfly-client-ip: 192.0.2.1\r\n{header}\r\n", head.trim_end());
    machine.write_all(head.as_bytes()).await?;
    let answer = read_head(&mut machine).await?;
    Ok((machine, answer))
}

/// Opens a viewer through the proxy, whose balancer picks the second machine.
async fn view_through_proxy(nodes: &[Server; 2], key: &str) -> Peer {
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let url = format!("http://{}", listener.local_addr().unwrap());
    let urls = nodes.each_ref().map(|node| node.process.url.clone());
    tokio::spawn(async move {
        let (mut client, _) = listener.accept().await.unwrap();
        let head = read_head(&mut client).await.unwrap();
        let (mut machine, mut answer) = forward(&urls[1], &head, "").await.unwrap();
        if let Some(replay) =
            answer.clone().lines().find_map(|line| line.strip_prefix("fly-replay: "))
        {
            let field = |name| replay.split(';').find_map(|field| field.strip_prefix(name));
            let target = MACHINES.iter().position(|id| Some(*id) == field("instance=")).unwrap();
            let source = format!("fly-replay-src: instance={};region=iad;t=1\r\n", MACHINES[1]);
            (machine, answer) = match forward(&urls[target], &head, &source).await {
                Ok(replayed) => replayed,
                Err(_) => {
                    assert!(matches!(field("fallback="), Some("prefer_self" | "force_self")));
                    let failed = "fly-replay-failed: reason=retries_exhausted;elapsed_ms=1\r\n";
                    forward(&urls[1], &head, failed).await.unwrap()
                }
            };
            assert!(!answer.contains("fly-replay"), "a second replay: {answer}");
        }
        client.write_all(answer.as_bytes()).await.unwrap();
        copy_bidirectional(&mut client, &mut machine).await.ok();
    });
    Peer::dial(&url, "role=viewer", Some(format!("fsb.v1, fsb.token.{key}"))).await.unwrap()
}

#[tokio::test]
async fn with_postgres_a_viewer_goes_to_its_sources_machine_and_else_uses_redis() {
    let (redis, database) = (Redis::start(), POSTGRES.database());
    let nodes = MACHINES.map(|id| {
        Server::with(&[
            ("DATABASE_URL", &database),
            ("REDIS_URL", &redis.url()),
            ("FLY_MACHINE_ID", id),
        ])
    });
    let mut cluster = Cluster { nodes, redis };
    cluster.wait_for_redis(true).await;
    let [a, b] = &cluster.nodes;
    let (key, page) = (a.register().await, native(KEYFRAME, 1, 0, "page"));
    let mut source = a.join(Source, &key).await;
    let mut viewer = view_through_proxy(&cluster.nodes, &key).await;
    source.expect("relay:keyframe").await;
    source.send(&page).await;
    while viewer.next().await != page {}
    assert_eq!((b.metric("fsb_rooms").await, a.metric("fsb_cluster_links").await), (0.0, 0.0));

    // A client that reaches a machine without the proxy is served there.
    let mut direct = b.join(Viewer, &key).await;
    while direct.next().await != page {}
    assert_eq!(a.metric("fsb_cluster_links").await, 1.0);

    cluster.nodes[0].process.signal("KILL");
    let mut viewer = view_through_proxy(&cluster.nodes, &key).await;
    viewer.expect("relay:welcome").await;
    let mut source = cluster.nodes[1].join(Source, &key).await;
    source.expect("relay:keyframe").await;
    source.send(&page).await;
    while viewer.next().await != page {}
}
