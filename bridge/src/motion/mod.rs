//! Draws simulated values between ticks, and blends corrections away. None of it reaches the
//! simulation.

mod blend;
mod cast;
mod channel;
mod clock;
mod corrections;
mod interpolation;
mod moment;
mod place;
mod settings;
mod span;
mod timelines;
mod track;
mod view;

use std::time::Duration;

use bevy::ecs::component::Mutable;
use bevy::prelude::*;
pub use blend::Blend;
use cast::{Cast, Scene};
use channel::{Channel, Reading, Tracks};
use clock::{Pace, ViewClock};
use corrections::Correction;
pub use corrections::Corrections;
pub use interpolation::Interpolation;
use moment::{Moment, ticks_between};
use place::Times;
use retick::ecs as sim;
pub use settings::MotionSettings;
use span::History;
use timelines::Standing;
pub use timelines::Timelines;
pub use view::ConfirmedView;
use view::{ViewChoices, announce_early};

use crate::mirror::{Changes, Mapping, Presence, add_mapping};

/// Says which simulated state moves smoothly.
///
/// The Bevy component is written only in frames in which it differs. When `S` is removed it stays
/// as it was last drawn, because an entity's children need its `Transform`.
pub trait MotionApp: crate::sealed::Sealed {
    /// Keeps the Bevy component that `convert` makes on each entity that has `S`, blended between
    /// the last two ticks. A change of more than `snap_distance` in one tick is a teleport, and
    /// snaps. So does a correction of that size, while a smaller one is blended away.
    ///
    /// # Panics
    /// If `snap_distance` is negative or not a number.
    #[track_caller]
    fn interpolate<S: sim::Component, B: Blend>(
        &mut self,
        snap_distance: f32,
        convert: impl Fn(&S) -> B + Send + Sync + 'static,
    ) -> &mut Self {
        self.interpolate_with(Interpolation::new(snap_distance, convert))
    }

    /// [`interpolate`](Self::interpolate), with a blend or settings of your own.
    fn interpolate_with<S, B>(&mut self, interpolation: Interpolation<S, B>) -> &mut Self
    where
        S: sim::Component,
        B: Component<Mutability = Mutable> + Clone + PartialEq;
}

impl MotionApp for App {
    fn interpolate_with<S, B>(&mut self, interpolation: Interpolation<S, B>) -> &mut Self
    where
        S: sim::Component,
        B: Component<Mutability = Mutable> + Clone + PartialEq,
    {
        let channel = Box::new(Tracks::new(interpolation));
        self.world_mut().get_resource_or_init::<NewChannels>().0.push(channel);
        self
    }
}

pub(crate) fn plugin(app: &mut App) {
    app.init_resource::<MotionSettings>()
        .init_resource::<Corrections>()
        .init_resource::<NewChannels>()
        .init_resource::<ViewChoices>();
    add_mapping(app, Motion::default());
}

#[derive(Resource, Default)]
struct NewChannels(Vec<Box<dyn Channel>>);

/// One mapping for all interpolated types, since an entity's components must agree on its time.
#[derive(Default)]
struct Motion {
    channels: Vec<Box<dyn Channel>>,
    cast: Cast,
    /// With the times of the last frame.
    clock: Option<(ViewClock, Times)>,
    settings: MotionSettings,
    elapsed: Duration,
    corrections: Vec<Correction>,
    /// Read, and not yet written.
    standing: Option<Standing>,
}

impl Motion {
    fn advance<'a>(&mut self, changes: &Changes<'a>) -> Scene<'a> {
        let (world, timeline) = (changes.world, changes.timeline);
        let pace = Pace {
            picture: Moment { tick: timeline.tick, fraction: timeline.overstep },
            confirmed: timeline.confirmed,
            complete: timeline.complete,
            is_streamed: changes.streamed.is_some(),
            oldest: world.oldest_tick(),
            tick_rate: timeline.tick_rate as f32,
            elapsed_seconds: self.elapsed.as_secs_f32(),
        };
        let last = self.clock.take().filter(|_| !changes.seeked);
        let before = last.as_ref().map(|(_, times)| *times);
        let clock = match last {
            Some((mut clock, _)) if ticks_between(clock.confirmed(), pace.confirmed) >= 0 => {
                clock.advance(pace, &self.settings);
                clock
            }
            _ => ViewClock::new(pace, &self.settings),
        };
        let now = Times { picture: pace.picture, view: clock.now() };
        self.clock = Some((clock, now));
        let picture_step = before.map_or(0.0, |times| now.picture.since(times.picture));
        let step = picture_step.max(pace.elapsed_seconds * pace.tick_rate);
        let reach = self.settings.max_extrapolation.as_secs_f32() * pace.tick_rate;
        let history = History { world, streamed: changes.streamed };
        Scene { history, confirmed: pace.confirmed, now, before, step, reach }
    }
}

impl Mapping for Motion {
    fn prepare(&mut self, world: &mut World) {
        for channel in world.resource_mut::<NewChannels>().0.drain(..) {
            self.channels.push(channel);
            self.cast.touch_all();
        }
        self.settings = world.get_resource().copied().unwrap_or_default();
        self.elapsed = world.resource::<Time<Real>>().delta();
        let ViewChoices { changed, early } =
            std::mem::take(&mut *world.resource_mut::<ViewChoices>());
        for entity in changed {
            let wants_view = world.get::<ConfirmedView>(entity).is_some();
            self.cast.choose(entity, wants_view, early.contains(&entity));
        }
    }

    fn read(&mut self, changes: &Changes<'_>) {
        let scene = self.advance(changes);
        self.standing = Some(Standing::read(changes, scene.now));
        let Self { channels, cast, corrections, .. } = self;
        if changes.seeked {
            channels.iter_mut().for_each(|channel| channel.settle());
        }
        let mut reading =
            Reading { history: scene.history, reloaded: changes.reloaded, corrections };
        cast.note(changes, &scene);
        cast.direct(&scene, |cue| {
            let moving = channels.iter_mut().map(|channel| channel.read(&mut reading, cue));
            moving.filter(|is_moving| *is_moving).count() > 0
        });
    }

    fn write(&mut self, world: &mut World) {
        if let Some(standing) = self.standing.take() {
            standing.publish(world, self.cast.moves.drain(..));
        }
        announce_early(world, std::mem::take(&mut self.cast.early));
        for channel in &mut self.channels {
            channel.write(world, self.elapsed, self.settings.smoothing);
        }
        for (entity, is_shown) in self.cast.presences.drain(..) {
            world.resource_mut::<Presence>().set(entity, is_shown);
        }
        let mut figures = world.get_resource_or_init::<Corrections>();
        let updated = figures.after_frame(self.corrections.drain(..));
        figures.set_if_neq(updated);
    }

    fn clear(&mut self, world: &mut World) {
        self.channels.iter_mut().for_each(|channel| channel.clear());
        (self.cast, self.clock) = (Cast::default(), None);
        world.insert_resource(Corrections::default());
        world.remove_resource::<Timelines>();
    }

    fn forget(&mut self, entity: Entity) {
        self.cast.forget(entity);
        self.channels.iter_mut().for_each(|channel| channel.forget(entity));
    }
}
