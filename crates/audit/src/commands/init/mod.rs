//! Writes a project's first `redden.toml`.

mod guesses;
mod package_json;
mod python;
mod shell;
#[cfg(test)]
pub(crate) mod tests;
mod tsconfig;

use std::collections::BTreeSet;

use camino::{Utf8Path, Utf8PathBuf};
use redden_model::Event;
use redden_mutators::Catalog;
use redden_project::{ParsedFiles, Project, ProjectError, Suite, settings};
use redden_runner::{Detail, Job, Options, Session};

use self::guesses::{Guess, guesses};
use self::package_json::missing_program;
use crate::select::discover::{product_files, propose};
use crate::store::results::write_atomically;
use crate::{Error, Events};

const TEMPLATE: &str = include_str!("template.toml");

/// Gives the file that was written. Settings for cargo-mutants are carried over, since the new
/// file takes the place of theirs. Each suite is run in a copy first, and one that does not work, or
/// leaves tests out, is commented out.
pub fn init(start: &Utf8Path, events: Events<'_>) -> Result<Utf8PathBuf, Error> {
    write(start, |project, guess| {
        let note = |line: String| events(Event::Note(&line));
        let mut first_fault = None;
        for at in 0..guess.commands.len() {
            let mut suite = suite(guess, at);
            note(format!("trying `{}`", suite.command.join(" ")));
            let mut trial = try_with_its_check(project, guess, &mut suite, events)?;
            if matches!(trial, Trial::RunsNoCode) && !guess.other_files.is_empty() {
                note("no test runs the code in src; trying the other folders".into());
                suite.files.clone_from(&guess.other_files);
                suite.check.clone_from(&guess.other_check);
                trial = try_with_its_check(project, guess, &mut suite, events)?;
            }
            let fault = match trial {
                Trial::Works { tested_files } => {
                    let (tested, untested): (Vec<_>, Vec<_>) =
                        suite.files.into_iter().partition(|glob| is_tested(glob, &tested_files));
                    if !untested.is_empty() {
                        note(format!(
                            "`files` leaves out what no test runs: {}",
                            untested.join(", ")
                        ));
                    }
                    suite.files = tested;
                    return Ok(text_of(&suite, ""));
                }
                Trial::RunsNoCode => "it runs none of the suite's code".into(),
                Trial::Faulty(why) => match missing_program(&project.root, &suite.command) {
                    Some(name) => format!(
                        "`{name}` is not installed. Install the project's packages, delete \
                         redden.toml, and run `cargo redden init` again."
                    ),
                    None => why,
                },
            };
            first_fault.get_or_insert(fault);
        }
        let language = guess.language;
        let fault = first_fault.unwrap_or_default();
        note(format!(
            "the suite for {language} is commented out, since no command works. Of the first: {fault}"
        ));
        Ok(text_of(&suite(guess, 0), "# "))
    })
}

fn write(
    start: &Utf8Path,
    text_for: impl Fn(&Project, &Guess) -> Result<String, Error>,
) -> Result<Utf8PathBuf, Error> {
    let project = match Project::open(start, &mut ParsedFiles::default()) {
        Err(ProjectError::NoManifest(folder)) => Project::without_cargo(folder)?,
        opened => opened?,
    };
    let root = &project.root;
    let path = root.join(settings::FILE);
    if path.symlink_metadata().is_ok() {
        return Err(Error::Usage(format!("{path} exists already; edit it, or delete it first")));
    }
    let mut text = match settings::carried_over(root)? {
        Some(carried) => format!("# Carried over from .cargo/mutants.toml.\n{carried}"),
        None => TEMPLATE.to_owned(),
    };
    for guess in guesses(&project) {
        // Beside Rust, scripts are seldom the product.
        let is_alone = project.packages.is_empty();
        text +=
            &if is_alone { text_for(&project, &guess)? } else { text_of(&suite(&guess, 0), "# ") };
    }
    write_atomically(&path, &text)?;
    Ok(path)
}

fn suite(guess: &Guess, command: usize) -> Suite {
    let Guess { language, files, commands, check, .. } = guess;
    Suite {
        language: *language,
        files: files.clone(),
        command: commands[command].clone(),
        check: check.clone(),
        junit: None,
    }
}

fn text_of(suite: &Suite, sign: &str) -> String {
    let lists = [
        ("files", Some(&suite.files)),
        ("command", Some(&suite.command)),
        ("check", suite.check.as_ref()),
    ];
    let lists = lists.into_iter().filter_map(|(key, list)| {
        Some(format!("{sign}{key} = {}\n", toml::Value::from(list?.clone())))
    });
    format!(
        "\n{sign}[[suite]]\n{sign}language = \"{}\"\n{}",
        suite.language,
        String::from_iter(lists)
    )
}

/// Whether a test runs any code in the folder that a glob takes in. A single file goes with the folder
/// that it is in, so that an untested module of a tested package is still reported.
fn is_tested(glob: &str, tested_files: &BTreeSet<Utf8PathBuf>) -> bool {
    let Some((folder, _)) = glob.split_once("/**/").or(glob.rsplit_once('/')) else { return true };
    let mut folders = tested_files.iter().flat_map(|file| file.ancestors());
    folders.any(|it| globset::escape(it.as_str()) == folder)
}

/// What a run of a suite with no mutant has shown.
enum Trial {
    /// There is at least one tested file.
    Works { tested_files: BTreeSet<Utf8PathBuf> },
    /// The command is green, and loads none of the suite's files.
    RunsNoCode,
    /// Why the command does not work, or runs only some of the tests.
    Faulty(String),
}

/// Takes the suite's `check` away if that is what fails.
fn try_with_its_check(
    project: &Project,
    guess: &Guess,
    suite: &mut Suite,
    events: Events<'_>,
) -> Result<Trial, Error> {
    let trial = try_suite(project, guess, suite, events)?;
    let Trial::Faulty(why) = &trial else { return Ok(trial) };
    let Some(check) = suite.check.take_if(|check| why.contains(&check.join(" "))) else {
        return Ok(trial);
    };
    let note = format!("the suite gets no `check`, since `{}` does not pass", check.join(" "));
    events(Event::Note(&note));
    try_suite(project, guess, suite, events)
}

fn try_suite(
    project: &Project,
    guess: &Guess,
    suite: &Suite,
    events: Events<'_>,
) -> Result<Trial, Error> {
    let mut project = project.clone();
    project.add_suites(std::slice::from_ref(suite))?;
    let catalog = Catalog::new(&[], Default::default())?;
    let mut candidates = propose(&catalog, &project, &product_files(&project))?.candidates;
    candidates.retain(|it| it.verdict.is_none());
    let mutants = Vec::from_iter(candidates.into_iter().map(|it| it.mutant));
    let notes = |event: Event<'_>| {
        if matches!(event, Event::Note(_)) {
            events(event);
        }
    };
    let jobs = Options::default().jobs.min(4);
    let options = Options { jobs, fresh: true, detail: Detail::Reach, ..Options::default() };
    match Session::default().survey(Job {
        project: &project,
        mutants: &mutants,
        options: &options,
        events: &notes,
    }) {
        Ok(survey) => {
            let mut tested_files = survey.loaded_files;
            if tested_files.is_empty() {
                let is_unloaded = |file: &Utf8Path| {
                    let mut findings = survey.findings.iter();
                    findings.any(|it| it.rule == "file-not-under-test" && it.reference == *file)
                };
                let files = mutants.iter().map(|it| &it.file);
                tested_files = files.filter(|it| !is_unloaded(it)).cloned().collect();
            }
            if tested_files.is_empty() {
                return Ok(Trial::RunsNoCode);
            }
            Ok(match guess.python_tests.missed_by(&suite.command, &survey.test_names) {
                Some(test) => Trial::Faulty(format!("it does not run {test}")),
                None => Trial::Works { tested_files },
            })
        }
        Err(redden_runner::Error::Red(why) | redden_runner::Error::Setup(why)) => {
            Ok(Trial::Faulty(why))
        }
        Err(other) => Err(other.into()),
    }
}
