use rollback_ecs::prelude::*;

#[derive(Component, Clone)]
#[state(skip)]
struct UnknownOption;

#[derive(Component, Clone)]
#[state(name = "")]
struct Nameless;

#[derive(Component, Clone)]
struct SkippedField(#[state(skip)] u8);

#[derive(State, Clone)]
#[state(unsaved)]
struct Nested;

#[derive(State, Clone)]
enum NoVariants {}

#[derive(State, Clone, Copy)]
union Overlap {
    whole: u16,
}

#[derive(Component, Clone)]
struct Smuggled(#[state(serde)] std::collections::HashSet<u8>);

fn main() {}
