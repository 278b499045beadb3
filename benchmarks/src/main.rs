//! Measures `rollback_ecs` beside its peers, and prints Markdown tables.

mod arena;
mod iteration;
mod measure;
#[cfg(feature = "peers")]
mod mirror;
#[cfg(feature = "physics")]
mod physics;
mod plot;
mod rollback;
mod stream;
mod table;
mod threads;

use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Duration;

use clap::{Parser, ValueEnum};

use crate::measure::Stopwatch;

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Section {
    /// Rewind 8 ticks, run 9, and checksum the first of them
    Frame,
    /// That frame, with more and more still entities
    Scaling,
    /// One pass over every entity
    Iteration,
    /// One tick of a schedule, on 1 and 2 threads
    Threads,
    /// A rollback frame of the reference game, with 8 fighters
    Arena,
    /// A relay's bytes and time for each streamed client of the hunt
    Stream,
    /// The bridge's frame in a small and a large world
    #[cfg(feature = "peers")]
    Mirror,
    /// A tick of rigid bodies, beside bare rapier
    #[cfg(feature = "physics")]
    Physics,
}

/// Measures rollback_ecs beside its peers. Only ratios within one run mean anything.
#[derive(Parser)]
#[command(bin_name = "scripts/bench")]
struct Arguments {
    /// What to measure [default: everything]
    sections: Vec<Section>,
    /// Only the frame rows whose name contains this
    #[arg(long, value_name = "TEXT", default_value = "")]
    row: String,
    /// About how long to time each contender in each row
    #[arg(long, value_name = "MS", default_value_t = 1000)]
    time: u64,
    /// Draws the scaling section as an SVG file
    #[arg(long, value_name = "FILE")]
    plot: Option<PathBuf>,
}

fn main() -> ExitCode {
    let arguments = Arguments::parse();
    let wanted = |section| arguments.sections.is_empty() || arguments.sections.contains(&section);
    let stopwatch = Stopwatch::new(Duration::from_millis(arguments.time));
    if wanted(Section::Frame) {
        rollback::report_frames(&stopwatch, &arguments.row);
    }
    if wanted(Section::Scaling) || arguments.plot.is_some() {
        let curves = rollback::report_scaling(&stopwatch);
        if let Some(file) = &arguments.plot
            && let Err(error) = plot::draw(file, &curves)
        {
            eprintln!("cannot draw {}: {error}", file.display());
            return ExitCode::from(2);
        }
    }
    if wanted(Section::Iteration) {
        iteration::report(&stopwatch);
    }
    if wanted(Section::Threads) {
        threads::report(&stopwatch);
    }
    if wanted(Section::Arena) {
        arena::report();
    }
    if wanted(Section::Stream) {
        stream::report();
    }
    #[cfg(feature = "peers")]
    if wanted(Section::Mirror) {
        mirror::report(&stopwatch);
    }
    #[cfg(feature = "physics")]
    if wanted(Section::Physics) {
        physics::report();
    }
    ExitCode::SUCCESS
}
