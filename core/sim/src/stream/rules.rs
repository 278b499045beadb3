//! What a game says about streaming.

use retick_math::{Fixed, Vec2};
use rollback_ecs::{Component, DecodeError, Entity, Resource, Shape, State, System, World};

use super::{Audience, Onlooker};
use crate::Seat;

/// Whether a type of component is sent. An entity's [`AllowReplication`](super::AllowReplication)
/// or [`PreventReplication`](super::PreventReplication) overrules the first two, unless it has both.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Policy {
    /// Sent unless it is prevented.
    #[default]
    ByDefault,
    /// Withheld unless it is allowed.
    NotByDefault,
    /// Sent whatever the markers say.
    Always,
}

pub(super) enum Setting {
    Policy(Policy),
    OwnerOnly,
    KeepLast,
    Resource,
    /// A rule is asked of those who hold it.
    Conditional,
    /// A rule reads it.
    Read,
}

/// One property of an entity, read from whichever of some components it has.
pub(super) struct Property<T>(Vec<Reading<T>>);

type Reading<T> = Box<dyn Fn(&World, Entity) -> Option<T> + Send + Sync>;
type Condition = Box<dyn Fn(Entity, &Onlooker<'_>) -> bool + Send + Sync>;
type EventFilter = Box<dyn Fn(&Audience<'_>, &mut dyn FnMut(&[u8])) + Send + Sync>;

impl<T> Default for Property<T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<T> Property<T> {
    fn add<C: Component>(&mut self, read: impl Fn(&C) -> Option<T> + Send + Sync + 'static) {
        self.0.push(Box::new(move |world, entity| read(world.get(entity)?)));
    }

    pub(super) fn is_given(&self) -> bool {
        !self.0.is_empty()
    }

    pub(super) fn of(&self, world: &World, entity: Entity) -> Option<T> {
        self.0.iter().find_map(|read| read(world, entity))
    }
}

pub(super) struct EventRule {
    pub(super) shape: Shape,
    /// Hands over the bytes of each event of the current tick that the audience may have.
    pub(super) select: EventFilter,
    pub(super) emit: fn(&mut World, &[u8]) -> Result<(), DecodeError>,
}

/// What streamed clients are sent, and what they predict. See [`Game::streaming`](crate::Game::streaming).
///
/// The rules add nothing to the state, so they change no CRC and no replay. Each rule that reads a
/// component can be given for several types; the first that has an answer for an entity counts. The
/// answer must depend on that component alone, since it is asked again only when the entity changes.
#[derive(Default)]
#[must_use]
pub struct Streaming {
    pub(super) settings: Vec<(&'static str, Setting)>,
    pub(super) events: Vec<EventRule>,
    pub(super) owner: Property<Seat>,
    pub(super) leader: Property<Entity>,
    pub(super) priority: Property<u16>,
    pub(super) position: Property<Vec2>,
    pub(super) sight: Property<Fixed>,
    pub(super) conditions: Vec<Condition>,
    pub(super) spectators_see_all: bool,
    pub(super) predicted: Vec<&'static str>,
    pub(super) is_stream_only: bool,
}

impl Streaming {
    /// Every entity is visible with all its components, and nobody owns any. No event is sent, and
    /// no resource but [`Round`](crate::Round).
    pub fn new() -> Self {
        Self::default()
    }

    fn with(mut self, name: &'static str, setting: Setting) -> Self {
        self.settings.push((name, setting));
        self
    }

    /// Says whether `T` is sent.
    pub fn policy<T: Component>(self, policy: Policy) -> Self {
        self.with(T::NAME, Setting::Policy(policy))
    }

    /// Sends `T` to the entity's [owner](Self::owner) at most, whatever its policy and markers say.
    pub fn owner_only<T: Component>(self) -> Self {
        self.with(T::NAME, Setting::OwnerOnly)
    }

    /// When `T` stops being sent, leaves its last value on the client's entity.
    pub fn keep_last<T: Component>(self) -> Self {
        self.with(T::NAME, Setting::KeepLast)
    }

    /// Sends this resource to everyone. The RNG and the inputs cannot be sent.
    pub fn resource<R: Resource>(self) -> Self {
        self.with(R::NAME, Setting::Resource)
    }

    /// Sends each event of type `E` to the clients for which `is_for` says so.
    pub fn events<E: State>(
        mut self,
        is_for: impl Fn(&E, &Audience<'_>) -> bool + Send + Sync + 'static,
    ) -> Self {
        self.events.push(EventRule {
            shape: E::shape(),
            select: Box::new(move |audience, each| {
                let events = audience.world().events::<E>(audience.world().tick()).iter();
                events.filter(|it| is_for(it, audience)).for_each(|it| each(&it.to_bytes()));
            }),
            emit: |world, bytes| E::from_bytes(bytes).map(|event| world.raw_emit(event)),
        });
        self
    }

    /// Says whose an entity is. A client always sees its own entities, is sent their changes first,
    /// and predicts them.
    pub fn owner<C: Component>(
        mut self,
        seat: impl Fn(&C) -> Option<Seat> + Send + Sync + 'static,
    ) -> Self {
        self.owner.add(seat);
        self.with(C::NAME, Setting::Read)
    }

    /// Puts an entity in one group with the `leader` that it names, as an item names its holder.
    /// A group arrives whole. It is visible if its head is, who follows nobody, or if the client
    /// owns one of its members.
    pub fn group<C: Component>(
        mut self,
        leader: impl Fn(&C) -> Option<Entity> + Send + Sync + 'static,
    ) -> Self {
        self.leader.add(leader);
        self.with(C::NAME, Setting::Read)
    }

    /// [`group`](Self::group), for a component that names its leader in another way, such as by seat.
    /// The leader is looked up again only when the follower changes.
    pub fn group_by_lookup<C: Component>(
        mut self,
        leader: impl Fn(&C, &World) -> Option<Entity> + Send + Sync + 'static,
    ) -> Self {
        self.leader.0.push(Box::new(move |world, entity| leader(world.get(entity)?, world)));
        self.with(C::NAME, Setting::Read)
    }

    /// Says how much priority an entity gains in each tick in which its changes wait for the budget.
    /// The default is 1, which is also the least.
    pub fn priority<C: Component>(
        mut self,
        weight: impl Fn(&C) -> u16 + Send + Sync + 'static,
    ) -> Self {
        self.priority.add(move |value| Some(weight(value)));
        self.with(C::NAME, Setting::Read)
    }

    /// One half of the distance rule: an entity with a position is visible only within
    /// [`sight`](Self::sight). **One without a position is visible to all.**
    pub fn position<C: Component>(
        mut self,
        position: impl Fn(&C) -> Vec2 + Send + Sync + 'static,
    ) -> Self {
        self.position.add(move |value| Some(position(value)));
        self.with(C::NAME, Setting::Read)
    }

    /// The other half: an entity lets its owner see this far around its position.
    pub fn sight<C: Component>(
        mut self,
        radius: impl Fn(&C) -> Fixed + Send + Sync + 'static,
    ) -> Self {
        self.sight.add(move |value| Some(radius(value)));
        self.with(C::NAME, Setting::Read)
    }

    /// Shows an entity that has a `C` only while `is_visible` says so. It may read the whole world,
    /// and is asked in every tick, for each client that would otherwise see the entity. An entity's
    /// owner sees it all the same. Hiding a group's head hides the group; a follower hides alone.
    pub fn visible_if<C: Component>(
        mut self,
        is_visible: impl Fn(&C, Entity, &Onlooker<'_>) -> bool + Send + Sync + 'static,
    ) -> Self {
        self.conditions.push(Box::new(move |entity, onlooker| {
            onlooker.world().get(entity).is_none_or(|value| is_visible(value, entity, onlooker))
        }));
        self.with(C::NAME, Setting::Conditional)
    }

    /// Shows spectators every entity. Otherwise they are treated as a player who owns nothing.
    pub fn spectators_see_all(mut self) -> Self {
        self.spectators_see_all = true;
        self
    }

    /// Runs this system on the client too, for the entities that the client owns. It may read only
    /// what is sent, and the client's own [`Inputs`](crate::Inputs).
    pub fn predict<S: System>(mut self) -> Self {
        self.predicted.push(S::NAME);
        self
    }

    /// Lets no client simulate the whole world, in any room of this game.
    pub fn stream_only(mut self) -> Self {
        self.is_stream_only = true;
        self
    }
}

impl std::fmt::Debug for Streaming {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Streaming")
            .field("predicted", &self.predicted)
            .field("is_stream_only", &self.is_stream_only)
            .finish_non_exhaustive()
    }
}
