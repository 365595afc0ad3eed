//! Reads the public stats, and records the relay's part in them.

use std::collections::BTreeMap;
use std::time::Duration;

use serde::Deserialize;

use super::prelude::*;
use crate::domain::telemetry::ACTIVE_WINDOW;
use crate::observe::metrics::Activity;

/// A node that has not reported for this long no longer counts.
const NODE_LIFETIME: Duration = Duration::from_secs(10);

pub type Groups = Vec<(String, i64)>;

#[derive(Default, FromRow)]
#[sqlx(default)]
pub struct DayTotals {
    pub day: String,
    pub installs: i64,
    pub tokens: i64,
    pub agents: Option<i64>,
    pub reporting: i64,
    pub frames: i64,
    pub most_browsers: i64,
}

#[derive(FromRow)]
pub struct LiveTotals {
    #[sqlx(skip)]
    pub regions: Groups,
    pub reporting: i64,
    pub agents: i64,
    pub tokens_24h: i64,
    pub users_365d: i64,
    pub browsers: i64,
    pub viewers: i64,
}

impl Store {
    /// Returns each day's totals, oldest first. The last two come from each install's own rows.
    pub async fn day_totals(&self, now: Timestamp) -> Result<Vec<DayTotals>> {
        let sql = "SELECT day, installs, tokens_in + tokens_out AS tokens, active_agents AS agents,
                   COALESCE(reporting_installs, installs) AS reporting FROM daily_totals";
        let rolled_up: Vec<DayTotals> = query_rows!(sql).fetch_all(&self.pool).await?;
        let sql = "SELECT day, COUNT(*) AS installs, CAST(SUM(tokens_in + tokens_out) AS BIGINT) AS tokens,
                   CAST(CASE WHEN SUM(reports_agents) > 0 THEN SUM(most_agents) END AS BIGINT) AS agents,
                   CAST(SUM(reports_agents) AS BIGINT) AS reporting
            FROM daily_installs WHERE day >= $1 AND (day >= $2 OR day NOT IN (SELECT day FROM daily_totals)) GROUP BY day";
        let recent: Vec<DayTotals> = query_rows!(sql; (now - DAY * 7).day(), (now - DAY).day())
            .fetch_all(&self.pool)
            .await?;
        let by_day = rolled_up.into_iter().chain(recent).map(|totals| (totals.day.clone(), totals));
        let mut days = BTreeMap::new();
        days.extend(by_day);
        let sql = "SELECT day, frames, most_browsers FROM daily_relay";
        let relay: Vec<DayTotals> = query_rows!(sql).fetch_all(&self.pool).await?;
        for DayTotals { day, frames, most_browsers, .. } in relay {
            let totals =
                days.entry(day.clone()).or_insert(DayTotals { day, ..DayTotals::default() });
            (totals.frames, totals.most_browsers) = (frames, most_browsers);
        }
        Ok(days.into_values().collect())
    }

    /// A day's installs by MCP client, and by region.
    pub async fn breakdowns(&self, day: &str) -> Result<[Groups; 2]> {
        #[derive(Deserialize)]
        struct StoredGroup {
            #[serde(alias = "mcp_client")]
            region: String,
            uniq: i64,
        }

        let sql = "SELECT mcp_clients, regions FROM daily_totals WHERE day = $1";
        let rolled_up: Option<(String, String)> =
            query_rows!(sql; day).fetch_optional(&self.pool).await?;
        let sql = "SELECT client, COUNT(*) FROM daily_clients WHERE day = $1 GROUP BY client";
        let clients: Groups = query_rows!(sql; day).fetch_all(&self.pool).await?;
        let sql = "SELECT region, COUNT(*) FROM daily_installs WHERE day = $1 AND region IS NOT NULL GROUP BY region";
        let regions = query_rows!(sql; day).fetch_all(&self.pool).await?;
        let read = |json: String| {
            let list: Vec<StoredGroup> = serde_json::from_str(&json).unwrap_or_default();
            list.into_iter().map(|group| (group.region, group.uniq)).collect()
        };
        let rolled_up = rolled_up.filter(|_| clients.is_empty());
        Ok(rolled_up.map_or([clients, regions], |(clients, regions)| [clients, regions].map(read)))
    }

    pub async fn live_totals(&self, now: Timestamp) -> Result<LiveTotals> {
        let since = now - ACTIVE_WINDOW;
        let sql = "SELECT region, COUNT(*) FROM live_installs WHERE seen_at > $1 GROUP BY region";
        let regions = query_rows!(sql; since).fetch_all(&self.pool).await?;
        let sql = "SELECT COUNT(agents) AS reporting, CAST(COALESCE(SUM(agents), 0) AS BIGINT) AS agents,
                   (SELECT CAST(COALESCE(SUM(tokens), 0) AS BIGINT) FROM events WHERE happened_at > $2) AS tokens_24h,
                   (SELECT COUNT(DISTINCT install_id) FROM daily_installs WHERE day > $3) AS users_365d,
                   (SELECT CAST(COALESCE(SUM(browsers), 0) AS BIGINT) FROM nodes WHERE seen_at > $4) AS browsers,
                   (SELECT CAST(COALESCE(SUM(viewers), 0) AS BIGINT) FROM nodes WHERE seen_at > $4) AS viewers
            FROM live_installs WHERE seen_at > $1";
        let totals =
            query_rows!(sql; since, now - DAY, (now - DAY * 365).day(), now - NODE_LIFETIME)
                .fetch_one(&self.pool)
                .await?;
        Ok(LiveTotals { regions, ..totals })
    }

    /// Records a node's open sockets, and the frames that it has sent since its last report.
    pub async fn report_node(&self, node: &str, activity: Activity) -> Result<()> {
        let Activity { browsers, viewers, frames } = activity;
        let now = Timestamp::now();
        let mut tx = self.writer().begin().await?;
        let sql = "INSERT INTO nodes VALUES ($1, $2, $3, $4) ON CONFLICT (id) DO UPDATE SET seen_at = $2, browsers = $3, viewers = $4";
        execute!(&mut *tx, sql; node, now, browsers, viewers)?;
        let sql = "INSERT INTO daily_relay AS d SELECT $1, $2, COALESCE(SUM(browsers), 0) FROM nodes WHERE seen_at > $3
            ON CONFLICT (day) DO UPDATE SET frames = d.frames + $2,
            most_browsers = CASE WHEN d.most_browsers > excluded.most_browsers THEN d.most_browsers ELSE excluded.most_browsers END";
        execute!(&mut *tx, sql; now.day(), frames, now - NODE_LIFETIME)?;
        tx.commit().await
    }
}
