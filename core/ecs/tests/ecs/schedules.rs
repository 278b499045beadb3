use std::cell::RefCell;
use std::rc::Rc;

use rollback_ecs::prelude::*;
use rollback_ecs::{Label, LocalSystem, Order, ScheduleError};

use crate::{Health, Regenerate, Score, Speed, Stun, assert_panics, crowd};

macro_rules! idle_systems {
    ($($name:ident $($key:ident = $value:tt)*;)*) => {
        system! { $($name $($key = $value)* { query! { fn idle() {} } })* }
    };
}

fn order(world: &World) -> Vec<&'static str> {
    world.schedule().unwrap().systems().iter().map(|system| system.name).collect()
}

#[test]
fn groups_and_rules_decide_the_order_and_ties_go_to_the_first_added() {
    group! { Early; Empty After=[Early]; Late After=[Empty]; Inner Parent=Late }
    idle_systems! {
        Deep Parent=Inner;
        Second Parent=Late After=[Deep];
        Free;
        First Parent=Early;
        Zeroth Before=[Early, Absent];
        Absent;
    }
    let mut world = World::new();
    world.add_system::<Second>().add_system::<Deep>().add_system::<Free>();
    world.add_system::<First>().add_system::<Zeroth>();
    assert_eq!(order(&world), ["Free", "Zeroth", "First", "Deep", "Second"]);
}

#[test]
fn a_cycle_is_an_error_that_names_its_systems() {
    group! { Stage After=[Scissors] }
    idle_systems! { Bystander After=[Rock]; Rock Parent=Stage; Paper After=[Rock]; Scissors After=[Paper]; }
    let mut world = World::new();
    world
        .add_system::<Bystander>()
        .add_system::<Rock>()
        .add_system::<Paper>()
        .add_system::<Scissors>();
    assert_eq!(
        world.schedule(),
        Err(ScheduleError::Cycle(vec!["Rock", "Paper", "Scissors", "Stage"]))
    );
    assert_panics("cycle: Rock -> Paper -> Scissors -> Stage -> Rock", || world.run());
    assert_eq!(world.tick(), Tick(0));
}

#[test]
fn wavefronts_come_from_the_signatures() {
    system! {
        Pace { query! { fn pace(_speed: View<Speed>, _score: &mut ResMut<Score>) {} } }
        Daze { query! { fn daze(_stun: &mut Edit<Stun>) {} } }
        Brake { query! { fn brake(_speed: &mut ViewMut<Speed>) {} } }
        Wake { query! { fn wake() Remove=[Stun] {} } }
        Hatch { query! { fn hatch(_commands: &mut Commands) {} } }
        Rest { query! { fn rest() {} } }
    }
    let mut world = World::new();
    world
        .add_system::<Regenerate>()
        .add_system::<Pace>()
        .add_system::<Daze>()
        .add_system::<Brake>();
    world.add_system::<Wake>().add_system::<Hatch>().add_system::<Rest>();
    let schedule = world.schedule().unwrap();
    assert_eq!(
        schedule.to_string(),
        "wave 0: Regenerate, Pace, Daze\nwave 1: Brake, Wake, Hatch\nwave 2: Rest\n"
    );
    let [regenerate, _, daze, _, _, hatch, _] = schedule.systems() else { panic!("seven systems") };
    assert_eq!(
        (regenerate.reads.join(" "), regenerate.writes.join(" ")),
        ("Health Speed Stun".into(), "Health".into())
    );
    assert!(daze.edits == ["Stun"] && !daze.edits_anything && hatch.edits_anything);
}

struct Recorder(Rc<RefCell<Vec<i32>>>);

impl Label for Recorder {
    const NAME: &'static str = "Recorder";

    fn order() -> Order {
        Order::new().before::<Regenerate>()
    }
}

impl LocalSystem for Recorder {
    fn run(&mut self, world: &mut World) {
        self.0.borrow_mut().push(world.get::<Health>(Entity::new(0, 0)).unwrap().0);
    }
}

#[test]
fn a_system_that_is_not_send_runs_in_its_place() {
    let (mut world, record) = (crowd(1, 1), Rc::default());
    world.add_local_system(Recorder(Rc::clone(&record)));
    world.run_sequential();
    world.run();
    world.run_system::<Recorder>();
    assert_eq!(*record.borrow(), [0, 1, 2]);
}

#[test]
fn one_system_runs_as_part_of_the_current_tick() {
    let mut world = crowd(1, 1);
    world.run();
    world.run_system::<Regenerate>();
    assert_eq!((world.tick(), world.get(Entity::new(0, 0))), (Tick(1), Some(&Health(2))));
    world.rollback(Tick(0)).unwrap();
    assert_eq!(world.get(Entity::new(0, 0)), Some(&Health(0)));
    assert_panics("`Recorder` is not a system of this world", || world.run_system::<Recorder>());
    assert_panics("a system named `Regenerate` already", || _ = world.add_system::<Regenerate>());
}

#[test]
fn a_hook_runs_at_the_end_of_its_system() {
    let mut world = crowd(1, 1);
    world.run();
    assert!(!world.extend_system("Absent", |_| {}));
    assert!(world.extend_system("Regenerate", |world| {
        world.get_mut::<Health>(Entity::new(0, 0)).unwrap().0 *= 10
    }));
    world.run();
    assert_eq!(world.get(Entity::new(0, 0)), Some(&Health(20)));
}
