//! The program in a browser. `client/web/index.html` loads it.

mod args;
mod launch;
mod loader;
mod settings_store;
mod window;

use std::process::ExitCode;

use bevy::diagnostic::FrameCount;
use bevy::prelude::*;
use bevy::winit::{UpdateMode, WinitSettings};
use retick_arena::Arena;
use retick_bridge::DesyncReported;
use retick_connection::SavedReport;
use retick_connection::cli::Exit;

pub(crate) use self::args::Args;
pub(crate) use self::launch::{Launcher, Plan};
pub(crate) use self::loader::{is_audible, report_error, report_summary};
pub(crate) use self::settings_store::SettingsStore;
use crate::menu::{self, Memory, Menu};
use crate::{Failure, WARM_UP_FRAMES};

pub(crate) const IS_PAGE: bool = true;

const SAVE_REPORT_KEY: KeyCode = KeyCode::F4;

pub(crate) fn main() -> ExitCode {
    std::panic::set_hook(Box::new(|panic| {
        loader::fail("The game has crashed", &panic.to_string())
    }));
    if let Err(failure) = run() {
        loader::forget_match();
        loader::fail("This link cannot be used", &failure.message);
    }
    ExitCode::SUCCESS
}

pub(crate) fn may_have_sound() -> bool {
    true
}

/// A page cannot close itself. It keeps its last picture, and draws no more than it must.
pub(crate) fn finish(world: &mut World, exit: Exit) {
    let asleep = UpdateMode::reactive_low_power(std::time::Duration::from_secs(1));
    world.insert_resource(WinitSettings { focused_mode: asleep, unfocused_mode: asleep });
    loader::finish(exit.code());
}

fn run() -> Result<(), Failure> {
    let (args, arena) = (Args::parse(&loader::link())?, Arena::default());
    let (memory, mut menu) = Memory::recall(&args, arena.clone())?;
    let (quality, shows_overlay) = (args.quality, args.overlay);
    let request = args.request(&menu.choices)?;
    let launcher = Launcher { args, arena };
    let mut plan = request.as_ref().map(|request| launcher.plan(request)).transpose()?;
    if request.is_some() {
        menu.begin(request);
    }

    let mut app = window::open();
    crate::add_logic(&mut app, launcher, memory, menu);
    crate::add_picture_and_sound(&mut app, quality, shows_overlay);
    // The seat comes after the first frames, which would keep the relay waiting.
    let open = move |world: &mut World| {
        if let Some(plan) = plan.take().filter(|_| world.resource::<Menu>().is_in_session()) {
            plan.start(world);
        }
        loader::show_game();
    };
    let open = open.run_if(|frames: Res<FrameCount>| frames.0 == WARM_UP_FRAMES);
    app.add_systems(Update, (open, forget_match, save_report).after(menu::Logic)).run();
    Ok(())
}

/// After leaving, a reload must not take the seat again.
fn forget_match(menu: Res<Menu>, mut was_in_session: Local<bool>) {
    if std::mem::replace(&mut *was_in_session, menu.is_in_session()) && !menu.is_in_session() {
        loader::forget_match();
    }
}

fn save_report(
    mut reports: MessageReader<DesyncReported>,
    keys: Res<ButtonInput<KeyCode>>,
    mut latest: Local<Option<SavedReport>>,
) {
    if let Some(report) = reports.read().last() {
        *latest = Some(report.0.clone());
    }
    if let Some(report) = latest.as_ref().filter(|_| keys.just_pressed(SAVE_REPORT_KEY))
        && let Err(error) = report.download()
    {
        tracing::warn!("{error}");
    }
}
