//! The log, which goes to standard error when `REDDEN_LOG` asks for it.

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
    let log = tracing_subscriber::fmt().with_max_level(level).with_writer(std::io::stderr);
    log.with_timer(uptime()).with_target(false).init();
    Ok(())
}
