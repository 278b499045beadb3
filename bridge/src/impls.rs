//! `Clone` and `Debug` for types that are generic over the game, of which a derive would demand them.

use std::fmt;

use retick::Game;

use crate::{
    Backlog, BridgePlugin, ConfirmedStep, Driver, EventCancelled, EventConfirmed, GameEvent,
    LocalDriver, LocalInput, MatchLobby, RelayDriver, ReplayDriver, RoundEnded, Session,
};

macro_rules! by_fields {
    ($($name:ident { $($field:ident),+ })+) => {$(
        impl<G: Game> Clone for $name<G> {
            fn clone(&self) -> Self {
                Self { $($field: Clone::clone(&self.$field)),+ }
            }
        }

        impl<G: Game> fmt::Debug for $name<G> {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.debug_struct(stringify!($name))$(.field(stringify!($field), &self.$field))+.finish()
            }
        }
    )+};
}

by_fields! {
    GameEvent { id, tick, event }
    EventConfirmed { id, tick, event }
    EventCancelled { id, tick, event }
    RoundEnded { round, tick, outcome }
    ConfirmedStep { inputs, events }
}

/// Shows the game, and what each of the listed methods gives.
macro_rules! by_summary {
    ($($name:ident { $($method:ident),* })+) => {$(
        impl<G: Game> fmt::Debug for $name<G> {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.debug_struct(stringify!($name))
                    .field("game", &G::NAME)
                    $(.field(stringify!($method), &self.$method()))*
                    .finish_non_exhaustive()
            }
        }
    )+};
}

by_summary! {
    LocalDriver { status, simulation }
    RelayDriver { status }
    ReplayDriver { status, tick }
    Session {}
    MatchLobby {}
    LocalInput {}
    Backlog {}
    BridgePlugin {}
}
