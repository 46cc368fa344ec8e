//! The free space on the disks that a launch writes to. A failure on a full disk is the machine's.

use camino::{Utf8Path, Utf8PathBuf};
use serde::{Deserialize, Serialize};

use crate::error::Error;
use crate::sandbox::os;

const MIB: u64 = 1 << 20;
/// With less than this free, writes are failing.
const FULL: u64 = MIB;
/// A program that has run out of room may free this much again before anyone looks.
const NEARLY_FULL: u64 = 256 * MIB;
/// A launch that begins with less than this has not filled the disk itself.
const ENOUGH_TO_BEGIN: u64 = 16 * MIB;

/// The free bytes on the disk of one folder, during one launch.
#[derive(Debug, Clone, Serialize, Deserialize)]
struct Disk {
    folder: Utf8PathBuf,
    at_start: u64,
    least: u64,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub(crate) struct Room(Vec<Disk>);

impl Room {
    /// A folder whose system does not tell its free space is left out.
    pub(crate) fn of(folders: &[&Utf8Path]) -> Self {
        let disk = |folder: &Utf8Path| {
            let free = os::free_bytes(folder)?;
            Some(Disk { folder: folder.to_owned(), at_start: free, least: free })
        };
        Self(folders.iter().copied().filter_map(disk).collect())
    }

    pub(super) fn look_again(&mut self) {
        for disk in &mut self.0 {
            disk.least = disk.least.min(os::free_bytes(&disk.folder).unwrap_or(disk.least));
        }
    }

    /// The most that a disk has lost since the launch began, whoever has taken it.
    pub(super) fn lost(&self) -> u64 {
        self.0.iter().map(|disk| disk.at_start - disk.least).max().unwrap_or(0)
    }

    pub(super) fn was_enough_to_begin(&self) -> bool {
        self.0.iter().all(|disk| disk.at_start >= ENOUGH_TO_BEGIN)
    }

    /// The error for a disk that was full. What the launch has printed only makes us look closer.
    pub(super) fn full_disk(&self, printed: &str) -> Option<Error> {
        // The free space of a disk does not show what is left of the user's share of it.
        if printed.contains("Disk quota exceeded") {
            return Some(Error::full_disk(&self.0.first()?.folder, None));
        }
        self.with_less_than(FULL).or_else(|| {
            let error = self.nearly_full_disk()?;
            printed.contains("No space left on device").then_some(error)
        })
    }

    /// The error for a disk that can explain a failure for which nothing else gives a reason.
    pub(crate) fn nearly_full_disk(&self) -> Option<Error> {
        self.with_less_than(NEARLY_FULL)
    }

    fn with_less_than(&self, bytes: u64) -> Option<Error> {
        let disk = self.0.iter().min_by_key(|disk| disk.least).filter(|it| it.least < bytes)?;
        Some(Error::full_disk(&disk.folder, Some(disk.least / MIB)))
    }
}
