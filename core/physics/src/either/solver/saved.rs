//! The solver's canonical bytes: one opaque value, which holds the CRC-32 of its rest, rapier's sets
//! in postcard's format without their shapes, the [`Record`], the places of those shapes, and the
//! sets' length.
//!
//! Rapier trusts its indices, so the CRC is checked before it sees a byte. It comes first because a
//! diff tells opaque values apart by their CRC-32, which is the same for all that end with their own.

use retick::ecs::{DecodeError, Layout, Reader, Shape, Sink, State};

use super::{Holder, Record, Sets, Solver, body_handle, collider_handle, joint_handle, user_data};
use crate::common::encoder;

const DAMAGED: DecodeError = DecodeError::Invalid("physics solver");
/// About what a body, its collider and one contact take, so that the buffer seldom grows.
const USUAL_ITEM_BYTES: usize = 700;

impl State for Solver {
    const LAYOUT: Layout = Layout::VARIABLE;

    fn shape() -> Shape {
        Shape::Opaque
    }

    fn encode(&self, out: &mut impl Sink) {
        let items =
            self.record.bodies.len() + self.record.colliders.len() + self.record.contacts.len();
        let mut bytes = Vec::with_capacity(items * USUAL_ITEM_BYTES);
        let cuts = encoder::encode_without_shapes(&self.sets, &mut bytes);
        let sets_len = bytes.len() as u32;
        self.record.encode(&mut bytes);
        (cuts, sets_len).encode(&mut bytes);
        let crc = crc32fast::hash(&bytes);
        ((size_of_val(&crc) + bytes.len()) as u32, crc).encode(out);
        out.put(&bytes);
    }

    fn decode(reader: &mut Reader<'_>) -> Result<Self, DecodeError> {
        let len = u32::decode(reader)?;
        read(reader.take(len as usize)?).filter(Self::is_consistent).ok_or(DAMAGED)
    }
}

fn read(bytes: &[u8]) -> Option<Solver> {
    let (crc, bytes) = bytes.split_first_chunk()?;
    if crc32fast::hash(bytes) != u32::from_le_bytes(*crc) {
        return None;
    }
    let (bytes, sets_len) = bytes.split_last_chunk()?;
    let (cut_sets, rest) = bytes.split_at_checked(u32::from_le_bytes(*sets_len) as usize)?;
    let (record, cuts) = <(Record, Vec<u32>)>::from_bytes(rest).ok()?;

    // Rapier writes its colliders in order of their slots.
    let mut links: Vec<_> = record.colliders.values().collect();
    links.sort_by_key(|link| link.slot);
    if links.len() != cuts.len() {
        return None;
    }
    let (mut whole, mut copied) = (Vec::with_capacity(cut_sets.len()), 0);
    for (link, cut) in links.into_iter().zip(cuts) {
        whole.extend_from_slice(cut_sets.get(copied..cut as usize)?);
        encoder::encode(&link.collider.shape.build().ok()?, &mut whole);
        copied = cut as usize;
    }
    whole.extend_from_slice(&cut_sets[copied..]);
    match postcard::take_from_bytes::<Sets>(&whole) {
        Ok((sets, [])) => Some(Solver { sets, record }),
        _ => None,
    }
}

impl Solver {
    /// Whether the links and rapier's sets hold the same things, as this crate's own indexing assumes.
    fn is_consistent(&self) -> bool {
        let Self { sets, record } = self;
        let bodies_agree = record.bodies.iter().all(|(entity, link)| {
            let raw = sets.bodies.get(body_handle(link.slot));
            raw.is_some_and(|raw| raw.user_data == user_data(*entity))
        });
        let colliders_agree = record.colliders.iter().all(|(entity, link)| {
            let parent = match link.holder {
                Holder::Body(slot) => Some(body_handle(slot)),
                Holder::World(_) => None,
            };
            let raw = sets.colliders.get(collider_handle(link.slot));
            raw.is_some_and(|raw| raw.user_data == user_data(*entity) && raw.parent() == parent)
                && parent.is_none_or(|body| sets.bodies.contains(body))
        });
        let joints_agree =
            record.joints.values().all(|link| sets.joints.contains(joint_handle(link.slot)));
        bodies_agree
            && colliders_agree
            && joints_agree
            && sets.bodies.len() == record.bodies.len()
            && sets.colliders.len() == record.colliders.len()
            && sets.joints.len() == record.joints.len()
    }
}
