//! Players push a ball through a stack of crates.
