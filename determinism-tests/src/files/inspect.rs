use std::fmt;
use std::path::Path;
use std::sync::Arc;

use retick::desync::Report;
use retick::ecs::Contents;
use retick::replay::{PlayError, Replay};
use retick::{Game, Tick};

use super::FileError;
use super::open::{Opened, open, truncation};
use super::verify::explain;
use crate::wording::{field_path, one_line};

/// The text of a desync report, of a replay's header, or with `tick` of the replay's world then.
///
/// ```no_run
/// # fn with(my_game: impl retick::Game) {
/// println!("{}", retick_check::inspect(my_game, "match.replay", Some(retick::Tick(300))).unwrap());
/// # }
/// ```
///
/// The game is run only for a tick whose state the file does not hold.
pub fn inspect<G: Game>(
    game: G,
    file: impl AsRef<Path>,
    tick: Option<Tick>,
) -> Result<String, FileError> {
    let (game, path) = (Arc::new(game), file.as_ref());
    Ok(Inspection::of(path, tick, |replay, tick| simulate(&game, path, replay, tick))?.to_string())
}

pub(crate) enum Inspection {
    Report(Box<Report>),
    Header(Box<Replay>),
    World(Box<Replay>, Contents),
}

impl Inspection {
    pub(crate) fn of(
        path: &Path,
        tick: Option<Tick>,
        simulate: impl FnOnce(&Replay, Tick) -> Result<Contents, FileError>,
    ) -> Result<Self, FileError> {
        match (open(path)?, tick) {
            (Opened::Report(report), None) => Ok(Self::Report(report)),
            (Opened::Report(_), Some(_)) => Err(FileError::unsuitable(
                path,
                "this is a desync report, and only a replay has ticks to pick from",
            )),
            (Opened::Replay(replay), None) => Ok(Self::Header(replay)),
            (Opened::Replay(replay), Some(asked)) if replay.crc(asked).is_none() => {
                let (first, last) = (replay.first_tick(), replay.last_tick());
                let missing = PlayError::NoSuchTick { asked, first, last };
                Err(match replay.is_truncated() {
                    true => FileError::unsuitable(path, format!("{missing}; it was cut short")),
                    false => FileError::new(path, missing),
                })
            }
            (Opened::Replay(replay), Some(tick)) => {
                let world = replay.state_at(tick).map_or_else(|| simulate(&replay, tick), Ok)?;
                Ok(Self::World(replay, world))
            }
        }
    }
}

pub(crate) fn simulate<G: Game>(
    game: &Arc<G>,
    path: &Path,
    replay: &Replay,
    tick: Tick,
) -> Result<Contents, FileError> {
    let reached = replay.play(game).and_then(|mut playback| {
        playback.seek(tick)?;
        Ok(playback.simulation().world().contents())
    });
    reached.map_err(|error| explain(game, path, replay, error))
}

impl fmt::Display for Inspection {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let replay = match self {
            Self::Report(report) => return report.fmt(f),
            Self::Header(replay) => write_header(f, replay).map(|()| replay)?,
            Self::World(replay, world) => world.fmt(f).map(|()| replay)?,
        };
        truncation(replay).map_or(Ok(()), |note| write!(f, "\nthe file was {note}"))
    }
}

fn write_header(f: &mut fmt::Formatter<'_>, replay: &Replay) -> fmt::Result {
    let (identity, first, last) = (replay.identity(), replay.first_tick(), replay.last_tick());
    let (rate, keyframes) = (identity.tick_rate(), replay.keyframes().count());
    let seconds = last.saturating_since(first) as f64 / f64::from(rate.max(1));
    let changes = if replay.has_changes() { "with" } else { "without" };
    let types = Vec::from_iter(identity.schema().iter().map(|entry| entry.name.as_str()));
    let rows = [
        ("seats", replay.seats().to_string()),
        ("ticks", format!("{first} to {last}, {seconds:.1} s at {rate} a second")),
        ("last CRC", format!("{:08x}", replay.crc(last).unwrap_or_default())),
        ("keyframes", format!("{keyframes}, {changes} each tick's changes")),
        ("recorded on", replay.build().to_string()),
        ("systems", identity.systems().join(", ")),
        ("types", types.join(", ")),
    ];
    let (name, version) = (one_line(identity.name()), identity.rules_version());
    write!(f, "replay of {name}, rules version {version}")?;
    for (label, value) in rows {
        write!(f, "\n  {label:<12} {}", one_line(&value))?;
    }
    identity.tuning().fields().iter().try_for_each(|field| {
        let line = format!("{} = {}", field_path("tuning", &field.path), field.value);
        write!(f, "\n  {}", one_line(&line))
    })
}
