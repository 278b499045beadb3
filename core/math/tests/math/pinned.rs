use retick_math::{Fixed, Rng, Vec3};

use crate::{any_number, extremes};

/// If this changes, so does every game's simulation, and recorded matches stop replaying.
const PINNED_CRC: u32 = 0xe7fc26fb;

#[test]
fn results_have_the_same_bits_on_every_platform() {
    let mut crc = crc32fast::Hasher::new();
    let mut record = |results: &[Fixed]| {
        results.iter().for_each(|result| crc.update(&result.to_bits().to_le_bytes()));
    };
    let mut rng = Rng::new(13);
    let values: Vec<_> = (0..100).map(|_| any_number(&mut rng)).chain(extremes()).collect();

    let sweep = (-7000..=7000).map(|thousandths| Fixed::ratio(thousandths, 1000));
    for x in sweep.chain(values.iter().copied()) {
        record(&[x.sin(), x.cos(), x.tan(), x.asin(), x.acos(), x.sqrt(), x.wrap_angle()]);
    }
    for &x in &values {
        for &y in &values {
            record(&[y.atan2(x), x * y, x / y, x % y]);
            for z in [Fixed::ZERO, Fixed::ONE, Fixed::MIN] {
                let vector = Vec3::new(x, y, z);
                record(&vector.normalize().to_array());
                record(&[vector.length()]);
            }
        }
    }
    assert_eq!(crc.finalize(), PINNED_CRC);
}
