//! A Retick client's live connection to a relay.
