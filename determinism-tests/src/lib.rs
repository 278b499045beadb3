//! Retick's desync harness.
