//! Ending a job early: at the caller's wish, or on a signal.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, LazyLock};

static SIGNALLED: LazyLock<Arc<AtomicBool>> = LazyLock::new(Arc::default);

/// From now on a signal ends the audit in good order, with a partial report.
pub fn catch_interrupts() -> std::io::Result<()> {
    // A server calls this for every audit, and each registration would stay.
    static IS_CAUGHT: AtomicBool = AtomicBool::new(false);
    if IS_CAUGHT.swap(true, Ordering::Relaxed) {
        return Ok(());
    }
    for signal in ending_signals() {
        signal_hook::flag::register(signal, Arc::clone(&SIGNALLED))?;
    }
    Ok(())
}

/// Under `nohup`, a hang-up is ignored from the start, and must stay so.
#[cfg(unix)]
#[allow(unsafe_code)]
fn ending_signals() -> Vec<libc::c_int> {
    // SAFETY: zeroes make a valid `sigaction`, and the call only fills it in.
    let on_hang_up = unsafe {
        let mut action: libc::sigaction = std::mem::zeroed();
        libc::sigaction(libc::SIGHUP, std::ptr::null(), &raw mut action);
        action.sa_sigaction
    };
    let mut signals = signal_hook::consts::TERM_SIGNALS.to_vec();
    if on_hang_up != libc::SIG_IGN {
        signals.push(libc::SIGHUP);
    }
    signals
}

#[cfg(windows)]
fn ending_signals() -> Vec<std::ffi::c_int> {
    signal_hook::consts::TERM_SIGNALS.to_vec()
}

/// Calls `wake` on a thread of its own at the first such signal, for a program that waits for input.
#[cfg(unix)]
pub fn on_interrupt(wake: impl FnOnce() + Send + 'static) -> std::io::Result<()> {
    catch_interrupts()?;
    let mut signals = signal_hook::iterator::Signals::new(ending_signals())?;
    std::thread::spawn(move || {
        signals.forever().next();
        wake();
    });
    Ok(())
}

/// Windows has no way to wait for a signal.
#[cfg(windows)]
pub fn on_interrupt(wake: impl FnOnce() + Send + 'static) -> std::io::Result<()> {
    catch_interrupts()?;
    std::thread::spawn(move || {
        while !interrupted() {
            std::thread::sleep(std::time::Duration::from_millis(500));
        }
        wake();
    });
    Ok(())
}

pub fn interrupted() -> bool {
    SIGNALLED.load(Ordering::Relaxed)
}

/// Ends the jobs that are given it, from any thread. Its clones share one flag.
#[derive(Debug, Clone, Default)]
pub struct Cancel(Arc<AtomicBool>);

impl Cancel {
    pub fn cancel(&self) {
        self.0.store(true, Ordering::Relaxed);
    }

    /// A signal cancels every job.
    pub fn is_cancelled(&self) -> bool {
        self.0.load(Ordering::Relaxed) || interrupted()
    }
}
