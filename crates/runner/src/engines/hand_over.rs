//! Every reason for which the woven engine hands a mutant to the plain one, and when each holds.

use std::collections::{BTreeSet, HashSet};
use std::fmt;

use camino::Utf8PathBuf;
use redden_model::{InconclusiveCause, Mutant, MutantId, SurvivalCause, TestName, Verdict};
use redden_project::{Project, Source};
use redden_weave::{Obstacle, Placement};

use crate::store::Overturned;

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) enum HandOver {
    /// No switch fits it, for a reason in the code's syntax, which `redden_weave` finds.
    NoSwitch(Obstacle),
    /// It is in a function, and yet in no code that weaving looks into.
    NotInPlainCode,
    /// In a script, no code round it can be written twice.
    NoHost,
    /// The test tool runs it while it starts.
    RunsBeforeTests,
    RunsWhileBuilding,
    IncludedAsText,
    /// Woven code ran where it could see no switch and record nothing.
    Unattached,
    Overturned,
    /// This test cannot run woven, and may kill any survivor.
    RedWhenWoven(TestName),
    /// A test may notice an edit that it never runs.
    ReadByATest,
    /// Only the casts of an enum are switched, and other code can read a discriminant without one.
    MayBeReadWithNoCast,
    /// A switch cannot run while compiling, so such a test is green whatever the edit does.
    MayBeEvaluatedByATest {
        /// Every other test is known to be green.
        has_survived: bool,
    },
    /// It has survived woven, and the suite's command is not green with its plain edit.
    RedUnderTheCommand,
    /// Its red was not seen again with the suite's earlier tests run first.
    NotRedInOrder,
    /// Only the first step of the suite's command is woven, and no test of that step reaches it.
    UnreachedByFirstStep,
    /// The woven run ended before any test judged, for this reason.
    Unjudged(String),
}

/// These texts are the report's `handed_over`.
impl fmt::Display for HandOver {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::NoSwitch(obstacle) => obstacle.fmt(f),
            Self::NotInPlainCode => {
                f.write_str("its function is given to a macro, or it is in a constant or a type")
            }
            Self::NoHost => f.write_str("no switch fits the code round it"),
            Self::RunsBeforeTests => f.write_str("its code runs while the test tool starts"),
            Self::RunsWhileBuilding => f.write_str("its code runs while building"),
            Self::IncludedAsText => f.write_str("its file is included as text"),
            Self::Unattached => f.write_str("tests run where redden's switches cannot reach them"),
            Self::Overturned => f.write_str("a recheck has overturned its woven verdict"),
            Self::RedWhenWoven(test) => write!(f, "`{test}` is green only unwoven"),
            Self::ReadByATest => f.write_str("a test reads its file"),
            Self::MayBeReadWithNoCast => f.write_str("a discriminant may be read with no cast"),
            Self::MayBeEvaluatedByATest { .. } => {
                f.write_str("a test of what must not compile may evaluate it")
            }
            Self::RedUnderTheCommand => f.write_str("it survives woven, and the command is red"),
            Self::NotRedInOrder => f.write_str("its killer is not red after the tests before it"),
            Self::UnreachedByFirstStep => f.write_str("the command's first step does not reach it"),
            Self::Unjudged(why) => f.write_str(why),
        }
    }
}

/// What the rules go by, from the woven build and its baseline.
pub(crate) struct HandOverRules<'a> {
    pub(super) project: &'a Project,
    pub(super) overturned: &'a Overturned,
    pub(super) is_any_test_unattached: bool,
    pub(super) red_when_woven: Vec<TestName>,
    pub(super) read_files: BTreeSet<Utf8PathBuf>,
    pub(super) included_files: BTreeSet<Utf8PathBuf>,
    pub(super) discriminants: HashSet<&'a MutantId>,
    /// Only where there are tests of what must not compile.
    pub(super) compile_time_checks: Option<BTreeSet<&'a str>>,
}

impl HandOverRules<'_> {
    /// Before any test runs. `placement` is `None` in a file that was not woven.
    pub(super) fn at_once(
        &self,
        mutant: &Mutant,
        placement: Option<&Placement>,
    ) -> Option<HandOver> {
        let source = &self.project.sources[&mutant.file];
        match placement {
            None if source.runs_at_build_time => Some(HandOver::RunsWhileBuilding),
            None => Some(HandOver::IncludedAsText),
            Some(_) if self.included_files.contains(&mutant.file) => Some(HandOver::IncludedAsText),
            Some(Placement::Plain(Obstacle::OutsideFunction))
                if source.outline.function_at(mutant.span).is_some() =>
            {
                Some(HandOver::NotInPlainCode)
            }
            Some(Placement::Plain(obstacle)) => Some(HandOver::NoSwitch(*obstacle)),
            Some(_) if self.overturned.holds(mutant) => Some(HandOver::Overturned),
            Some(Placement::Switch(_)) if self.is_any_test_unattached => Some(HandOver::Unattached),
            Some(_) => None,
        }
    }

    /// Once the woven engine has come to this verdict.
    pub(super) fn after(&self, mutant: &Mutant, verdict: &Verdict) -> Option<HandOver> {
        let is_a_discriminant = self.discriminants.contains(&mutant.id);
        match verdict {
            Verdict::Inconclusive { cause: InconclusiveCause::Harness, message, .. } => {
                Some(HandOver::Unjudged(message.clone()))
            }
            // A discriminant is uninfected only if all values of its enum are as they were.
            Verdict::Survived { cause: SurvivalCause::Uninfected, .. } => {
                self.unless_killed(mutant, true)
            }
            Verdict::Survived { .. } | Verdict::Inconclusive { .. } if is_a_discriminant => {
                Some(HandOver::MayBeReadWithNoCast)
            }
            Verdict::Inconclusive { .. } => self.unless_killed(mutant, false),
            Verdict::Survived { .. } => self.unless_killed(mutant, true),
            _ => None,
        }
    }

    /// Whether it is handed over for running while compiling, and no test looks at it otherwise.
    pub(super) fn is_only_evaluated(&self, mutant: &Mutant, placement: &Placement) -> bool {
        let [before, after] = [&mutant.original, &mutant.replacement].map(|it| it.lines().count());
        let is_evaluated = match placement {
            Placement::Plain(Obstacle::Evaluated) => true,
            // Only in a function has weaving made sure that no code reads the lines that it moves.
            Placement::Plain(Obstacle::OutsideFunction) => before == after,
            _ => false,
        };
        is_evaluated
            && self.compile_time_checks.is_none()
            && !self.read_files.contains(&mutant.file)
            && !self.included_files.contains(&mutant.file)
    }

    /// Why the tests that run woven are not enough to call this mutant a survivor.
    fn unless_killed(&self, mutant: &Mutant, has_survived: bool) -> Option<HandOver> {
        if let Some(test) = self.red_when_woven.first() {
            Some(HandOver::RedWhenWoven(test.clone()))
        } else if self.read_files.contains(&mutant.file) {
            Some(HandOver::ReadByATest)
        } else if let Some(checks) = &self.compile_time_checks
            && (is_in_const_fn(&self.project.sources[&mutant.file], mutant)
                || checks.iter().any(|check| mutant.original.contains(check)))
        {
            Some(HandOver::MayBeEvaluatedByATest { has_survived })
        } else {
            None
        }
    }
}

fn is_in_const_fn(source: &Source, mutant: &Mutant) -> bool {
    let mut functions = source.outline.functions.iter();
    functions.any(|it| it.is_const && it.body.range().contains(&mutant.span.start))
}
