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
        let now = &self.summary.global;
        [
            ("browsers_online", now.browsers_online),
            ("viewers_online", now.viewers_online),
            ("active_users_now", now.active_users_now),
            ("active_agents_now", now.active_agents_now),
            ("relay_frames_lifetime", now.relay_frames_lifetime),
            ("users_365d", now.users_365d),
            ("tokens_24h", now.tokens_24h),
            ("tokens_total_lifetime", now.tokens_total_lifetime),
        ]
    }

    fn breakdowns(&self) -> [(&str, &[GroupCount]); 2] {
        let now = &self.summary.global;
        [("active_regions", &now.active_regions), ("popular_mcp_clients", &now.popular_mcp_clients)]
    }

    fn columns(day: &DailyStats) -> [i64; 4] {
        [day.unique_installs, day.tokens, day.most_browsers_online, day.relay_frames]
    }

    fn label(&self, share: &GroupCount) -> String {
        let (geo, language) = (&self.ctx.app.stats.geo, self.ctx.language.code);
        match share.label.as_str() {
            OTHER => self.ctx.t("stats-other").0,
            UNKNOWN => self.ctx.t("stats-unknown").0,
            label => geo.name(label, language).unwrap_or(label.to_owned()),
        }
    }
}

pub async fn show(ctx: PageContext) -> Response {
    match ctx.app.stats.snapshot().await {
        Ok(now) => ctx.render(ContentPolicy::Plain, &Page { ctx: &ctx, summary: &now.summary }),
        Err(error) => ctx.render_error(error),
    }
}
