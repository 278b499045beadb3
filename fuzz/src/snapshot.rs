//! Snapshots, with and without their game. One that loads must also run, rewind and save.

use std::sync::Arc;

use retick::ecs::Contents;
use retick::{Game, Simulation};
use retick_arena::Arena;
use retick_portable::Sweep;

use crate::{after, arena, seal, show, sweep};

pub fn seeds() -> Vec<Vec<u8>> {
    let of_sweep = |ticks| after(ticks, sweep(Sweep::default(), 1, 2)).simulation().snapshot();
    let seeds = vec![of_sweep(0), of_sweep(30), after(700, arena()).simulation().snapshot()];
    let mut altered = seeds[1].clone();
    // The last byte of the last value.
    altered[seeds[1].len() - 5] ^= 1;
    assert!(run(&altered) && seeds.iter().all(|seed| run(seed)), "sealing is out of date");
    seeds
}

/// Says whether a game loaded it.
pub fn run(bytes: &[u8]) -> bool {
    let mut bytes = bytes.to_vec();
    let start = seal::simulation(&mut bytes).unwrap_or(0);
    let contents = Contents::from_snapshot(&bytes[start..]).map_err(show).ok();
    contents.iter().for_each(show);
    if let Some(mut simulation) = load(Sweep::default(), &bytes, contents.as_ref()) {
        let (tick, crc) = (simulation.tick(), simulation.checksum());
        simulation.step(&simulation.inputs());
        let from_scratch = simulation.world().checksum_from_scratch(simulation.tick());
        assert_eq!(from_scratch, Ok(simulation.checksum()));
        simulation.rewind(tick).expect("one tick is retained");
        assert_eq!(simulation.checksum(), crc);
        return true;
    }
    load(Arena::default(), &bytes, contents.as_ref()).is_some()
}

fn load<G: Game>(game: G, bytes: &[u8], contents: Option<&Contents>) -> Option<Simulation<G>> {
    let mut simulation = Simulation::builder(Arc::new(game)).restore(bytes).map_err(show).ok()?;
    let crc = simulation.checksum();
    contents.iter().for_each(|contents| assert_eq!(contents.checksum(), crc));
    simulation.load_snapshot(&simulation.snapshot()).expect("what was saved loads");
    assert_eq!(simulation.checksum(), crc);
    Some(simulation)
}
