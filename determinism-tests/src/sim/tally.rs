//! How often each fault fired, and what the protocol had to do about it.

use std::ops::{AddAssign, Index, IndexMut};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Count {
    Lost,
    Duplicated,
    Reordered,
    DelaySpikes,
    LossBursts,
    Partitions,
    Outages,
    BrokenLinks,
    DriftingClocks,
    SlowFrames,
    Stalls,
    RelayStalls,
    RelayKills,
    TornChunks,
    Crashes,
    Rejoins,
    CheckedTicks,
    Rollbacks,
    LateInputs,
    TimeOuts,
    CatchUpSnapshots,
    ResumedMatches,
    LostTicks,
    StandIns,
    LoadoutChoices,
    Rematches,
    DelayedTicks,
    CheckedViews,
    CutUpdates,
    GroupsUnderPressure,
    MixedRooms,
    StreamOnlyRooms,
}

const FAULTS: [(Count, &str); 16] = [
    (Count::Lost, "lost_datagrams"),
    (Count::Duplicated, "duplicated_datagrams"),
    (Count::Reordered, "reordered_datagrams"),
    (Count::DelaySpikes, "delay_spikes"),
    (Count::LossBursts, "loss_bursts"),
    (Count::Partitions, "one_way_partitions"),
    (Count::Outages, "outages"),
    (Count::BrokenLinks, "broken_links"),
    (Count::DriftingClocks, "drifting_clocks"),
    (Count::SlowFrames, "slow_frame_spells"),
    (Count::Stalls, "client_stalls"),
    (Count::RelayStalls, "relay_stalls"),
    (Count::RelayKills, "relay_kills"),
    (Count::TornChunks, "torn_chunks"),
    (Count::Crashes, "crashes"),
    (Count::Rejoins, "rejoins"),
];

const EFFECTS: [(Count, &str); 16] = [
    (Count::CheckedTicks, "checked_ticks"),
    (Count::Rollbacks, "rollbacks"),
    (Count::LateInputs, "late_inputs"),
    (Count::TimeOuts, "time_outs"),
    (Count::CatchUpSnapshots, "catch_up_snapshots"),
    (Count::ResumedMatches, "resumed_matches"),
    (Count::LostTicks, "ticks_lost_in_kills"),
    (Count::StandIns, "stand_ins"),
    (Count::LoadoutChoices, "loadout_choices"),
    (Count::Rematches, "rematches"),
    (Count::DelayedTicks, "delayed_ticks"),
    (Count::CheckedViews, "checked_views"),
    (Count::CutUpdates, "cut_updates"),
    (Count::GroupsUnderPressure, "groups_in_cut_updates"),
    (Count::MixedRooms, "mixed_rooms"),
    (Count::StreamOnlyRooms, "stream_only_rooms"),
];

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(super) struct Tally([u64; FAULTS.len() + EFFECTS.len()]);

impl Tally {
    pub(super) fn faults(&self) -> impl Iterator<Item = (&'static str, u64)> {
        FAULTS.into_iter().map(|(count, name)| (name, self[count]))
    }

    pub(super) fn effects(&self) -> impl Iterator<Item = (&'static str, u64)> {
        EFFECTS.into_iter().map(|(count, name)| (name, self[count]))
    }
}

impl Index<Count> for Tally {
    type Output = u64;

    fn index(&self, count: Count) -> &u64 {
        &self.0[count as usize]
    }
}

impl IndexMut<Count> for Tally {
    fn index_mut(&mut self, count: Count) -> &mut u64 {
        &mut self.0[count as usize]
    }
}

impl AddAssign<&Self> for Tally {
    fn add_assign(&mut self, other: &Self) {
        self.0.iter_mut().zip(other.0).for_each(|(sum, count)| *sum += count);
    }
}
