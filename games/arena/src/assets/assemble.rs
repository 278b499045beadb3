//! Puts the files together, with each list in order of id.

use std::collections::BTreeMap;

use serde::de::DeserializeOwned;
use toml::de::DeValue;

use super::check;
use super::document::Document;
use super::error::{AssetError, Mistake};
use super::files::{self, CHARACTERS, EQUIPMENT, Files, ITEMS, MOVES, RULES, STYLES};
use super::value::{self, Ids};
use crate::Data;

pub(super) fn data(files: &Files) -> Result<Data, AssetError> {
    let mut documents = BTreeMap::new();
    for (name, file) in files {
        documents.insert(name.as_str(), Document::parse(file)?);
    }
    let moves = tables(&documents[MOVES])?;
    let ids = [Ids { type_name: "MoveId", home: MOVES, all: moves.into_keys().collect() }];

    let stages = documents.iter().filter_map(|(name, file)| Some((files::stage_id(name)?, file)));
    let stages = BTreeMap::from_iter(stages).into_iter().map(|(id, document)| {
        value::read_entry(id, &document.root, &ids).map_err(|mistake| document.blame(mistake))
    });
    let rules = &documents[RULES];
    let data = Data {
        rules: value::read(&rules.root, &ids).map_err(|mistake| rules.blame(mistake))?,
        moves: list(&documents[MOVES], &ids)?,
        characters: list(&documents[CHARACTERS], &ids)?,
        styles: list(&documents[STYLES], &ids)?,
        equipment: list(&documents[EQUIPMENT], &ids)?,
        items: list(&documents[ITEMS], &ids)?,
        stages: stages.collect::<Result<_, _>>()?,
    };
    check::data(&data).map_err(|(name, mistake)| documents[name.as_str()].blame(mistake))?;
    Ok(data)
}

/// The entries of a file that has a table for each.
fn list<T: DeserializeOwned>(document: &Document, ids: &[Ids]) -> Result<Vec<T>, AssetError> {
    let read = |(id, table)| {
        value::read_entry(id, table, ids).map_err(|mistake| document.blame(mistake.under(id)))
    };
    tables(document)?.into_iter().map(read).collect()
}

fn tables<'a>(document: &'a Document) -> Result<BTreeMap<&'a str, &'a DeValue<'a>>, AssetError> {
    let tables = document.root.as_table().into_iter().flatten();
    let tables = BTreeMap::from_iter(tables.map(|(id, table)| (&**id.get_ref(), table.get_ref())));
    // Counted this early so that every place in the list fits an id.
    match tables.keys().nth(check::MAX_ENTRIES) {
        Some(id) => Err(document.blame(Mistake::new(id, check::too_many_entries()))),
        None => Ok(tables),
    }
}
