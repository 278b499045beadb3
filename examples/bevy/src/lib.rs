//! The small game that the examples draw.
