//! The runner's side of the memory that it shares with woven code.

use std::io;
use std::mem::offset_of;

use camino::Utf8PathBuf;
use memmap2::MmapMut;
use redden_runtime::layout::{Closest, Header, MAGIC, NONE, Offsets, STREAKS, Streak};
use redden_weave::Switch;

use crate::judge::SiteId;

pub(crate) struct Map {
    pub(crate) path: Utf8PathBuf,
    /// The file in which woven code says that it has found no map.
    pub(super) unattached: Utf8PathBuf,
    bytes: MmapMut,
    offsets: Offsets,
    pub(crate) mode: Mode,
    /// The header's field of this name, for [`Mode::Several`].
    several_sites: u64,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Mode {
    Off,
    /// Every switch is off, and the probes record.
    Probing,
    On(Switch),
    /// Those of the last call of [`Map::turn_on_several`] are on.
    Several,
}

/// A site that was reached, and what its probe saw.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Hit {
    pub(crate) site: SiteId,
    pub(crate) marks: u16,
    pub(crate) closest: Closest,
}

impl Map {
    #[allow(unsafe_code)]
    pub(crate) fn create(
        path: Utf8PathBuf,
        unattached: Utf8PathBuf,
        slots: u32,
    ) -> io::Result<Self> {
        let offsets = Offsets::of(slots);
        redden_project::remove(path.as_ref())?;
        // Written out, since a hole on a full disk would be a crash later.
        fs_err::write(&path, vec![0; offsets.end])?;
        let file = fs_err::File::options().read(true).write(true).open(&path)?;
        // SAFETY: the file is ours, and other processes write to it only while we do not look.
        let bytes = unsafe { MmapMut::map_mut(file.file())? };
        let mut map = Self { path, unattached, bytes, offsets, mode: Mode::Off, several_sites: 0 };
        map.put(offset_of!(Header, magic), &MAGIC.to_ne_bytes());
        map.put(offset_of!(Header, slots), &slots.to_ne_bytes());
        map.arm();
        Ok(map)
    }

    fn put(&mut self, at: usize, bytes: &[u8]) {
        self.bytes[at..at + bytes.len()].copy_from_slice(bytes);
    }

    fn take<const N: usize>(&mut self, at: usize) -> [u8; N] {
        let taken = self.bytes[at..at + N].try_into().expect("the slice is that long");
        self.put(at, &[0; N]);
        taken
    }

    /// No two of the switches may be of one site.
    pub(crate) fn turn_on_several(&mut self, switches: &[Switch]) {
        self.mode = Mode::Several;
        self.several_sites = 0;
        self.bytes[self.offsets.switches..self.offsets.marks].fill(0);
        for switch in switches {
            let at = self.offsets.switches + switch.slot as usize * size_of::<u32>();
            self.put(at, &(switch.site + 1).to_ne_bytes());
            self.several_sites |= 1_u64.wrapping_shl(switch.site);
        }
    }

    /// Readies it for a launch. Hits add up until they are taken.
    pub(crate) fn arm(&mut self) {
        let (active, site) =
            if let Mode::On(on) = self.mode { (on.slot, on.site) } else { (NONE, 0) };
        let several_sites = if self.mode == Mode::Several { self.several_sites } else { 0 };
        self.put(offset_of!(Header, several_sites), &several_sites.to_ne_bytes());
        self.put(offset_of!(Header, site), &site.to_ne_bytes());
        self.put(offset_of!(Header, steps), &0_u64.to_ne_bytes());
        self.put(offset_of!(Header, streaks), &[0; STREAKS * size_of::<Streak>()]);
        self.put(offset_of!(Header, active), &active.to_ne_bytes());
        self.put(offset_of!(Header, probing), &u32::from(self.mode == Mode::Probing).to_ne_bytes());
    }

    /// Whether any process has found the map since the last call.
    pub(crate) fn take_attached(&mut self) -> bool {
        self.take(offset_of!(Header, attached)) != [0]
    }

    /// Whether any process has died of a stack overflow since the last call.
    pub(crate) fn take_overflowed(&mut self) -> bool {
        self.take(offset_of!(Header, overflowed)) != [0]
    }

    /// What a driver has last said that it would call.
    pub(crate) fn take_note(&mut self) -> Vec<u8> {
        let note = self.bytes[self.offsets.note()..].to_vec();
        self.bytes[self.offsets.note()..].fill(0);
        note
    }

    /// The sites that were reached since the last call, in order.
    pub(crate) fn take_sites(&mut self) -> Vec<SiteId> {
        const STRIDE: usize = 64;
        let mut sites = Vec::new();
        let hits = &mut self.bytes[self.offsets.hits..self.offsets.note()];
        for (index, chunk) in hits.chunks_mut(STRIDE).enumerate() {
            if *chunk != [0; STRIDE] {
                let hit = (index * STRIDE..).zip(&*chunk).filter(|&(_, &hit)| hit != 0);
                sites.extend(hit.map(|(slot, _)| SiteId(slot as u32)));
                chunk.fill(0);
            }
        }
        sites
    }

    pub(crate) fn take_hits(&mut self) -> Vec<Hit> {
        let sites = self.take_sites();
        let hit = |site @ SiteId(slot): SiteId| {
            let marks = u16::from_ne_bytes(
                self.take(self.offsets.marks + slot as usize * size_of::<u16>()),
            );
            let at = self.offsets.closest + slot as usize * size_of::<Closest>();
            let closest = Closest {
                distance: f64::from_ne_bytes(self.take(at + offset_of!(Closest, distance))),
                kind: u64::from_ne_bytes(self.take(at + offset_of!(Closest, kind))),
                left: i128::from_ne_bytes(self.take(at + offset_of!(Closest, left))),
                right: i128::from_ne_bytes(self.take(at + offset_of!(Closest, right))),
            };
            Hit { site, marks, closest }
        };
        sites.into_iter().map(hit).collect()
    }
}
