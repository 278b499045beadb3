use std::collections::BTreeSet;

use bevy::prelude::*;
use retick::math::Rng;
use retick_arena::{Button, Config, Controls, Fighter};
use retick_bridge::{EventId, Sim};

use super::{MAX_AGE_TICKS, MAX_COPIES_PER_FRAME, MUTE_KEY, Speaker};
use crate::hud::rehearsal::Rehearsal;
use crate::menu::MenuSound;

fn plugin(app: &mut App) {
    app.add_plugins(super::listen).add_systems(Update, super::toggle_mute);
}

/// A fight that has begun, and has fallen silent.
fn playing(seats: u8) -> Rehearsal {
    let mut ear = Rehearsal::new(plugin, seats, Config::default().with_items(false));
    ear.wait_out_phase().listen(2.0);
    ear
}

fn jump() -> Controls {
    Controls::default().with(Button::Jump)
}

impl Rehearsal {
    fn voices(&mut self) -> Vec<Option<EventId>> {
        self.update();
        self.world().resource::<Speaker>().mixer().playing().copied().collect()
    }

    /// The loudest sample on the left, and on the right.
    fn listen(&mut self, seconds: f32) -> [f32; 2] {
        let mut block = vec![[0.0; 2]; (seconds * super::synth::SAMPLE_RATE as f32) as usize];
        self.world().resource::<Speaker>().mixer().fill(&mut block);
        [0, 1].map(|side| block.iter().fold(0.0, |most, frame| frame[side].abs().max(most)))
    }
}

#[test]
fn an_event_has_one_voice_however_often_its_tick_runs() {
    let mut ear = playing(2);
    let before = ear.tick();
    ear.script().confirmed = Some(before);
    let first = ear.step(jump()).idle(3).voices();
    assert_eq!(first.len(), 1);
    for delay in 0..3 {
        ear.script().simulation.rewind(before).unwrap();
        assert_eq!(ear.idle(delay).step(jump()).idle(3).voices(), first);
    }
    ear.script().confirmed = None;
    assert_eq!(ear.voices(), first);
}

#[test]
fn a_streamed_fight_sounds_like_a_simulated_one() {
    let [simulated, streamed] = [false, true].map(|is_streamed| {
        let (mut ear, mut rng) = (playing(4), Rng::new(1));
        if is_streamed {
            ear.script().move_to_stream();
        }
        (0..200).map(|_| ear.step_bots(&mut rng).voices()).collect::<Vec<_>>()
    });
    assert!(simulated.iter().any(|voices| !voices.is_empty()));
    assert_eq!(streamed, simulated);
}

#[test]
fn the_sound_of_a_cancelled_event_fades_out() {
    let mut ear = playing(2);
    let before = ear.tick();
    ear.script().confirmed = Some(before);
    ear.step(jump()).update();
    assert!(ear.listen(0.01)[0] > 0.01);
    ear.script().simulation.rewind(before).unwrap();
    ear.script().confirmed = None;
    assert_eq!(ear.idle(10).voices(), []);
    assert!(ear.listen(0.03)[0] > 0.01);
    assert_eq!(ear.listen(0.01), [0.0; 2]);
}

#[test]
fn a_sound_comes_from_its_side_of_the_picture() {
    for side in [-1.0, 1.0] {
        let mut ear = playing(2);
        let mut fighters = ear.world_mut().query::<(&Sim<Fighter>, &Transform)>();
        let jumper = fighters.iter(ear.world()).find(|(it, _)| it.seat.index() == 0).unwrap().1;
        let camera = Transform::from_xyz(jumper.translation.x - 8.0 * side, 0.0, 0.0);
        ear.world_mut().spawn((Camera3d::default(), camera));
        ear.step(jump()).update();
        let [left, right] = ear.listen(0.1);
        assert!((right / left).powf(side) > 2.0, "{left} and {right}");
    }
}

#[test]
fn a_seek_and_leaving_stop_all_sound_and_what_a_catch_up_passes_over_makes_none() {
    let mut ear = playing(2);
    assert_eq!(ear.step(jump()).voices().len(), 1);
    ear.script().reset = Some(ear.tick());
    assert_eq!(ear.voices(), []);

    let mut ear = playing(2);
    let sounds = ear.step(jump()).idle(MAX_AGE_TICKS + 1).voices().len();
    assert!(sounds <= 1, "only the landing may be heard");
    assert!(!ear.idle(10).step(jump()).voices().is_empty());
    ear.leave();
    assert_eq!(ear.voices(), []);
}

#[test]
fn eight_who_enter_together_are_not_eight_times_as_loud() {
    let mut ear = Rehearsal::new(plugin, 8, Config::default());
    let countdown = 1;
    assert_eq!(ear.idle(3).voices().len(), countdown + MAX_COPIES_PER_FRAME);
}

#[test]
fn the_mute_key_silences_the_fight_and_the_menus_until_it_is_pressed_again() {
    let mut ear = playing(2);
    let press = |ear: &mut Rehearsal| {
        ear.world_mut().resource_mut::<ButtonInput<KeyCode>>().press(MUTE_KEY);
        ear.update();
        ear.world_mut().resource_mut::<ButtonInput<KeyCode>>().reset_all();
    };
    assert_eq!(ear.step(jump()).voices().len(), 1);
    press(&mut ear);
    ear.world_mut().write_message(MenuSound::Move);
    assert_eq!(ear.idle(10).step(jump()).voices(), []);
    press(&mut ear);
    ear.world_mut().write_message(MenuSound::Move);
    assert_eq!(ear.voices(), [None]);
}

#[test]
fn a_fight_of_bots_is_heard_throughout_and_never_clips() {
    let (mut ear, mut rng, mut heard) = (playing(8), Rng::new(1), BTreeSet::new());
    for _ in 0..100 {
        (0..6).for_each(|_| _ = ear.step_bots(&mut rng));
        heard.extend(ear.voices());
        assert!(ear.listen(0.1).iter().all(|&peak| peak < 1.0));
    }
    assert!(heard.len() > 50, "{}", heard.len());
}
