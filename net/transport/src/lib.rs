//! Retick's link interface, over QUIC or in memory.
