//! The 3D picture. Each frame draws it afresh from the mirror, so no rollback can leave it wrong.

mod camera;
mod canvas;
mod effects;
mod fighter;
mod framing;
mod hitboxes;
mod outline;
mod paint;
mod props;
mod quality;
mod sculpt;
mod showcase;
mod stage;

use bevy::ecs::system::SystemParam;
use bevy::prelude::*;
pub(crate) use camera::MainCamera;
pub(crate) use quality::Quality;
use retick::Tick;
use retick::math::Fixed;
use retick_arena::{Config, Data, Stage};
use retick_bridge::{SimRes, Timeline, Timelines};
pub(crate) use showcase::Showcase;

use crate::screen::Screen;

#[derive(SystemSet, Clone, Debug, PartialEq, Eq, Hash)]
enum Draw {
    /// Takes in this frame's events.
    Listen,
    /// Runs while a match is shown.
    Match,
    /// Runs while none is.
    Showcase,
    /// Hands what was drawn to Bevy.
    Present,
}

pub(crate) fn plugin(app: &mut App) {
    let sets = (Draw::Match.run_if(shows_match), Draw::Showcase.run_if(not(shows_match)));
    app.configure_sets(Update, (Draw::Listen, sets, Draw::Present).chain()).add_plugins((
        camera::plugin,
        canvas::plugin,
        effects::plugin,
        fighter::plugin,
        hitboxes::plugin,
        paint::plugin,
        props::plugin,
        quality::plugin,
        showcase::plugin,
        stage::plugin,
    ));
}

fn shows_match(screen: Res<State<Screen>>, fight: Option<Fight>) -> bool {
    *screen.get() == Screen::Match && fight.is_some()
}

/// The match that is shown.
#[derive(SystemParam)]
struct Fight<'w> {
    data: Res<'w, SimRes<Data>>,
    config: Res<'w, SimRes<Config>>,
    timeline: Res<'w, Timeline>,
    timelines: Res<'w, Timelines>,
}

/// The time at which something is drawn.
#[derive(Clone, Copy, Deref)]
struct Clock(Timeline);

impl Clock {
    /// Negative before `tick`. A tick's state is shown while the picture moves towards that tick.
    fn seconds_since(self, tick: Tick) -> f32 {
        (self.ticks_since(tick) + 1.0) / self.tick_rate as f32
    }
}

impl Fight<'_> {
    fn stage(&self) -> Option<&Stage> {
        self.data.get(self.config.stage)
    }

    /// For what is no entity, such as an effect.
    fn seconds_since(&self, tick: Tick) -> f32 {
        Clock(*self.timeline).seconds_since(tick)
    }

    fn clock(&self, entity: Entity) -> Clock {
        Clock(self.timelines.of(entity))
    }

    /// A clock for whatever repeats. It stands still in a paused replay, and wraps to stay exact.
    fn seconds(&self) -> f32 {
        self.seconds_since(Tick(self.timeline.tick.0 & !0xFFFF))
    }

    /// The ground under something that is simulated at `position` and drawn at `drawn`.
    fn ground(&self, position: retick::math::Vec3, drawn: Vec3) -> Option<Vec3> {
        let height = self.stage()?.ground_under(position + retick::math::Vec3::Y * Fixed::HALF)?;
        Some(drawn.with_y(height.to_f32()))
    }
}

/// A colour as designers write it.
const fn rgb(hex: u32) -> Color {
    Color::srgb_u8((hex >> 16) as u8, (hex >> 8) as u8, hex as u8)
}

fn sized(at: Vec3, size: f32) -> Transform {
    Transform::from_translation(at).with_scale(Vec3::splat(size.max(0.001)))
}
