//! Retick's authoritative relay.
