//! A deterministic ECS that rewinds and checksums at a cost in proportion to what changed.
