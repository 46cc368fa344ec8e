//! The back end of Linux: a subreaper, `/proc`, Landlock and inotify.

mod processes;
mod watch;

use std::io;
use std::process::Command;
use std::sync::Arc;
use std::time::Duration;

use camino::Utf8PathBuf;
use landlock::{
    ABI, AccessFs, Ruleset, RulesetAttr, RulesetCreatedAttr, RulesetStatus, Scope,
    path_beneath_rules,
};

use super::{Access, BackEnd, ProcessTree, Watch};

pub(super) struct Linux;

impl BackEnd for Linux {
    fn spawn(&self, command: Command) -> io::Result<Arc<dyn ProcessTree>> {
        Ok(Arc::new(processes::Descendants::spawn(command)?))
    }

    fn sample_interval(&self) -> Duration {
        Duration::from_millis(20)
    }

    fn adopt_orphans(&self) {
        // Without it, a process group is still ended whole.
        let _ = rustix::process::set_child_subreaper(Some(rustix::process::getpid()));
    }

    fn confine_thread(&self, writable: &[Utf8PathBuf]) -> bool {
        let writes = AccessFs::from_write(ABI::V3);
        let always = ["/dev", "/proc"].map(Utf8PathBuf::from);
        let restrict = || {
            let rules = path_beneath_rules(writable.iter().chain(&always), writes);
            let ruleset = Ruleset::default().handle_access(writes)?.scope(Scope::Signal)?;
            ruleset.create()?.add_rules(rules)?.restrict_self()
        };
        restrict().is_ok_and(|status| status.ruleset != RulesetStatus::NotEnforced)
    }

    /// A container may refuse; nothing is lost.
    #[allow(unsafe_code)]
    fn fix_addresses(&self) {
        const QUERY: libc::c_ulong = 0xffff_ffff;
        // SAFETY: it takes no pointer, and affects only programs that this thread starts.
        unsafe {
            libc::personality((libc::personality(QUERY) | libc::ADDR_NO_RANDOMIZE) as libc::c_ulong)
        };
    }

    fn watch(&self, folders: &[Utf8PathBuf], access: Access) -> Option<Box<dyn Watch>> {
        Some(Box::new(watch::Inotify::new(folders, access)?))
    }
}
