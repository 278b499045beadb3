//! How one simulated type is drawn in motion.

use std::any::TypeId;
use std::hash::{DefaultHasher, Hash};
use std::sync::Arc;
use std::time::Duration;

use bevy::prelude::*;
use retick::ecs as sim;

use super::Blend;
use super::blend::shift_by_blending;

const DEFAULT_FADE: Duration = Duration::from_millis(200);

type Convert<S, B> = Box<dyn Fn(&S) -> B + Send + Sync>;
type Mix<B> = Arc<dyn Fn(&B, &B, f32) -> B + Send + Sync>;
type Shift<B> = Box<dyn Fn(&B, &B, &B) -> B + Send + Sync>;
type Distance<B> = Box<dyn Fn(&B, &B) -> f32 + Send + Sync>;
type Mark = Box<dyn Fn(sim::Past<'_>, sim::Entity, &mut DefaultHasher) + Send + Sync>;

/// How the simulated component `S` is drawn as the Bevy component `B`, between ticks and after
/// corrections. Give it to [`interpolate_with`](crate::MotionApp::interpolate_with).
#[must_use]
pub struct Interpolation<S, B> {
    pub(super) convert: Convert<S, B>,
    pub(super) blend: Mix<B>,
    pub(super) shift: Shift<B>,
    pub(super) distance: Distance<B>,
    pub(super) snap_distance: f32,
    max_correction: Option<f32>,
    pub(super) fade: Duration,
    pub(super) marks: Vec<Mark>,
    pub(super) is_measured: bool,
    pub(super) is_stepped: bool,
}

impl<S: sim::Component, B: Component + Clone> Interpolation<S, B> {
    /// For a type that implements [`Blend`], such as `Transform`. A change of more than
    /// `snap_distance` in one tick is a teleport, and is not blended.
    ///
    /// # Panics
    /// If `snap_distance` is negative or not a number.
    #[track_caller]
    pub fn new(snap_distance: f32, convert: impl Fn(&S) -> B + Send + Sync + 'static) -> Self
    where
        B: Blend,
    {
        let blended = Self { shift: Box::new(B::shifted), ..Self::custom(convert, B::blend) };
        blended.snap_beyond(snap_distance, B::distance)
    }

    /// For any type, also one of another crate. `blend` is as [`Blend::blend`]. No change is large
    /// enough to snap, unless [`snap_beyond`](Self::snap_beyond) says so.
    pub fn custom(
        convert: impl Fn(&S) -> B + Send + Sync + 'static,
        blend: impl Fn(&B, &B, f32) -> B + Send + Sync + 'static,
    ) -> Self {
        let blend: Mix<B> = Arc::new(blend);
        let shared = blend.clone();
        Self {
            convert: Box::new(convert),
            blend,
            shift: Box::new(move |value, from, to| shift_by_blending(&*shared, value, from, to)),
            distance: Box::new(|_, _| 0.0),
            snap_distance: f32::INFINITY,
            max_correction: None,
            fade: DEFAULT_FADE,
            marks: Vec::new(),
            is_measured: TypeId::of::<B>() == TypeId::of::<Transform>(),
            is_stepped: false,
        }
    }

    /// For a value that cannot be blended, such as a stance, but must keep step with an entity's
    /// [`ConfirmedView`](crate::ConfirmedView). It is removed when `S` is.
    pub fn stepped(convert: impl Fn(&S) -> B + Send + Sync + 'static) -> Self {
        let stepped = Self::custom(convert, |_, next, _| next.clone());
        Self { is_stepped: true, ..stepped.fade(Duration::ZERO) }
    }

    /// A change of more than `snap_distance` in one tick is a teleport, as `distance` measures it.
    ///
    /// # Panics
    /// If `snap_distance` is negative or not a number.
    #[track_caller]
    pub fn snap_beyond(
        self,
        snap_distance: f32,
        distance: impl Fn(&B, &B) -> f32 + Send + Sync + 'static,
    ) -> Self {
        assert!(snap_distance >= 0.0, "a snap distance must be 0 or more, not {snap_distance}");
        Self { snap_distance, distance: Box::new(distance), ..self }
    }

    /// Whenever `mark` gives another value for the entity's `T`, or its `T` comes or goes, the
    /// entity has teleported, however short the way. Use a count of teleports or of lives, or the
    /// tick of the last one. `T` may be `S`, and each call adds a mark.
    pub fn snap_on<T: sim::Component, M: Hash>(
        mut self,
        mark: impl Fn(&T) -> M + Send + Sync + 'static,
    ) -> Self {
        self.marks.push(Box::new(move |past, id, hasher| {
            past.get::<T>(id).map(&mark).hash(hasher);
        }));
        self
    }

    /// How long a correction takes to vanish. Half of it is gone after a fifth of this. The default
    /// is 200 ms, and zero shows corrections at once.
    pub fn fade(self, fade: Duration) -> Self {
        Self { fade, ..self }
    }

    /// A larger correction snaps, and smaller ones that pile up never leave the picture further
    /// from the truth than this. The default is the snap distance.
    ///
    /// # Panics
    /// If `distance` is negative or not a number.
    #[track_caller]
    pub fn max_correction(self, distance: f32) -> Self {
        assert!(distance >= 0.0, "a correction's limit must be 0 or more, not {distance}");
        Self { max_correction: Some(distance), ..self }
    }

    /// Whether its corrections count in [`Corrections`](crate::Corrections). By default only those
    /// of `Transform` do, so that units are not mixed.
    pub fn measured(self, is_measured: bool) -> Self {
        Self { is_measured, ..self }
    }

    pub(super) fn correction_limit(&self) -> f32 {
        self.max_correction.unwrap_or(self.snap_distance)
    }
}
