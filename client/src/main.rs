//! The arena brawler, in a window or in a browser's page.

mod choices;
#[cfg(not(target_family = "wasm"))]
mod desktop;
mod ending;
mod hud;
mod input;
mod menu;
mod mirror;
#[cfg(target_family = "wasm")]
mod page;
mod replay_bar;
mod request;
mod screen;
mod settings;
mod sound;
#[cfg(test)]
mod tests;
mod theme;
mod view;

use std::process::ExitCode;
use std::sync::{Arc, OnceLock};

use bevy::prelude::*;
use retick_arena::Arena;
use retick_bridge::{BridgePlugin, OverlayPlugin};
use retick_connection::cli::Exit;

// The two have the same items, and the rest of the program knows only those.
#[cfg(not(target_family = "wasm"))]
use crate::desktop as platform;
use crate::ending::Ending;
use crate::menu::{Memory, Menu};
#[cfg(target_family = "wasm")]
use crate::page as platform;
use crate::platform::Launcher;
use crate::screen::{LoadedArena, Screen};
use crate::view::Quality;

/// The first frames compile shaders, which can take longer than a countdown.
const WARM_UP_FRAMES: u32 = 5;

/// Why the client or a session could not start, or the window could not go on.
#[derive(Debug)]
struct Failure {
    message: String,
    #[cfg_attr(target_family = "wasm", expect(dead_code, reason = "a page has no exit code"))]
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
    platform::main()
}

/// All but the picture and sound. Returns where the exit code will be, since running the app
/// consumes it.
fn add_logic(app: &mut App, launcher: Launcher, memory: Memory, menu: Menu) -> Arc<OnceLock<Exit>> {
    let verdict = Arc::new(OnceLock::new());
    app.insert_resource(Ending::new(&launcher.args, verdict.clone()))
        .insert_resource(LoadedArena(launcher.arena.clone()))
        .insert_resource(launcher)
        .insert_resource(memory)
        .insert_resource(menu)
        .add_plugins(BridgePlugin::<Arena>::default())
        .add_plugins((screen::plugin, menu::plugin, input::plugin, ending::plugin));
    verdict
}

fn add_picture_and_sound(app: &mut App, quality: Quality, shows_overlay: bool) {
    let overlay = OverlayPlugin::default();
    app.insert_resource(quality)
        .add_plugins(if shows_overlay { overlay } else { overlay.hidden() })
        .add_plugins((theme::plugin, mirror::plugin, view::plugin, hud::plugin, sound::plugin))
        .add_plugins((menu::draw::plugin, input::card::plugin, replay_bar::plugin));
}
