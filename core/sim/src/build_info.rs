use std::fmt;

use rollback_ecs::State;

use crate::text::printable;
use crate::{Game, Simulation};

/// The platform and the build that run a game. Unlike its [`Identity`](crate::Identity), they may
/// differ between peers, and are the first suspects when those disagree.
#[derive(State, Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Build {
    /// Such as `linux`, `windows` or `macos`.
    pub os: String,
    /// The CPU, such as `x86_64`, `aarch64` or `wasm32`.
    pub arch: String,
    /// The target triple.
    pub target: String,
    /// `debug` or `release`.
    pub profile: String,
    /// Such as `rustc 1.95.0`.
    pub compiler: String,
    /// The version of Retick.
    pub retick: String,
    /// See [`Game::build_id`].
    pub id: String,
    /// Each system's name, and a hash of the code inside its `system!`.
    systems: Vec<(String, u64)>,
}

impl Build {
    /// This program's, for the game of `simulation`.
    pub fn of<G: Game>(simulation: &Simulation<G>) -> Self {
        let os = std::env::consts::OS;
        Self {
            os: if os.is_empty() { "none" } else { os }.to_owned(),
            arch: std::env::consts::ARCH.to_owned(),
            target: env!("RETICK_BUILT_FOR").to_owned(),
            profile: env!("RETICK_BUILT_AS").to_owned(),
            compiler: env!("RETICK_BUILT_BY").to_owned(),
            retick: env!("CARGO_PKG_VERSION").to_owned(),
            id: simulation.game().build_id(),
            systems: simulation
                .systems()
                .iter()
                .map(|system| (system.name.to_owned(), system.source_hash))
                .collect(),
        }
    }

    /// A phrase for each way in which `other` differs, the likeliest cause of a desync first.
    pub fn differences(&self, other: &Self) -> Vec<String> {
        let edited =
            self.systems.iter().zip(&other.systems).filter(|(ours, theirs)| ours != theirs);
        let edited: Vec<&str> = edited.map(|((name, _), _)| name.as_str()).collect();
        let code =
            (!edited.is_empty()).then(|| format!("the code of {}", printable(&edited.join(", "))));
        let parts = [
            ("build id", &self.id, &other.id),
            ("Retick", &self.retick, &other.retick),
            ("platform", &self.target, &other.target),
            ("compiler", &self.compiler, &other.compiler),
            ("profile", &self.profile, &other.profile),
        ];
        let show = |text: &str| if text.is_empty() { "none".to_owned() } else { printable(text) };
        let parts = parts.into_iter().filter(|(_, ours, theirs)| ours != theirs);
        code.into_iter()
            .chain(
                parts.map(|(part, ours, theirs)| {
                    format!("{part} {} vs {}", show(ours), show(theirs))
                }),
            )
            .collect()
    }
}

impl fmt::Display for Build {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [target, profile, compiler, retick] =
            [&self.target, &self.profile, &self.compiler, &self.retick].map(|part| printable(part));
        write!(f, "{target}, {profile}, {compiler}, Retick {retick}")?;
        if self.id.is_empty() { Ok(()) } else { write!(f, ", build {}", printable(&self.id)) }
    }
}
