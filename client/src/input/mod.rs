//! The keyboard, the mouse and gamepads in a fight.

mod aim;
pub(crate) mod card;
mod fight;
pub(crate) mod keycap;
mod table;
mod taps;

use bevy::input::InputSystems;
use bevy::prelude::*;
use bevy_enhanced_input::prelude::EnhancedInputPlugin;

/// What the player last pressed, and so which controls to name.
#[derive(Resource, Clone, Copy, Debug, Default, PartialEq)]
pub(crate) enum Device {
    #[default]
    Keyboard,
    Gamepad,
}

pub(crate) fn plugin(app: &mut App) {
    app.add_plugins((EnhancedInputPlugin, fight::plugin))
        .init_resource::<Device>()
        .add_systems(PreUpdate, notice_device.after(InputSystems));
}

fn notice_device(
    keys: Res<ButtonInput<KeyCode>>,
    pads: Query<&Gamepad>,
    mut device: ResMut<Device>,
) {
    if keys.get_just_pressed().next().is_some() {
        *device = Device::Keyboard;
    } else if pads.iter().any(|pad| pad.get_just_pressed().next().is_some()) {
        *device = Device::Gamepad;
    }
}
