//! The fixed header of a native frame, which is all that the relay reads of one that it passes on.
//!
//! Big-endian: version u8, kind u8, flags u16, sequence u32, peer u32.

use bytes::{Bytes, BytesMut};

use super::member::PeerId;

const VERSION: u8 = 1;
const LENGTH: usize = 12;
const PEER_OFFSET: usize = 8;
const KIND_CONTROL: u8 = 17;
const FLAG_DEFLATED: u8 = 1;
const FLAG_MORE: u8 = 2;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Keyframe,
    Delta,
    State,
    Reply,
    Asset,
    Request,
    Control,
    Resync,
    /// A kind that this version does not know. It is refused, and the socket stays open.
    Unknown,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Header {
    pub kind: Kind,
    pub sequence: u32,
    pub peer: PeerId,
}

impl Header {
    /// Reads a frame's header. `None` if the frame is too short or of another version.
    pub fn parse(frame: &[u8]) -> Option<Self> {
        let &[VERSION, kind, _, _, s0, s1, s2, s3, p0, p1, p2, p3] = frame.first_chunk()? else {
            return None;
        };
        let kind = match kind {
            1 => Kind::Keyframe,
            2 => Kind::Delta,
            3 => Kind::State,
            4 => Kind::Reply,
            5 => Kind::Asset,
            16 => Kind::Request,
            KIND_CONTROL => Kind::Control,
            18 => Kind::Resync,
            _ => Kind::Unknown,
        };
        let sequence = u32::from_be_bytes([s0, s1, s2, s3]);
        Some(Self { kind, sequence, peer: u32::from_be_bytes([p0, p1, p2, p3]) })
    }
}

/// Writes the true sender into the frame's peer field, whatever the sender wrote there.
pub fn set_sender(frame: Bytes, sender: PeerId) -> Bytes {
    let mut frame = BytesMut::from(frame);
    if let Some(field) = frame.get_mut(PEER_OFFSET..LENGTH) {
        field.copy_from_slice(&sender.to_be_bytes());
    }
    frame.freeze()
}

/// Makes a Control frame that holds all of `body`. Its sender is still to be set.
pub fn control(body: &[u8]) -> (Header, Bytes) {
    let frame = [&[VERSION, KIND_CONTROL][..], &[0; LENGTH - 2], body].concat();
    (Header { kind: Kind::Control, sequence: 0, peer: 0 }, frame.into())
}

/// A frame's part of a body.
pub struct Fragment<'a> {
    pub body: &'a [u8],
    pub is_deflated: bool,
    pub is_last: bool,
}

pub fn fragment(frame: &[u8]) -> Option<Fragment<'_>> {
    let ([_, _, _, flags, ..], body) = frame.split_first_chunk::<LENGTH>()?;
    Some(Fragment {
        body,
        is_deflated: flags & FLAG_DEFLATED != 0,
        is_last: flags & FLAG_MORE == 0,
    })
}

#[cfg(test)]
mod tests {
    use proptest::collection::vec;
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::util::seeded())]

        #[test]
        fn any_bytes_parse_exactly_when_long_enough_and_of_this_version(
            version in 0..3u8,
            rest in vec(any::<u8>(), 0..24),
        ) {
            let frame = [&[version], &rest[..]].concat();
            prop_assert_eq!(Header::parse(&frame).is_some(), version == 1 && frame.len() >= 12);
        }

        #[test]
        fn setting_the_sender_changes_the_peer_and_nothing_else(
            (flags, sequence, claimed, sender) in any::<(u16, u32, u32, u32)>(),
            body in vec(any::<u8>(), 0..24),
        ) {
            let frame = |peer: u32| {
                let (flags, sequence) = (flags.to_be_bytes(), sequence.to_be_bytes());
                [&[1, 17], &flags[..], &sequence, &peer.to_be_bytes(), &body].concat()
            };
            let changed = set_sender(frame(claimed).into(), sender);
            prop_assert_eq!(&changed, &frame(sender));
            let expected = Header { kind: Kind::Control, sequence, peer: sender };
            prop_assert_eq!(Header::parse(&changed), Some(expected));
        }
    }
}
