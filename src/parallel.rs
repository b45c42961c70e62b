//! Work that runs in parallel and is consumed in order, so that results do not depend on `-j`.
//!
//! Calls nest: a worker with nothing left to take at one level helps at another.

use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use crate::diagnostic::Result;

/// The results of `work` up to and including the first for which `is_last` holds.
pub fn map_until<'a, T: Sync, R: Send>(
    items: &'a [T],
    work: impl Fn(&'a T) -> R + Sync,
    is_last: impl Fn(&R) -> bool + Sync,
) -> Vec<R> {
    let next = AtomicUsize::new(0);
    let end = AtomicUsize::new(items.len());
    let results = Mutex::new(Vec::new());
    let take_turns = || {
        loop {
            let index = next.fetch_add(1, Relaxed);
            if index >= end.load(Relaxed) {
                break;
            }
            let result = work(&items[index]);
            if is_last(&result) {
                end.fetch_min(index + 1, Relaxed);
            }
            let mut results = results.lock().unwrap();
            if results.len() <= index {
                results.resize_with(index + 1, || None);
            }
            results[index] = Some(result);
        }
    };
    rayon::scope(|scope| {
        for _ in 1..rayon::current_num_threads().min(items.len()) {
            scope.spawn(|_| take_turns());
        }
        take_turns();
    });
    let results = results.into_inner().unwrap().into_iter();
    results.take(end.into_inner()).flatten().collect()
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
    use std::time::Duration;

    use super::*;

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
