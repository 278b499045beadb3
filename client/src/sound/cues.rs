//! Which sound an event makes, and where.

use retick::Seat;
use retick::math::Vec3;
use retick_arena::{Cause, Danger, Data, Effect, Event, MoveId, Purpose, Slot, StageId};

use super::recipes::Sound;

/// A hit sounds heavy from this damage, whatever dealt it.
const HEAVY_DAMAGE: u16 = 11;

pub(super) struct Cue {
    pub(super) sound: Sound,
    pub(super) origin: Origin,
}

pub(super) enum Origin {
    Announcer,
    Fighter(Seat),
    Place(Vec3),
}

/// `own` is the listener's seat.
pub(super) fn of(event: &Event, data: &Data, stage: StageId, own: Option<Seat>) -> Option<Cue> {
    use Origin::{Announcer, Fighter, Place};
    let (sound, origin) = match *event {
        Event::Countdown(_) => (Sound::Count, Announcer),
        Event::Started => (Sound::Fight, Announcer),
        Event::Decided { winner: None } => (Sound::Tie, Announcer),
        Event::Decided { winner } if own.is_none() || own == winner => (Sound::Victory, Announcer),
        Event::Decided { .. } => (Sound::Defeat, Announcer),
        Event::Entered(seat) => (Sound::Enter, Fighter(seat)),
        Event::Jumped(seat) => (Sound::Jump, Fighter(seat)),
        Event::Landed(seat) => (Sound::Land, Fighter(seat)),
        Event::Dashed(seat) => (Sound::Dash, Fighter(seat)),
        Event::Charging(seat) => (Sound::Charge, Fighter(seat)),
        Event::Charged(seat) => (Sound::Charged, Fighter(seat)),
        Event::MoveStarted { seat, id, slot } => (of_move(id, slot, data)?, Fighter(seat)),
        Event::Fired { seat, part } | Event::Covered { seat, part } => {
            (of_effect(part.effect(data)?)?, Fighter(seat))
        }
        Event::Hit { cause, damage, position, .. } => (of_hit(cause, damage), Place(position)),
        Event::Blocked { position, .. } => (Sound::Guard, Place(position)),
        Event::GuardBroken(seat) => (Sound::GuardBreak, Fighter(seat)),
        Event::Grabbed { target, .. } => (Sound::Grab, Fighter(target)),
        Event::Clashed(seat) | Event::Fumbled(seat) => (Sound::Clash, Fighter(seat)),
        Event::MeterFilled(seat) if own == Some(seat) => (Sound::MeterFull, Announcer),
        Event::ItemAppeared { position, .. } => (Sound::ItemAppear, Place(position)),
        Event::PickedUp(seat, _) => (Sound::PickUp, Fighter(seat)),
        // Eating is heard as the healing, and a swing as its move.
        Event::ItemUsed(seat, kind) => match data.get(kind)?.purpose {
            Purpose::Bomb { .. } => (Sound::Fuse, Fighter(seat)),
            _ => return None,
        },
        Event::ItemThrown(seat, _) => (Sound::Toss, Fighter(seat)),
        Event::ItemDropped(seat, _) => (Sound::Drop, Fighter(seat)),
        Event::Healed { seat, .. } => (Sound::Heal, Fighter(seat)),
        Event::Exploded { position, .. } => (Sound::Explosion, Place(position)),
        Event::HazardWarned { position, .. } => (Sound::Warning, Place(position)),
        Event::HazardStruck { index, position } => {
            let hazard = data.get(stage)?.hazards.get(usize::from(index))?;
            (of_danger(&hazard.danger), Place(position))
        }
        Event::KnockedOut { ring_out: true, position, .. } => (Sound::RingOut, Place(position)),
        Event::KnockedOut { position, .. } => (Sound::Knockout, Place(position)),
        _ => return None,
    };
    Some(Cue { sound, origin })
}

/// Specials and ultimates go by their pose, so a move in other assets sounds as it looks.
fn of_move(id: MoveId, slot: Slot, data: &Data) -> Option<Sound> {
    Some(match (slot, data.get(id)?.pose.as_str()) {
        (Slot::Heavy | Slot::Weapon, _) => Sound::Swing,
        (Slot::Special, "slide") => Sound::Slide,
        (Slot::Special, _) => Sound::Buzz,
        (Slot::Ultimate, "leap") => Sound::Avalanche,
        (Slot::Ultimate, _) => Sound::Swarm,
        _ => Sound::Swish,
    })
}

fn of_effect(effect: &Effect) -> Option<Sound> {
    match effect {
        Effect::Projectile(shot) if shot.look == "shard" => Some(Sound::Shards),
        Effect::Projectile(_) => Some(Sound::Stingers),
        Effect::Surface(patch) if patch.look == "ice" => Some(Sound::Freeze),
        Effect::Surface(_) => Some(Sound::Splat),
        _ => None,
    }
}

fn of_hit(cause: Cause, damage: u16) -> Sound {
    match cause {
        Cause::Throw => Sound::Throw,
        Cause::Move(Slot::Weapon) => Sound::Bonk,
        Cause::Move(Slot::Light(_)) => Sound::LightHit,
        Cause::Move(Slot::Heavy) => Sound::HeavyHit,
        _ if damage >= HEAVY_DAMAGE => Sound::HeavyHit,
        _ => Sound::LightHit,
    }
}

fn of_danger(danger: &Danger) -> Sound {
    match danger {
        Danger::Geyser { .. } => Sound::Geyser,
        Danger::Roller { .. } => Sound::Rumble,
        Danger::Meteor { .. } => Sound::Meteor,
        Danger::Gust { .. } => Sound::Gust,
    }
}
