//! The games of a program, behind one interface so that a setting can pick among them.

use std::any::Any;

use retick::Game;

use super::Failure;
use super::arguments::Arguments;
use super::served::Served;
use super::settings::Settings;

pub(super) trait AnyGame: Any {
    fn name(&self) -> &'static str;
    fn set_client_command(&mut self, command: String);

    fn run(self: Box<Self>, arguments: Arguments, settings: Settings) -> Result<(), Failure>;
}

impl<G: Game> AnyGame for Served<G> {
    fn name(&self) -> &'static str {
        G::NAME
    }

    fn set_client_command(&mut self, command: String) {
        self.client_command = command;
    }

    fn run(self: Box<Self>, arguments: Arguments, settings: Settings) -> Result<(), Failure> {
        self.carry_out(arguments, settings)
    }
}

pub(super) fn names(games: &[Box<dyn AnyGame>]) -> String {
    Vec::from_iter(games.iter().map(|game| game.name())).join(" or ")
}

/// The one that the setting `game` names, or else the first.
pub(super) fn choose(
    games: Vec<Box<dyn AnyGame>>,
    settings: &Settings,
) -> Result<Box<dyn AnyGame>, String> {
    let (known, wanted) = (names(&games), settings.game.as_deref().unwrap_or(games[0].name()));
    games.into_iter().find(|game| game.name() == wanted).ok_or_else(|| {
        let origin = settings.origin_of("game").unwrap_or_default();
        format!("{origin} names the game {wanted:?}, but this program serves only {known}")
    })
}
