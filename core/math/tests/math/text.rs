use std::collections::BTreeMap;

use retick_math::{Fixed, Rng, Vec3};

use crate::{any_number, extremes, number};

fn from_toml(value: &str) -> Result<Fixed, toml::de::Error> {
    toml::from_str::<BTreeMap<String, Fixed>>(&format!("speed = {value}")).map(|map| map["speed"])
}

fn to_toml(value: Fixed) -> String {
    toml::Value::try_from(value).unwrap().to_string()
}

#[test]
fn every_format_gives_back_the_same_bits() {
    let mut rng = Rng::new(2);
    for value in (0..2000).map(|_| any_number(&mut rng)).chain(extremes()) {
        assert_eq!(number(&value.to_string()), value);
        assert_eq!(from_toml(&to_toml(value)).unwrap(), value);
        let bytes = postcard::to_allocvec(&value).unwrap();
        assert_eq!(postcard::from_bytes::<i64>(&bytes).unwrap(), value.to_bits());
        assert_eq!(postcard::from_bytes::<Fixed>(&bytes).unwrap(), value);
    }
}

#[test]
fn toml_holds_plain_numbers() {
    assert_eq!(from_toml("-3").unwrap(), Fixed::from_int(-3));
    assert_eq!(from_toml("0.1").unwrap().to_bits(), 429_496_730);
    assert_eq!(from_toml("'1e-1'").unwrap().to_bits(), 429_496_730);
    assert_eq!(to_toml(number("0.1")), "0.1");
    let vectors: BTreeMap<String, Vec3> =
        toml::from_str("short = [1, 2.0, 3]\nlong = { x = 1, y = 2, z = 3 }").unwrap();
    assert_eq!([vectors["short"], vectors["long"]], [Vec3::from_ints(1, 2, 3); 2]);
}

#[test]
fn a_bad_number_is_an_error_that_gives_the_range() {
    for bad in ["2147483648", "1e30", "nan", "-inf", "'fast'", "'3e9'", "true"] {
        let error = from_toml(bad).unwrap_err().to_string();
        assert!(error.contains("between -2147483648 and 2147483648"), "{error}");
    }
    assert!("1,5".parse::<Fixed>().unwrap_err().to_string().starts_with("`1,5` is not a number"));
}
