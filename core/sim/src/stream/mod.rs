//! The second way to play: the relay sends each client its own view of the world.
//!
//! A game gives its [`Streaming`] rules. On the relay, a [`Streamer`] turns what each tick changed
//! into one update for each client. A client's [`Replica`] applies them, and predicts the entities
//! that the client owns. A game needs only the rules, since the protocol drives the other two.

mod contents;
mod history;
mod key_map;
mod lag;
mod markers;
mod onlooker;
mod picture;
mod plan;
mod replica;
mod rules;
mod sender;
mod wire;

pub use contents::ViewContents;
pub use lag::{Trail, ViewDelay};
pub use markers::{AllowReplication, PreventReplication};
pub use onlooker::{Audience, Onlooker, Viewer};
pub(crate) use plan::Plan;
pub use plan::RuleError;
pub use replica::{Applied, Replica, StreamError, StreamedView, ViewChange, ViewChangeKind};
pub use rules::{Policy, Streaming};
pub use sender::{Streamer, Update, Warning};

/// A replica gives its own spawns the indices from this one on, so a relay's entity with such an
/// index is never sent.
pub const FIRST_PREDICTED_INDEX: u32 = rollback_ecs::MAX_ENTITIES - (1 << 14);
