//! A relay with a disk, on links without delay. The tests hold its room, as a room's owner does.

use retick::Identity;
use retick::replay::{RecorderOptions, Replay};

use super::*;
use crate::{ConnectionId, Handshake, HandshakeStep, ResumeError, Room, SavedState};

const STEP: Duration = Duration::from_millis(4);

pub(super) struct Host<G: Game> {
    game: Arc<G>,
    pub(super) now: Duration,
    pub(super) room: Option<Room<G>>,
    pub(super) clients: Vec<Guest<G>>,
    pub(super) file: Vec<u8>,
    pub(super) saved: Option<Vec<u8>>,
    /// Counts links and rooms.
    serial: u8,
}

pub(super) struct Guest<G: Game> {
    pub(super) predictor: Predictor<G>,
    pub(super) loaded: Vec<SnapshotCause>,
    link: Option<ConnectionId>,
    handshake: Option<Handshake>,
    rng: Rng,
}

impl<G: Game> Host<G> {
    pub(super) fn new(game: G, clients: impl IntoIterator<Item = ClientOptions>) -> Self {
        let game = Arc::new(game);
        let guest = |(seed, options): (u64, ClientOptions)| Guest {
            predictor: Predictor::new(game.clone(), Rig::<G>::key_of(options.name()), options)
                .unwrap(),
            loaded: Vec::new(),
            link: None,
            handshake: None,
            rng: Rng::new(seed),
        };
        let clients = (0..).zip(clients).map(guest).collect();
        let mut host = Self {
            game,
            now: Duration::ZERO,
            room: None,
            clients,
            file: Vec::new(),
            saved: None,
            serial: 0,
        };
        host.connect_all();
        host
    }

    pub(super) fn room(&mut self) -> &mut Room<G> {
        self.room.as_mut().unwrap()
    }

    pub(super) fn closed(&self) -> u64 {
        self.room.as_ref().map_or(0, |room| room.simulation().tick().0)
    }

    pub(super) fn connect(&mut self, index: usize) {
        self.serial += 1;
        let (guest, identity) =
            (&mut self.clients[index], Arc::new(Identity::of(&self.game).unwrap()));
        guest.link = Some(ConnectionId(self.serial.into()));
        guest.handshake = Some(Handshake::new(self.now, identity, [0; 32], [self.serial; 32]));
        guest.predictor.handle_connected(self.now, [0; 32]);
    }

    pub(super) fn connect_all(&mut self) {
        (0..self.clients.len()).for_each(|index| self.connect(index));
    }

    pub(super) fn cut(&mut self, index: usize) {
        self.clients[index].link = None;
        self.clients[index].predictor.handle_closed(CloseReason::new(CloseKind::LinkLost));
    }

    /// Kills the relay and starts it again. Nobody is connected afterwards.
    pub(super) fn restart(&mut self) -> Result<(), ResumeError> {
        (0..self.clients.len()).for_each(|index| self.cut(index));
        self.serial += 1;
        let (replay, options) = (Replay::from_bytes(&self.file).unwrap(), options(self.serial));
        self.file.truncate(replay.whole_bytes());
        let saved = self.saved.as_ref().unwrap();
        self.room = Some(Room::resume(self.game.clone(), self.now, saved, &replay, options)?);
        Ok(())
    }

    #[track_caller]
    pub(super) fn run_until(&mut self, condition: impl Fn(&Self) -> bool) {
        let deadline = self.now + PATIENCE / 5;
        while !condition(self) {
            assert!(self.now < deadline, "stuck at tick {}", self.closed());
            self.step();
        }
    }

    pub(super) fn run_for(&mut self, duration: Duration) {
        let end = self.now + duration;
        self.run_until(|host| host.now >= end);
    }

    /// Demands that all clients, the room and the whole replay end on one CRC, and returns it.
    #[track_caller]
    pub(super) fn finish(&mut self) -> u32 {
        self.run_until(|host| host.clients.iter().all(|guest| guest.predictor.status().is_over()));
        let verified = Replay::from_bytes(&self.file).unwrap().verify(&self.game, |_| {}).unwrap();
        let (tick, crc) = (Tick(self.closed()), self.room().simulation().checksum());
        assert_eq!((verified.ticks, verified.crc, verified.truncated), (tick.0, crc, false));
        assert_eq!((verified.first_mismatch, &self.saved), (None, &None));
        for Guest { predictor, .. } in &self.clients {
            assert_eq!(*predictor.status(), Status::Finished(crate::Checkpoint { tick, crc }));
            assert_eq!(
                (predictor.simulation().unwrap().tick(), predictor.stats().desyncs),
                (tick, 0)
            );
        }
        crc
    }

    fn step(&mut self) {
        self.now += STEP;
        (0..self.clients.len()).for_each(|index| self.run_client(index));
        let Some(room) = &mut self.room else { return };
        room.poll(self.now);
        while let Some((link, transmit)) = room.poll_transmit() {
            let Some(guest) = self.clients.iter_mut().find(|guest| guest.link == Some(link)) else {
                continue;
            };
            match transmit {
                Transmit::Datagram(bytes) => guest.predictor.handle_datagram(self.now, &bytes),
                Transmit::Message(bytes) => guest.predictor.handle_message(self.now, &bytes),
                Transmit::Close(reason) => guest.predictor.handle_closed(reason),
            }
        }
        self.file.extend(room.poll_replay().unwrap_or_default());
        match room.poll_saved_state() {
            Some(SavedState::Keep(bytes)) => self.saved = Some(bytes),
            Some(SavedState::Discard) => self.saved = None,
            None => {}
        }
    }

    fn run_client(&mut self, index: usize) {
        let now = self.now;
        let Guest { predictor, loaded, link, handshake, rng } = &mut self.clients[index];
        predictor.poll(now, |simulation, seat| simulation.bot_input(seat, rng));
        while let Some(event) = predictor.poll_event() {
            if let ClientEvent::SnapshotLoaded { cause, .. } = event {
                loaded.push(cause);
            }
        }
        while let Some((link, transmit)) = link.zip(predictor.poll_transmit()) {
            match (handshake.as_mut(), self.room.as_mut(), transmit) {
                (Some(shaking), _, Transmit::Message(bytes)) => {
                    match shaking.handle_message(&bytes).unwrap() {
                        HandshakeStep::Reply(reply) => predictor.handle_message(now, &reply),
                        HandshakeStep::Done(applicant) => {
                            *handshake = None;
                            let room = self.room.get_or_insert_with(|| {
                                Room::new(self.game.clone(), &applicant, options(0)).unwrap()
                            });
                            room.join(now, link, applicant)
                                .unwrap_or_else(|reason| predictor.handle_closed(reason));
                        }
                        HandshakeStep::Enquiry => unreachable!("a predictor says hello"),
                    }
                }
                (None, Some(room), Transmit::Datagram(bytes)) => {
                    room.handle_datagram(now, link, &bytes)
                }
                (None, Some(room), Transmit::Message(bytes)) => {
                    room.handle_message(now, link, &bytes)
                }
                _ => {}
            }
        }
    }
}

fn options(entropy: u8) -> RoomOptions {
    RoomOptions::new([entropy; 16]).record(RecorderOptions::default().keyframe_interval(100))
}
