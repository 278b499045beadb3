//! Input and output under an operating system.

use std::io::{self, Read};

pub(crate) fn input() -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    io::stdin().read_to_end(&mut bytes).map(|_| bytes)
}

pub(crate) fn print(line: &str) {
    println!("{line}");
}
