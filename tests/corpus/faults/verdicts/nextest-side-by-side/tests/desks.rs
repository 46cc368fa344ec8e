use std::fs;
use std::time::Duration;

/// Holds a desk until the other user has asked for theirs, or for a second if they do not come.
fn work(user: &str, other: &str) {
    let asked = |user| std::env::temp_dir().join(format!("{user} has asked"));
    let desk = desk::desk(user, false);
    let taken = fs::create_dir(&desk);
    fs::write(asked(user), "").unwrap();
    for _ in 0..100 {
        if !asked(other).exists() {
            std::thread::sleep(Duration::from_millis(10));
        }
    }
    assert!(taken.is_ok(), "the desk is taken");
    fs::remove_dir(desk).unwrap();
}

#[test]
fn ann_works() {
    work("ann", "bob");
}

#[test]
fn bob_works() {
    work("bob", "ann");
    assert!(desk::seats(2) > 0);
}
