//! Finds the fields in which one type differs between the ends, without sending it whole.
//!
//! Each field has a key: its holder's index, then its place in the value. In each round an end
//! hashes a range of keys in 128 parts, and adds the fields themselves if they are few. Unless both
//! did, they go on with the first part that differs.

use std::collections::BTreeMap;
use std::ops::Range;

use rollback_ecs::{Contents, Entity, SchemaEntry, State};

use super::{Finding, MAX_FINDINGS};
use crate::text::printable;

const PART_BITS: u32 = 7;
const PARTS: usize = 1 << PART_BITS;
/// The bits of an entity's index, and as many again for a field's place.
const PLACE_BITS: u32 = 21;
const KEY_BITS: u32 = 2 * PLACE_BITS;
/// After this many rounds a range is one field.
pub(super) const MAX_ROUNDS: usize = (KEY_BITS / PART_BITS) as usize + 1;
pub(super) const MAX_ROWS_BYTES: usize = 32 * 1024;

/// One field. A value with no fields has one row with no path.
#[derive(State, Clone, Debug)]
struct Row {
    index: u32,
    entity: Option<Entity>,
    path: String,
    value: String,
}

/// What an end says of one range.
#[derive(State, Clone, Debug)]
pub(super) struct Probe {
    hashes: [u32; PARTS],
    rows: Option<Vec<Row>>,
}

pub(super) struct Narrowing {
    schema: SchemaEntry,
    first_key: u64,
    key_bits: u32,
    /// Set when the search is over.
    pub(super) findings: Option<Vec<Finding>>,
}

impl Narrowing {
    pub(super) fn new(schema: SchemaEntry) -> Self {
        Self { schema, first_key: 0, key_bits: KEY_BITS, findings: None }
    }

    /// A search that was cut short knows only the type.
    pub(super) fn into_findings(self) -> Vec<Finding> {
        let findings = self.findings.filter(|findings| !findings.is_empty());
        findings.unwrap_or_else(|| vec![Finding::whole(&self.schema.name, None)])
    }

    fn keys(&self) -> Range<u64> {
        self.first_key..self.first_key + (1 << self.key_bits)
    }

    fn rows_of(&self, contents: &Contents, index: u32, bytes: &[u8]) -> Vec<(u64, Row)> {
        let fields = self.schema.shape.as_ref().and_then(|shape| shape.fields(bytes).ok());
        let mut texts: Vec<(String, String)> = match fields {
            Some(fields) => fields.into_iter().map(|field| (field.path, field.value)).collect(),
            None => vec![(
                String::new(),
                format!("{} bytes with CRC {:08x}", bytes.len(), crc32fast::hash(bytes)),
            )],
        };
        if texts.is_empty() {
            texts.push((String::new(), "present".to_owned()));
        }
        let entity = contents.holder(&self.schema.name, index);
        let keys = (0..1 << PLACE_BITS).map(|place| u64::from(index) << PLACE_BITS | place);
        let rows = keys.zip(texts).filter(|(key, _)| self.keys().contains(key));
        rows.map(|(key, (path, value))| {
            (key, Row { index, entity, path: printable(&path), value: printable(&value) })
        })
        .collect()
    }

    pub(super) fn probe(&self, contents: &Contents) -> Probe {
        let indices =
            (self.keys().start >> PLACE_BITS) as u32..=((self.keys().end - 1) >> PLACE_BITS) as u32;
        let mut hashers: [_; PARTS] = std::array::from_fn(|_| crc32fast::Hasher::new());
        let part =
            |key: u64| ((key - self.first_key) >> self.key_bits.saturating_sub(PART_BITS)) as usize;
        let (mut rows, mut rows_bytes) = (Vec::new(), 0);
        for (index, bytes) in
            contents.values(&self.schema.name).filter(|(index, _)| indices.contains(index))
        {
            let is_one_value = self.key_bits <= PLACE_BITS;
            if !is_one_value {
                let hasher = &mut hashers[part(u64::from(index) << PLACE_BITS)];
                hasher.update(&index.to_le_bytes());
                hasher.update(bytes);
            }
            if is_one_value || rows_bytes <= MAX_ROWS_BYTES {
                for (key, row) in self.rows_of(contents, index, bytes) {
                    if is_one_value {
                        hashers[part(key)]
                            .update(&(row.path.clone(), row.value.clone()).to_bytes());
                    }
                    rows_bytes += row.to_bytes().len();
                    rows.extend((rows_bytes <= MAX_ROWS_BYTES).then_some(row));
                }
            }
        }
        Probe {
            hashes: hashers.map(crc32fast::Hasher::finalize),
            rows: (rows_bytes <= MAX_ROWS_BYTES).then_some(rows),
        }
    }

    pub(super) fn advance(&mut self, relay: &Probe, client: &Probe) {
        let differing = (0..)
            .zip(relay.hashes.iter().zip(&client.hashes))
            .find(|(_, (ours, theirs))| ours != theirs);
        match (&relay.rows, &client.rows, differing) {
            (Some(relay), Some(client), _) => self.findings = Some(self.compare(relay, client)),
            (_, _, Some((part, _))) if self.key_bits > 0 => {
                self.key_bits -= PART_BITS;
                self.first_key += part << self.key_bits;
            }
            _ => self.findings = Some(Vec::new()),
        }
    }

    fn compare(&self, relay: &[Row], client: &[Row]) -> Vec<Finding> {
        let mut holders = BTreeMap::<u32, [Vec<&Row>; 2]>::new();
        for (side, rows) in [relay, client].into_iter().enumerate() {
            rows.iter().for_each(|row| holders.entry(row.index).or_default()[side].push(row));
        }
        let findings =
            holders.values().flat_map(|[relay, client]| self.compare_value(relay, client));
        findings.take(MAX_FINDINGS).collect()
    }

    fn compare_value(&self, relay: &[&Row], client: &[&Row]) -> Vec<Finding> {
        let whole = Finding::whole(
            &self.schema.name,
            relay.iter().chain(client).find_map(|row| row.entity),
        );
        if relay.is_empty() || client.is_empty() {
            return vec![Finding { relay: describe(relay), client: describe(client), ..whole }];
        }
        let [ours, theirs] = [relay, client].map(|rows| {
            rows.iter()
                .map(|row| (row.path.as_str(), row.value.as_str()))
                .collect::<BTreeMap<_, _>>()
        });
        let only_theirs = client.iter().filter(|row| !ours.contains_key(&*row.path));
        let paths = relay.iter().chain(only_theirs).map(|row| row.path.as_str());
        let finding = |path| {
            let [relay, client] =
                [&ours, &theirs].map(|values| values.get(path).copied().map(printable));
            (relay != client).then(|| Finding {
                field: printable(path),
                relay,
                client,
                ..whole.clone()
            })
        };
        paths.filter_map(finding).take(MAX_FINDINGS).collect()
    }
}

fn describe(rows: &[&Row]) -> Option<String> {
    Some(printable(&match rows {
        [] => return None,
        [only] if ["", "0"].contains(&&*only.path) => only.value.clone(),
        _ => {
            let parts: Vec<String> =
                rows.iter().map(|row| format!("{}: {}", row.path, row.value)).collect();
            format!("{{{}}}", parts.join(", "))
        }
    }))
}
