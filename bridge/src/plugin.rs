use std::marker::PhantomData;

use bevy::input::InputSystems;
use bevy::prelude::*;
use bevy::state::app::StatesPlugin;
use retick::{Game, Tick};

use crate::bulletin::{self, Bulletin};
use crate::confirmed::Confirmations;
use crate::departures::Departures;
use crate::events::EventLedger;
use crate::mirror::Mirror;
use crate::{LocalInput, MatchLobby, Mode, Session, Timeline, TimelineReset, Timelines};

/// Shows the [`Session`] of game `G` in the Bevy world. An app has one, and adds it after
/// `DefaultPlugins` or `MinimalPlugins`. It adds Bevy's `StatesPlugin` if that is missing.
pub struct BridgePlugin<G>(PhantomData<fn() -> G>);

impl<G> Default for BridgePlugin<G> {
    fn default() -> Self {
        Self(PhantomData)
    }
}

/// The bridge's parts of `PreUpdate`, in order. So `Update` sees this frame's simulation and state.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum BridgeSystems {
    /// For the systems that write [`LocalInput`]. Bevy's own input is up to date by then, and with
    /// the `enhanced-input` feature so are the actions of `bevy_enhanced_input`.
    Input,
    /// Passes the input on, and updates the mirror, the messages and the bridge's resources.
    Mirror,
}

impl<G: Game> Plugin for BridgePlugin<G> {
    fn build(&self, app: &mut App) {
        if !app.is_plugin_added::<StatesPlugin>() {
            app.add_plugins(StatesPlugin);
        }
        bulletin::register::<G>(app);
        let order = (BridgeSystems::Input, BridgeSystems::Mirror).chain().after(InputSystems);
        #[cfg(feature = "enhanced-input")]
        let order = order.after(bevy_enhanced_input::EnhancedInputSystems::Apply);
        app.add_plugins((crate::mirror::plugin, crate::events::plugin::<G>))
            .init_resource::<Departures>()
            .init_resource::<LocalInput<G>>()
            .configure_sets(PreUpdate, order)
            .add_systems(PreUpdate, run_session::<G>.in_set(BridgeSystems::Mirror));
        #[cfg(target_family = "wasm")]
        app.add_systems(Last, serve_connection::<G>);
    }
}

/// A page has one thread, so the inputs that fell due in this frame leave before it is drawn.
#[cfg(target_family = "wasm")]
fn serve_connection<G: Game>(session: If<Res<Session<G>>>) {
    if let Some(connection) = session.driver().and_then(crate::RelayDriver::<G>::connection) {
        connection.poll();
    }
}

fn run_session<G: Game>(world: &mut World, mut last_id: Local<Option<u64>>) {
    let id = world.get_resource::<Session<G>>().map(|session| session.id);
    if last_id.is_some() && *last_id != id {
        forget_match::<G>(world);
        if id.is_some() {
            // Left until after `PreUpdate`, the old state's exit would take with it what the new
            // match's hooks have tied to the same state.
            world.run_schedule(StateTransition);
        }
    }
    let departures = world.resource::<Departures>().clone();
    *last_id = world.get_resource_mut::<Session<G>>().map(|mut session| {
        session.departures = Some(departures.clone());
        session.id
    });

    let inputs = world.resource_mut::<LocalInput<G>>().take_all();
    let mut lobby = world.resource_mut::<MatchLobby<G>>();
    let choices = std::mem::take(&mut lobby.bypass_change_detection().choices);
    let is_alone = departures.are_done();
    let drawn = drawn_view(world);
    let Some(mut session) = world.get_resource_mut::<Session<G>>() else { return };
    let driver = &mut *session.driver;
    if let Some((tick, fraction)) = drawn {
        driver.set_drawn(tick, fraction);
    }
    inputs.into_iter().for_each(|(player, input)| driver.submit(player, input));
    choices.into_iter().for_each(|choice| driver.choose(choice));
    if is_alone || !driver.awaits_predecessors() {
        show_frame::<G>(world);
    } else {
        Bulletin::of(driver).publish(world, None);
    }
}

/// That of the last frame, which is what the player saw while making this frame's input.
fn drawn_view(world: &World) -> Option<(Tick, f32)> {
    let is_streamed = world.get_resource::<Timeline>()?.mode == Mode::Stream;
    world.get_resource::<Timelines>().filter(|_| is_streamed).map(Timelines::drawn_view)
}

fn forget_match<G: Game>(world: &mut World) {
    with_copies(world, |world, mirror, events: &mut EventLedger<G>| {
        events.clear(world);
        mirror.clear(world);
    });
    bulletin::retract::<G>(world);
}

fn show_frame<G: Game>(world: &mut World) {
    let elapsed = world.resource::<Time<Real>>().delta();
    with_copies(world, |world, mirror, events: &mut EventLedger<G>| {
        mirror.prepare(world);
        let Session { driver, backlog, .. } = &mut *world.resource_mut::<Session<G>>().into_inner();

        // A driver may hold up its network thread while it lends the simulation. So this only
        // copies, and the Bevy world, with the user's hooks and observers, is written afterwards.
        let mut shown = None;
        driver.frame(elapsed, &mut |frame| {
            mirror.read(&frame);
            events.read(&frame);
            let confirmations = Confirmations::of(&frame, backlog);
            shown = Some((Timeline::of(&frame), confirmations, frame.reset, frame.seats));
        });
        let bulletin = Bulletin::of(&mut **driver);
        events.set_over(bulletin.is_over());
        let Some((timeline, confirmations, reset, seats)) = shown else {
            events.write(world);
            return bulletin.publish(world, None);
        };
        world.insert_resource(timeline);
        world.write_message_batch(reset.map(|tick| TimelineReset { tick }));
        mirror.write(world);
        events.write(world);
        confirmations.publish(world);
        bulletin.publish(world, Some(seats));
    });
}

fn with_copies<G: Game>(
    world: &mut World,
    work: impl FnOnce(&mut World, &mut Mirror, &mut EventLedger<G>),
) {
    world.resource_scope(|world, mut mirror: Mut<Mirror>| {
        world.resource_scope(|world, mut events: Mut<EventLedger<G>>| {
            work(world, &mut mirror, &mut events);
        });
    });
}
