//! Work that runs in parallel and is consumed in order, so that results do not depend on `-j`.
//!
//! Calls can be nested: a thread that runs out of items in one call helps with another.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::ops::Range;
use std::sync::Mutex;
use std::time::{Duration, Instant};

use crate::support::diagnostic::{Diagnostic, Result};

pub fn cores() -> usize {
    std::thread::available_parallelism().map_or(1, usize::from)
}

pub fn pool(threads: usize) -> Result<rayon::ThreadPool> {
    let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build();
    pool.map_err(|error| {
        Diagnostic::harness_error(format!("cannot start the workers: {error}"))
            .help("ask for fewer with -j")
    })
}

/// How many neighbouring items a thread may take at once.
#[derive(Clone, Copy)]
pub struct Slicing {
    pub longest: usize,
    /// A worker is offered longer slices for as long as it gets through each item this fast.
    pub quick: Duration,
}

struct WorkQueue<R> {
    /// The ranges that nobody is working on, earliest first.
    open: BinaryHeap<Reverse<(usize, usize)>>,
    /// Nothing from here on is wanted.
    end: usize,
    results: Vec<Option<R>>,
}

impl<R> WorkQueue<R> {
    fn claim(&mut self, max_len: usize) -> Option<Range<usize>> {
        let Reverse((start, stop)) = self.open.pop()?;
        let claimed = start..stop.min(start + max_len).min(self.end);
        self.reopen(claimed.end.max(start)..stop);
        (!claimed.is_empty()).then_some(claimed)
    }

    fn reopen(&mut self, range: Range<usize>) {
        if range.start < range.end.min(self.end) {
            self.open.push(Reverse((range.start, range.end)));
        }
    }
}

/// The results for `items`, up to and including the first for which `is_last` holds.
///
/// `work` is offered up to `longest` neighbouring items. It must return a result for the first, and
/// may go on through the rest in order. Items that it leaves are offered again.
pub fn map_slices_until<'a, T: Sync, R: Send>(
    items: &'a [T],
    slicing: Slicing,
    work: impl Fn(&'a [T]) -> Vec<R> + Sync,
    is_last: impl Fn(&R) -> bool + Sync,
) -> Vec<R> {
    let workers = rayon::current_num_threads().min(items.len());
    let queue = Mutex::new(WorkQueue {
        open: BinaryHeap::from([Reverse((0, items.len()))]),
        end: items.len(),
        results: Vec::from_iter(items.iter().map(|_| None)),
    });
    let claim = |max_len| queue.lock().unwrap().claim(max_len);
    let work_until_done = || {
        let mut length = 1;
        while let Some(claimed) = claim(length) {
            let started = Instant::now();
            let results = work(&items[claimed.clone()]);
            let done = results.len();
            // Near the end a long slice would leave the other workers with nothing.
            let fair_share = (items.len() - claimed.end) / (2 * workers);
            length = if started.elapsed() < slicing.quick * done as u32 {
                (done * 2).min(fair_share).clamp(1, slicing.longest)
            } else {
                1
            };

            let mut queue = queue.lock().unwrap();
            for (index, result) in claimed.clone().zip(results) {
                if is_last(&result) {
                    queue.end = queue.end.min(index + 1);
                }
                queue.results[index] = Some(result);
            }
            queue.reopen(claimed.start + done..claimed.end);
        }
    };
    rayon::scope(|scope| {
        for _ in 1..workers {
            scope.spawn(|_| work_until_done());
        }
        work_until_done();
    });
    let WorkQueue { end, results, .. } = queue.into_inner().unwrap();
    let results = results.into_iter().take(end);
    results
        .map(|result| result.expect("every item before the end is worked on"))
        .collect()
}

fn map_until<'a, T: Sync, R: Send>(
    items: &'a [T],
    work: impl Fn(&'a T) -> R + Sync,
    is_last: impl Fn(&R) -> bool + Sync,
) -> Vec<R> {
    let singly = Slicing {
        longest: 1,
        quick: Duration::ZERO,
    };
    map_slices_until(items, singly, |slice| vec![work(&slice[0])], is_last)
}

pub fn map<'a, T: Sync, R: Send>(items: &'a [T], work: impl Fn(&'a T) -> R + Sync) -> Vec<R> {
    map_until(items, work, |_| false)
}

/// All the results, or the error of the earliest item that has one.
pub fn try_map<'a, T: Sync, R: Send>(
    items: &'a [T],
    work: impl Fn(&'a T) -> Result<R> + Sync,
) -> Result<Vec<R>> {
    map_until(items, work, Result::is_err).into_iter().collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn slices_that_are_done_in_part_lose_and_repeat_nothing() {
        let pool = rayon::ThreadPoolBuilder::new()
            .num_threads(3)
            .build()
            .unwrap();
        let items: Vec<usize> = (0..5000).collect();
        let seen = Mutex::new(Vec::new());
        let longest = Mutex::new(0);
        let slicing = Slicing {
            longest: 100,
            quick: Duration::from_secs(1),
        };
        let some_of = |slice: &[usize]| {
            let done = slice[..slice.len().min(1 + slice[0] % 7)].to_vec();
            seen.lock().unwrap().extend(done.clone());
            let mut longest = longest.lock().unwrap();
            *longest = done.len().max(*longest);
            done
        };
        assert_eq!(
            pool.install(|| map_slices_until(&items, slicing, some_of, |_| false)),
            items
        );
        assert_eq!(seen.into_inner().unwrap().len(), items.len());
        assert!(longest.into_inner().unwrap() > 1);
    }

    #[test]
    fn the_earliest_stop_wins_even_when_it_finishes_last() {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(4).build();
        let items: Vec<u32> = (0..100).collect();
        let slow_at_three = |&item: &u32| {
            if item == 3 {
                std::thread::sleep(Duration::from_millis(50));
            }
            item
        };
        let results = pool
            .unwrap()
            .install(|| map_until(&items, slow_at_three, |&item| item == 3 || item == 7));
        assert_eq!(results, [0, 1, 2, 3]);
    }
}
