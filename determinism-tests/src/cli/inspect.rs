//! `inspect`.

use std::path::PathBuf;
use std::process::ExitCode;

use retick::Tick;
use serde_json::{Map, Value, json};

use super::console::Console;
use super::games::Games;
use super::{fail, json};
use crate::files::Inspection;

#[derive(clap::Args)]
pub(super) struct Flags {
    /// A replay or a desync report
    #[arg(value_name = "FILE")]
    file: PathBuf,
    /// Print the replay's world at this tick, in place of its header
    #[arg(long, value_name = "N")]
    tick: Option<u64>,
}

pub(super) fn run(games: &Games, flags: &Flags, console: &Console) -> ExitCode {
    let path = &flags.file;
    let inspection = Inspection::of(path, flags.tick.map(Tick), |replay, tick| {
        games.for_file(path, replay.identity().name())?.simulate(path, replay, tick)
    });
    match inspection {
        Ok(inspection) => {
            console.result(&inspection, object(&inspection));
            ExitCode::SUCCESS
        }
        Err(error) => fail(&error, console),
    }
}

fn object(inspection: &Inspection) -> Value {
    match inspection {
        Inspection::Report(report) => json::report(report),
        Inspection::Header(replay) => {
            let identity = replay.identity();
            let tuning = identity.tuning().fields().into_iter();
            json!({
                "game": identity.name(),
                "rules_version": identity.rules_version(),
                "tick_rate": identity.tick_rate(),
                "seats": replay.seats(),
                "first_tick": replay.first_tick().0,
                "last_tick": replay.last_tick().0,
                "crc": replay.crc(replay.last_tick()).map(json::crc),
                "truncated": replay.is_truncated(),
                "has_changes": replay.has_changes(),
                "keyframes": Vec::from_iter(replay.keyframes().map(|tick| tick.0)),
                "build": replay.build().to_string(),
                "systems": identity.systems(),
                "tuning": Map::from_iter(tuning.map(|field| (field.path, field.value.into()))),
            })
        }
        Inspection::World(replay, world) => {
            let mut values = Vec::new();
            for entry in replay.identity().schema() {
                let Some(shape) = &entry.shape else { continue };
                values.extend(world.values(&entry.name).map(|(index, bytes)| {
                    let fields = shape.fields(bytes).unwrap_or_default().into_iter();
                    json!({
                        "entity": world.holder(&entry.name, index).map(|entity| entity.to_string()),
                        "component": entry.name,
                        "fields": Map::from_iter(fields.map(|at| (at.path, at.value.into()))),
                    })
                }));
            }
            json!({
                "tick": world.tick().0,
                "crc": json::crc(world.checksum()),
                "truncated": replay.is_truncated(),
                "values": values,
            })
        }
    }
}
