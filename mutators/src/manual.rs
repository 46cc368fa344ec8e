//! `docs/mutators.md` is made from the catalog. `UPDATE_DOCS=1 cargo test` writes it again.

use crate::filters::FILTERS;
use crate::{Catalog, Config, Listing};

fn page() -> String {
    let mut page = include_str!("manual.md").to_owned();
    let catalog = Catalog::new(&[], Config::default()).unwrap();
    for Listing { name, sets, summary, before, after, advice, .. } in catalog.listing() {
        let after: String = after.iter().map(|code| format!("+ {code}\n")).collect();
        let sets = sets.join(", ");
        page += &format!("\n### `{name}`\n\n{summary} Sets: {sets}.\n\n");
        page += &format!("```diff\n- {before}\n{after}```\n\nTo kill a survivor: {advice}\n");
    }
    page
}

#[test]
fn the_page_of_mutators_is_current() {
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/../docs/mutators.md");
    if std::env::var_os("UPDATE_DOCS").is_some() {
        std::fs::write(path, page()).unwrap();
    }
    assert!(
        std::fs::read_to_string(path).unwrap() == page(),
        "docs/mutators.md is stale; run `UPDATE_DOCS=1 cargo test`"
    );
}

#[test]
fn the_page_describes_each_filter() {
    let page = page();
    for filter in FILTERS {
        assert!(page.contains(&format!("\n| `{}` | ", filter.name)), "{}", filter.name);
    }
}
