use std::marker::PhantomData;

use bevy::input::InputSystems;
use bevy::prelude::*;
use retick::Game;

use crate::events::EventLedger;
use crate::mirror::Mirror;
use crate::{DesyncReported, Driver, LocalInput, Timeline};

/// Shows the [`Session`] of game `G` in the Bevy world. An app has one, after Bevy's `TimePlugin`.
pub struct BridgePlugin<G>(PhantomData<fn() -> G>);

impl<G> Default for BridgePlugin<G> {
    fn default() -> Self {
        Self(PhantomData)
    }
}

/// The bridge's parts of `PreUpdate`, in order. So `Update` sees this frame's simulation.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum BridgeSystems {
    /// For the systems that write [`LocalInput`]. Bevy's own input is up to date by then.
    Input,
    /// Passes the input on, and updates the mirror, the events and the [`Timeline`].
    Mirror,
}

impl<G: Game> Plugin for BridgePlugin<G> {
    fn build(&self, app: &mut App) {
        let order = (BridgeSystems::Input, BridgeSystems::Mirror).chain().after(InputSystems);
        app.add_plugins((crate::mirror::plugin, crate::events::plugin::<G>))
            .init_resource::<LocalInput<G>>()
            .add_message::<DesyncReported>()
            .configure_sets(PreUpdate, order)
            .add_systems(PreUpdate, show_frame::<G>.in_set(BridgeSystems::Mirror));
    }
}

/// The match that the app shows. Insert one to begin. Removing or replacing it drops its driver,
/// and takes all that was mirrored from it out of the world.
#[derive(Resource)]
pub struct Session<G: Game> {
    driver: Box<dyn Driver<G>>,
    is_new: bool,
}

impl<G: Game> Session<G> {
    /// A match run by `driver`.
    pub fn new(driver: impl Driver<G>) -> Self {
        Self { driver: Box::new(driver), is_new: true }
    }

    /// The driver, if it is a `D`.
    pub fn driver<D: Driver<G>>(&self) -> Option<&D> {
        (&*self.driver as &dyn std::any::Any).downcast_ref()
    }

    /// The driver, if it is a `D`.
    pub fn driver_mut<D: Driver<G>>(&mut self) -> Option<&mut D> {
        (&mut *self.driver as &mut dyn std::any::Any).downcast_mut()
    }
}

fn show_frame<G: Game>(world: &mut World) {
    let input = world.resource_mut::<LocalInput<G>>().take();
    let elapsed = world.resource::<Time<Real>>().delta();
    world.resource_scope(|world, mut mirror: Mut<Mirror>| {
        world.resource_scope(|world, mut events: Mut<EventLedger<G>>| {
            if world.get_resource::<Session<G>>().is_none_or(|session| session.is_new) {
                events.clear(world);
                mirror.clear(world);
                world.remove_resource::<Timeline>();
            }
            mirror.prepare(world);
            let Some(mut session) = world.get_resource_mut::<Session<G>>() else { return };
            let Session { driver, is_new } = &mut *session;
            *is_new = false;
            if let Some(input) = input {
                driver.submit(input);
            }

            // A driver may hold up its network thread while it lends the simulation. So this only
            // copies, and the Bevy world, with the user's hooks and observers, is written afterwards.
            let mut shown = None;
            driver.frame(elapsed, &mut |frame| {
                mirror.read(&frame);
                events.read(&frame);
                shown = Some(Timeline::of(&frame));
            });
            let reports: Vec<_> = std::iter::from_fn(|| driver.poll_report()).collect();
            world.write_message_batch(reports.into_iter().map(DesyncReported));
            let Some(timeline) = shown else { return };
            world.insert_resource(timeline);
            mirror.write(world, &timeline);
            events.write(world);
        })
    });
}
