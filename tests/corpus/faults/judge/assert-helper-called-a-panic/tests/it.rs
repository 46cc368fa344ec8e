struct Mismatch;
impl Mismatch {
    #[track_caller]
    fn panic(self) { panic!("unexpected output") }
}
#[track_caller]
fn expect(got: u32, want: u32) {
    (if got == want { Ok(()) } else { Err(Mismatch) }).unwrap_or_else(Mismatch::panic)
}
#[test]
fn doubles() { expect(subject::double(4), 8); }
