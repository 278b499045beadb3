//! A short match against the relay itself, through its real socket.

use std::io::{self, Write};
use std::net::{Ipv4Addr, SocketAddr};
use std::sync::Arc;
use std::time::{Duration, Instant};

use retick::{Game, Tick};
use retick_protocol::admission::Password;
use retick_protocol::{ClientEvent, ClientOptions, Name, RoomRequest};
use retick_transport::quic::{QuicConnector, Trust};
use retick_transport::{Connector, Parker};

use super::Failure;
use super::player::Player;
use super::settings::Settings;
use crate::Relay;

const LAST_TICK: Tick = Tick(30);
const TIMEOUT: Duration = Duration::from_secs(60);

/// Leaves a live relay its ports, and a dead one its matches.
pub(super) fn settings(mut settings: Settings) -> Settings {
    let free_port = || SocketAddr::from((Ipv4Addr::LOCALHOST, 0)).into();
    settings.bind.get_or_insert_with(free_port);
    settings.web.bind = settings.web.bind.map(|_| free_port());
    (settings.resume, settings.require_token) = (false, false);
    settings
}

pub(super) fn play<G: Game>(
    relay: &Relay,
    game: Arc<G>,
    password: Option<Password>,
) -> Result<(), Failure> {
    let address = relay.local_address().expect("the program always binds an address");
    let connector = QuicConnector::new(address.into(), Trust::Only(relay.fingerprint()));
    let mut link = connector.connect().wait().map_err(Failure::relay_lost)?;
    let (parker, origin) = (Parker::new(), Instant::now());
    link.set_waker(parker.waker());

    let name = Name::new("smoke").expect("it is a name");
    let seats = (*game.seats().start()).max(1);
    let room = RoomRequest::new(name.clone()).seats(seats).bots(seats - 1).last_tick(LAST_TICK);
    let options =
        password.into_iter().fold(ClientOptions::new(name).room(room), ClientOptions::password);
    let mut player = Player::new(Duration::ZERO, game, options, 1, link);
    while origin.elapsed() < TIMEOUT {
        player.poll(origin.elapsed());
        while let Some(event) = player.predictor.poll_event() {
            match event {
                ClientEvent::Desync(desync) => return Err(Failure::desync(desync)),
                ClientEvent::Closed(reason) => return Err(Failure::relay_lost(reason)),
                ClientEvent::Finished(_) => {
                    let stats = player.predictor.stats();
                    let (ticks, crc) = (stats.checked_ticks, stats.crc);
                    let _ = writeln!(io::stdout(), "ok: {ticks} ticks checked, CRC {crc:08x}");
                    player.link.wait_finished(TIMEOUT);
                    return Ok(());
                }
                _ => {}
            }
        }
        parker.park_until(origin + player.predictor.next_deadline().unwrap_or(TIMEOUT));
    }
    Err(Failure::relay_lost(format!("the match did not end within {TIMEOUT:?}")))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::RelayOptions;
    use crate::service::tests::game::{SKEW, Tally};

    #[test]
    fn a_game_with_state_outside_its_world_fails_the_smoke_test() {
        // A thread that logs to nobody can turn a line off for the tests that read the log.
        let _ = tracing_subscriber::fmt().with_test_writer().try_init();
        let game = Tally { tick_rate: 60, on_relay: false };
        let options = RelayOptions::in_memory().bind(SocketAddr::from((Ipv4Addr::LOCALHOST, 0)));
        let relay = Relay::start(game, options).unwrap();
        SKEW.set(1);
        let Failure { exit_code, message } = play(&relay, Arc::new(game), None).unwrap_err();
        assert!(exit_code == 1 && message.starts_with("desync at tick"), "{message}");
    }
}
