//! Bevy plugins that mirror a Retick simulation.
