//! One eventful match, and everything that three of its clients are sent.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use retick::desync::{Evidence, Inquiry, Side};
use retick::ecs::State;
use retick::replay::RecorderOptions;
use retick::{Setup, TickInputs};

use super::vault::{Move, Vault};
use super::*;
use crate::Mode;
use crate::wire::{self, ClientMessage, Envelope, Mismatch, RelayMessage};

const SEATS: u8 = 5;
const LAST_TICK: u64 = 660;
const BEAT: Duration = Duration::from_millis(100);

thread_local! {
    /// The stopwatch's reading, and how far each reading moves it on.
    static STOPWATCH: Cell<(Duration, Duration)> = Cell::default();
}

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Secrets {
    pub(super) salts: Salts,
    pub(super) seed: u8,
    /// Seeds the neighbour's bids, and all that the unseen player does.
    pub(super) inputs: u64,
    pub(super) tick_cost_micros: u64,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Run {
    pub(super) is_stream_only: bool,
    pub(super) asks_for_stream: bool,
    pub(super) budget: Option<u32>,
    pub(super) spectator_delay: Duration,
    pub(super) wished_seed: Option<u64>,
    pub(super) leak: Option<Leak>,
    /// Whether it stops soon after the late join. A leak that shows by then shows in the whole.
    pub(super) is_brief: bool,
}

impl Default for Run {
    fn default() -> Self {
        Self {
            is_stream_only: true,
            asks_for_stream: true,
            budget: None,
            spectator_delay: Duration::ZERO,
            wished_seed: None,
            leak: None,
            is_brief: false,
        }
    }
}

pub(super) struct Heard {
    pub(super) transcripts: Vec<(&'static str, Vec<Transmit>)>,
    pub(super) relay_crc: u32,
    pub(super) step_time: Duration,
}

/// What passes on one client's link.
#[derive(Default)]
struct Wiretap {
    heard: Vec<Transmit>,
    tag: Tag,
    /// If set, updates arrive with a wrong CRC until the client asks for its view again.
    spoils: bool,
}

struct Guest {
    name: &'static str,
    id: ClientId,
    tap: Rc<RefCell<Wiretap>>,
}

impl Run {
    pub(super) fn play(self, secrets: Secrets) -> Heard {
        let mut rig = self.rig(secrets);
        let (lossy, clean) =
            (bad_link().duplication_percent(3.0).reordering_percent(5.0), link(30));
        // The third seat is a bot's until cat comes, and the last one is a bot's throughout.
        let ann = self.seat(&mut rig, "ann", lossy);
        let bob = self.seat(&mut rig, "bob", clean);
        let placeholder = self.seat(&mut rig, "placeholder", clean);
        let eve = self.seat(&mut rig, "eve", clean);
        let sam = self.seat(&mut rig, "sam", lossy);
        rig[placeholder.id].predictor_mut().leave();
        rig[ann.id].set_inputs(pace);
        for Guest { id, .. } in [&bob, &eve] {
            let mut rng = Rng::new(secrets.inputs);
            rig[*id].set_inputs(move |simulation, seat| simulation.bot_input(seat, &mut rng));
        }
        let mut guests = vec![ann, bob, eve, sam];

        run_guests_to(&mut rig, &guests, 40);
        guests.push(self.seat(&mut rig, "cat", lossy));
        rig[guests[4].id].set_inputs(pace);
        let watched = [&guests[0], &guests[3], &guests[4]];

        let heard = |rig: &Rig<Vault>, step_time| Heard {
            transcripts: watched.map(|guest| (guest.name, guest.tap.take().heard)).into(),
            relay_crc: rig.room().unwrap().simulation().checksum(),
            step_time,
        };

        run_guests_to(&mut rig, &guests, 120);
        if self.is_brief {
            return heard(&rig, rig.room().unwrap().stats().step_time);
        }
        watched.iter().for_each(|guest| rig.break_link(guest.id));
        run_guests_to(&mut rig, &guests, 260);
        // The roster shows a desync at once, and a tight budget decides when a client finds one.
        let others = guests[1..3].iter().filter(|_| self.budget.is_none());
        others.chain(watched).for_each(|guest| guest.tap.borrow_mut().spoils = true);
        run_guests_to(&mut rig, &guests, 400);
        watched.iter().for_each(|guest| pry(&mut rig, guest));
        run_guests_to(&mut rig, &guests, 520);
        let step_time = rig.room().unwrap().stats().step_time;
        rig.restart_relay().unwrap();
        run_guests_to(&mut rig, &guests, LAST_TICK);
        rig.run_until(PATIENCE, Rig::is_over).unwrap();

        watched.iter().for_each(|guest| assert_eventful(&rig, guest));
        heard(&rig, step_time)
    }

    fn rig(self, secrets: Secrets) -> Rig<Vault> {
        let mut rig = Rig::new(Vault { salts: secrets.salts, leak: self.leak }, 1).unwrap();
        rig.record(RecorderOptions::default());
        // The first half of the entropy is the match's id, and the second its seed.
        let entropy = std::array::from_fn(|place| if place < 8 { 1 } else { secrets.seed });
        rig.set_room_options(RoomOptions::new(entropy));
        STOPWATCH.set((Duration::ZERO, Duration::from_micros(100 + secrets.tick_cost_micros)));
        rig.configure_rooms(move |options| {
            let options = options.stream_only(self.is_stream_only).stopwatch(|| {
                let (now, step) = STOPWATCH.get();
                STOPWATCH.replace((now + step, step)).0
            });
            self.budget.into_iter().fold(options, RoomOptions::stream_bytes_per_second)
        });
        rig
    }

    fn seat(self, rig: &mut Rig<Vault>, name: &'static str, link: Conditions) -> Guest {
        let room = room(SEATS, LAST_TICK).lobby(true).fill_with_bots(true).round_pause(ms(200));
        let room = self.wished_seed.into_iter().fold(room, RoomRequest::seed);
        let options = player(name, &room.spectator_delay(self.spectator_delay));
        let options = options.roster(name).spectate(name == "sam");
        let id = rig.add(options.stream(self.asks_for_stream), link);
        let tap = Rc::new(RefCell::new(Wiretap::default()));
        let shared = tap.clone();
        rig[id].set_tap(move |direction, transmit| {
            vec![shared.borrow_mut().pass(direction, transmit)]
        });
        Guest { name, id: await_answer(rig, id), tap }
    }
}

impl Wiretap {
    fn pass(&mut self, direction: Direction, transmit: Transmit) -> Transmit {
        if direction == Direction::Up {
            match &transmit {
                Transmit::Datagram(bytes) => self.tag = tag_of(bytes),
                _ => {
                    self.spoils &=
                        !matches!(body(&transmit), Some(ClientMessage::ViewRequest { .. }))
                }
            }
            return transmit;
        }
        self.heard.push(transmit.clone());
        self.spoils.then(|| self.spoil(&transmit)).flatten().unwrap_or(transmit)
    }

    /// An update begins with one flag and its CRC.
    fn spoil(&self, transmit: &Transmit) -> Option<Transmit> {
        if let Transmit::Datagram(bytes) = transmit {
            let format = Format::of::<Vault>(SEATS);
            let mut datagram =
                RelayDatagram::from_bytes(bytes, self.tag, format, Tick(300)).ok()??;
            datagram.view.as_mut()?.part.as_mut().filter(|part| part.index == 0)?.bytes[1] ^= 1;
            return Some(Transmit::Datagram(datagram.to_bytes(self.tag, format)));
        }
        let RelayMessage::Update { tick, mut bytes } = body(transmit)? else { return None };
        bytes[1] ^= 1;
        Some(Transmit::Message(wire::tagged(self.tag, &RelayMessage::Update { tick, bytes })))
    }
}

fn body<M: State>(transmit: &Transmit) -> Option<M> {
    let Transmit::Message(bytes) = transmit else { return None };
    let Ok(Envelope::Tagged { body, .. }) = Envelope::open(bytes, usize::MAX) else { return None };
    wire::read(body).ok()
}

/// Walks to and fro, so that strangers enter and leave the view.
fn pace(simulation: &Simulation<Vault>, _: Seat) -> Move {
    Move { step: if simulation.tick().0 % 80 < 40 { 2 } else { -2 }, bid: 0 }
}

/// Meanwhile everyone gets ready for each round, and comes back after losing its link.
fn run_guests_to(rig: &mut Rig<Vault>, guests: &[Guest], tick: u64) {
    while closed(rig) < tick {
        assert!(rig.now() < PATIENCE, "stuck at tick {}", closed(rig));
        for &Guest { id, name, .. } in guests {
            let predictor = rig[id].predictor_mut();
            let place = predictor.lobby().zip(predictor.seat());
            let is_unready = place.is_some_and(|(lobby, seat)| !lobby.seats[seat.index()].is_ready);
            match predictor.status() {
                Status::Closed(why) if why.kind() == CloseKind::LinkLost => rig.reconnect(id),
                Status::Closed(why) => panic!("{name} was closed: {why}"),
                _ if is_unready => predictor.set_ready(true),
                _ => {}
            }
        }
        rig.run_for(BEAT);
    }
}

/// Claims a desync and opens an inquiry, as a simulating client does to be sent the world.
fn pry(rig: &mut Rig<Vault>, guest: &Guest) {
    let tick = stats(rig, guest.id).last_tick;
    let game = Arc::new(Vault { salts: Salts::default(), leak: None });
    let builder = Simulation::builder(game).start_tick(tick.previous());
    let (mut decoy, inputs) =
        (builder.build(Setup::new(SEATS, 0, ())).unwrap(), TickInputs::new(vec![]));
    decoy.step(&inputs);
    let (_, first) = Inquiry::open(Evidence::capture(&decoy, tick, &inputs).unwrap(), Side::Client);
    let mismatch = Some(Mismatch { tick, crc: decoy.checksum(), untracked: true });
    let request = ClientMessage::SnapshotRequest { mismatch, not_after: None };
    for message in [request, ClientMessage::OpenInquiry { number: 200, first }] {
        let message = wire::tagged(guest.tap.borrow().tag, &message);
        rig.inject(guest.id, Direction::Up, Transmit::Message(message));
    }
}

/// The comparison is worth only as much as what the client went through.
fn assert_eventful(rig: &Rig<Vault>, &Guest { id, name, .. }: &Guest) {
    use SnapshotCause::{Healed, Joined, Reconnected, Resumed};
    let (predictor, causes) = (rig[id].predictor(), snapshots(rig, id));
    assert!(matches!(predictor.status(), Status::Finished(_)), "{name}: {:?}", predictor.status());
    assert_eq!(predictor.stats().mode, Mode::Stream, "{name}");
    let went_through = |cause| causes.contains(cause);
    assert!([Joined, Reconnected, Healed, Resumed].iter().all(went_through), "{name}: {causes:?}");
    assert!(predictor.lobby().unwrap().round >= 3, "{name}");
    let members = &predictor.roster().unwrap().members;
    assert!(members.iter().filter(|member| member.finished.is_some()).count() >= 4, "{name}");
}
