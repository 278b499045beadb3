//! Times between ticks.

use retick::Tick;

/// Far beyond any history. It keeps a setting of `Duration::MAX` from wrapping round.
const MAX_SHIFT_TICKS: f32 = 1e6;

/// The picture at `fraction` of the way from the tick before `tick` to `tick`. A fraction above 1
/// is extrapolated.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Moment {
    pub(super) tick: Tick,
    pub(super) fraction: f32,
}

/// Negative if `later` is earlier. Right across the wrap.
pub(super) fn ticks_between(earlier: Tick, later: Tick) -> i64 {
    later.0.wrapping_sub(earlier.0).cast_signed()
}

impl Moment {
    pub(super) fn end_of(tick: Tick) -> Self {
        Self { tick, fraction: 1.0 }
    }

    /// In ticks.
    pub(super) fn since(self, earlier: Self) -> f32 {
        ticks_between(earlier.tick, self.tick) as f32 + (self.fraction - earlier.fraction)
    }

    pub(super) fn plus(self, ticks: f32) -> Self {
        let fraction = self.fraction + ticks.clamp(-MAX_SHIFT_TICKS, MAX_SHIFT_TICKS);
        let whole = fraction.ceil() - 1.0;
        let tick = Tick(self.tick.0.wrapping_add_signed(whole as i64));
        Self { tick, fraction: fraction - whole }
    }

    pub(super) fn at_most(self, other: Self) -> Self {
        if self.since(other) < 0.0 { self } else { other }
    }

    pub(super) fn at_least(self, other: Self) -> Self {
        if self.since(other) > 0.0 { self } else { other }
    }

    /// The same time, drawn from ticks up to `last` alone.
    pub(super) fn using(self, last: Tick) -> Self {
        let moment = if self.fraction > 1.0 { self.plus(0.0) } else { self };
        match ticks_between(last, moment.tick) {
            ..=0 => moment,
            beyond => Self { tick: last, fraction: moment.fraction + beyond as f32 },
        }
    }
}
