//! The stage: platforms from its data, in a sea and under a sky from its theme.

mod backdrop;
mod garden;
mod glacier;
mod platform;
mod theme;
mod volcano;

use bevy::prelude::*;
use retick_arena::{Body, Data, Stage};
use retick_bridge::Sim;

use self::backdrop::Site;
use self::theme::Theme;
use super::canvas::Canvas;
use super::outline::half_size;
use super::paint::{Finish, Paint, Paints};
use super::{Draw, Fight, Quality, Showcase, shows_match};
use crate::mirror::point;
use crate::screen::LoadedArena;

/// The stage that is drawn.
#[derive(Resource)]
struct Shown {
    stage: Stage,
    sea_level: f32,
    /// Names its meshes. A name would not do, since a replay may have another stage of that name.
    serial: u32,
}

pub(super) fn plugin(app: &mut App) {
    let systems = (shows_match.pipe(choose), draw.run_if(resource_exists::<Shown>)).chain();
    app.add_systems(Update, systems.after(Draw::Listen).before(Draw::Present));
}

/// The ground that the platforms cover.
pub(super) fn bounds(stage: &Stage) -> Rect {
    let each = stage
        .platforms
        .iter()
        .map(|it| Rect::from_center_half_size(point(it.top).xz(), half_size(it)));
    each.reduce(|all, one| all.union(one)).unwrap_or_default()
}

/// A fighter who is rung out has just gone under.
pub(super) fn sea_level(data: &Data) -> f32 {
    (2.0 - data.rules.motion.ring_out_depth.to_f32()).min(-1.0)
}

fn choose(
    In(is_match): In<bool>,
    fight: Option<Fight>,
    (arena, showcase): (Res<LoadedArena>, Res<Showcase>),
    shown: Option<Res<Shown>>,
    (paints, mut assets): (Res<Paints>, ResMut<Assets<Paint>>),
    mut commands: Commands,
) {
    let (data, id): (&Data, _) = match &fight {
        Some(fight) if is_match => (&fight.data, fight.config.stage),
        _ => (arena.data(), showcase.stage),
    };
    let (Some(stage), sea_level) = (data.get(id), sea_level(data)) else { return };
    if shown.as_ref().is_none_or(|it| it.stage != *stage || it.sea_level != sea_level) {
        let theme = Theme::of(&stage.look);
        paints.relight(theme.lighting, &mut assets);
        commands.insert_resource(ClearColor(theme.sky[2]));
        let serial = shown.map_or(0, |it| it.serial.wrapping_add(1));
        commands.insert_resource(Shown { stage: stage.clone(), sea_level, serial });
    }
}

fn draw(
    shown: Res<Shown>,
    quality: Res<Quality>,
    time: Res<Time<Real>>,
    fighters: Query<&Transform, With<Sim<Body>>>,
    mut canvas: ResMut<Canvas>,
) {
    let Shown { stage, sea_level, serial } = &*shown;
    let theme = Theme::of(&stage.look);
    let site = Site { bounds: bounds(stage), sea_level: *sea_level };
    let (key, here) = (("stage", serial), Transform::IDENTITY);
    let scenery = canvas.stamp(key, Finish::Matte, |it| {
        (theme.scenery)(it, &site);
        site.fade_into_distance(it, theme);
    });
    scenery.at(here);
    for (index, one) in stage.platforms.iter().enumerate() {
        if one.floating && fighters.iter().any(|it| platform::hides(one, it.translation)) {
            let ghost =
                canvas.stamp((key, index), Finish::Glass, |it| platform::ghost(it, one, theme));
            ghost.at(here);
        } else {
            let carve = |it: &mut _| platform::carve(it, one, theme, &site);
            canvas.stamp((key, index), Finish::Matte, carve).at(here);
        }
    }
    canvas.stamp(key, Finish::Glass, |it| platform::shadows(it, stage, theme, &site)).at(here);
    canvas.stamp(key, Finish::Liquid, |it| site.sea(it, theme)).at(here);
    canvas.stamp(key, Finish::Flat, |it| site.sky(it, theme)).at(here);
    if *quality != Quality::Low {
        let motes = canvas.stamp(("weather", serial), Finish::Flat, |it| site.motes(it, theme));
        backdrop::drift(theme, time.elapsed_secs_wrapped()).for_each(|place| motes.at(place));
    }
}

#[cfg(test)]
mod tests {
    use retick_arena::Arena;

    use super::*;

    #[test]
    fn each_built_in_stage_has_its_own_theme() {
        let arena = Arena::default();
        for stage in &arena.data().stages {
            assert_eq!(Theme::of(&stage.look).name, stage.look);
        }
    }
}
