//! Stores telemetry, erases it, and rolls it up into daily totals.

use super::prelude::*;
use crate::domain::telemetry::{ACTIVE_WINDOW, TelemetryEvent, UNKNOWN};

pub struct EventBatch<'a> {
    pub install: &'a str,
    pub sender: &'a Digest,
    pub region: &'a str,
    pub events: &'a [TelemetryEvent],
}

/// Today's use of the budgets: the first two by an address, the last by an install.
#[derive(FromRow)]
pub struct BudgetUse {
    pub other_installs: i64,
    pub tokens: i64,
    pub events: i64,
}

impl Store {
    /// The rows that stay for days: events, and each install's daily totals.
    pub async fn count_telemetry_rows(&self) -> Result<i64> {
        let sql = "SELECT (SELECT COUNT(*) FROM events) + (SELECT COUNT(*) FROM daily_installs)";
        query_value!(sql).fetch_one(&self.pool).await
    }

    pub async fn event_owner(&self, id: &str) -> Result<Option<String>> {
        let sql = "SELECT install_id FROM events WHERE id = $1";
        query_value!(sql; id).fetch_optional(&self.pool).await
    }

    pub async fn telemetry_budget_use(
        &self,
        sender: &Digest,
        install: &str,
        now: Timestamp,
    ) -> Result<BudgetUse> {
        let sql = "SELECT COUNT(CASE WHEN install_id <> $2 THEN 1 END) AS other_installs, CAST(COALESCE(SUM(tokens), 0) AS BIGINT) AS tokens,
                   (SELECT CAST(COALESCE(SUM(events), 0) AS BIGINT) FROM telemetry_budgets WHERE install_id = $2 AND day = $3) AS events
            FROM telemetry_budgets WHERE sender = $1";
        query_rows!(sql; sender, install, now.day()).fetch_one(&self.pool).await
    }

    /// Stores a batch, and returns how many of its events were new.
    pub async fn add_events(&self, batch: EventBatch<'_>, now: Timestamp) -> Result<u64> {
        let EventBatch { install, sender, region, events } = batch;
        let newest = events.iter().max_by_key(|event| event.at);
        let newest = newest.filter(|event| event.at > now - ACTIVE_WINDOW);
        let mut tx = self.writer().begin().await?;
        // First, as this row makes an install's batches take turns. A count of agents that is still
        // current gives way only to a later one, not to a batch that arrives late.
        let sql = "INSERT INTO live_installs AS l VALUES ($1, $2, $3, $4, $5)
            ON CONFLICT (install_id) DO UPDATE SET seen_at = $2, region = $3,
                agents = CASE WHEN l.agents_at > $5 AND l.agents_at > $6 THEN l.agents ELSE $4 END,
                agents_at = CASE WHEN l.agents_at > $5 THEN l.agents_at ELSE $5 END";
        let (agents, agents_at) =
            newest.map_or((None, Timestamp(0)), |event| (event.agents, event.at.min(now)));
        execute!(&mut *tx, sql; install, now, region, agents, agents_at, now - ACTIVE_WINDOW)?;
        let (mut inserted, mut tokens) = (0, 0);
        for event in events {
            let sql = "INSERT INTO events VALUES ($1, $2, $3, $4, $5) ON CONFLICT DO NOTHING";
            let is_new =
                execute!(&mut *tx, sql; &event.id, install, event.at, now, event.tokens())? > 0;
            if !is_new {
                continue;
            }
            (inserted, tokens) = (inserted + 1, tokens + event.tokens());
            let day = event.at.min(now).day();
            let sql = "INSERT INTO daily_installs AS d VALUES ($1, $2, $3, $4, $5, 1, $6, $7)
                ON CONFLICT (install_id, day) DO UPDATE
                SET tokens_in = d.tokens_in + $3, tokens_out = d.tokens_out + $4, events = d.events + 1, region = $6,
                    most_agents = CASE WHEN d.most_agents > $5 THEN d.most_agents ELSE $5 END,
                    reports_agents = d.reports_agents | $7";
            execute!(&mut *tx, sql; install, &day, event.tokens_in, event.tokens_out,
                event.agents.unwrap_or(0), region, i64::from(event.agents.is_some()))?;
            if event.client != UNKNOWN {
                let sql = "INSERT INTO daily_clients VALUES ($1, $2, $3) ON CONFLICT DO NOTHING";
                execute!(&mut *tx, sql; install, &day, event.client)?;
            }
        }
        let sql = "INSERT INTO telemetry_budgets AS b VALUES ($1, $2, $3, $4, $5)
            ON CONFLICT (install_id, day, sender) DO UPDATE SET tokens = b.tokens + $4, events = b.events + $5";
        execute!(&mut *tx, sql; install, now.day(), sender, tokens, events.len() as i64)?;
        tx.commit().await.map(|()| inserted)
    }

    pub async fn forget_install(&self, install: &str) -> Result<()> {
        let mut tx = self.writer().begin().await?;
        for table in
            ["live_installs", "events", "daily_installs", "daily_clients", "telemetry_budgets"]
        {
            let delete = AssertSqlSafe(format!("DELETE FROM {table} WHERE install_id = $1"));
            execute!(&mut *tx, delete; install)?;
        }
        tx.commit().await
    }

    /// Totals the days before yesterday, and deletes what has expired. Every statement can be
    /// repeated, so any number of nodes may run this at once.
    pub async fn roll_up_telemetry(&self, now: Timestamp) -> Result<()> {
        let (pool, today) = (self.writer(), now.day());
        let sql = "SELECT DISTINCT day FROM daily_installs WHERE day < $1 AND day NOT IN (SELECT day FROM daily_totals)";
        let open: Vec<String> = query_value!(sql; (now - DAY).day()).fetch_all(pool).await?;
        for day in open {
            let [clients, regions] = self.breakdowns(&day).await?;
            let list = |key: &str, groups: Vec<(String, i64)>| {
                let entry = |(label, uniq)| serde_json::json!({ key: label, "uniq": uniq });
                groups.into_iter().map(entry).collect::<serde_json::Value>().to_string()
            };
            let sql = "INSERT INTO daily_totals
                SELECT day, COUNT(*), SUM(tokens_in), SUM(tokens_out), CASE WHEN SUM(reports_agents) > 0 THEN SUM(most_agents) END,
                       $2, $3, SUM(reports_agents)
                FROM daily_installs WHERE day = $1 GROUP BY day ON CONFLICT DO NOTHING";
            execute!(pool, sql; &day, list("mcp_client", clients), list("region", regions))?;
        }
        execute!(pool, "DELETE FROM events WHERE received_at < $1"; now - DAY * 7)?;
        execute!(pool, "DELETE FROM daily_clients WHERE day < $1"; (now - DAY * 7).day())?;
        execute!(pool, "DELETE FROM daily_installs WHERE day < $1"; (now - DAY * 365).day())?;
        execute!(pool, "DELETE FROM live_installs WHERE seen_at < $1"; now - ACTIVE_WINDOW)?;
        execute!(pool, "DELETE FROM nodes WHERE seen_at < $1"; now - ACTIVE_WINDOW)?;
        execute!(pool, "DELETE FROM telemetry_budgets WHERE day < $1"; &today)?;
        let sql = "DELETE FROM settings WHERE name LIKE 'salt %' AND name < $1";
        execute!(pool, sql; format!("salt {today}")).map(drop)
    }
}
