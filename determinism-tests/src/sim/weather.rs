//! Plays a scenario's faults on the rig, and restarts and reconnects clients as their users would.

use std::time::Duration;

use retick::Game;
use retick_protocol::rig::{ClientId, Conditions, Direction, Rig};
use retick_protocol::{ClientEvent, CloseKind, CloseReason, RoomEvent, SnapshotCause, Status};

use super::replay;
use super::scenario::{Episode, Scenario, Trouble, millis};
use super::tally::{Count, Tally};
use super::trial::Verdict;

const DIRECTIONS: [Direction; 2] = [Direction::Up, Direction::Down];

pub(super) struct Weather<'a> {
    scenario: &'a Scenario,
    /// Latest first.
    coming: Vec<&'a Episode>,
    /// Each with how many datagrams its links had been given when it began.
    active: Vec<(&'a Episode, u64)>,
    is_calm: bool,
    is_relay_dead: bool,
    /// Each machine's process, while it has one.
    running: Vec<Option<ClientId>>,
    /// Every process so far, with its machine.
    started: Vec<(usize, ClientId)>,
    tally: Tally,
}

impl<'a> Weather<'a> {
    pub(super) fn new(scenario: &'a Scenario) -> Self {
        let mut coming: Vec<_> = scenario.episodes.iter().rev().collect();
        coming.sort_by_key(|episode| std::cmp::Reverse(episode.during.start));
        Self {
            scenario,
            coming,
            active: Vec::new(),
            is_calm: false,
            is_relay_dead: false,
            running: vec![None; scenario.machines.len()],
            started: Vec::new(),
            tally: Tally::default(),
        }
    }

    /// When the next episode begins or ends, unless all are over.
    pub(super) fn next_change(&self) -> Option<Duration> {
        let ends = self.active.iter().map(|(episode, _)| episode.during.end);
        ends.chain(self.coming.last().map(|episode| episode.during.start)).min()
    }

    /// From the next update on, no link loses, repeats or reorders anything.
    pub(super) fn calm_down(&mut self) {
        self.is_calm = true;
    }

    /// The live processes, each with its machine.
    pub(super) fn running(&self) -> impl Iterator<Item = (usize, ClientId)> {
        self.running.iter().enumerate().filter_map(|(machine, id)| Some((machine, (*id)?)))
    }

    pub(super) fn update<G: Game>(&mut self, rig: &mut Rig<G>) -> Verdict {
        let now = rig.now();
        let ended = self.active.extract_if(.., |(episode, _)| episode.during.end <= now);
        for (episode, sent_before) in ended.collect::<Vec<_>>() {
            self.end(rig, episode, sent_before);
        }
        let kills = |(it, _): &(&Episode, u64)| matches!(it.trouble, Trouble::RelayKill { .. });
        if self.is_relay_dead && !self.active.iter().any(kills) {
            self.is_relay_dead = false;
            let lost_ticks = replay::restart(rig, self.scenario.tick_rate)?;
            self.tally[Count::ResumedMatches] += u64::from(lost_ticks.is_some());
            self.tally[Count::LostTicks] += lost_ticks.unwrap_or(0);
        }
        while let Some(episode) = self.coming.pop_if(|episode| episode.during.start <= now) {
            self.begin(rig, episode);
        }
        let relay_stalls = self.active.iter().filter(|(it, _)| it.trouble == Trouble::RelayStall);
        if let Some(wakes) = relay_stalls.map(|(episode, _)| episode.during.end).max() {
            rig.pause_relay(wakes.saturating_sub(now));
        }
        (0..self.running.len()).for_each(|machine| self.update_machine(rig, machine));
        Ok(())
    }

    fn begin<G: Game>(&mut self, rig: &mut Rig<G>, episode: &'a Episode) {
        tracing::debug!(at = ?rig.now(), "{episode:?}");
        self.active.push((episode, self.datagrams_sent(rig, episode)));
        if episode.trouble == Trouble::RelayStall {
            self.tally[Count::RelayStalls] += u64::from(rig.room().is_some());
        }
        if let Trouble::RelayKill { torn_at_bytes } = episode.trouble {
            return self.kill_relay(rig, torn_at_bytes);
        }
        for machine in (0..self.running.len()).filter(|&machine| episode.strikes(machine)) {
            let Some(id) = self.running[machine] else { continue };
            let count = match episode.trouble {
                Trouble::Crash => {
                    rig.crash(id);
                    self.running[machine] = None;
                    Count::Crashes
                }
                Trouble::BrokenLink if !rig[id].predictor().status().is_over() => {
                    rig.break_link(id);
                    Count::BrokenLinks
                }
                Trouble::SlowFrames { .. } => Count::SlowFrames,
                Trouble::Stall => Count::Stalls,
                _ => continue,
            };
            self.tally[count] += 1;
        }
    }

    fn kill_relay<G: Game>(&mut self, rig: &mut Rig<G>, torn_at_bytes: Option<usize>) {
        if std::mem::replace(&mut self.is_relay_dead, true) {
            return;
        }
        self.tally[Count::RelayKills] += u64::from(rig.room().is_some());
        self.tally[Count::LateInputs] += rig.room().map_or(0, |room| room.stats().late_inputs);
        match torn_at_bytes {
            Some(bytes) => {
                self.tally[Count::TornChunks] += u64::from(rig.kill_relay_in_a_write(bytes))
            }
            None => rig.kill_relay(),
        }
    }

    /// An episode on the network has fired only if a datagram met it.
    fn end<G: Game>(&mut self, rig: &Rig<G>, episode: &Episode, sent_before: u64) {
        let count = match episode.trouble {
            Trouble::DelaySpike { .. } => Count::DelaySpikes,
            Trouble::LossBurst { .. } => Count::LossBursts,
            Trouble::Partition(_) => Count::Partitions,
            Trouble::Outage => Count::Outages,
            _ => return,
        };
        self.tally[count] += u64::from(self.datagrams_sent(rig, episode) > sent_before);
    }

    fn datagrams_sent<G: Game>(&self, rig: &Rig<G>, episode: &Episode) -> u64 {
        let directions = match &episode.trouble {
            Trouble::Partition(direction) => std::slice::from_ref(direction),
            _ => &DIRECTIONS,
        };
        let struck = self.started.iter().filter(|&&(machine, _)| episode.strikes(machine));
        let sent = |id: ClientId| directions.iter().map(move |&way| rig[id].traffic(way).datagrams);
        struck.flat_map(|&(_, id)| sent(id)).sum()
    }

    fn update_machine<G: Game>(&mut self, rig: &mut Rig<G>, index: usize) {
        let machine = &self.scenario.machines[index];
        let episodes = self.active.iter().map(|&(it, _)| it).filter(|it| it.strikes(index));
        let troubles = episodes.clone().map(|episode| episode.trouble);
        if troubles.clone().any(|trouble| matches!(trouble, Trouble::Late | Trouble::Crash)) {
            return;
        }
        let id = *self.running[index].get_or_insert_with(|| {
            let id = rig.add(machine.options.clone(), Conditions::default());
            rig[id].set_clock_drift(machine.drift_ppm);
            self.started.push((index, id));
            id
        });

        let usual = if self.is_calm { machine.calm_link } else { machine.link };
        for way in DIRECTIONS {
            let link = troubles.clone().try_fold(usual, |link, trouble| trouble.worsen(link, way));
            rig[id].set_conditions_one_way(way, link.unwrap_or(usual.loss_percent(100.0)));
        }
        let frames = troubles.filter_map(|trouble| match trouble {
            Trouble::SlowFrames { interval_ms } => Some(millis(interval_ms)),
            _ => None,
        });
        rig[id].set_frame_interval(frames.max());

        let stalls = episodes.filter(|episode| episode.trouble == Trouble::Stall);
        if let Some(wakes) = stalls.map(|episode| episode.during.end).max() {
            rig[id].sleep_until(wakes);
        } else if matches!(rig[id].predictor().status(), Status::Closed(why) if is_accident(why)) {
            rig.reconnect(id);
        }
    }

    pub(super) fn into_tally<G: Game>(self, rig: &Rig<G>) -> Tally {
        let mut tally = self.tally;
        self.scenario.streams.count(self.started.iter().map(|&(_, id)| &rig[id]), &mut tally);
        for (machine, id) in self.started {
            for traffic in DIRECTIONS.map(|way| rig[id].traffic(way)) {
                tally[Count::Lost] += traffic.lost;
                tally[Count::Duplicated] += traffic.duplicated;
                tally[Count::Reordered] += traffic.overtaken;
            }
            let stats = rig[id].predictor().stats();
            let drifts = self.scenario.machines[machine].drift_ppm != 0;
            tally[Count::DriftingClocks] += u64::from(drifts && stats.checked_ticks > 0);
            tally[Count::CheckedTicks] += stats.checked_ticks;
            if stats.seat.is_none() && self.scenario.spectator_delay_ticks > 0 {
                tally[Count::DelayedTicks] += stats.checked_ticks;
            }
            tally[Count::Rollbacks] += stats.rollbacks;
            for event in rig[id].events() {
                match event {
                    ClientEvent::SnapshotLoaded { cause: SnapshotCause::FellBehind, .. } => {
                        tally[Count::CatchUpSnapshots] += 1;
                    }
                    ClientEvent::Closed(reason) if reason.kind() != CloseKind::LinkLost => {
                        tally[Count::TimeOuts] += u64::from(is_accident(reason));
                    }
                    _ => {}
                }
            }
        }
        tally[Count::LateInputs] += rig.room().map_or(0, |room| room.stats().late_inputs);
        for event in rig.room_events() {
            let is_rejoin = matches!(event, RoomEvent::Connected { returning: true, .. });
            tally[Count::Rejoins] += u64::from(is_rejoin);
            let is_later_round = matches!(event, RoomEvent::RoundEnded { round: 2.., .. });
            tally[Count::Rematches] += u64::from(is_later_round && self.scenario.has_lobby);
        }
        tally
    }
}

/// Whether the network ended the link. A real client tries again after these alone.
pub(super) fn is_accident(reason: &CloseReason) -> bool {
    matches!(reason.kind(), CloseKind::LinkLost | CloseKind::TimedOut | CloseKind::NoAnswer)
}
