//! Shards merge into the report of one run.

use crate::project::{ADULT, Project};

#[test]
fn merged_shards_are_the_whole_and_a_missing_one_is_named() {
    let project = Project::with_lib(ADULT);
    project.redden("--fresh").exits(2);
    let whole = project.read("redden.out/report.json");
    for index in 0..2 {
        project.redden(&format!("--fresh --shard {index}/2 -o ../{index}")).says("other-shard");
    }
    project.redden("merge ../0 ../1 ../0").exits(2);
    assert_eq!(project.read("redden.out/report.json"), whole);
    assert_ne!(project.redden("merge ../1").says("Shard 0/2 is missing.").code, 0);
    assert!(!project.report().complete);
}
