use retick_arena::{Controls, Event, Pickup, Tuning};

use crate::bout::*;

fn pickups(bout: &Bout) -> Vec<Pickup> {
    bout.simulation.world().storage::<Pickup>().iter().map(|(_, pickup)| *pickup).collect()
}

#[test]
fn pickups_appear_where_the_seed_says_and_expire() {
    let mut tuning = Tuning::default();
    tuning.pickup.lifetime_ticks = 30;
    let place = |seed| {
        let mut bout = Bout::empty(&tuning, 2, seed);
        bout.play(tuning.pickup.interval_ticks, [idle(); 2]);
        let [pickup] = pickups(&bout)[..] else { panic!("expected one pickup") };
        assert!(pickup.position.is_within(tuning.stage.radius));
        bout.play(30, [idle(); 2]);
        assert_eq!(pickups(&bout), []);
        pickup.position
    };
    assert_eq!(place(1), place(1));
    assert_ne!(place(1), place(2));
}

#[test]
fn a_pickup_heals_a_hurt_fighter_up_to_full_and_is_gone() {
    let mut tuning = close_quarters();
    tuning.pickup.interval_ticks = 400;
    let mut bout = Bout::duel(&tuning);
    bout.until(Event::Hit { attacker: LEFT, target: RIGHT }, [punch(), idle()]);
    bout.play(400, [idle(); 2]);
    let place = pickups(&bout)[0].position;
    for _ in 0..200 {
        let towards = |seat| Controls::towards((place - bout.body(seat).position).xz());
        bout.play(1, [towards(LEFT), towards(RIGHT)]);
    }
    assert_eq!((bout.count(Event::Healed(LEFT)), bout.count(Event::Healed(RIGHT))), (0, 1));
    assert_eq!(bout.health(RIGHT), tuning.fighter.health);
    assert_eq!(pickups(&bout), []);
}
