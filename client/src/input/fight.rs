//! From actions to the game's controls.

use bevy::prelude::*;
use bevy_enhanced_input::prelude::{
    Action, ActionEvents, ActionOf, ActionSettings, Axial, Binding, BindingOf, Bindings, DeadZone,
    InputAction, InputContextAppExt,
};
use retick::math;
use retick_arena::{Arena, Button, Controls};
use retick_bridge::{BridgeSystems, LocalInput};

use super::aim::Pointer;
use super::table::{Source, Verb, Way, bindings};
use super::taps::{Presses, Taps};
use crate::menu::{self, Menu, Page};

/// The input context. It exists only while the player fights and no menu is open.
#[derive(Component, Default)]
struct Fighting {
    taps: Taps,
    /// From a click until another way of attacking or aiming is used.
    aims_with_mouse: bool,
}

/// There is one for each [`Verb`].
#[derive(InputAction)]
#[action_output(bool)]
struct Held;

#[derive(InputAction)]
#[action_output(Vec2)]
struct MoveStick;

#[derive(InputAction)]
#[action_output(Vec2)]
struct AimStick;

pub(super) fn plugin(app: &mut App) {
    app.add_input_context::<Fighting>()
        .add_systems(PreUpdate, submit.in_set(BridgeSystems::Input))
        .add_systems(Update, follow_menu.after(menu::Logic));
}

fn follow_menu(
    menu: Res<Menu>,
    context: Option<Single<Entity, With<Fighting>>>,
    mut commands: Commands,
) {
    match (*menu.page() == Page::Fight, context) {
        (true, None) => bind(&mut commands),
        (false, Some(context)) => commands.entity(*context).despawn(),
        _ => {}
    }
}

fn bind(commands: &mut Commands) {
    let context = commands.spawn(Fighting::default()).id();
    let of = ActionOf::<Fighting>::new(context);
    let stick = |axes| (of.clone(), DeadZone::default(), Bindings::spawn(axes));
    commands.spawn((Action::<MoveStick>::new(), stick(Axial::left_stick())));
    commands.spawn((Action::<AimStick>::new(), stick(Axial::right_stick())));

    let ways = Way::ALL.into_iter().flat_map(|way| [Verb::Move(way), Verb::Aim(way)]);
    for verb in ways.chain(Button::ALL.map(Verb::Push)) {
        // What is still down from a menu counts only once it has been let go. Running is harmless.
        let settings =
            ActionSettings { require_reset: !matches!(verb, Verb::Move(_)), ..default() };
        let action = commands.spawn((Action::<Held>::new(), verb, settings, of.clone())).id();
        for (_, source) in bindings().filter(|(bound, _)| *bound == verb) {
            commands.spawn((Binding::from(source), BindingOf(action)));
        }
    }
}

fn submit(
    mut presses: Presses,
    context: Option<Single<&mut Fighting>>,
    actions: Query<(&Verb, &Action<Held>, &ActionEvents)>,
    (moving, aiming): (Query<&Action<MoveStick>>, Query<&Action<AimStick>>),
    pointer: Pointer,
    mut input: ResMut<LocalInput<Arena>>,
) {
    // Read in any case, so that a menu's presses are not left for the fight.
    let presses = presses.read();
    let Some(mut fighting) = context else { return input.submit(Controls::default()) };
    for (verb, source) in presses {
        fighting.taps.owe(verb);
        if matches!(verb, Verb::Push(Button::Light | Button::Heavy)) {
            fighting.aims_with_mouse = matches!(source, Source::Mouse(_));
        }
    }
    let tapped = fighting.taps.take();

    let mut stick: Vec2 = moving.iter().map(|action| **action).sum();
    let mut aim: Vec2 = aiming.iter().map(|action| **action).sum();
    let mut buttons = Vec::new();
    for (verb, action, events) in &actions {
        let counts = match verb {
            Verb::Push(button) if !button.is_held() => events.contains(ActionEvents::START),
            _ => **action,
        };
        match *verb {
            _ if !counts && !tapped.contains(verb) => {}
            Verb::Move(way) => stick += way.vector(),
            Verb::Aim(way) => aim += way.vector(),
            Verb::Push(button) => buttons.push(button),
        }
    }
    fighting.aims_with_mouse &= aim == Vec2::ZERO;
    if fighting.aims_with_mouse {
        aim = pointer.direction().unwrap_or_default();
    }
    let controls = Controls::towards(on_ground(stick)).aiming(on_ground(aim));
    input.submit(buttons.into_iter().fold(controls, Controls::with));
}

/// The camera looks along negative Z, so that is up on the screen.
fn on_ground(direction: Vec2) -> math::Vec2 {
    math::Vec2::from_f32([direction.x, -direction.y])
}
