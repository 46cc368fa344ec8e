//! Proves that a process never ends: its one running thread comes back to the same registers and
//! memory, and has learnt nothing from outside on the way.

use std::collections::HashSet;
use std::fs::File;
use std::ops::Range;
use std::os::unix::fs::FileExt;

use procfs::process::{MMPermissions, MMapPath, Process};

use super::processes::{stops_if_stalled, threads};
use super::tracee::{Registers, Tracee};
use crate::sandbox::os::Counters;

/// These bound what a proof costs that does not succeed. A loop beyond them is waited for.
const MOST_BYTES: u64 = 32 << 20;
const MOST_COMPARISONS: usize = 8;
const MOST_INSTRUCTIONS: usize = 30_000;
/// How often the thread may pass one place before it is back, in each attempt.
const WINDOWS: [usize; 4] = [1, 4, 32, 256];
/// No instruction of x86-64 is longer.
const INSTRUCTION_BYTES: usize = 15;

/// The process must be the only one of its launch.
pub(super) fn is_proved(process: &Process, counters: &Counters<'_>) -> bool {
    prove(process, counters).is_some()
}

fn prove(process: &Process, counters: &Counters<'_>) -> Option<()> {
    let stalls_before = stalls_of_others(process)?;
    let running = threads(process).find(|thread| stops_if_stalled(thread).is_none())?;
    if running.tid == process.pid {
        return None;
    }
    let mut search = Search {
        tracee: Tracee::stop(running)?,
        memory: Memory::of(process, counters)?,
        comparisons: 0,
        counters,
    };
    search.find_a_cycle()?;
    search.follow_the_cycle()?;
    (stalls_of_others(process)? == stalls_before).then_some(())
}

/// How often the stalled threads have stopped. `None` unless all but one are stalled.
fn stalls_of_others(process: &Process) -> Option<u64> {
    let each = Vec::from_iter(threads(process).map(|thread| stops_if_stalled(&thread)));
    let running = each.iter().filter(|stops| stops.is_none()).count();
    (running == 1).then(|| each.into_iter().flatten().sum())
}

struct Memory {
    file: File,
    writable: Vec<Range<u64>>,
    /// The kernel's code in the process, which reads the clock with no system call.
    clock_code: Range<u64>,
}

impl Memory {
    /// `None` if there is too much, or another process can write to some of it.
    fn of(process: &Process, counters: &Counters<'_>) -> Option<Self> {
        let map_file = MMapPath::Path(counters.path.canonicalize().ok()?);
        let mut writable = Vec::new();
        let mut clock_code = 0..0;
        for mapping in process.maps().ok()? {
            let range = mapping.address.0..mapping.address.1;
            if mapping.pathname == MMapPath::Vdso {
                clock_code = range;
            } else if mapping.perms.contains(MMPermissions::SHARED) {
                if mapping.pathname != map_file {
                    return None;
                }
            } else if mapping.perms.contains(MMPermissions::WRITE) {
                writable.push(range);
            }
        }
        let bytes: u64 = writable.iter().map(|range| range.end - range.start).sum();
        let file = process.mem().ok()?;
        (bytes <= MOST_BYTES).then_some(Self { file, writable, clock_code })
    }

    fn read(&self) -> Option<Vec<Vec<u8>>> {
        let read = |range: &Range<u64>| {
            let mut bytes = vec![0; (range.end - range.start) as usize];
            self.file.read_exact_at(&mut bytes, range.start).ok().map(|()| bytes)
        };
        self.writable.iter().map(read).collect()
    }

    fn only_computes_at(&self, address: u64) -> bool {
        let mut code = [0; INSTRUCTION_BYTES];
        !self.clock_code.contains(&address)
            && self
                .file
                .read_at(&mut code, address)
                .is_ok_and(|length| only_computes(&code[..length]))
    }
}

/// Whether the result of this instruction depends on registers and memory alone.
fn only_computes(code: &[u8]) -> bool {
    let is_prefix = |byte: &u8| matches!(byte, 0x26 | 0x2e | 0x36 | 0x3e | 0x40..=0x4f | 0x64..=0x67 | 0xf0 | 0xf2 | 0xf3);
    let prefixes = code.iter().take_while(|byte| is_prefix(byte)).count();
    match code[prefixes..] {
        // An interrupt, `syscall` or `sysenter`.
        [0xcc | 0xcd, ..] | [0x0f, 0x05 | 0x34, ..] => false,
        // `rdtscp`, `lsl`, `rdtsc`, `rdpmc`, `cpuid`, `rdrand` and the others of their groups.
        [0x0f, 0x01 | 0x03 | 0x31 | 0x33 | 0xa2 | 0xc7, ..] => false,
        // A transaction, which the processor may abort at any time.
        [0xc7, 0xf8, ..] | [] => false,
        _ => true,
    }
}

struct State {
    registers: Registers,
    vector_registers: Vec<u8>,
    memory: Vec<Vec<u8>>,
}

struct Search<'a> {
    tracee: Tracee,
    memory: Memory,
    comparisons: usize,
    /// They decide nothing, but their values pass through registers. So they are put back in each turn.
    counters: &'a Counters<'a>,
}

impl Search<'_> {
    /// Leaves the thread at a state that it has had before. A loop that waits for the clock may do so too.
    fn find_a_cycle(&mut self) -> Option<()> {
        self.tracee.set_breakpoint(Some(self.tracee.registers()?.address))?;
        // The first stop comes at once, and the turn after it clears out the counters' old values.
        self.take_a_turn()?;
        self.take_a_turn()?;
        for window in WINDOWS {
            let earlier = self.state()?;
            for _ in 0..window {
                self.take_a_turn()?;
                if self.is_back_at(&earlier)? {
                    return self.tracee.set_breakpoint(None);
                }
            }
        }
        None
    }

    fn take_a_turn(&mut self) -> Option<()> {
        self.tracee.run_to_breakpoint()?;
        self.counters.put_back().ok()
    }

    /// The proof: once round the cycle, with a look at each instruction.
    fn follow_the_cycle(&mut self) -> Option<()> {
        self.comparisons = 0;
        let start = self.state()?;
        let mut address = start.registers.address;
        let mut seen = HashSet::new();
        for _ in 0..MOST_INSTRUCTIONS {
            if seen.insert(address) && !self.memory.only_computes_at(address) {
                return None;
            }
            self.tracee.run_one_instruction()?;
            address = self.tracee.registers()?.address;
            if address == start.registers.address {
                self.counters.put_back().ok()?;
                if self.is_back_at(&start)? {
                    return Some(());
                }
            }
        }
        None
    }

    fn state(&self) -> Option<State> {
        Some(State {
            registers: self.tracee.registers()?,
            vector_registers: self.tracee.vector_registers()?,
            memory: self.memory.read()?,
        })
    }

    /// `None` once memory has been compared too often.
    fn is_back_at(&mut self, earlier: &State) -> Option<bool> {
        if self.tracee.registers()? != earlier.registers {
            return Some(false);
        }
        self.comparisons += 1;
        if self.comparisons > MOST_COMPARISONS {
            return None;
        }
        let is_the_same = self.tracee.vector_registers()? == earlier.vector_registers
            && self.memory.read()? == earlier.memory;
        Some(is_the_same)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_instruction_that_asks_the_kernel_the_clock_or_chance_does_more_than_compute() {
        let rdrand_rax = [0x48, 0x0f, 0xc7, 0xf0];
        for asks in [&[0x0f, 0x05][..], &[0x0f, 0x31], &[0x0f, 0x01, 0xf9], &rdrand_rax] {
            assert!(!only_computes(asks), "{asks:x?}");
        }
        let add_then_syscall = [0x48, 0x01, 0xd8, 0x0f, 0x05];
        for computes in [&add_then_syscall[..], &[0xf3, 0x90], &[0x0f, 0x84, 0, 0, 0, 0]] {
            assert!(only_computes(computes), "{computes:x?}");
        }
    }
}
