//! Wall-clock time as the database and the API carry it.

use std::ops::{Add, Sub};
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use serde::{Serialize, Serializer};

pub const DAY: Duration = Duration::from_secs(24 * 60 * 60);

/// Milliseconds since the Unix epoch. Serialises as ISO 8601.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, utoipa::ToSchema, sqlx::Type)]
#[sqlx(transparent, no_pg_array)]
#[schema(value_type = String, format = DateTime, description = "A time in UTC.")]
pub struct Timestamp(pub i64);

impl Timestamp {
    pub fn now() -> Self {
        Self(0) + SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default()
    }

    /// How long after `earlier` this is; zero if it is not later.
    pub fn since(self, earlier: Self) -> Duration {
        Duration::from_millis(self.0.saturating_sub(earlier.0).try_into().unwrap_or(0))
    }

    /// `2026-01-02 03:04:05`, the form in which stock clients get a key's creation time.
    pub fn to_sql_time(self) -> String {
        let iso = humantime::format_rfc3339_seconds(self.system_time()).to_string();
        iso.trim_end_matches('Z').replace('T', " ")
    }

    /// `2026-01-02`, in UTC.
    pub fn day(self) -> String {
        self.to_sql_time().chars().take(10).collect()
    }

    /// The start of its day, in UTC.
    pub fn midnight(self) -> Self {
        Self(self.0 - self.0.rem_euclid(millis(DAY)))
    }

    fn system_time(self) -> SystemTime {
        UNIX_EPOCH + self.since(Self(0))
    }
}

fn millis(duration: Duration) -> i64 {
    duration.as_millis().try_into().unwrap_or(i64::MAX)
}

impl Add<Duration> for Timestamp {
    type Output = Self;

    fn add(self, duration: Duration) -> Self {
        Self(self.0.saturating_add(millis(duration)))
    }
}

impl Sub<Duration> for Timestamp {
    type Output = Self;

    fn sub(self, duration: Duration) -> Self {
        Self(self.0.saturating_sub(millis(duration)))
    }
}

impl Serialize for Timestamp {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(&humantime::format_rfc3339_millis(self.system_time()))
    }
}
