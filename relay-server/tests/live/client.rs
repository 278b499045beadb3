//! Arena players, each on its own thread.

use std::net::SocketAddr;
use std::sync::{Arc, mpsc};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use retick_arena::Arena;
use retick_protocol::{ClientOptions, ClientStats, CloseReason, RoomRequest, Status};
use retick_transport::quic::{QuicConnector, Trust};
use retick_transport::{Connector, Parker};

use crate::player::Player;

pub(crate) const PATIENCE: Duration = Duration::from_secs(60);

pub(crate) fn over_udp(address: SocketAddr) -> QuicConnector {
    QuicConnector::new(address.into(), Trust::AnyKey)
}

pub(crate) struct Client(JoinHandle<(Status, ClientStats)>);

impl Client {
    /// Returns once the player has been admitted or refused.
    pub(crate) fn join(connector: &dyn Connector, name: &str, room: RoomRequest) -> Self {
        Self::join_with(Arena::default(), connector, name, room)
    }

    pub(crate) fn join_with(
        game: Arena,
        connector: &dyn Connector,
        name: &str,
        room: RoomRequest,
    ) -> Self {
        let (parker, origin) = (Parker::new(), Instant::now());
        let mut link = connector.connect().wait().unwrap();
        link.set_waker(parker.waker());
        let options = ClientOptions::new(name.parse().unwrap()).room(room);
        let (game, seed) = (Arc::new(game), name.as_bytes()[0]);
        let (answered, answer) = mpsc::channel();
        let thread = thread::spawn(move || {
            let mut player = Player::new(origin.elapsed(), game, options, seed, link);
            loop {
                assert!(origin.elapsed() < PATIENCE, "{:?}", player.predictor.status());
                player.poll(origin.elapsed());
                let (status, stats) = (player.predictor.status(), player.predictor.stats());
                if *status != Status::Connecting {
                    let _ = answered.send(());
                }
                if status.is_over() {
                    return (status.clone(), stats);
                }
                parker.park_until(origin + player.predictor.next_deadline().unwrap());
            }
        });
        answer.recv().unwrap();
        Self(thread)
    }

    /// Waits for the match's last tick, and demands that there was no desync.
    pub(crate) fn finished(self) -> ClientStats {
        let (status, stats) = self.0.join().unwrap();
        assert!(matches!(status, Status::Finished(_)), "{status:?}");
        assert!(stats.desyncs == 0 && stats.checked_ticks > 0, "{stats:?}");
        stats
    }

    pub(crate) fn closed(self) -> CloseReason {
        match self.0.join().unwrap().0 {
            Status::Closed(reason) => reason,
            status => panic!("not closed: {status:?}"),
        }
    }
}
