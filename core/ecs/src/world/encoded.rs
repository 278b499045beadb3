//! Values by their type's name, for tools that know a game only through its schema.

use crate::{Entity, Kind, Past, World, WorldError};

/// A value as its canonical bytes, which its type's [`Shape`](crate::Shape) can read.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[doc(hidden)]
pub struct EncodedValue {
    /// Who holds it, unless it is a resource.
    pub entity: Option<Entity>,
    /// Its canonical bytes.
    pub bytes: Vec<u8>,
}

impl Past<'_> {
    /// See [`World::encoded`].
    #[doc(hidden)]
    pub fn encoded(self, type_name: &str) -> Vec<EncodedValue> {
        let mut values = Vec::new();
        if let Some(id) = self.world.registry.find_name(type_name) {
            let (handle, kind) = (self.handles(), self.world.registry[id].schema.kind);
            self.encode(id, |index, bytes| {
                let entity = (kind != Kind::Resource).then(|| handle(index));
                values.push(EncodedValue { entity, bytes: bytes.to_vec() });
            });
        }
        values
    }
}

impl World {
    /// The values of the type with this name, in order of index.
    #[doc(hidden)]
    pub fn encoded(&self, type_name: &str) -> Vec<EncodedValue> {
        self.now().encoded(type_name)
    }

    /// Sets an entity's component, or with no entity a resource, from canonical bytes. The write is
    /// tracked like any other.
    #[doc(hidden)]
    pub fn set_encoded(
        &mut self,
        type_name: &str,
        entity: Option<Entity>,
        bytes: &[u8],
    ) -> Result<(), WorldError> {
        let of = self.raw_type(type_name).ok_or_else(|| WorldError::Unlisted(type_name.into()))?;
        let index = match (self.registry.entries()[of.number()].schema.kind, entity) {
            (Kind::Resource, None) => None,
            (Kind::Component, Some(entity)) if self.is_alive(entity) => Some(entity.index()),
            (Kind::Component, Some(entity)) => return Err(WorldError::Stale(entity)),
            _ => return Err(WorldError::WrongKind(type_name.into())),
        };
        Ok(self.raw_set(of, index, bytes)?)
    }
}
