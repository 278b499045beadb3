//! What comes into a streamed client's view and goes out of it.

use bevy::prelude::*;
use retick::stream::{ViewChange, ViewChangeKind};
use retick::{Tick, ecs as sim};

use crate::mirror;

/// The relay has started or stopped sending an entity, or one of its components. A real spawn,
/// despawn, insertion or removal sends no such message.
///
/// It arrives once, when its tick is confirmed, which is before the picture shows the change.
#[derive(Message, Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct ViewChanged {
    /// The mirror, which exists at least until the end of this frame. If it both entered and left
    /// since the last frame, it has [`Vanished`](crate::Vanished) and has no mirrored components.
    pub entity: Entity,
    /// When the view changed.
    pub tick: Tick,
    change: ViewChange,
}

impl ViewChanged {
    /// What happened.
    pub fn kind(&self) -> &ViewChangeKind {
        &self.change.kind
    }

    /// Whether it is the start or the stop of component `T`.
    pub fn concerns<T: sim::Component>(&self) -> bool {
        self.change.concerns::<T>()
    }
}

/// Call it once the mirror is written.
pub(crate) fn announce(world: &mut World, changes: Vec<(Tick, ViewChange)>) {
    for (tick, change) in changes {
        let entity = mirror::find_or_stand_in(world, change.entity);
        world.write_message(ViewChanged { entity, tick, change });
    }
}
