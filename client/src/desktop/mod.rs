//! The program on a desktop: its flags, its files, its own relay and its peers.

mod args;
mod flagged;
mod launch;
mod peers;
mod replays;
mod screenshot;
mod settings_file;
mod sound;
mod window;

use std::io::{self, IsTerminal, Write};
use std::process::ExitCode;
use std::sync::{Arc, OnceLock};

use bevy::prelude::*;
use clap::Parser;
use retick_arena::Arena;
use retick_bridge::PeerPlugin;
use retick_connection::cli::Exit;
use tracing_subscriber::EnvFilter;

pub(crate) use self::args::Args;
pub(crate) use self::launch::{Launcher, Plan};
#[cfg(test)]
pub(crate) use self::peers::Switchboard;
pub(crate) use self::peers::{ReplayPath, exit_of_peer, peer_summary, peer_trouble};
pub(crate) use self::settings_file::SettingsStore;
pub(crate) use self::sound::{is_audible, may_have_sound};
use crate::Failure;
use crate::menu::{Memory, Menu};

pub(crate) const IS_PAGE: bool = false;

/// A machine with no gamepad support plays by keyboard, so that is no error.
const DEFAULT_LOG: &str = "error,retick=info,bevy_gilrs=off,gilrs=off";

pub(crate) fn main() -> ExitCode {
    let args = Args::parse();
    let usual = |_| format!("{DEFAULT_LOG},{}", retick_p2p::webrtc::QUIET_LOG).into();
    let filter = EnvFilter::try_from_default_env().unwrap_or_else(usual);
    let logs = tracing_subscriber::fmt().with_env_filter(filter).with_target(false);
    logs.with_writer(io::stderr).with_ansi(io::stderr().is_terminal()).init();

    match run(args) {
        Ok(code) => code,
        Err(failure) => {
            report_error(&failure.message);
            failure.exit.into()
        }
    }
}

pub(crate) fn report_error(text: &str) {
    eprintln!("error: {text}");
}

pub(crate) fn report_summary(summary: &str) {
    // A reader that has closed the pipe is no reason to panic.
    let _ = writeln!(io::stdout(), "{summary}");
}

/// [`run`] returns the code, once the app has said its goodbyes.
pub(crate) fn finish(world: &mut World, _: Exit) {
    world.write_message(AppExit::Success);
}

pub(crate) fn check_signalling_server(url: &str) -> Result<(), String> {
    retick_p2p::webrtc::WebRtcOptions::new(url).map(drop).map_err(|error| error.to_string())
}

fn run(args: Args) -> Result<ExitCode, Failure> {
    let (quality, shows_overlay) = (args.quality, args.overlay || args.worsens_link());
    let shell = Shell::new(args)?;
    // The window comes before the seat: a client that cannot draw must not start someone's match.
    let mut app = window::open().map_err(Failure::usage)?;
    let verdict = shell.install(&mut app);
    crate::add_picture_and_sound(&mut app, quality, shows_overlay);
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
pub(crate) struct Shell {
    launcher: Launcher,
    memory: Memory,
    menu: Menu,
    plan: Option<Plan>,
    waits_for_picture: bool,
}

impl Shell {
    pub(crate) fn new(mut args: Args) -> Result<Self, Failure> {
        args.check_peer_flags().and(args.check_stream_flags()).map_err(Failure::usage)?;
        let arena = match args.assets.as_ref().filter(|folder| !folder.as_os_str().is_empty()) {
            Some(folder) => Arena::load(folder).map_err(Failure::usage)?,
            None => Arena::default(),
        };
        // This carries out `--forget-key`, which must not happen again for each match.
        args.network.connector::<Arena>()?;
        args.network.forget_key = None;
        let (memory, mut menu) = Memory::recall(&args, arena.clone())?;
        let launcher = Launcher { args, arena };
        let mut waits_for_picture = false;
        let plan = if let Some(path) = &launcher.args.replay {
            menu.begin(None);
            Some(launcher.plan_replay(path)?)
        } else if launcher.args.skips_menu() {
            let request = flagged::request(&launcher.args, &menu.choices)?;
            waits_for_picture = request.has_lobby;
            menu.begin(Some(request.clone()));
            Some(launcher.plan_first(&request)?)
        } else {
            None
        };
        Ok(Self { launcher, memory, menu, plan, waits_for_picture })
    }

    /// Returns where the exit code will be.
    pub(crate) fn install(self, app: &mut App) -> Arc<OnceLock<Exit>> {
        let verdict = crate::add_logic(app, self.launcher, self.memory, self.menu);
        app.add_plugins((PeerPlugin::<Arena>::default(), screenshot::plugin));
        if let Some(plan) = self.plan {
            plan.start(app.world_mut());
        }
        if self.waits_for_picture {
            app.add_systems(Update, launch::get_ready_once_drawn);
        }
        verdict
    }
}
