//! The window beside a relay whose game goes wrong once.

use std::net::{Ipv4Addr, SocketAddr};
use std::ops::RangeInclusive;
use std::path::Path;

use bevy::color::{ColorToPacked, Srgba};
use retick::ecs::World;
use retick::math::Fixed;
use retick::{Game, Setup, Tick, Tuning};
use retick_arena::{Arena, Body, Config, Controls, Event, Loadout, Outcome};
use retick_bridge::{Relay, RelayOptions};

use crate::program::Client;
use crate::window::{scene, screen};

struct Nudged(Arena);

impl Game for Nudged {
    const NAME: &'static str = Arena::NAME;
    const RULES_VERSION: u32 = Arena::RULES_VERSION;

    type Input = Controls;
    type Config = Config;
    type Loadout = Loadout;
    type Event = Event;
    type Outcome = Outcome;

    fn register(&self, world: &mut World) {
        self.0.register(world);
        let last = world.schedule().unwrap().systems().last().unwrap().name;
        world.extend_system(last, |world| {
            if world.tick() == Tick(60) {
                let (entity, _) = world.storage::<Body>().iter().next().unwrap();
                world.get_mut::<Body>(entity).unwrap().position.y += Fixed::ONE;
            }
        });
    }

    fn setup(&self, world: &mut World, setup: &Setup<Config>) {
        self.0.setup(world, setup);
    }

    fn outcome(&self, world: &World) -> Option<Outcome> {
        self.0.outcome(world)
    }

    fn tick_rate(&self) -> u32 {
        self.0.tick_rate()
    }

    fn seats(&self) -> RangeInclusive<u8> {
        self.0.seats()
    }

    fn tuning(&self) -> Tuning {
        self.0.tuning()
    }
}

#[test]
#[ignore = "needs a display"]
fn a_desync_is_shown_and_saved_and_the_exit_code_is_1() {
    let _screen = screen();
    let options = RelayOptions::in_memory().bind(SocketAddr::from((Ipv4Addr::LOCALHOST, 0)));
    let relay = Relay::start(Nudged(Arena::default()), options).unwrap();
    let server = relay.local_address().unwrap();
    let mut client =
        Client::start(&format!("--server {server} --bots 1 --ticks 120 --json --screenshot a.png"));
    let finished = client.finish();
    finished.assert_error(1, "Body.position.y");
    let summary: serde_json::Value = serde_json::from_str(&finished.stdout).unwrap();
    assert!(Path::new(summary["reports"][0]["file"].as_str().unwrap()).is_file());

    // The figures in the corner turn this colour too, so only the middle counts.
    let is_alarm = |pixel: &Srgba| {
        pixel.to_u8_array_no_alpha().iter().zip([255, 97, 87]).all(|(a, b)| a.abs_diff(b) < 12)
    };
    let pixels = scene(&client.file("a.png"), 0.3..0.7).into_iter().map(Srgba::from);
    assert!(pixels.filter(is_alarm).count() > 50);
}
