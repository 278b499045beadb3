use std::any::TypeId;

use smallvec::SmallVec;

use super::parameter::Parameter;
use crate::registry::TypeInfo;
use crate::{Component, Stored};

/// How a query uses a type.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Role {
    /// A parameter that lends its values.
    Borrow {
        mutably: bool,
        required: bool,
    },
    Edit,
    All,
    None,
    Changed,
    Remove,
}

/// A query's signature, before it is bound to a world.
pub struct Declaration {
    pub(crate) name: &'static str,
    /// Parameters come first, in order.
    pub(super) types: SmallVec<[(Role, TypeInfo); 6]>,
    pub(super) events: Vec<TypeId>,
    /// Whether it names anything of an entity. If not, it runs once.
    pub(super) per_entity: bool,
    pub(super) edits_anything: bool,
}

#[expect(missing_docs, reason = "only the macros call these")]
impl Declaration {
    pub fn new(name: &'static str) -> Self {
        Self {
            name,
            types: SmallVec::new(),
            events: Vec::new(),
            per_entity: false,
            edits_anything: false,
        }
    }

    pub fn parameter<P: Parameter>(mut self) -> Self {
        P::declare(&mut self);
        self
    }

    pub fn all<T: Component>(self) -> Self {
        self.list::<T>(Role::All)
    }

    pub fn none<T: Component>(self) -> Self {
        self.list::<T>(Role::None)
    }

    pub fn changed<T: Component>(self) -> Self {
        self.list::<T>(Role::Changed)
    }

    pub fn remove<T: Component>(self) -> Self {
        self.list::<T>(Role::Remove)
    }

    fn list<T: Component>(mut self, role: Role) -> Self {
        self.per_entity = true;
        self.add::<T>(role);
        self
    }

    pub(super) fn add<T: Stored>(&mut self, role: Role) {
        self.types.push((role, TypeInfo::of::<T>()));
    }

    /// A type that is borrowed twice, at least once mutably. The macros see only those that are
    /// spelled alike.
    pub(super) fn borrow_conflict(&self) -> Option<&'static str> {
        let borrows = || {
            self.types.iter().filter_map(|(role, info)| match role {
                Role::Borrow { mutably, .. } => Some((info, *mutably)),
                _ => None,
            })
        };
        let is_shared = |id: TypeId| borrows().filter(|(other, _)| other.id == id).count() > 1;
        borrows().find(|(info, mutably)| *mutably && is_shared(info.id)).map(|(info, _)| info.name)
    }
}
