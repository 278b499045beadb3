use std::ops::RangeInclusive;
use std::sync::Arc;

use retick::Tuning;
use retick::prelude::*;

use crate::{
    Config, Controls, Data, Event, Loadout, Outcome, Phase, action, aim, assets, attendance, blow,
    bomb, bot, combo, crowd, dash, grab, guard, hazard, heavy, intent, item, item_use, jump,
    knockout, movement, moves, phase, pickup, projectile, respawn, score, special, streaming,
    strike, surface, ultimate, verdict,
};

/// The most seats that a match can have.
pub const MAX_FIGHTERS: u8 = 8;
/// The tick rate.
pub const TICKS_PER_SECOND: u8 = 60;
/// The length of a tick in seconds.
pub(crate) const STEP: Fixed = Fixed::ratio(1, TICKS_PER_SECOND as i32);

/// The game. By default it has the built-in assets.
#[derive(Clone, Debug)]
pub struct Arena {
    data: Arc<Data>,
}

impl Default for Arena {
    fn default() -> Self {
        Self::new(assets::built_in())
    }
}

impl Arena {
    pub(crate) fn new(data: Arc<Data>) -> Self {
        Self { data }
    }

    /// The game with other content, which is not checked. Peers must have the same.
    pub fn with_data(data: Data) -> Self {
        Self::new(Arc::new(data))
    }

    /// Its content and numbers.
    pub fn data(&self) -> &Data {
        &self.data
    }
}

impl Game for Arena {
    const NAME: &'static str = "arena";
    const RULES_VERSION: u32 = 2;

    type Input = Controls;
    type Config = Config;
    type Loadout = Loadout;
    type Event = Event;
    type Outcome = Outcome;

    /// Systems run in the order in which they are added.
    fn register(&self, world: &mut World) {
        world.register::<SpawnKey>();

        // Who is here, and what they want.
        world.add_system::<phase::CountDown>();
        world.add_system::<attendance::Attend>();
        world.add_system::<respawn::WearOff>();
        world.add_system::<intent::ReadControls>();

        // What they do. Of buttons pressed together, the earlier system's wins.
        world.add_system::<action::Finish>();
        world.add_system::<ultimate::Ultimate>();
        world.add_system::<special::Special>();
        world.add_system::<dash::Dash>();
        world.add_system::<jump::Jump>();
        world.add_system::<grab::Reach>();
        world.add_system::<item_use::Handle>();
        world.add_system::<pickup::PickUp>();
        world.add_system::<combo::Combo>();
        world.add_system::<heavy::Heavy>();
        world.add_system::<guard::Guard>();

        // Where that takes them.
        world.add_system::<aim::Turn>();
        world.add_system::<movement::Steer>();
        world.add_system::<moves::Perform>();
        world.add_system::<hazard::Menace>();
        world.add_system::<crowd::Separate>();
        world.add_system::<movement::Travel>();
        world.add_system::<dash::Brake>();
        world.add_system::<grab::Hold>();

        // What deals blows. Nobody is hurt yet.
        world.add_system::<strike::Strikes>();
        world.add_system::<projectile::Fire>();
        world.add_system::<projectile::Fly>();
        world.add_system::<item_use::Launch>();
        world.add_system::<item::Tumble>();
        world.add_system::<bomb::Explode>();
        world.add_system::<hazard::Harm>();

        // What the blows do. Grabs come after them, so that an attack beats a grab.
        world.add_system::<blow::Settle>();
        world.add_system::<score::Credit>();
        world.add_system::<ultimate::FillMeter>();
        world.add_system::<blow::Forget>();
        world.add_system::<guard::Tire>();
        world.add_system::<knockout::KnockOut>();
        world.add_system::<grab::Seize>();

        // What comes and goes.
        world.add_system::<item_use::Carry>();
        world.add_system::<surface::Cover>();
        world.add_system::<item::Supply>();
        world.add_system::<respawn::Enter>();
        world.add_system::<verdict::Judge>();
    }

    fn setup(&self, world: &mut World, setup: &Setup<Config>) {
        let play_starts = world.tick() + self.data.rules.round.countdown_ticks.into();
        world.set_resource(self.data().clone());
        world.set_resource(setup.config);
        world.set_resource(Phase::Countdown { until: play_starts });
        world.set_resource(blow::Blows::default());
        hazard::place(world, setup.config.stage, &self.data, play_starts);
    }

    fn outcome(&self, world: &World) -> Option<Outcome> {
        verdict::outcome(world)
    }

    fn tick_rate(&self) -> u32 {
        TICKS_PER_SECOND.into()
    }

    fn seats(&self) -> RangeInclusive<u8> {
        2..=MAX_FIGHTERS
    }

    fn tuning(&self) -> Tuning {
        assets::tuning(&self.data)
    }

    fn retuned(&self, tuning: &Tuning) -> Option<Self> {
        assets::retuned(tuning).map(Self::with_data)
    }

    fn sanitize_config(&self, config: Config) -> Config {
        config.sanitize(&self.data)
    }

    fn sanitize_loadout(&self, loadout: Loadout) -> Loadout {
        loadout.sanitize(&self.data)
    }

    fn streaming(&self) -> Option<Streaming> {
        Some(streaming::rules())
    }

    fn event_key(&self, event: &Event) -> Option<EventKey> {
        event.key()
    }

    fn is_confirmed_only(&self, event: &Event) -> bool {
        matches!(event, Event::Decided { .. })
    }

    fn bot_loadout(&self, _: Seat, rng: &mut Rng) -> Loadout {
        Loadout::random(&self.data, rng)
    }

    fn bot(&self, world: &World, seat: Seat, rng: &mut Rng) -> Controls {
        bot::decide(world, seat, rng).unwrap_or_default()
    }
}

/// How far `now` is on the way from `since` to `until`, from 0 to 1.
pub(crate) fn progress(since: Tick, until: Tick, now: Tick) -> Fixed {
    if now >= until {
        return Fixed::ONE;
    }
    let from_start = |tick: Tick| tick.saturating_since(since).try_into().unwrap_or(i32::MAX);
    Fixed::ratio(from_start(now), from_start(until).max(1))
}
