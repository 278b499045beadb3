//! The relay's copy of the roster. A line changes only a few times for each snapshot that its
//! member is granted, and only changed lines are sent, so no member can flood the others.

use retick::{Build, Tick};

use super::peer::Peer;
use crate::limits::MAX_ROSTER_MEMBERS;
use crate::wire::{RosterHead, RosterLine, RosterUpdate, WireMachine};
use crate::{ConnectionId, PublicKey};

pub(super) struct Register {
    head: RosterHead,
    entries: Vec<Entry>,
    /// Counts the changes.
    revision: u64,
}

struct Entry {
    key: PublicKey,
    /// The latest one. Numbers are not used again, so it needs no clearing.
    connection: ConnectionId,
    line: RosterLine,
    revision: u64,
}

impl Register {
    pub(super) fn new(label: String, build: Build, seats: u8) -> Self {
        let head = RosterHead { relay: WireMachine { label, build }, seats };
        Self { head, entries: Vec::new(), revision: 1 }
    }

    /// A member that comes back keeps its line, with its desyncs and its report.
    pub(super) fn arrive(&mut self, connection: ConnectionId, peer: &Peer) {
        let is_own = |entry: &Entry| entry.key == peer.key && entry.line.name == peer.name.as_str();
        if let Some(entry) = self.entries.iter_mut().find(|entry| is_own(entry)) {
            entry.connection = connection;
        } else {
            let line = RosterLine { name: peer.name.to_string(), ..RosterLine::default() };
            let entry = Entry { key: peer.key, connection, line, revision: 0 };
            if self.entries.len() < MAX_ROSTER_MEMBERS {
                self.entries.push(entry);
            } else if let Some(longest_gone) =
                self.entries.iter_mut().filter(|e| !e.line.present).min_by_key(|e| e.revision)
            {
                *longest_gone = entry;
            }
        }
        self.edit(connection, |line| {
            (line.seat, line.present, line.left_after_start) = (peer.seat(), true, false);
            line.mode = peer.mode();
            (line.finished, line.relay_crc, line.checked_ticks) = (None, None, 0);
        });
    }

    /// Does nothing if that connection has no line.
    pub(super) fn edit(&mut self, connection: ConnectionId, change: impl FnOnce(&mut RosterLine)) {
        if let Some(entry) = self.entries.iter_mut().find(|entry| entry.connection == connection) {
            change(&mut entry.line);
            self.revision += 1;
            entry.revision = self.revision;
        }
    }

    /// The latest tick of which a line holds a CRC or a value.
    pub(super) fn latest_tick(&self) -> Tick {
        let ticks = self.entries.iter().flat_map(|Entry { line, .. }| {
            [line.finished.map(|(tick, _)| tick), line.report.as_ref().map(|report| report.tick)]
        });
        ticks.flatten().max().unwrap_or(Tick::ZERO)
    }

    /// What has changed since the revision `known`, which is 0 at first and is moved on.
    pub(super) fn update(&self, known: &mut u64) -> Option<RosterUpdate> {
        let since = std::mem::replace(known, self.revision);
        (since < self.revision).then(|| {
            let changed = (0..).zip(&self.entries).filter(|(_, entry)| entry.revision > since);
            RosterUpdate {
                head: (since == 0).then(|| self.head.clone()),
                lines: changed.map(|(place, entry)| (place, entry.line.clone())).collect(),
            }
        })
    }
}
