//! The games of a program, behind one interface so that a file's header can pick among them.

use std::path::Path;
use std::process::ExitCode;
use std::sync::Arc;

use retick::desync::{Report, Reproduction};
use retick::ecs::Contents;
use retick::replay::{Replay, Verification};
use retick::{Game, Tick};

use super::console::Console;
use super::{GameCommand, record, synctest};
use crate::wording::one_line;
use crate::{FileError, files};

pub(super) trait AnyGame {
    fn name(&self) -> &'static str;

    fn run(self: Box<Self>, command: GameCommand, console: &Console) -> ExitCode;

    fn verify(
        &self,
        path: &Path,
        replay: &Replay,
        reached: &mut dyn FnMut(Tick),
    ) -> Result<Verification, FileError>;

    fn simulate(&self, path: &Path, replay: &Replay, tick: Tick) -> Result<Contents, FileError>;

    fn reproduce(&self, path: &Path, report: &Report) -> Result<Reproduction, FileError>;
}

impl<G: Game> AnyGame for Arc<G> {
    fn name(&self) -> &'static str {
        G::NAME
    }

    fn run(self: Box<Self>, command: GameCommand, console: &Console) -> ExitCode {
        let game = Arc::into_inner(*self).expect("nothing has run the game yet");
        match command {
            #[cfg(feature = "net")]
            GameCommand::Play(flags) => super::play::run(game, &flags, console),
            #[cfg(feature = "net")]
            GameCommand::Across(args) => crate::across::run(game, &args, console),
            #[cfg(feature = "net")]
            GameCommand::Load(flags) => crate::load::run(game, &flags, console),
            #[cfg(feature = "sim")]
            GameCommand::Sim(args) => crate::sim::run(game, &args, console),
            GameCommand::Synctest(flags) => synctest::run(game, &flags, console),
            GameCommand::Record(flags) => record::run(game, &flags, console),
        }
    }

    fn verify(
        &self,
        path: &Path,
        replay: &Replay,
        reached: &mut dyn FnMut(Tick),
    ) -> Result<Verification, FileError> {
        files::verify_opened(self, path, replay, reached)
    }

    fn simulate(&self, path: &Path, replay: &Replay, tick: Tick) -> Result<Contents, FileError> {
        files::simulate(self, path, replay, tick)
    }

    fn reproduce(&self, path: &Path, report: &Report) -> Result<Reproduction, FileError> {
        files::reproduce(self, path, report)
    }
}

pub(super) struct Games {
    /// The default one first.
    pub(super) all: Vec<Box<dyn AnyGame>>,
    /// What `--game` said, which is the name of one of them.
    pub(super) chosen: Option<String>,
}

impl Games {
    pub(super) fn into_chosen(mut self) -> Box<dyn AnyGame> {
        self.all.swap_remove(self.chosen_place())
    }

    pub(super) fn chosen_mut(&mut self) -> &mut Box<dyn AnyGame> {
        let place = self.chosen_place();
        &mut self.all[place]
    }

    fn chosen_place(&self) -> usize {
        let is_chosen = |name| self.chosen.as_ref().is_none_or(|chosen| chosen == name);
        let found = self.all.iter().position(|game| is_chosen(game.name()));
        found.expect("the parser admits only these names")
    }

    /// The game that a file names, unless `--game` chose one.
    pub(super) fn for_file(&self, path: &Path, named: &str) -> Result<&dyn AnyGame, FileError> {
        let wanted = self.chosen.as_deref().unwrap_or(named);
        let found = self.all.iter().find(|game| game.name() == wanted);
        found.map(Box::as_ref).ok_or_else(|| {
            let names = Vec::from_iter(self.all.iter().map(|game| game.name())).join(", ");
            let named = one_line(named);
            let why = format!("it is of the game `{named}`, and this program has only {names}");
            FileError::unsuitable(path, format!("{why}; use that game's own harness"))
        })
    }
}
