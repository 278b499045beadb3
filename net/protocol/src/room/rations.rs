//! Who may have a snapshot now. Every snapshot is granted here, the welcome's too, so neither
//! reconnecting nor changing names gets a client more of them.

use std::collections::BTreeMap;
use std::time::Duration;

use super::allowance::Allowance;
use super::peer::Peer;
use crate::limits::{
    FREE_SNAPSHOTS, MAX_REMEMBERED_CLIENTS, MAX_SNAPSHOT_INTERVAL, NEWCOMER_INTERVAL,
    SNAPSHOT_INTERVAL, SNAPSHOT_MEMORY,
};
use crate::{Name, PublicKey};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Purpose {
    Welcome,
    Recovery,
    /// Of the client's last tick, which would leave the history during a long wait.
    LastRecovery,
}

pub(super) struct Rations {
    accounts: BTreeMap<(Name, PublicKey), Account>,
    new_players: Allowance,
    new_spectators: Allowance,
}

#[derive(Default)]
struct Account {
    recent_snapshots: u32,
    latest: Duration,
    has_jumped_queue: bool,
}

fn gate(places: usize) -> Allowance {
    Allowance::new(
        1,
        NEWCOMER_INTERVAL,
        u32::try_from(places).unwrap_or(u32::MAX).saturating_mul(2),
    )
}

impl Rations {
    pub(super) fn new(seats: u8, spectators: usize) -> Self {
        Self {
            accounts: BTreeMap::new(),
            new_players: gate(seats.into()),
            new_spectators: gate(spectators),
        }
    }

    /// Says whether `peer` may have a snapshot now, and if so counts it.
    pub(super) fn grant(&mut self, now: Duration, peer: &Peer, purpose: Purpose) -> bool {
        let client = (peer.name.clone(), peer.key);
        if !self.accounts.contains_key(&client) {
            let gate = if peer.seat().is_some() {
                &mut self.new_players
            } else {
                &mut self.new_spectators
            };
            if purpose == Purpose::Welcome && !gate.pass(now) {
                return false;
            }
            self.make_room();
        }
        self.accounts.entry(client).or_default().grant(now, purpose)
    }

    fn make_room(&mut self) {
        if self.accounts.len() >= MAX_REMEMBERED_CLIENTS
            && let Some((calmest, _)) = self.accounts.iter().min_by_key(|(_, a)| a.latest)
        {
            self.accounts.remove(&calmest.clone());
        }
    }
}

impl Account {
    fn grant(&mut self, now: Duration, purpose: Purpose) -> bool {
        let calm = now.saturating_sub(self.latest);
        let forgotten = calm.div_duration_f64(SNAPSHOT_MEMORY) as u32;
        let recent = self.recent_snapshots.saturating_sub(forgotten);
        let wait = match recent.checked_sub(FREE_SNAPSHOTS) {
            Some(doublings) => (SNAPSHOT_INTERVAL * (1 << doublings)).min(MAX_SNAPSHOT_INTERVAL),
            None => Duration::ZERO,
        };
        if calm < wait {
            if purpose != Purpose::LastRecovery || self.has_jumped_queue {
                return false;
            }
            self.has_jumped_queue = true;
        }
        self.recent_snapshots = recent + u32::from(wait < MAX_SNAPSHOT_INTERVAL);
        self.latest = now;
        true
    }
}
