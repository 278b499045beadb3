//! A rollback frame of the reference game, at moments spread over a brawl of 8 bots on each stage.

use std::hint::black_box;
use std::sync::Arc;
use std::time::{Duration, Instant};

use retick::math::Rng;
use retick::{Game, Seat, Setup, Simulation, TickInputs};
use retick_arena::{Arena, Config, Rule, StageId};

use crate::measure::median;
use crate::table::{Table, count, judged, number};

const FIGHTERS: u8 = 8;
const SECONDS: u16 = 60;
const REWOUND_TICKS: usize = 8;
/// Each frame counts with its median over this many runs of the match, so that the worst frame is
/// the one with the most work, and not one that the system interrupted.
const RUNS: usize = 5;
const DISPLAY_FRAME: Duration = Duration::from_nanos(1_000_000_000 / 60);
const MAX_SHARE_PERCENT: f64 = 2.0;

/// A timed match, in which nobody is ever out.
struct Brawl {
    game: Arc<Arena>,
    setup: Setup<Config>,
    inputs: Vec<TickInputs<Arena>>,
    crcs: Vec<u32>,
}

impl Brawl {
    fn record(game: Arc<Arena>, config: Config) -> Self {
        let setup = Setup::new(FIGHTERS, 1, config.with_rule(Rule::Timed).with_seconds(SECONDS));
        let mut brawl = Self { game, setup, inputs: Vec::new(), crcs: Vec::new() };
        let (mut simulation, mut rng) = (brawl.start(), Rng::new(1));
        while simulation.outcome().is_none() {
            let seats = Seat::all(FIGHTERS).map(|seat| Some(simulation.bot_input(seat, &mut rng)));
            let inputs = TickInputs::new(seats.collect());
            simulation.step(&inputs);
            brawl.inputs.push(inputs);
            brawl.crcs.push(simulation.checksum());
        }
        brawl
    }

    fn start(&self) -> Simulation<Arena> {
        let mut rng = Rng::new(0);
        let loadouts = Seat::all(FIGHTERS).map(|seat| self.game.bot_loadout(seat, &mut rng));
        Simulation::builder(self.game.clone())
            .build_with_loadouts(self.setup.clone(), loadouts)
            .expect("the game is sound")
    }

    /// Plays it with a rollback in every tick. Returns each frame's microseconds.
    fn time_frames(&self) -> Vec<f64> {
        let mut simulation = self.start();
        self.inputs[..REWOUND_TICKS].iter().for_each(|inputs| simulation.step(inputs));
        let frames = self.inputs.windows(REWOUND_TICKS + 1).zip(&self.crcs);
        let time = |(ticks, &crc): (&[TickInputs<Arena>], &u32)| {
            let (start, kept) = (Instant::now(), simulation.tick() - REWOUND_TICKS as u64);
            simulation.rewind(kept).expect("the tick is retained");
            ticks.iter().for_each(|inputs| simulation.step(inputs));
            let checksum = black_box(simulation.checksum_at(kept.next()));
            let elapsed = start.elapsed();
            assert_eq!(checksum.ok(), Some(crc), "the match must be the recorded one");
            elapsed.as_secs_f64() * 1e6
        };
        frames.map(time).collect()
    }
}

pub fn report() {
    let table = Table::begin(
        "The arena with 8 fighters: rewind 8 ticks, run 9 and checksum, in microseconds",
        &["Stage", "Frames", "Median", "Worst", "Median ÷ 60 Hz", "Worst ÷ 60 Hz, under 2%"],
    );
    let game = Arc::new(Arena::default());
    for (id, stage) in game.data().all::<StageId>() {
        let brawl = Brawl::record(game.clone(), Config::default().with_stage(id));
        let runs = [(); RUNS].map(|()| brawl.time_frames());
        let across_runs = |frame: usize| median(runs.iter().map(|run| run[frame]).collect());
        let frames = Vec::from_iter((0..runs[0].len()).map(across_runs));
        let (frame_count, worst) = (frames.len(), frames.iter().copied().fold(0.0, f64::max));
        let usual = median(frames);
        let percent = |micros: f64| micros / 1e4 / DISPLAY_FRAME.as_secs_f64();
        let share = |micros| format!("{:.2}%", percent(micros));
        let verdict = judged(share(worst), percent(worst) < MAX_SHARE_PERCENT);
        let cells = [count(frame_count), number(usual), number(worst), share(usual), verdict];
        table.row(&stage.name, &cells);
    }
}
