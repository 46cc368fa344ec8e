use std::sync::{Arc, Condvar, Mutex};
use std::time::Duration;

#[derive(Default)]
pub struct Mailbox { letter: Mutex<Option<u32>>, bell: Condvar }

impl Mailbox {
    pub fn post(&self, letter: u32) {
        *self.letter.lock().unwrap() = Some(letter);
        self.bell.notify_one();
    }
    pub fn collect(&self, patience: Duration) -> Option<u32> {
        let held = self.letter.lock().unwrap();
        let (mut held, _) = self.bell.wait_timeout_while(held, patience, |it| it.is_none()).unwrap();
        held.take()
    }
}

#[cfg(test)]
fn a_letter_arrives() {
    let mailbox = Arc::new(Mailbox::default());
    let patience = std::env::var("PATIENCE").unwrap().parse().unwrap();
    let sender = mailbox.clone();
    std::thread::spawn(move || { std::thread::sleep(Duration::from_millis(100)); sender.post(7) });
    assert_eq!(mailbox.collect(Duration::from_secs(patience)), Some(7));
}

#[test]
fn letter_1() {
    a_letter_arrives();
}

#[test]
fn letter_2() {
    a_letter_arrives();
}

#[test]
fn letter_3() {
    a_letter_arrives();
}
