//! What this machine can do to keep a mutant from harming it.

use super::os;
use super::trial::find_confinement;
use crate::error::Result;

/// Whether a process can be kept from the network, from changing files and from starting others.
pub fn can_isolate() -> bool {
    os::back_end().isolate(&mut std::process::Command::new(""))
}

/// For each topic, what holds on this machine.
pub fn protections() -> Result<Vec<(&'static str, String)>> {
    let writes = match find_confinement()? {
        Ok(confinement) => format!(
            "{}: tests write only to their copy, a private temp folder and the `writable` paths",
            confinement.name()
        ),
        Err(faults) => format!("none, so an audit needs --no-confine ({})", faults.join("; ")),
    };
    let others = os::back_end().abilities().into_iter().map(|(topic, text)| (topic, text.into()));
    Ok([("protection", writes)].into_iter().chain(others).collect())
}
