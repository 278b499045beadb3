/// Keeps the traits that extend `App` for `App` alone, so that they can gain methods.
#[allow(unreachable_pub, reason = "a public trait names it, and nobody else may")]
pub trait Sealed {}

impl Sealed for bevy::app::App {}
