//! Contenders take turns, so that a noisy moment hits all of them alike.

use std::time::{Duration, Instant};

const TURNS: u32 = 10;
/// A sample is this long at least, so that reading the clock counts for nothing.
const MIN_SAMPLE: Duration = Duration::from_micros(200);

pub type Job<'a> = Box<dyn FnMut() + 'a>;

pub struct Stopwatch {
    turn: Duration,
}

impl Stopwatch {
    pub fn new(time_each: Duration) -> Self {
        Self { turn: time_each / TURNS }
    }

    /// Each job's median time, in microseconds.
    pub fn medians(&self, mut jobs: Vec<Job<'_>>) -> Vec<f64> {
        let batches: Vec<u32> = jobs.iter_mut().map(batch_size).collect();
        let mut samples = vec![Vec::new(); jobs.len()];
        for _ in 0..TURNS {
            for ((job, batch), samples) in jobs.iter_mut().zip(&batches).zip(&mut samples) {
                let turn = Instant::now();
                loop {
                    samples.push(time(job, *batch).as_secs_f64() * 1e6 / f64::from(*batch));
                    if turn.elapsed() >= self.turn {
                        break;
                    }
                }
            }
        }
        samples.into_iter().map(median).collect()
    }
}

fn time(job: &mut Job<'_>, runs: u32) -> Duration {
    let start = Instant::now();
    (0..runs).for_each(|_| job());
    start.elapsed()
}

fn batch_size(job: &mut Job<'_>) -> u32 {
    job();
    let mut runs = 1;
    while time(job, runs) < MIN_SAMPLE {
        runs *= 2;
    }
    runs
}

pub fn median(mut samples: Vec<f64>) -> f64 {
    samples.sort_by(f64::total_cmp);
    samples[samples.len() / 2]
}
