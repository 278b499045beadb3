//! The limits that a game can run into. A later release may raise them.

/// The most players and spectators that one match can have, counted by machine.
pub const MAX_PEERS: usize = 16;
/// The longest [`Input::MAX_BYTES`](retick::Input::MAX_BYTES).
pub const MAX_INPUT_BYTES: usize = 256;
/// The longest input delay. With [`MAX_PREDICTION_TICKS`], it keeps within ggrs's queues of 128.
pub const MAX_INPUT_DELAY_TICKS: u32 = 10;
/// The furthest that a peer can be set to run ahead of the others' inputs.
pub const MAX_PREDICTION_TICKS: u32 = 40;
/// How many ticks a [`Stepper`](crate::Stepper) retains. A desync is explained only if the other
/// peer's CRC of the tick arrives within them.
pub(crate) const HISTORY_TICKS: u32 = 512;
/// Past this many unread events, the oldest are dropped.
pub(crate) const MAX_UNREAD_EVENTS: usize = 1024;
/// The longest message between peers. The game's identity must fit into one.
pub(crate) const MAX_MESSAGE_BYTES: usize = 1 << 20;
