use std::io::{Result, Write};

pub fn table(w: &mut impl Write) -> Result<()> {
    w.write_all(b"a")?;
    w.write_all(b"b")?;
    w.write_all(b"c")?;
    w.write_all(b"d")?;
    w.write_all(b"e")?;
    w.write_all(b"f")?;
    w.write_all(b"g")?;
    w.write_all(b"h")?;
    Ok(())
}

#[test]
fn all() {
    let mut v = Vec::new();
    table(&mut v).unwrap();
    assert_eq!(v, b"abcdefgh");
}
