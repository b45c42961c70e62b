//! The Make One checker, table and cases, against facts worked out here by other means.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use proptest::prelude::*;

const LARGEST: usize = 1_000_000;

/// Compiles one of the problems' programs into this test, and passes on one of its functions.
macro_rules! program {
    ($module:ident, $file:literal, $function:ident($($argument:ident: $type:ty),+) -> $result:ty) => {
        #[allow(dead_code)]
        mod $module {
            include!($file);

            pub fn call($($argument: $type),+) -> $result {
                $function($($argument),+)
            }
        }
    };
}

program!(checker, "../cases/make-one-path/checker.rs", check(n: i64, output: &str) -> Result<(), String>);
program!(table, "../solutions/make-one/accepted/dp.rs", step_table(n: usize) -> Vec<u32>);
program!(else_if, "../solutions/make-one/wrong_answer/else_if.rs", step_table(n: usize) -> Vec<u32>);
program!(shortcut, "../solutions/make-one/wrong_answer/shortcut.rs", step_table(n: usize) -> Vec<u32>);
program!(needle, "../solutions/make-one/wrong_answer/needle.rs", step_table(n: usize) -> Vec<u32>);

static STEPS: LazyLock<Vec<u32>> = LazyLock::new(|| table::call(LARGEST));

/// Every legal path from `n` to 1 in exactly `steps` steps, grown upward from 1 by brute force.
fn paths(n: i64, steps: usize) -> BTreeSet<Vec<i64>> {
    fn grow(path: &mut Vec<i64>, n: i64, left: usize, found: &mut BTreeSet<Vec<i64>>) {
        let top = path[path.len() - 1];
        if left == 0 && top == n {
            found.insert(path.iter().rev().copied().collect());
        } else if left > 0 && top < n && top * 3_i64.pow(left as u32) >= n {
            for above in [top + 1, top * 2, top * 3] {
                path.push(above);
                grow(path, n, left - 1, found);
                path.pop();
            }
        }
    }
    let mut found = BTreeSet::new();
    grow(&mut vec![1], n, steps, &mut found);
    found
}

fn minimal_paths(n: i64) -> BTreeSet<Vec<i64>> {
    (0..)
        .map(|steps| paths(n, steps))
        .find(|found| !found.is_empty())
        .unwrap()
}

fn numbers(path: &[i64]) -> Vec<i64> {
    [&[path.len() as i64 - 1], path].concat()
}

fn check(n: i64, numbers: &[i64]) -> Result<(), String> {
    let words: Vec<_> = numbers.iter().map(i64::to_string).collect();
    checker::call(n, &words.join(" ").replacen(' ', "\n", 1))
}

#[test]
fn the_checker_accepts_every_minimal_path_and_no_longer_one() {
    for n in 1..=400 {
        let minimal = minimal_paths(n);
        let fewest = minimal.first().unwrap().len() - 1;
        for path in &minimal {
            assert_eq!(check(n, &numbers(path)), Ok(()), "{path:?}");
        }
        for path in paths(n, fewest + 1) {
            let reason = format!(
                "a legal path of {} steps, but {fewest} is possible",
                fewest + 1
            );
            assert_eq!(check(n, &numbers(&path)), Err(reason));
        }
    }
    assert_eq!([4, 6, 10].map(|n| minimal_paths(n).len()), [2, 2, 1]);
}

#[test]
fn the_checker_says_exactly_what_is_wrong() {
    for (output, reason) in [
        ("", "missing output: there is no step count"),
        ("3", "missing output: there is no path after the step count"),
        ("2 9 3 1", "the path starts at 9, not at N = 10"),
        ("3 10 5 2 1", "step 2 is illegal: 5 cannot become 2"),
        ("2 10 9 3", "the path ends at 3, not at 1"),
        ("4 10 9 3 1", "the step count is 4, but the path takes 3"),
        ("3 10 9 3 1 1", "extra output after the path reaches 1: `1`"),
        (
            "3.0 10 9 3 1",
            "the step count is `3.0`, which is not a number in plain decimal",
        ),
        (
            "3 10 09 3 1",
            "the result of step 1 is `09`, which is not a number in plain decimal",
        ),
    ] {
        assert_eq!(checker::call(10, output), Err(reason.to_owned()));
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 3000,
        rng_seed: prop::test_runner::RngSeed::Fixed(12852),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn a_corrupted_path_is_accepted_only_if_it_is_still_minimal(
        n in 1_i64..=300,
        choice: prop::sample::Index,
        edits in prop::collection::vec((0..5, any::<prop::sample::Index>(), -3_i64..=3), 1..=3),
        recount: bool,
    ) {
        let right: Vec<_> = minimal_paths(n).iter().map(|path| numbers(path)).collect();
        let mut output = choice.get(&right).clone();
        for (kind, place, amount) in edits {
            let at = place.index(output.len());
            match kind {
                0 => output[at] += amount,
                1 => output.insert(at, output[at] + amount),
                2 if output.len() > 1 => _ = output.remove(at),
                3 => output.swap(at, at.saturating_sub(1)),
                _ => output[at] = output[at] * amount / 2,
            }
        }
        if recount {
            output[0] = output.len() as i64 - 2;
        }
        prop_assert_eq!(check(n, &output).is_ok(), right.contains(&output), "{:?}", output);
    }
}

#[test]
fn the_table_is_right_over_the_whole_domain() {
    assert_eq!(
        STEPS.iter().map(|&steps| u64::from(steps)).sum::<u64>(),
        19_117_550
    );
    assert_eq!(
        [1, 5, 10, 642, 933_119, 999_999, LARGEST].map(|n| STEPS[n]),
        [0, 3, 3, 10, 30, 19, 19]
    );
}

fn wrong_inputs(steps: &[u32]) -> impl Iterator<Item = usize> {
    (1..=LARGEST).filter(|&n| steps[n] != STEPS[n])
}

#[test]
fn the_wrong_tables_are_wrong_where_their_comments_say() {
    for (steps, first, count) in [
        (else_if::call(LARGEST), 642, 11_916),
        (shortcut::call(LARGEST), 23_301, 65),
        (needle::call(LARGEST), 760_833, 1),
    ] {
        assert_eq!(
            (wrong_inputs(&steps).next(), wrong_inputs(&steps).count()),
            (Some(first), count)
        );
    }
}

fn committed_inputs(problem: &str) -> BTreeSet<usize> {
    let files = walkdir::WalkDir::new(format!("{}/cases/{problem}", env!("CARGO_MANIFEST_DIR")));
    let inputs = files
        .into_iter()
        .flatten()
        .filter(|file| file.path().extension() == Some("in".as_ref()));
    inputs
        .map(|file| {
            std::fs::read_to_string(file.path())
                .unwrap()
                .trim()
                .parse()
                .unwrap()
        })
        .collect()
}

/// A table that, at the multiples of `multiple`, tries only some of subtracting, halving and
/// dividing by 3. Greedy, else-if and the shortcuts are all of this kind.
fn careless_table(multiple: usize, tried: [bool; 3]) -> Vec<u32> {
    let mut steps = vec![0; LARGEST + 1];
    for n in 2..=LARGEST {
        let [subtract, halve, third] = if n % multiple == 0 { tried } else { [true; 3] };
        let moves = [
            (subtract, n - 1),
            (halve && n % 2 == 0, n / 2),
            (third && n % 3 == 0, n / 3),
        ];
        let best = moves
            .iter()
            .filter(|(allowed, _)| *allowed)
            .map(|&(_, to)| steps[to])
            .min();
        steps[n] = best.unwrap_or(steps[n - 1]) + 1;
    }
    steps
}

#[test]
fn the_cases_reject_whole_families_of_wrong_solutions() {
    let inputs = committed_inputs("make-one");
    assert_eq!(inputs, committed_inputs("make-one-path"));
    assert!(
        (1..=50)
            .chain([933_119, LARGEST - 1, LARGEST])
            .all(|n| inputs.contains(&n))
    );

    let twos_and_threes =
        (0..20).flat_map(|twos| (0..13).map(move |threes| 3_usize.pow(threes) << twos));
    let multiples: BTreeSet<_> = twos_and_threes
        .filter(|&multiple| multiple <= LARGEST)
        .chain(1..=12)
        .collect();
    let mut rejected = 0;
    for multiple in multiples {
        for tried in [
            [false, true, false],
            [false, false, true],
            [true, true, false],
            [true, false, true],
            [false, true, true],
        ] {
            let steps = careless_table(multiple, tried);
            let is_wrong = wrong_inputs(&steps).next().is_some();
            assert_eq!(
                inputs.iter().any(|&n| steps[n] != STEPS[n]),
                is_wrong,
                "{tried:?} at the multiples of {multiple}"
            );
            rejected += usize::from(is_wrong);
        }
    }
    assert_eq!(rejected, 295);
}
