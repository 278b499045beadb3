//! Writes an update into a replica's world.

use std::sync::Arc;

use rollback_ecs::{DecodeError, Entity, Tick, World};

use super::view::{Arrival, StreamedView, ViewChange, ViewChangeKind};
use crate::stream::Plan;
use crate::stream::picture::{Causes, Key, Picture, Value};
use crate::stream::wire::{BitReader, Header, Record};

/// An update, read in full before any of it is applied.
pub(super) struct Decoded {
    pub(super) header: Header,
    /// Each with its tick and its rule's number.
    events: Vec<(Tick, usize, Vec<u8>)>,
    records: Vec<Record<Picture>>,
}

impl Decoded {
    /// The view must have been at the update's baseline.
    pub(super) fn read(view: &mut StreamedView, bytes: &[u8]) -> Result<Self, DecodeError> {
        let mut from = BitReader::new(bytes);
        let header = Header::read(&mut from)?;
        view.history.move_baseline(header.baseline);
        let (plan, mut events, mut records) = (&*view.plan, Vec::new(), Vec::<Record<_>>::new());
        for _ in 0..header.events {
            let tick = header.tick - from.count_up_to(header.tick.0, "tick of an event")?;
            from.align()?;
            let number = usize::try_from(from.count()?).unwrap_or(usize::MAX);
            let form = plan.event_forms.get(number).ok_or(DecodeError::Invalid("event"))?;
            let mut event = Vec::new();
            form.read(None, &mut from, &mut event)?;
            from.align()?;
            events.push((tick, number, event));
        }
        for _ in 0..header.records {
            let next = records.last().map_or(Key::RESOURCES, |last| Key(last.key.0 + 1));
            records.push(Record::read(plan, next, |key| view.history.at_baseline(key), &mut from)?);
        }
        from.finish().map(|()| Self { header, events, records })
    }

    /// Emits the events of the world's current tick.
    pub(super) fn emit_events(&self, plan: &Plan, world: &mut World) -> Result<(), DecodeError> {
        let tick = world.tick();
        let mut events = self.events.iter().filter(|(of, ..)| *of == tick);
        events.try_for_each(|(_, number, bytes)| (plan.rules.events[*number].emit)(world, bytes))
    }

    /// The world must be in the update's tick.
    pub(super) fn write(
        self,
        view: &mut StreamedView,
        world: &mut World,
    ) -> Result<(), DecodeError> {
        let Header { tick, backlog_ticks, .. } = self.header;
        let (is_first, mut refreshed) = (view.arrivals.is_empty(), Vec::new());
        for Record { key, picture, causes, backlog_ticks: behind } in self.records {
            let old = view.history.get(key).cloned();
            let is_news = old.as_deref() != picture.as_ref();
            match picture.is_some() && backlog_ticks > 0 {
                true => view.confirmed.insert(key, Tick(tick.0.saturating_sub(behind))),
                false => view.confirmed.remove(&key),
            };
            refreshed.extend((backlog_ticks > 0 && (is_news || behind == 0)).then_some(key));
            if is_news {
                let causes = if is_first { Causes::default() } else { causes };
                let mut writer = Writer { plan: &view.plan, world, causes };
                let written = writer.replace(old.as_deref(), picture)?;
                view.history.put(key, tick, written.map(Arc::new), Causes::default());
            }
        }
        if backlog_ticks == 0 {
            view.confirmed.clear();
        }
        while view.arrivals.pop_front_if(|it| it.tick < world.oldest_tick()).is_some() {}
        let crc = view.history.checksum();
        view.arrivals.push_back(Arrival { tick, crc, backlog_ticks, refreshed });
        Ok(())
    }
}

struct Writer<'a> {
    plan: &'a Plan,
    world: &'a mut World,
    causes: Causes,
}

impl Writer<'_> {
    fn announce(&mut self, entity: Option<Entity>, kind: ViewChangeKind) {
        entity.into_iter().for_each(|entity| {
            self.world.raw_emit(ViewChange { entity, kind: kind.clone() });
        });
    }

    /// Gives back what the world then holds, so that the view's CRC covers the writing too.
    fn replace(
        &mut self,
        mut old: Option<&Picture>,
        new: Option<Picture>,
    ) -> Result<Option<Picture>, DecodeError> {
        if let Some(gone) =
            old.take_if(|old| new.as_ref().is_none_or(|new| new.entity != old.entity))
        {
            let entity = gone.entity.ok_or(DecodeError::Invalid("removal of all resources"))?;
            self.world.destroy(entity);
            self.world.raw_set_scope(entity.index(), false);
            if self.causes.left == Some(true) {
                self.announce(Some(entity), ViewChangeKind::Left);
            }
        }
        let Some(Picture { entity, is_owned, mut values, .. }) = new else { return Ok(None) };
        if let Some(entity) = entity {
            self.world.raw_set_scope(entity.index(), is_owned);
            if old.is_none() {
                self.world.place(entity).expect("the world holds what the view does");
            }
        }
        if old.is_none() && self.causes.entered == Some(true) {
            self.announce(entity, ViewChangeKind::Entered);
        }
        let index = entity.map(Entity::index);
        let mut written = Vec::new();
        for value in &mut values {
            let (rule, before) =
                (self.plan.rule(value.number), old.map(|it| it.value(value.number)));
            if before.flatten() == Some(value) {
                continue;
            }
            self.world.raw_set(rule.raw, index, &value.bytes)?;
            written.clear();
            self.world.raw_encode(rule.raw, index, &mut written);
            if *written != *value.bytes {
                *value = Value::new(value.number, &written);
            }
            if before == Some(None) && self.causes.switches().any(|it| it == value.number) {
                self.announce(entity, ViewChangeKind::Started(rule.name.clone()));
            }
        }
        let new = Picture::new(entity, is_owned, values);
        for number in old.iter().flat_map(|old| old.numbers()).filter(|it| new.value(*it).is_none())
        {
            let (rule, is_stop) =
                (self.plan.rule(number), self.causes.switches().any(|it| it == number));
            if !(is_stop && rule.keeps_last) {
                self.world.raw_remove(rule.raw, index);
            }
            if is_stop {
                self.announce(entity, ViewChangeKind::Stopped(rule.name.clone()));
            }
        }
        Ok(Some(new))
    }
}
