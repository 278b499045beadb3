//! The menus. `model` decides, `draw` shows, and the other files tie the model to the devices, the
//! session and the platform.

pub(crate) mod draw;
mod errands;
mod memory;
mod model;
mod news;
mod rooms;
mod strokes;

use bevy::prelude::*;

pub(crate) use self::errands::Steering;
pub(crate) use self::memory::Memory;
pub(crate) use self::model::{Menu, NewKey, Page, Stroke};
pub(crate) use self::strokes::Shortcuts;

/// In `Update`: the menu hears of the session, takes the strokes and has its orders carried out.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Logic;

#[derive(Message, Clone, Copy, Debug, PartialEq)]
pub(crate) enum MenuSound {
    Move,
    Accept,
    Back,
}

pub(crate) fn plugin(app: &mut App) {
    let listen = (strokes::read_keys, strokes::read_pads, rooms::collect, news::follow_session);
    app.add_message::<Stroke>()
        .add_message::<MenuSound>()
        .add_message::<Steering>()
        .add_systems(Update, (listen, errands::run, memory::remember).chain().in_set(Logic));
}
