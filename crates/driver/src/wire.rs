//! Values as words on one line. The driver can use no crate for this.

use std::fmt::Write;
use std::str::SplitAsciiWhitespace;

pub trait Wire: Sized {
    fn put(&self, line: &mut String);

    fn take(words: &mut SplitAsciiWhitespace<'_>) -> Option<Self>;

    fn encode(&self) -> String {
        let mut line = String::new();
        self.put(&mut line);
        line
    }

    fn decode(line: &str) -> Option<Self> {
        Self::take(&mut line.split_ascii_whitespace())
    }
}

macro_rules! wire_words {
    ($($name:ty),*) => {$(
        impl Wire for $name {
            fn put(&self, line: &mut String) {
                let _ = write!(line, "{self} ");
            }

            fn take(words: &mut SplitAsciiWhitespace<'_>) -> Option<Self> {
                words.next()?.parse().ok()
            }
        }
    )*};
}
wire_words!(bool, u8, u16, u32, u64, usize, i128);

impl Wire for String {
    fn put(&self, line: &mut String) {
        line.push('"');
        for byte in self.bytes() {
            line.extend([byte >> 4, byte & 15].map(|half| char::from(b'a' + half)));
        }
        line.push(' ');
    }

    fn take(words: &mut SplitAsciiWhitespace<'_>) -> Option<Self> {
        let halves = words.next()?.strip_prefix('"')?.as_bytes().chunks_exact(2);
        let bytes = halves.map(|it| (it[0].wrapping_sub(b'a') << 4) | it[1].wrapping_sub(b'a'));
        Self::from_utf8(bytes.collect()).ok()
    }
}

impl<T: Wire> Wire for Vec<T> {
    fn put(&self, line: &mut String) {
        self.len().put(line);
        for item in self {
            item.put(line);
        }
    }

    fn take(words: &mut SplitAsciiWhitespace<'_>) -> Option<Self> {
        (0..usize::take(words)?).map(|_| T::take(words)).collect()
    }
}

macro_rules! wire_struct {
    ($name:ident { $($field:ident),* }) => {
        impl $crate::Wire for $name {
            fn put(&self, line: &mut String) {
                $(self.$field.put(line);)*
            }

            fn take(words: &mut std::str::SplitAsciiWhitespace<'_>) -> Option<Self> {
                Some(Self { $($field: $crate::Wire::take(words)?),* })
            }
        }
    };
}

/// Each variant is listed with a name for each of its fields.
macro_rules! wire_enum {
    ($name:ident { $($variant:ident { $($field:tt: $value:ident),* }),* }) => {
        impl $crate::Wire for $name {
            fn put(&self, line: &mut String) {
                match self {
                    $(Self::$variant { $($field: $value),* } => {
                        line.push_str(concat!(stringify!($variant), " "));
                        $($value.put(line);)*
                    })*
                }
            }

            fn take(words: &mut std::str::SplitAsciiWhitespace<'_>) -> Option<Self> {
                Some(match words.next()? {
                    $(stringify!($variant) => {
                        Self::$variant { $($field: $crate::Wire::take(words)?),* }
                    })*
                    _ => return None,
                })
            }
        }
    };
}
pub(crate) use {wire_enum, wire_struct};

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Datum, Term};

    #[test]
    fn any_text_stays_one_word_and_comes_back() {
        let leaf = |datum| Term { operation: 1, datum, args: Vec::new() };
        let data = [Datum::Text("é \n\"".into()), Datum::Text(String::new()), Datum::Number(-3)];
        let term = Term { args: data.map(leaf).into(), ..leaf(Datum::None) };
        assert_eq!(term.encode().lines().count(), 1);
        assert_eq!(Term::decode(&term.encode()), Some(term));
        assert_eq!(Term::decode("1 None 2 1 None 0"), None);
    }
}
