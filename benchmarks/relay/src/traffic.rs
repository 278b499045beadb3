//! What one client sends and receives.

#[derive(Clone, Copy)]
pub struct Flow {
    pub packets_per_second: f64,
    /// The mean UDP payload.
    pub packet_bytes: f64,
}

#[derive(Clone, Copy)]
pub struct Traffic {
    pub up: Flow,
    pub down: Flow,
}

impl Flow {
    pub fn new(packets_per_second: f64, bytes_per_second: f64) -> Self {
        Self { packets_per_second, packet_bytes: bytes_per_second / packets_per_second }
    }
}
