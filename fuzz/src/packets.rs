//! Single datagrams and ordered messages, given to every decoder of the protocol.

use std::cell::RefCell;
use std::rc::Rc;
use std::time::Duration;

use retick::{Game, Tick};
use retick_arena::Arena;
use retick_portable::Sweep;
use retick_protocol::rig::{Conditions, Rig};
use retick_protocol::{ClientOptions, Name, Transmit, fuzz};

const KEPT_DATAGRAMS_ONE_IN: usize = 16;

pub fn seeds() -> Vec<Vec<u8>> {
    [
        traffic(Sweep::default(), |options| options),
        traffic(Arena::default(), |options| options.stream(true)),
    ]
    .concat()
}

/// What crosses the links in a short match.
fn traffic<G: Game>(game: G, adapt: fn(ClientOptions) -> ClientOptions) -> Vec<Vec<u8>> {
    let mut rig = Rig::new(game, 1).expect("the game is sound");
    let sent = Rc::new(RefCell::new(Vec::new()));
    for name in ["ada", "bob"] {
        let options = ClientOptions::new(Name::new(name).expect("it is valid")).roster(name);
        let link = Conditions::default().rtt_ms(80).loss_percent(10.0);
        let (id, sent) = (rig.add(adapt(options).stop_at(Tick(120)), link), sent.clone());
        rig[id].set_tap(move |_, transmit| {
            sent.borrow_mut().push(transmit.clone());
            vec![transmit]
        });
    }
    rig.run_until(Duration::from_secs(60), Rig::is_over).expect("the match ends");
    let kept = sent.take().into_iter().enumerate().filter_map(|(place, transmit)| match transmit {
        Transmit::Datagram(bytes) => (place % KEPT_DATAGRAMS_ONE_IN == 0).then_some(bytes),
        Transmit::Message(bytes) => Some(bytes),
        Transmit::Close(_) => None,
    });
    kept.collect()
}

/// One game's inputs vary in length, and the other's do not.
pub fn run(bytes: &[u8]) {
    fuzz::decoders::<Sweep>(bytes);
    fuzz::decoders::<Arena>(bytes);
}
