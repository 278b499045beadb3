//! The rollback frame: rewind 8 ticks, run 9, then ask for the checksum of the first of them.

mod flat;
#[cfg(feature = "peers")]
mod ggrs;
mod ours;

use std::hint::black_box;

use crate::measure::{Job, Stopwatch};
use crate::plot::Curve;
use crate::table::{Table, count, number};

const REWOUND_TICKS: usize = 8;
/// Above this, one frame of bevy_ggrs takes many seconds.
#[cfg(feature = "peers")]
const MAX_GGRS_ENTITIES: usize = 100_000;
const BAG_ITEMS: usize = 8;

/// What happens to the active entities in each tick.
#[derive(Clone, Copy, PartialEq)]
enum Work {
    /// Velocity is added to position.
    Move,
    /// They are destroyed, and as many are spawned.
    Respawn,
    /// Every entity also owns a `Vec`, and the active ones write to it.
    Heap,
}

/// Each entity has position `[i32; 3]`, velocity `[i32; 3]` and stats `[i32; 10]`.
#[derive(Clone, Copy)]
struct Scene {
    work: Work,
    entities: usize,
    active: usize,
    /// The distance between two active entities.
    stride: usize,
}

impl Scene {
    const fn every(stride: usize, entities: usize, work: Work) -> Self {
        Self { work, entities, active: entities / stride, stride }
    }

    fn is_active(&self, index: usize) -> bool {
        index.is_multiple_of(self.stride) && index / self.stride < self.active
    }

    fn name(&self) -> String {
        let share = if self.stride == 1 {
            "all".to_owned()
        } else {
            format!("{}%", 100.0 / self.stride as f64)
        };
        let work = match self.work {
            Work::Move => "moving",
            Work::Respawn => "respawned",
            Work::Heap => "writing a Vec",
        };
        format!("{}, {share} {work}", count(self.entities))
    }
}

fn velocity(index: usize) -> [i32; 3] {
    [index as i32 % 7 + 1, index as i32 % 5 - 2, 3]
}

#[inline(always)]
pub fn add(position: &mut [i32; 3], velocity: &[i32; 3]) {
    *position = std::array::from_fn(|axis| position[axis].wrapping_add(velocity[axis]));
}

trait Contender {
    fn run_tick(&mut self);
    fn rewind(&mut self, ticks: usize);
    /// The checksum of the tick that is this far behind the latest.
    fn checksum(&mut self, ticks_ago: usize) -> u64;
    /// The sum of all positions and bags, to prove that the contenders do the same work.
    fn total(&mut self) -> i64;

    fn frame(&mut self) -> u64 {
        self.rewind(REWOUND_TICKS);
        (0..=REWOUND_TICKS).for_each(|_| self.run_tick());
        self.checksum(REWOUND_TICKS)
    }
}

fn total<'a>(
    positions: impl Iterator<Item = &'a [i32; 3]>,
    bags: impl Iterator<Item = &'a Vec<i32>>,
) -> i64 {
    positions.flatten().chain(bags.flatten()).map(|value| i64::from(*value)).sum()
}

/// Microseconds per frame, and bytes per retained tick.
struct Outcome {
    ours: f64,
    flat: f64,
    ggrs: Option<f64>,
    our_bytes: usize,
    flat_bytes: usize,
}

fn race(stopwatch: &Stopwatch, scene: Scene) -> Outcome {
    let (mut ours, mut flat) = (ours::Ours::new(scene), flat::Flat::new(scene));
    let mut contenders: Vec<&mut dyn Contender> = vec![&mut ours, &mut flat];
    #[cfg(feature = "peers")]
    let mut ggrs = (scene.entities <= MAX_GGRS_ENTITIES).then(|| ggrs::Ggrs::new(scene));
    #[cfg(feature = "peers")]
    contenders.extend(ggrs.as_mut().map(|ggrs| ggrs as &mut dyn Contender));

    let totals: Vec<i64> = contenders.iter_mut().map(|contender| warm_up(*contender)).collect();
    assert!(totals.iter().all(|total| *total == totals[0]), "the contenders disagree: {totals:?}");
    let jobs = contenders
        .into_iter()
        .map(|contender| Box::new(|| _ = black_box(contender.frame())) as Job);
    let times = stopwatch.medians(jobs.collect());
    ours.assert_checksum_is_right();
    let (our_bytes, flat_bytes) = (ours.bytes_per_tick(), flat.bytes_per_tick());
    Outcome { ours: times[0], flat: times[1], ggrs: times.get(2).copied(), our_bytes, flat_bytes }
}

fn warm_up(contender: &mut dyn Contender) -> i64 {
    (0..=REWOUND_TICKS).for_each(|_| contender.run_tick());
    assert_ne!(contender.frame(), contender.frame(), "a checksum follows the state");
    contender.total()
}

/// Each scene, with the ratios to the flat copy and to bevy_ggrs that the design aims for.
const ROWS: [(Scene, Option<f64>, Option<f64>); 8] = [
    (Scene::every(1, 200, Work::Move), Some(0.5), Some(30.0)),
    (Scene::every(1, 10_000, Work::Move), Some(1.0), Some(100.0)),
    (Scene::every(10, 10_000, Work::Move), Some(2.5), Some(500.0)),
    (Scene::every(100, 10_000, Work::Move), Some(10.0), Some(2000.0)),
    (Scene::every(100, 100_000, Work::Move), Some(40.0), Some(4000.0)),
    (Scene::every(1000, 1_000_000, Work::Move), Some(200.0), None),
    (Scene::every(100, 10_000, Work::Respawn), None, None),
    (Scene::every(100, 10_000, Work::Heap), None, None),
];

pub fn report_frames(stopwatch: &Stopwatch, row: &str) {
    let table = Table::begin(
        "One frame, in microseconds; history in bytes per retained tick",
        &[
            "Entities",
            "Ours",
            "Flat copy",
            "bevy_ggrs",
            "Flat ÷ ours",
            "(target)",
            "bevy_ggrs ÷ ours",
            "(target)",
            "History",
            "Of a copy",
        ],
    );
    for (scene, flat_target, ggrs_target) in
        ROWS.into_iter().filter(|(scene, ..)| scene.name().contains(row))
    {
        let Outcome { ours, flat, ggrs, our_bytes, flat_bytes } = race(stopwatch, scene);
        let cells = [
            number(ours),
            number(flat),
            number(ggrs),
            number(flat / ours),
            number(flat_target),
            number(ggrs.map(|ggrs| ggrs / ours)),
            number(ggrs_target),
            count(our_bytes),
            number(100.0 * our_bytes as f64 / flat_bytes as f64) + "%",
        ];
        table.row(&scene.name(), &cells);
    }
}

pub fn report_scaling(stopwatch: &Stopwatch) -> [Curve; 3] {
    let table = Table::begin(
        "One frame with the same 100 moving entities, in microseconds",
        &["Entities", "Ours", "Flat copy", "bevy_ggrs", "Ours ÷ ours at 10,000"],
    );
    let mut curves =
        ["rollback_ecs", "flat copy", "bevy_ggrs"].map(|name| Curve { name, points: Vec::new() });
    for entities in [10_000, 30_000, 100_000, 300_000, 1_000_000] {
        let Outcome { ours, flat, ggrs, .. } =
            race(stopwatch, Scene { work: Work::Move, entities, active: 100, stride: 100 });
        for (curve, time) in curves.iter_mut().zip([Some(ours), Some(flat), ggrs]) {
            curve.points.extend(time.map(|time| (entities as f64, time)));
        }
        let growth = ours / curves[0].points[0].1;
        table.row(&count(entities), &[number(ours), number(flat), number(ggrs), number(growth)]);
    }
    curves
}
