use std::rc::Rc;

macro_rules! bind {
    ($name:ident = $value:expr) => {
        let $name = $value;
    };
}

fn see(_: &Rc<u8>) {}

fn widen(_: u64) {}

pub fn holds(shared: Rc<u8>) -> Box<dyn Fn() -> u8> {
    bind!(held = shared);
    Box::new(move || {
        see(&held);
        1
    })
}

pub fn shifted(bits: u32) -> String {
    bind!(size = 1);
    widen(size);
    format!("{}", size << bits)
}

#[test]
fn the_closure_keeps_its_value() {
    let shared = Rc::new(1);
    let _closure = holds(shared.clone());
    assert_eq!(Rc::strong_count(&shared), 2);
}

#[test]
fn forty_bits_fit() {
    assert_eq!(shifted(40), "1099511627776");
}
