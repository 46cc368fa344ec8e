//! Primitive values of any type, and what each operator makes of two of them.

use core::cmp::Ordering;

use crate::layout::{self, Closest, OPERATORS};

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Number {
    Integer(i128, Width),
    Character(char),
    Float(f64),
    Single(f32),
}

/// The size and sign of an integer type.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct Width {
    bits: u32,
    is_signed: bool,
}

impl Width {
    /// `value` with the bits that the type has no room for cut off.
    fn wrap(self, value: i128) -> i128 {
        let spare = i128::BITS - self.bits;
        let raised = value << spare;
        if self.is_signed { raised >> spare } else { (raised as u128 >> spare) as i128 }
    }

    /// `None` where the operator overflows the type or divides by zero, or an `i128` cannot tell.
    fn result(self, left: i128, operator: usize, right: i128) -> Option<i128> {
        let held =
            |value| (self.wrap(value) == value && (self.is_signed || value >= 0)).then_some(value);
        let shift = || u32::try_from(right).ok().filter(|&shift| shift < self.bits);
        held(match operator {
            0 => left.checked_add(right)?,
            1 => left.checked_sub(right)?,
            2 => left.checked_mul(right)?,
            3 => left.checked_div(right)?,
            // `MIN % -1` overflows as `MIN / -1` does.
            4 => held(left.checked_div(right)?).and(left.checked_rem(right))?,
            5 => left & right,
            6 => left | right,
            7 => left ^ right,
            8 => self.wrap(left << shift()?),
            _ => left >> shift()?,
        })
    }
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
        macro_rules! integer {
            ($type:ty) => {
                Self::Integer(
                    i128::try_from(*at.cast::<$type>()).ok()?,
                    Width { bits: <$type>::BITS, is_signed: <$type>::MIN != 0 },
                )
            };
        }
        // SAFETY: only primitives have names without a path, and a reference starts with its address.
        unsafe {
            Some(match name {
                "usize" => integer!(usize),
                "u8" | "bool" => integer!(u8),
                "u16" => integer!(u16),
                "u32" => integer!(u32),
                "u64" => integer!(u64),
                "u128" => integer!(u128),
                "isize" => integer!(isize),
                "i8" => integer!(i8),
                "i16" => integer!(i16),
                "i32" => integer!(i32),
                "i64" => integer!(i64),
                "i128" => integer!(i128),
                "char" => Self::Character(*at.cast()),
                "f32" => Self::Single(*at.cast()),
                "f64" => Self::Float(*at.cast()),
                _ => {
                    let referent = name.strip_prefix('&').filter(|rest| rest.len() <= 6)?;
                    return Self::read(referent, *at.cast::<*const u8>());
                }
            })
        }
    }

    /// The mark for how `self` stands to `right`, and how near they are.
    pub(crate) fn compare(self, right: Self) -> Option<(u16, Closest)> {
        let whole = |kind, left: i128, right: i128| {
            (Some(left.cmp(&right)), left.abs_diff(right) as f64, kind, left, right)
        };
        let (order, distance, kind, left, right) = match (self, right) {
            (Self::Integer(left, _), Self::Integer(right, _)) => {
                whole(layout::INTEGER, left, right)
            }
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
    ///
    /// `None` if `operator` overflows: each operator panics in its own words, or wraps.
    pub(crate) fn differing(self, operator: usize, right: Self, known: u16) -> Option<u16> {
        let original = self.result(operator, right)?;
        let open =
            (0..OPERATORS.len()).filter(|&other| other != operator && known & (1 << other) == 0);
        let differing = open.filter(|&other| self.result(other, right) != Some(original));
        Some(differing.fold(0, |marks, other| marks | (1 << other)))
    }

    /// The result, or a float's bits. `None` where the operator panics or does not apply.
    fn result(self, operator: usize, right: Self) -> Option<i128> {
        match (self, right) {
            (Self::Float(left), Self::Float(right)) => float_result!(operator, left, right),
            (Self::Single(left), Self::Single(right)) => float_result!(operator, left, right),
            (Self::Integer(left, width), Self::Integer(right, _)) => {
                width.result(left, operator, right)
            }
            _ => None,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::Number::Float;
    use super::*;

    fn read<T>(value: T) -> Option<Number> {
        // SAFETY: the name is that of the value.
        unsafe { Number::read(core::any::type_name::<T>(), (&raw const value).cast()) }
    }

    fn number<T>(value: T) -> Number {
        read(value).unwrap()
    }

    fn agree(left: Number, operator: &str, other: &str, right: Number) -> bool {
        let index = |sign| OPERATORS.iter().position(|&known| known == sign).unwrap();
        left.differing(index(operator), right, 0).unwrap() & (1 << index(other)) == 0
    }

    #[test]
    fn reads_primitives_through_references_and_nothing_else() {
        assert_eq!(read(-3i8), Some(Number::Integer(-3, Width { bits: 8, is_signed: true })));
        assert_eq!(read(&&u64::MAX), read(u64::MAX));
        assert_eq!(read(1.5f64), Some(Float(1.5)));
        assert_eq!(read("u8"), None);
        assert_eq!(read(Some(1u8)), None);
        assert_eq!(read(u128::MAX), None);
    }

    #[test]
    fn operators_agree_only_where_their_results_are_equal() {
        assert!(agree(number(2), "+", "*", number(2)));
        assert!(!agree(number(2), "+", "-", number(2)));
        assert!(agree(number(4), "|", "^", number(1)));
        assert!(agree(number(5), "<<", ">>", number(0)));
        assert!(!agree(number(0), "*", "/", number(0)), "dividing by zero panics");
        assert!(!agree(Float(-0.0), "+", "-", Float(0.0)), "0.0 is not -0.0");
    }

    #[test]
    fn operators_work_in_the_operands_own_type() {
        assert_eq!(number(0u32).differing(8, number(32u32), 0), None, "both shifts panic");
        assert_eq!(number(i8::MIN).differing(2, number(-1i8), 0), None, "`*` and `/` overflow");
        assert_eq!(number(0u8).differing(1, number(1u8), 0), None);
        assert_eq!(number(0u128).differing(1, number(1u128), 0), None);
        assert_eq!(number(i8::MIN).result(4, number(-1i8)), None);
        assert_eq!(number(1u8).result(9, number(-1i8)), None);
        assert_eq!(number(3i8).result(8, number(7u8)), Some(-128));
        assert_eq!(number(3u8).result(8, number(7u8)), Some(128));
        assert!(agree(number(0u32), "<<", ">>", number(31u32)));
        assert!(agree(number(16u8), "<<", ">>", number(5u8)), "both lose the only bit");
    }

    #[test]
    fn a_comparison_gives_its_order_and_distance() {
        let (mark, closest) = number(6).compare(number(2)).unwrap();
        assert_eq!((mark, closest.distance), (layout::GREATER, 4.0));
        assert_eq!(Float(f64::NAN).compare(Float(1.0)).unwrap().0, layout::UNORDERED);
    }
}
