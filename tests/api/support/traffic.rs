//! A source and a viewer that keep a page and commands flowing, and redial as real clients do.
//! The page is a counter, so the viewer can tell any gap, and each command has a number.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use tokio::task::JoinSet;
use tokio::time::{interval, sleep};

use super::*;

const TICK: Duration = Duration::from_millis(10);

#[derive(Default)]
struct State {
    /// Where each side dials next: the source, then the viewer.
    urls: [String; 2],
    page: u32,
    mirror: Option<u32>,
    is_online: bool,
    commands_sent: u32,
    commands_run: Vec<u32>,
    gaps: usize,
    dials: usize,
}

pub struct Traffic {
    state: Arc<Mutex<State>>,
    _tasks: JoinSet<()>,
}

/// The kind and the number of a native frame.
fn read(frame: &Frame) -> Option<(u8, u32)> {
    let Frame::Binary(bytes) = frame else { return None };
    Some((bytes[1], u32::from_be_bytes(bytes[4..8].try_into().unwrap())))
}

impl State {
    fn source(&mut self, received: Option<&Frame>, is_streaming: &mut bool) -> Option<Frame> {
        let Some(frame) = received else {
            self.page += 1;
            return is_streaming.then(|| native(DELTA, self.page, 0, [0; 600]));
        };
        self.commands_run.extend(read(frame).map(|(_, number)| number));
        *is_streaming |= frame.is("relay:keyframe");
        frame.is("relay:keyframe").then(|| native(KEYFRAME, self.page, 0, ""))
    }

    fn viewer(&mut self, received: Option<&Frame>) -> Option<Frame> {
        let Some(frame) = received else {
            self.commands_sent += 1;
            return Some(native(CONTROL, self.commands_sent, 0, ""));
        };
        if frame.is("ext:status") {
            (self.is_online, self.mirror) = (frame.json()["payload"]["online"] == true, None);
        }
        if let Some((kind, number)) = read(frame) {
            self.gaps += usize::from(kind == DELTA && self.mirror != Some(number - 1));
            self.mirror = Some(number);
        }
        None
    }
}

async fn run(state: Arc<Mutex<State>>, client: Client, credential: String) {
    let is_source = matches!(client, Client::Source);
    loop {
        let (query, protocols) = client.connect_options(&credential);
        let url = state.lock().unwrap().urls[usize::from(!is_source)].clone();
        if let Ok(mut peer) = Peer::dial(&url, &query, protocols).await {
            state.lock().unwrap().dials += 1;
            let (mut ticks, mut is_streaming) = (interval(TICK), false);
            loop {
                let received = tokio::select! {
                    _ = ticks.tick() => None,
                    frame = peer.try_receive() => match frame {
                        Some(Frame::Close(_)) | None => break,
                        frame => frame,
                    },
                };
                let answer = match is_source {
                    true => state.lock().unwrap().source(received.as_ref(), &mut is_streaming),
                    false => state.lock().unwrap().viewer(received.as_ref()),
                };
                if let Some(frame) = answer
                    && !peer.try_send(&frame).await
                {
                    break;
                }
            }
        }
        state.lock().unwrap().is_online &= is_source;
        sleep(5 * TICK).await;
    }
}

impl Traffic {
    /// Returns once it flows both ways.
    pub async fn start(source: &Server, viewer: &Server) -> Self {
        let key = source.register().await;
        let grant = viewer.pair(&key, "control").await.token;
        let mut tasks = JoinSet::new();
        let state = Arc::<Mutex<State>>::default();
        state.lock().unwrap().urls = [source, viewer].map(|node| node.process.url.clone());
        tasks.spawn(run(state.clone(), Client::Source, key));
        tasks.spawn(run(state.clone(), Client::Viewer, grant));
        let traffic = Self { state, _tasks: tasks };
        traffic.wait_until_flowing().await;
        traffic
    }

    /// Where each side goes when it next has to dial, as a load balancer would choose.
    pub fn route(&self, source: &Server, viewer: &Server) {
        self.state.lock().unwrap().urls = [source, viewer].map(|node| node.process.url.clone());
    }

    /// Waits until a change and a command made from now on have arrived, and checks all so far.
    pub async fn wait_until_flowing(&self) {
        let state = || self.state.lock().unwrap();
        let (page, sent) = {
            let state = state();
            (state.page, state.commands_sent)
        };
        eventually(async || {
            let state = state();
            state.is_online
                && state.mirror > Some(page + 10)
                && state.commands_run.last() > Some(&sent)
        })
        .await;
        let state = state();
        assert_eq!(state.gaps, 0, "a delta came after a gap");
        assert!(
            state.commands_run.is_sorted_by(|a, b| a < b),
            "a command ran twice or out of order"
        );
    }

    pub async fn wait_until_offline(&self) {
        eventually(async || !self.state.lock().unwrap().is_online).await;
    }

    /// Sockets opened so far, by both sides.
    pub fn dials(&self) -> usize {
        self.state.lock().unwrap().dials
    }
}
