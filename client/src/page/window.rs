//! Puts Bevy on the page's canvas.

use bevy::app::PanicHandlerPlugin;
use bevy::audio::AudioPlugin;
use bevy::log::LogPlugin;
use bevy::prelude::*;
use bevy::render::error_handler::{RenderErrorHandler, RenderErrorPolicy};

use super::loader;

const LOG: &str = "error,retick=info,bevy_gilrs=off,gilrs=off";

pub(super) fn open() -> App {
    let window = Window {
        title: "Retick Arena".into(),
        canvas: Some("#game".into()),
        fit_canvas_to_parent: true,
        // The page does this itself, and leaves the browser its shortcuts.
        prevent_default_event_handling: false,
        ..default()
    };
    let plugins = DefaultPlugins
        .set(WindowPlugin { primary_window: Some(window), ..default() })
        .set(LogPlugin { filter: LOG.into(), ..default() })
        // It would replace the hook that shows the message.
        .disable::<PanicHandlerPlugin>()
        // The sounds add it themselves.
        .disable::<AudioPlugin>();
    let mut app = App::new();
    app.add_plugins(plugins).insert_resource(RenderErrorHandler(|error, _, _| {
        loader::fail("The game cannot be drawn", &error.description);
        RenderErrorPolicy::StopRendering
    }));
    app
}
