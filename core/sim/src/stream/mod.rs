//! The second way to play: the relay sends each client its own view of the world.
//!
//! A game gives its [`Streaming`] rules. The relay then turns what each tick changed into one
//! update for each client. The client's simulation is a *replica*: it applies the updates, and
//! predicts the entities that the client owns.
//! [`Simulation::seen_by`](crate::Simulation::seen_by) tests the rules with no relay.

mod contents;
mod history;
mod key_map;
mod lag;
mod markers;
mod onlooker;
mod picture;
mod plan;
mod preview;
mod replica;
mod rules;
mod sender;
mod wire;

pub use lag::{Trail, ViewDelay};
pub use markers::{AllowReplication, PreventReplication};
pub use onlooker::{Audience, Onlooker};
pub(crate) use plan::Plan;
pub use plan::RuleError;
pub use replica::{StreamedView, ViewChange, ViewChangeKind};
pub use rules::{Policy, Streaming};
// Both ends of a stream are for `retick-protocol`, and change with its version.
#[doc(hidden)]
pub use {
    contents::ViewContents,
    onlooker::Viewer,
    replica::{Applied, Replica, StreamError},
    sender::{Streamer, Update, Warning},
};

/// A replica gives its own spawns the indices from this one on, so a relay's entity with such an
/// index is never sent.
const FIRST_PREDICTED_INDEX: u32 = rollback_ecs::MAX_ENTITIES - (1 << 14);
