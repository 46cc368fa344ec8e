//! Ending a job early: at the caller's wish, or on Ctrl-C and SIGTERM.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, LazyLock};

use signal_hook::consts::{SIGINT, SIGTERM};

static SIGNALLED: LazyLock<Arc<AtomicBool>> = LazyLock::new(Arc::default);

/// From now on a signal ends the audit in good order, with a partial report.
pub fn catch_interrupts() -> std::io::Result<()> {
    for signal in [SIGINT, SIGTERM] {
        signal_hook::flag::register(signal, Arc::clone(&SIGNALLED))?;
    }
    Ok(())
}

pub fn interrupted() -> bool {
    SIGNALLED.load(Ordering::Relaxed)
}

/// Ends the jobs that are given it, from any thread. Its clones share one flag.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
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
