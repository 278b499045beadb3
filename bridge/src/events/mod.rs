//! The game's events as Bevy messages. Each arrives once, and is later confirmed or cancelled once.

mod ledger;

use bevy::prelude::*;
pub(crate) use ledger::EventLedger;
use retick::{Game, Tick};

pub(crate) fn plugin<G: Game>(app: &mut App) {
    app.init_resource::<EventLedger<G>>()
        .add_message::<GameEvent<G>>()
        .add_message::<EventConfirmed<G>>()
        .add_message::<EventCancelled<G>>();
}

/// Ties a [`GameEvent`] to its [`EventConfirmed`] or [`EventCancelled`]. An app never uses one twice.
/// Put it on an effect, to find the effect when its event is cancelled.
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct EventId(u64);

/// Something that the game's systems emitted: the cue for a sound or an effect. It arrives once,
/// however often its tick is run again. That is as soon as it is predicted, or, if the game says it
/// [`is_confirmed_only`](Game::is_confirmed_only), once its tick is confirmed.
///
/// Exactly one [`EventConfirmed`] or [`EventCancelled`] follows, perhaps in the same frame.
#[derive(Message)]
#[non_exhaustive]
pub struct GameEvent<G: Game> {
    /// The same in the message that follows.
    pub id: EventId,
    /// The tick in which it was first seen.
    pub tick: Tick,
    /// What happened.
    pub event: G::Event,
}

/// A [`GameEvent`] did happen, and no correction can undo it.
#[derive(Message)]
#[non_exhaustive]
pub struct EventConfirmed<G: Game> {
    /// That of the [`GameEvent`].
    pub id: EventId,
    /// When it really happened, which may differ from the prediction.
    pub tick: Tick,
    /// What really happened. With an [`event_key`](Game::event_key), it too may differ.
    pub event: G::Event,
}

/// A [`GameEvent`] will never be confirmed: a correction took it away, or a snapshot, a seek or the
/// session's end came first.
#[derive(Message)]
#[non_exhaustive]
pub struct EventCancelled<G: Game> {
    /// That of the [`GameEvent`].
    pub id: EventId,
    /// The tick in which it was last seen.
    pub tick: Tick,
    /// As it was last seen. Entity handles in it may mean other things by now.
    pub event: G::Event,
}
