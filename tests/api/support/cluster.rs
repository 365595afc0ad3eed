//! Several nodes on one Postgres and one Redis.

use super::{POSTGRES, Redis, Server, eventually, send};

pub struct Cluster<const N: usize> {
    pub nodes: [Server; N],
    pub redis: Redis,
}

impl<const N: usize> Cluster<N> {
    pub async fn start() -> Self {
        Self::with(&POSTGRES.database(), &[]).await
    }

    /// The nodes start at the same moment, and race to migrate the database.
    pub async fn with(database: &str, settings: &[(&str, &str)]) -> Self {
        let redis = Redis::start();
        let url = redis.url();
        let settings = [&[("DATABASE_URL", database), ("REDIS_URL", &url)], settings].concat();
        let nodes = std::thread::scope(|scope| {
            [(); N]
                .map(|()| scope.spawn(|| Server::with(&settings)))
                .map(|node| node.join().unwrap())
        });
        let cluster = Self { nodes, redis };
        cluster.wait_for_redis(true).await;
        cluster
    }

    /// Waits until every node reports Redis as reachable, or as away.
    pub async fn wait_for_redis(&self, is_up: bool) {
        for node in &self.nodes {
            eventually(async || send(node.request("GET /readyz")).await.json["redis"] == is_up)
                .await;
        }
    }
}
