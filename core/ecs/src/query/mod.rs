//! Queries: what one declares, the plan made of that, the handles it is given, and its loop.

mod commands;
mod context;
mod declaration;
mod lender;
mod lookup;
mod matching;
mod parameter;
mod plan;
mod queue;
mod resource;
mod standalone;
mod view;
mod visit;

pub use commands::{Commands, Edit, Emit};
pub use context::SystemContext;
pub(crate) use context::Workspace;
pub use declaration::Declaration;
pub use lookup::{Lookup, LookupMut};
pub(crate) use plan::{Access, Plan};
pub use resource::{Res, ResMut};
pub use view::{View, ViewMut};
