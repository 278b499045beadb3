//! Reading the relay's `--metrics`.

use std::collections::BTreeMap;
use std::io::{Read, Write};
use std::net::{SocketAddr, TcpStream};
use std::time::Duration;

use crate::Outcome;

/// Values by name, labels included.
pub struct Metrics(BTreeMap<String, f64>);

/// Upper edges, rising, each with the count of samples up to it.
pub struct Histogram(Vec<(f64, f64)>);

impl Metrics {
    pub fn fetch(address: SocketAddr) -> Outcome<Self> {
        let mut stream = TcpStream::connect(address)?;
        stream.set_read_timeout(Some(Duration::from_secs(10)))?;
        let request =
            format!("GET /metrics HTTP/1.0\r\nHost: {address}\r\nConnection: close\r\n\r\n");
        stream.write_all(request.as_bytes())?;
        let mut response = String::new();
        stream.read_to_string(&mut response)?;
        Ok(Self::parse(response.split_once("\r\n\r\n").ok_or("the metrics have no body")?.1))
    }

    fn parse(text: &str) -> Self {
        let samples = text.lines().filter(|line| !line.starts_with('#')).filter_map(|line| {
            let (name, value) = line.rsplit_once(' ')?;
            Some((name.to_owned(), value.parse().ok()?))
        });
        Self(samples.collect())
    }

    /// What the counters and histograms have gained.
    pub fn since(&self, earlier: &Self) -> Self {
        let gain = |name, value| value - earlier.0.get(name).unwrap_or(&0.0);
        Self(self.0.iter().map(|(name, value)| (name.clone(), gain(name, value))).collect())
    }

    pub fn get(&self, name: &str) -> Outcome<f64> {
        Ok(*self.0.get(name).ok_or_else(|| format!("the relay has no metric {name}"))?)
    }

    pub fn histogram(&self, name: &str) -> Outcome<Histogram> {
        let prefix = format!("{name}_bucket{{le=\"");
        let edge = |key: &str| key.strip_prefix(&prefix)?.strip_suffix("\"}")?.parse::<f64>().ok();
        let mut buckets: Vec<_> =
            self.0.iter().filter_map(|(key, count)| Some((edge(key)?, *count))).collect();
        buckets.sort_by(|a, b| a.0.total_cmp(&b.0));
        match buckets.last() {
            Some(&(_, count)) if count > 0.0 => Ok(Histogram(buckets)),
            _ => Err(format!("the relay has no samples of {name}").into()),
        }
    }
}

impl Histogram {
    fn total(&self) -> f64 {
        self.0.last().expect("never empty").1
    }

    /// The lowest edge under which lies this share of the samples.
    pub fn bound(&self, share: f64) -> f64 {
        self.0.iter().find(|(_, count)| *count >= share * self.total()).expect("the last has all").0
    }

    /// The share of the samples known to be at most `limit`.
    pub fn share_within(&self, limit: f64) -> f64 {
        // An edge is printed with fewer digits than the limit may have.
        let within = self.0.iter().rfind(|(edge, _)| *edge <= limit * 1.001);
        within.map_or(0.0, |(_, count)| count / self.total())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_histogram_covers_only_the_window_and_errs_on_the_slow_side() {
        let at = |[a, b, c]: [u32; 3]| {
            Metrics::parse(&format!(
                "# HELP t 1\nt_bucket{{le=\"0.002\"}} {a}\nt_bucket{{le=\"0.01\"}} {b}\nt_bucket{{le=\"+Inf\"}} {c}"
            ))
        };
        let histogram = at([90, 98, 150]).since(&at([0, 0, 50])).histogram("t").unwrap();
        assert_eq!(
            [0.9, 0.95, 0.99].map(|share| histogram.bound(share)),
            [0.002, 0.01, f64::INFINITY]
        );
        assert_eq!(
            [0.001, 0.009, 0.01].map(|limit| histogram.share_within(limit)),
            [0.0, 0.9, 0.98]
        );
        assert!(at([1, 1, 1]).since(&at([1, 1, 1])).histogram("t").is_err());
    }
}
