//! Retick's relay protocol, as state machines without I/O.
