//! The arena brawler's window.

mod args;
mod choices;
mod ending;
mod hud;
mod input;
mod launch;
mod menu;
mod mirror;
mod peers;
mod replay_bar;
mod request;
mod screen;
mod settings;
mod sound;
#[cfg(test)]
mod tests;
mod theme;
mod view;
mod window;

use std::io::{self, IsTerminal};
use std::process::ExitCode;
use std::sync::{Arc, OnceLock};

use bevy::prelude::*;
use clap::Parser;
use retick_arena::Arena;
use retick_bridge::{BridgePlugin, OverlayPlugin, PeerPlugin};
use retick_connection::cli::Exit;
use tracing_subscriber::EnvFilter;

use crate::args::Args;
use crate::ending::Ending;
use crate::launch::{Launcher, Plan};
use crate::menu::{Memory, Menu};
use crate::request::Request;
use crate::screen::{LoadedArena, Screen};

/// A machine with no gamepad support plays by keyboard, so that is no error.
const DEFAULT_LOG: &str = "error,retick=info,bevy_gilrs=off,gilrs=off";

/// Why the client or a session could not start, or the window could not go on.
#[derive(Debug)]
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
    let usual = |_| format!("{DEFAULT_LOG},{}", retick_p2p::webrtc::QUIET_LOG).into();
    let filter = EnvFilter::try_from_default_env().unwrap_or_else(usual);
    let logs = tracing_subscriber::fmt().with_env_filter(filter).with_target(false);
    logs.with_writer(io::stderr).with_ansi(io::stderr().is_terminal()).init();

    match run(args) {
        Ok(code) => code,
        Err(failure) => {
            eprintln!("error: {}", failure.message);
            failure.exit.into()
        }
    }
}

fn run(args: Args) -> Result<ExitCode, Failure> {
    let (quality, shows_overlay) = (args.quality, args.overlay || args.worsens_link());
    let shell = Shell::new(args)?;
    // The window comes before the seat: a client that cannot draw must not start someone's match.
    let mut app = window::open().map_err(Failure::usage)?;
    let verdict = shell.install(&mut app);
    let overlay = OverlayPlugin::default();
    app.insert_resource(quality)
        .add_plugins(if shows_overlay { overlay } else { overlay.hidden() })
        .add_plugins((theme::plugin, mirror::plugin, view::plugin, hud::plugin, sound::plugin))
        .add_plugins((menu::draw::plugin, input::card::plugin, replay_bar::plugin));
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

/// The program without its picture and sound, with the flags checked.
struct Shell {
    launcher: Launcher,
    memory: Memory,
    menu: Menu,
    plan: Option<Plan>,
    waits_for_picture: bool,
}

impl Shell {
    fn new(mut args: Args) -> Result<Self, Failure> {
        args.check_peer_flags().and(args.check_stream_flags()).map_err(Failure::usage)?;
        let arena = match args.assets.as_ref().filter(|folder| !folder.as_os_str().is_empty()) {
            Some(folder) => Arena::load(folder).map_err(Failure::usage)?,
            None => Arena::default(),
        };
        // This carries out `--forget-key`, which must not happen again for each match.
        args.network.connector()?;
        args.network.forget_key = None;
        let (memory, mut menu) = Memory::recall(&args, arena.clone())?;
        let launcher = Launcher { args, arena };
        let mut waits_for_picture = false;
        let plan = if let Some(path) = &launcher.args.replay {
            menu.begin(None);
            Some(launcher.plan_replay(path)?)
        } else if launcher.args.skips_menu() {
            let request = Request::of_flags(&launcher.args, &menu.choices)?;
            waits_for_picture = request.has_lobby;
            menu.begin(Some(request.clone()));
            Some(launcher.plan_first(&request)?)
        } else {
            None
        };
        Ok(Self { launcher, memory, menu, plan, waits_for_picture })
    }

    /// Returns where the exit code will be, since running the app consumes it.
    fn install(self, app: &mut App) -> Arc<OnceLock<Exit>> {
        let verdict = Arc::new(OnceLock::new());
        app.insert_resource(Ending::new(&self.launcher.args, verdict.clone()))
            .insert_resource(LoadedArena(self.launcher.arena.clone()))
            .insert_resource(self.launcher)
            .insert_resource(self.memory)
            .insert_resource(self.menu)
            .add_plugins((BridgePlugin::<Arena>::default(), PeerPlugin::<Arena>::default()))
            .add_plugins((screen::plugin, menu::plugin, input::plugin, ending::plugin));
        if let Some(plan) = self.plan {
            plan.start(app.world_mut());
        }
        if self.waits_for_picture {
            app.add_systems(Update, launch::get_ready_once_drawn);
        }
        verdict
    }
}
