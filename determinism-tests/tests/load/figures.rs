//! What `docs/network.md` measures on sockets, as far as virtual time can pin it.

use std::collections::VecDeque;
use std::time::Duration;

use retick::Tick;
use retick_protocol::rig::{ClientId, Conditions, Direction, Rig};
use retick_protocol::{ClientOptions, Name, RoomRequest};

use crate::bench::{Networked, arena};

const MINUTE: Duration = Duration::from_secs(60);
/// IPv4, UDP and QUIC around each datagram, with its share of acknowledgements, as measured.
const OVERHEAD_BYTES_UP: u64 = 59;
const OVERHEAD_BYTES_DOWN: u64 = 54;

fn bots<const N: usize>(link: Conditions) -> (Rig<Networked>, [ClientId; N]) {
    let mut rig = Rig::new(arena(), 5).unwrap();
    let ids = std::array::from_fn(|index| {
        let options = ClientOptions::new(Name::new(&format!("p{index}")).unwrap());
        rig.add(options.room(RoomRequest::default().seats(N as u8)), link)
    });
    let has_started =
        |rig: &Rig<Networked>| rig.room().is_some_and(|it| it.simulation().tick().0 > 0);
    rig.run_until(MINUTE, has_started).unwrap();
    (rig, ids)
}

#[test]
fn on_a_fair_link_a_client_keeps_to_its_bandwidth_is_rarely_late_and_never_stalls() {
    let (mut rig, ids) =
        bots::<4>(Conditions::default().rtt_ms(50).jitter_ms(20).loss_percent(1.0));
    let on_the_wire = |rig: &Rig<Networked>, id: ClientId| {
        [(Direction::Up, OVERHEAD_BYTES_UP), (Direction::Down, OVERHEAD_BYTES_DOWN)].map(
            |(direction, overhead)| {
                let traffic = rig[id].traffic(direction);
                traffic.bytes + (traffic.datagrams + traffic.messages) * overhead
            },
        )
    };
    let before = ids.map(|id| on_the_wire(&rig, id));
    rig.run_for(MINUTE);
    for (id, before) in ids.into_iter().zip(before) {
        let [up, down] = [0, 1].map(|way| (on_the_wire(&rig, id)[way] - before[way]) / 60);
        assert!(up <= 6000 && down <= 7000, "{up} B/s up, {down} B/s down");
        let stats = rig[id].predictor().stats();
        assert!(stats.checked_ticks > 3500 && stats.late_inputs < 35, "{stats:?}");
        assert_eq!((stats.stalled_ticks, stats.desyncs), (0, 0));
    }
}

#[test]
fn on_a_bad_link_the_time_to_confirmation_is_bounded_and_does_not_drift() {
    let (mut rig, [id, _]) = bots(Conditions::default().rtt_ms(150).loss_percent(5.0));
    let (mut unconfirmed, mut newest) = (VecDeque::new(), None::<Tick>);
    let p99_by_minute = [(); 5].map(|()| {
        let mut waits = Vec::new();
        let watch = |rig: &Rig<Networked>| {
            let (predictor, now) = (rig[id].predictor(), rig.now());
            let (tick, confirmed) = (predictor.stats().last_input_tick, predictor.confirmed_tick());
            if newest.replace(tick).is_some_and(|before| before != tick) {
                unconfirmed.push_back((tick, now));
            }
            while let Some((_, read)) = unconfirmed.pop_front_if(|(it, _)| Some(*it) <= confirmed) {
                waits.push(now - read);
            }
            false
        };
        rig.run_until(MINUTE, watch).unwrap_err();
        assert!(waits.len() > 3500, "{}", waits.len());
        waits.sort();
        waits[waits.len() * 99 / 100].as_secs_f64()
    });
    let [first, .., fifth] = p99_by_minute;
    assert!(p99_by_minute.iter().all(|p99| (0.15..0.4).contains(p99)), "{p99_by_minute:?}");
    assert!((0.8..=1.2).contains(&(fifth / first)), "{p99_by_minute:?}");
}
