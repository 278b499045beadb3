use std::collections::BTreeSet;
use std::sync::Arc;

use retick::prelude::*;
use retick::{SetupError, Simulation, TickInputs};

use crate::game::{Finish, Race, Stride, dash, race};

#[test]
fn a_corrected_guess_ends_where_a_straight_run_does() {
    let (mut straight, mut guessing) = (race(), race());
    guessing.step(&dash());
    (0..3).for_each(|_| guessing.step(&guessing.inputs().repeat()));
    assert_eq!(
        (guessing.events(Tick(1)), guessing.events(Tick(2))),
        (&[Seat::new(1)][..], &[][..])
    );
    guessing.rewind(Tick(1)).unwrap();
    assert_eq!((guessing.inputs(), guessing.outcome()), (dash(), None));
    (0..3).for_each(|_| guessing.step(&dash()));
    (0..4).for_each(|_| straight.step(&dash()));
    assert_eq!(guessing.checksum_at(Tick(4)), Ok(straight.checksum()));
    assert_eq!(
        (guessing.events(Tick(2)), guessing.outcome()),
        (&[Seat::new(1)][..], Some(Seat::new(1)))
    );
}

#[test]
fn inputs_are_padded_or_cut_to_the_seats() {
    let mut simulation = race();
    simulation.step(&TickInputs::new(vec![Some(Stride::neutral()); 5]));
    assert_eq!(simulation.inputs().seats().len(), 2);
    simulation.step(&TickInputs::new(vec![Some(Stride::neutral())]));
    let inputs = simulation.world().resource::<Inputs<Stride>>().unwrap();
    assert!(inputs.occupied().map(|(seat, _)| seat).eq([Seat::new(0)]));
}

#[test]
fn a_new_round_is_sanitized_keeps_the_seats_and_can_be_rewound() {
    let mut simulation = race();
    (0..4).for_each(|_| simulation.step(&dash()));
    let crc = simulation.checksum();
    simulation.step(&dash().with_new_round(Setup::new(4, 8, 0)));
    let (world, round) = (simulation.world(), *simulation.world().resource::<Round>().unwrap());
    assert_eq!(
        (round.number, round.started, round.seats, world.entity_count()),
        (2, Tick(5), 2, 2)
    );
    assert_eq!((world.resource::<Finish>().unwrap().0, simulation.outcome()), (5, None));
    simulation.rewind(Tick(4)).unwrap();
    assert_eq!(simulation.checksum(), crc);
}

#[test]
fn a_game_that_cannot_be_played_says_why() {
    #[derive(Component, Clone)]
    #[state(unsaved)]
    struct Callback;
    system! { Loop After=[Loop] { query! { fn idle() {} } } }

    struct Pinned;
    impl retick::ecs::Label for Pinned {
        const NAME: &'static str = "Pinned";
    }
    impl retick::ecs::LocalSystem for Pinned {
        fn run(&mut self, _: &mut World) {}
    }

    let error = |game: Race, seats| Simulation::new(game, Setup::new(seats, 0, 0)).err().unwrap();
    let with = |extra| Race { extra, ..Race::default() };
    assert_eq!(error(Race::default(), 5).to_string(), "race is for 2 to 4 players, not 5");
    assert_eq!(
        error(with(|world| _ = world.add_local_system(Pinned)), 2),
        SetupError::LocalSystem("Pinned")
    );
    assert_eq!(error(Race { tick_rate: 0, ..Race::default() }, 2), SetupError::TickRate(0));
    assert_eq!(
        error(with(|world| _ = world.register::<Callback>()), 2),
        SetupError::UnsavedType("Callback".into())
    );
    assert!(
        error(with(|world| _ = world.add_system::<Loop>()), 2).to_string().contains("Loop -> Loop")
    );
}

#[test]
fn the_history_and_the_first_tick_can_be_chosen() {
    let builder = Simulation::builder(Arc::new(Race::default())).history(2).start_tick(Tick(100));
    let mut simulation = builder.build(Setup::new(2, 0, 9)).unwrap();
    (0..3).for_each(|_| simulation.step(&dash()));
    assert!(simulation.rewind(Tick(100)).is_err() && simulation.rewind(Tick(101)).is_ok());
}

#[test]
fn the_default_bot_draws_every_kind_of_field() {
    #[derive(State, Clone, Debug, Default, PartialEq)]
    enum Order {
        #[default]
        Hold,
        Move([f32; 2], f64, Fixed),
        Attack(Option<Entity>, Vec<char>, String),
    }
    impl Input for Order {
        fn neutral() -> Self {
            Self::Hold
        }

        fn repeat(_: &Self) -> Self {
            Self::Hold
        }
    }
    struct Skirmish;
    impl Game for Skirmish {
        const NAME: &'static str = "skirmish";
        type Input = Order;
        type Config = ();
        type Loadout = ();
        type Event = ();
        type Outcome = u8;

        fn register(&self, _: &mut World) {}
        fn setup(&self, _: &mut World, _: &Setup<()>) {}
        fn outcome(&self, _: &World) -> Option<u8> {
            None
        }
    }

    let (skirmish, mut rng) =
        (Simulation::new(Skirmish, Setup::new(1, 0, ())).unwrap(), Rng::new(1));
    let orders: BTreeSet<Vec<u8>> =
        (0..90).map(|_| skirmish.bot_input(Seat::new(0), &mut rng).to_bytes()).collect();
    assert!(
        orders.len() > 45 && (0..3).all(|variant| orders.iter().any(|bytes| bytes[0] == variant))
    );
    assert!((0..50).all(|_| race().bot_input(Seat::new(0), &mut rng).length <= 3));
}

#[test]
fn by_default_a_press_outlasts_later_readings_that_have_none() {
    let latched = |readings: &[(u8, bool)]| {
        let mut input = Stride::neutral();
        readings.iter().for_each(|&(length, shout)| input.latch(Stride { length, shout }));
        (input.length, input.shout)
    };
    assert_eq!(latched(&[(1, false), (2, false)]), (2, false));
    assert_eq!(latched(&[(1, true), (2, false), (3, false)]), (1, true));
    assert_eq!(latched(&[(1, true), (2, true), (3, false)]), (2, true));
}
