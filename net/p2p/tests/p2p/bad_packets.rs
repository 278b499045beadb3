use std::time::Duration;

use retick::math::Rng;
use retick_p2p::{Error, MAX_PACKET_BYTES, MemoryNetwork, Network, NetworkError, PeerId, Status};

use crate::game::Race;
use crate::table::{Table, bot, ms};

/// The mark, the version and the two nonces come before the kind of content.
const KIND_AT: usize = 21;
/// A ggrs message comes after the kind and its length.
const GGRS_AT: usize = KIND_AT + 5;

/// Gives what to send in place of a packet, which it sees without its CRC.
type Meddle = Box<dyn FnMut(&[u8]) -> Vec<Vec<u8>> + Send>;

struct Faulty(MemoryNetwork, Meddle);

impl Network for Faulty {
    fn poll(&mut self, now: Duration) -> Result<(), NetworkError> {
        self.0.poll(now)
    }

    fn peers(&self) -> Vec<PeerId> {
        self.0.peers()
    }

    fn send(&mut self, to: PeerId, packet: &[u8]) {
        self.1(&packet[..packet.len() - 4]).iter().for_each(|packet| self.0.send(to, packet));
    }

    fn receive(&mut self) -> Option<(PeerId, Vec<u8>)> {
        self.0.receive()
    }
}

fn sealed(bytes: &[u8]) -> Vec<u8> {
    [bytes, &crc32fast::hash(bytes).to_le_bytes()].concat()
}

fn play_through(meddle: impl FnMut(&[u8]) -> Vec<Vec<u8>> + Send + 'static) -> Table {
    let mut table = Table::default();
    let options = |place| bot(place, 2, 150).meeting_timeout(ms(3000));
    table.add(options(0));
    table.add_on(Faulty(table.mesh.join(), Box::new(meddle)), Race::default(), options(1));
    table.run_until(|table| table.places[0].peer.status().is_over());
    table
}

fn assert_survived(mut table: Table, least_dropped: u64) {
    table.run();
    table.common_end(&[0, 1]);
    assert!(table.places[0].peer.stats().dropped_packets >= least_dropped);
    assert_eq!(table.places[1].peer.stats().dropped_packets, 0);
}

#[test]
fn garbage_is_dropped_and_counted() {
    let mut rng = Rng::new(1);
    let table = play_through(move |packet| {
        let noise = (0..rng.below(60)).map(|_| rng.next_u32() as u8).collect();
        let mut flipped = sealed(packet);
        flipped[rng.below(packet.len() as u32) as usize] ^= 1 << rng.below(8);
        let cut = sealed(&packet[..rng.below(packet.len() as u32) as usize]);
        let mut for_another = packet.to_vec();
        for_another[KIND_AT - 1] ^= 1;
        let oversized = sealed(&[packet, &[0; MAX_PACKET_BYTES]].concat());
        vec![Vec::new(), noise, flipped, cut, sealed(&for_another), oversized, sealed(packet)]
    });
    assert_survived(table, 6 * 150);
}

#[test]
fn messages_that_would_crash_ggrs_never_reach_it() {
    let input = |start_frame: i32, runs: &[u32]| {
        let runs = runs.iter().flat_map(|run| postcard::to_allocvec(run).unwrap());
        let body = (2_u8, vec![(false, -1); 2], false, start_frame, -1, runs.collect::<Vec<u8>>());
        postcard::to_allocvec(&body).unwrap()
    };
    let bodies = [
        // A run of a gigabyte, a literal that is cut short, and frames that are out of range.
        input(2, &[u32::MAX]),
        input(2, &[40]),
        input(i32::MAX, &[]),
        input(-5, &[]),
        // A round trip of decades, a checksum of no frame, and no kind of message at all.
        postcard::to_allocvec(&(5_u8, 0_u128)).unwrap(),
        postcard::to_allocvec(&(6_u8, 1_u128, i32::MIN)).unwrap(),
        vec![99],
    ];
    let table = play_through(move |packet| {
        let mut packets = vec![sealed(packet)];
        if packet[KIND_AT] == 0 {
            let (_, body) = postcard::take_from_bytes::<u16>(&packet[GGRS_AT..]).unwrap();
            let magic = &packet[GGRS_AT..packet.len() - body.len()];
            packets.extend(bodies.iter().map(|body| {
                let length = ((magic.len() + body.len()) as u32).to_le_bytes();
                sealed(&[&packet[..=KIND_AT], &length, magic, body].concat())
            }));
        }
        packets
    });
    assert_survived(table, 7 * 150);
}

#[test]
fn inputs_that_are_altered_on_the_way_end_in_a_desync_that_says_so() {
    let mut inputs_seen = 0;
    let table = play_through(move |packet| {
        let mut packet = packet.to_vec();
        let is_input = packet[KIND_AT] == 0
            && postcard::from_bytes::<(u16, u8)>(&packet[GGRS_AT..]).unwrap().1 == 2;
        inputs_seen += u32::from(is_input);
        if is_input && inputs_seen > 20 {
            // A last run of zeros becomes one of ones, and a last literal changes.
            *packet.last_mut().unwrap() ^= 2;
        }
        vec![sealed(&packet)]
    });
    let ada = &table.places[0];
    assert!(matches!(ada.error(), Error::Desync { .. }), "{}", ada.error());
    assert!(ada.peer.reports()[0].to_string().contains("with different inputs"));
}

#[test]
fn another_version_of_the_protocol_is_named() {
    let table = play_through(|packet| vec![sealed(&[&packet[..4], &[9], &packet[5..]].concat())]);
    assert_eq!(
        table.places[0].error().to_string(),
        "the version of the peer-to-peer protocol differs: 1 here, 9 at peer 1"
    );
}

#[test]
fn a_greeting_that_is_too_long_or_does_not_decode_is_an_error() {
    // After the segment's kind, number and length come the message's length and its kind.
    for (at, error) in [
        (KIND_AT + 12, "peer 1 passed the limit on messages"),
        (KIND_AT + 13, "peer 1 sent a message that does not decode"),
    ] {
        let table = play_through(move |packet| {
            let mut packet = packet.to_vec();
            if packet[KIND_AT..].starts_with(&[1, 0, 0, 0, 0]) {
                packet[at] = 99;
            }
            vec![sealed(&packet)]
        });
        assert_eq!(table.places[0].error().to_string(), error);
        assert_ne!(*table.places[1].peer.status(), Status::Playing);
    }
}
