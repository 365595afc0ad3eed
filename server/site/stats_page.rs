//! The stats page. It holds every figure as text, and its script keeps those current.

use askama::Template;
use axum::response::Response;

use super::context::{ContentPolicy, PageContext};
use crate::domain::telemetry::UNKNOWN;
use crate::stats::summary::{DailyStats, GroupCount, OTHER, StatsSummary};

#[derive(Template)]
#[template(path = "stats.html")]
struct Page<'a> {
    ctx: &'a PageContext,
    summary: &'a StatsSummary,
}

impl Page<'_> {
    /// The headline numbers, by their names in the API.
    fn counters(&self) -> [(&str, i64); 8] {
        let global = &self.summary.global;
        [
            ("browsers_online", global.browsers_online),
            ("viewers_online", global.viewers_online),
            ("active_users_now", global.active_users_now),
            ("active_agents_now", global.active_agents_now),
            ("relay_frames_lifetime", global.relay_frames_lifetime),
            ("users_365d", global.users_365d),
            ("tokens_24h", global.tokens_24h),
            ("tokens_total_lifetime", global.tokens_total_lifetime),
        ]
    }

    fn breakdowns(&self) -> [(&str, &[GroupCount]); 2] {
        let global = &self.summary.global;
        [
            ("active_regions", &global.active_regions),
            ("popular_mcp_clients", &global.popular_mcp_clients),
        ]
    }

    fn columns(day: &DailyStats) -> [i64; 4] {
        [day.unique_installs, day.tokens, day.most_browsers_online, day.relay_frames]
    }

    fn label(&self, group: &GroupCount) -> String {
        let (geo, language) = (&self.ctx.app.stats.geo, self.ctx.language.code);
        match group.label.as_str() {
            OTHER => self.ctx.t("stats-other").0,
            UNKNOWN => self.ctx.t("stats-unknown").0,
            label => geo.name(label, language).unwrap_or(label.to_owned()),
        }
    }
}

pub async fn show(ctx: PageContext) -> Response {
    match ctx.app.stats.snapshot().await {
        Ok(stats) => ctx.render(ContentPolicy::Plain, &Page { ctx: &ctx, summary: &stats.summary }),
        Err(error) => ctx.render_error(error),
    }
}
