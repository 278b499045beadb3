//! A match that a test scripts. Tests take their numbers from the data, so balance can change.

use std::sync::Arc;

use retick::prelude::*;
use retick::{Simulation, TickInputs};
use retick_arena::*;

const MAX_WAIT_TICKS: u16 = 4000;
const ITEM_INTERVAL_TICKS: u16 = 2000;

pub(crate) const A: Seat = Seat::new(0);
pub(crate) const B: Seat = Seat::new(1);
pub(crate) const C: Seat = Seat::new(2);

pub(crate) fn idle() -> Controls {
    Controls::neutral()
}

pub(crate) fn down(button: Button) -> Controls {
    idle().with(button)
}

pub(crate) fn run(x: i32, z: i32) -> Controls {
    Controls::towards(Vec2::from_ints(x, z))
}

/// A point at the height of the main floor.
pub(crate) fn at(x: f64, z: f64) -> Vec3 {
    Vec3::new(Fixed::from_f64(x), Fixed::ZERO, Fixed::from_f64(z))
}

/// What a bout starts from. Fighters face the origin.
#[derive(Clone)]
pub(crate) struct Plan {
    pub(crate) data: Data,
    pub(crate) config: Config,
    pub(crate) seed: u64,
    pub(crate) fighters: Vec<(Loadout, Vec3)>,
}

impl Plan {
    /// A stage as it ships, but with no countdown, no protection and no items.
    pub(crate) fn on(stage: &str) -> Self {
        let mut data = Arena::default().data().clone();
        data.rules.round.countdown_ticks = 0;
        data.rules.round.invulnerable_ticks = 0;
        let config = Config::default().with_stage(data.find(stage).unwrap()).with_items(false);
        Self { data, config, seed: 1, fighters: Vec::new() }
    }

    /// A bare floor, too wide to fall off.
    pub(crate) fn new() -> Self {
        let mut plan = Self::on("garden");
        plan.stage().hazards.clear();
        plan.stage().platforms.truncate(1);
        plan.floor(200.0)
    }

    /// Two fighters face to face, within reach. A is on the left.
    pub(crate) fn duel(a: &str, b: &str) -> Self {
        Self::apart(a, b, 1.4)
    }

    pub(crate) fn apart(a: &str, b: &str, gap: f64) -> Self {
        Self::new().fighter(a, at(-gap / 2.0, 0.0)).fighter(b, at(gap / 2.0, 0.0))
    }

    pub(crate) fn fighter(mut self, character: &str, place: Vec3) -> Self {
        let loadout = Loadout::default().with_character(self.data.find(character).unwrap());
        self.fighters.push((loadout, place));
        self
    }

    pub(crate) fn floor(mut self, radius: f64) -> Self {
        self.stage().platforms[0].shape = Footprint::Disc { radius: Fixed::from_f64(radius) };
        self
    }

    /// Makes items of one kind appear in one place, far apart in time.
    pub(crate) fn item(mut self, id: &str, place: Vec3) -> Self {
        self.data.items.iter_mut().for_each(|kind| kind.frequency = (kind.id == id).into());
        self.data.rules.items.interval_ticks = ITEM_INTERVAL_TICKS;
        self.stage().item_points = vec![place];
        self.config.items = true;
        self
    }

    /// Makes every blow a knockout.
    pub(crate) fn frail(self) -> Self {
        self.tune(|plan| plan.data.characters.iter_mut().for_each(|it| it.health = 1))
    }

    pub(crate) fn tune(mut self, change: impl FnOnce(&mut Self)) -> Self {
        change(&mut self);
        self
    }

    pub(crate) fn stage(&mut self) -> &mut Stage {
        &mut self.data.stages[self.config.stage.index()]
    }

    /// At tick 0, before anyone has arrived.
    pub(crate) fn set_up(mut self) -> Bout {
        let (loadouts, places): (Vec<_>, Vec<_>) = self.fighters.iter().copied().unzip();
        self.stage().spawn_points = places;
        let setup = Setup::new(loadouts.len() as u8, self.seed, self.config);
        let game = Arc::new(Arena::with_data(self.data.clone()));
        let simulation = Simulation::builder(game).build_with_loadouts(setup, loadouts).unwrap();
        Bout { simulation, data: self.data, events: Vec::new() }
    }

    /// With everyone on the stage, and any item too.
    pub(crate) fn start(self) -> Bout {
        let has_items = self.config.items;
        let mut bout = self.set_up();
        bout.wait(2);
        if has_items {
            bout.until(&[], |bout| !bout.all::<Item>().is_empty());
        }
        bout.events.clear();
        bout
    }
}

pub(crate) struct Bout {
    pub(crate) simulation: Simulation<Arena>,
    pub(crate) data: Data,
    pub(crate) events: Vec<Event>,
}

impl Bout {
    /// One tick, in which `None` is an empty seat.
    pub(crate) fn step(&mut self, seats: &[Option<Controls>]) {
        self.simulation.step(&TickInputs::new(seats.to_vec()));
        self.events.extend(self.simulation.events(self.now()));
    }

    /// Seats beyond `controls` are idle.
    pub(crate) fn play(&mut self, ticks: u16, controls: &[Controls]) {
        let of = |seat: Seat| Some(controls.get(seat.index()).copied().unwrap_or_default());
        let seats: Vec<_> = Seat::all(self.simulation.seats()).map(of).collect();
        (0..ticks).for_each(|_| self.step(&seats));
    }

    pub(crate) fn wait(&mut self, ticks: u16) {
        self.play(ticks, &[]);
    }

    /// One tick, in which only `seat` does something.
    pub(crate) fn tap(&mut self, seat: Seat, button: Button) {
        let mut controls = vec![idle(); seat.index()];
        controls.push(down(button));
        self.play(1, &controls);
    }

    /// Plays until `done`, and returns how many ticks that took.
    #[track_caller]
    pub(crate) fn until(&mut self, controls: &[Controls], done: impl Fn(&Self) -> bool) -> u16 {
        let ticks = (1..=MAX_WAIT_TICKS).find(|_| {
            self.play(1, controls);
            done(self)
        });
        ticks.expect("it happens in time")
    }

    /// Waits until nobody on the stage acts or moves.
    #[track_caller]
    pub(crate) fn settle(&mut self) {
        self.until(&[], |bout| {
            bout.all::<Action>().iter().all(Action::is_free)
                && bout.all::<Body>().iter().all(|it| it.grounded && it.velocity == Vec3::ZERO)
        });
    }

    /// Walks `seat` up to `other`, so that its attacks reach.
    pub(crate) fn approach(&mut self, seat: Seat, other: Seat) {
        self.settle();
        let gap = |bout: &Self| (bout.body(other).position - bout.body(seat).position).xz();
        let mut controls = vec![idle(); seat.index()];
        controls.push(Controls::towards(gap(self).with_length(Fixed::ratio(1, 3))));
        self.until(&controls, |bout| gap(bout).is_within(Fixed::ratio(7, 5)));
        self.settle();
    }

    pub(crate) fn now(&self) -> Tick {
        self.simulation.tick()
    }

    pub(crate) fn phase(&self) -> &Phase {
        self.simulation.world().resource().unwrap()
    }

    pub(crate) fn all<T: Component + Copy>(&self) -> Vec<T> {
        self.simulation.world().storage::<T>().iter().map(|(_, value)| *value).collect()
    }

    pub(crate) fn find<T: Component + Copy>(&self, seat: Seat) -> Option<T> {
        let world = self.simulation.world();
        let (entity, _) = world.storage::<Fighter>().iter().find(|(_, it)| it.seat == seat)?;
        world.get::<T>(entity).copied()
    }

    #[track_caller]
    pub(crate) fn get<T: Component + Copy>(&self, seat: Seat) -> T {
        self.find(seat).expect("the fighter has that component")
    }

    #[track_caller]
    pub(crate) fn body(&self, seat: Seat) -> Body {
        self.get(seat)
    }

    #[track_caller]
    pub(crate) fn activity(&self, seat: Seat) -> Activity {
        self.get::<Action>(seat).activity
    }

    #[track_caller]
    pub(crate) fn is_free(&self, seat: Seat) -> bool {
        self.activity(seat) == Activity::Free
    }

    /// The health that `seat` lacks.
    pub(crate) fn damage(&self, seat: Seat) -> u16 {
        let health = self.get::<Health>(seat);
        health.max - health.points
    }

    pub(crate) fn character(&self, seat: Seat) -> Character {
        self.data.get(self.get::<Fighter>(seat).loadout.character).unwrap().clone()
    }

    pub(crate) fn move_of(&self, id: MoveId) -> Move {
        self.data.get(id).unwrap().clone()
    }

    /// The first step of the light combo of `seat`.
    pub(crate) fn jab(&self, seat: Seat) -> Move {
        self.move_of(self.character(seat).light[0])
    }
}

/// What the first strike or grab of a move does.
pub(crate) fn hit_of(attack: &Move) -> Hit {
    let hit = attack.parts.iter().find_map(|part| match part.effect {
        Effect::Strike(strike) | Effect::Grab(strike) => Some(strike.hit),
        _ => None,
    });
    hit.expect("the move strikes or grabs")
}

/// How many of a bout's events match a pattern.
macro_rules! count {
    ($bout:expr, $($pattern:tt)+) => {
        $bout.events.iter().filter(|event| matches!(**event, $($pattern)+)).count()
    };
}
pub(crate) use count;

/// Plays until an event matches a pattern, and returns how many ticks that took.
macro_rules! until {
    ($bout:expr, $controls:expr, $($pattern:tt)+) => {
        $bout.until(&$controls, |bout| {
            bout.simulation.events(bout.now()).iter().any(|event| matches!(*event, $($pattern)+))
        })
    };
}
pub(crate) use until;

#[track_caller]
pub(crate) fn assert_near(actual: Fixed, expected: Fixed) {
    assert!((actual - expected).abs() < Fixed::ratio(1, 100), "{actual} is not near {expected}");
}
