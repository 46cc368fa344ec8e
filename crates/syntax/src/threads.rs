//! Threads on which any text within the limits can be parsed and walked.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread::{self, Scope, ScopedJoinHandle};

/// Address space only: a page costs memory once it is touched.
const STACK_BYTES: usize = 256 << 20;
/// Keeps the stacks within a modest limit on address space.
const MAX_THREADS: usize = 8;

/// Maps `items` in order, on threads with big stacks.
///
/// proc-macro2 keeps every text that a thread has parsed, so that table is freed after each item.
/// No tree or token outlives the call of `f` that made it.
pub fn in_parallel<T: Sync, R: Send>(items: &[T], f: impl Fn(&T) -> R + Sync) -> Vec<R> {
    let next = AtomicUsize::new(0);
    let work = || {
        let mut results = Vec::new();
        loop {
            let index = next.fetch_add(1, Ordering::Relaxed);
            let Some(item) = items.get(index) else {
                return results;
            };
            results.push((index, f(item)));
            proc_macro2::extra::invalidate_current_thread_spans();
        }
    };
    let cores = thread::available_parallelism().map_or(1, usize::from);
    let mut results: Vec<_> = thread::scope(|scope| {
        let count = cores.min(MAX_THREADS).min(items.len());
        let workers: Vec<_> = (0..count).map(|_| spawn(scope, work)).collect();
        workers.into_iter().flat_map(join).collect()
    });
    results.sort_unstable_by_key(|&(index, _)| index);
    results.into_iter().map(|(_, result)| result).collect()
}

/// Runs one piece of work that parses, on a thread with a big stack.
pub fn on_big_stack<R: Send>(work: impl FnOnce() -> R + Send) -> R {
    thread::scope(|scope| join(spawn(scope, work)))
}

fn spawn<'scope, R: Send + 'scope>(
    scope: &'scope Scope<'scope, '_>,
    work: impl FnOnce() -> R + Send + 'scope,
) -> ScopedJoinHandle<'scope, R> {
    let builder = thread::Builder::new().stack_size(STACK_BYTES);
    (builder.spawn_scoped(scope, work)).expect("the system can start a thread to parse on")
}

fn join<R>(thread: ScopedJoinHandle<'_, R>) -> R {
    (thread.join()).unwrap_or_else(|panic| std::panic::resume_unwind(panic))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn results_keep_the_order_of_the_items() {
        let items: Vec<u32> = (0..500).collect();
        let doubled: Vec<u32> = (0..1000).step_by(2).collect();
        assert_eq!(in_parallel(&items, |item| item * 2), doubled);
        assert_eq!(in_parallel(&items[..0], |item| item * 2), [0; 0]);
    }

    #[test]
    #[should_panic(expected = "the worker's own words")]
    fn a_panic_reaches_the_caller() {
        in_parallel(&[()], |()| panic!("the worker's own words"));
    }
}
