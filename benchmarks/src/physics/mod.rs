//! What `retick-physics` costs in each tick, beside bare rapier on the same scene.

mod dim2;
mod dim3;

use std::hint::black_box;
use std::time::Instant;

use rollback_ecs::World;

use crate::measure::median;
use crate::table::{Table, count, number};

const BODY_COUNTS: [usize; 3] = [30, 300, 1000];
const PILE_CRATES: usize = 10;
const TIMED_TICKS: usize = 60;
const REWOUND_TICKS: u64 = 8;
/// Enough to fill the history, so that each timed tick also frees an old one.
const WARM_UP_TICKS: usize = 70;
const FALLING_ASLEEP_TICKS: usize = 200;

#[derive(Clone, Copy, PartialEq)]
enum Motion {
    /// Every pile is in mid-collapse.
    Tumbling,
    /// The piles sleep, and one crate spins on its own.
    OneMoving,
    Asleep,
}

/// A cube of one unit.
struct Crate {
    position: [f32; 3],
    is_spinning: bool,
}

/// One scene, twice.
struct Contenders {
    ours: World,
    /// An empty world to load snapshots into.
    guest: World,
    /// Steps rapier, with one pipeline for good, and returns how many bodies are awake.
    bare: Box<dyn FnMut() -> usize>,
    /// How many bodies of ours are awake.
    awake: fn(&World) -> usize,
}

/// Piles in one row, or in a square.
fn crates(bodies: usize, motion: Motion, is_flat: bool) -> Vec<Crate> {
    let piles = bodies / PILE_CRATES;
    let row = if is_flat { piles } else { piles.isqrt() };
    let (lean, gap) = if motion == Motion::Tumbling { (0.2, 0.1) } else { (0.0, 0.0) };
    let piled = (0..bodies).map(|index| {
        let (pile, level) = (index / PILE_CRATES, (index % PILE_CRATES) as f32);
        let [x, z] = [pile % row, pile / row].map(|place| place as f32 * 4.0);
        let position = [x + lean * level, 0.5 + (1.0 + gap) * level, z + lean * level / 2.0];
        Crate { position, is_spinning: false }
    });
    let spinner = Crate { position: [-5.0, 3.0, 0.0], is_spinning: true };
    piled.chain((motion == Motion::OneMoving).then_some(spinner)).collect()
}

fn micros<T>(job: impl FnOnce() -> T) -> f64 {
    let start = Instant::now();
    black_box(job());
    start.elapsed().as_secs_f64() * 1e6
}

/// The median of each kind of sample.
fn medians<const N: usize>(samples: usize, mut sample: impl FnMut() -> [f64; N]) -> [f64; N] {
    let samples = Vec::from_iter((0..samples).map(|_| sample()));
    std::array::from_fn(|kind| median(samples.iter().map(|sample| sample[kind]).collect()))
}

fn measure(
    Contenders { mut ours, mut guest, mut bare, awake }: Contenders,
    motion: Motion,
) -> Vec<String> {
    let warm_up = if motion == Motion::Tumbling { WARM_UP_TICKS } else { FALLING_ASLEEP_TICKS };
    for _ in 0..warm_up {
        bare();
        ours.run();
        ours.checksum();
    }
    let [bare_step, step, checksum] = medians(TIMED_TICKS, || {
        [micros(&mut bare), micros(|| ours.run()), micros(|| ours.checksum())]
    });
    for awake in [bare(), awake(&ours)] {
        assert!(
            match motion {
                Motion::Tumbling => awake * 10 >= ours.entity_count() * 9,
                Motion::OneMoving => awake == 1,
                Motion::Asleep => awake == 0,
            },
            "{awake} bodies are awake"
        );
    }

    let snapshot = ours.snapshot().expect("all of it is saved");
    let [save, load, frame] = medians(TIMED_TICKS / 4, || {
        let frame = micros(|| {
            let kept = ours.tick() - REWOUND_TICKS;
            ours.rollback(kept).expect("the tick is retained");
            (0..=REWOUND_TICKS).for_each(|_| ours.run());
            ours.checksum_at(kept.next())
        });
        let load = micros(|| guest.load_snapshot(&snapshot).expect("it has the same schema"));
        [micros(|| ours.snapshot()), load, frame]
    });

    // The guest's history is empty, so what it gains is what these ticks keep.
    guest.run();
    let heap = allocation_counter::measure(|| (0..REWOUND_TICKS).for_each(|_| guest.run()));
    let kept_bytes = heap.bytes_current.max(0) as usize / REWOUND_TICKS as usize;

    let figures = [bare_step, step, checksum, (step + checksum) / bare_step, frame, save, load];
    let sizes = [snapshot.len(), kept_bytes].map(|bytes| count(bytes.div_ceil(1000)));
    figures.into_iter().map(number).chain(sizes).collect()
}

pub fn report() {
    let table = Table::begin(
        "Physics beside bare rapier, in microseconds. A frame rewinds 8 ticks, runs 9 and checksums one",
        &[
            "Crates",
            "Bare step",
            "Step",
            "Checksum",
            "Both ÷ bare",
            "Frame",
            "Save",
            "Load",
            "Snapshot, kB",
            "History, kB a tick",
        ],
    );
    let motions = [
        (Motion::Tumbling, "tumbling"),
        (Motion::OneMoving, "one moving"),
        (Motion::Asleep, "asleep"),
    ];
    for is_flat in [true, false] {
        let (name, build): (_, fn(&[Crate]) -> Contenders) =
            if is_flat { ("2D", dim2::build) } else { ("3D", dim3::build) };
        for (motion, state) in motions {
            for bodies in BODY_COUNTS {
                let cells = measure(build(&crates(bodies, motion, is_flat)), motion);
                table.row(&format!("{name}, {}, {state}", count(bodies)), &cells);
            }
        }
    }
}
