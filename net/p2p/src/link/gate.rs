//! Stands between one peer's packets and ggrs.
//!
//! ggrs trusts what it is sent, so the gate reads a peer's inputs itself and passes them on in
//! order, no faster than ggrs's queues can hold them. When the peer is gone, the gate speaks for it
//! and says that its seats are empty. So ggrs never sees a disconnect, on whose last frame its
//! survivors could disagree.

use std::collections::VecDeque;

use ggrs::{Frame, NULL_FRAME};

use super::ggrs_format::{Body, Mirror, decode_frames, encode_frames};
use crate::input::ABSENT;

/// How far past ggrs's frame it is given inputs. A spectator's queue holds 60.
const MAX_LEAD_FRAMES: u32 = 56;
/// How far past ggrs's frame inputs are accepted, and so the most in one packet.
const MAX_AHEAD_FRAMES: u32 = 512;
const MAX_KEPT_FRAMES: usize = 2 * MAX_AHEAD_FRAMES as usize;
/// More than two peers can be apart in what they have of a third.
const REMAINS_FRAMES: usize = 128;
const MAX_WAITING_MESSAGES: usize = 256;
const MAX_OPEN_PINGS: usize = 64;

#[derive(Clone, Copy, PartialEq)]
enum Stage {
    Open,
    /// The peer is no longer listened to. Other peers may yet add to its inputs.
    Closed,
    /// Its inputs are final.
    Sealed,
}

pub(crate) struct Gate {
    stage: Stage,
    seats: u8,
    /// ggrs expects checksums only between players.
    compares: bool,
    /// One frame of the peer's seats, all empty. It has no bytes if the peer sends no inputs.
    absence: Vec<u8>,
    /// The latest frames before `known`.
    frames: VecDeque<Vec<u8>>,
    known: u32,
    passed_on: u32,
    /// Whether inputs came that ggrs has yet to acknowledge.
    owes_ack: bool,
    magic: Option<u16>,
    waiting: VecDeque<Body>,
    pings: VecDeque<u128>,
}

impl Gate {
    /// The peer sends `inputs` of `input_bytes` for each frame, from frame `delay` on.
    pub(crate) fn new(seats: u8, inputs: usize, input_bytes: usize, delay: u32) -> Self {
        let mut absence = vec![0; inputs * input_bytes];
        let frames = vec![absence.clone(); delay as usize].into();
        absence.iter_mut().step_by(input_bytes).for_each(|tag| *tag = ABSENT);
        Self {
            stage: Stage::Open,
            seats,
            compares: (1..usize::from(seats)).contains(&inputs),
            absence,
            frames,
            known: delay,
            passed_on: 0,
            owes_ack: false,
            magic: None,
            waiting: VecDeque::new(),
            pings: VecDeque::new(),
        }
    }

    /// The peer's inputs for `frame`, if they are known.
    pub(crate) fn frame(&self, frame: u32) -> Option<&[u8]> {
        match self.known.checked_sub(frame).filter(|age| *age > 0) {
            Some(age) => Some(&self.frames[self.frames.len().checked_sub(age as usize)?]),
            None => (self.stage == Stage::Sealed).then_some(&self.absence),
        }
    }

    /// For how many frames the peer gave inputs.
    pub(crate) fn known_frames(&self) -> u32 {
        self.known
    }

    pub(crate) fn close(&mut self) {
        if self.stage == Stage::Open {
            self.stage = Stage::Closed;
        }
    }

    pub(crate) fn seal(&mut self) {
        self.stage = Stage::Sealed;
        // Or ggrs would go on slowing down for the peer.
        self.waiting.push_back(Body::QualityReport { frame_advantage: 0, ping: 0 });
    }

    /// The latest frames, after the number of the first.
    pub(crate) fn remains(&self) -> (u32, Vec<Vec<u8>>) {
        let count = self.frames.len().min(REMAINS_FRAMES);
        let frames = self.frames.range(self.frames.len() - count..).cloned().collect();
        (self.known - count as u32, frames)
    }

    /// Adds those of `frames` that are new. Returns whether they fit to what is known.
    pub(crate) fn extend(&mut self, first: u32, frames: Vec<Vec<u8>>) -> bool {
        let Some(old) = self.known.checked_sub(first) else { return false };
        if frames.iter().any(|frame| frame.len() != self.absence.len())
            || self.stage == Stage::Sealed && frames.len() > old as usize
        {
            return false;
        }
        for frame in frames.into_iter().skip(old as usize) {
            self.frames.push_back(frame);
            self.known += 1;
        }
        self.frames.drain(..self.frames.len().saturating_sub(MAX_KEPT_FRAMES));
        true
    }

    /// Takes a message from the peer while ggrs is at `frame`. Returns whether it made sense.
    pub(super) fn handle(&mut self, bytes: &[u8], frame: u32) -> bool {
        let Some(Mirror { magic, body }) = Mirror::read(bytes) else { return false };
        if self.stage != Stage::Open {
            return true;
        }
        let horizon = frame + MAX_AHEAD_FRAMES;
        let sends_inputs = !self.absence.is_empty();
        let body = match body {
            _ if self.magic.is_some_and(|known| known != magic) => return false,
            Body::Input { start_frame, ack_frame, bytes, .. } if sends_inputs => {
                let Ok(start) = u32::try_from(start_frame) else { return false };
                let room = horizon.saturating_sub(start) as usize;
                let frames = self.reference(start).and_then(|it| decode_frames(&it, &bytes, room));
                if !frames.is_some_and(|frames| self.extend(start, frames)) {
                    return false;
                }
                self.owes_ack = true;
                Body::InputAck(ack_frame)
            }
            Body::ChecksumReport { frame, .. }
                if self.compares && u32::try_from(frame).is_ok_and(|it| it <= horizon) =>
            {
                body
            }
            Body::Input { .. } | Body::ChecksumReport { .. } => return false,
            Body::QualityReply { pong } if !self.pings.contains(&pong) => return false,
            body => body,
        };
        self.magic = Some(magic);
        if self.waiting.len() < MAX_WAITING_MESSAGES {
            self.waiting.push_back(body);
        }
        true
    }

    /// Looks at a message from ggrs, and returns whether to send it. The world stands still after
    /// `stop`, so later checksums mean nothing.
    pub(super) fn lets_out(&mut self, bytes: &[u8], stop: Frame) -> bool {
        match Mirror::read(bytes).map(|mirror| mirror.body) {
            Some(Body::ChecksumReport { frame, .. }) if frame > stop => return false,
            Some(Body::QualityReport { ping, .. }) => {
                self.pings.truncate(MAX_OPEN_PINGS - 1);
                self.pings.push_front(ping);
            }
            _ => {}
        }
        self.stage == Stage::Open
    }

    /// What ggrs, which is at `frame`, is to hear from the peer now.
    pub(super) fn messages(&mut self, frame: u32, stop: Frame) -> Vec<ggrs::Message> {
        let Some(magic) = self.magic else { return Vec::new() };
        let mut bodies: Vec<Body> = self.waiting.drain(..).collect();
        bodies.retain(|body| !matches!(body, Body::ChecksumReport { frame, .. } if *frame > stop));
        if self.stage != Stage::Open {
            bodies.push(Body::InputAck(Frame::MAX));
        }
        let available = if self.stage == Stage::Sealed { frame + 2 } else { self.known };
        let due = self.passed_on..available.min(frame + MAX_LEAD_FRAMES);
        let frames: Vec<Vec<u8>> = due.map_while(|it| Some(self.frame(it)?.to_vec())).collect();
        if (std::mem::take(&mut self.owes_ack) || !frames.is_empty())
            && !self.absence.is_empty()
            && let Some(reference) = self.reference(self.passed_on)
        {
            bodies.push(Body::Input {
                statuses: vec![(false, NULL_FRAME); self.seats.into()],
                disconnect_requested: false,
                start_frame: self.passed_on as Frame,
                ack_frame: NULL_FRAME,
                bytes: encode_frames(&reference, &frames),
            });
            self.passed_on += frames.len() as u32;
        }
        bodies.into_iter().filter_map(|body| Mirror { magic, body }.to_ggrs()).collect()
    }

    /// What the frames from `start` on are encoded against.
    fn reference(&self, start: u32) -> Option<Vec<u8>> {
        match start.checked_sub(1) {
            Some(before) => self.frame(before).map(<[u8]>::to_vec),
            None => Some(vec![0; self.absence.len()]),
        }
    }
}
