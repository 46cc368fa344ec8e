//! Primitive values of any type, and what each operator makes of two of them.

use core::cmp::Ordering;

use crate::layout::{self, Closest, OPERATORS};

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Number {
    Integer(i128),
    Character(char),
    Float(f64),
    Single(f32),
}

macro_rules! float_result {
    ($operator:expr, $left:expr, $right:expr) => {
        match $operator {
            0 => Some($left + $right),
            1 => Some($left - $right),
            2 => Some($left * $right),
            3 => Some($left / $right),
            4 => Some($left % $right),
            _ => None,
        }
        .map(|result| result.to_bits().into())
    };
}

impl Number {
    /// # Safety
    /// `at` points to a live value of the type that `core::any::type_name` calls `name`.
    pub(crate) unsafe fn read(name: &str, at: *const u8) -> Option<Self> {
        // SAFETY: only primitives have names without a path, and a reference starts with its address.
        unsafe {
            Some(Self::Integer(match name {
                "usize" => *at.cast::<usize>() as i128,
                "u8" | "bool" => (*at).into(),
                "u16" => (*at.cast::<u16>()).into(),
                "u32" => (*at.cast::<u32>()).into(),
                "u64" => (*at.cast::<u64>()).into(),
                "u128" => (*at.cast::<u128>()).try_into().ok()?,
                "isize" => *at.cast::<isize>() as i128,
                "i8" => (*at.cast::<i8>()).into(),
                "i16" => (*at.cast::<i16>()).into(),
                "i32" => (*at.cast::<i32>()).into(),
                "i64" => (*at.cast::<i64>()).into(),
                "i128" => *at.cast::<i128>(),
                "char" => return Some(Self::Character(*at.cast())),
                "f32" => return Some(Self::Single(*at.cast())),
                "f64" => return Some(Self::Float(*at.cast())),
                _ => {
                    let referent = name.strip_prefix('&').filter(|rest| rest.len() <= 6)?;
                    return Self::read(referent, *at.cast::<*const u8>());
                }
            }))
        }
    }

    /// The mark for how `self` stands to `right`, and how near they are.
    pub(crate) fn compare(self, right: Self) -> Option<(u16, Closest)> {
        let whole = |kind, left: i128, right: i128| {
            (Some(left.cmp(&right)), left.abs_diff(right) as f64, kind, left, right)
        };
        let (order, distance, kind, left, right) = match (self, right) {
            (Self::Integer(left), Self::Integer(right)) => whole(layout::INTEGER, left, right),
            (Self::Character(left), Self::Character(right)) => {
                whole(layout::CHARACTER, left as i128, right as i128)
            }
            (Self::Float(left), Self::Float(right)) => {
                let bits = (left.to_bits().into(), right.to_bits().into());
                (left.partial_cmp(&right), left - right, layout::FLOAT, bits.0, bits.1)
            }
            (Self::Single(left), Self::Single(right)) => {
                let bits = (left.to_bits().into(), right.to_bits().into());
                (left.partial_cmp(&right), (left - right).into(), layout::SINGLE, bits.0, bits.1)
            }
            _ => return None,
        };
        let mark = match order {
            Some(Ordering::Less) => layout::LESS,
            Some(Ordering::Equal) => layout::EQUAL,
            Some(Ordering::Greater) => layout::GREATER,
            None => layout::UNORDERED,
        };
        let distance = if distance.is_nan() { f64::INFINITY } else { distance.max(-distance) };
        Some((mark, Closest { distance, kind, left, right }))
    }

    /// A bit for each operator whose result differs from `operator`'s. Bits in `known` are skipped.
    pub(crate) fn differing(self, operator: usize, right: Self, known: u16) -> Option<u16> {
        let original = self.result(operator, right)?;
        let open =
            (0..OPERATORS.len()).filter(|&other| other != operator && known & (1 << other) == 0);
        let differing = open.filter(|&other| self.result(other, right) != Some(original));
        Some(differing.fold(0, |marks, other| marks | (1 << other)))
    }

    /// The exact result, or a float's bits. `None` where the operator panics or does not apply.
    fn result(self, operator: usize, right: Self) -> Option<i128> {
        match (self, right) {
            (Self::Float(left), Self::Float(right)) => float_result!(operator, left, right),
            (Self::Single(left), Self::Single(right)) => float_result!(operator, left, right),
            (Self::Integer(left), Self::Integer(right)) => match operator {
                0 => left.checked_add(right),
                1 => left.checked_sub(right),
                2 => left.checked_mul(right),
                3 => left.checked_div(right),
                4 => left.checked_rem(right),
                5 => Some(left & right),
                6 => Some(left | right),
                7 => Some(left ^ right),
                8 => left.checked_mul(2i128.checked_pow(right.try_into().ok()?)?),
                _ => left.checked_shr(right.try_into().ok()?),
            },
            _ => None,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::Number::{Float, Integer};
    use super::*;

    fn read<T>(value: T) -> Option<Number> {
        // SAFETY: the name is that of the value.
        unsafe { Number::read(core::any::type_name::<T>(), (&raw const value).cast()) }
    }

    fn agree(left: Number, operator: &str, other: &str, right: Number) -> bool {
        let index = |sign| OPERATORS.iter().position(|&known| known == sign).unwrap();
        left.differing(index(operator), right, 0).unwrap() & (1 << index(other)) == 0
    }

    #[test]
    fn reads_primitives_through_references_and_nothing_else() {
        assert_eq!(read(-3i8), Some(Integer(-3)));
        assert_eq!(read(&&u64::MAX), Some(Integer(u64::MAX.into())));
        assert_eq!(read(1.5f64), Some(Float(1.5)));
        assert_eq!(read("u8"), None);
        assert_eq!(read(Some(1u8)), None);
        assert_eq!(read(u128::MAX), None);
    }

    #[test]
    fn operators_agree_only_where_their_results_are_equal() {
        assert!(agree(Integer(2), "+", "*", Integer(2)));
        assert!(!agree(Integer(2), "+", "-", Integer(2)));
        assert!(agree(Integer(4), "|", "^", Integer(1)));
        assert!(agree(Integer(5), "<<", ">>", Integer(0)));
        assert!(!agree(Integer(0), "*", "/", Integer(0)), "dividing by zero panics");
        assert!(!agree(Float(-0.0), "+", "-", Float(0.0)), "0.0 is not -0.0");
    }

    #[test]
    fn a_comparison_gives_its_order_and_distance() {
        let (mark, closest) = Integer(6).compare(Integer(2)).unwrap();
        assert_eq!((mark, closest.distance), (layout::GREATER, 4.0));
        assert_eq!(Float(f64::NAN).compare(Float(1.0)).unwrap().0, layout::UNORDERED);
    }
}
