//! The bad world that a seed stands for.

use std::ops::Range;
use std::time::Duration;

use retick::math::Rng;
use retick::replay::RecorderOptions;
use retick::{Game, Seat, Tick};
use retick_protocol::rig::{Conditions, Direction};
use retick_protocol::{ClientOptions, InputDelay, Name, RoomOptions, RoomRequest};

use super::views::Streams;

/// The most seats that are drawn, unless the game needs more.
const MAX_DRAWN_SEATS: u8 = 6;
const MEAN_TIME_BETWEEN_EPISODES_MS: u32 = 2000;
/// Longer than the protocol bears silence, so that some links time out.
const LONGEST_EPISODE_MS: u32 = 13_000;
/// A calm link's round trip is within this, so that inputs can be on time at any tick rate.
const MAX_CALM_RTT_TICKS: u32 = 30;

pub(super) struct Scenario {
    pub(super) rig_seed: u64,
    pub(super) room: RoomOptions,
    pub(super) recording: RecorderOptions,
    pub(super) has_lobby: bool,
    pub(super) streams: Streams,
    /// Rounded down.
    pub(super) spectator_delay_ticks: u64,
    pub(super) tick_rate: u32,
    /// The faults go on until this many ticks have closed.
    pub(super) ticks: u64,
    pub(super) machines: Vec<Machine>,
    pub(super) episodes: Vec<Episode>,
}

pub(super) struct Machine {
    pub(super) options: ClientOptions,
    /// Its link between episodes, and once the faults have stopped.
    pub(super) link: Conditions,
    pub(super) calm_link: Conditions,
    pub(super) drift_ppm: i16,
}

#[derive(Clone, Debug)]
pub(super) struct Episode {
    pub(super) during: Range<Duration>,
    /// An index of a machine. `None` is all of them.
    pub(super) machine: Option<usize>,
    pub(super) trouble: Trouble,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Trouble {
    /// The process has yet to start.
    Late,
    DelaySpike {
        rtt_ms: u32,
    },
    LossBurst {
        percent: u32,
    },
    Partition(Direction),
    Outage,
    BrokenLink,
    SlowFrames {
        interval_ms: u32,
    },
    Stall,
    RelayStall,
    /// The relay dies, perhaps with this much of a write done, and starts when the episode ends.
    RelayKill {
        torn_at_bytes: Option<usize>,
    },
    /// The process dies, and a new one starts when the episode ends.
    Crash,
}

impl Scenario {
    pub(super) fn draw<G: Game>(game: &G, config: &G::Config, seed: u64, ticks: u64) -> Self {
        let rng = &mut Rng::new(seed);
        let (tick_rate, allowed) = (game.tick_rate(), game.seats());
        let fewest = (*allowed.start()).max(1);
        let most = (*allowed.end()).min(MAX_DRAWN_SEATS).max(fewest);
        let seats = between(rng, fewest.into(), most.into());
        let bots = if one_in(rng, 4) { rng.below(seats) } else { 0 };
        let has_lobby = one_in(rng, 3);
        let spectator_delay = millis(if one_in(rng, 2) { between(rng, 100, 4000) } else { 0 });
        let request = RoomRequest::default()
            .lobby(has_lobby)
            .fill_with_bots(one_in(rng, 6))
            .stand_in_bots(one_in(rng, 3))
            .spectator_delay(spectator_delay)
            .seats(seats as u8)
            .bots(bots as u8)
            .seed(rng.next_u64())
            .config::<G>(config)
            .round_pause(millis(rng.below(3) * 250));
        // Ticks travel as their low bits, so some matches start just short of a wrap.
        let wrap = [0, 0, 1 << 16, 1 << 32][rng.below(4) as usize];
        let start = Tick(u64::saturating_sub(wrap, rng.below(1000).into()));
        let room = RoomOptions::new(std::array::from_fn(|_| rng.next_u32() as u8));

        let (players, spectators) = (seats - bots, u32::from(one_in(rng, 3)));
        let mut machines: Vec<_> = (0..players + spectators)
            .map(|number| Machine::draw(rng, &request, number, number >= players, tick_rate))
            .collect();
        for (machine, seat) in machines.iter_mut().zip(Seat::all(players as u8)) {
            machine.options = machine.options.clone().loadout::<G>(&game.bot_loadout(seat, rng));
        }

        let span = Duration::from_secs(ticks) / tick_rate;
        let mut episodes = Vec::new();
        for machine in 0..machines.len() {
            let is_player = machine < players as usize;
            let arrives = millis(rng.below(if is_player { 500 } else { 10_000 })).min(span);
            let (during, machine) = (Duration::ZERO..arrives, Some(machine));
            episodes.push(Episode { during, machine, trouble: Trouble::Late });
        }
        let gap = |rng: &mut Rng| millis(rng.below(2 * MEAN_TIME_BETWEEN_EPISODES_MS));
        let mut begins = gap(rng);
        while begins < span {
            episodes.push(Episode::draw(rng, begins, machines.len()));
            begins += gap(rng);
        }
        let (rig_seed, room) = (rng.next_u64(), room.start_tick(start));
        let recording = RecorderOptions::default().keyframe_interval(between(rng, 50, 600).into());
        let streams = Streams::draw(game, rng, &mut machines);
        let spectator_delay_ticks = (spectator_delay * tick_rate).as_secs();
        Self {
            rig_seed,
            room,
            recording,
            has_lobby,
            streams,
            spectator_delay_ticks,
            tick_rate,
            ticks,
            machines,
            episodes,
        }
    }
}

impl Machine {
    fn draw(
        rng: &mut Rng,
        request: &RoomRequest,
        number: u32,
        spectates: bool,
        tick_rate: u32,
    ) -> Self {
        let name = if spectates { "spectator".to_owned() } else { format!("player-{number}") };
        let name = Name::new(&name).expect("these names are valid");
        let mut options = ClientOptions::new(name).room(request.clone()).spectate(spectates);
        if one_in(rng, 4) {
            options = options.input_delay(InputDelay::Fixed(rng.below(7)));
        }
        if one_in(rng, 4) {
            options = options.prediction_limit(rng.below(13));
        }
        let worst_rtt_ms = if one_in(rng, 4) { 350 } else { 120 };
        let rtt_ms = rng.below(worst_rtt_ms);
        let mut maybe = |most: u32| if one_in(rng, 3) { 0 } else { between(rng, 1, most) };
        let link = Conditions::default()
            .rtt_ms(rtt_ms.into())
            .jitter_ms(maybe(50).into())
            .loss_percent(maybe(15).into())
            .duplication_percent(maybe(10).into())
            .reordering_percent(maybe(15).into());
        let drift_ppm = maybe(2000) as i16 * if one_in(rng, 2) { 1 } else { -1 };
        let calm_rtt_ms = rtt_ms.min(MAX_CALM_RTT_TICKS * 1000 / tick_rate);
        let calm_link = Conditions::default().rtt_ms(calm_rtt_ms.into());
        Self { options, link, calm_link, drift_ppm }
    }
}

impl Episode {
    fn draw(rng: &mut Rng, begins: Duration, machines: usize) -> Self {
        let trouble = match rng.below(13) {
            0 | 1 => Trouble::DelaySpike { rtt_ms: between(rng, 400, 3000) },
            2 => Trouble::LossBurst { percent: between(rng, 30, 90) },
            3 => Trouble::Partition(Direction::Up),
            4 => Trouble::Partition(Direction::Down),
            5 => Trouble::Outage,
            6 => Trouble::BrokenLink,
            7 => Trouble::SlowFrames { interval_ms: between(rng, 20, 300) },
            8 => Trouble::Stall,
            9 => Trouble::RelayStall,
            10 => Trouble::RelayKill {
                torn_at_bytes: one_in(rng, 2).then(|| rng.next_u32() as usize),
            },
            _ => Trouble::Crash,
        };
        let longest_ms = [300, 1500, 5000, LONGEST_EPISODE_MS][rng.below(4) as usize];
        let length = millis(between(rng, longest_ms / 4, longest_ms));
        let machine = (!one_in(rng, 8)).then(|| rng.below(machines as u32) as usize);
        Self { during: begins..begins + length, machine, trouble }
    }

    pub(super) fn strikes(&self, machine: usize) -> bool {
        self.machine.is_none_or(|struck| struck == machine)
    }
}

impl Trouble {
    /// What one direction of `link` is like meanwhile, or `None` if it is cut.
    pub(super) fn worsen(self, link: Conditions, direction: Direction) -> Option<Conditions> {
        match self {
            Self::DelaySpike { rtt_ms } => Some(link.rtt_ms(rtt_ms.into())),
            Self::LossBurst { percent } => Some(link.loss_percent(percent.into())),
            Self::Partition(cut) if cut == direction => None,
            Self::Outage => None,
            _ => Some(link),
        }
    }
}

pub(super) fn millis(count: u32) -> Duration {
    Duration::from_millis(count.into())
}

pub(super) fn one_in(rng: &mut Rng, chances: u32) -> bool {
    rng.below(chances) == 0
}

pub(super) fn between(rng: &mut Rng, least: u32, most: u32) -> u32 {
    least + rng.below(most - least + 1)
}
