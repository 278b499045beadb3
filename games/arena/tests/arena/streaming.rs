//! What a streamed client sees and predicts.

use std::collections::VecDeque;
use std::sync::Arc;

use retick::prelude::*;
use retick::stream::{Replica, Streamer, ViewContents, Viewer};
use retick::{Simulation, TickInputs};
use retick_arena::*;

use crate::bout::*;

/// How far the client runs ahead of its view.
const LEAD_TICKS: usize = 8;
const CLIENT: u64 = 0;

/// What the player in seat A sees of itself.
#[derive(Debug, PartialEq)]
struct Own {
    fighter: Option<(Body, Action, Stamina, Cooldown)>,
    carrying: Option<Carrying>,
    /// The client's own spawns have other ids, and so another order.
    spawns: Vec<String>,
}

impl Own {
    fn of(world: &World) -> Self {
        let entity = fighter(world, A);
        let projectiles = world.storage::<Projectile>().iter().map(|(_, it)| format!("{it:?}"));
        let surfaces = world.storage::<Surface>().iter().map(|(_, it)| format!("{it:?}"));
        let mut spawns = Vec::from_iter(projectiles.chain(surfaces));
        spawns.sort();
        let parts = || {
            Some((
                *world.get(entity)?,
                *world.get(entity)?,
                *world.get(entity)?,
                *world.get(entity)?,
            ))
        };
        Self { fighter: parts(), carrying: world.get(entity).copied(), spawns }
    }
}

fn fighter(world: &World, seat: Seat) -> Entity {
    world.storage::<Fighter>().iter().find(|(_, it)| it.seat == seat).unwrap().0
}

/// A bout whose seat A is streamed.
struct Streamed {
    bout: Bout,
    streamer: Streamer,
    replica: Replica<Arena>,
    /// Each input that is on its way, with what the player was first shown for it.
    unconfirmed: VecDeque<(Controls, Own)>,
    /// The ticks that turned out otherwise, by this test's own comparison.
    corrections: usize,
    /// The same, by the replica's.
    mispredictions: usize,
}

impl Streamed {
    fn new(mut bout: Bout) -> Self {
        let mut streamer = Streamer::new(&mut bout.simulation).unwrap();
        let first = streamer.open(CLIENT, Viewer::of([A]), 1 << 20, &bout.simulation);
        let game = Arc::new(Arena::with_data(bout.data.clone()));
        let replica = Replica::new(Simulation::builder(game), &first).unwrap();
        let unconfirmed = VecDeque::new();
        Self { bout, streamer, replica, unconfirmed, corrections: 0, mispredictions: 0 }
    }

    /// The client predicts a tick with `own`, and the relay closes an earlier one with `rival`.
    fn play(&mut self, own: Controls, rival: Controls) {
        let predict = |replica: &mut Replica<Arena>, controls| {
            replica.predict(&TickInputs::new(vec![Some(controls), None]));
        };
        predict(&mut self.replica, own);
        self.unconfirmed.push_back((own, Own::of(self.replica.simulation().world())));
        if self.unconfirmed.len() <= LEAD_TICKS {
            return;
        }
        let (controls, shown) = self.unconfirmed.pop_front().unwrap();
        self.bout.play(1, &[controls, rival]);
        let relay = &mut self.bout.simulation;
        self.corrections += usize::from(shown != Own::of(relay.world()));

        self.streamer.observe(relay);
        self.replica.receive(&self.streamer.update(CLIENT, 3000).unwrap().bytes).unwrap();
        let applied = self.replica.apply_next().unwrap().unwrap();
        self.streamer.acknowledge(CLIENT, applied.tick);
        assert_eq!((applied.tick, applied.crc), (relay.tick(), applied.relay_crc));
        let truth = ViewContents::of(relay, Viewer::of([A])).unwrap();
        assert_eq!(self.replica.view().contents().difference(&truth), None);
        self.mispredictions += usize::from(applied.was_mispredicted);
        self.unconfirmed.iter().for_each(|&(controls, _)| predict(&mut self.replica, controls));
    }

    fn hold(&mut self, ticks: usize, own: Controls) {
        (0..ticks).for_each(|_| self.play(own, idle()));
    }
}

#[test]
fn a_lone_fighters_own_play_is_predicted_without_a_correction() {
    use Button::{Dash, Grab, Guard, Heavy, Jump, Light, Special};
    for character in ["bee", "penguin"] {
        let plan = Plan::new().fighter(character, at(0.0, 0.0)).fighter("bee", at(190.0, 0.0));
        let plan = plan.tune(|plan| plan.data.rules.round.countdown_ticks = 20);
        let (mut game, mut rng) = (Streamed::new(plan.start()), Rng::new(1));
        for button in [Jump, Special, Dash, Light, Heavy, Guard, Grab, Jump].repeat(4) {
            let stick = Controls::towards(Vec2::from_angle(rng.angle()));
            game.hold(if button.is_held() { 15 } else { 1 }, stick.with(button));
            game.hold(10 + rng.below(50) as usize, stick);
        }
        assert_eq!((game.corrections, game.mispredictions), (0, 0), "{character}");
        let bout = &game.bout;
        let shots = count!(bout, Event::Fired { .. } | Event::Covered { .. });
        let moves = count!(bout, Event::MoveStarted { .. });
        let steps = [count!(bout, Event::Jumped(A)), count!(bout, Event::Dashed(A)), moves, shots];
        assert!(steps.iter().all(|&times| times > 0), "{character}: {steps:?}");
    }
}

#[test]
fn swinging_and_throwing_an_item_are_predicted() {
    let plan = Plan::apart("bee", "bee", 100.0).item("mallet", at(-50.0, 0.0));
    let mut bout = plan.start();
    bout.tap(A, Button::Use);
    let mut game = Streamed::new(bout);
    for button in [Button::Light, Button::Throw] {
        game.hold(1, down(button));
        game.hold(60, run(0, 1));
    }
    assert_eq!(
        count!(game.bout, Event::PickedUp(..) | Event::ItemUsed(..) | Event::ItemThrown(..)),
        3
    );
    assert_eq!(game.corrections, 0);
}

#[test]
fn a_rivals_blow_comes_as_a_correction() {
    let mut game = Streamed::new(Plan::duel("bee", "penguin").start());
    game.hold(LEAD_TICKS, idle());
    game.play(idle(), down(Button::Light));
    game.hold(40, idle());
    assert!(game.bout.damage(A) > 0 && game.corrections > 0 && game.mispredictions > 0);
}

#[test]
fn the_bot_fights_from_its_view_through_a_round_with_items_and_hazards() {
    let plan = Plan::on("garden").fighter("bee", at(-2.0, 0.0)).fighter("penguin", at(2.0, 0.0));
    let plan = plan.tune(|plan| plan.config.items = true);
    let mut bout = plan.set_up();
    bout.wait(2);
    let (mut game, mut rng) = (Streamed::new(bout), Rng::new(1));
    for _ in 0..1500 {
        let own = game.replica.simulation().bot_input(A, &mut rng);
        game.play(own, game.bout.simulation.bot_input(B, &mut rng));
    }
    assert!(count!(game.bout, Event::Hit { attacker: Some(A), .. }) > 3);
}

#[test]
fn a_fighter_travels_with_its_item_and_its_victim() {
    let mut bout = Plan::duel("bee", "penguin").item("mallet", at(-0.7, 0.0)).start();
    let groups = |bout: &Bout| {
        let view = ViewContents::of(&bout.simulation, Viewer::of([])).unwrap();
        Vec::from_iter(view.groups().iter().map(Vec::len).filter(|&members| members > 1))
    };
    assert!(groups(&bout).is_empty());
    bout.tap(A, Button::Use);
    assert_eq!(groups(&bout), [2]);
    bout.tap(A, Button::Grab);
    until!(bout, [], Event::Grabbed { .. });
    assert_eq!(groups(&bout), [3]);
}
