//! One local player's inputs, as ggrs asks for them.

use ggrs::Frame;
use retick::Game;
use retick_connection::__private::Controls as Source;

use crate::WireInput;
use crate::options::{Player, PlayerKind};

pub(crate) struct Controls<G: Game> {
    pub(crate) source: Source<G>,
    /// ggrs asks again on each stalled call, but keeps only its first answer for a frame.
    pub(crate) given: Option<(Frame, WireInput<G::Input>)>,
}

impl<G: Game> Controls<G> {
    pub(crate) fn new(player: &Player<G>) -> Self {
        let source = match player.0 {
            PlayerKind::Person(_) => Source::player(),
            PlayerKind::Bot { seed } => Source::bot(seed),
        };
        Self { source, given: None }
    }
}
