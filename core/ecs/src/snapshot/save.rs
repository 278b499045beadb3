use super::{FORMAT_VERSION, Header, MAGIC, SnapshotError};
use crate::codec::leaf_of_bytes;
use crate::storage::{Slot, block_of};
use crate::world::{CHECKSUM_VERSION, combine};
use crate::{Past, State, World};

impl World {
    /// The state and the tick, as bytes that any platform can load. Equal states give equal bytes.
    pub fn snapshot(&self) -> Result<Vec<u8>, SnapshotError> {
        self.now().snapshot()
    }
}

impl Past<'_> {
    /// See [`World::snapshot`].
    pub fn snapshot(self) -> Result<Vec<u8>, SnapshotError> {
        // The sums are of the bytes themselves, so even a world with untracked writes can be saved.
        let (mut body, mut sums, mut scratch) = (Vec::new(), Vec::new(), Vec::new());
        let (mut masks, mut values) = (Vec::<(u32, u128)>::new(), Vec::new());
        for (id, entry) in self.world.registry.sorted() {
            let column = self.world.column(id);
            if entry.schema.shape.is_none() && column.table.has_values_at(&column.held, self.tick) {
                return Err(SnapshotError::Unsaved(entry.schema.name.clone()));
            }
            let mut sum = 0_u64;
            self.encode(id, |index, bytes| {
                sum = sum.wrapping_add(leaf_of_bytes(bytes, index, &mut scratch));
                let (block, bit) = (block_of(index) as u32, Slot::of(index as usize).bit);
                match masks.last_mut() {
                    Some((last, mask)) if *last == block => *mask |= bit,
                    _ => masks.push((block, bit)),
                }
                values.extend_from_slice(bytes);
            });
            if masks.is_empty() {
                continue;
            }
            entry.schema.encode(&mut body);
            std::mem::take(&mut masks).encode(&mut body);
            body.append(&mut values);
            sums.push((entry.name_hash, sum));
        }
        let header = Header {
            checksum_version: CHECKSUM_VERSION,
            tick: self.tick,
            sections: sums.len() as u32,
            checksum: combine(sums.into_iter()),
        };
        let mut bytes = (MAGIC, FORMAT_VERSION, header).to_bytes();
        bytes.append(&mut body);
        crc32fast::hash(&bytes).encode(&mut bytes);
        Ok(bytes)
    }
}
