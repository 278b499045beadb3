use rollback_ecs::prelude::*;

system! { Twice { query! { fn twice(own: &mut ViewMut<Health>, others: Lookup<Health>) {} } } }
system! { Never { query! { fn never(health: View<Health>) None=[Health] {} } } }
system! { Misspelt { query! { fn misspelt() With=[Health] {} } } }
system! { Repeated { query! { fn repeated() All=[Health] All=[Speed] {} } } }
system! { Untyped { query! { fn untyped(health) {} } } }
system! { Returns { query! { fn returns() -> u32 { 1 } } } }
system! { Bare { fn bare() {} } }
system! { Hollow {} }
group! { Orphan Parent=[One, Two] }

fn main() {
    query!(World::new(), |entity: Entity| Changed=[Health] {});
    query! { fn outside() {} };
}
