//! Derives and system macros for rollback_ecs.
