use std::collections::{BTreeMap, BTreeSet};

use retick_math::{Fixed, Rng};

#[test]
fn the_sequence_is_that_of_the_pcg32_reference() {
    let mut rng = Rng::with_stream(42, 54);
    let expected = [0xa15c02b7, 0x7b47f409, 0xba1d3330, 0x83d2f293, 0xbfa4784b, 0xcbed606e];
    assert_eq!(expected.map(|_| rng.next_u32()), expected);
    assert_eq!(Rng::with_stream(42, 54).next_u64(), 0x7b47f409_a15c02b7);
}

#[test]
fn large_bounds_are_unbiased() {
    // A plain remainder would put half of the draws in the lowest third.
    let mut rng = Rng::new(7);
    let narrow = (0..9000).filter(|_| rng.below(3 << 30) < 1 << 30).count();
    let (third, end) = (Fixed::from_int(-1 << 30), Fixed::from_int(1 << 30));
    let wide = (0..9000).filter(|_| rng.fixed_range(Fixed::MIN..end) < third).count();
    assert!([narrow, wide].iter().all(|count| (2800..3200).contains(count)), "{narrow} {wide}");
}

#[test]
fn ranges_give_all_their_values_and_no_others() {
    let mut rng = Rng::new(8);
    let mut seen = |draw: fn(&mut Rng) -> i32| -> Vec<i32> {
        (0..200).map(|_| draw(&mut rng)).collect::<BTreeSet<_>>().into_iter().collect()
    };
    assert_eq!(seen(|rng| rng.range(-2..2)), [-2, -1, 0, 1]);
    assert_eq!(seen(|rng| rng.range_inclusive(i32::MAX - 1..=i32::MAX)), [i32::MAX - 1, i32::MAX]);
    assert_eq!(seen(|rng| rng.range_inclusive(i32::MIN..=i32::MAX).signum()), [-1, 1]);
    assert_eq!(seen(|rng| rng.angle().round().to_int()), [-3, -2, -1, 0, 1, 2, 3]);
    assert_eq!(seen(|rng| *rng.pick(&[4, 5, 6]).unwrap()), [4, 5, 6]);
}

#[test]
fn an_empty_range_gives_its_start() {
    let mut rng = Rng::new(9);
    assert_eq!((rng.below(0), rng.range(5..5), rng.pick::<u8>(&[])), (0, 5, None));
    assert_eq!(rng.fixed_range(Fixed::MAX..Fixed::MIN), Fixed::MAX);
}

#[test]
fn chance_keeps_its_odds() {
    let mut rng = Rng::new(10);
    let mut count = |odds| (0..4000).filter(|_| rng.chance(odds)).count();
    assert_eq!([count(Fixed::ZERO), count(Fixed::ONE)], [0, 4000]);
    assert!((900..1100).contains(&count(Fixed::ratio(1, 4))));
}

#[test]
fn every_order_of_a_shuffle_is_as_likely() {
    let mut rng = Rng::new(11);
    let mut counts = BTreeMap::new();
    for _ in 0..24_000 {
        let mut items = [1, 2, 3];
        rng.shuffle(&mut items);
        *counts.entry(items).or_insert(0) += 1;
    }
    assert!(counts.values().all(|count| (3800..4200).contains(count)), "{counts:?}");
}

#[test]
fn forks_differ_from_their_parent_and_each_other() {
    let mut parent = Rng::new(12);
    let mut rngs = [parent.fork(), parent.fork(), parent];
    let draws: BTreeSet<_> = (0..300).map(|turn| rngs[turn % 3].next_u64()).collect();
    assert_eq!(draws.len(), 300);
}
