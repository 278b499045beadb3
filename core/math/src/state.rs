use rollback_ecs::{DecodeError, Layout, Reader, Shape, Sink, State};

use crate::Fixed;

impl State for Fixed {
    const LAYOUT: Layout = Layout::plain(8);

    fn shape() -> Shape {
        Shape::Fixed { bytes: 8, fraction_bits: 32 }
    }

    fn encode(&self, out: &mut impl Sink) {
        self.to_bits().encode(out);
    }

    fn decode(reader: &mut Reader<'_>) -> Result<Self, DecodeError> {
        i64::decode(reader).map(Self::from_bits)
    }
}
