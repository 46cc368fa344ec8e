//! The plain data that every other crate speaks: mutants, verdicts, findings, reports and events.
//!
//! Nothing here touches a file, starts a process or parses source code.

mod anatomy;
mod build_settings;
mod code_facts;
mod count;
mod event;
mod finding;
mod format;
mod language;
mod mutant;
mod recheck;
mod report;
mod report_json;
mod report_tables;
mod settlement;
mod span;
mod standing;
mod test;
mod timings;
mod verdict;

pub use anatomy::{Anatomy, Item, ItemKind, Token};
pub use build_settings::{BuildSettings, UserLimits};
pub use code_facts::{BytePlace, ItemAccess, PackageVersion, UnmutatedCode, WayIn};
pub use count::count;
pub use event::{Event, Phase, Stage};
pub use finding::{Finding, Gate, Severity};
pub use format::Format;
pub use language::Language;
pub use mutant::{Mutant, MutantId};
pub use recheck::{Recheck, Rechecked};
pub use report::{
    Acceptance, AcceptanceKind, JudgedMutant, LeftOut, Ratchet, Report, Shard, Summary, Table,
};
pub use report_json::ReportError;
pub use settlement::{PossibleBug, Settlement, UncalledFunction};
pub use span::{Lines, Span};
pub use standing::{History, Moment, Night, Standing};
pub use test::{Test, TestKind};
pub use timings::Timings;
pub use verdict::{
    CompilerCause, EngineKind, InconclusiveCause, Judgement, Kill, KillCause, RejectedCause,
    SurvivalCause, TestName, TestTool, UntriedCause, Verdict,
};
