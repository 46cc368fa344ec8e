//! One running thread under `ptrace`, on x86-64. It goes on as before once this is dropped.

use std::ffi::c_void;
use std::mem::offset_of;
use std::time::{Duration, Instant};

use libc::*;
use procfs::process::{Syscall, Task};

/// How long a thread gets to come back to a breakpoint.
const BREAKPOINT_WAIT: Duration = Duration::from_millis(30);
/// The flags that the processor and the kernel set for a debugger.
const DEBUGGING_FLAGS: u64 = 1 << 8 | 1 << 16;
/// The kernel's name for the floating-point and vector registers, and room for all of them.
const NT_X86_XSTATE: usize = 0x202;
const XSTATE_BYTES: usize = 1 << 14;
/// The debug registers that hold the first breakpoint, and that turn it on.
const ADDRESS_REGISTER: usize = 0;
const CONTROL_REGISTER: usize = 7;
/// The signal of a stop on the way into the kernel, and the length of the instruction that goes there.
const AT_A_SYSTEM_CALL: c_int = SIGTRAP | 0x80;
const SYSTEM_CALL_BYTES: u64 = 2;

#[derive(PartialEq, Eq)]
enum Status {
    Running,
    StoppedForUs,
    /// It has stopped at a system call or for a signal, or has ended.
    Elsewhere,
}

pub(super) struct Tracee {
    thread: Task,
    /// A signal of the program's own that has stopped it, and that it must still get.
    held_signal: c_int,
}

/// The general registers, as bytes that can be compared.
#[derive(PartialEq, Eq)]
pub(super) struct Registers {
    /// Of the next instruction.
    pub(super) address: u64,
    all: [u64; size_of::<user_regs_struct>() / size_of::<u64>()],
}

#[allow(unsafe_code)]
impl Tracee {
    /// Stops the thread. It must not be the first of its process, whose stops another thread of ours
    /// would take for its end. `None` if it is in a system call, or the system allows no tracing.
    pub(super) fn stop(thread: Task) -> Option<Self> {
        if !matches!(thread.syscall().ok()?, Syscall::Running) {
            return None;
        }
        let options = PTRACE_O_TRACESYSGOOD | PTRACE_O_EXITKILL;
        // SAFETY: this request takes no pointer.
        let result = unsafe { ptrace(PTRACE_SEIZE, thread.tid, 0_usize, options as usize) };
        if result != 0 {
            return None;
        }
        let mut tracee = Self { thread, held_signal: 0 };
        tracee.ask(PTRACE_INTERRUPT as _, 0, 0)?;
        if tracee.wait(0) != Status::StoppedForUs {
            return None;
        }
        tracee.repeat_a_broken_call()?;
        Some(tracee)
    }

    /// For the requests that take no pointer.
    fn ask(&self, request: c_uint, address: usize, data: usize) -> Option<()> {
        // SAFETY: the kernel writes to none of our memory.
        (unsafe { ptrace(request as _, self.thread.tid, address, data) } == 0).then_some(())
    }

    /// Only with `WNOHANG` can it still be running.
    fn wait(&mut self, flags: c_int) -> Status {
        let mut status = 0;
        // SAFETY: the call only fills in the status.
        let result = unsafe { waitpid(self.thread.tid, &raw mut status, flags | __WALL) };
        if result == 0 {
            return Status::Running;
        }
        if result < 0 || !WIFSTOPPED(status) {
            return Status::Elsewhere;
        }
        let is_an_event = (status >> 16) != 0;
        match WSTOPSIG(status) {
            SIGTRAP => return Status::StoppedForUs,
            AT_A_SYSTEM_CALL => {}
            _ if is_an_event => {}
            signal => self.held_signal = signal,
        }
        Status::Elsewhere
    }

    fn raw_registers(&self) -> Option<user_regs_struct> {
        // SAFETY: zeroes make valid registers, and the call only fills them in.
        unsafe {
            let mut registers: user_regs_struct = std::mem::zeroed();
            let result = ptrace(PTRACE_GETREGS, self.thread.tid, 0_usize, &raw mut registers);
            (result == 0).then_some(registers)
        }
    }

    /// The kernel repeats most calls that a stop has broken off, but ends a few with `EINTR`. The
    /// program must not see that, so such a call is made again. `None` if it was in any call.
    fn repeat_a_broken_call(&self) -> Option<()> {
        let mut registers = self.raw_registers()?;
        let is_in_a_call = registers.orig_rax.cast_signed() >= 0;
        if is_in_a_call && registers.rax.cast_signed() == -i64::from(EINTR) {
            registers.rax = registers.orig_rax;
            registers.rip -= SYSTEM_CALL_BYTES;
            // SAFETY: the call only reads the registers.
            unsafe { ptrace(PTRACE_SETREGS, self.thread.tid, 0_usize, &raw const registers) };
        }
        (!is_in_a_call).then_some(())
    }

    pub(super) fn registers(&self) -> Option<Registers> {
        let mut registers = self.raw_registers()?;
        registers.eflags &= !DEBUGGING_FLAGS;
        registers.orig_rax = 0;
        // SAFETY: each field is a number of 64 bits.
        let all = unsafe { std::mem::transmute::<user_regs_struct, [u64; _]>(registers) };
        Some(Registers { address: registers.rip, all })
    }

    pub(super) fn vector_registers(&self) -> Option<Vec<u8>> {
        let mut bytes = vec![0_u8; XSTATE_BYTES];
        let mut room =
            iovec { iov_base: bytes.as_mut_ptr().cast::<c_void>(), iov_len: bytes.len() };
        // SAFETY: the call writes no more than there is room for.
        let result =
            unsafe { ptrace(PTRACE_GETREGSET, self.thread.tid, NT_X86_XSTATE, &raw mut room) };
        (result == 0).then_some(bytes)
    }

    /// The processor's own breakpoint holds for one thread, and changes no code.
    pub(super) fn set_breakpoint(&self, address: Option<u64>) -> Option<()> {
        let set = |register: usize, value: usize| {
            let offset = offset_of!(user, u_debugreg) + register * size_of::<usize>();
            self.ask(PTRACE_POKEUSER as _, offset, value)
        };
        if let Some(address) = address {
            set(ADDRESS_REGISTER, address as usize)?;
        }
        set(CONTROL_REGISTER, address.is_some().into())
    }

    /// `None` if it makes a system call first, gets a signal, or stays away. It is stopped either way.
    pub(super) fn run_to_breakpoint(&mut self) -> Option<()> {
        self.ask(PTRACE_SYSCALL as _, 0, 0)?;
        let began = Instant::now();
        while began.elapsed() < BREAKPOINT_WAIT {
            match self.wait(WNOHANG) {
                Status::Running => std::thread::sleep(Duration::from_micros(1)),
                Status::StoppedForUs => return Some(()),
                Status::Elsewhere => return None,
            }
        }
        self.ask(PTRACE_INTERRUPT as _, 0, 0)?;
        self.wait(0);
        // It may have come to the breakpoint just then, and that signal would end the program.
        let is_pending = self.thread.status().ok()?.sigpnd & (1 << (SIGTRAP - 1)) != 0;
        if is_pending {
            self.ask(PTRACE_CONT as _, 0, 0)?;
            self.wait(0);
        }
        None
    }

    /// The next instruction must not be a system call, which could wait for ever.
    pub(super) fn run_one_instruction(&mut self) -> Option<()> {
        self.ask(PTRACE_SINGLESTEP as _, 0, 0)?;
        (self.wait(0) == Status::StoppedForUs).then_some(())
    }
}

impl Drop for Tracee {
    fn drop(&mut self) {
        self.set_breakpoint(None);
        // That fails only if the thread has been killed. Its process cannot end until it is waited for.
        if self.ask(PTRACE_DETACH as _, 0, self.held_signal as usize).is_none() {
            self.wait(0);
        }
    }
}
