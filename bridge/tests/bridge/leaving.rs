use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::sync::{Arc, Mutex, mpsc};
use std::time::Duration;

use retick_bridge::{ConnectionState, Driver, Frame};

use crate::hops::Hops;
use crate::player::{Player, TICK, offline};

/// Its goodbye lasts until it is answered.
struct Lingering {
    answer: Mutex<mpsc::Receiver<()>>,
    was_answered: Arc<AtomicBool>,
}

impl Driver<Hops> for Lingering {
    fn frame(&mut self, _: Duration, _: &mut dyn FnMut(Frame<'_, Hops>)) {}
}

impl Drop for Lingering {
    fn drop(&mut self) {
        let answer = self.answer.get_mut().unwrap().recv_timeout(Duration::from_secs(30));
        self.was_answered.store(answer.is_ok(), SeqCst);
    }
}

fn lingering() -> (Player, mpsc::Sender<()>, Arc<AtomicBool>) {
    let ((answer, receiver), was_answered) = (mpsc::channel(), Arc::<AtomicBool>::default());
    let driver = Lingering { answer: Mutex::new(receiver), was_answered: was_answered.clone() };
    (Player::of(driver), answer, was_answered)
}

#[test]
fn frames_go_on_during_a_goodbye() {
    let (mut app, answer, was_answered) = lingering();
    app.enter(offline(1, 0));
    app.frame(TICK * 3);
    assert_eq!((app.tick().0, app.status().state), (3, ConnectionState::Playing));
    answer.send(()).expect("the goodbye is still going on");
    drop(app);
    assert!(was_answered.load(SeqCst));
}

#[test]
fn the_exit_waits_for_the_goodbye() {
    let (app, answer, was_answered) = lingering();
    std::thread::spawn(move || {
        std::thread::sleep(Duration::from_millis(200));
        answer.send(())
    });
    drop(app);
    assert!(was_answered.load(SeqCst));
}
