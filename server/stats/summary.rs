//! The public stats, in stock FSB's shapes with the relay's figures added.

use serde::Serialize;
use utoipa::ToSchema;

use crate::domain::{DAY, Timestamp};
use crate::store::Store;
use crate::store::stats::DayTotals;

pub const OTHER: &str = "Other";

#[derive(Clone, Debug, PartialEq, Serialize, ToSchema)]
pub struct GroupCount {
    pub label: String,
    pub uniq: i64,
}

/// Sorts groups by size. Those under `floor` are pooled, and shown only if the pool reaches it.
fn anonymise(groups: Vec<(String, i64)>, floor: i64) -> Vec<GroupCount> {
    let (mut shown, pooled): (Vec<_>, Vec<_>) =
        groups.into_iter().partition(|(label, count)| *count >= floor && label != OTHER);
    shown.sort_by(|a, b| b.1.cmp(&a.1).then_with(|| a.0.cmp(&b.0)));
    let rest = pooled.iter().map(|(_, count)| count).sum();
    shown.extend((rest >= floor).then(|| (OTHER.to_owned(), rest)));
    shown.into_iter().map(|(label, uniq)| GroupCount { label, uniq }).collect()
}

fn ratio(part: i64, whole: i64, if_none: f64) -> f64 {
    if whole == 0 { if_none } else { part as f64 / whole as f64 }
}

#[derive(Clone, PartialEq, Serialize, ToSchema)]
pub struct DailyStats {
    pub day_utc: String,
    pub unique_installs: i64,
    pub tokens: i64,
    #[schema(required)]
    agents_active: Option<i64>,
    #[schema(required)]
    reported_agent_daily_peak_sum: Option<i64>,
    active_reporting_installs: i64,
    active_coverage: f64,
    active_data_state: &'static str,
    pub relay_frames: i64,
    pub most_browsers_online: i64,
}

impl From<DayTotals> for DailyStats {
    fn from(day: DayTotals) -> Self {
        let active_coverage = ratio(day.reporting, day.installs, 1.0);
        Self {
            day_utc: day.day,
            unique_installs: day.installs,
            tokens: day.tokens,
            agents_active: None,
            reported_agent_daily_peak_sum: day.agents,
            active_reporting_installs: day.reporting,
            active_coverage,
            active_data_state: match day.agents {
                None => "unavailable",
                Some(_) if active_coverage < 1.0 => "partial",
                Some(_) => "ready",
            },
            relay_frames: day.frames,
            most_browsers_online: day.most_browsers,
        }
    }
}

/// The fields that both stats replies have.
#[derive(Clone, PartialEq, Serialize, ToSchema)]
pub struct StatsMetadata {
    #[schema(required)]
    aggregate_as_of_day: Option<String>,
    #[schema(required)]
    active_history_since: Option<String>,
    active_count_version: u8,
    active_history_complete: bool,
}

#[derive(Clone, PartialEq, Serialize, ToSchema)]
pub struct GlobalStats {
    #[serde(flatten)]
    metadata: StatsMetadata,
    pub active_users_now: i64,
    pub active_agents_now: i64,
    active_agents_reporting_users_now: i64,
    active_agents_coverage: f64,
    active_agents_bucket: &'static str,
    avg_agents_per_reporting_user: f64,
    avg_agents_per_user: f64,
    pub tokens_24h: i64,
    active_metric_semantics: &'static str,
    pub users_365d: i64,
    total_users: i64,
    pub tokens_total_lifetime: i64,
    agent_days_since_active_v2: i64,
    aggregate_active_reporting_installs: i64,
    aggregate_active_coverage: f64,
    pub popular_mcp_clients: Vec<GroupCount>,
    popular_regions: Vec<GroupCount>,
    popular_agents: Vec<GroupCount>,
    #[schema(required)]
    agent_days_lifetime: Option<i64>,
    #[schema(required)]
    total_agents_lifetime: Option<i64>,
    /// The regions of the installs that are active now.
    pub active_regions: Vec<GroupCount>,
    pub anonymity_floor: i64,
    pub browsers_online: i64,
    pub viewers_online: i64,
    pub relay_frames_lifetime: i64,
}

#[derive(Serialize, ToSchema)]
pub struct StatsSeries<'a> {
    #[serde(flatten)]
    metadata: &'a StatsMetadata,
    active_metric_semantics: &'static str,
    d30: &'a [DailyStats],
    d90: &'a [DailyStats],
    d365: &'a [DailyStats],
}

#[derive(PartialEq)]
pub struct StatsSummary {
    pub global: GlobalStats,
    /// Oldest first, without the days on which nothing happened.
    pub days: Vec<DailyStats>,
}

impl StatsSummary {
    pub async fn load(store: &Store, floor: i64) -> sqlx::Result<Self> {
        let now = Timestamp::now();
        let days: Vec<DailyStats> =
            store.day_totals(now).await?.into_iter().map(DailyStats::from).collect();
        let latest = days.iter().rfind(|day| day.unique_installs > 0);
        let [clients, regions] = match latest {
            Some(day) => store.breakdowns(&day.day_utc).await?,
            None => Default::default(),
        };
        let live = store.live_totals(now).await?;
        let (agents, reporting) = (live.agents, live.reporting);
        let users = live.regions.iter().map(|(_, count)| count).sum();
        let mean_agents = (ratio(agents, reporting, 0.0) * 10.0).round() / 10.0;
        let counted = || days.iter().filter(|day| day.reported_agent_daily_peak_sum.is_some());
        let global = GlobalStats {
            metadata: StatsMetadata {
                aggregate_as_of_day: latest.map(|day| day.day_utc.clone()),
                active_history_since: counted().next().map(|day| day.day_utc.clone()),
                active_count_version: 2,
                active_history_complete: false,
            },
            active_users_now: users,
            active_agents_now: agents,
            active_agents_reporting_users_now: reporting,
            active_agents_coverage: ratio(reporting, users, 1.0),
            active_agents_bucket: match agents {
                ..=0 => "0",
                1 => "1",
                2..=4 => "2-4",
                5..=8 => "5-8",
                9..=16 => "9-16",
                17..=32 => "17-32",
                _ => "33+",
            },
            avg_agents_per_reporting_user: mean_agents,
            avg_agents_per_user: mean_agents,
            tokens_24h: live.tokens_24h,
            active_metric_semantics: "reported_registry_count_v2",
            users_365d: live.users_365d,
            total_users: live.users_365d,
            tokens_total_lifetime: days.iter().map(|day| day.tokens).sum(),
            agent_days_since_active_v2: counted()
                .filter_map(|day| day.reported_agent_daily_peak_sum)
                .sum(),
            aggregate_active_reporting_installs: latest
                .map_or(0, |day| day.active_reporting_installs),
            aggregate_active_coverage: latest.map_or(1.0, |day| day.active_coverage),
            popular_mcp_clients: anonymise(clients, floor),
            popular_regions: anonymise(regions, floor),
            popular_agents: Vec::new(),
            agent_days_lifetime: None,
            total_agents_lifetime: None,
            active_regions: anonymise(live.regions, floor),
            anonymity_floor: floor,
            browsers_online: live.browsers,
            viewers_online: live.viewers,
            relay_frames_lifetime: days.iter().map(|day| day.relay_frames).sum(),
        };
        Ok(Self { global, days })
    }

    /// The last `count` days, today included.
    pub fn last_days(&self, count: u32) -> &[DailyStats] {
        let before = (Timestamp::now() - DAY * count).day();
        &self.days[self.days.partition_point(|day| day.day_utc <= before)..]
    }

    pub fn series(&self) -> StatsSeries<'_> {
        let [d30, d90, d365] = [30, 90, 365].map(|count| self.last_days(count));
        let active_metric_semantics = "sum_of_per_install_daily_peaks";
        StatsSeries { metadata: &self.global.metadata, active_metric_semantics, d30, d90, d365 }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::util::seeded())]

        #[test]
        fn no_group_under_the_floor_is_shown_and_few_are_left_out(
            groups in prop::collection::hash_map("[A-D]{2}|Other", 1..12i64, 0..9),
            floor in 1..8i64,
        ) {
            let total: i64 = groups.values().sum();
            let shown = anonymise(groups.into_iter().collect(), floor);
            prop_assert!(shown.iter().all(|share| share.uniq >= floor));
            prop_assert!((0..floor).contains(&(total - shown.iter().map(|share| share.uniq).sum::<i64>())));
        }
    }
}
