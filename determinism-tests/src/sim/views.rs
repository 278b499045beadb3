//! Who is streamed in a seed's match, and what must hold of their views.

use retick::math::Rng;
use retick::{Game, Tick};
use retick_protocol::Mode;
use retick_protocol::limits::MIN_STREAM_BYTES_PER_TICK;
use retick_protocol::rig::{Client, Rig, ViewFault};

use super::SimFailureKind as Kind;
use super::scenario::{Machine, between, one_in};
use super::tally::{Count, Tally};
use super::trial::Verdict;

/// A tight budget is up to this many times the least that a relay grants.
const MAX_TIGHT_BUDGET_FACTOR: u32 = 3;

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Streams {
    pub(super) is_stream_only: bool,
    /// In bytes per second. Without one, the relay's default holds.
    pub(super) tight_budget: Option<u32>,
}

impl Streams {
    /// Also makes some of the machines ask for a stream.
    pub(super) fn draw<G: Game>(game: &G, rng: &mut Rng, machines: &mut [Machine]) -> Self {
        if game.streaming().is_none() || one_in(rng, 5) {
            return Self::default();
        }
        for machine in machines.iter_mut().filter(|_| one_in(rng, 2)) {
            machine.options = machine.options.clone().stream(true);
        }
        let least = MIN_STREAM_BYTES_PER_TICK * game.tick_rate();
        let budget = between(rng, least, MAX_TIGHT_BUDGET_FACTOR * least);
        Self { is_stream_only: one_in(rng, 4), tight_budget: one_in(rng, 2).then_some(budget) }
    }

    pub(super) fn set_up<G: Game>(self, rig: &mut Rig<G>) {
        tracing::debug!("{self:?}");
        rig.audit_views();
        rig.configure_rooms(move |options| {
            let options = options.stream_only(self.is_stream_only);
            self.tight_budget
                .into_iter()
                .fold(options, |it, bytes| it.stream_bytes_per_second(bytes))
        });
    }

    /// What must always hold.
    pub(super) fn watch<G: Game>(self, name: &str, client: &Client<G>) -> Verdict {
        let simulation = client.predictor().simulation();
        if self.is_stream_only && simulation.is_some_and(|it| it.streamed_view().is_none()) {
            return Err((Kind::Leak, format!("{name} simulates in a stream-only room")));
        }
        match &client.view_audit().fault {
            Some(fault @ ViewFault::TornGroup { .. }) => {
                Err((Kind::TornGroup, format!("{name}: {fault}")))
            }
            Some(fault) => Err((Kind::View, format!("{name}: {fault}"))),
            None => Ok(()),
        }
    }

    /// What keeps a view from having converged since `calm`. On a tight budget a world that keeps
    /// moving may never be whole at one tick, but all that happened up to then must have arrived.
    pub(super) fn complaint<G: Game>(self, client: &Client<G>, calm: Tick) -> Option<String> {
        let audit = client.view_audit();
        let reached =
            if self.tight_budget.is_some() { audit.confirmed_tick } else { audit.whole_at };
        let behind = || format!("has a view that has not caught up with tick {}", calm.0);
        (reached < Some(calm)).then(behind)
    }

    pub(super) fn count<'a, G: Game>(
        self,
        clients: impl Iterator<Item = &'a Client<G>> + Clone,
        tally: &mut Tally,
    ) {
        for audit in clients.clone().map(Client::view_audit) {
            tally[Count::CheckedViews] += audit.updates;
            tally[Count::CutUpdates] += audit.cut_updates;
            tally[Count::GroupsUnderPressure] += audit.groups_under_pressure;
        }
        let played = clients.map(|it| it.predictor().stats()).filter(|it| it.checked_ticks > 0);
        let has = |mode| played.clone().any(|stats| stats.mode == mode);
        tally[Count::MixedRooms] += u64::from(has(Mode::Stream) && has(Mode::Lockstep));
        tally[Count::StreamOnlyRooms] += u64::from(has(Mode::Stream) && self.is_stream_only);
    }
}
