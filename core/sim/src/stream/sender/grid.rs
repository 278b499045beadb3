//! Finds what is near a point, at a cost that does not depend on what is far from it.

use std::collections::BTreeMap;

use retick_math::{Fixed, Vec2};

use crate::stream::onlooker::Eye;

/// A cell is about a quarter as wide as the usual sight.
const CELL_TO_SIGHT_BITS: u32 = 2;

/// A rectangle along the axes.
#[derive(Clone, Copy)]
pub(super) struct Area {
    low: Vec2,
    high: Vec2,
}

impl Area {
    /// The smallest that holds all that these eyes see, if there are any.
    pub(super) fn around<'a>(eyes: impl IntoIterator<Item = &'a Eye>) -> Option<Self> {
        let each = eyes.into_iter().map(|eye| {
            let reach = Vec2::new(eye.radius, eye.radius);
            Self { low: eye.position - reach, high: eye.position + reach }
        });
        each.reduce(|one, other| Self {
            low: one.low.min(other.low),
            high: one.high.max(other.high),
        })
    }
}

#[derive(Default)]
pub(super) struct Grid {
    /// A cell is this many of a coordinate's bits wide.
    cell_bits: u32,
    /// By column, then row. None is empty.
    cells: BTreeMap<(i64, i64), Vec<(u32, Vec2)>>,
}

impl Grid {
    fn cell(&self, point: Vec2) -> (i64, i64) {
        (point.x.to_bits() >> self.cell_bits, point.y.to_bits() >> self.cell_bits)
    }

    /// Resizes the cells if they are far too small or large for this sight. It changes no result.
    pub(super) fn fit(&mut self, sight: Fixed) {
        let bits = sight.to_bits().max(1).ilog2().saturating_sub(CELL_TO_SIGHT_BITS);
        if bits.abs_diff(self.cell_bits) > 1 {
            self.cell_bits = bits;
            for (index, point) in std::mem::take(&mut self.cells).into_values().flatten() {
                self.insert(index, point);
            }
        }
    }

    pub(super) fn clear(&mut self) {
        self.cells.clear();
    }

    pub(super) fn share_cell(&self, one: Vec2, other: Vec2) -> bool {
        self.cell(one) == self.cell(other)
    }

    pub(super) fn insert(&mut self, index: u32, point: Vec2) {
        self.cells.entry(self.cell(point)).or_default().push((index, point));
    }

    pub(super) fn remove(&mut self, index: u32, point: Vec2) {
        let cell = self.cell(point);
        let entries = self.cells.get_mut(&cell).expect("it was inserted there");
        entries.retain(|(other, _)| *other != index);
        if entries.is_empty() {
            self.cells.remove(&cell);
        }
    }

    /// Hands over all that is in the area, and some that is just outside.
    pub(super) fn visit(&self, area: Area, mut each: impl FnMut(u32, Vec2)) {
        let (low, high) = (self.cell(area.low), self.cell(area.high));
        // Each search lands in a column that has something, so a vast area costs no more than that.
        let mut from = low;
        'columns: while from <= high && low.1 <= high.1 {
            for (&(column, row), entries) in self.cells.range(from..=high) {
                if !(low.1..=high.1).contains(&row) {
                    from = (if row < low.1 { column } else { column + 1 }, low.1);
                    continue 'columns;
                }
                entries.iter().for_each(|&(index, point)| each(index, point));
            }
            break;
        }
    }
}
