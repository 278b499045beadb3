//! Systems, their order, and the wavefronts in which they may run together.

mod info;
mod label;
mod order;
mod run;
mod systems;
mod waves;

pub use info::{Schedule, SystemInfo};
pub use label::{Group, Label, LocalSystem, Order, System};
pub use order::ScheduleError;
pub(crate) use systems::Systems;
