//! The behaviour of `retick-math`, through its public interface.

mod numbers;
mod pinned;
mod random;
mod shapes;
mod text;
mod trigonometry;
mod vectors;

use retick_math::{Fixed, Rng};

fn number(text: &str) -> Fixed {
    text.parse().unwrap()
}

/// The values at which arithmetic is likeliest to go wrong.
fn extremes() -> Vec<Fixed> {
    let positive = [Fixed::DELTA, Fixed::HALF, Fixed::ONE, Fixed::PI, 46_341.into(), Fixed::MAX];
    positive
        .into_iter()
        .flat_map(|value| [value, -value])
        .chain([Fixed::ZERO, Fixed::MIN])
        .collect()
}

/// A number of any sign, with every magnitude about as likely.
fn any_number(rng: &mut Rng) -> Fixed {
    Fixed::from_bits(rng.next_u64() as i64 >> rng.below(64))
}

#[track_caller]
fn assert_within_steps(actual: Fixed, expected: f64, steps: f64) {
    let error = (actual.to_f64() - expected).abs() / Fixed::DELTA.to_f64();
    assert!(error <= steps, "{actual} is {error} steps from {expected}");
}
