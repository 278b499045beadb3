use crate::storage::Column;
use crate::{HistoryError, Tick, World};

/// The version of the checksum's definition, which snapshots record.
pub const CHECKSUM_VERSION: u16 = 1;

/// crc32fast dispatches on each call, so the sums are gathered first.
const BATCH_TYPES: usize = 16;

impl World {
    /// The CRC-32 of the state. It depends on which entity holds which value and on nothing else:
    /// not on the tick, the history, the order in which types were first used, or the platform.
    pub fn checksum(&self) -> u32 {
        self.combine(|column| column.table.sum_at(&column.held, self.tick))
    }

    /// The checksum of a retained tick, without rewinding. It hashes what the ticks between this
    /// one and the last one asked for have changed.
    pub fn checksum_at(&self, tick: Tick) -> Result<u32, HistoryError> {
        self.check_retained(tick)?;
        Ok(self.combine(|column| column.table.sum_at(&column.held, tick)))
    }

    /// The checksum of a retained tick, by hashing every value. It differs from
    /// [`checksum_at`](Self::checksum_at) only if a write bypassed change tracking.
    pub fn checksum_from_scratch(&self, tick: Tick) -> Result<u32, HistoryError> {
        self.check_retained(tick)?;
        Ok(self.combine(|column| column.sum_from_scratch(tick)))
    }

    /// Each type's share of the checksum, in the order of the [`schema`](Self::schema). Two worlds
    /// can compare these to find the type in which they differ.
    #[doc(hidden)]
    pub fn type_sums(&self) -> Vec<u64> {
        let columns = self.registry.sorted().map(|(id, _)| self.column(id));
        columns.map(|column| column.table.sum_at(&column.held, self.tick)).collect()
    }

    #[inline]
    fn combine(&self, sum: impl Fn(&Column) -> u64) -> u32 {
        combine(self.registry.sorted().map(|(id, entry)| (entry.name_hash, sum(self.column(id)))))
    }
}

/// The CRC of each type's name hash and sum, in order of name. A type with no values is left out.
#[inline]
pub(crate) fn combine(sums: impl Iterator<Item = (u64, u64)>) -> u32 {
    let (mut crc, mut batch, mut len) = (crc32fast::Hasher::new(), [[0; 16]; BATCH_TYPES], 0);
    for (name_hash, sum) in sums.filter(|(_, sum)| *sum != 0) {
        batch[len] = (u128::from(sum) << 64 | u128::from(name_hash)).to_le_bytes();
        len = (len + 1) % BATCH_TYPES;
        if len == 0 {
            crc.update(batch.as_flattened());
        }
    }
    crc.update(batch[..len].as_flattened());
    crc.finalize()
}
