//! `retick::stream`, with a `Streamer` and its `Replica`s driven by hand.

mod bench;
mod budget;
mod damage;
mod deltas;
mod events;
mod game;
mod markers;
mod prediction;
mod preview;
mod random;
mod refusals;
mod trail;
mod visibility;

use retick::prelude::*;
use retick::stream::*;

use self::bench::*;
use self::game::*;
