//! What the program does with the game that was chosen.

use std::io::{self, Write};
use std::path::PathBuf;
use std::sync::Arc;

use retick::Game;
use retick_connection::DataDir;
use retick_protocol::PROTOCOL_VERSION;
use tracing::{info, warn};

use super::agones::{Agones, Sidecar};
use super::arguments::{Arguments, Task};
use super::invitation::{self, Invitation};
use super::settings::Settings;
use super::signals::Signals;
use super::{Failure, lifecycle, monitor, signalling, smoke, token};
use crate::Relay;

/// One of a program's games.
pub(super) struct Served<G> {
    pub(super) game: Arc<G>,
    pub(super) client_command: String,
    pub(super) load_assets: Option<LoadAssets<G>>,
}

type LoadAssets<G> = Box<dyn FnOnce(PathBuf) -> Result<G, String>>;

impl<G: Game> Served<G> {
    pub(super) fn carry_out(
        mut self,
        arguments: Arguments,
        mut settings: Settings,
    ) -> Result<(), Failure> {
        if matches!(arguments.task, None | Some(Task::Settings)) {
            settings.settle_password().map_err(Failure::usage)?;
            settings.signal_limits.check().map_err(Failure::usage)?;
            settings.warnings.extend(settings.web.settle().map_err(Failure::usage)?);
            self.take_assets(&settings).map_err(Failure::usage)?;
        }
        for warning in &settings.warnings {
            warn!("{warning}");
        }
        match arguments.task {
            Some(Task::Token(flags)) => {
                let public = settings.public_address();
                if public.is_none() && settings.public_addr.is_some() {
                    return Err(Failure::usage(
                        "--public-addr needs a port, since --bind has none",
                    ));
                }
                let folder = Self::data_dir(&settings).map_err(Failure::usage)?;
                token::run(&flags, &folder, public.as_ref()).map_err(Failure::usage)
            }
            Some(Task::Settings) => {
                let options = settings.options();
                options.check(&*self.game).map_err(Failure::usage)?;
                options.check_web_files::<G>().map_err(Failure::usage)?;
                write!(io::stdout(), "{settings}").map_err(Failure::usage)
            }
            Some(Task::Health) => block_on(check_health(&settings)),
            None if arguments.smoke => {
                let settings = smoke::settings(settings);
                smoke::play(&self.start(&settings)?, self.game.clone(), settings.password)
            }
            None => block_on(self.serve(&settings)),
        }
    }

    fn data_dir(settings: &Settings) -> Result<DataDir, retick_connection::Error> {
        settings.data_dir.as_ref().map_or_else(DataDir::of::<G>, |path| Ok(DataDir::new(path)))
    }

    fn take_assets(&mut self, settings: &Settings) -> Result<(), String> {
        let Some(folder) = &settings.assets else { return Ok(()) };
        let origin = settings.origin_of("assets").unwrap_or_default();
        let refused = |why| format!("cannot use the assets that {origin} names: {why}");
        let load =
            self.load_assets.take().ok_or_else(|| refused(format!("{} has none", G::NAME)))?;
        self.game = Arc::new(load(folder.clone()).map_err(refused)?);
        info!("the assets come from {}; players need the same ones", folder.display());
        Ok(())
    }

    async fn serve(self, settings: &Settings) -> Result<(), Failure> {
        // Before the first line, since whoever reads that may send a signal at once.
        let signals = Signals::catch()
            .map_err(|error| Failure::relay_lost(format!("cannot catch signals: {error}")))?;
        // What can be refused comes before the relay, which takes over saved matches as it starts.
        let sidecar = settings.agones.then(Sidecar::from_environment);
        let sidecar = sidecar.transpose().map_err(Failure::usage)?;
        let monitor = match &settings.metrics {
            Some(address) => Some(monitor::bind(address).await.map_err(Failure::usage)?),
            None => None,
        };
        let signal_port = match &settings.signal {
            Some(address) => Some(signalling::Port::bind(address).map_err(Failure::usage)?),
            None => None,
        };
        let relay = self.start(settings)?;
        let signalling = signal_port.map(|port| port.serve(settings, &self.client_command));
        // Under Agones, players do not use the bound port.
        let port = relay.local_address().filter(|_| !settings.agones).map_or(0, |own| own.port());
        let public = settings.public_addr.as_ref().and_then(|public| public.or_port(port));
        if let Ok(folder) = Self::data_dir(settings) {
            token::remember_public_addr(&folder, public.as_ref());
        }
        if let Some((listener, address)) = monitor {
            info!("metrics at http://{address}/metrics");
            tokio::spawn(monitor::serve(listener, relay.handle(), signalling.clone()));
        }
        if let Some(origin) = settings.password_origin() {
            info!("the relay's password comes from {origin}");
        }
        let invitation = Invitation::new(self.client_command, &relay, settings);
        match &public {
            Some(address) => invitation.log(address),
            // A pod's own addresses reach no player. The sidecar knows one that does.
            None if settings.agones => {}
            None => relay.join_addresses().into_iter().for_each(|own| invitation.log(&own.into())),
        }
        invitation::log_for_browsers(&relay, public.as_ref(), settings);
        let agones = sidecar.map(|sidecar| Agones::start(sidecar, &relay, settings, invitation));

        let served = lifecycle::run(relay, signalling.as_deref(), signals, settings.grace_period);
        served.await.map_err(Failure::relay_lost)?;
        if let Some(agones) = agones {
            agones.shut_down().await;
        }
        info!("stopped");
        Ok(())
    }

    fn start(&self, settings: &Settings) -> Result<Relay, Failure> {
        let seats = settings.max_players.min(*self.game.seats().end());
        let relay = Relay::start_shared(self.game.clone(), settings.options());
        let relay = relay.map_err(Failure::usage)?;
        if let Some(address) = relay.local_address() {
            // A closed stdout is no reason to stop serving.
            let _ = writeln!(io::stdout(), "listening on {address}");
        }
        if let Some(address) = relay.web_address() {
            let _ = writeln!(io::stdout(), "web on {address}");
        }
        info!("key fingerprint: {}", relay.fingerprint());
        let (rules, protocol, rate) = (G::RULES_VERSION, PROTOCOL_VERSION, self.game.tick_rate());
        info!(rules, protocol, "serving {} at {rate} Hz, to rooms of up to {seats} seats", G::NAME);
        if settings.stream_only {
            info!("every room is stream-only");
        }
        Ok(relay)
    }
}

async fn check_health(settings: &Settings) -> Result<(), Failure> {
    let missing = || Failure::usage("`health` needs the --metrics that the relay was started with");
    let address = settings.metrics.as_ref().ok_or_else(missing)?;
    monitor::probe(address).await.map_err(Failure::relay_lost)?;
    let _ = writeln!(io::stdout(), "healthy");
    Ok(())
}

/// Signals and HTTP share the main thread, away from the rooms and their packets.
fn block_on(task: impl Future<Output = Result<(), Failure>>) -> Result<(), Failure> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build();
    runtime.map_err(Failure::relay_lost)?.block_on(task)
}
