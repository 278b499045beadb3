//! The client's world, whichever way it follows the match.

use retick::ecs::Touched;
use retick::{Game, Simulation, SimulationBuilder, Tick};

use super::inbox::Inbox;
use super::outbox::Outbox;
use super::recovery::unusable;
use super::streamed::Streamed;
use super::timeline::Timeline;
use crate::inputs::Row;
use crate::wire::Welcome;
use crate::{CloseReason, Mode};

pub(super) enum Course<G: Game> {
    Lockstep(Box<Timeline<G>>, Box<Inbox>),
    Streamed(Box<Streamed<G>>),
}

impl<G: Game> Course<G> {
    pub(super) fn load(
        builder: SimulationBuilder<G>,
        welcome: &Welcome,
    ) -> Result<Self, CloseReason> {
        if welcome.mode == Mode::Stream {
            return Streamed::open(builder, 0, &welcome.snapshot).map(Self::Streamed);
        }
        let simulation = builder.restore(&welcome.snapshot).map_err(unusable)?;
        let inbox = Inbox::new(simulation.tick(), Row::of(&simulation), welcome.waiting.is_some());
        Ok(Self::Lockstep(Box::new(Timeline::new(simulation)), Box::new(inbox)))
    }

    /// Only the old world can report the entities that are gone as touched.
    pub(super) fn succeed(&mut self, earlier: Self) {
        let earlier = match earlier {
            Self::Lockstep(timeline, _) => timeline.into_simulation(),
            Self::Streamed(streamed) => streamed.replica.into_simulation(),
        };
        match self {
            Self::Lockstep(timeline, _) => timeline.succeed(earlier),
            Self::Streamed(streamed) => streamed.replica.succeed(earlier),
        }
    }

    pub(super) fn mode(&self) -> Mode {
        match self {
            Self::Lockstep(..) => Mode::Lockstep,
            Self::Streamed(_) => Mode::Stream,
        }
    }

    pub(super) fn simulation(&self) -> &Simulation<G> {
        match self {
            Self::Lockstep(timeline, _) => timeline.simulation(),
            Self::Streamed(streamed) => streamed.replica.simulation(),
        }
    }

    pub(super) fn drain_touched(&mut self, touched: &mut Touched) {
        match self {
            Self::Lockstep(timeline, _) => timeline.drain_touched(touched),
            Self::Streamed(streamed) => streamed.replica.drain_touched(touched),
        }
    }

    pub(super) fn head(&self) -> Tick {
        self.simulation().tick()
    }

    /// The latest tick that the relay is known to have closed.
    pub(super) fn closed(&self) -> Tick {
        match self {
            Self::Lockstep(_, inbox) => inbox.closed(),
            Self::Streamed(streamed) => streamed.closed,
        }
    }

    /// The tick to acknowledge. Those after it are guesses.
    pub(super) fn received(&self) -> Tick {
        match self {
            Self::Lockstep(_, inbox) => inbox.received(),
            Self::Streamed(streamed) => streamed.replica.view().tick(),
        }
    }

    pub(super) fn confirmed(&self) -> Tick {
        match self {
            Self::Lockstep(timeline, _) => timeline.confirmed(),
            Self::Streamed(_) => self.received(),
        }
    }

    pub(super) fn checked(&self) -> Tick {
        match self {
            Self::Lockstep(timeline, _) => timeline.checked(),
            Self::Streamed(_) => self.received(),
        }
    }

    /// Undoes the predicted ticks after `end`, and returns it if there were any.
    pub(super) fn cut(&mut self, end: Tick) -> Option<Tick> {
        match self {
            Self::Lockstep(timeline, _) => timeline.cut(end),
            Self::Streamed(streamed) => streamed.cut(end),
        }
    }

    pub(super) fn step(&mut self, own: Option<&Outbox>) {
        match self {
            Self::Lockstep(timeline, inbox) => timeline.step(inbox, own),
            Self::Streamed(streamed) => streamed.predict(own),
        }
    }
}
