//! Threads on which any text within the limits can be parsed and walked.

use std::thread::{self, ScopedJoinHandle};

use rayon::prelude::*;
use rayon::{ThreadBuilder, ThreadPoolBuilder};

/// Address space only: a page costs memory once it is touched.
const STACK_BYTES: usize = 256 << 20;
/// Keeps the stacks within a modest limit on address space.
const MAX_THREADS: usize = 8;

/// Maps `items` in order, on threads with big stacks.
///
/// proc-macro2 keeps every text that a thread has parsed, so that table is freed after each item.
/// No tree or token outlives the call of `f` that made it.
pub fn in_parallel<T: Sync, R: Send>(items: &[T], f: impl Fn(&T) -> R + Sync) -> Vec<R> {
    if items.is_empty() {
        return Vec::new();
    }
    let work = |item| {
        let result = f(item);
        proc_macro2::extra::invalidate_current_thread_spans();
        result
    };
    let cores = thread::available_parallelism().map_or(1, usize::from);
    // A pool for each call gives back the memory of its stacks.
    let in_pool = || {
        ThreadPoolBuilder::new()
            .num_threads(cores.min(MAX_THREADS).min(items.len()))
            .stack_size(STACK_BYTES)
            .build_scoped(ThreadBuilder::run, |pool| {
                // Files differ too much in size to be dealt out in batches.
                pool.install(|| items.par_iter().with_max_len(1).map(work).collect())
            })
            .expect("the system can start threads to parse on")
    };
    // A rayon thread takes other items while it waits, which would free the table of a caller that
    // is itself within `f`. So a plain thread does the waiting.
    thread::scope(|scope| join(scope.spawn(in_pool)))
}

/// Runs one piece of work that parses, on a thread with a big stack.
pub fn on_big_stack<R: Send>(work: impl FnOnce() -> R + Send) -> R {
    thread::scope(|scope| {
        let thread = thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, work);
        join(thread.expect("the system can start a thread to parse on"))
    })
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
    fn each_item_has_a_big_stack() {
        let use_stack = |&byte: &u8| std::hint::black_box(&[byte; 16 << 20])[0];
        assert_eq!(in_parallel(&[1, 2, 3], use_stack), [1, 2, 3]);
    }

    #[test]
    #[should_panic(expected = "the worker's own words")]
    fn a_panic_reaches_the_caller() {
        in_parallel(&[()], |()| panic!("the worker's own words"));
    }
}
