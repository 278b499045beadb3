//! No input, choice or damaged field makes the rules panic, or a round last for ever.

use std::collections::BTreeSet;
use std::sync::{Arc, Mutex};

use retick::ecs::Kind;
use retick::prelude::*;
use retick::{Simulation, TickInputs};
use retick_arena::*;

fn bytes<const N: usize>(rng: &mut Rng) -> [u8; N] {
    [(); N].map(|()| rng.next_u32() as u8)
}

/// Any bytes, as a peer could send them, held for a while so that moves get somewhere.
fn mash(seats: &mut [Option<Controls>], rng: &mut Rng) {
    for seat in seats {
        *seat = match rng.below(400) {
            0 => None,
            1..40 => {
                let [stick, aim, low, high, mask, other_mask] = bytes(rng);
                Some(
                    Controls::from_bytes(&[stick, aim, low & mask & other_mask, high & mask])
                        .unwrap(),
                )
            }
            _ => seat.as_ref().map(Controls::repeat),
        };
    }
}

fn any_loadout(rng: &mut Rng) -> Loadout {
    Loadout::from_bytes(&bytes::<3>(rng).map(|byte| byte >> rng.below(8))).unwrap()
}

#[test]
fn any_config_and_loadout_sanitize_into_range() {
    let (arena, mut rng) = (Arena::default(), Rng::new(1));
    for seconds in [0, 1, 60, u16::MAX] {
        for byte in 0..=u8::MAX {
            let config = Config::default().with_stage(StageId(byte)).with_stocks(byte);
            let config = arena.sanitize_config(config.with_seconds(seconds));
            assert!(Config::STOCKS.contains(&config.stocks));
            assert!(Config::SECONDS.contains(&config.seconds));
            assert!(arena.data().get(config.stage).is_some());
            assert_eq!(arena.sanitize_config(config), config);

            let (loadout, data) = (arena.sanitize_loadout(any_loadout(&mut rng)), arena.data());
            assert!(data.get(loadout.character).is_some() && data.get(loadout.style).is_some());
            assert!(data.get(loadout.equipment).is_some());
            assert_eq!(arena.sanitize_loadout(loadout), loadout);
        }
    }
}

#[test]
fn every_round_of_random_inputs_ends_in_time() {
    let (arena, mut hits) = (Arc::new(Arena::default()), 0);
    let round = &arena.data().rules.round;
    for seed in 0..28 {
        let (mut rng, seats) = (Rng::new(seed), 2 + seed as u8 % 7);
        let config = Config::default()
            .with_stage(StageId(rng.below(4) as u8))
            .with_rule([Rule::Stock, Rule::Timed][rng.below(2) as usize])
            .with_stocks(rng.below(12) as u8)
            .with_seconds(rng.below(30) as u16);
        let loadouts: Vec<_> = (0..seats).map(|_| any_loadout(&mut rng)).collect();
        let (builder, setup) =
            (Simulation::builder(arena.clone()), Setup::new(seats, seed, config));
        let mut simulation = builder.build_with_loadouts(setup, loadouts).unwrap();
        let play_ticks = arena.sanitize_config(config).seconds * u16::from(TICKS_PER_SECOND);
        let mut inputs = TickInputs::new(vec![Some(Controls::neutral()); seats.into()]);
        for _ in 0..round.countdown_ticks + play_ticks + round.results_ticks {
            mash(inputs.seats_mut(), &mut rng);
            simulation.step(&inputs);
            let events = simulation.events(simulation.tick());
            hits += events.iter().filter(|it| matches!(it, Event::Hit { .. })).count();
        }
        assert!(simulation.outcome().is_some(), "seed {seed}");
    }
    assert!(hits > 100, "{hits}");
}

#[test]
fn a_round_that_nobody_joins_ends() {
    let setup = Setup::new(2, 1, Config::default().with_seconds(5));
    let mut simulation = Simulation::new(Arena::default(), setup).unwrap();
    (0..1000).for_each(|_| simulation.step(&TickInputs::new(Vec::new())));
    assert_eq!(simulation.outcome().map(|it| (it.winner, it.standings)), Some((None, vec![])));
}

/// The arena, with a field overwritten after a system now and then.
struct Damaged {
    arena: Arena,
    rng: Arc<Mutex<Rng>>,
    types: Arc<Mutex<BTreeSet<String>>>,
}

impl Game for Damaged {
    const NAME: &'static str = Arena::NAME;
    const RULES_VERSION: u32 = Arena::RULES_VERSION;

    type Input = Controls;
    type Config = Config;
    type Loadout = Loadout;
    type Event = Event;
    type Outcome = Outcome;

    fn register(&self, world: &mut World) {
        self.arena.register(world);
        for system in world.schedule().unwrap().systems() {
            let (rng, types) = (self.rng.clone(), self.types.clone());
            world.extend_system(system.name, move |world| {
                let rng = &mut rng.lock().unwrap();
                if rng.below(150) == 0 {
                    types.lock().unwrap().extend(damage(world, rng));
                }
            });
        }
    }

    fn setup(&self, world: &mut World, setup: &Setup<Config>) {
        self.arena.setup(world, setup);
    }

    fn outcome(&self, world: &World) -> Option<Outcome> {
        self.arena.outcome(world)
    }

    fn bot(&self, world: &World, seat: Seat, rng: &mut Rng) -> Controls {
        self.arena.bot(world, seat, rng)
    }
}

/// Sets one field of one value to an extreme or to noise, and names the type.
fn damage(world: &mut World, rng: &mut Rng) -> Option<String> {
    let mut types = world.schema();
    types.retain(|it| matches!(it.kind, Kind::Component | Kind::Resource));
    let entry = rng.pick(&types)?;
    let mut value = rng.pick(&world.encoded(&entry.name))?.clone();
    let fields = entry.shape.as_ref()?.fields(&value.bytes).ok()?;
    let field = &mut value.bytes[rng.pick(&fields)?.bytes.clone()];
    let (low, high) =
        *rng.pick(&[(0, 0), (0xff, 0xff), (0, 0x80), (0xff, 0x7f), (1, 0), (9, 9)])?;
    field.fill(low);
    *field.last_mut()? = high;
    if rng.below(3) == 0 {
        field[0] = rng.below(12) as u8;
    }
    world.set_encoded(&entry.name, value.entity, &value.bytes).ok()?;
    Some(entry.name.clone())
}

#[test]
fn no_damaged_field_makes_a_system_or_a_bot_panic() {
    let mut data = Arena::default().data().clone();
    (data.rules.round.countdown_ticks, data.rules.round.invulnerable_ticks) = (1, 1);
    (data.rules.items.interval_ticks, data.rules.meter.full) = (10, 50);
    data.rules.items.reach = Fixed::from_int(9);
    let types = Arc::<Mutex<BTreeSet<String>>>::default();
    let rng = Arc::new(Mutex::new(Rng::new(1)));
    let game = Arc::new(Damaged { arena: Arena::with_data(data), rng, types: types.clone() });
    for seed in 0..60 {
        let (mut rng, config) =
            (Rng::new(seed), Config::default().with_stage(StageId(seed as u8 % 3)));
        let loadouts: Vec<_> =
            Seat::all(8).map(|it| game.arena.bot_loadout(it, &mut rng)).collect();
        let builder = Simulation::builder(game.clone());
        let mut simulation =
            builder.build_with_loadouts(Setup::new(8, seed, config), loadouts).unwrap();
        let mut inputs = TickInputs::new(vec![Some(Controls::neutral()); 8]);
        for _ in 0..300 {
            mash(inputs.seats_mut(), &mut rng);
            for seat in Seat::all(4) {
                inputs.seats_mut()[seat.index()] = Some(simulation.bot_input(seat, &mut rng));
            }
            simulation.step(&inputs);
            hitboxes(simulation.world());
        }
    }
    let types = types.lock().unwrap();
    let simulation = Simulation::builder(game).build(Setup::new(2, 0, Config::default())).unwrap();
    for entry in simulation.identity().schema().iter().filter(|it| it.kind == Kind::Component) {
        assert!(types.contains(&entry.name), "no {} was damaged", entry.name);
    }
}
