use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::marker::PhantomData;
use std::net::Ipv4Addr;
use std::sync::Arc;

use rollback_ecs::prelude::*;
use rollback_ecs::{DecodeError, Shape, WorldError};

use crate::{Health, Score, crowd};

#[derive(State, Clone, Debug, PartialEq)]
pub(crate) enum Stance {
    Idle,
    Charging { ticks: u16 },
    Holding(Entity, bool),
}

#[derive(Component, Clone, Debug, PartialEq)]
pub(crate) struct Everything {
    pub(crate) count: usize,
    pub(crate) offset: isize,
    pub(crate) huge: (u128, i8, f64, char),
    pub(crate) points: Vec<(i16, f32)>,
    pub(crate) stances: [Stance; 3],
    pub(crate) target: Option<Entity>,
    pub(crate) by_name: BTreeMap<String, u8>,
    pub(crate) set: BTreeSet<u8>,
    pub(crate) keys: BTreeMap<u8, ()>,
    pub(crate) queue: VecDeque<Tick>,
    pub(crate) shared: (Arc<[u8]>, Arc<str>, Box<u32>, PhantomData<u8>),
    #[state(serde)]
    pub(crate) address: Ipv4Addr,
}

impl Everything {
    pub(crate) fn sample() -> Self {
        Self {
            count: 7,
            offset: -7,
            huge: (u128::MAX, -128, 0.1, 'é'),
            points: vec![(-1, 1.5), (2, -0.0)],
            stances: [
                Stance::Idle,
                Stance::Charging { ticks: 3 },
                Stance::Holding(Entity::new(1, 2), true),
            ],
            target: Some(Entity::new(3, 1)),
            by_name: [("shield".into(), 1), ("sword".into(), 2)].into(),
            set: [4, 5].into(),
            keys: [(6, ())].into(),
            queue: [Tick(8)].into(),
            shared: ([1, 2].into(), "text".into(), Box::new(9), PhantomData),
            address: Ipv4Addr::LOCALHOST,
        }
    }
}

#[test]
fn canonical_bytes_are_little_endian_with_wide_sizes_and_one_nan() {
    assert_eq!((0x0102_u16, 3_usize).to_bytes(), [2, 1, 3, 0, 0, 0, 0, 0, 0, 0]);
    assert_eq!(vec![Some(true), None].to_bytes(), [2, 0, 0, 0, 1, 1, 0]);
    assert_eq!(Stance::Charging { ticks: 3 }.to_bytes(), [1, 3, 0]);
    assert_eq!(f32::from_bits(0xffc0_0001).to_bytes(), f32::NAN.to_bytes());
    assert_eq!((-f64::NAN).to_bytes(), 0x7ff8_0000_0000_0000_u64.to_bytes());
    assert_ne!(0.0_f32.to_bytes(), (-0.0_f32).to_bytes());
}

#[test]
fn a_value_and_its_shape_decode_to_what_they_were() {
    assert_eq!(Everything::from_bytes(&Everything::sample().to_bytes()), Ok(Everything::sample()));
    let shape = <(Everything, Shape)>::shape();
    assert_eq!(Shape::from_bytes(&shape.to_bytes()), Ok(shape));
    assert_eq!(
        <(Stance, Option<f32>, BTreeMap<char, [f64; 2]>, Vec<String>, i8, Shape)>::shape()
            .to_string(),
        "{0: (Idle | Charging {ticks: u16} | Holding {0: entity, 1: bool}), 1: option<f32>, \
         2: map<char, [f64; 2]>, 3: [text], 4: i8, 5: opaque}"
    );
}

#[test]
fn only_canonical_bytes_decode() {
    let bytes = Everything::sample().to_bytes();
    for len in 0..bytes.len() {
        assert!(Everything::from_bytes(&bytes[..len]).is_err());
        assert!(Everything::shape().fields(&bytes[..len]).is_err());
    }
    for (at, flip) in (0..bytes.len()).flat_map(|at| [1, 0x80, 0xff].map(|flip| (at, flip))) {
        let mut altered = bytes.clone();
        altered[at] ^= flip;
        if let Ok(value) = Everything::from_bytes(&altered) {
            assert_eq!(value.to_bytes(), altered);
            assert!(
                !Everything::shape().differences(&bytes, &altered).unwrap().is_empty(),
                "byte {at}"
            );
        }
    }
    assert_eq!(u8::from_bytes(&[1, 2]), Err(DecodeError::TrailingBytes));
    assert_eq!(
        BTreeSet::<u8>::from_bytes(&[2, 0, 0, 0, 5, 5]),
        Err(DecodeError::Invalid("order of a set"))
    );
    assert_eq!(f32::from_bytes(&[1, 0, 0xc0, 0x7f]), Err(DecodeError::Invalid("f32")));
}

#[test]
fn a_short_input_cannot_claim_much_memory_time_or_depth() {
    assert_eq!(Vec::<u64>::from_bytes(&[0xff; 4]), Err(DecodeError::TooLarge));
    assert_eq!(Vec::<()>::from_bytes(&[0xff; 4]), Err(DecodeError::TooLarge));
    assert_eq!(Vec::<()>::shape().fields(&[0xff; 4]), Err(DecodeError::TooLarge));
    assert_eq!(
        Shape::from_bytes(&vec![10_u8; 100_000].to_bytes()),
        Err(DecodeError::Invalid("shape"))
    );
}

#[test]
fn fixed_point_fields_read_as_decimals() {
    let shape = Shape::Fixed { bytes: 4, fraction_bits: 16 };
    assert_eq!(Shape::from_bytes(&shape.to_bytes()).unwrap().to_string(), "fixed32.16");
    let read = |units: i32| shape.fields(&units.to_bytes()).unwrap().remove(0).value;
    assert_eq!([0, 65_536 * 10, -98_304, 1].map(read), ["0", "10", "-1.5", "0.00002"]);
}

#[test]
fn values_can_be_read_and_written_by_type_name() {
    let mut world = crowd(2, 1);
    let [first, second] = [0, 1].map(|index| Entity::new(index, 0));
    world.register::<Score>().run();
    world.set_encoded("Health", Some(second), &40_i32.to_bytes()).unwrap();
    world.set_encoded("Score", None, &6_i64.to_bytes()).unwrap();
    assert_eq!((world.get(second), world.resource()), (Some(&Health(40)), Some(&Score(6))));
    let read = |name| {
        world
            .encoded(name)
            .into_iter()
            .map(|value| (value.entity, value.bytes[0]))
            .collect::<Vec<_>>()
    };
    assert_eq!(read("Health"), [(Some(first), 1), (Some(second), 40)]);
    assert_eq!((read("Score"), read("Mana")), (vec![(None, 6)], vec![]));

    let (crc, stale) = (world.checksum(), Entity::new(1, 9));
    assert_eq!(world.set_encoded("Mana", None, &[]), Err(WorldError::Unlisted("Mana".into())));
    assert_eq!(
        world.set_encoded("Health", None, &[0; 4]),
        Err(WorldError::WrongKind("Health".into()))
    );
    assert_eq!(world.set_encoded("Health", Some(stale), &[0; 4]), Err(WorldError::Stale(stale)));
    assert_eq!(world.set_encoded("Health", Some(first), &[0]), Err(DecodeError::Truncated.into()));
    assert_eq!(world.checksum(), crc);
    world.rollback(Tick(0)).unwrap();
    assert_eq!((world.get(second), world.resource::<Score>()), (Some(&Health(1)), None));
}
