//! One type for two iterators, so that a function that returns `impl Iterator` can have twins.

use core::iter::FusedIterator;

#[derive(Debug, Clone)]
pub enum Either<A, B> {
    This(A),
    That(B),
}

/// The methods that iterators commonly override go to the one inside, since a caller could tell
/// the defaults from them.
macro_rules! inside {
    ($either:expr, $it:ident => $call:expr) => {
        match $either {
            Either::This($it) => $call,
            Either::That($it) => $call,
        }
    };
}

impl<A: Iterator, B: Iterator<Item = A::Item>> Iterator for Either<A, B> {
    type Item = A::Item;

    fn next(&mut self) -> Option<A::Item> {
        inside!(self, it => it.next())
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        inside!(self, it => it.size_hint())
    }

    fn nth(&mut self, n: usize) -> Option<A::Item> {
        inside!(self, it => it.nth(n))
    }

    fn count(self) -> usize {
        inside!(self, it => it.count())
    }

    fn last(self) -> Option<A::Item> {
        inside!(self, it => it.last())
    }

    fn fold<T, F: FnMut(T, A::Item) -> T>(self, first: T, step: F) -> T {
        inside!(self, it => it.fold(first, step))
    }
}

impl<A: DoubleEndedIterator, B: DoubleEndedIterator<Item = A::Item>> DoubleEndedIterator
    for Either<A, B>
{
    fn next_back(&mut self) -> Option<A::Item> {
        inside!(self, it => it.next_back())
    }

    fn nth_back(&mut self, n: usize) -> Option<A::Item> {
        inside!(self, it => it.nth_back(n))
    }
}

impl<A: ExactSizeIterator, B: ExactSizeIterator<Item = A::Item>> ExactSizeIterator
    for Either<A, B>
{
}

impl<A: FusedIterator, B: FusedIterator<Item = A::Item>> FusedIterator for Either<A, B> {}
