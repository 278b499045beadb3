use rollback_ecs::prelude::*;

#[derive(Component, Clone)]
struct Health(u32);

system! { ReadOnly { query! { fn heal(health: View<Health>) { health.0 += 1; } } } }
system! { Plain { query! { fn plain(health: &Health) {} } } }
system! { NotAResource { query! { fn read(health: Res<Health>) {} } } }
system! { NotAGroup Parent=ReadOnly { query! { fn idle() {} } } }

fn main() {}
