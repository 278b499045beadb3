//! Rigid bodies in 2D and 3D that Retick rewinds, checksums and saves.
