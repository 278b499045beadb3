//! What one place in a view holds, against what it held at the baseline.

use rollback_ecs::{DecodeError, Entity};

use super::{BitReader, BitWriter};
use crate::stream::picture::{Causes, Key, Picture, Value};
use crate::stream::plan::TypeNumber;
use crate::stream::{FIRST_PREDICTED_INDEX, Plan};

/// `P` is a [`Picture`], or a reference to one.
pub(in crate::stream) struct Record<P> {
    pub(in crate::stream) key: Key,
    pub(in crate::stream) picture: Option<P>,
    pub(in crate::stream) causes: Causes,
    /// For how many ticks newer changes have waited.
    pub(in crate::stream) backlog_ticks: u64,
}

impl Record<&Picture> {
    /// Records go in order of their keys, and `next` is the lowest that this one could have had.
    pub(in crate::stream) fn write(
        &self,
        plan: &Plan,
        next: Key,
        base: Option<&Picture>,
        out: &mut BitWriter,
    ) {
        out.count((self.key.0 - next.0).into());
        let (entered, left) = (self.causes.entered == Some(true), self.causes.left == Some(true));
        let switches = self.causes.switches();
        if out.flag(entered || left || self.backlog_ticks > 0 || switches.clone().next().is_some())
        {
            out.flag(entered);
            out.flag(left);
            out.count(self.backlog_ticks);
            out.count(switches.clone().count() as u64);
            switches.for_each(|number| out.count(number.into()));
        }
        out.flag(self.picture.is_some());
        if let Some(picture) = self.picture {
            write_picture(plan, picture, base, out);
        }
        out.align();
    }
}

fn write_picture(plan: &Plan, picture: &Picture, base: Option<&Picture>, out: &mut BitWriter) {
    if out.flag(base.is_none_or(|base| !base.has_same_structure(picture))) {
        out.count(picture.entity.map_or(0, |entity| entity.generation().into()));
        out.flag(picture.is_owned);
        out.count(picture.values.len() as u64);
        let mut next = 0;
        for number in picture.numbers() {
            out.count((number - std::mem::replace(&mut next, number + 1)).into());
        }
    }
    let base = base.filter(|base| base.entity == picture.entity);
    for value in &picture.values {
        let old = base.and_then(|base| base.value(value.number)).map(|old| &*old.bytes);
        let form = plan.rule(value.number).form.as_ref().expect("a picture holds what is sent");
        form.write(old, &value.bytes, out);
    }
}

impl Record<Picture> {
    pub(in crate::stream) fn read<'a>(
        plan: &Plan,
        next: Key,
        base: impl FnOnce(Key) -> Option<&'a Picture>,
        from: &mut BitReader<'_>,
    ) -> Result<Self, DecodeError> {
        let keys = (FIRST_PREDICTED_INDEX + 1).checked_sub(next.0 + 1);
        let gap = from.count_up_to(keys.ok_or(DecodeError::Invalid("index"))?.into(), "index")?;
        let key = Key(next.0 + gap as u32);
        let (mut causes, mut backlog_ticks) = (Causes::default(), 0);
        if from.flag()? {
            (causes.entered, causes.left) = (Some(from.flag()?), Some(from.flag()?));
            backlog_ticks = from.count()?;
            for _ in 0..from.count_up_to(plan.types.len() as u64, "number of types")? {
                causes.switched.push((read_type(plan, key, 0, from)?, true));
            }
        }
        let picture = from.flag()?.then(|| read_picture(plan, key, base(key), from)).transpose()?;
        from.align().map(|()| Self { key, picture, causes, backlog_ticks })
    }
}

fn read_picture(
    plan: &Plan,
    key: Key,
    base: Option<&Picture>,
    from: &mut BitReader<'_>,
) -> Result<Picture, DecodeError> {
    let (entity, is_owned, numbers) = if from.flag()? {
        let generation = from.count_up_to(u32::MAX.into(), "generation")? as u32;
        let (is_owned, mut numbers) = (from.flag()?, Vec::new());
        for _ in 0..from.count_up_to(plan.types.len() as u64, "number of types")? {
            numbers.push(read_type(plan, key, numbers.last().map_or(0, |last| last + 1), from)?);
        }
        (key.index().map(|index| Entity::new(index, generation)), is_owned, numbers)
    } else {
        let base = base.ok_or(DecodeError::Invalid("change of what is not in the view"))?;
        (base.entity, base.is_owned, base.numbers().collect())
    };
    let base = base.filter(|base| base.entity == entity);
    let (mut values, mut bytes) = (Vec::with_capacity(numbers.len()), Vec::new());
    for number in numbers {
        let old = base.and_then(|base| base.value(number));
        let form = plan.rule(number).form.as_ref().expect("the number was checked");
        bytes.clear();
        form.read(old.map(|old| &*old.bytes), from, &mut bytes)?;
        let same = old.filter(|old| *old.bytes == *bytes);
        values.push(same.cloned().unwrap_or_else(|| Value::new(number, &bytes)));
    }
    Ok(Picture::new(entity, is_owned, values))
}

fn read_type(
    plan: &Plan,
    key: Key,
    lowest: TypeNumber,
    from: &mut BitReader<'_>,
) -> Result<TypeNumber, DecodeError> {
    let number = lowest + from.count_up_to(plan.types.len() as u64, "type")? as TypeNumber;
    let sendable = if key == Key::RESOURCES { &plan.resources } else { &plan.components };
    sendable.binary_search(&number).map(|_| number).map_err(|_| DecodeError::Invalid("type"))
}
