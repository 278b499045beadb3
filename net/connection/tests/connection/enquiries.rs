use std::net::{Ipv4Addr, SocketAddr};
use std::task::{Poll, Waker};
use std::time::Duration;

use retick_connection::{
    Address, CloseKind, DataDir, Enquiry, Error, Fingerprint, Password, Status,
};
use retick_relay::{Relay, RelayOptions};
use retick_transport::{Limits, memory};

use crate::bench::{Clicker, PATIENCE, player, relay, wait_until};

#[test]
fn a_changed_key_is_shown_by_an_enquiry_and_by_a_refusal_and_can_be_trusted() {
    let options = RelayOptions::in_memory().bind(SocketAddr::from((Ipv4Addr::LOCALHOST, 0)));
    let (relay, folder) = (Relay::start(Clicker, options).unwrap(), tempfile::tempdir().unwrap());
    let (address, data_dir) =
        (Address::from(relay.local_address().unwrap()), DataDir::new(folder.path()));
    let enquire = || Enquiry::at(address.clone(), Some(&data_dir)).wait().unwrap();
    let join = || player(data_dir.connector(address.clone()), 2, |it| it).spawn().unwrap();

    let answer = enquire();
    assert_eq!((&*answer.info.game, answer.fingerprint), ("clicker", relay.fingerprint()));
    assert!(!answer.key_changed() && folder.path().read_dir().unwrap().next().is_none());

    let old = Fingerprint::from([1; 32]);
    data_dir.trust(&address, old).unwrap();
    assert!(enquire().key_changed());
    let Status::Failed(error) = join().wait_until_over(PATIENCE) else { panic!("admitted") };
    let change = error.key_change().unwrap();
    assert_eq!((change.pinned, change.presented), (old, relay.fingerprint()));
    assert!(!error.needs_password());

    data_dir.trust(&change.address, change.presented).unwrap();
    assert!(!enquire().key_changed());
    wait_until(&join(), |connection| connection.seat().is_some());
}

#[test]
fn the_list_and_the_refusal_both_say_that_a_room_needs_a_password() {
    let relay = relay();
    let join = |password: Option<&str>| {
        let with = |it| {
            password
                .map(Password::new)
                .into_iter()
                .fold(it, retick_connection::ClientOptions::password)
        };
        player(relay.connector(), 2, with).spawn().unwrap()
    };
    let creator = join(Some("pw"));
    wait_until(&creator, |_| {
        let rooms = Enquiry::new(&relay.connector()).wait().unwrap().info.rooms;
        rooms.first().is_some_and(|room| room.needs_password)
    });
    for guess in [None, Some("guess")] {
        let status = join(guess).wait_until_over(PATIENCE);
        assert!(matches!(&status, Status::Failed(error) if error.needs_password()), "{status}");
    }
    wait_until(&join(Some("pw")), |connection| connection.seat().is_some());
}

#[test]
fn a_relay_that_never_answers_ends_the_enquiry() {
    let (_listener, connector) = memory::listen(Fingerprint::from([7; 32]), Limits::relay());
    let mut enquiry = Enquiry::new(&connector);
    assert!(enquiry.poll(Duration::ZERO, Waker::noop()).is_pending());
    let outcome = enquiry.poll(enquiry.next_deadline().unwrap(), Waker::noop());
    let Poll::Ready(Err(Error::Unanswered(reason))) = outcome else { panic!("{outcome:?}") };
    assert_eq!(reason.kind(), CloseKind::NoAnswer);
}
