use retick::Simulation;
use retick::ecs::Touched;

use super::*;

#[test]
fn a_preview_holds_what_its_seats_see_and_leaves_the_mirror_its_changes() {
    let mut simulation = Simulation::new(Stage::with(|rules| rules), Setup::new(2, 7, ())).unwrap();
    let heroes = |seats: &[Seat]| -> Vec<Seat> {
        let view = simulation.seen_by(seats.iter().copied()).unwrap();
        assert!(view.seen_by(SEATS).is_none(), "a replica has no views to give");
        view.world().storage::<Owner>().iter().map(|(_, owner)| owner.0).collect()
    };
    for seats in [&SEATS[..0], &SEATS[..1], &SEATS[1..], &SEATS] {
        assert_eq!(heroes(seats), seats);
    }
    let mut touched = Touched::default();
    simulation.drain_touched(&mut touched);
    assert_eq!(touched.indices().count(), 2);
}

#[test]
fn a_game_without_rules_has_no_preview() {
    assert!(crate::game::race().seen_by(SEATS).is_none());
}
