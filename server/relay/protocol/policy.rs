//! What each frame means and who may send it. This is the relay's only check of role and scope:
//! a room takes nothing but the actions made here.

use bytes::Bytes;

use super::envelope::{PageFrame, StockMessage};
use super::frame::{CloseReason, Frame, ParseError};
use super::header::{self, Header, Kind};
use super::member::{Dialect, PeerId, Role};
use super::notice::{self, Notice};
use crate::domain::{Scope, Timestamp};

/// The most that a source's compressed message may hold. Stock snapshots aim for under 1 MiB.
pub const MAX_PAGE_MESSAGE_BYTES: usize = 8 << 20;
/// The most that a viewer's compressed command may hold.
const MAX_COMMAND_BYTES: usize = 256 << 10;

/// A frame that has been read but not yet authorised.
pub enum Input {
    Native(Header, Bytes),
    Page(PageFrame, Frame),
    Stock(StockMessage),
}

/// A keyframe or a delta of a page's stream.
#[derive(Debug)]
pub struct StreamFrame {
    pub dialect: Dialect,
    /// Only native frames have one.
    pub sequence: Option<u32>,
    pub frame: Frame,
}

/// What a room is to do with an authorised frame.
#[derive(Debug)]
pub enum Action {
    /// Answer the sender.
    Reply(Frame),

    /// Start a dialect's log.
    Keyframe(StreamFrame),
    Delta(StreamFrame),
    State(Frame),
    /// Note how many requests wait for a person in the source's browser.
    Waiting(u16),
    /// Pass to one viewer of a dialect, or to all of them, unlogged.
    Deliver(Dialect, Option<PeerId>, Frame),

    /// Pass to a native source.
    Forward(Frame),
    Command(StockMessage),
    Resync(Frame),
    /// Start or resume the sender's stream.
    Start(StockMessage),
    /// Pause or stop the sender's stream, and the source's too if the flag is set.
    Pause(StockMessage, bool),
}

impl Action {
    /// Turns a viewer's action back into a frame: whether it is native, and its bytes.
    pub fn into_input(self) -> Option<(bool, Bytes)> {
        match self {
            Self::Forward(frame) | Self::Resync(frame) => Some((true, frame.bytes().clone())),
            Self::Command(message) | Self::Start(message) | Self::Pause(message, _) => {
                Some((false, message.plain))
            }
            _ => None,
        }
    }
}

/// Why a frame is answered with `relay:error`. The socket stays open.
#[derive(Debug, PartialEq, Eq)]
pub enum Refusal {
    Malformed(ParseError),
    NeedsControl,
    WrongSender,
    SourceBusy,
}

impl Refusal {
    pub fn frame(&self) -> Frame {
        let (code, message) = match self {
            Self::Malformed(cause) => ("malformed", &*cause.to_string()),
            Self::NeedsControl => ("forbidden", "This device may watch, but not control."),
            Self::WrongSender => ("wrong_sender", "This socket may not send that kind of message."),
            Self::SourceBusy => ("source_busy", "The browser is not keeping up with commands."),
        };
        Notice::Error { code, message }.frame()
    }
}

impl Input {
    /// Reads a native header, or a stock message.
    pub fn read(bytes: Bytes, is_native: bool, role: Role) -> Result<Self, InputError> {
        if is_native {
            let header = Header::parse(&bytes).ok_or(InputError::Close(CloseReason::Malformed))?;
            return Ok(Self::Native(header, bytes));
        }
        if role == Role::Source
            && let Some((page, envelope)) = PageFrame::sniff(&bytes)
        {
            return Ok(Self::Page(page, Frame::Text(bytes, envelope)));
        }
        let limit = if role == Role::Source { MAX_PAGE_MESSAGE_BYTES } else { MAX_COMMAND_BYTES };
        StockMessage::parse(bytes, limit).map(Self::Stock).map_err(|cause| match cause {
            ParseError::TooLarge => InputError::Close(CloseReason::TooLarge),
            cause => InputError::Refuse(Refusal::Malformed(cause)),
        })
    }
}

pub enum InputError {
    Refuse(Refusal),
    Close(CloseReason),
}

/// Authorises a frame for its sender's role and scope.
pub fn decide(sender: PeerId, role: Role, scope: Scope, input: Input) -> Result<Action, Refusal> {
    match (input, role) {
        (Input::Stock(message), _) if message.kind == "ping" => {
            Ok(Action::Reply(notice::pong(Timestamp::now())))
        }
        (Input::Native(header, bytes), Role::Source) => from_native_source(header, bytes),
        (Input::Page(page, frame), Role::Source) => Ok(stock_page(page, frame)),
        (Input::Page(..), Role::Viewer) => Err(Refusal::WrongSender),
        (Input::Stock(message), Role::Source) => from_stock_source(message),
        (Input::Native(header, bytes), Role::Viewer) => match (header.kind, scope) {
            (kind, Scope::Agent) if kind != Kind::Control => Err(Refusal::WrongSender),
            (Kind::Resync, _) => Ok(Action::Resync(Frame::Binary(bytes))),
            (Kind::Request, _) | (Kind::Control, Scope::Control | Scope::Agent | Scope::Help) => {
                Ok(Action::Forward(Frame::Binary(header::set_sender(bytes, sender))))
            }
            (Kind::Control, Scope::View) => Err(Refusal::NeedsControl),
            _ => Err(Refusal::WrongSender),
        },
        (Input::Stock(message), Role::Viewer) => from_stock_viewer(message, scope),
    }
}

fn from_native_source(header: Header, bytes: Bytes) -> Result<Action, Refusal> {
    let (dialect, sequence, frame) = (Dialect::Native, Some(header.sequence), Frame::Binary(bytes));
    match header.kind {
        Kind::Keyframe => Ok(Action::Keyframe(StreamFrame { dialect, sequence, frame })),
        Kind::Delta => Ok(Action::Delta(StreamFrame { dialect, sequence, frame })),
        Kind::State => Ok(Action::State(frame)),
        Kind::Reply | Kind::Asset => {
            Ok(Action::Deliver(dialect, (header.peer != 0).then_some(header.peer), frame))
        }
        Kind::Request | Kind::Control | Kind::Resync | Kind::Unknown => Err(Refusal::WrongSender),
    }
}

fn stock_page(page: PageFrame, frame: Frame) -> Action {
    let frame = StreamFrame { dialect: Dialect::Stock, sequence: None, frame };
    match page {
        PageFrame::Snapshot => Action::Keyframe(frame),
        PageFrame::Change => Action::Delta(frame),
    }
}

fn from_stock_source(message: StockMessage) -> Result<Action, Refusal> {
    if let Some(page) = PageFrame::of_type(message.kind.as_bytes()) {
        return Ok(stock_page(page, message.into_frame()));
    }
    let kind = &message.kind;
    if kind == "ext:waiting" {
        let count = waiting_count(&message).ok_or(Refusal::Malformed(ParseError::NotAMessage))?;
        return Ok(Action::Waiting(count));
    }
    if kind == "ext:status" || kind.starts_with("relay:") || kind.starts_with("dash:") {
        return Err(Refusal::WrongSender);
    }
    Ok(Action::Deliver(Dialect::Stock, None, message.into_frame()))
}

fn waiting_count(message: &StockMessage) -> Option<u16> {
    #[derive(serde::Deserialize)]
    struct Body {
        payload: Payload,
    }
    #[derive(serde::Deserialize)]
    struct Payload {
        count: u16,
    }

    serde_json::from_slice::<Body>(&message.plain).ok().map(|body| body.payload.count)
}

fn from_stock_viewer(message: StockMessage, scope: Scope) -> Result<Action, Refusal> {
    match (message.kind.as_str(), scope) {
        (_, Scope::Agent | Scope::Help) => Err(Refusal::WrongSender),
        ("dash:dom-stream-start" | "dash:dom-stream-resume", _) => Ok(Action::Start(message)),
        ("dash:dom-stream-pause" | "dash:dom-stream-stop", _) => {
            Ok(Action::Pause(message, scope == Scope::Control))
        }
        ("dash:request-status" | "dash:ps-subtree-request", _) => Ok(Action::Command(message)),
        (kind, _) if kind.starts_with("ext:") || kind.starts_with("relay:") => {
            Err(Refusal::WrongSender)
        }
        (_, Scope::Control) => Ok(Action::Command(message)),
        (_, Scope::View) => Err(Refusal::NeedsControl),
    }
}
