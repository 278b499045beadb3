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

impl Traffic {
    /// Within a tenth, in rate and size, each way. An overloaded relay's packets cannot be imitated.
    pub fn is_like(&self, other: &Self) -> bool {
        let is_near = |a: f64, b: f64| (a / b - 1.0).abs() <= 0.1;
        [(self.up, other.up), (self.down, other.down)].iter().all(|(a, b)| {
            is_near(a.packets_per_second, b.packets_per_second)
                && is_near(a.packet_bytes, b.packet_bytes)
        })
    }
}

impl Flow {
    pub fn new(packets_per_second: f64, bytes_per_second: f64) -> Self {
        Self { packets_per_second, packet_bytes: bytes_per_second / packets_per_second }
    }
}
