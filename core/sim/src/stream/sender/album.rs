//! Each entity's picture, taken once for all clients, and only if one of them sees it.

use std::sync::Arc;

use rollback_ecs::__private::RawType;
use rollback_ecs::{Entity, World};

use crate::stream::Plan;
use crate::stream::picture::{Key, Picture};

#[derive(Default)]
pub(super) struct Album {
    /// By key: what others see, and what the owner sees.
    pages: Vec<[Page; 2]>,
    /// Resources can be large and constant, so they share no bit.
    written_resources: Vec<RawType>,
}

#[derive(Clone, Default)]
struct Page {
    picture: Option<Arc<Picture>>,
    /// The types that were written since. Past 64 they share bits, which only costs time.
    written: u64,
}

fn bit(of: RawType) -> u64 {
    1 << (of.number() % 64)
}

impl Album {
    pub(super) fn note_write(&mut self, of: RawType, index: Option<u32>) {
        let key = index.map_or(Key::RESOURCES, Key::of);
        self.pages
            .get_mut(key.0 as usize)
            .into_iter()
            .flatten()
            .for_each(|it| it.written |= bit(of));
        if index.is_none() && !self.written_resources.contains(&of) {
            self.written_resources.push(of);
        }
    }

    /// It is the same allocation for as long as nothing in it changes.
    pub(super) fn picture(
        &mut self,
        plan: &Plan,
        world: &World,
        entity: Option<Entity>,
        is_owned: bool,
    ) -> &Arc<Picture> {
        let key = entity.map_or(Key::RESOURCES, |entity| Key::of(entity.index())).0 as usize;
        if self.pages.len() <= key {
            self.pages.resize(key + 1, Default::default());
        }
        let Page { picture, written } = &mut self.pages[key][usize::from(is_owned)];
        let (written, old) = (std::mem::take(written), picture.take());
        let old = old.filter(|old| old.entity == entity);
        if let Some(old) = old.as_ref().filter(|_| written == 0) {
            return picture.insert(old.clone());
        }
        let is_written = |of: RawType| match entity {
            Some(_) => written & bit(of) != 0,
            None => self.written_resources.contains(&of),
        };
        let new = Picture::take(plan, world, entity, is_owned, |rule, number| {
            old.as_ref().filter(|_| !is_written(rule.raw))?.value(number).cloned()
        });
        if entity.is_none() {
            self.written_resources.clear();
        }
        let same = old.filter(|old| **old == new && old.withheld == new.withheld);
        picture.insert(same.unwrap_or_else(|| Arc::new(new)))
    }
}
