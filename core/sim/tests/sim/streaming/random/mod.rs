//! Random worlds on random links. `RETICK_SEEDS` sets how many.

mod churn;
mod link;
mod model;

use std::collections::BTreeMap;

use self::link::Link;
use super::*;

const STORM_TICKS: u64 = 150;
const CALM_LIMIT_TICKS: u64 = 1500;

struct Watcher {
    client: Client,
    seats: Vec<Seat>,
    link: Link,
    /// The relay's filtered world at each tick since the client joined.
    truths: BTreeMap<Tick, ViewContents>,
    cut_updates: u32,
}

impl Watcher {
    fn join(relay: &mut Relay, rng: &mut Rng) -> Self {
        let seats = rng.pick(&[&SEATS[..1], &SEATS[1..], &SEATS, &[]]).unwrap().to_vec();
        let budget = *rng.pick(&[1500, 4000, 10_000, AMPLE_BYTES_PER_SECOND]).unwrap();
        let client = relay.join_as(Viewer::of(seats.clone()), budget);
        let truths = [(relay.tick(), relay.truth(&client))].into();
        Self { client, seats, link: Link::draw(rng), truths, cut_updates: 0 }
    }

    fn play_tick(&mut self, relay: &mut Relay, rng: &mut Rng) {
        let (id, now) = (self.client.id, relay.tick());
        self.truths.insert(now, relay.truth(&self.client));
        for tick in self.link.acknowledgements(now) {
            relay.streamer.acknowledge(id, tick);
        }
        if let Some(update) = relay.streamer.update(id, self.link.datagram_bytes) {
            self.link.send(now, update);
        }
        for bytes in self.link.arrivals(now) {
            self.client.replica.receive(&bytes).unwrap();
        }
        let mut before = (self.client.view().tick(), self.client.view().contents());
        while let Some(applied) = self.client.replica.apply_next().unwrap() {
            assert_eq!(applied.crc, applied.relay_crc, "at {}", applied.tick);
            before = (applied.tick, self.check(before.0, &before.1));
        }
        self.link.acknowledge(now, self.client.view().tick());
        self.client.replica.rewind(self.client.view().tick()).unwrap();
        for _ in 0..rng.below(3) {
            self.client.predict(churn::pad(rng));
        }
    }

    /// What must hold after each update. Returns the view.
    fn check(&mut self, previous: Tick, before: &ViewContents) -> ViewContents {
        let view = self.client.view();
        let (tick, contents) = (view.tick(), view.contents());
        let truth = &self.truths[&tick];
        assert!(self.client.world().entities().eq(contents.entities()), "at {tick}");
        for entity in contents.entities() {
            assert!(truth.entities().any(|it| it == entity), "{entity} is not visible at {tick}");
            let confirmed = view.entity_confirmed_tick(entity).unwrap();
            // A change that was undone before its turn came is never sent.
            let mut since = self.truths.range(confirmed..=tick).rev();
            assert!(since.any(|(_, then)| contents.agrees_on(entity, then)), "{entity} at {tick}");
            assert!(confirmed == tick || !view.is_predicted(entity), "{entity} at {tick}");
            assert!(confirmed >= view.confirmed_tick(), "{entity} at {tick}");
        }
        for group in truth.groups() {
            let is_untouched = group.iter().all(|&it| contents.agrees_on(it, before));
            // It may be repeating a datagram that was lost, and have put off what came after.
            let mut since = self.truths.range(previous.next()..=tick).map(|(_, then)| then);
            let is_whole = since.any(|then| group.iter().all(|&it| contents.agrees_on(it, then)));
            assert!(is_untouched || is_whole, "{group:?} came in part at {tick}");
        }
        if view.confirmed_tick() == tick {
            assert_eq!(contents.difference(truth), None, "at {tick}");
        } else {
            self.cut_updates += 1;
        }
        contents
    }
}

/// Returns how many updates the budget had cut.
fn play(seed: u64) -> u32 {
    let rng = &mut Rng::new(seed);
    let mut relay = Relay::new();
    let mut watchers = Vec::new();
    let joins = [0, rng.below(20), rng.below(100)].map(|tick| Tick(tick.into()));
    let most_edits = 1 + rng.below(16);
    while relay.tick() < Tick(STORM_TICKS) {
        for _ in joins.iter().filter(|&&tick| tick == relay.tick()).collect::<Vec<_>>() {
            watchers.push(Watcher::join(&mut relay, rng));
        }
        relay.pads = [churn::pad(rng), churn::pad(rng)];
        let (mut dice, edits) = (rng.fork(), rng.below(most_edits + 1));
        match rng.below(200) {
            0 => relay.new_round(),
            _ => relay.step(move |world| (0..edits).for_each(|_| churn::edit(world, &mut dice))),
        }
        watchers.iter_mut().for_each(|watcher| watcher.play_tick(&mut relay, rng));
    }

    relay.pads = Default::default();
    relay.step(churn::stop);
    let calm = relay.tick();
    watchers.iter_mut().for_each(|watcher| watcher.link.calm_down());
    while watchers.iter().any(|watcher| watcher.client.view().confirmed_tick() < calm) {
        assert!(relay.tick() < calm + CALM_LIMIT_TICKS, "a view does not converge");
        watchers.iter_mut().for_each(|watcher| watcher.play_tick(&mut relay, rng));
        relay.idle();
    }
    for Watcher { client, seats, .. } in &mut watchers {
        client.replica.rewind(client.view().tick()).unwrap();
        assert_eq!(client.view().contents().difference(&relay.truth(client)), None);
        model::assert_shows(client.world(), relay.world(), seats);
    }
    watchers.iter().map(|watcher| watcher.cut_updates).sum()
}

#[test]
fn every_view_keeps_its_promises_and_converges() {
    let seeds = std::env::var("RETICK_SEEDS").map_or(40, |seeds| seeds.parse().unwrap());
    let play = |seed| {
        std::panic::catch_unwind(|| play(seed)).unwrap_or_else(|_| panic!("seed {seed} failed"))
    };
    let cut_updates: u32 = (0..seeds).map(play).sum();
    assert!(cut_updates > 100, "{cut_updates}");
}
