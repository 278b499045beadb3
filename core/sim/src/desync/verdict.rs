//! What the two summaries say. Both ends work it out alike, so neither has to lead.

use rollback_ecs::{Entity, Kind, SchemaEntry, State, Tick};

use super::rerun::Trace;
use super::{Cause, Party};

/// The most types whose values are compared.
pub(super) const MAX_COMPARED_TYPES: usize = 4;

/// An end's first message. Its sums are from scratch, one for each type of the schema.
#[derive(State, Clone, Debug)]
pub(super) struct Summary {
    pub(super) tick: Tick,
    pub(super) party: Party,
    pub(super) inputs_crc: u32,
    pub(super) sums_before: Vec<u64>,
    pub(super) sums_after: Vec<u64>,
    /// A value of the live world that was written past change tracking.
    pub(super) untracked: Option<(String, Option<Entity>)>,
    pub(super) trace: Trace,
}

impl Summary {
    /// Whether running the tick again gave what the live world has.
    fn repeats(&self) -> bool {
        self.trace.stages.last().is_some_and(|last| last.crc == self.party.state_crc)
    }

    fn sums_at(&self, moment: Moment) -> Vec<u64> {
        match moment {
            Moment::Before => self.sums_before.clone(),
            Moment::After => self.sums_after.clone(),
            Moment::Stage(stage) => {
                let mut sums = self.sums_before.clone();
                for (place, new) in
                    self.trace.stages.iter().take(stage + 1).flat_map(|stage| &stage.sums)
                {
                    sums.get_mut(*place as usize).into_iter().for_each(|sum| *sum = *new);
                }
                sums
            }
        }
    }

    fn untracked(&self) -> Option<(&str, Option<Entity>)> {
        let rerun = self.trace.untracked.as_ref().map(|(_, name, entity)| (name.as_str(), *entity));
        self.untracked.as_ref().map(|(name, entity)| (name.as_str(), *entity)).or(rerun)
    }
}

/// Which state the ends compare.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Moment {
    Before,
    /// Just after the stage that went wrong, before later ones spread the fault.
    Stage(usize),
    After,
}

pub(super) struct Verdict {
    pub(super) cause: Cause,
    /// The stage that went wrong, if one was caught.
    pub(super) stage: Option<usize>,
    pub(super) moment: Moment,
    /// Places in the schema, the most telling first.
    pub(super) types: Vec<usize>,
    pub(super) untracked: Option<(String, Option<Entity>)>,
}

pub(super) fn judge(schema: &[SchemaEntry], relay: &Summary, client: &Summary) -> Verdict {
    let differing = |moment| {
        let (ours, theirs) = (relay.sums_at(moment), client.sums_at(moment));
        (0..schema.len())
            .filter(|place| ours.get(*place) != theirs.get(*place))
            .collect::<Vec<usize>>()
    };
    let ends = [client, relay];
    let untracked = ends.iter().find_map(|end| end.untracked());
    let parted = relay
        .trace
        .stages
        .iter()
        .zip(&client.trace.stages)
        .position(|(ours, theirs)| ours.crc != theirs.crc);
    let unsteady = ends.iter().filter_map(|end| Some(end.trace.unsteady_stage? as usize)).min();
    let differs_before = !differing(Moment::Before).is_empty();

    let (cause, stage, moment) = if differs_before || untracked.is_some() {
        let stage = ends.iter().find_map(|end| Some(end.trace.untracked.as_ref()?.0 as usize));
        (Cause::Untracked, stage, if differs_before { Moment::Before } else { Moment::After })
    } else if relay.inputs_crc != client.inputs_crc {
        (Cause::Inputs, None, Moment::After)
    } else if let Some(stage) = parted.into_iter().chain(unsteady).min() {
        let repeats = unsteady.is_none() && ends.iter().all(|end| end.repeats());
        let is_traced = repeats && !differing(Moment::Stage(stage)).is_empty();
        let cause = match (stage, repeats) {
            (0, _) => Cause::Setup,
            (_, true) => Cause::System,
            (_, false) => Cause::Unsteady,
        };
        (cause, Some(stage), if is_traced { Moment::Stage(stage) } else { Moment::After })
    } else if differing(Moment::After).is_empty() {
        (Cause::NoDifference, None, Moment::After)
    } else {
        (Cause::NotRepeated, None, Moment::After)
    };

    let written_by_stage = |place: usize| {
        let mut sums = ends
            .iter()
            .filter_map(|end| end.trace.stages.get(stage?))
            .flat_map(|stage| &stage.sums);
        sums.any(|(written, _)| *written as usize == place)
    };
    let mut types = differing(moment);
    // Marks and generations only echo what the other types show.
    let is_echo = |place: &usize| {
        schema[*place].kind == Kind::Marks || schema[*place].name == "ecs.Generation"
    };
    if !types.iter().all(is_echo) {
        types.retain(|place| !is_echo(place));
    }
    types.sort_by_key(|place| {
        let is_untracked = untracked.is_some_and(|(name, _)| name == schema[*place].name);
        (!is_untracked, !written_by_stage(*place), schema[*place].kind != Kind::Allocator)
    });
    types.truncate(MAX_COMPARED_TYPES);
    Verdict {
        cause,
        stage,
        moment,
        types,
        untracked: untracked.map(|(name, entity)| (name.to_owned(), entity)),
    }
}
