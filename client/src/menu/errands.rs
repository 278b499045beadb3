//! Gives the menu its strokes, and carries out its orders.

use bevy::prelude::*;
use retick_arena::Arena;
use retick_bridge::{ConfirmedTick, MatchLobby, Session};

use super::MenuSound;
use super::model::{Layout, Menu, Order, Stroke, Trouble};
use super::rooms::Asking;
use crate::ending::Ending;
use crate::platform::{Launcher, Plan};
use crate::{Failure, LoadedArena};

/// A stroke while a replay plays and no menu is open.
#[derive(Message)]
pub(crate) struct Steering(pub(crate) Stroke);

pub(super) fn run(world: &mut World) {
    let strokes: Vec<_> = world.resource_mut::<Messages<Stroke>>().drain().collect();
    for stroke in strokes {
        let mut menu = world.resource_mut::<Menu>();
        let before = menu.view();
        menu.press(stroke);
        if before != menu.view() || menu.has_orders() && before.layout != Layout::Hidden {
            world.write_message(match stroke {
                Stroke::Accept => MenuSound::Accept,
                Stroke::Back | Stroke::Escape => MenuSound::Back,
                _ => MenuSound::Move,
            });
        }
        carry_out_all(world);
    }
    // The end of a session gives orders too.
    carry_out_all(world);
}

fn carry_out_all(world: &mut World) {
    for order in world.resource_mut::<Menu>().take_orders() {
        carry_out(world, order);
    }
}

fn carry_out(world: &mut World, order: Order) {
    let launcher = world.resource::<Launcher>();
    match order {
        Order::Launch(request) => start(launcher.plan(&request), world),
        Order::Trust(key, request) => start(launcher.plan_trusting(&key, &request), world),
        Order::Watch(path) => start(launcher.plan_replay(&path), world),
        Order::ListRooms(address) => {
            let enquiry = launcher.enquire(address.clone());
            world.insert_resource(Asking::new(address, enquiry));
        }
        Order::ListReplays => {
            let listed = launcher.replays();
            let mut menu = world.resource_mut::<Menu>();
            match listed {
                Ok(replays) => menu.replays = replays,
                Err(text) => menu.tell("No replays", text),
            }
        }
        Order::SetLoadout(loadout) => lobby(world).set_loadout(loadout),
        Order::SetConfig(config) => lobby(world).set_config(config),
        Order::SetReady(is_ready) => lobby(world).set_ready(is_ready),
        Order::StartNow => lobby(world).start_now(),
        Order::Steer(stroke) => _ = world.write_message(Steering(stroke)),
        Order::Leave if !world.resource::<Ending>().is_last_session() => {
            end_session(world);
            world.resource_mut::<Menu>().close_session();
        }
        Order::Leave | Order::Quit => world.resource_mut::<Ending>().quit(),
    }
}

fn lobby(world: &mut World) -> Mut<'_, MatchLobby<Arena>> {
    world.resource_mut()
}

fn start(plan: Result<Plan, Failure>, world: &mut World) {
    match plan {
        Ok(plan) => plan.start(world),
        Err(Failure { message: text, .. }) => {
            world.resource_mut::<Menu>().fail(Trouble::Words { title: "Could not start", text });
        }
    }
}

pub(super) fn end_session(world: &mut World) {
    let Some(mut session) = world.remove_resource::<Session<Arena>>() else { return };
    session.leave();
    world.resource_scope(|world, mut ending: Mut<Ending>| {
        ending.account(&session, world.get_resource::<ConfirmedTick>());
    });
    world.insert_resource(LoadedArena(world.resource::<Launcher>().arena.clone()));
}
