//! What a careful ggrs user writes: plain vectors, copied into a ring on every tick.

use bytemuck::cast_slice;

use super::{BAG_ITEMS, Contender, REWOUND_TICKS, Scene, Work, add, total, velocity};

/// No longer than the frame needs, so that as much of it as possible stays in the cache.
const RING_TICKS: usize = REWOUND_TICKS + 1;

/// A vector that a scene does not need is empty.
#[derive(Clone)]
struct State {
    positions: Vec<[i32; 3]>,
    velocities: Vec<[i32; 3]>,
    stats: Vec<[i32; 10]>,
    generations: Vec<u32>,
    bags: Vec<Vec<i32>>,
}

impl State {
    fn copy_from(&mut self, other: &Self) {
        self.positions.copy_from_slice(&other.positions);
        self.velocities.copy_from_slice(&other.velocities);
        self.stats.copy_from_slice(&other.stats);
        self.generations.copy_from_slice(&other.generations);
        self.bags.clone_from(&other.bags);
    }

    fn arrays(&self) -> [&[u8]; 4] {
        [
            cast_slice(&self.positions),
            cast_slice(&self.velocities),
            cast_slice(&self.stats),
            cast_slice(&self.generations),
        ]
    }
}

pub struct Flat {
    work: Work,
    active: Vec<usize>,
    tick: usize,
    state: State,
    ring: Vec<State>,
    bag_items: Vec<i32>,
}

impl Flat {
    pub fn new(scene: Scene) -> Self {
        let only_for = |work| if scene.work == work { scene.entities } else { 0 };
        let state = State {
            positions: vec![[0; 3]; scene.entities],
            velocities: (0..scene.entities).map(velocity).collect(),
            stats: (0..scene.entities).map(|index| [index as i32; 10]).collect(),
            generations: vec![0; only_for(Work::Respawn)],
            bags: vec![vec![1; BAG_ITEMS]; only_for(Work::Heap)],
        };
        let active = (0..scene.entities).filter(|index| scene.is_active(*index)).collect();
        Self {
            work: scene.work,
            active,
            tick: 0,
            ring: vec![state.clone(); RING_TICKS],
            state,
            bag_items: Vec::new(),
        }
    }

    /// Like ours, it leaves out what the values own on the heap.
    pub fn bytes_per_tick(&self) -> usize {
        self.state.arrays().iter().map(|array| array.len()).sum::<usize>()
            + size_of_val(&self.state.bags[..])
    }
}

impl Contender for Flat {
    fn run_tick(&mut self) {
        self.tick += 1;
        let (state, active) = (&mut self.state, self.active.iter().copied());
        match self.work {
            Work::Move => {
                active.for_each(|index| add(&mut state.positions[index], &state.velocities[index]))
            }
            Work::Heap => active.for_each(|index| state.bags[index][self.tick % BAG_ITEMS] += 1),
            Work::Respawn => active.for_each(|index| {
                state.generations[index] += 1;
                state.positions[index] = [self.tick as i32; 3];
                state.velocities[index] = velocity(0);
                state.stats[index] = [0; 10];
            }),
        }
        self.ring[self.tick % RING_TICKS].copy_from(state);
    }

    fn rewind(&mut self, ticks: usize) {
        self.tick -= ticks;
        self.state.copy_from(&self.ring[self.tick % RING_TICKS]);
    }

    fn checksum(&mut self, ticks_ago: usize) -> u64 {
        let state = &self.ring[(self.tick - ticks_ago) % RING_TICKS];
        let mut crc = crc32fast::Hasher::new();
        state.arrays().iter().for_each(|array| crc.update(array));
        // One call for all the bags is much faster than one for each.
        self.bag_items.clear();
        state.bags.iter().for_each(|bag| self.bag_items.extend_from_slice(bag));
        crc.update(cast_slice(&self.bag_items));
        crc.finalize().into()
    }

    fn total(&mut self) -> i64 {
        total(self.state.positions.iter(), self.state.bags.iter())
    }
}
