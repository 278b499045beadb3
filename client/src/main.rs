//! The arena brawler's window.

mod args;
mod ending;
mod hud;
mod join;
mod keyboard;
mod view;
mod window;

use std::io::{self, IsTerminal};
use std::process::ExitCode;
use std::sync::{Arc, OnceLock};

use bevy::prelude::*;
use clap::Parser;
use retick_arena::Arena;
use retick_bridge::{BridgePlugin, Session};
use retick_connection::cli::Exit;
use tracing_subscriber::EnvFilter;

use crate::args::Args;
use crate::ending::Ending;

/// Why the client could not start, or its window could not go on.
struct Failure {
    message: String,
    exit: Exit,
}

impl Failure {
    fn usage(message: impl ToString) -> Self {
        Self { message: message.to_string(), exit: Exit::Usage }
    }
}

impl From<retick_connection::Error> for Failure {
    fn from(error: retick_connection::Error) -> Self {
        Self { message: error.to_string(), exit: Exit::from(&error) }
    }
}

fn main() -> ExitCode {
    let args = Args::parse();
    let filter = EnvFilter::try_from_default_env().unwrap_or_else(|_| "error,retick=info".into());
    let logs = tracing_subscriber::fmt().with_env_filter(filter).with_target(false);
    logs.with_writer(io::stderr).with_ansi(io::stderr().is_terminal()).init();

    match run(&args) {
        Ok(code) => code,
        Err(failure) => {
            eprintln!("error: {}", failure.message);
            failure.exit.into()
        }
    }
}

fn run(args: &Args) -> Result<ExitCode, Failure> {
    let plan = join::Plan::new(args)?;
    // The window comes before the seat: a client that cannot draw must not start someone's match.
    let mut app = window::open().map_err(Failure::usage)?;
    let verdict = Arc::new(OnceLock::new());
    app.insert_resource(args.quality)
        .insert_resource(Ending::new(args.screenshot.clone(), args.json, verdict.clone()))
        .add_plugins(BridgePlugin::<Arena>::default())
        .add_plugins((ending::plugin, hud::plugin, keyboard::plugin, view::plugin))
        .insert_resource(Session::new(plan.start()));
    match (app.run(), verdict.get()) {
        (_, Some(&exit)) => Ok(exit.into()),
        // Bevy's code for its own failures is ours for a desync.
        (exit, None) if exit == AppExit::error() => {
            Err(Failure::usage("the window failed, for the reason logged above"))
        }
        (AppExit::Error(code), None) => Ok(code.get().into()),
        (AppExit::Success, None) => Ok(ExitCode::SUCCESS),
    }
}
