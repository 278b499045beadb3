use bevy::ecs::component::Mutable;
use bevy::prelude::*;
use retick::{Game, ecs as sim};

use super::components::Converted;
use super::hooks::Appearance;
use super::resources::ConvertedResource;
use super::{EntityMap, Links, Mirror, Sim, SimRes, add_mapping};
use crate::{BridgeSystems, GameEvent};

/// Says how simulated state appears in Bevy.
///
/// A Bevy value is written only when it differs, so `Changed` and `Added` mean what they say. A
/// conversion may hold up a driver's network thread, so keep it short.
pub trait MirrorApp: crate::sealed::Sealed {
    /// Copies component `S` as [`Sim<S>`].
    fn mirror<S: sim::Component + PartialEq>(&mut self) -> &mut Self {
        self.mirror_as(|value: &S| Sim(value.clone()))
    }

    /// Keeps the Bevy component that `convert` makes on each entity that has `S`.
    fn mirror_as<S: sim::Component, B: Component<Mutability = Mutable> + PartialEq>(
        &mut self,
        convert: impl Fn(&S) -> B + Send + Sync + 'static,
    ) -> &mut Self {
        self.mirror_linked(move |value: &S, _| convert(value))
    }

    /// Like [`mirror_as`](Self::mirror_as), for a component that refers to other entities.
    ///
    /// ```
    /// # use bevy::prelude::*;
    /// # use retick_bridge::MirrorApp;
    /// #[derive(retick::ecs::Component, Clone)]
    /// struct Homing { target: retick::ecs::Entity }
    ///
    /// #[derive(Component, PartialEq)]
    /// struct AimedAt(Option<Entity>);
    ///
    /// App::new().mirror_linked(|homing: &Homing, links| AimedAt(links.get(homing.target)));
    /// ```
    fn mirror_linked<S: sim::Component, B: Component<Mutability = Mutable> + PartialEq>(
        &mut self,
        convert: impl Fn(&S, &mut Links<'_>) -> B + Send + Sync + 'static,
    ) -> &mut Self;

    /// Copies resource `S` as [`SimRes<S>`].
    fn mirror_resource<S: sim::Resource + PartialEq>(&mut self) -> &mut Self {
        self.mirror_resource_as(|value: &S| SimRes(value.clone()))
    }

    /// Keeps the Bevy resource that `convert` makes, for as long as the simulation has an `S`.
    fn mirror_resource_as<S: sim::Resource, R: Resource<Mutability = Mutable> + PartialEq>(
        &mut self,
        convert: impl Fn(&S) -> R + Send + Sync + 'static,
    ) -> &mut Self {
        self.mirror_resource_linked(move |value: &S, _| convert(value))
    }

    /// Like [`mirror_resource_as`](Self::mirror_resource_as), for a resource that refers to entities.
    fn mirror_resource_linked<S: sim::Resource, R: Resource<Mutability = Mutable> + PartialEq>(
        &mut self,
        convert: impl Fn(&S, &mut Links<'_>) -> R + Send + Sync + 'static,
    ) -> &mut Self;

    /// Writes the message that `convert` makes of a [`GameEvent`], if any. The map also finds an entity
    /// that was destroyed in the event's tick.
    fn mirror_event<G: Game, M: Message>(
        &mut self,
        convert: impl Fn(&GameEvent<G>, &EntityMap) -> Option<M> + Send + Sync + 'static,
    ) -> &mut Self;

    /// Runs `hook` once for each mirrored entity, when it first has `S`, to attach its model. All
    /// that is mirrored is in place by then. No rollback runs it again for the same thing. If Bevy
    /// skips it, as for an `If<Res<Models>>` that is not there yet, it is tried again in each frame.
    ///
    /// ```
    /// # use bevy::prelude::*;
    /// # use retick_arena::Fighter;
    /// # use retick_bridge::MirrorApp;
    /// fn dress(In(fighter): In<Entity>, mut commands: Commands) {
    ///     commands.entity(fighter).with_child(Name::new("model"));
    /// }
    ///
    /// App::new().on_appear::<Fighter, _>(dress);
    /// ```
    fn on_appear<S: sim::Component, M>(
        &mut self,
        hook: impl IntoSystem<In<Entity>, (), M> + 'static,
    ) -> &mut Self;
}

impl MirrorApp for App {
    fn mirror_linked<S: sim::Component, B: Component<Mutability = Mutable> + PartialEq>(
        &mut self,
        convert: impl Fn(&S, &mut Links<'_>) -> B + Send + Sync + 'static,
    ) -> &mut Self {
        add_mapping(self, Converted::<S, B>::new(Box::new(convert)))
    }

    fn mirror_resource_linked<S: sim::Resource, R: Resource<Mutability = Mutable> + PartialEq>(
        &mut self,
        convert: impl Fn(&S, &mut Links<'_>) -> R + Send + Sync + 'static,
    ) -> &mut Self {
        add_mapping(self, ConvertedResource::<S, R>::new(Box::new(convert)))
    }

    fn mirror_event<G: Game, M: Message>(
        &mut self,
        convert: impl Fn(&GameEvent<G>, &EntityMap) -> Option<M> + Send + Sync + 'static,
    ) -> &mut Self {
        let forward = move |mut events: MessageReader<GameEvent<G>>,
                            map: Res<EntityMap>,
                            mut messages: MessageWriter<M>| {
            messages.write_batch(events.read().filter_map(|event| convert(event, &map)));
        };
        self.add_message::<M>().add_systems(PreUpdate, forward.after(BridgeSystems::Mirror))
    }

    fn on_appear<S: sim::Component, M>(
        &mut self,
        hook: impl IntoSystem<In<Entity>, (), M> + 'static,
    ) -> &mut Self {
        let system = self.world_mut().register_system(hook);
        let mut mirror = self.world_mut().get_resource_or_init::<Mirror>();
        mirror.hooks.push(Box::new(Appearance::<S>::new(system)));
        mirror.kinds.push(|world, id| world.get::<S>(id).is_some());
        mirror.has_grown = true;
        self
    }
}
