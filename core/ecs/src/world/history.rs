use super::{present, present_mut};
use crate::{HistoryBytes, HistoryError, Tick, World};

impl World {
    /// The last tick that ran, or is running.
    pub fn tick(&self) -> Tick {
        self.tick
    }

    /// The furthest that the world can be rewound.
    pub fn oldest_tick(&self) -> Tick {
        self.oldest
    }

    /// Restores the world as it stood just before the `run` that left `tick`, and forgets the later
    /// ticks with their events.
    ///
    /// # Panics
    /// If called from inside `run`.
    #[track_caller]
    pub fn rollback(&mut self, tick: Tick) -> Result<(), HistoryError> {
        self.assert_idle("rollback");
        self.check_retained(tick)?;
        if tick != self.tick {
            for column in self.columns.iter_mut().map(present_mut) {
                column.table.rewind(&mut column.held, tick);
            }
            self.events.rewind(tick);
            self.tick = tick;
        }
        Ok(())
    }

    /// Makes `oldest` the oldest retained tick, and frees the memory of those before it. A tick that
    /// has left the history already just frees the buffers that wait to be reused.
    pub fn trim_history(&mut self, oldest: Tick) -> Result<(), HistoryError> {
        match self.check_retained(oldest) {
            Ok(()) => self.forget_before(oldest),
            Err(HistoryError::TooOld { .. }) => {}
            Err(error) => return Err(error),
        }
        self.columns.iter_mut().map(present_mut).for_each(|column| column.table.release_spare());
        Ok(())
    }

    /// The memory that the history of components and resources takes.
    pub fn history_bytes(&self) -> HistoryBytes {
        let mut total = HistoryBytes::default();
        self.columns.iter().map(present).for_each(|column| column.table.count_history(&mut total));
        total
    }

    pub(crate) fn check_retained(&self, asked: Tick) -> Result<(), HistoryError> {
        if asked.0.wrapping_sub(self.oldest.0) <= self.retained_ticks() {
            Ok(())
        } else if self.oldest.follows(asked) && (asked < self.oldest || self.oldest > self.tick) {
            Err(HistoryError::TooOld { asked, oldest: self.oldest })
        } else {
            Err(HistoryError::Future { asked, current: self.tick })
        }
    }

    fn retained_ticks(&self) -> u64 {
        self.tick.0.wrapping_sub(self.oldest.0)
    }

    /// Begins the next tick.
    pub(crate) fn advance(&mut self) {
        let leaves_oldest = self.tick == self.oldest;
        self.tick = self.tick.next();
        if self.retained_ticks() > u64::from(self.history_ticks) {
            self.forget_before(self.oldest.next());
        } else if leaves_oldest {
            // The set-up's writes were logged like any others, but can never be undone.
            self.forget_before(self.oldest);
        }
    }

    pub(super) fn forget_before(&mut self, oldest: Tick) {
        self.oldest = oldest;
        self.columns
            .iter_mut()
            .map(present_mut)
            .for_each(|column| column.table.forget_through(oldest));
        self.events.forget_before(oldest);
    }
}
