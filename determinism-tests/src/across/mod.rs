//! Whether several machines agree, by playing one match on a relay.

mod command;
pub(crate) mod headless;
mod plan;
mod summary;
mod wording;

use std::fmt;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use retick::Game;
use retick_connection::{Address, ClientOptions, Connection, DataDir, Error, Name, guest};

pub(crate) use self::command::{Args, run};
use self::plan::Plan;
pub use self::summary::{AcrossSummary, MachineResult, MachineVerdict};

/// Plays one bot match with other machines that run the same check, and compares them all.
///
/// ```no_run
/// # fn with(my_game: impl retick::Game) {
/// retick_check::Across::new(my_game, "relay.example", 3).assert();
/// # }
/// ```
///
/// The first machine to arrive sets the ticks and the seed.
#[must_use = "nothing happens until `run` or `assert`"]
pub struct Across<G> {
    game: G,
    server: String,
    data_dir: Option<DataDir>,
    plan: Plan,
}

impl<G: Game> Across<G> {
    /// One of `machines`, which meet on the relay at the address `server` for 600 ticks.
    pub fn new(game: G, server: impl ToString, machines: u8) -> Self {
        Self { game, server: server.to_string(), data_dir: None, plan: Plan::new(machines) }
    }

    /// How long the match is.
    pub fn ticks(mut self, ticks: u64) -> Self {
        self.plan.ticks = ticks;
        self
    }

    /// The seed of the match and of the bot. The default is 0.
    pub fn seed(mut self, seed: u64) -> Self {
        self.plan.seed = seed;
        self
    }

    /// How long to wait for the others to arrive. The default is 5 minutes.
    pub fn timeout(mut self, timeout: Duration) -> Self {
        self.plan.timeout = timeout;
        self
    }

    /// The room to meet in, so that several checks can share a relay.
    pub fn room(mut self, room: Name) -> Self {
        self.plan.room = room;
        self
    }

    /// This machine's name in the table. The default is its host name.
    pub fn name(mut self, name: Name) -> Self {
        self.plan.label = Some(name);
        self
    }

    /// The folder for the relay's pinned key and for reports. The default is the usual one.
    pub fn data_dir(mut self, folder: impl Into<PathBuf>) -> Self {
        self.data_dir = Some(DataDir::new(folder));
        self
    }

    /// Plays the match. It fails only if this machine could not take part.
    pub fn run(self) -> Result<AcrossSummary, Error> {
        let Self { game, server, data_dir, plan } = self;
        plan.check(&game)?;
        let address = server.parse::<Address>().map_err(|error| Error::Usage(error.to_string()))?;
        let (data_dir, (name, key)) = (data_dir.map_or_else(DataDir::of::<G>, Ok)?, guest()?);
        let options = plan.options(&game, ClientOptions::new(name));
        let connection =
            Connection::new(Arc::new(game), data_dir.connector(address), key, options)?;
        plan.attend(connection.with_data_dir(data_dir), |_, _| true)
    }

    /// [`run`](Self::run) for a test.
    ///
    /// # Panics
    /// With the table and the reports, unless all agree.
    #[track_caller]
    pub fn assert(self) -> AcrossSummary {
        match self.run() {
            Ok(agreement) if agreement.all_agree() => agreement,
            Ok(agreement) => panic!("\n{agreement}"),
            Err(error) => panic!("{error}"),
        }
    }
}

impl<G> fmt::Debug for Across<G> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Across").field("server", &self.server).finish_non_exhaustive()
    }
}
