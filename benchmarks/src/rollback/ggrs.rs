//! bevy_ggrs with checksums on. Its schedules are run as its session would run them, which spares
//! it the cost of the session itself.

use bevy::prelude::*;
use bevy_ggrs::{
    AdvanceWorld, AdvanceWorldSystems, Checksum, ChecksumPlugin, ConfirmedFrameCount,
    EntityChecksumPlugin, LoadWorld, Rollback, RollbackApp, RollbackFrameCount, SaveWorld,
    SnapshotPlugin,
};

use super::{BAG_ITEMS, Contender, REWOUND_TICKS, Scene, Work, add, total, velocity};

#[derive(Component, Clone, Copy, Hash)]
struct Position([i32; 3]);
#[derive(Component, Clone, Copy, Hash)]
struct Velocity([i32; 3]);
#[derive(Component, Clone, Copy, Hash)]
struct Stats([i32; 10]);
#[derive(Component, Clone, Hash)]
struct Bag(Vec<i32>);
#[derive(Component, Clone, Copy)]
struct Active;

fn advance(mut movers: Query<(&mut Position, &Velocity), With<Active>>) {
    movers.iter_mut().for_each(|(mut position, velocity)| add(&mut position.0, &velocity.0));
}

fn rummage(mut bags: Query<&mut Bag, With<Active>>, frame: Res<RollbackFrameCount>) {
    bags.iter_mut().for_each(|mut bag| bag.0[frame.0 as usize % BAG_ITEMS] += 1);
}

fn respawn(
    active: Query<Entity, With<Active>>,
    frame: Res<RollbackFrameCount>,
    mut commands: Commands,
) {
    for entity in &active {
        commands.entity(entity).despawn();
        commands.spawn((
            Position([frame.0; 3]),
            Velocity(velocity(0)),
            Stats([0; 10]),
            Active,
            Rollback,
        ));
    }
}

pub struct Ggrs {
    app: App,
    checksums: [u64; REWOUND_TICKS + 1],
}

impl Ggrs {
    pub fn new(scene: Scene) -> Self {
        let mut app = App::new();
        app.add_plugins((SnapshotPlugin, ChecksumPlugin, EntityChecksumPlugin));
        app.rollback_component_with_copy::<Position>().checksum_component_with_hash::<Position>();
        app.rollback_component_with_copy::<Velocity>().checksum_component_with_hash::<Velocity>();
        app.rollback_component_with_copy::<Stats>().checksum_component_with_hash::<Stats>();
        match scene.work {
            Work::Move => app.add_systems(AdvanceWorld, advance.in_set(AdvanceWorldSystems::Main)),
            Work::Respawn => app
                .rollback_component_with_copy::<Active>()
                .add_systems(AdvanceWorld, respawn.in_set(AdvanceWorldSystems::Main)),
            Work::Heap => app
                .rollback_component_with_clone::<Bag>()
                .checksum_component_with_hash::<Bag>()
                .add_systems(AdvanceWorld, rummage.in_set(AdvanceWorldSystems::Main)),
        };
        for index in 0..scene.entities {
            let parts =
                (Position([0; 3]), Velocity(velocity(index)), Stats([index as i32; 10]), Rollback);
            let mut entity = app.world_mut().spawn(parts);
            if scene.work == Work::Heap {
                entity.insert(Bag(vec![1; BAG_ITEMS]));
            }
            if scene.is_active(index) {
                entity.insert(Active);
            }
        }
        app.world_mut().flush();
        app.world_mut().run_schedule(SaveWorld);
        Self { app, checksums: Default::default() }
    }

    fn move_frame(&mut self, by: i32) -> i32 {
        let mut frame = self.app.world_mut().resource_mut::<RollbackFrameCount>();
        frame.0 += by;
        frame.0
    }
}

impl Contender for Ggrs {
    fn run_tick(&mut self) {
        let frame = self.move_frame(1);
        let world = self.app.world_mut();
        world.resource_mut::<ConfirmedFrameCount>().0 = frame - REWOUND_TICKS as i32;
        world.run_schedule(AdvanceWorld);
        world.run_schedule(SaveWorld);
        self.checksums[frame as usize % self.checksums.len()] =
            world.resource::<Checksum>().0 as u64;
    }

    fn rewind(&mut self, ticks: usize) {
        self.move_frame(-(ticks as i32));
        self.app.world_mut().run_schedule(LoadWorld);
    }

    fn checksum(&mut self, ticks_ago: usize) -> u64 {
        self.checksums[(self.move_frame(0) as usize - ticks_ago) % self.checksums.len()]
    }

    fn total(&mut self) -> i64 {
        let world = self.app.world_mut();
        let (mut positions, mut bags) = (world.query::<&Position>(), world.query::<&Bag>());
        total(positions.iter(world).map(|position| &position.0), bags.iter(world).map(|bag| &bag.0))
    }
}
