//! A whole match between bots, and what happened in it.

use std::collections::VecDeque;

use retick::prelude::*;
use retick::{Simulation, TickInputs};
use retick_arena::{
    Arena, Config, Controls, Event, Loadout, MAX_FIGHTERS, Outcome, TICKS_PER_SECOND,
};

/// Room for the countdown and the results.
const SPARE_SECONDS: u16 = 10;

pub(crate) struct Brawl {
    pub(crate) events: Vec<Event>,
    pub(crate) outcome: Outcome,
    pub(crate) seconds: usize,
    /// How many inputs, of all seats, differ from what the other players would have guessed.
    pub(crate) surprises: usize,
}

impl Brawl {
    /// Each input takes effect `delay_ticks` late, as on a network.
    pub(crate) fn play(
        game: &Arena,
        config: Config,
        loadouts: &[Loadout],
        seed: u64,
        delay_ticks: usize,
    ) -> Self {
        let (seats, mut rng) = (loadouts.len() as u8, Rng::new(seed));
        let mut simulation = Simulation::builder(game.clone().into())
            .build_with_loadouts(Setup::new(seats, seed, config), loadouts.to_vec())
            .unwrap();
        let mut previous = vec![Controls::neutral(); seats.into()];
        let mut on_the_way = VecDeque::from(vec![previous.clone(); delay_ticks]);
        let (mut events, mut surprises, rate) = (Vec::new(), 0, usize::from(TICKS_PER_SECOND));
        for tick in 0..usize::from(config.seconds + SPARE_SECONDS) * rate {
            let chosen = Seat::all(seats).map(|seat| simulation.bot_input(seat, &mut rng));
            on_the_way.push_back(chosen.collect());
            let inputs = on_the_way.pop_front().unwrap();
            let guesses = previous.iter().map(Controls::repeat);
            surprises += guesses.zip(&inputs).filter(|(guess, input)| guess != *input).count();
            simulation.step(&TickInputs::new(inputs.iter().copied().map(Some).collect()));
            previous = inputs;
            events.extend(simulation.events(simulation.tick()));
            if let Some(outcome) = simulation.outcome() {
                return Self { events, outcome, seconds: tick / rate, surprises };
            }
        }
        panic!("seed {seed} never ended: {config:?}, {loadouts:?}");
    }

    /// The ring-outs that no rival is credited with, and that no hazard or bomb began.
    pub(crate) fn unforced_falls(&self) -> usize {
        let mut is_launched = [false; MAX_FIGHTERS as usize];
        let is_unforced = |event: &&Event| {
            match **event {
                Event::Hit { target, .. } => is_launched[target.index()] = true,
                Event::Landed(seat) | Event::Entered(seat) => is_launched[seat.index()] = false,
                _ => {}
            }
            matches!(**event, Event::KnockedOut { seat, by, ring_out: true, .. }
                if by.is_empty() && !is_launched[seat.index()])
        };
        self.events.iter().filter(is_unforced).count()
    }

    pub(crate) fn count(&self, wanted: impl Fn(&Event) -> bool) -> usize {
        self.events.iter().filter(|event| wanted(event)).count()
    }
}
