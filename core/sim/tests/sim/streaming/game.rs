//! A game whose world a test writes as it likes, with one type for each rule of streaming.

use std::sync::{Arc, Mutex};

use super::*;

/// Each seat's hero is its entity from the set-up. They stand far out of each other's sight.
pub(super) const HEROES: [Entity; 2] = [Entity::new(0, 0), Entity::new(1, 0)];
pub(super) const SEATS: [Seat; 2] = [Seat::new(0), Seat::new(1)];
pub(super) const SIGHT: i32 = 100;
pub(super) const FAR: i32 = 1000;

#[derive(State, Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Pad {
    pub(super) step: i8,
    pub(super) fire: bool,
}

impl Input for Pad {
    fn neutral() -> Self {
        Self::default()
    }

    fn repeat(previous: &Self) -> Self {
        Self { fire: false, ..*previous }
    }
}

macro_rules! components {
    ($($(#[$about:meta])* $name:ident($field:ty);)+) => {
        $($(#[$about])* #[derive(Component, Clone, Debug, PartialEq)]
        pub(super) struct $name(pub(super) $field);)+

        fn register_components(world: &mut World) {
            $(world.register::<$name>();)+
        }
    };
}

components! {
    Place(Vec2);
    Eye(Fixed);
    Owner(Seat);
    /// Puts an entity in its holder's group.
    HeldBy(Entity);
    Urgency(u16);
    /// Visible only to this seat.
    Whisper(Seat);
    Aim(Entity);
    /// Replicated by default.
    Plain(u32);
    /// Not replicated by default.
    Shy(u32);
    /// Always replicated.
    Vital(u32);
    /// Its last value stays.
    Kept(u32);
    /// For its owner only.
    Purse(u32);
    /// A predicted system moves its holder by this much in each tick.
    Speed(i32);
    /// Makes a predicted system tamper with this entity.
    Grudge(Entity);
    /// A system that is not predicted counts it up.
    Age(u32);
    /// Makes its holder emit a [`Bang`] in this tick.
    Fuse(u32);
}

#[derive(Component, Clone, Debug, Default, PartialEq)]
pub(super) struct Chest {
    pub(super) label: String,
    pub(super) slots: [u64; 24],
    pub(super) lid: Option<u8>,
    pub(super) coins: Vec<u16>,
}

/// Marked to be sent.
#[derive(Resource, Clone, Debug, PartialEq)]
pub(super) struct Score(pub(super) u32);

#[derive(Resource, Clone, Debug, PartialEq)]
pub(super) struct Plot(pub(super) u32);

#[derive(State, Clone, Debug, PartialEq)]
pub(super) struct Bang {
    pub(super) source: Entity,
    pub(super) number: u32,
}

pub(super) fn at(x: i32) -> Place {
    Place(Vec2::from_ints(x, 0))
}

system! {
    Direct { query! { fn direct(_commands: &mut Commands) {} } }
    pub(super) Walk {
        query! {
            fn walk(owner: View<Owner>, place: &mut ViewMut<Place>, inputs: Res<Inputs<Pad>>) All=[Eye] {
                let step = inputs.get(owner.0).step;
                if step != 0 {
                    place.0.x += Fixed::from(step);
                }
            }
        }
    }
    pub(super) Fire {
        query! {
            fn fire(owner: View<Owner>, place: View<Place>, inputs: Res<Inputs<Pad>>, tick: Tick, commands: &mut Commands) All=[Eye] {
                if inputs.get(owner.0).fire {
                    let shot = commands.spawn();
                    commands.insert(shot, SpawnKey::new(&owner.0, tick));
                    commands.insert(shot, Owner(owner.0));
                    commands.insert(shot, Place(place.0));
                    commands.insert(shot, Speed(2));
                }
            }
        }
    }
    pub(super) Drift {
        query! {
            fn drift(speed: View<Speed>, place: &mut ViewMut<Place>) {
                place.0.x += Fixed::from(speed.0);
            }
        }
    }
    pub(super) Shove {
        query! {
            fn shove(aim: View<Grudge>, plains: &mut LookupMut<Plain>, commands: &mut Commands) {
                if let Some(plain) = plains.get_mut(aim.0) {
                    plain.0 += 1;
                    commands.insert(aim.0, Vital(plain.0));
                    commands.remove::<Kept>(aim.0);
                } else {
                    commands.destroy(aim.0);
                }
            }
        }
    }
    Grow { query! { fn grow(age: &mut ViewMut<Age>) { age.0 += 1; } } }
    Burn {
        query! {
            fn burn(source: Entity, fuse: View<Fuse>, bangs: &mut Emit<Bang>) Remove=[Fuse] {
                bangs.emit(Bang { source, number: fuse.0 });
            }
        }
    }
    pub(super) Gamble { query! { fn gamble(rng: &mut ResMut<Rng>) { rng.next_u32(); } } }
    pub(super) Scheme { query! { fn scheme(_plot: Option<Res<Plot>>) {} } }
    pub(super) Peek { query! { fn peek(_shy: View<Shy>) {} } }
    pub(super) Sort { query! { fn sort(_plain: View<Plain>) None=[Shy] {} } }
    pub(super) Count { query! { fn count(_purse: View<Purse>, _score: Option<Res<Score>>) {} } }
    pub(super) Stranger { query! { fn stranger(_plain: View<Plain>) {} } }
}

pub(super) type Script = Box<dyn FnOnce(&mut World) + Send>;

pub(super) struct Stage {
    /// Adds to the usual rules.
    pub(super) rules: fn(Streaming) -> Streaming,
    /// Runs early in the next tick.
    pub(super) script: Arc<Mutex<Option<Script>>>,
}

impl Stage {
    pub(super) fn with(rules: fn(Streaming) -> Streaming) -> Self {
        Self { rules, script: Arc::default() }
    }
}

impl Game for Stage {
    const NAME: &'static str = "stage";
    type Input = Pad;
    type Config = ();
    type Loadout = ();
    type Event = Bang;
    type Outcome = Seat;

    fn register(&self, world: &mut World) {
        register_components(world);
        world.register::<Chest>().register::<SpawnKey>();
        world.register::<AllowReplication<Plain>>().register::<PreventReplication<Plain>>();
        world.register::<AllowReplication<Shy>>().register::<PreventReplication<Shy>>();
        world.register::<AllowReplication<Vital>>().register::<PreventReplication<Vital>>();
        world.register::<PreventReplication<Kept>>().register::<AllowReplication<Purse>>();
        // It comes before the script, so it first acts in the tick after a grudge is given.
        world.add_system::<Shove>();
        world.add_system::<Direct>().add_system::<Walk>().add_system::<Fire>();
        world.add_system::<Drift>().add_system::<Grow>().add_system::<Burn>();
        world.add_system::<Gamble>().add_system::<Scheme>().add_system::<Peek>();
        world.add_system::<Sort>().add_system::<Count>();
        let script = self.script.clone();
        world.extend_system("Direct", move |world| {
            script.lock().unwrap().take().into_iter().for_each(|script| script(world));
        });
    }

    fn setup(&self, world: &mut World, _: &Setup<()>) {
        world.set_resource(Score(0));
        world.set_resource(Plot(0));
        for (seat, x) in SEATS.into_iter().zip([0, FAR]) {
            let hero = world.spawn();
            world.set(hero, &Owner(seat));
            world.set(hero, &at(x));
            world.set(hero, &Eye(SIGHT.into()));
        }
    }

    fn outcome(&self, _: &World) -> Option<Seat> {
        None
    }

    fn streaming(&self) -> Option<Streaming> {
        let usual = Streaming::new()
            .policy::<Shy>(Policy::NotByDefault)
            .policy::<Vital>(Policy::Always)
            .keep_last::<Kept>()
            .owner_only::<Purse>()
            .resource::<Score>()
            .owner(|owner: &Owner| Some(owner.0))
            .group(|held: &HeldBy| Some(held.0))
            .priority(|urgency: &Urgency| urgency.0)
            .position(|place: &Place| place.0)
            .sight(|eye: &Eye| eye.0)
            .visible_if(|whisper: &Whisper, _, onlooker: &Onlooker| onlooker.has_seat(whisper.0))
            .predict::<Walk>()
            .predict::<Fire>()
            .predict::<Drift>()
            .predict::<Shove>();
        Some((self.rules)(usual))
    }
}
