use std::collections::HashMap;
use std::sync::{Arc, Mutex};
use std::time::Instant;

use rollback_ecs::prelude::*;

#[derive(Component, Clone)]
struct Inventory {
    items: HashMap<u8, u32>,
}

#[derive(Resource, Clone)]
struct Cooldown {
    since: Instant,
}

#[derive(Component, Clone)]
struct Combo {
    hits: Arc<Mutex<u32>>,
}

fn main() {}
