//! The stats page. It holds every figure as text, and its script keeps those current.

use askama::Template;
use axum::response::Response;

use super::frame::{Frame, Policy};
use crate::stats;
use crate::stats::figures::{DailyStats, Figures, GroupCount, OTHER};

#[derive(Template)]
#[template(path = "stats.html")]
struct Page<'a> {
    f: &'a Frame,
    figures: &'a Figures,
}

impl Page<'_> {
    /// By their names in the API.
    fn counters(&self) -> [(&str, i64); 8] {
        let now = &self.figures.global;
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
        let now = &self.figures.global;
        [("active_regions", &now.active_regions), ("popular_mcp_clients", &now.popular_mcp_clients)]
    }

    fn columns(day: &DailyStats) -> [i64; 4] {
        [day.unique_installs, day.tokens, day.most_browsers_online, day.relay_frames]
    }

    fn label(&self, share: &GroupCount) -> String {
        match share.label.as_str() {
            OTHER => self.f.t("stats-other").0,
            stats::event::UNKNOWN => self.f.t("stats-unknown").0,
            label => {
                self.f.app.stats.geo.name(label, self.f.language.code).unwrap_or(label.to_owned())
            }
        }
    }
}

pub async fn show(f: Frame) -> Response {
    match stats::snapshot(&f.app).await {
        Ok(now) => f.show(Policy::Plain, &Page { f: &f, figures: &now.figures }),
        Err(error) => f.refuse(error),
    }
}
