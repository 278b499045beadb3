use std::fmt;
use std::sync::Arc;

use rollback_ecs::{DecodeError, Tick};

use super::rerun::Rerun;
use super::{Party, Report};
use crate::{Build, Game, LoadError, TickInputs, saved};

/// Why a reported tick cannot be run here.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum ReproduceError {
    /// It is a copy without state.
    #[error(
        "this copy of the report holds no state; use the file that the relay or the client saved"
    )]
    NoState,
    /// Its state is of another game or version, or is damaged.
    #[error(transparent)]
    Load(#[from] LoadError),
    /// Its inputs do not decode.
    #[error("the report's inputs are damaged: {0}")]
    Inputs(#[from] DecodeError),
}

/// What a reported tick does in this build. It prints as a verdict.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Reproduction {
    /// The tick.
    pub tick: Tick,
    /// This build.
    pub build: Build,
    /// Its CRC of the tick.
    pub crc: u32,
    /// Whether it ends in the relay's state.
    pub agrees_with_relay: bool,
    /// Whether it ends in the client's state.
    pub agrees_with_client: bool,
    /// The first system after which it differs from the relay's own second run.
    pub leaves_relay_at: Option<String>,
    /// The same for the client.
    pub leaves_client_at: Option<String>,
}

impl Report {
    /// Runs the reported tick here, with the report's own tuning data if the game can take it.
    pub fn reproduce<G: Game>(&self, game: &Arc<G>) -> Result<Reproduction, ReproduceError> {
        if self.before.is_empty() {
            return Err(ReproduceError::NoState);
        }
        let game = saved::identity_of(&self.before)?.tune(game)?;
        let mut rerun = Rerun::new(game, &self.before, TickInputs::from_bytes(&self.inputs)?)?;
        let (crcs, simulation) = (rerun.crcs(), &rerun.simulation);
        let crc = simulation.world().contents().checksum();
        let agrees = |end: &Party| end.crc.is_some() && end.state_crc == crc;
        let leaves_at = |end: &Party| {
            let stage =
                crcs.iter().zip(&end.stage_crcs).position(|(ours, theirs)| ours != theirs)?;
            Some(simulation.systems().get(stage.checked_sub(1)?)?.name.to_owned())
                .filter(|_| !agrees(end))
        };
        Ok(Reproduction {
            tick: self.tick,
            build: Build::of(simulation),
            crc,
            agrees_with_relay: agrees(&self.relay),
            agrees_with_client: agrees(&self.client),
            leaves_relay_at: leaves_at(&self.relay),
            leaves_client_at: leaves_at(&self.client),
        })
    }
}

impl fmt::Display for Reproduction {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let verdict = match (self.agrees_with_relay, self.agrees_with_client) {
            (true, true) => "both the relay and the client",
            (true, false) => "the relay",
            (false, true) => "the client",
            (false, false) => "neither the relay nor the client",
        };
        write!(f, "this build agrees with {verdict} on tick {}: CRC {:08x}", self.tick, self.crc)?;
        for (end, system) in [("relay", &self.leaves_relay_at), ("client", &self.leaves_client_at)]
        {
            if let Some(system) = system {
                write!(f, "\n  it parts from the {end} in system {system}")?;
            }
        }
        write!(f, "\n  this build: {}", self.build)
    }
}
