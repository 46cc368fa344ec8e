//! Evaluates a term, with a generated function for each operation.

use std::any::Any;
use std::fmt::Debug;
use std::hash::{DefaultHasher, Hash, Hasher};

use crate::{Datum, Kind, Note, Table, Term};

/// An iterator with more items is taken to have no end.
const MOST_ITEMS: usize = 300;

/// Takes its arguments from the frame, and gives its result to it.
pub type Call = fn(&mut Frame);

/// The values of one case. All types have the lifetime `'static`; the shape of a term is what keeps
/// each borrow within the life of its value.
pub struct Frame {
    calls: &'static [Call],
    /// Those of the operation that is running, the first last.
    arguments: Vec<Box<dyn Any>>,
    datum: Datum,
    result: Result<Box<dyn Any>, String>,
    /// Borrowed values, each with whether it holds the subject of a step.
    kept: Vec<(*mut dyn Any, bool)>,
    /// What `Self::place` is to borrow.
    place: Option<*mut dyn Any>,
    subjects: Vec<*mut dyn Any>,
    /// Of what the steps have returned.
    pub(crate) transcript: DefaultHasher,
    pub(crate) running: usize,
}

/// For the generated functions.
impl Frame {
    pub fn take<T: Any>(&mut self) -> T {
        *self.arguments.pop().and_then(|it| it.downcast().ok()).expect("the table has its type")
    }

    pub fn take_all<T: Any>(&mut self) -> Vec<T> {
        (0..self.arguments.len()).map(|_| self.take()).collect()
    }

    pub fn place<T: Any>(&mut self) -> &'static mut T {
        // SAFETY: the value is kept until all that was made from this borrow is dropped.
        let value = self.place.take().map(|place| unsafe { &mut *place });
        value.and_then(|it| it.downcast_mut()).expect("the table has its type")
    }

    pub fn give<T: Any>(&mut self, value: T) {
        self.result = Ok(Box::new(value));
    }

    /// Ends the case, in place of giving a value.
    pub fn misfit(&mut self, found: &dyn Debug) {
        self.result = Err(format!("{found:?}"));
    }

    pub fn show(&mut self, value: &dyn Debug) {
        self.give(format!("{value:?}"));
    }

    pub fn collect<T: Any>(&mut self, items: &mut dyn Iterator<Item = T>) {
        let mut all = Vec::new();
        for item in items {
            if all.len() == MOST_ITEMS {
                return self.misfit(&"no end");
            }
            all.push(item);
        }
        self.give(all);
    }

    pub fn number(&self) -> i128 {
        if let Datum::Number(number) = self.datum { number } else { 0 }
    }

    pub fn character(&self) -> char {
        let code = if let Datum::Character(code) = self.datum { code } else { 0 };
        char::from_u32(code).unwrap_or_default()
    }

    pub fn float(&self) -> f64 {
        if let Datum::Float(bits) = self.datum { f64::from_bits(bits) } else { 0.0 }
    }

    /// As a literal does, it lasts for ever: the library may store it.
    pub fn text(&mut self) -> &'static str {
        if let Datum::Text(text) = &mut self.datum { std::mem::take(text).leak() } else { "" }
    }

    pub fn bytes(&mut self) -> &'static [u8] {
        if let Datum::Bytes(bytes) = &mut self.datum { std::mem::take(bytes).leak() } else { &[] }
    }
}

impl Frame {
    pub(crate) fn new(calls: &'static [Call]) -> Self {
        Self {
            calls,
            arguments: Vec::new(),
            datum: Datum::None,
            result: Ok(Box::new(())),
            kept: Vec::new(),
            place: None,
            subjects: Vec::new(),
            transcript: DefaultHasher::new(),
            running: 0,
        }
    }

    /// The text of a term's value, which is empty if it cannot be shown; or else what did not fit.
    pub(crate) fn observe(&mut self, table: &Table, term: &Term) -> Result<String, String> {
        let value = self.evaluate(table, term)?;
        let Some(show) = table.facts(term).show else { return Ok(String::new()) };
        let text = self.call(show, vec![value])?;
        Ok(*text.downcast().expect("a value is shown as text"))
    }

    fn evaluate(&mut self, table: &Table, term: &Term) -> Result<Box<dyn Any>, String> {
        let mut arguments = Vec::new();
        match table.of(term).kind {
            Kind::Change => return self.change(table, term),
            Kind::Subject => self.place = self.subjects.last().copied(),
            Kind::Borrow => {
                let value = Box::into_raw(self.evaluate(table, &term.args[0])?);
                self.kept.push((value, table.is_open(term)));
                self.place = Some(value);
            }
            _ => {
                for arg in &term.args {
                    arguments.push(self.evaluate(table, arg)?);
                }
                arguments.reverse();
                self.datum = term.datum.clone();
            }
        }
        self.call(term.operation, arguments)
    }

    fn call(&mut self, index: usize, arguments: Vec<Box<dyn Any>>) -> Result<Box<dyn Any>, String> {
        self.arguments = arguments;
        self.running = index;
        // SAFETY: no woven code is running.
        if let Some(records) = unsafe { redden_runtime::driven::records() } {
            records.note[..Note::READ].copy_from_slice(&(index as u32).to_ne_bytes());
        }
        self.calls[index](self);
        std::mem::replace(&mut self.result, Ok(Box::new(())))
    }

    fn change(&mut self, table: &Table, term: &Term) -> Result<Box<dyn Any>, String> {
        let subject = Box::into_raw(self.evaluate(table, &term.args[0])?);
        let own = self.kept.len();
        self.kept.push((subject, false));
        self.subjects.push(subject);
        for step in &term.args[1..] {
            let before = self.kept.len();
            self.observe(table, step)?.hash(&mut self.transcript);
            // The subject may have stored a borrow of any other value.
            for at in (before..self.kept.len()).rev() {
                if self.kept[at].1 {
                    self.release(at);
                }
            }
        }
        self.subjects.pop();
        // SAFETY: it came from a box, and no borrow of it is left.
        Ok(unsafe { Box::from_raw(self.kept.remove(own).0) })
    }

    fn release(&mut self, at: usize) {
        // SAFETY: it came from a box, and what borrows it was kept later and is dropped.
        drop(unsafe { Box::from_raw(self.kept.remove(at).0) });
    }

    /// Drops what is left of a case, as the end of a test does. Gives a hash of its steps' results.
    pub(crate) fn finish(&mut self) -> u64 {
        while let Some(last) = self.kept.len().checked_sub(1) {
            self.release(last);
        }
        self.transcript.finish()
    }
}
