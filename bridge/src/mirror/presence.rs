//! Whether a mirrored entity is seen, and when it is despawned.

use bevy::platform::collections::{HashMap, HashSet};
use bevy::prelude::*;

/// On a mirrored entity that is gone in the prediction. It is hidden and keeps all its components,
/// until a correction brings it back or the despawn is confirmed. It is then despawned at the end of
/// the frame, so under every driver `Update` sees this component at least once.
///
/// An entity that is drawn in the past has it until its arrival comes into view, and from its end on.
#[derive(Component, Debug)]
pub struct Vanished {
    /// The user's own.
    visibility: Visibility,
}

#[derive(Resource, Default)]
pub(crate) struct Presence {
    /// Not in the simulation.
    absent: HashSet<Entity>,
    /// Those of `absent` that cannot return.
    settled: Vec<Entity>,
    overrides: HashMap<Entity, bool>,
    /// Those that may have to be hidden or shown.
    stale: Vec<Entity>,
}

impl Presence {
    /// For an entity that is drawn at another time than the predicted one. `Some(true)` keeps it
    /// shown, `Some(false)` hides it, and either puts off its despawn. `None` follows the simulation.
    pub(crate) fn set(&mut self, entity: Entity, is_shown: Option<bool>) {
        let before = match is_shown {
            Some(is_shown) => self.overrides.insert(entity, is_shown),
            None => self.overrides.remove(&entity),
        };
        if before != is_shown {
            self.stale.push(entity);
        }
    }

    pub(super) fn left(&mut self, entity: Entity) {
        self.absent.insert(entity);
        self.stale.push(entity);
    }

    pub(super) fn settle(&mut self, entity: Entity) {
        self.settled.push(entity);
    }

    /// Those that are to be despawned now.
    pub(super) fn take_settled(&mut self) -> Vec<Entity> {
        let is_free = |entity: &mut Entity| !self.overrides.contains_key(&*entity);
        let free: Vec<Entity> = self.settled.extract_if(.., is_free).collect();
        for entity in &free {
            self.absent.remove(entity);
            self.overrides.remove(entity);
        }
        free
    }

    pub(super) fn absent(self) -> impl Iterator<Item = Entity> {
        self.absent.into_iter()
    }

    fn is_shown(&self, entity: Entity) -> bool {
        self.overrides.get(&entity).copied().unwrap_or_else(|| !self.absent.contains(&entity))
    }
}

/// At once, so that a mapping to `Visibility` has the last word.
pub(super) fn bring_back(world: &mut World, entity: Entity) {
    world.resource_mut::<Presence>().absent.remove(&entity);
    refresh(world, entity);
}

pub(super) fn apply(world: &mut World) {
    for entity in std::mem::take(&mut world.resource_mut::<Presence>().stale) {
        refresh(world, entity);
    }
}

fn refresh(world: &mut World, entity: Entity) {
    let is_shown = world.resource::<Presence>().is_shown(entity);
    let Ok(mut mirrored) = world.get_entity_mut(entity) else { return };
    let visibility = mirrored.get::<Visibility>().copied().unwrap_or_default();
    match (is_shown, mirrored.get::<Vanished>().map(|vanished| vanished.visibility)) {
        (false, None) => _ = mirrored.insert((Vanished { visibility }, Visibility::Hidden)),
        (true, Some(kept)) => {
            // Any other than `Hidden` was written since `keep_hidden` last ran.
            let own = if visibility == Visibility::Hidden { kept } else { visibility };
            mirrored.insert(own).remove::<Vanished>();
        }
        _ => {}
    }
}

/// What a user's system writes to a vanished entity's `Visibility` is kept for its return.
pub(super) fn keep_hidden(
    mut vanished: Query<(&mut Vanished, &mut Visibility), Changed<Visibility>>,
) {
    for (mut vanished, mut visibility) in &mut vanished {
        if !vanished.is_added() || *visibility != Visibility::Hidden {
            vanished.bypass_change_detection().visibility = *visibility;
            visibility.set_if_neq(Visibility::Hidden);
        }
    }
}
