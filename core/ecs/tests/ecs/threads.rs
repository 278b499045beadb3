use std::sync::Mutex;

use rayon::ThreadPoolBuilder;
use rollback_ecs::prelude::*;

use crate::{Health, Regenerate, Score, Speed, Stun};

#[derive(Component, Clone)]
struct Age(u32);
#[derive(Component, Clone)]
struct Heat(u32);

system! {
    Grow { query! { fn grow(age: &mut ViewMut<Age>) { age.0 += 1; } } }
    Warm {
        query! {
            fn warm(entity: Entity, heat: &mut ViewMut<Heat>, stun: &mut Edit<Stun>, log: &mut Emit<u32>) {
                heat.0 += entity.index() % 5;
                if heat.0.is_multiple_of(11) {
                    stun.insert(entity, Stun);
                    log.emit(heat.0);
                }
            }
        }
    }
    Pace { query! { fn pace(speed: View<Speed>, log: &mut Emit<u32>) { log.emit(speed.0 as u32); } } }
    Breed {
        query! {
            fn breed(entity: Entity, commands: &mut Commands, tick: Tick) All=[Speed] {
                if (u64::from(entity.index()) + tick.0).is_multiple_of(9) {
                    hatch(commands, entity.index());
                }
            }
        }
    }
    Tally { query! { fn tally(health: View<Health>, score: &mut ResMut<Score>) Changed=[Health] { score.0 += i64::from(health.0); } } }
    Wake { query! { fn wake(heat: &mut ViewMut<Heat>) Remove=[Stun] { heat.0 += 1; } } }
    Die {
        query! {
            fn die(entity: Entity, age: View<Age>, commands: &mut Commands) {
                if age.0 > 12 {
                    commands.destroy(entity);
                }
            }
        }
    }
}

fn hatch(commands: &mut Commands, seed: u32) {
    let entity = commands.spawn();
    commands.insert(entity, Age(seed % 7));
    commands.insert(entity, Heat(seed));
    commands.insert(entity, Health(0));
    commands.insert(entity, Speed(seed as i32 % 3));
}

fn trace(run: fn(&mut World)) -> Vec<(u32, Vec<u32>, usize)> {
    let mut world = World::new();
    world.set_parallel_threshold(0);
    world.add_system::<Regenerate>().add_system::<Grow>().add_system::<Warm>().add_system::<Pace>();
    world.add_system::<Breed>().add_system::<Tally>().add_system::<Wake>().add_system::<Die>();
    assert_eq!(world.schedule().unwrap().to_string().lines().count(), 2);
    world.set_resource(Score(0));
    query!(world, |commands: &mut Commands| { (0..2000).for_each(|seed| hatch(commands, seed)) });
    let step = |_| {
        run(&mut world);
        (world.checksum(), world.events(world.tick()).to_vec(), world.entity_count())
    };
    (0..60).map(step).collect()
}

#[test]
fn any_number_of_threads_gives_the_sequential_result() {
    let sequential = trace(World::run_sequential);
    assert!(sequential.windows(2).any(|pair| pair[1].2 > pair[0].2), "entities are spawned");
    assert!(sequential.windows(2).any(|pair| pair[1].2 < pair[0].2), "entities are destroyed");
    for threads in [1, 2, 8] {
        let pool = ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        assert!(pool.install(|| trace(World::run)) == sequential, "{threads} threads");
    }
}

#[test]
fn only_a_busy_wavefront_leaves_the_calling_thread() {
    static ON_THE_POOL: Mutex<bool> = Mutex::new(false);
    system! {
        Spy { query! { fn spy() All=[Heat] { *ON_THE_POOL.lock().unwrap() = rayon::current_thread_index().is_some(); } } }
    }
    let uses_the_pool = |entities| {
        let mut world = World::new();
        world.set_parallel_threshold(100);
        world.add_system::<Grow>().add_system::<Spy>();
        query!(world, |commands: &mut Commands| {
            (0..entities).for_each(|seed| hatch(commands, seed))
        });
        crate::run(&mut world, 2);
        *ON_THE_POOL.lock().unwrap()
    };
    assert!(!uses_the_pool(99));
    assert_eq!(uses_the_pool(100), cfg!(feature = "parallel"));
}

#[test]
fn an_edit_or_an_event_never_overtakes_an_earlier_system() {
    system! {
        Count { query! { fn count(age: View<Age>, log: &mut Emit<u32>) None=[Stun] { log.emit(age.0); } } }
        Daze { query! { fn daze(entity: Entity, stun: &mut Edit<Stun>) All=[Heat] { stun.insert(entity, Stun); } } }
        Shout { query! { fn shout(log: &mut Emit<u32>) { log.emit(99); } } }
    }
    let mut world = World::new();
    world
        .set_parallel_threshold(0)
        .add_system::<Grow>()
        .add_system::<Count>()
        .add_system::<Daze>()
        .add_system::<Shout>();
    query!(world, |commands: &mut Commands| { hatch(commands, 0) });
    world.run();
    assert_eq!(world.events::<u32>(Tick(1)), [1, 99]);
    assert_eq!(world.schedule().unwrap().to_string(), "wave 0: Grow\nwave 1: Count, Daze, Shout\n");
}
