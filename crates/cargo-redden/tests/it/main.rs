//! Each test declares a tiny project, runs the real binary on it, and reads what comes out.

mod causes;
mod confinement;
mod constants;
mod containment;
mod docs;
mod engines;
mod entries;
mod errors;
mod formats;
mod gates;
mod layers;
mod mcp;
mod migration;
mod output;
mod project;
mod pull_requests;
mod recheck;
mod reuse;
mod secrets;
mod settle;
mod settle_claims;
mod shards;
mod suites;
mod survivors;
mod transparency;
mod verdicts;
