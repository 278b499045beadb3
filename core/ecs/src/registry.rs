//! Which types a world knows, and the column of each.

use std::any::{TypeId, type_name};
use std::hash::{BuildHasherDefault, Hasher};

use xxhash_rust::xxh3::xxh3_64;

use crate::codec::Codec;
use crate::storage::{Column, Mark};
use crate::{Kind, SchemaEntry, Stored, WorldError};

/// A column's place in one world. It depends on the order of use, so it never reaches the state.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct ColumnId(pub(crate) usize);

impl ColumnId {
    pub(crate) const ALIVE: Self = Self(0);
    pub(crate) const GENERATION: Self = Self(1);
    /// Stands for a type that a read-only query names and the world has never seen.
    pub(crate) const MISSING: Self = Self(usize::MAX);
}

/// A stored type, known at run time.
#[derive(Clone, Copy)]
pub(crate) struct TypeInfo {
    pub(crate) id: TypeId,
    pub(crate) name: &'static str,
    rust_name: &'static str,
    shape: fn() -> Option<crate::Shape>,
    pub(crate) new_column: fn() -> Box<Column>,
    kind: Kind,
}

impl TypeInfo {
    pub(crate) fn of<T: Stored>() -> Self {
        Self {
            id: TypeId::of::<T>(),
            name: T::NAME,
            rust_name: type_name::<T>(),
            shape: T::Codec::shape,
            new_column: Column::new::<T>,
            kind: T::KIND,
        }
    }
}

pub(crate) struct Registered {
    pub(crate) schema: SchemaEntry,
    pub(crate) name_hash: u64,
    /// The mark columns of the queries that have this type in their `Changed` list.
    pub(crate) readers: Vec<ColumnId>,
    rust_name: &'static str,
}

#[expect(clippy::disallowed_types, reason = "it is only looked up, never iterated")]
type TypeMap<V> = std::collections::HashMap<TypeId, V, BuildHasherDefault<TypeIdHasher>>;

#[derive(Default)]
pub(crate) struct Registry {
    entries: Vec<Registered>,
    by_type: TypeMap<ColumnId>,
    by_name: Vec<ColumnId>,
    pub(crate) frozen: bool,
}

impl Registry {
    #[inline]
    pub(crate) fn find(&self, id: TypeId) -> Option<ColumnId> {
        self.by_type.get(&id).copied()
    }

    pub(crate) fn find_name(&self, name: &str) -> Option<ColumnId> {
        self.search(name).ok().map(|at| self.by_name[at])
    }

    fn search(&self, name: &str) -> Result<usize, usize> {
        self.by_name.binary_search_by(|id| self[*id].schema.name.as_str().cmp(name))
    }

    /// In order of name, which is the order of checksums and snapshots.
    pub(crate) fn sorted(&self) -> impl Iterator<Item = (ColumnId, &Registered)> {
        self.by_name.iter().map(|id| (*id, &self[*id]))
    }

    /// In order of `ColumnId`.
    pub(crate) fn entries(&self) -> &[Registered] {
        &self.entries
    }

    pub(crate) fn add_type(&mut self, info: &TypeInfo) -> Result<ColumnId, WorldError> {
        let id = self.add(info, info.name.to_owned())?;
        self.by_type.insert(info.id, id);
        Ok(id)
    }

    /// Adds the mark column of a query that watches the `watched` types.
    pub(crate) fn add_marks(
        &mut self,
        query: &str,
        watched: &[ColumnId],
    ) -> Result<ColumnId, WorldError> {
        let id = self.add(&TypeInfo::of::<Mark>(), format!("{}.{query}", Mark::NAME))?;
        watched.iter().for_each(|column| self.entries[column.0].readers.push(id));
        Ok(id)
    }

    fn add(&mut self, info: &TypeInfo, name: String) -> Result<ColumnId, WorldError> {
        let at = match self.search(&name) {
            Ok(at) => {
                let first = self[self.by_name[at]].rust_name;
                return Err(WorldError::DuplicateName { name, first, second: info.rust_name });
            }
            Err(_) if self.frozen => return Err(WorldError::Unlisted(name)),
            Err(at) => at,
        };
        let id = ColumnId(self.entries.len());
        self.by_name.insert(at, id);
        self.entries.push(Registered {
            name_hash: xxh3_64(name.as_bytes()),
            schema: SchemaEntry { name, kind: info.kind, shape: (info.shape)() },
            readers: Vec::new(),
            rust_name: info.rust_name,
        });
        Ok(id)
    }
}

impl std::ops::Index<ColumnId> for Registry {
    type Output = Registered;

    #[inline]
    fn index(&self, id: ColumnId) -> &Registered {
        &self.entries[id.0]
    }
}

/// A `TypeId` is a hash already.
#[derive(Default)]
struct TypeIdHasher(u64);

impl Hasher for TypeIdHasher {
    #[inline]
    fn write(&mut self, bytes: &[u8]) {
        for chunk in bytes.chunks(8) {
            let mut word = [0; 8];
            word[..chunk.len()].copy_from_slice(chunk);
            self.0 ^= u64::from_ne_bytes(word);
        }
    }

    #[inline]
    fn finish(&self) -> u64 {
        self.0
    }
}
