//! Sound, all of it synthesized at start-up and set off by the bridge's events.
//!
//! The bridge sends each event once, however often its tick runs again, and cancels one that a
//! correction removes. So nothing here knows of rollback beyond stopping a cancelled event's voice.

mod cues;
mod mixer;
mod output;
mod recipes;
mod synth;
#[cfg(test)]
mod tests;

use bevy::prelude::*;
use retick_arena::{Arena, Config, Data, Fighter};
use retick_bridge::{EventCancelled, GameEvent, Sim, SimRes, Timeline, TimelineReset};

use self::cues::{Cue, Origin};
use self::mixer::Clip;
use self::output::Speaker;
use self::recipes::Sound;
use crate::menu::MenuSound;
use crate::platform;
use crate::screen::Screen;

const MUTE_KEY: KeyCode = KeyCode::KeyM;
/// An older event is one that a slow frame or a catch-up has passed over, and makes no sound.
const MAX_AGE_TICKS: u64 = 45;
/// More copies of one sound at once are only louder.
const MAX_COPIES_PER_FRAME: usize = 2;
/// A sound this far to the side of the camera is panned by `MAX_PAN`.
const PAN_METRES: f32 = 9.0;
const MAX_PAN: f32 = 0.7;

#[derive(Resource, Default)]
pub(crate) struct Muted(pub(crate) bool);

/// In the order of [`Sound::ALL`].
#[derive(Resource)]
struct Clips(Vec<Clip>);

impl Clips {
    fn get(&self, sound: Sound) -> Clip {
        self.0[sound as usize].clone()
    }
}

pub(crate) fn plugin(app: &mut App) {
    app.init_resource::<Muted>().add_systems(Update, toggle_mute.run_if(in_state(Screen::Match)));
    if platform::may_have_sound() {
        app.add_plugins((listen, output::plugin));
    } else {
        tracing::debug!("no sound: this machine has neither a sound card nor a sound server");
    }
}

/// Keeps the mixer fed.
fn listen(app: &mut App) {
    let systems = (hush, play_events, take_back, play_menu);
    app.init_resource::<Speaker>()
        .insert_resource(Clips(Sound::ALL.iter().map(|sound| sound.clip()).collect()))
        .add_systems(OnExit(Screen::Match), |speaker: Res<Speaker>| speaker.mixer().stop_all())
        .add_systems(Update, systems.chain().after(toggle_mute));
}

/// Only in a match, where no text is typed.
fn toggle_mute(keys: Res<ButtonInput<KeyCode>>, mut muted: ResMut<Muted>) {
    if keys.just_pressed(MUTE_KEY) {
        muted.0 = !muted.0;
    }
}

fn hush(mut resets: MessageReader<TimelineReset>, muted: Res<Muted>, speaker: Res<Speaker>) {
    // What piled up unheard must not all sound at once.
    if resets.read().count() > 0 || (muted.0 && muted.is_changed()) || !platform::is_audible() {
        speaker.mixer().stop_all();
    }
}

fn play_events(
    mut events: MessageReader<GameEvent<Arena>>,
    (timeline, config): (Option<Res<Timeline>>, Option<Res<SimRes<Config>>>),
    (data, screen): (Option<Res<SimRes<Data>>>, Res<State<Screen>>),
    fighters: Query<(&Sim<Fighter>, &Transform)>,
    camera: Query<&Transform, With<Camera3d>>,
    (speaker, clips, muted): (Res<Speaker>, Res<Clips>, Res<Muted>),
) {
    let is_audible = !muted.0 && **screen == Screen::Match;
    let (Some(timeline), Some(config), Some(data), true) = (timeline, config, data, is_audible)
    else {
        return events.clear();
    };
    // The camera never turns, so X is always to the right.
    let middle = camera.single().map_or(0.0, |camera| camera.translation.x);
    let mut started = Vec::new();
    for news in events.read().filter(|news| timeline.tick <= news.tick + MAX_AGE_TICKS) {
        let cue = cues::of(&news.event, &data, config.stage, timeline.seat);
        let Some(Cue { sound, origin }) = cue else { continue };
        if started.iter().filter(|&&other| other == sound).count() >= MAX_COPIES_PER_FRAME {
            continue;
        }
        started.push(sound);
        let x = match origin {
            Origin::Announcer => None,
            Origin::Place(position) => Some(position.x.to_f32()),
            Origin::Fighter(seat) => {
                fighters.iter().find(|(it, _)| it.seat == seat).map(|(_, at)| at.translation.x)
            }
        };
        let pan = x.map_or(0.0, |x| ((x - middle) / PAN_METRES).clamp(-1.0, 1.0) * MAX_PAN);
        // The same sound over and over tires the ear, but a tune must stay in tune.
        let speed = x.map_or(1.0, |_| 0.96 + 0.02 * (news.tick.0 % 5) as f32);
        speaker.mixer().play(Some(news.id), clips.get(sound), speed, pan);
    }
}

fn take_back(mut cancelled: MessageReader<EventCancelled<Arena>>, speaker: Res<Speaker>) {
    cancelled.read().for_each(|wrong| speaker.mixer().stop(&Some(wrong.id)));
}

fn play_menu(
    mut sounds: MessageReader<MenuSound>,
    (speaker, clips, muted): (Res<Speaker>, Res<Clips>, Res<Muted>),
) {
    let sound = match sounds.read().last().filter(|_| !muted.0) {
        Some(MenuSound::Move) => Sound::MenuMove,
        Some(MenuSound::Accept) => Sound::MenuAccept,
        Some(MenuSound::Back) => Sound::MenuBack,
        None => return,
    };
    speaker.mixer().play(None, clips.get(sound), 1.0, 0.0);
}
