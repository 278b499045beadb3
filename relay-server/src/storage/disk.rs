//! The two operations at which a disk fills up or stalls. Tests put their own in.

use std::fs::File;
use std::io::{self, Write};

pub(super) trait Disk: Send + Sync {
    /// Hands `bytes` to the operating system, after which they outlive the process.
    fn write(&self, mut file: &File, bytes: &[u8]) -> io::Result<()> {
        file.write_all(bytes)
    }

    /// Waits until the file would outlive a power cut too.
    fn sync(&self, file: &File) -> io::Result<()> {
        file.sync_data()
    }
}

pub(super) struct RealDisk;

impl Disk for RealDisk {}
