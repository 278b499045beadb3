//! A client whose inputs come from the game's bot.

use std::sync::Arc;
use std::time::Duration;

use retick::Game;
use retick::math::Rng;
use retick_connection::__private::{receive, send};
use retick_protocol::{ClientOptions, PlayerKey, Predictor};
use retick_transport::Link;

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
        while !predictor.status().is_over() && receive(now, &mut **link, predictor) {}
        predictor.poll(now, |simulation, seat| simulation.bot_input(seat, rng));
        send(&mut **link, predictor);
    }
}
