//! Fixed-point numbers, vectors, trigonometry and random numbers that agree on every platform.
