//! Recording the match, and killing the relay in the middle of it.

use retick::replay::RecorderOptions;
use retick::{Game, Tick};

use super::{Direction, NotResumed, Rig};
use crate::{CloseKind, CloseReason, Transmit};

impl<G: Game> Rig<G> {
    /// Makes the relay record the rooms that it creates from now on, so that it can resume them.
    pub fn record(&mut self, options: RecorderOptions) {
        self.relay.recording = Some(options);
    }

    /// The latest room's replay file, as far as it is written.
    pub fn replay(&self) -> &[u8] {
        &self.relay.disk.replay
    }

    /// Stops the relay's process without a word. It loses the ticks that its room had not handed
    /// over, and hears nothing until it is [restarted](Self::restart_relay).
    pub fn kill_relay(&mut self) {
        self.relay.kill();
    }

    /// As [`kill_relay`](Self::kill_relay), in the middle of the last write to the replay. Of that,
    /// `kept_bytes` modulo its length are left. Returns false if nothing is torn, because this
    /// process has written no more than the header.
    pub fn kill_relay_in_a_write(&mut self, kept_bytes: usize) -> bool {
        self.relay.kill();
        self.relay.disk.tear(kept_bytes)
    }

    /// Starts the relay again, and returns the tick from which it resumes its match. Either way it
    /// resets every earlier link, and each client must then [`reconnect`](Self::reconnect).
    pub fn restart_relay(&mut self) -> Result<Tick, NotResumed> {
        for client in self.clients.iter_mut().filter(|it| !it.predictor.status().is_over()) {
            let reset = Transmit::Close(CloseReason::new(CloseKind::LinkLost));
            client.pipes[Direction::Down as usize].send(self.now, reset);
        }
        self.relay.restart(self.now)
    }

    #[cfg(test)]
    pub(crate) fn drain_room(&mut self) {
        self.relay.room.iter_mut().for_each(|room| room.drain(self.now));
    }

    /// Closes the room as a relay that shuts down does, which makes its replay whole.
    pub fn close_room(&mut self) {
        self.relay.close_room(self.now, &CloseReason::new(CloseKind::ShuttingDown));
        self.deliver();
    }
}
