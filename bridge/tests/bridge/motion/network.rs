//! A real relay and predictor, on a bad link in virtual time.

use std::cell::RefCell;
use std::time::Duration;

use bevy::prelude::*;
use retick::Tick;
use retick::ecs::Touched;
use retick::math::Rng;
use retick_bridge::{ConfirmedView, Corrections, Driver, Frame, Session};
use retick_protocol::rig::{ClientId, Conditions, Rig};
use retick_protocol::{ClientOptions, InputDelay, Name, RoomRequest};

use super::pucks::{Pucks, Stick};
use super::rink::{Rink, posed};
use super::steps;

const FRAME: Duration = Duration::from_nanos(1_000_000_000 / 144);
const FRAMES: usize = 144 * 12;
/// Left out of the figures, while the clocks settle.
const FIRST_FRAMES: usize = 144 * 3;

thread_local! {
    /// A rig is not `Send`, and an exclusive system runs on the app's thread.
    static RIG: RefCell<Option<Rig<Pucks>>> = const { RefCell::new(None) };
}

fn with_rig<T>(act: impl FnOnce(&mut Rig<Pucks>) -> T) -> T {
    RIG.with_borrow_mut(|rig| act(rig.as_mut().unwrap()))
}

struct Rigged(ClientId);

impl Driver<Pucks> for Rigged {
    fn frame(&mut self, _: Duration, show: &mut dyn FnMut(Frame<'_, Pucks>)) {
        with_rig(|rig| {
            let now = rig[self.0].clock(rig.now());
            let (predictor, mut touched) = (rig[self.0].predictor_mut(), Touched::default());
            predictor.drain_touched(&mut touched);
            let frame = Frame::new(predictor.simulation().unwrap(), &touched);
            let frame = frame.confirmed(predictor.confirmed_tick().unwrap());
            show(frame.overstep(predictor.tick_fraction(now)));
        });
    }
}

/// The first seat swerves about four times a second. Returns the client in the second.
fn start_match() -> ClientId {
    let mut rig = Rig::new(Pucks, 11).unwrap();
    let link = Conditions::default().rtt_ms(150).jitter_ms(20).loss_percent(5.0);
    let [remote, local] = ["ada", "bob"].map(|name| {
        let options = ClientOptions::new(Name::new(name).unwrap());
        let options = options.room(RoomRequest::default().seats(2).seed(1));
        let id = rig.add(options.input_delay(InputDelay::Fixed(1)), link);
        rig.run_until(Duration::from_secs(5), |rig| rig[id].predictor().seat().is_some()).unwrap();
        id
    });
    let (mut rng, mut speed) = (Rng::new(3), 0);
    rig[remote].set_inputs(move |_, _| {
        if rng.below(8) == 0 {
            speed = rng.range_inclusive(-3..=3);
        }
        Stick { speed, ..default() }
    });
    rig[local].set_inputs(|_, _| Stick::default());
    let has_begun = |rig: &Rig<Pucks>| rig[local].predictor().confirmed_tick() > Some(Tick(1));
    rig.run_until(Duration::from_secs(10), has_begun).unwrap();
    RIG.set(Some(rig));
    local
}

/// The client's CRC of its predicted tick, after each frame.
fn play(client: ClientId, mut frame: impl FnMut()) -> Vec<u32> {
    let each = (0..FRAMES).map(|_| {
        with_rig(|rig| rig.run_for(FRAME));
        frame();
        with_rig(|rig| rig[client].predictor().simulation().unwrap().checksum())
    });
    let crcs = each.collect();
    let stats = with_rig(|rig| rig[client].predictor().stats());
    assert!(stats.checked_ticks > 300 && stats.desyncs == 0, "{stats:?}");
    crcs
}

struct Watched {
    crcs: Vec<u32>,
    /// The change from one frame's step to the next: its root mean square, and its largest.
    jerk: f32,
    worst_jerk: f32,
    corrections: Corrections,
}

fn watch(smoothing: bool, confirmed_view: bool) -> Watched {
    let client = start_match();
    let mut rink = Rink::empty(posed());
    rink.settings().smoothing = smoothing;
    rink.insert_resource(Session::new(Rigged(client)));
    let mut places = Vec::new();
    let crcs = play(client, || {
        rink.show(FRAME);
        places.push(rink.x());
        if confirmed_view && places.len() == 1 {
            let puck = rink.puck(0);
            rink.world_mut().entity_mut(puck).insert(ConfirmedView);
        }
    });
    let jerks = steps(&steps(&places[FIRST_FRAMES..]));
    let jerk = (jerks.iter().map(|it| it * it).sum::<f32>() / jerks.len() as f32).sqrt();
    let worst_jerk = jerks.iter().fold(0.0, |worst, it| it.abs().max(worst));
    println!("smoothing {smoothing}, confirmed view {confirmed_view}: {jerk}, worst {worst_jerk}");
    Watched { crcs, jerk, worst_jerk, corrections: rink.corrections() }
}

#[test]
fn smoothing_on_off_and_no_bevy_at_all_give_equal_crcs() {
    let (on, off) = (watch(true, false), watch(false, false));
    assert!(on.corrections.count() > 10, "{:?}", on.corrections);
    assert_eq!(on.corrections, off.corrections);
    let plain = play(start_match(), || {});
    assert!(on.crcs == plain && off.crcs == plain);
}

#[test]
fn under_jitter_and_loss_smoothing_cuts_the_jerk_and_the_confirmed_view_cuts_it_further() {
    let (off, on, confirmed) = (watch(false, false), watch(true, false), watch(true, true));
    assert!(on.jerk < off.jerk / 5.0 && on.worst_jerk < off.worst_jerk / 5.0);
    assert!(confirmed.jerk < on.jerk / 2.0);
    // The sharpest real swerve, from -3 to 3 in a tick, with a little for the clock.
    assert!(confirmed.worst_jerk < 1.2 * 6.0 * 30.0 / 144.0);
}
