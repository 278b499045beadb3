//! Opens the window, or says why it cannot.

use std::panic::{self, AssertUnwindSafe};

use bevy::audio::AudioPlugin;
use bevy::log::LogPlugin;
use bevy::prelude::*;
use bevy::render::RenderPlugin;

const SIZE: (u32, u32) = (1280, 720);

/// An app with Bevy's plugins, a display and a graphics device.
pub(crate) fn open() -> Result<App, String> {
    let window = Window { title: "Retick Arena".into(), resolution: SIZE.into(), ..default() };
    let plugins = DefaultPlugins
        .set(WindowPlugin {
            primary_window: Some(window),
            close_when_requested: false,
            ..default()
        })
        // Otherwise the first frames, and an early screenshot, lack whatever has yet to compile.
        .set(RenderPlugin { synchronous_pipeline_compilation: true, ..default() })
        // The sounds add it themselves, if there is a device.
        .disable::<AudioPlugin>()
        .disable::<LogPlugin>();

    // Bevy reports a missing display or graphics driver only by panicking.
    let mut app = App::new();
    let hook = panic::take_hook();
    panic::set_hook(Box::new(|panic| tracing::debug!("{panic}")));
    let built = panic::catch_unwind(AssertUnwindSafe(|| _ = app.add_plugins(plugins)));
    panic::set_hook(hook);
    built.map(|()| app).map_err(|payload| {
        let text = payload.downcast_ref::<String>().map(String::as_str);
        explain(text.or(payload.downcast_ref::<&str>().copied()).unwrap_or("no cause was given"))
    })
}

fn explain(panic: &str) -> String {
    let advice = if panic.contains("event loop") {
        "no display answers. Check DISPLAY, or play without a window: `retick-check play`"
    } else if panic.contains("GPU") {
        "no graphics driver was found. On Linux, install your card's Vulkan driver, or \
         mesa-vulkan-drivers to draw without one"
    } else {
        panic
    };
    format!("cannot open a window: {advice}")
}
