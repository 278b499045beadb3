//! Hunt, played through its controls: offline, and on a relay in virtual time.

mod aiming;
mod arrows;
mod field;
mod fog;
mod matches;
mod mechanics;
mod online;
mod samples;
