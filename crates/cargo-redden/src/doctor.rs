//! `doctor`: what an audit of this project on this machine would rest on.

use indicatif::HumanBytes;
use redden_audit::Error;
use redden_model::count;
use redden_report::visible;

use crate::console::say;
use crate::flags::Flags;
use crate::invocation::{Opened, Watch};

fn line(topic: &str, text: &str) {
    say(&visible(&format!("{topic:<13}{text}\n")));
}

pub(crate) fn examine(flags: &Flags) -> Result<(), Error> {
    let (folder, size) = redden_runner::cache_status()?;
    line("redden", env!("CARGO_PKG_VERSION"));
    for (topic, text) in redden_runner::protections()? {
        line(topic, &text);
    }
    line("cache", &format!("{} in {folder}", HumanBytes(size)));
    let (survey, mutants) =
        Opened::open(flags)?.invoke(Watch::default(), |workspace, invocation| {
            if invocation.settings.writable.iter().any(|path| path == "/") {
                line("confinement", "switched off, so tests can write wherever you can");
            }
            workspace.survey(invocation)
        })?;
    line("toolchain", &survey.toolchain);
    line("baseline", &format!("green, with {}", count(survey.tests, "test")));
    line(
        "plain engine",
        &format!("{} of {mutants} mutants", survey.handed_over.values().sum::<usize>()),
    );
    for (reason, number) in &survey.handed_over {
        line("", &format!("{number}: {reason}"));
    }
    for finding in &survey.findings {
        line(&finding.rule, &format!("{} {}", finding.message, finding.remedy));
    }
    Ok(())
}
