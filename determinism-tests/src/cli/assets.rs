//! `--assets`.

use std::fmt::Display;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use retick::Game;

use super::games::{AnyGame, Games};

type Load = Box<dyn FnOnce(PathBuf) -> Result<Box<dyn AnyGame>, String>>;

/// How each game that has assets is made from a folder.
#[derive(Default)]
pub(super) struct Loaders(Vec<(&'static str, Load)>);

impl Loaders {
    pub(super) fn add<G: Game, E: Display>(
        &mut self,
        load: impl FnOnce(PathBuf) -> Result<G, E> + 'static,
    ) {
        let load: Load = Box::new(|folder| match load(folder) {
            Ok(game) => Ok(Box::new(Arc::new(game))),
            Err(error) => Err(error.to_string()),
        });
        self.0.push((G::NAME, load));
    }

    /// Replaces the chosen game with the one in `folder`.
    pub(super) fn apply(self, folder: &Path, games: &mut Games) -> Result<(), String> {
        let game = games.chosen_mut();
        let loaded = match self.0.into_iter().rfind(|(name, _)| *name == game.name()) {
            Some((_, load)) => load(folder.to_owned()),
            None => Err(format!("{} has none", game.name())),
        };
        *game = loaded.map_err(|why| {
            format!("cannot use the assets that --assets or RETICK_ASSETS names: {why}")
        })?;
        Ok(())
    }
}
