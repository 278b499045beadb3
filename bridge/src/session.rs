use std::any::Any;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use bevy::prelude::*;
use retick::Game;

use crate::departures::Departures;
use crate::{Backlog, Driver, Frame};

/// The match that the app shows. Insert one to begin.
///
/// Removing or replacing it leaves the match, and takes all that was mirrored from it out of the
/// world. The goodbye is said in the background, and only the app's exit waits for it.
#[derive(Resource)]
pub struct Session<G: Game> {
    /// No other session in the process has it.
    pub(crate) id: u64,
    pub(crate) driver: Box<dyn Driver<G>>,
    /// Used only if the driver keeps none.
    pub(crate) backlog: Option<Backlog<G>>,
    /// Given by the first frame that sees this session.
    pub(crate) departures: Option<Departures>,
}

impl<G: Game> Session<G> {
    /// A match run by `driver`.
    pub fn new(driver: impl Driver<G>) -> Self {
        static NEXT_ID: AtomicU64 = AtomicU64::new(0);
        let id = NEXT_ID.fetch_add(1, Ordering::Relaxed);
        Self { id, driver: Box::new(driver), backlog: None, departures: None }
    }

    /// The driver, if it is a `D`.
    pub fn driver<D: Driver<G>>(&self) -> Option<&D> {
        (&*self.driver as &dyn Any).downcast_ref()
    }

    /// The driver, if it is a `D`.
    pub fn driver_mut<D: Driver<G>>(&mut self) -> Option<&mut D> {
        (&mut *self.driver as &mut dyn Any).downcast_mut()
    }

    /// Leaves the match, but keeps the last picture and figures. An embedded relay runs on for the
    /// others until the session is removed.
    pub fn leave(&mut self) {
        self.driver.leave();
    }
}

impl<G: Game> Drop for Session<G> {
    fn drop(&mut self) {
        // Bevy clears the world when a page is reloaded. A goodbye would give up the seat.
        #[cfg(target_family = "wasm")]
        if is_page_unloading() {
            return std::mem::forget(std::mem::replace(&mut self.driver, Box::new(Gone)));
        }
        // Here, so that the goodbye is on its way before a next session says hello.
        self.driver.leave();
        if let Some(departures) = &self.departures {
            departures.see_off(std::mem::replace(&mut self.driver, Box::new(Gone)));
        }
    }
}

#[cfg(target_family = "wasm")]
fn is_page_unloading() -> bool {
    let event = js_sys::Reflect::get(&js_sys::global(), &"event".into());
    let kind = event.and_then(|event| js_sys::Reflect::get(&event, &"type".into()));
    kind.is_ok_and(|kind| kind == "pagehide")
}

struct Gone;

impl<G: Game> Driver<G> for Gone {
    fn frame(&mut self, _: Duration, _: &mut dyn FnMut(Frame<'_, G>)) {}
}
