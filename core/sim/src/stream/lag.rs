//! Lag compensation: a shot is tested against where its target was drawn.

use retick_math::Fixed;
use rollback_ecs::{State, Tick};

const PARTS_PER_TICK: u16 = 16;

/// How far the picture at which a player aimed was behind the tick of the input. Put it in the
/// input, and name it in [`Input::view_delay`](crate::Input::view_delay).
#[derive(State, Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ViewDelay {
    sixteenths: u16,
}

impl ViewDelay {
    /// The player saw the input's own tick.
    pub const ZERO: Self = Self::from_sixteenths(0);

    /// Whole ticks, up to 4,095.
    pub const fn from_ticks(ticks: u16) -> Self {
        Self::from_sixteenths(ticks.saturating_mul(PARTS_PER_TICK))
    }

    /// Sixteenths of a tick.
    pub const fn from_sixteenths(sixteenths: u16) -> Self {
        Self { sixteenths }
    }

    /// In sixteenths of a tick.
    pub const fn sixteenths(self) -> u16 {
        self.sixteenths
    }

    /// For an input of tick `input`, given while the picture was `fraction` of the way from tick
    /// `drawn` to the next.
    pub fn between(drawn: Tick, fraction: f32, input: Tick) -> Self {
        let ticks = input.saturating_since(drawn) as f32 - fraction;
        Self::from_sixteenths((ticks * f32::from(PARTS_PER_TICK)).round() as u16)
    }
}

/// A value in each of the last `TICKS` ticks, such as a hitbox. As a field of a component it is part
/// of the state, so a hit test against the past gives one result in every run and replay.
#[derive(State, Clone, Debug, PartialEq, Eq)]
pub struct Trail<T, const TICKS: usize> {
    newest: Tick,
    /// A tick's value is at its remainder.
    values: [T; TICKS],
}

impl<T: Clone, const TICKS: usize> Trail<T, TICKS> {
    const LENGTH: u64 = {
        assert!(TICKS > 0, "a trail holds at least one tick");
        TICKS as u64
    };

    /// One that has had `value` for as long as it remembers. Make a new one after a teleport.
    pub fn new(tick: Tick, value: T) -> Self {
        Self { newest: tick, values: std::array::from_fn(|_| value.clone()) }
    }

    /// Notes the value at the end of `tick`. Ticks that were left out keep the value before them,
    /// so what stands still need not be recorded. An earlier tick than the newest is ignored.
    pub fn record(&mut self, tick: Tick, value: T) {
        let Some(gap) = tick.0.checked_sub(self.newest.0) else { return };
        let last = self.get(self.newest).clone();
        for skipped in 1..gap.min(Self::LENGTH) {
            self.values[Self::place(tick - skipped)] = last.clone();
        }
        (self.newest, self.values[Self::place(tick)]) = (tick, value);
    }

    /// The values on either side of the moment `delay` before `now`, and how far that moment is from
    /// the first to the second. Beyond what it holds, it gives the oldest or the newest.
    pub fn at(&self, now: Tick, delay: ViewDelay) -> (T, T, Fixed) {
        let whole = delay.sixteenths.div_ceil(PARTS_PER_TICK);
        let parts = i32::from(whole) * i32::from(PARTS_PER_TICK) - i32::from(delay.sixteenths);
        let before = |ticks: u64| self.get(Tick(now.0.saturating_sub(ticks))).clone();
        let (earlier, later) = (u64::from(whole), u64::from(whole.saturating_sub(1)));
        (before(earlier), before(later), Fixed::ratio(parts, PARTS_PER_TICK.into()))
    }

    fn get(&self, tick: Tick) -> &T {
        let age = self.newest.saturating_since(tick).min(Self::LENGTH - 1);
        &self.values[Self::place(self.newest - age)]
    }

    fn place(tick: Tick) -> usize {
        (tick.0 % Self::LENGTH) as usize
    }
}
