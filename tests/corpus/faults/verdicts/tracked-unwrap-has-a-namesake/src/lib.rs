pub struct Slot(Option<u8>);

impl Slot {
    #[track_caller]
    pub fn unwrap(self) -> u8 {
        self.0.unwrap()
    }
}

pub fn slot(is_empty: bool) -> Slot {
    Slot(if is_empty { None } else { Some(1) })
}

pub fn find(is_lost: bool) -> Option<u8> {
    if is_lost { None } else { Some(1) }
}

#[test]
fn fills() {
    slot(false).unwrap();
}

#[test]
fn finds() {
    find(false).unwrap();
}
