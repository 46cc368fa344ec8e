//! The map that a test process shares with the runner: a header, four arrays by slot, and a note.
//!
//! A slot is the number of a switch or of a function's entry. The map is a file, so child
//! processes write to it too, and a crash loses nothing.

use core::mem::size_of;

/// The variable that holds the map's path.
pub const PATH_VARIABLE: &core::ffi::CStr = c"REDDEN_MAP";
/// The map is also open under this descriptor, for children started with an empty environment.
pub const DESCRIPTOR: i32 = 187;
pub const MAGIC: u64 = u64::from_le_bytes(*b"redden01");
/// The value of `active` with every switch off.
pub const NONE: u32 = u32::MAX;

#[repr(C, align(64))]
pub struct Header {
    pub magic: u64,
    pub steps: u64,
    pub active: u32,
    /// The first slot of the site that holds the active switch.
    pub site: u32,
    /// Probes record only in the baseline.
    pub probing: u32,
    pub slots: u32,
    /// Each process sets this once it has the map.
    pub attached: u8,
    /// A process sets this as it dies of an overflow of its stack.
    pub overflowed: u8,
    /// If several switches are on, a bit for each of their sites, modulo 64. The array `switches`
    /// then stands in for `active` and `site`.
    pub several_sites: u64,
    /// By the slot of an iterator's `next`, modulo their number.
    pub streaks: [Streak; STREAKS],
}

pub const STREAKS: usize = 16;
/// A prime, so that items which go round a short cycle do not look the same in each sample.
pub const CALLS_PER_SAMPLE: u64 = 1021;

/// How long an iterator has been giving the same item from the same state.
#[repr(C)]
#[derive(Debug, Clone, Copy)]
pub struct Streak {
    pub calls: u64,
    /// Of the state and the item in the last sample.
    pub digest: u64,
    pub equal_samples: u64,
    /// Of the memory that the state points to, when that was last looked at.
    pub deep_digest: u64,
}

/// The operands of a comparison that came nearest to being equal.
#[repr(C)]
#[derive(Debug, Clone, Copy, PartialEq, PartialOrd)]
pub struct Closest {
    pub distance: f64,
    /// One of [`INTEGER`], [`CHARACTER`], [`FLOAT`] and [`SINGLE`].
    pub kind: u64,
    pub left: i128,
    pub right: i128,
}

pub const INTEGER: u64 = 0;
pub const CHARACTER: u64 = 1;
/// The operands hold the bits of an `f64`.
pub const FLOAT: u64 = 2;
/// The operands hold the bits of an `f32`.
pub const SINGLE: u64 = 3;

/// Marks left by [`compare`](crate::compare): how the left side stood to the right.
pub const LESS: u16 = 1;
pub const EQUAL: u16 = 2;
pub const GREATER: u16 = 4;
pub const UNORDERED: u16 = 8;
/// Left beside [`LESS`] or [`GREATER`] by whole numbers that are one apart.
pub const JUST_BELOW: u16 = 16;
pub const JUST_ABOVE: u16 = 32;
/// The answers of a cause probe, such as [`truth`](crate::truth).
pub const YES: u16 = 64;
pub const NO: u16 = 128;
/// The places in which [`finds_text`](crate::finds_text) looks.
pub const AT_START: u8 = 1;
pub const AT_END: u8 = 2;
pub const ANYWHERE: u8 = 4;
/// The mark of operands whose type the probes do not know.
pub const UNKNOWN: u16 = 1 << 15;
/// Left by every [`arithmetic`](crate::arithmetic) probe that knew its operands.
pub const SEEN: u16 = 1 << 14;
/// [`arithmetic`](crate::arithmetic) sets bit `n` when operator `n` would give another value.
pub const OPERATORS: [&str; 10] = ["+", "-", "*", "/", "%", "&", "|", "^", "<<", ">>"];

/// The map ends with so many bytes in which a driver says what it is about to call.
pub const NOTE_BYTES: usize = 1 << 15;

/// Where each array starts, in bytes.
#[derive(Debug, Clone, Copy)]
pub struct Offsets {
    pub closest: usize,
    /// For each switch that is on, its site plus one. The others have zero.
    pub switches: usize,
    pub marks: usize,
    pub hits: usize,
    pub end: usize,
}

impl Offsets {
    pub const fn of(slots: u32) -> Self {
        let slots = slots as usize;
        let closest = size_of::<Header>();
        let switches = closest + slots * size_of::<Closest>();
        let marks = switches + slots * size_of::<u32>();
        let hits = marks + slots * size_of::<u16>();
        Self { closest, switches, marks, hits, end: hits + slots + NOTE_BYTES }
    }

    pub const fn note(self) -> usize {
        self.end - NOTE_BYTES
    }
}
