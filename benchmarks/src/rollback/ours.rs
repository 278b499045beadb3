//! `rollback_ecs` with its default settings.

use rollback_ecs::prelude::*;

use super::{BAG_ITEMS, Contender, Scene, Work, add, total, velocity};

#[derive(Component, Clone)]
struct Position([i32; 3]);
#[derive(Component, Clone)]
struct Velocity([i32; 3]);
#[derive(Component, Clone)]
struct Stats([i32; 10]);
#[derive(Component, Clone)]
struct Bag(Vec<i32>);
#[derive(Component, Clone)]
struct Active;
#[derive(Resource, Clone)]
struct SpawnsPerTick(usize);

system! {
    Move {
        query! {
            fn advance(position: &mut ViewMut<Position>, velocity: View<Velocity>) All=[Active] {
                add(&mut position.0, &velocity.0);
            }
        }
    }
    Rummage {
        query! {
            fn rummage(bag: &mut ViewMut<Bag>, tick: Tick) All=[Active] {
                bag.0[tick.0 as usize % BAG_ITEMS] += 1;
            }
        }
    }
    Destroy {
        query! {
            fn destroy(entity: Entity, commands: &mut Commands) All=[Active] {
                commands.destroy(entity);
            }
        }
    }
    Spawn After=[Destroy] {
        query! {
            fn spawn(count: Res<SpawnsPerTick>, tick: Tick, commands: &mut Commands) {
                for _ in 0..count.0 {
                    let entity = commands.spawn();
                    commands.insert(entity, Position([tick.0 as i32; 3]));
                    commands.insert(entity, Velocity(velocity(0)));
                    commands.insert(entity, Stats([0; 10]));
                    commands.insert(entity, Active);
                }
            }
        }
    }
}

pub struct Ours(World);

impl Ours {
    pub fn new(scene: Scene) -> Self {
        let mut world = World::new();
        match scene.work {
            Work::Move => _ = world.add_system::<Move>(),
            Work::Heap => _ = world.add_system::<Rummage>(),
            Work::Respawn => world
                .add_system::<Destroy>()
                .add_system::<Spawn>()
                .set_resource(SpawnsPerTick(scene.active)),
        }
        for index in 0..scene.entities {
            let entity = world.spawn();
            world.set(entity, &Position([0; 3]));
            world.set(entity, &Velocity(velocity(index)));
            world.set(entity, &Stats([index as i32; 10]));
            if scene.work == Work::Heap {
                world.set(entity, &Bag(vec![1; BAG_ITEMS]));
            }
            if scene.is_active(index) {
                world.set(entity, &Active);
            }
        }
        Self(world)
    }

    pub fn bytes_per_tick(&self) -> usize {
        self.0.history_bytes().used / self.0.tick().saturating_since(self.0.oldest_tick()) as usize
    }

    pub fn assert_checksum_is_right(&self) {
        assert_eq!(Ok(self.0.checksum()), self.0.checksum_from_scratch(self.0.tick()));
    }
}

impl Contender for Ours {
    fn run_tick(&mut self) {
        self.0.run();
    }

    fn rewind(&mut self, ticks: usize) {
        self.0.rollback(self.0.tick() - ticks as u64).expect("the tick is retained");
    }

    fn checksum(&mut self, ticks_ago: usize) -> u64 {
        self.0.checksum_at(self.0.tick() - ticks_ago as u64).expect("the tick is retained").into()
    }

    fn total(&mut self) -> i64 {
        let (positions, bags) = (self.0.storage::<Position>(), self.0.storage::<Bag>());
        total(positions.iter().map(|(_, position)| &position.0), bags.iter().map(|(_, bag)| &bag.0))
    }
}
