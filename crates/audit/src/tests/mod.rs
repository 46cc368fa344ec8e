//! Each command on a project in memory, with scripted verdicts in place of cargo.

mod accept;
mod cases;
mod commands;
mod fake_project;
pub(crate) mod fixtures;
mod inspect;
mod markers;
mod open;
mod ratchet;
mod replay;
mod run;
mod script;
mod shards;
mod spec;
mod standing;
mod unmutated;
mod verify;
mod verify_many;
mod verify_no_change;
mod verify_old_code;
mod verify_random;
mod verify_scope;
mod weak_tests;

/// Each line of the table is `input ⇒ output`.
pub(crate) fn rows(expected: expect_test::Expect, output: impl Fn(&str) -> String) {
    let inputs = expected.data().lines().map(|line| line.split('⇒').next().unwrap().trim());
    let line = |input| format!("{input} ⇒ {}\n", output(input));
    expected.assert_eq(&String::from_iter(inputs.filter(|it| !it.is_empty()).map(line)));
}
