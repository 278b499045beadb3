//! Random edits of every kind, sound and not, to three worlds that must agree: one unbroken, one
//! rewound from a wrong guess in every tick, and one loaded from its snapshot in every tick.

use super::*;

const TICKS: u64 = 360;
const MAX_ENTITIES: usize = 24;
/// In the second half of each stretch this long nothing is edited, so that bodies fall asleep.
const CALM_PERIOD_TICKS: u64 = 180;
const EXTREMES: [f32; 10] = [0.0, -0.0, 1e-30, 1e-4, 1e3, 1e5, -1e6, 1e12, f32::INFINITY, f32::NAN];

struct Dice {
    rng: Rng,
    is_wild: bool,
}

impl Dice {
    fn pick<T: Clone>(&mut self, items: &[T]) -> T {
        self.rng.pick(items).unwrap().clone()
    }

    /// From 0 to `most`, unless the dice are wild.
    fn number(&mut self, most: f32) -> f32 {
        match self.is_wild && self.rng.below(8) == 0 {
            true => self.pick(&EXTREMES),
            false => self.rng.fraction().to_f32() * most,
        }
    }

    fn vector(&mut self, most: f32) -> Vector {
        let [x, y, z] = [(); 3].map(|()| self.number(most));
        at(x - most / 2.0, y, z - most / 2.0)
    }

    fn pose(&mut self) -> Pose {
        Pose::at(self.vector(4.0)).with_rotation(Rotation::new(about_z(self.number(6.0))))
    }

    fn body(&mut self) -> Body {
        use BodyKind::{Animated, Dynamic, Fixed, Kinematic};
        Body::new(self.pick(&[Dynamic, Dynamic, Dynamic, Dynamic, Fixed, Kinematic, Animated]))
            .with_linear_damping(self.number(4.0))
            .with_angular_damping(self.number(8.0))
            .with_locks(self.pick(&[Locks::NONE, Locks::NONE, Locks::ROTATION, Locks::POSITION]))
            .with_ccd(self.rng.below(4) == 0)
            .with_fast_rotation(self.rng.below(4) == 0)
    }

    fn collider(&mut self) -> Collider {
        let shape = match self.rng.below(10) {
            0 => self.pick(&grounds()),
            1 => Shape::ball(self.number(1.0)),
            2 => Shape::cuboid(at(self.number(1.0), self.number(1.0), 0.5)),
            _ => self.pick(&solids()),
        };
        Collider::new(shape)
            .with_density(self.number(3.0))
            .with_restitution(self.number(0.5))
            .with_sensor(self.rng.below(8) == 0)
    }

    fn edit(&mut self, world: &mut World) {
        // The first is the ground, which stays.
        let entities: Vec<Entity> = world.entities().skip(1).collect();
        if entities.len() < MAX_ENTITIES && (entities.is_empty() || self.rng.below(3) == 0) {
            let entity = body(world, self.body(), Vector::ZERO, self.collider());
            world.set(entity, &self.pose());
            return;
        }
        let [one, other] = [(); 2].map(|()| self.pick(&entities));
        match self.rng.below(14) {
            0 | 1 => _ = world.destroy(one),
            2 => _ = world.remove::<Body>(one),
            3 => _ = world.remove::<Joint>(one) || world.remove::<Asleep>(one),
            4 => _ = world.remove::<Force>(one) || world.remove::<Pose>(one),
            5 => world.set(one, &self.body()),
            6 => world.set(one, &self.collider()),
            7 => _ = holding(world, self.collider().attached_to(one).with_offset(self.pose())),
            8 | 9 => world.set(one, &self.pick(&ties(one, other))),
            10 => world.set(one, &self.pose()),
            11 => world.set(one, &Velocity::linear(self.vector(40.0))),
            12 => world.set(one, &Force::linear(self.vector(2.0))),
            _ => world.set(one, &Impulse::angular(about_z(self.number(1.0)))),
        }
    }
}

fn advance(world: &mut World, seed: u64, is_wild: bool) {
    let tick = world.tick().0;
    let mut dice = Dice { rng: Rng::new(seed << 32 | tick), is_wild };
    world.run_with(|world| {
        if tick % CALM_PERIOD_TICKS < CALM_PERIOD_TICKS / 2 {
            dice.edit(world);
        }
    });
}

/// In how many ticks there were sleepers, joints, events and faults.
fn compare(seed: u64, is_wild: bool) -> [u32; 4] {
    let [mut unbroken, mut rewound, mut reloaded] = [(); 3].map(|()| {
        let mut world = void();
        place(&mut world, Vector::ZERO, Collider::new(grounds()[seed as usize % 2].clone()));
        world
    });
    let mut seen = [0; 4];
    for tick in 0..TICKS {
        advance(&mut rewound, !seed, is_wild);
        rewound.rollback(Tick(tick)).unwrap();
        reloaded.load_snapshot(&reloaded.snapshot().unwrap()).unwrap();
        advance(&mut unbroken, seed, is_wild);
        for (name, world) in [("rewound", &mut rewound), ("loaded", &mut reloaded)] {
            advance(world, seed, is_wild);
            let agrees = world.checksum() == unbroken.checksum();
            assert!(agrees, "{name}, seed {seed}, tick {tick}: {:#?}", world.diff(&unbroken));
        }
        let physics = physics(&unbroken);
        let sizes = [
            unbroken.storage::<Asleep>().len(),
            unbroken.storage::<Joint>().len(),
            physics.events().len(),
            physics.faults().len(),
        ];
        seen.iter_mut().zip(sizes).for_each(|(ticks, size)| *ticks += u32::from(size > 0));
    }
    seen
}

/// `PHYSICS_SEEDS` asks for a longer search.
fn search(is_wild: bool) {
    let seeds = std::env::var("PHYSICS_SEEDS").map_or(3, |text| text.parse().unwrap());
    let seen: Vec<_> = (0..seeds).map(|seed| compare(seed, is_wild)).collect();
    assert!((0..4).all(|kind| seen.iter().any(|ticks| ticks[kind] > 20)), "{seen:?}");
}

#[test]
fn any_edits_have_one_result() {
    search(false);
}

#[test]
fn extreme_values_have_one_result() {
    search(true);
}
