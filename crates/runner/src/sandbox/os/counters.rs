//! What woven code counts in the header of its map, as the launcher reads it while that code runs.

use std::fs::File;
use std::io::{self, Read, Seek};
use std::mem::offset_of;

use camino::Utf8Path;
use redden_runtime::layout::{CALLS_PER_SAMPLE, Header, STREAKS, Streak};

#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Counts {
    pub(crate) steps: u64,
    /// For how many calls some iterator has now given the same item from the same state.
    pub(crate) repeats: u64,
}

/// The header, as it was at one time.
#[cfg_attr(not(all(target_os = "linux", target_arch = "x86_64")), expect(dead_code))]
pub(crate) struct Counters<'a> {
    pub(super) path: &'a Utf8Path,
    file: &'a File,
    header: [u8; size_of::<Header>()],
}

impl<'a> Counters<'a> {
    pub(crate) fn read(path: &'a Utf8Path, mut file: &'a File) -> io::Result<Self> {
        let mut header = [0; size_of::<Header>()];
        file.rewind()?;
        file.read_exact(&mut header)?;
        Ok(Self { path, file, header })
    }

    pub(crate) fn counts(&self) -> Counts {
        let number = |at: usize| {
            u64::from_ne_bytes(*self.header[at..].first_chunk().expect("it is in the header"))
        };
        let samples = |streak: usize| {
            let at = offset_of!(Header, streaks) + streak * size_of::<Streak>();
            number(at + offset_of!(Streak, equal_samples))
        };
        let longest = (0..STREAKS).map(samples).max().unwrap_or_default();
        Counts { steps: number(offset_of!(Header, steps)), repeats: longest * CALLS_PER_SAMPLE }
    }

    /// Gives the map this header again.
    #[cfg(all(target_os = "linux", target_arch = "x86_64"))]
    pub(super) fn put_back(&self) -> io::Result<()> {
        std::os::unix::fs::FileExt::write_all_at(self.file, &self.header, 0)
    }
}
