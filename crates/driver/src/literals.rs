//! Makes and varies literals, from a project's dictionary.

use crate::random::Random;
use crate::{Datum, Dictionary, Kind};

const MOST_LENGTH: usize = 1100;
const CHARACTERS: [char; 24] = [
    'a', 'b', 'c', 'z', 'A', 'B', 'Z', '0', '1', '2', '9', ' ', '-', '_', '.', '\n', '\0', '\x7f',
    'é', 'É', 'ß', '€', '😀', '\u{80}',
];
/// Where Greek, Cyrillic and Chinese characters start.
const ALPHABETS: [u32; 3] = [0x3b1, 0x430, 0x4e00];
const FLOATS: [f64; 12] =
    [0.0, 1.0, -1.0, 0.5, 2.0, 0.1, 1e-9, 1e21, -0.0, f64::NAN, f64::INFINITY, f64::NEG_INFINITY];

pub(crate) struct Literals<'a> {
    pub(crate) dictionary: &'a Dictionary,
    pub(crate) random: &'a mut Random,
}

impl Literals<'_> {
    pub(crate) fn make(&mut self, kind: Kind) -> Datum {
        match kind {
            Kind::Integer(least, most) => Datum::Number(self.number(least, most)),
            Kind::Character => Datum::Character(self.character().into()),
            Kind::Float => Datum::Float(self.float().to_bits()),
            Kind::Text => Datum::Text(self.text()),
            Kind::Bytes if self.random.one_in(2) => Datum::Bytes(self.text().into()),
            Kind::Bytes => Datum::Bytes((0..self.length()).map(|_| self.byte()).collect()),
            _ => Datum::None,
        }
    }

    pub(crate) fn vary(&mut self, datum: &mut Datum, kind: Kind) {
        match (&mut *datum, kind) {
            _ if self.random.one_in(6) => *datum = self.make(kind),
            (Datum::Number(number), Kind::Integer(least, most)) => {
                *number = self.near(*number, least, most).clamp(least, most);
            }
            (Datum::Float(bits), _) => {
                let value = f64::from_bits(*bits);
                let other = self.float();
                let next = f64::from_bits(bits.wrapping_add(1));
                let varied =
                    [value + other, value * other, value * 10.0, value / 10.0, -value, next];
                *bits = varied[self.random.below(varied.len())].to_bits();
            }
            (Datum::Text(text), _) => {
                if self.random.one_in(5) && self.vary_digits(text) {
                    return;
                }
                if self.random.one_in(16) {
                    return text.push_str(&self.distinct());
                }
                let mut characters = Vec::from_iter(text.chars());
                self.edit(&mut characters, Self::character, |word| word.chars().collect());
                *text = String::from_iter(characters);
            }
            (Datum::Bytes(bytes), _) => self.edit(bytes, Self::byte, Vec::from),
            _ => *datum = self.make(kind),
        }
    }

    /// Changes a literal so that a comparison of `from` with `to` may come out even.
    pub(crate) fn steer(&mut self, datum: &mut Datum, kind: Kind, from: i128, to: i128) {
        let gap = to.saturating_sub(from);
        let character = |code| u32::try_from(code).ok().and_then(char::from_u32);
        match (datum, kind) {
            (Datum::Number(number), Kind::Integer(least, most)) => {
                *number = number.saturating_add(gap).clamp(least, most);
            }
            (Datum::Character(code), _) => *code = character(to).map_or(*code, u32::from),
            (Datum::Text(text), _) => match (character(from), character(to)) {
                (Some(from), Some(to)) if text.contains(from) => {
                    *text = text.replacen(from, to.encode_utf8(&mut [0; 4]), 1);
                }
                _ if text.contains(&from.to_string()) && !self.random.one_in(4) => {
                    *text = text.replacen(&from.to_string(), &to.to_string(), 1);
                }
                _ => {
                    let mut characters = Vec::from_iter(text.chars());
                    self.resize(&mut characters, gap, 'a');
                    *text = String::from_iter(characters);
                }
            },
            (Datum::Bytes(bytes), _) => {
                match bytes.iter_mut().find(|it| i128::from(**it) == from) {
                    Some(byte) if self.random.one_in(2) => *byte = to as u8,
                    _ => self.resize(bytes, gap, b'a'),
                }
            }
            _ => {}
        }
    }

    fn resize<T: Copy>(&mut self, items: &mut Vec<T>, gap: i128, filler: T) {
        let at = self.random.below(items.len());
        let many = gap.unsigned_abs();
        if gap < 0 {
            items.drain(at..items.len().min(at.saturating_add(many as usize)));
        } else if many + items.len() as u128 <= MOST_LENGTH as u128 {
            let item = items.get(at).copied().unwrap_or(filler);
            items.splice(at..at, vec![item; many as usize]);
        }
    }

    fn constant(&mut self) -> i128 {
        let constant = self.random.pick(&self.dictionary.numbers).copied().unwrap_or(10);
        constant.saturating_add([0, 0, 1, -1][self.random.below(4)])
    }

    /// Short as a rule, and otherwise as long as a constant says.
    pub(crate) fn length(&mut self) -> usize {
        match self.random.below(12) {
            0 => self.constant().unsigned_abs().min(MOST_LENGTH as u128) as usize,
            1 => self.random.below(40),
            _ => self.random.below(6),
        }
    }

    fn number(&mut self, least: i128, most: i128) -> i128 {
        let random = &mut *self.random;
        let size = match random.below(20) {
            0..=8 => random.below(5) as i128,
            9..=11 => random.below(20) as i128,
            12 => random.below(300) as i128,
            13 => return [least, most, most - 1, least + 1, most / 2 + 1][random.below(5)],
            14 => (1 << random.below(most.max(1).ilog2() as usize + 1)) - random.below(2) as i128,
            15 => 10_i128.pow(random.below(most.max(1).ilog10() as usize + 1) as u32),
            16 => (random.next() >> random.below(64)).into(),
            _ => self.constant(),
        };
        let number = if least < 0 && self.random.one_in(4) { size.saturating_neg() } else { size };
        if (least..=most).contains(&number) { number } else { number.rem_euclid(most).max(least) }
    }

    fn near(&mut self, number: i128, least: i128, most: i128) -> i128 {
        match self.random.below(12) {
            0..=2 => number.saturating_add(1),
            3..=4 => number.saturating_sub(1),
            5 => number.saturating_mul(2),
            6 => number / 2,
            7 => number.saturating_mul(self.constant()),
            8 => number.saturating_add(self.constant()),
            _ if most == 1 => 1 - number,
            _ => self.number(least, most),
        }
    }

    fn float(&mut self) -> f64 {
        let known = self.random.pick(&self.dictionary.floats).map(|&bits| f64::from_bits(bits));
        match (self.random.below(8), known) {
            (0..=1, Some(known)) => known,
            (2, _) => f64::from_bits(self.random.next()),
            (3, _) => self.number(i64::MIN.into(), i64::MAX.into()) as f64,
            (4, _) => self.random.below(2000) as f64 / 100.0,
            _ => FLOATS[self.random.below(FLOATS.len())],
        }
    }

    fn character(&mut self) -> char {
        let word = self.random.pick(&self.dictionary.words).and_then(|it| it.chars().next());
        let shifted = |it: char, by| char::from_u32((it as u32).wrapping_add_signed(by));
        let chosen = match self.random.below(12) {
            0..=2 => word,
            3 => word.and_then(|it| shifted(it, [1, -1][self.random.below(2)])),
            4 => char::from_u32(self.random.below(128) as u32),
            5 => Some(CHARACTERS[self.random.below(3)]),
            6 => char::from_u32(self.constant() as u32),
            7 => char::from_u32(ALPHABETS[self.random.below(3)] + self.random.below(24) as u32),
            _ => None,
        };
        chosen.unwrap_or_else(|| CHARACTERS[self.random.below(CHARACTERS.len())])
    }

    fn byte(&mut self) -> u8 {
        if self.random.one_in(2) { self.character() as u8 } else { self.number(0, 255) as u8 }
    }

    fn word(&mut self) -> String {
        let words =
            if self.random.one_in(4) { &self.dictionary.seeds } else { &self.dictionary.words };
        self.random.pick(words).cloned().unwrap_or_else(|| self.character().into())
    }

    fn text(&mut self) -> String {
        match (self.random.below(8), self.random.pick(&self.dictionary.seeds)) {
            (0..=3, Some(seed)) => seed.clone(),
            (4..=5, _) => self.word(),
            (6, _) if self.random.one_in(2) => self.distinct(),
            _ => (0..self.length()).map(|_| self.character()).collect(),
        }
    }

    /// Characters that follow each other in Unicode, as keys that all differ.
    fn distinct(&mut self) -> String {
        let first = if self.random.one_in(2) {
            self.character() as u32
        } else {
            ALPHABETS[self.random.below(3)]
        };
        let length = self.random.below(25);
        let stride = [1, 1, 1, 8, 32][self.random.below(5)];
        (first..).step_by(stride).take(length).filter_map(char::from_u32).collect()
    }

    /// Changes a number that is spelled in the text. False if there is none.
    fn vary_digits(&mut self, text: &mut String) -> bool {
        let digits = Vec::from_iter(text.match_indices(|it: char| it.is_ascii_digit()));
        let Some(&(at, _)) = self.random.pick(&digits) else { return false };
        let start = text[..at].trim_end_matches(|it: char| it.is_ascii_digit()).len();
        let end = text.len() - text[at..].trim_start_matches(|it: char| it.is_ascii_digit()).len();
        let number = match self.random.below(16) {
            // Just past the end of an integer type.
            at @ 0..6 => (1 << [8, 16, 31, 32, 63, 64][at]) - self.random.below(2) as i128,
            _ => self.near(text[start..end].parse().unwrap_or(0), 0, u64::MAX.into()),
        };
        text.replace_range(start..end, &number.max(0).to_string());
        true
    }

    fn edit<T: Copy>(
        &mut self,
        items: &mut Vec<T>,
        one: fn(&mut Self) -> T,
        many: fn(String) -> Vec<T>,
    ) {
        let at = self.random.below(items.len() + 1);
        let end =
            items.len().min(at + if self.random.one_in(2) { 1 } else { self.random.below(9) });
        match self.random.below(12) {
            0..=1 => _ = items.drain(at..end),
            2..=3 => items.insert(at, one(self)),
            4 => _ = items.splice(at..end, [one(self)]),
            5 => items.push(one(self)),
            6 => _ = items.splice(at..at, many(self.word())),
            7 => items.extend(many(self.word())),
            8 => {
                let other = many(self.text());
                items.splice(at.., other[self.random.below(other.len())..].iter().copied());
            }
            9 if at + 1 < items.len() => {
                let other =
                    if self.random.one_in(2) { at + 1 } else { self.random.below(items.len()) };
                items.swap(at, other);
            }
            10 => items.truncate(at),
            _ => {
                let times = self.length().clamp(2, MOST_LENGTH / (end - at).max(1));
                items.splice(at..end, items[at..end].repeat(times));
            }
        }
        items.truncate(MOST_LENGTH);
    }
}
