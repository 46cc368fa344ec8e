//! What became of a mutant, and the evidence for it.

use std::fmt;
use std::sync::Arc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// Declares an enum whose variants are the words that reports use.
macro_rules! words {
    ($(#[$doc:meta])* $name:ident { $($(#[$about:meta])* $variant:ident = $word:literal,)* }) => {
        $(#[$doc])*
        #[derive(
            Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash,
            serde::Serialize, serde::Deserialize, schemars::JsonSchema,
        )]
        pub enum $name {
            $($(#[$about])* #[serde(rename = $word)] $variant,)*
        }

        impl $name {
            pub const ALL: [Self; [$($word),*].len()] = [$(Self::$variant),*];

            pub fn word(self) -> &'static str {
                match self {
                    $(Self::$variant => $word,)*
                }
            }
        }

        impl std::fmt::Display for $name {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                f.pad(self.word())
            }
        }
    };
}
pub(crate) use words;

words!(KillCause {
    /// The test's own check failed, it returned `Err`, or a `should_panic` did not panic.
    Assertion = "assertion",
    /// A panic in the code under test or in a library.
    Panic = "panic",
    Crash = "crash",
    Hang = "hang",
    Memory = "memory",
});

words!(CompilerCause {
    Type = "type",
    Borrow = "borrow",
    Const = "const",
    Other = "other",
});

words!(SurvivalCause {
    /// No test executes the site.
    Unreached = "unreached",
    /// Tests execute the site, but only with values for which the edit makes no difference.
    Uninfected = "uninfected",
    /// The edit changed a value, and no test objected.
    Unnoticed = "unnoticed",
    /// Tests ran with the edit in place; infection was not measured.
    Reached = "reached",
});

words!(RejectedCause {
    Syntax = "syntax",
    NoOp = "no-op",
});

words!(InconclusiveCause {
    Flaky = "flaky",
    /// The run ended before any test judged.
    Harness = "harness",
    WrongReason = "wrong-reason",
});

words!(UntriedCause {
    SampledOut = "sampled-out",
    Budget = "budget",
    OtherShard = "other-shard",
    /// Its cfg or feature is off.
    NotBuilt = "not-built",
    Skipped = "skipped",
    Interrupted = "interrupted",
    Unsupported = "unsupported",
});

words!(EngineKind {
    Woven = "woven",
    Plain = "plain",
    /// The project's own test command, for languages other than Rust.
    Command = "command",
});

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum TestTool {
    #[default]
    Cargo,
    /// A process per test, no doctests, and nextest's default filter.
    Nextest,
}

/// A test as its harness prints it. Where two targets have a test of one name, each is
/// prefixed with its target, as in `tests/a.rs::parses`.
#[derive(
    Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema,
)]
#[serde(transparent)]
pub struct TestName(Arc<str>);

impl TestName {
    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl From<&str> for TestName {
    fn from(name: &str) -> Self {
        Self(name.into())
    }
}

impl fmt::Display for TestName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.0)
    }
}

/// One red test.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Kill {
    pub test: TestName,
    pub cause: KillCause,
    pub message: String,
    /// `file:line` of the failure; empty where there is none, as in a hang.
    pub location: String,
    /// All that the test printed. It is kept only while `cases` looks through it.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    #[schemars(skip)]
    pub output: String,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "verdict", rename_all = "kebab-case")]
pub enum Verdict {
    KilledByTest {
        cause: KillCause,
        killed_by: Vec<Kill>,
    },
    KilledByCompiler {
        cause: CompilerCause,
        /// Such as `E0308`; empty where the compiler gives none.
        code: String,
        message: String,
    },
    Survived {
        cause: SurvivalCause,
        /// For a comparison, the values that came nearest to being equal, such as `6 > 2`.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        closest: Option<String>,
        /// Slow tests that do not reach the site were left out of the last, whole run.
        #[serde(default, skip_serializing_if = "std::ops::Not::not")]
        slow_tests_left_out: bool,
        /// It edits a constant that the compiler has found to keep its value.
        #[serde(default, skip_serializing_if = "std::ops::Not::not")]
        equal_constant: bool,
    },
    Rejected {
        cause: RejectedCause,
        message: String,
    },
    Inconclusive {
        cause: InconclusiveCause,
        /// What was seen.
        message: String,
        /// The user's own command fails each time, before any test judges. That is no kill, and no gap.
        #[serde(default, skip_serializing_if = "std::ops::Not::not")]
        repeats: bool,
    },
    Untried {
        cause: UntriedCause,
        /// The filter's name, or the reason.
        message: String,
    },
}

impl Verdict {
    /// Killed by the first of `kills`, or `None` if there is none.
    pub fn killed(kills: Vec<Kill>) -> Option<Self> {
        Some(Self::KilledByTest { cause: kills.first()?.cause, killed_by: kills })
    }

    pub fn survived(cause: SurvivalCause) -> Self {
        Self::Survived { cause, closest: None, slow_tests_left_out: false, equal_constant: false }
    }

    /// For the edit of a constant that keeps its value.
    pub fn equal_constant() -> Self {
        Self::Survived {
            cause: SurvivalCause::Uninfected,
            closest: None,
            slow_tests_left_out: false,
            equal_constant: true,
        }
    }

    pub fn inconclusive(cause: InconclusiveCause, message: impl Into<String>) -> Self {
        Self::Inconclusive { cause, message: message.into(), repeats: false }
    }

    pub fn untried(cause: UntriedCause, message: impl Into<String>) -> Self {
        Self::Untried { cause, message: message.into() }
    }

    /// A test or the compiler has killed it.
    pub fn is_killed(&self) -> bool {
        matches!(self, Self::KilledByTest { .. } | Self::KilledByCompiler { .. })
    }

    pub fn is_survivor(&self) -> bool {
        matches!(self, Self::Survived { .. })
    }

    /// Whether it is inconclusive in a way that may hide a survivor.
    pub fn is_in_doubt(&self) -> bool {
        matches!(self, Self::Inconclusive { repeats: false, .. })
    }

    pub fn kills(&self) -> &[Kill] {
        match self {
            Self::KilledByTest { killed_by, .. } => killed_by,
            _ => &[],
        }
    }

    /// The verdict and its cause, as reports spell them.
    pub fn words(&self) -> (&'static str, &'static str) {
        match self {
            Self::KilledByTest { cause, .. } => ("killed-by-test", cause.word()),
            Self::KilledByCompiler { cause, .. } => ("killed-by-compiler", cause.word()),
            Self::Survived { cause, .. } => ("survived", cause.word()),
            Self::Rejected { cause, .. } => ("rejected", cause.word()),
            Self::Inconclusive { cause, .. } => ("inconclusive", cause.word()),
            Self::Untried { cause, .. } => ("untried", cause.word()),
        }
    }
}

/// A verdict, and how it was reached.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Judgement {
    #[serde(flatten)]
    pub verdict: Verdict,
    /// Absent where nothing was built or run.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub engine: Option<EngineKind>,
    /// Why the woven engine handed the mutant to the plain one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub handed_over: Option<String>,
    /// The tests that execute the site. Only the woven engine measures this, and for a killed
    /// mutant it is kept only where a command needs it.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub reached_by: Vec<TestName>,
}

impl From<Verdict> for Judgement {
    fn from(verdict: Verdict) -> Self {
        Self { verdict, engine: None, handed_over: None, reached_by: Vec::new() }
    }
}
