//! The log, which goes to standard error when `REDDEN_LOG` asks for it.

use std::io::{self, Write};

use redden_project::Secrets;
use tracing_subscriber::filter::LevelFilter;
use tracing_subscriber::fmt::time::uptime;

const VARIABLE: &str = "REDDEN_LOG";

pub(crate) fn start() -> Result<(), String> {
    let Some(value) = std::env::var_os(VARIABLE).filter(|it| !it.is_empty()) else { return Ok(()) };
    let level: LevelFilter = value.to_string_lossy().trim().parse().map_err(|_| {
        format!(
            "{VARIABLE} is {value:?}, which is no level of logging\nSet it to `debug`, or unset it."
        )
    })?;
    let secrets = Secrets::of_environment();
    let writer = move || MaskedStderr(secrets.clone());
    let log = tracing_subscriber::fmt().with_max_level(level).with_writer(writer);
    log.with_timer(uptime()).with_target(false).init();
    Ok(())
}

/// The log names the arguments of each launch, which may hold a variable's value.
struct MaskedStderr(Secrets);

impl Write for MaskedStderr {
    /// Each entry of the log comes whole, in one call.
    fn write(&mut self, entry: &[u8]) -> io::Result<usize> {
        io::stderr().write_all(self.0.mask(&String::from_utf8_lossy(entry)).as_bytes())?;
        Ok(entry.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        io::stderr().flush()
    }
}
