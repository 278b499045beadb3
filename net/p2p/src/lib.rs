//! Plays a Retick game peer to peer, with ggrs.
