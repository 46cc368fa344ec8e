pub fn check(is_admin: bool) -> Result<(), String> {
    if !is_admin {
        return Err("Permission denied".into());
    }
    Ok(())
}

#[test]
fn an_admin_may() {
    check(true).unwrap();
}
