use retick::TickInputs;
use retick::prelude::*;
use retick::stream::ViewDelay;
use retick_hunt::*;

use crate::field::{ADA, BOB, Field, meadow, nearest, of, wood};

fn bullets(field: &Field, seat: Seat) -> u8 {
    let rifle = of::<Hunter>(field.world(), seat).unwrap().rifle;
    field.world().get::<Magazine>(rifle).unwrap().bullets
}

fn is_near(value: Fixed, expected: Fixed) -> bool {
    (value - expected).abs() < Fixed::ratio(1, 50)
}

#[test]
fn no_stick_walks_faster_than_six_metres_a_second_or_off_the_map() {
    let mut field = Field::facing(meadow(), 5);
    let mut bytes = Controls::default().to_bytes();
    bytes[..2].fill(i8::MIN.cast_unsigned());
    let forged = Controls::from_bytes(&bytes).unwrap().sanitize();
    let start = field.place(ADA);
    field.hold(ADA, forged, 60);
    assert!(is_near(field.place(ADA).distance(start), Fixed::from(6)));
    field.hold(ADA, forged, 900);
    assert_eq!(field.place(ADA), Vec2::from_ints(-50, -50));
}

#[test]
fn a_rock_stops_hunters_arrows_and_bullets() {
    let mut field = Field::new(wood());
    let (_, rock) = nearest(field.world(), Scenery::Rock);
    let side = Vec2::X * Fixed::ratio(3, 2);
    field.walk_to(ADA, rock - side);
    field.walk_to(BOB, rock + side);
    field.hold(ADA, field.at_bob().with_bow(true).with_rifle(true), 1);
    field.wait(10);
    assert_eq!((field.health(BOB), field.world().storage::<Arrow>().len()), (100, 0));
    let Some(&Event::Fired { to, .. }) = field.events.last() else { panic!("no shot") };
    assert!((to - rock).is_within(Scenery::Rock.radius()));

    for _ in 0..20 {
        field.hold(ADA, Controls::default().walking((rock - field.place(ADA)).normalize()), 1);
    }
    assert!(is_near(field.place(ADA).distance(rock), Scenery::Rock.radius() + Hunter::RADIUS));
}

#[test]
fn an_arrow_takes_time_and_a_bullet_does_not() {
    let mut field = Field::facing(meadow(), 10);
    field.hold(ADA, field.at_bob().with_bow(true).with_rifle(true), 1);
    assert_eq!(field.health(BOB), 65);
    field.wait(20);
    assert_eq!(field.health(BOB), 65);
    field.wait(5);
    assert_eq!((field.health(BOB), field.health(ADA)), (15, 100));
    assert!(field.world().storage::<Arrow>().is_empty());
}

#[test]
fn weapons_have_a_range_a_pace_and_ammunition() {
    let mut field = Field::facing(meadow(), 23);
    let both = field.at_bob().with_bow(true).with_rifle(true);
    let ammunition =
        |field: &Field| (of::<Quiver>(field.world(), ADA).unwrap().arrows, bullets(field, ADA));
    field.hold(ADA, both, 60);
    assert_eq!(ammunition(&field), (Quiver::CAPACITY - 2, Magazine::CAPACITY - 1));
    field.hold(ADA, both, 600);
    assert_eq!((ammunition(&field), field.health(BOB)), ((0, 0), 100));
    assert_eq!(field.events.len(), usize::from(Quiver::CAPACITY + Magazine::CAPACITY));
    assert!(field.world().storage::<Arrow>().is_empty());
}

#[test]
fn a_bullet_meets_its_target_where_the_view_delay_says_to_a_fraction_of_a_tick() {
    // Bob walks 0.1 m a tick. The shot passes 0.47 m behind where he was 12.5 ticks ago.
    let hits = |sixteenths| {
        let mut field = Field::facing(meadow(), 20);
        let run = Controls::default().walking(Vec2::Y);
        field.hold(BOB, run, 19);
        let mark = field.place(BOB) + Vec2::Y * Fixed::ratio(10 - 125 - 47, 100);
        let mut shot = Controls::default().aiming(mark - field.place(ADA)).with_rifle(true);
        *shot.view_delay().unwrap() = ViewDelay::from_sixteenths(sixteenths);
        field.step([shot, run]);
        field.health(BOB) < 100
    };
    assert_eq!([0, 12 * 16, 12 * 16 + 8].map(hits), [false, false, true]);
}

#[test]
fn a_bullet_s_trace_does_not_tell_whom_it_hit() {
    let traces = [10, 23].map(|metres| {
        let mut field = Field::facing(meadow(), metres);
        field.hold(ADA, Controls::default().aiming(Vec2::X).with_rifle(true), 1);
        (field.events[0], field.health(BOB))
    });
    assert_eq!((traces[0].1, traces[1].1), (65, 100));
    assert_eq!(traces[0].0, traces[1].0);
}

#[test]
fn a_felled_hunter_gives_a_point_lies_still_and_comes_back() {
    let mut field = Field::facing(meadow().with_goal(2), 10);
    let (fallen, spot) = (Hunter::of(field.world(), BOB), field.place(BOB));
    field.hold(ADA, field.at_bob().with_rifle(true), 121);
    assert_eq!(field.events.last(), Some(&Event::Felled { seat: BOB, by: ADA }));
    assert_eq!(field.world().resource::<Scores>().unwrap().points, [1, 0]);

    field.events.clear();
    field.hold(BOB, Controls::default().walking(Vec2::X).with_bow(true).with_rifle(true), 100);
    assert_eq!((field.place(BOB), field.events.len()), (spot, 0));
    field.wait(20);
    assert_ne!(Hunter::of(field.world(), BOB), fallen);
    assert_eq!((field.health(BOB), field.world().storage::<Rifle>().len()), (100, 2));
    assert_eq!(field.simulation.outcome(), None);
}

#[test]
fn the_goal_or_the_clock_ends_a_round() {
    let mut field = Field::facing(meadow().with_goal(1), 10);
    field.hold(ADA, field.at_bob().with_rifle(true), 121);
    assert_eq!(field.simulation.outcome(), Some(Outcome::Won(ADA)));

    let mut field = Field::new(meadow().with_seconds(5));
    field.wait(298);
    assert_eq!(field.simulation.outcome(), None);
    field.wait(1);
    assert_eq!(field.simulation.outcome(), Some(Outcome::Drawn));
}

#[test]
fn an_empty_seat_has_no_hunter_and_no_rifle() {
    let mut field = Field::new(meadow());
    field.simulation.step(&TickInputs::new(vec![None, Some(Controls::default())]));
    assert_eq!((Hunter::of(field.world(), ADA), field.world().entity_count()), (None, 2));
}

#[test]
fn a_bush_hides_a_hunter_until_it_makes_a_noise() {
    let mut field = Field::new(wood());
    let (_, bush) = nearest(field.world(), Scenery::Bush);
    let is_concealed = |field: &Field| of::<Concealed>(field.world(), ADA).is_some();
    field.walk_to(ADA, bush);
    assert!(is_concealed(&field));
    field.hold(ADA, Controls::default().with_bow(true), 1);
    field.wait(119);
    assert!(!is_concealed(&field));
    field.wait(1);
    assert!(is_concealed(&field));
    field.hold(ADA, Controls::default().walking(Vec2::X), 13);
    assert!(!is_concealed(&field));
}

#[test]
fn a_crate_gives_what_it_holds_and_is_filled_again() {
    let mut field = Field::new(wood());
    let (plot, at) = nearest(field.world(), Scenery::Crate);
    let mut found = Vec::new();
    while found.len() < 3 {
        field.walk_to(ADA, at + Vec2::X);
        field.walk_to(BOB, at + Vec2::new(Fixed::ONE, Fixed::HALF));
        field.hold(ADA, Controls::default().with_bow(true).with_rifle(true), 1);
        field.wait(1200);
        // Bob's bullets would fell her in the end, so he wounds her only while she is whole.
        let wounds = field.health(ADA) == 100;
        field.hold(BOB, Controls::default().aiming(-Vec2::Y).with_rifle(wounds), 1);

        let loot = *field.world().get::<Loot>(plot).expect("it has been filled");
        field.walk_to(ADA, at);
        let arrows = of::<Quiver>(field.world(), ADA).unwrap().arrows;
        let is_full = [
            arrows == Quiver::CAPACITY,
            bullets(&field, ADA) == Magazine::CAPACITY,
            field.health(ADA) == 100,
        ];
        assert_eq!(is_full, [Loot::Arrows, Loot::Bullets, Loot::Bandage].map(|kind| kind == loot));
        assert_eq!(
            (field.world().get::<Loot>(plot), field.world().get(plot)),
            (None, Some(&Empty))
        );
        if !found.contains(&loot) {
            found.push(loot);
        }
        assert!(field.simulation.tick() < Tick(30_000), "only {found:?}");
    }
}
