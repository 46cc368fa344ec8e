//! Verdicts to order. Tests are named in one string, with spaces between them.

use redden_model::{
    CompilerCause, InconclusiveCause, Judgement, Kill, KillCause, SurvivalCause, TestName,
    UntriedCause, Verdict,
};

/// A mutant gets the verdict of the first line whose text is in `NAME [MUTATOR]`.
pub(super) type Script = Vec<(&'static str, Judgement)>;

fn names(tests: &str) -> Vec<TestName> {
    tests.split_whitespace().map(TestName::from).collect()
}

pub(super) fn kill(test: &str, cause: KillCause, message: &str, output: &str) -> Kill {
    let message = message.into();
    let output = output.into();
    Kill { test: test.into(), cause, message, location: String::new(), output }
}

fn killed(tests: &str, cause: KillCause) -> Judgement {
    let kills = tests.split_whitespace().map(|test| kill(test, cause, "", ""));
    Judgement { reached_by: names(tests), ..Verdict::killed(kills.collect()).unwrap().into() }
}

pub(super) fn red(tests: &str) -> Judgement {
    killed(tests, KillCause::Assertion)
}

pub(super) fn panics(tests: &str) -> Judgement {
    killed(tests, KillCause::Panic)
}

/// Red in some tests, while others reach it and stay green.
pub(super) fn red_but(tests: &str, green: &str) -> Judgement {
    Judgement { reached_by: [names(tests), names(green)].concat(), ..red(tests) }
}

pub(super) fn green(tests: &str) -> Judgement {
    Judgement { reached_by: names(tests), ..Verdict::survived(SurvivalCause::Reached).into() }
}

pub(super) fn unreached() -> Judgement {
    Verdict::survived(SurvivalCause::Unreached).into()
}

pub(super) fn uncompiled() -> Judgement {
    let code = "E0308".into();
    let message = "mismatched types".into();
    Verdict::KilledByCompiler { cause: CompilerCause::Type, code, message }.into()
}

pub(super) fn inconclusive(cause: InconclusiveCause) -> Judgement {
    Verdict::inconclusive(cause, "what was seen").into()
}

pub(super) fn untried(cause: UntriedCause) -> Judgement {
    Verdict::untried(cause, "the reason").into()
}
