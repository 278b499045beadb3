//! Lists, enums, options and `usize`, and the math library over zero and the extremes. No state
//! makes a system panic, so the fuzzers use this game too.

use std::collections::BTreeMap;

use retick::prelude::*;

const ROUND_TICKS: u64 = 150;
const RANDOM_SAMPLES_PER_TICK: usize = 24;
const MAX_CROWD: u16 = 3000;
const MAX_ITEMS: usize = 4;
const MAX_NOTE_BYTES: usize = 8;

/// Each tick pairs one of these with all of them.
const EDGES: [Fixed; 19] = [
    Fixed::ZERO,
    Fixed::DELTA,
    Fixed::from_bits(-1),
    Fixed::HALF,
    Fixed::ONE,
    Fixed::from_int(-1),
    Fixed::from_bits((1 << 32) - 1),
    Fixed::from_bits((1 << 32) + 1),
    Fixed::from_bits(1 << 16),
    Fixed::FRAC_PI_2,
    Fixed::PI,
    Fixed::from_bits(-Fixed::PI.to_bits()),
    Fixed::TAU,
    // The first whole number whose square does not fit.
    Fixed::from_int(46_341),
    Fixed::from_int(i32::MAX),
    Fixed::from_bits(i64::MAX - 1),
    Fixed::MAX,
    Fixed::from_bits(i64::MIN + 1),
    Fixed::MIN,
];

/// The game.
#[derive(Clone, Copy, Debug, Default)]
pub struct Sweep {
    /// Makes this build go wrong in one tick, while it keeps its identity.
    pub slips_at: Option<Tick>,
    /// Leaves the math out, which makes it another and much faster game.
    pub skips_math: bool,
}

/// What the creator of a match chooses.
#[derive(Resource, Clone, Copy, Debug, Default, PartialEq)]
pub struct Config {
    /// How many entities there are besides the players'.
    pub crowd: u16,
    /// Turns on a rule that is wrong on purpose: it lets a `usize` wrap.
    pub wraps_usize: bool,
}

#[derive(State, Clone, Debug, Default, PartialEq)]
pub enum Action {
    #[default]
    Rest,
    Take(Item),
    Drop,
    Aim {
        at: Option<[i8; 2]>,
    },
    Hatch,
}

#[derive(State, Clone, Debug, PartialEq)]
pub enum Item {
    Coin,
    Gem { cut: u8, flawed: bool },
    Note(Vec<u8>),
}

impl Input for Action {
    fn neutral() -> Self {
        Self::Rest
    }

    fn repeat(_: &Self) -> Self {
        Self::Rest
    }

    fn sanitize(mut self) -> Self {
        if let Self::Take(Item::Note(text)) = &mut self {
            text.truncate(MAX_NOTE_BYTES);
        }
        self
    }
}

#[derive(Component, Clone)]
struct Player {
    seat: Seat,
    title: String,
}

#[derive(Component, Clone, Default)]
struct Pack {
    items: Vec<Item>,
    selected: Option<usize>,
    /// Negative, so that its upper half is all ones.
    debt: isize,
    aim: Option<Vec2>,
}

#[derive(Component, Clone)]
struct Egg {
    parent: Option<Entity>,
    ticks_left: usize,
}

/// Every result so far, folded by function.
#[derive(Resource, Clone, Default)]
struct Digests {
    sine: u64,
    atan2: u64,
    sqrt: u64,
    normalize: u64,
    arithmetic: u64,
    float: f32,
}

#[derive(Resource, Clone, Default)]
struct Census {
    eggs_by_age: BTreeMap<u8, usize>,
    bucket: usize,
}

fn fold(digest: &mut u64, results: impl IntoIterator<Item = Fixed>) {
    for result in results {
        let mixed = (*digest ^ result.to_bits() as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        *digest = mixed.rotate_left(29);
    }
}

impl Digests {
    fn add(&mut self, a: Fixed, b: Fixed) {
        fold(&mut self.sine, [b.sin(), b.cos(), b.tan(), b.asin(), b.acos(), b.wrap_angle()]);
        fold(&mut self.atan2, [a.atan2(b), b.atan()]);
        fold(&mut self.sqrt, [b.sqrt(), Vec2::new(a, b).length()]);
        fold(&mut self.normalize, Vec2::new(a, b).normalize().to_array());
        fold(&mut self.normalize, Vec3::new(a, b, a).normalize().to_array());
        fold(&mut self.arithmetic, [a + b, a - b, a * b, a / b, -b, Fixed::from_f32(b.to_f32())]);
        // These float operations are exact on every platform.
        self.float = (self.float * 0.5 + b.to_f32().abs() / 3.0).sqrt();
    }
}

/// Every magnitude is as likely as any other.
fn any_number(rng: &mut Rng) -> Fixed {
    Fixed::from_bits(rng.next_u64() as i64 >> rng.below(64))
}

system! {
    Compute {
        query! {
            fn compute(now: Tick, rng: &mut ResMut<Rng>, digests: &mut ResMut<Digests>) {
                let edge = EDGES[(now.0 % EDGES.len() as u64) as usize];
                for other in EDGES {
                    digests.add(edge, other);
                }
                for _ in 0..RANDOM_SAMPLES_PER_TICK {
                    digests.add(any_number(rng), any_number(rng));
                }
            }
        }
    }

    Act {
        query! {
            fn act(
                entity: Entity,
                inputs: Res<Inputs<Action>>,
                player: View<Player>,
                pack: &mut ViewMut<Pack>,
                commands: &mut Commands,
            ) {
                match inputs.get(player.seat) {
                    Action::Rest => {}
                    Action::Take(item) if pack.items.len() < MAX_ITEMS => {
                        pack.selected = Some(pack.items.len());
                        pack.debt = pack.debt.saturating_sub(1);
                        pack.items.push(item);
                    }
                    Action::Take(_) | Action::Drop => {
                        pack.items.pop();
                        pack.selected = None;
                    }
                    Action::Aim { at } => {
                        let towards = |[x, y]: [i8; 2]| Vec2::from_ints(x.into(), y.into());
                        pack.aim = at.map(|at| towards(at).normalize());
                    }
                    Action::Hatch => {
                        let egg = commands.spawn();
                        let ticks_left = pack.items.len();
                        commands.insert(egg, Egg { parent: Some(entity), ticks_left });
                    }
                }
            }
        }
    }

    Age {
        query! {
            fn age(
                entity: Entity,
                egg: &mut ViewMut<Egg>,
                census: &mut ResMut<Census>,
                commands: &mut Commands,
            ) {
                let count = census.eggs_by_age.entry(egg.ticks_left.min(2) as u8).or_default();
                *count = count.saturating_add(1);
                match egg.ticks_left.checked_sub(1) {
                    Some(left) => egg.ticks_left = left,
                    None => commands.destroy(entity),
                }
            }
        }
    }

    Hash {
        query! {
            fn hash(config: Res<Config>, rng: &mut ResMut<Rng>, census: &mut ResMut<Census>) {
                let key = rng.next_u32();
                census.bucket = match config.wraps_usize {
                    true => (key as usize).wrapping_mul(2_654_435_761) % 1009,
                    false => key.wrapping_mul(2_654_435_761) as usize % 1009,
                };
            }
        }
    }
}

impl Game for Sweep {
    const NAME: &'static str = "sweep";
    type Input = Action;
    type Config = Config;
    type Loadout = ();
    type Event = ();
    type Outcome = u32;

    fn register(&self, world: &mut World) {
        world.register::<Digests>();
        if !self.skips_math {
            world.add_system::<Compute>();
        }
        world.add_system::<Act>();
        world.add_system::<Age>();
        world.add_system::<Hash>();
        if let Some(tick) = self.slips_at {
            world.extend_system("Compute", move |world| {
                if world.tick() == tick
                    && let Some(digests) = world.resource_mut::<Digests>()
                {
                    digests.sqrt ^= 1;
                }
            });
        }
    }

    fn setup(&self, world: &mut World, setup: &Setup<Config>) {
        world.set_resource(setup.config);
        world.set_resource(Digests::default());
        world.set_resource(Census::default());
        for seat in Seat::all(setup.seats) {
            let entity = world.spawn();
            world.set(entity, &Player { seat, title: format!("№ {}", seat.number()) });
            world.set(entity, &Pack::default());
        }
        let mut rng = Rng::new(setup.seed);
        for _ in 0..setup.config.crowd {
            let entity = world.spawn();
            world.set(entity, &Egg { parent: None, ticks_left: rng.below(100) as usize });
        }
    }

    fn outcome(&self, world: &World) -> Option<u32> {
        let round = world.resource::<Round>()?;
        (world.tick().saturating_since(round.started) >= ROUND_TICKS).then_some(round.number)
    }

    fn sanitize_config(&self, config: Config) -> Config {
        Config { crowd: config.crowd.min(MAX_CROWD), ..config }
    }
}
