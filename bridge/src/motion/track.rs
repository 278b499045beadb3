//! One interpolated component of one entity.
//!
//! What is drawn is the true value plus an offset that fades. The offset comes from corrections
//! alone, so ordinary movement never lags.

use std::time::Duration;

use bevy::prelude::*;
use retick::ecs as sim;

use super::Interpolation;
use super::corrections::Correction;
use super::span::Span;

pub(super) struct Track<B> {
    pub(super) span: Span<B>,
    /// The value without the offset.
    pub(super) truth: B,
    pub(super) offset: Option<Offset<B>>,
}

/// The difference from `right` to `wrong`. A pair of values, so that a type needs no subtraction.
pub(super) struct Offset<B> {
    right: B,
    wrong: B,
    age: Duration,
}

impl<B> Offset<B> {
    /// Close to an exponential decay, but it comes to an end, and does so gently.
    fn faded_share(&self, fade: Duration) -> f32 {
        1.0 - (1.0 - self.age.div_duration_f32(fade)).powi(3)
    }
}

impl<B: Component + Clone + PartialEq> Track<B> {
    /// The last frame should have shown `right`, and so `truth` was wrong.
    pub(super) fn correct<S: sim::Component>(
        &mut self,
        how: &Interpolation<S, B>,
        right: B,
        crosses_teleport: bool,
    ) -> Correction {
        let (distance, limit) = ((how.distance)(&self.truth, &right), how.correction_limit());
        let is_blended = !crosses_teleport && distance <= limit;
        self.offset = is_blended.then(|| {
            let drawn = match &self.offset {
                Some(it) => (how.blend)(&it.wrong, &it.right, it.faded_share(how.fade)),
                None => self.truth.clone(),
            };
            let piled = (how.distance)(&drawn, &right);
            let wrong = if piled > limit {
                (how.blend)(&drawn, &right, 1.0 - limit / piled)
            } else {
                drawn
            };
            Offset { right, wrong, age: Duration::ZERO }
        });
        Correction { distance, snapped: !is_blended }
    }

    /// What to draw, `elapsed` after the last frame.
    pub(super) fn draw<S>(&mut self, how: &Interpolation<S, B>, elapsed: Duration) -> B {
        self.offset.take_if(|offset| offset.age.saturating_add(elapsed) >= how.fade);
        let Some(offset) = &mut self.offset else { return self.truth.clone() };
        offset.age += elapsed;
        // Carrying the pair along keeps each shift short, which matters for angles that wrap.
        if offset.right != self.truth {
            offset.wrong = (how.shift)(&self.truth, &offset.right, &offset.wrong);
            offset.right = self.truth.clone();
        }
        (how.blend)(&offset.wrong, &offset.right, offset.faded_share(how.fade))
    }
}
