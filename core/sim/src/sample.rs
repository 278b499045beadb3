//! Random inputs for games that bring no bot, drawn from the input type's shape.

use retick_math::Rng;
use rollback_ecs::{Shape, State};

use crate::Input;

const MAX_LIST_ITEMS: u32 = 3;

pub(crate) fn input<I: Input>(rng: &mut Rng) -> I {
    let mut bytes = Vec::new();
    write(&I::shape(), rng, &mut bytes);
    // A type with rules of its own, such as an opaque field, may refuse what was drawn.
    match I::from_bytes(&bytes) {
        Ok(input) if bytes.len() <= I::MAX_BYTES => input.sanitize(),
        _ => I::neutral(),
    }
}

fn write(shape: &Shape, rng: &mut Rng, out: &mut Vec<u8>) {
    match shape {
        Shape::Bool => (rng.below(2) == 1).encode(out),
        Shape::Unsigned { bytes } | Shape::Signed { bytes } | Shape::Fixed { bytes, .. } => {
            out.extend((0..*bytes).map(|_| rng.next_u32() as u8));
        }
        Shape::F32 => (rng.below(2001) as f32 / 1000.0 - 1.0).encode(out),
        Shape::F64 => (f64::from(rng.below(2001)) / 1000.0 - 1.0).encode(out),
        Shape::Char => char::from(b'a' + rng.below(26) as u8).encode(out),
        Shape::Entity => (rng.below(64), 0_u32).encode(out),
        Shape::Option(inner) => {
            let present = rng.below(2) == 1;
            present.encode(out);
            if present {
                write(inner, rng, out);
            }
        }
        Shape::Array { len, item } => (0..*len).for_each(|_| write(item, rng, out)),
        Shape::List(item) => {
            let len = rng.below(MAX_LIST_ITEMS + 1);
            len.encode(out);
            (0..len).for_each(|_| write(item, rng, out));
        }
        Shape::Struct(fields) => fields.iter().for_each(|(_, field)| write(field, rng, out)),
        Shape::Enum(variants) if !variants.is_empty() => {
            let chosen = rng.below(variants.len() as u32);
            (chosen as u8).encode(out);
            write(&variants[chosen as usize].1, rng, out);
        }
        // What is left begins with a length: leave it empty.
        _ => 0_u32.encode(out),
    }
}
