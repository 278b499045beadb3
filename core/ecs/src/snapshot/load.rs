use super::{FORMAT_VERSION, Header, MAGIC, SnapshotError};
use crate::registry::ColumnId;
use crate::storage::{Column, IndexSet, block_of};
use crate::world::{CHECKSUM_VERSION, Events, RESOURCE_INDEX, combine};
use crate::{DecodeError, Kind, MAX_ENTITIES, Reader, SchemaEntry, State, World};

impl World {
    /// Replaces the state and the tick, and empties the history. The world must know each type that
    /// has values in the snapshot. Memory use is bounded by the snapshot's length.
    ///
    /// # Panics
    /// If called from inside `run`.
    #[track_caller]
    pub fn load_snapshot(&mut self, snapshot: &[u8]) -> Result<(), SnapshotError> {
        self.assert_idle("load_snapshot");
        let (header, mut reader) = open(snapshot)?;
        let mut columns = self.read_columns(header.sections, &mut reader)?;
        reader.finish()?;
        self.check_holders(&columns)?;
        let sum = |column: &Column| column.table.sum_at(&column.held, header.tick);
        let loaded = combine(
            self.registry.sorted().map(|(id, entry)| (entry.name_hash, sum(&columns[id.0]))),
        );
        if loaded != header.checksum {
            return Err(SnapshotError::OtherChecksum { saved: header.checksum, loaded });
        }
        self.touch_everything();
        for (id, column) in columns.iter_mut().enumerate() {
            column.held.succeed(&self.column(ColumnId(id)).held);
        }
        self.columns = columns.into_iter().map(Some).collect();
        self.events = Events::default();
        (self.tick, self.oldest) = (header.tick, header.tick);
        Ok(())
    }

    /// A new column for each of this world's.
    fn read_columns(
        &self,
        sections: u32,
        reader: &mut Reader<'_>,
    ) -> Result<Vec<Box<Column>>, SnapshotError> {
        let empty = |id| {
            self.column(ColumnId(id))
                .table
                .decode_column(IndexSet::default(), &mut Reader::new(&[]))
        };
        let mut columns = (0..self.columns.len()).map(empty).collect::<Result<Vec<_>, _>>()?;
        let mut previous_name = String::new();
        for _ in 0..sections {
            let theirs = SchemaEntry::decode(reader)?;
            if theirs.name <= previous_name {
                return Err(DecodeError::Invalid("order of types").into());
            }
            let Some(id) = self.registry.find_name(&theirs.name) else {
                return Err(SnapshotError::UnknownType(theirs.name));
            };
            let ours = &self.registry[id].schema;
            if *ours != theirs {
                let (ours, described) = (ours.to_string(), theirs.to_string());
                return Err(SnapshotError::OtherShape {
                    name: theirs.name,
                    ours,
                    theirs: described,
                });
            }
            let mut held = IndexSet::default();
            read_masks(reader)?.into_iter().for_each(|(block, mask)| held.set_word(block, mask));
            columns[id.0] = self.column(id).table.decode_column(held, reader)?;
            previous_name = theirs.name;
        }
        Ok(columns)
    }

    /// The rest of the crate takes these facts for granted.
    fn check_holders(&self, columns: &[Box<Column>]) -> Result<(), DecodeError> {
        let alive = &columns[ColumnId::ALIVE.0].held;
        if !alive.is_subset(&columns[ColumnId::GENERATION.0].held) {
            return Err(DecodeError::Invalid("entity: it has no generation"));
        }
        let is_sound =
            columns.iter().zip(self.registry.entries()).all(|(column, entry)| {
                match entry.schema.kind {
                    Kind::Component | Kind::Marks => column.held.is_subset(alive),
                    Kind::Resource => column.held.iter().all(|index| index == RESOURCE_INDEX),
                    Kind::Allocator => true,
                }
            });
        if is_sound { Ok(()) } else { Err(DecodeError::Invalid("value: no entity holds it")) }
    }
}

/// Checks the envelope, and returns a reader of the sections.
pub(super) fn open(snapshot: &[u8]) -> Result<(Header, Reader<'_>), SnapshotError> {
    let after_magic = snapshot.strip_prefix(&MAGIC).ok_or(SnapshotError::NotASnapshot)?;
    let (content, crc) = after_magic.split_last_chunk().ok_or(SnapshotError::Damaged)?;
    // Every format version ends with this CRC, so damage is never mistaken for a later release.
    if crc32fast::hash(&snapshot[..MAGIC.len() + content.len()]) != u32::from_le_bytes(*crc) {
        return Err(SnapshotError::Damaged);
    }
    let mut reader = Reader::new(content);
    let format_version = u16::decode(&mut reader)?;
    if format_version != FORMAT_VERSION {
        return Err(SnapshotError::NewerFormat(format_version));
    }
    let header = Header::decode(&mut reader)?;
    if header.checksum_version != CHECKSUM_VERSION {
        return Err(SnapshotError::NewerChecksum(header.checksum_version));
    }
    Ok((header, reader))
}

/// Each block that has values, with its mask, in order.
pub(super) fn read_masks(reader: &mut Reader<'_>) -> Result<Vec<(usize, u128)>, DecodeError> {
    let (mut masks, mut lowest) = (Vec::new(), 0);
    for _ in 0..u32::decode(reader)? {
        let (block, mask) = <(u32, u128)>::decode(reader)?;
        let block = block as usize;
        if mask == 0 || !(lowest..block_of(MAX_ENTITIES)).contains(&block) {
            return Err(DecodeError::Invalid("block of entities"));
        }
        masks.push((block, mask));
        lowest = block + 1;
    }
    Ok(masks)
}
