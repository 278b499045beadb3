//! A short match against the relay itself, through its real socket.

use std::io::{self, Write};
use std::sync::Arc;
use std::time::{Duration, Instant};

use retick::{Game, Tick};
use retick_protocol::{ClientEvent, ClientOptions, Name, RoomRequest};
use retick_transport::quic::{QuicConnector, Trust};
use retick_transport::{Connector, Parker};

use super::Failure;
use super::player::Player;
use crate::Relay;

const LAST_TICK: Tick = Tick(30);
const TIMEOUT: Duration = Duration::from_secs(60);

pub(super) fn play<G: Game>(relay: &Relay, game: Arc<G>) -> Result<(), Failure> {
    let address = relay.local_address().expect("the program always binds an address");
    let connector = QuicConnector::new(address.into(), Trust::Only(relay.fingerprint()));
    let mut link = connector.connect().wait().map_err(Failure::relay_lost)?;
    let (parker, origin) = (Parker::new(), Instant::now());
    link.set_waker(parker.waker());

    let name = Name::new("smoke").expect("it is a name");
    let seats = (*game.seats().start()).max(1);
    let room = RoomRequest::new(name.clone()).seats(seats).bots(seats - 1).last_tick(LAST_TICK);
    let mut player =
        Player::new(Duration::ZERO, game, ClientOptions::new(name).room(room), 1, link);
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
