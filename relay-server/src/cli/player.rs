//! A client whose inputs come from the game's bot.

use std::sync::Arc;
use std::time::Duration;

use retick::Game;
use retick::math::Rng;
use retick_protocol::{ClientOptions, CloseKind, CloseReason, PlayerKey, Predictor, Transmit};
use retick_transport::{CloseCode, Closed, Link, Received};

pub(crate) struct Player<G: Game> {
    pub(crate) predictor: Predictor<G>,
    pub(crate) link: Box<dyn Link>,
    rng: Rng,
}

impl<G: Game> Player<G> {
    /// `seed` decides both the bot's choices and the key, which therefore protects nothing.
    pub(crate) fn new(
        now: Duration,
        game: Arc<G>,
        options: ClientOptions,
        seed: u8,
        link: Box<dyn Link>,
    ) -> Self {
        let mut predictor = Predictor::new(game, PlayerKey::from_secret([seed; 32]), options)
            .expect("a game that a relay has set up can be set up again");
        predictor.handle_connected(now, *link.relay_fingerprint().as_bytes());
        Self { predictor, link, rng: Rng::new(seed.into()) }
    }

    pub(crate) fn poll(&mut self, now: Duration) {
        let Self { predictor, link, rng } = self;
        while !predictor.status().is_over() {
            match link.receive() {
                Ok(Some(Received::Datagram(bytes))) => predictor.handle_datagram(now, &bytes),
                Ok(Some(Received::Message(bytes))) => predictor.handle_message(now, &bytes),
                Ok(None) => break,
                Err(Closed::ByPeer { code, text }) => {
                    predictor.handle_closed(CloseReason::from_link(code.0, &text));
                }
                Err(lost) => {
                    predictor.handle_closed(CloseReason::with_detail(CloseKind::LinkLost, lost));
                }
            }
        }
        predictor.poll(now, |simulation, seat| simulation.bot_input(seat, rng));
        // If a send fails the link has ended, and the next `receive` says why.
        while let Some(transmit) = predictor.poll_transmit() {
            match transmit {
                Transmit::Datagram(bytes) => drop(link.send_datagram(&bytes)),
                Transmit::Message(bytes) => drop(link.send_message(bytes)),
                Transmit::Close(reason) => link.close(CloseCode(reason.code()), reason.text()),
            }
        }
    }
}
