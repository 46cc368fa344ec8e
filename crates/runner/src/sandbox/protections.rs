//! What this machine can do to keep a mutant from harming it.

use super::os;

/// What keeps a mutant from writing outside its copy.
pub fn protection() -> &'static str {
    match std::thread::spawn(|| os::back_end().confine_thread(&[])).join() {
        Ok(true) => {
            "Landlock: tests write only to their copy, a private temp folder and the `writable` paths"
        }
        _ => "none: this system has no Landlock, so tests can write wherever you can",
    }
}

/// Whether a process can be kept from the network, from changing files and from starting others.
pub fn can_isolate() -> bool {
    os::back_end().isolate(&mut std::process::Command::new(""))
}

/// The other protections: for each topic, what holds on this machine.
pub fn protections() -> Vec<(&'static str, &'static str)> {
    os::back_end().abilities()
}
