//! The arena's rules, driven by inputs alone.
