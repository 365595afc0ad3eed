//! Prometheus metrics. Every label takes its values from a fixed set, never from a request.

use std::sync::LazyLock;

use prometheus::core::Collector;
use prometheus::{
    HistogramVec, IntCounter, IntCounterVec, IntGauge, IntGaugeVec, Result, histogram_opts, opts,
};

const REQUEST_SECONDS: [f64; 8] = [0.001, 0.005, 0.02, 0.1, 0.25, 1.0, 5.0, 15.0];

pub static METRICS: LazyLock<Metrics> =
    LazyLock::new(|| Metrics::register().expect("the metrics' names are valid and distinct"));

pub struct Metrics {
    pub sockets: IntGaugeVec,
    pub closes: IntCounterVec,
    pub received: Traffic,
    pub sent: Traffic,
    pub requests: IntCounterVec,
    pub request_seconds: HistogramVec,
    pub database_up: IntGauge,
    pub redis_up: IntGauge,
    pub cluster_links: IntGauge,
    pub cluster_bytes: IntCounter,
    pub rooms: IntGauge,
    pub log_bytes: IntGauge,
    pub log_budget: IntGauge,
    pub socket_limit: IntGauge,
    pub memory_budget: IntGauge,
    pub memory_leased: IntGaugeVec,
    pub memory_refusals: IntCounterVec,
    pub storage_free: IntGauge,
    pub storage_reserve: IntGauge,
    pub telemetry_refusals: IntCounter,
    pub sweeps: IntCounter,
}

/// This node's open sockets, and the frames that it has sent.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Activity {
    pub browsers: i64,
    pub viewers: i64,
    pub frames: i64,
}

pub struct Traffic {
    frames: IntCounter,
    bytes: IntCounter,
}

impl Traffic {
    pub fn add(&self, frames: usize, bytes: usize) {
        self.frames.inc_by(frames as u64);
        self.bytes.inc_by(bytes as u64);
    }
}

fn registered<T: Collector + Clone + 'static>(made: Result<T>) -> Result<T> {
    let metric = made?;
    prometheus::register(Box::new(metric.clone())).map(|()| metric)
}

impl Metrics {
    pub fn activity(&self) -> Activity {
        let families = self.sockets.collect();
        let open = |role: &str| {
            let series = families.iter().flat_map(|family| family.get_metric());
            let of_role =
                series.filter(|one| one.get_label().iter().any(|label| label.value() == role));
            of_role.map(|one| one.get_gauge().get_value() as i64).sum()
        };
        let frames = self.sent.frames.get() as i64;
        Activity { browsers: open("source"), viewers: open("viewer"), frames }
    }

    fn register() -> Result<Self> {
        let gauge = |name, help| registered(IntGauge::new(name, help));
        let counters = |name: &str, help: &str, labels: &[&str]| {
            registered(IntCounterVec::new(opts!(name, help), labels))
        };
        let frames = counters("fsb_frames_total", "Frames on sockets.", &["direction"])?;
        let bytes = counters("fsb_frame_bytes_total", "Bytes in those frames.", &["direction"])?;
        let traffic = |direction| Traffic {
            frames: frames.with_label_values(&[direction]),
            bytes: bytes.with_label_values(&[direction]),
        };
        let seconds = histogram_opts!(
            "fsb_http_request_seconds",
            "Time to answer a request.",
            REQUEST_SECONDS.to_vec()
        );
        let published = IntCounter::new("fsb_cluster_bytes_total", "Bytes published to Redis.");
        let sockets = opts!("fsb_sockets", "Open sockets.");
        let leased = opts!("fsb_memory_leased_bytes", "Memory that work in flight holds.");
        Ok(Self {
            sockets: registered(IntGaugeVec::new(sockets, &["role", "client"]))?,
            closes: counters("fsb_socket_closes_total", "Ended sockets.", &["reason"])?,
            received: traffic("in"),
            sent: traffic("out"),
            requests: counters("fsb_http_requests_total", "Requests.", &["route", "status"])?,
            request_seconds: registered(HistogramVec::new(seconds, &["route"]))?,
            database_up: gauge("fsb_database_up", "1 if the database last answered.")?,
            redis_up: gauge("fsb_redis_up", "1 while Redis delivers, -1 without a cluster.")?,
            cluster_links: gauge("fsb_cluster_links", "Links that carry a room between nodes.")?,
            cluster_bytes: registered(published)?,
            rooms: gauge("fsb_rooms", "Rooms with a peer on this node.")?,
            log_bytes: gauge("fsb_log_bytes", "Memory in catch-up logs.")?,
            log_budget: gauge("fsb_log_budget_bytes", "FSB_LOG_BUDGET_MIB, in bytes.")?,
            socket_limit: gauge("fsb_socket_limit", "FSB_MAX_SOCKETS.")?,
            memory_budget: gauge("fsb_memory_budget_bytes", "The memory for work in flight.")?,
            memory_leased: registered(IntGaugeVec::new(leased, &["purpose"]))?,
            memory_refusals: counters(
                "fsb_memory_refusals_total",
                "Work refused for memory.",
                &["purpose"],
            )?,
            storage_free: gauge("fsb_storage_free_bytes", "Space for data, -1 if not known.")?,
            storage_reserve: gauge("fsb_storage_reserve_bytes", "Space kept for small writes.")?,
            telemetry_refusals: registered(IntCounter::new(
                "fsb_telemetry_refusals_total",
                "Reports refused for space.",
            ))?,
            sweeps: registered(IntCounter::new("fsb_sweeps_total", "Sweeps of expired data."))?,
        })
    }
}
