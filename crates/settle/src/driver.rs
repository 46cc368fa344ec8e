//! Builds a driver, and keeps it going though the calls that it makes can end its process.

use std::collections::BTreeMap;

use camino::Utf8Path;
use redden_driver::{Kind, Message, Note, Outcome, Outside, Request, Table, Task, Wire};
use redden_runner::{Ending, IsolatedWorker, LentCopy, Program};
use tracing::debug;

use crate::Result;
use crate::build_values::BuildValues;
use crate::driver_source::source;
use crate::manifest::DRIVER;
use crate::operations::{Catalog, Operation};
use crate::trials::Obstacle;

/// An operation is given up when it has ended so many processes, with modest arguments.
const MOST_STRIKES: usize = 3;
/// Only a guard against a driver that is stuck: it does its work in a small part of this.
const SECONDS_PER_WORK: f64 = 2e-6;

/// Leaves out each operation that the compiler refuses. `Err` says why no driver can be built.
pub(crate) fn build(
    copy: &mut LentCopy<'_>,
    file: &Utf8Path,
    catalog: &mut Catalog,
    build_values: &BuildValues,
) -> Result<std::result::Result<(Program, String), String>> {
    let mut caps_memory = true;
    loop {
        let text = build_values.marked(&source(&catalog.operations, caps_memory), false);
        copy.write(file, &text)?;
        let refusal = match copy.build_test(DRIVER, file, true)? {
            Ok(program) => return Ok(Ok((program, text))),
            Err(refusal) => refusal,
        };
        let lines = redden_model::Lines::new(&text);
        let mut has_blamed = false;
        for error in &refusal.errors {
            let places = error.places.iter().chain(&error.related).filter(|it| it.file == file);
            let index = places.map(|it| lines.line(it.span.start) - 1).next();
            if let Some(index) = index.filter(|&it| it < catalog.operations.len()) {
                debug!(
                    code = text.lines().nth(index),
                    error.message, "the compiler refuses an operation"
                );
                catalog.leave_out(index, format!("no call of it compiles: {}", error.message));
                has_blamed = true;
            }
        }
        // The library may have an allocator of its own.
        let has_allocator =
            refusal.shown.contains("global_allocator") && std::mem::take(&mut caps_memory);
        if !has_blamed && refusal.errors.iter().any(|it| it.evaluated_a_switch()) {
            for index in users_of_woven_constants(copy, file, catalog, &refusal.shown)? {
                catalog
                    .leave_out(index, "it needs a generic constant that calls woven code".into());
                has_blamed = true;
            }
        }
        if !has_blamed && !has_allocator {
            let first = refusal.errors.first().map_or(&refusal.shown, |it| &it.message);
            return Ok(Err(format!("no program that calls it can be built: {first}")));
        }
        catalog.drop_unusable();
    }
}

/// A generic constant is worked out where it is used, but the compiler's error points only at its
/// definition. Gives the operations that `shown` names, or else the first one that does not build.
fn users_of_woven_constants(
    copy: &mut LentCopy<'_>,
    file: &Utf8Path,
    catalog: &Catalog,
    shown: &str,
) -> Result<Vec<usize>> {
    let operations = &catalog.operations;
    let usable = Vec::from_iter((0..operations.len()).filter(|&at| operations[at].weight > 0));
    let mut named = usable.clone();
    named.retain(|&at| {
        let Operation { owner, verb, inputs, .. } = &operations[at];
        let is_its = |path: &str| {
            path.contains(&format!("::{owner}::<")) && path.ends_with(&format!(">::{verb}"))
        };
        inputs.is_empty() && shown.split('`').any(is_its)
    });
    if !named.is_empty() {
        return Ok(named);
    }
    let mut suspects = &usable[..];
    while suspects.len() > 1 {
        let (first, second) = suspects.split_at(suspects.len() / 2);
        copy.write(file, &source(&operations[..second[0]], false))?;
        suspects = if copy.build_test(DRIVER, file, true)?.is_ok() { second } else { first };
    }
    Ok(suspects.into())
}

#[derive(Default)]
pub(crate) struct Answer {
    pub(crate) messages: Vec<Message>,
    /// The operations that were given up, each with the reason.
    pub(crate) given_up: BTreeMap<usize, String>,
    /// Why the driver ended before it called anything.
    pub(crate) failure: Option<String>,
    /// What a case had read when it ended the process.
    pub(crate) read_before_crash: Option<Outside>,
}

impl Answer {
    /// Of a replay or a trial, each with the place of its case.
    pub(crate) fn outcomes(&self) -> impl Iterator<Item = (usize, &Outcome)> {
        self.messages.iter().filter_map(|message| match message {
            Message::Replayed { index, outcome } => Some((*index, outcome)),
            _ => None,
        })
    }
}

/// What it learns about operations stays in `request`.
pub(crate) fn ask(
    worker: &mut IsolatedWorker,
    program: &Program,
    request: &mut Request,
    mut restarts: usize,
) -> Result<Answer> {
    let mut answer = Answer::default();
    let mut strikes = BTreeMap::<usize, usize>::new();
    loop {
        let seconds = 20.0 + request.work as f64 * SECONDS_PER_WORK;
        let run = worker.run_driver(program, &request.encode(), seconds)?;
        let lines = run.output.lines().filter_map(|line| line.strip_prefix(Message::PREFIX));
        answer.messages.extend(lines.filter_map(Message::decode));
        if answer.messages.pop_if(|last| matches!(last, Message::Done)).is_some() {
            return Ok(answer);
        }
        let Some(Note { operation, read, work_done, is_on_mutant, case }) = Note::read(&run.note)
        else {
            answer.failure = Some(format!(
                "its driver does not start ({:?}): {}",
                run.ending,
                run.output.trim()
            ));
            return Ok(answer);
        };
        debug!(ending = ?run.ending, operation, is_on_mutant, "restart the driver");
        answer.read_before_crash = answer.read_before_crash.or(read);
        let has_fixed_cases = matches!(request.task, Task::Replay(_) | Task::Trial(_));
        // Waiting for a limit takes far longer than a crash.
        let Some(left) = restarts.checked_sub(if run.ending == Ending::Limit { 6 } else { 1 })
        else {
            return Ok(answer);
        };
        restarts = left;
        if is_on_mutant || has_fixed_cases {
            request.fatal_to_mutant.push(case.clone());
        }
        if is_on_mutant {
            continue;
        }
        request.fatal_to_original.push(case.clone());
        if has_fixed_cases {
            continue;
        }
        let Some(blamed) = request.operations.get_mut(operation) else { return Ok(answer) };
        if run.ending != Ending::Forbidden && case.has_large_number() {
            blamed.needs_small_numbers = true;
        } else if blamed.kind == Kind::Function {
            let strikes = strikes.entry(operation).or_default();
            let is_first = *strikes == 0;
            // With nothing to vary, the same case would never be run again.
            *strikes += if blamed.parameters.is_empty() { MOST_STRIKES } else { 1 };
            if is_first && run.ending == Ending::Failure && read.is_none() {
                answer.messages.push(Message::Failed { case, outcome: Outcome::Crash });
            }
            if *strikes >= MOST_STRIKES {
                blamed.weight = 0;
                answer.given_up.insert(operation, why_given_up(&run.ending, read));
            }
        }
        (request.seed, request.work) =
            (request.seed.wrapping_add(1), request.work.saturating_sub(work_done));
        if matches!(request.task, Task::Explore(_)) {
            let kept = |it: &Message| {
                if let Message::Kept { case, .. } = it { Some(case.clone()) } else { None }
            };
            request.cases = answer.messages.iter().filter_map(kept).collect();
        }
        let table = Table::new(request.operations.clone());
        request.cases.retain(|case| table.allows(case));
    }
}

fn why_given_up(ending: &Ending, read: Option<Outside>) -> String {
    match (ending, read) {
        (Ending::Forbidden, _) => "it uses the network, changes a file or starts a process".into(),
        (_, Some(what)) => format!("it {}, and then does not return", Obstacle::Read(what).words()),
        (Ending::Limit, _) => "it waits for something that does not come".into(),
        _ => "it ends the process, or takes over a second".into(),
    }
}
