//! Making the ggrs session, and reading what it reports.

use std::fmt;
use std::time::Duration;

use ggrs::{DesyncDetection, GgrsEvent, P2PSession, PlayerType, SessionBuilder, SpectatorSession};
use retick::{Game, Tick};

use super::Play;
use crate::link::{Links, Socket};
use crate::{Error, GgrsConfig, PeerOptions};

const CHECKSUM_INTERVAL_TICKS: u32 = 30;
/// ggrs's own time-out must not fire: the peers agree among themselves on who is gone.
const NEVER: Duration = Duration::from_secs(365 * 24 * 60 * 60);
const MAX_SPECTATOR_LAG_TICKS: usize = 6;
const SPECTATOR_CATCH_UP_TICKS: usize = 4;

/// The ggrs session of a match. A player's handle is its seat's number.
#[expect(clippy::large_enum_variant, reason = "there is one for a match, and it is moved once")]
pub enum GgrsSession<G: Game> {
    /// For a peer with players.
    Players(P2PSession<GgrsConfig<G>>),
    /// For a spectator.
    Spectator(SpectatorSession<GgrsConfig<G>>),
}

impl<G: Game> Play<G> {
    pub(crate) fn session(
        &self,
        options: &PeerOptions<G>,
        socket: Socket,
    ) -> Result<GgrsSession<G>, Error> {
        let seats = usize::from(self.terms.setup.seats);
        let mut builder = SessionBuilder::new()
            .with_num_players(seats)?
            .with_fps(self.stepper.simulation().identity().tick_rate() as usize)?
            .with_input_delay(options.input_delay as usize)
            .with_max_prediction_window(options.prediction_limit as usize)
            .with_desync_detection_mode(DesyncDetection::On { interval: CHECKSUM_INTERVAL_TICKS })
            .with_disconnect_timeout(NEVER)
            .with_max_frames_behind(MAX_SPECTATOR_LAG_TICKS)?
            .with_catchup_speed(SPECTATOR_CATCH_UP_TICKS)?;
        if !self.plays() {
            let host = self.partners[0].peer;
            return Ok(GgrsSession::Spectator(builder.start_spectator_session(host, socket)));
        }
        for member in &self.terms.members {
            for seat in &member.seats {
                let kind = member.peer.map_or(PlayerType::Local, PlayerType::Remote);
                builder = builder.add_player(kind, seat.index())?;
            }
        }
        for (handle, spectator) in (seats..).zip(self.partners.iter().filter(|it| !it.is_player)) {
            builder = builder.add_player(PlayerType::Spectator(spectator.peer), handle)?;
        }
        Ok(GgrsSession::Players(builder.start_p2p_session(socket)?))
    }

    /// The handles of the other players that are still there.
    pub(crate) fn remote_handles(&self) -> impl Iterator<Item = usize> {
        let members = self.partners.iter().filter(|it| !it.is_gone).map(|it| it.place);
        members.filter_map(|place| Some(self.terms.members[place].seats.first()?.index()))
    }

    pub(crate) fn handle_ggrs(
        &mut self,
        event: &GgrsEvent<GgrsConfig<G>>,
        links: &mut Links,
    ) -> Result<(), Error> {
        let (GgrsEvent::Synchronized { addr }
        | GgrsEvent::Disconnected { addr }
        | GgrsEvent::DesyncDetected { addr, .. }) = event
        else {
            return Ok(());
        };
        let Some(index) = self.partners.iter().position(|it| it.peer == *addr) else {
            return Ok(());
        };
        let partner = &mut self.partners[index];
        match event {
            GgrsEvent::DesyncDetected { frame, .. } => {
                partner.comparison.ggrs_differs_at.get_or_insert(Tick(*frame as u64));
            }
            // ggrs gives up a peer that is 128 frames behind, which only a spectator can be.
            GgrsEvent::Disconnected { .. } if partner.is_player => {
                return Err(self.broke(index, "no longer acknowledges inputs"));
            }
            GgrsEvent::Disconnected { .. } => self.give_up(index, links),
            _ => partner.is_synchronized = true,
        }
        Ok(())
    }
}

impl<G: Game> fmt::Debug for GgrsSession<G> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("GgrsSession")
            .field("is_spectator", &matches!(self, Self::Spectator(_)))
            .finish_non_exhaustive()
    }
}
