//! Enumerating, counting, generating and shrinking.

use super::*;
use crate::support::digest::Key;

#[test]
fn enumeration_gives_the_known_counts_in_order() {
    for (text, rules, count) in [
        (PERMUTATION, "N <= 5", 1 + 2 + 6 + 24 + 120),
        // Cayley's 16 trees, with their edges in any order and either way round.
        (TREE, "N = 4; C = 0", 16 * 6 * 8),
        // The 38 connected graphs on four vertices have 3 to 6 edges.
        (
            GRAPH,
            "N = 4; W = 1; U < V",
            16 * 6 + 15 * 24 + 6 * 120 + 720,
        ),
        (GRID, "H*W <= 4", 2 + 2 * 4 + 2 * 8 + 3 * 16),
        (TESTS, "|A| <= 1; sum of N <= 3", 3 + 2 * 9 + 4 * 27),
        ("A[3]\n1 <= A <= 5\nA is sorted", "", 35),
        ("X\nX is a float with 1 decimals\n-0.25 < X <= 0.3", "", 6),
    ] {
        let description = parse(text).narrowed(rules).unwrap();
        let all = enumerate(&description);
        assert_eq!(
            (all.len(), description.count_inputs(u64::MAX)),
            (count, InputCount::Exactly(count as u64)),
            "{text}"
        );
        assert!(all.windows(2).all(|pair| pair[0].is_smaller_than(&pair[1])));
        let mut small = SmallInputs::default();
        let mut again: Vec<_> = std::iter::from_fn(|| small.step(&description))
            .flatten()
            .map(|input| input.text)
            .collect();
        let mut all: Vec<_> = all.into_iter().map(|input| input.text).collect();
        again.sort();
        all.sort();
        assert_eq!(again, all);
    }
}

#[test]
fn a_large_domain_gets_its_size() {
    let size = |text| parse(text).count_inputs(100_000_000).to_string();
    assert_eq!(size(NUMBER), "1,000,000");
    assert_eq!(size("A B\n1 <= A, B <= 10^9"), "1,000,000,000,000,000,000");
    assert_eq!(
        size("N\nA[N]\n1 <= N <= 1000\n0 <= A <= 9"),
        "about 10^1,000"
    );
    assert_eq!(size(PERMUTATION), "about 10^48");
    assert_eq!(size("A B\n1 <= A, B <= 20000; A != B"), "about 400,000,000");
    assert_eq!(size("A[99]\n0 <= A <= 9; A != 5"), "up to about 10^99");
    assert_eq!(
        size("A B\n1 <= A, B <= 10^9; A + B = 100"),
        "an unknown number of"
    );
}

#[test]
fn boundaries_reach_the_bounds() {
    for description in ALL.map(parse) {
        for words in description.boundaries() {
            assert_eq!(
                description.objection(generate(&description, words, 0).as_bytes()),
                None
            );
        }
    }
    let start = |text, rules, words| {
        let input = generate(&parse(text).narrowed(rules).unwrap(), words, 1);
        input.lines().take(2).collect::<Vec<_>>().join("/")
    };
    assert_eq!(start(NUMBER, "", "largest"), "1000000");
    assert_eq!(start(NUMBER, "N % 7 = 0", "largest"), "999999");
    let parts = "A B\n1 <= A, B <= 10^9; A + B = 100";
    assert_eq!(start(parts, "", "largest"), "99 1");
    assert_eq!(start(parts, "", "smallest"), "1 99");
    assert_eq!(start(TESTS, "", "largest"), "20/3");
    assert_eq!(start(TESTS, "", "lopsided"), "1/50");
    assert_eq!(start(TESTS, "", "balanced"), "7/8");
    assert!(start(GRID, "", "balanced").starts_with("14 14/"));
    let knapsack = "N W\nN lines: A\n1 <= N <= 9; 1 <= A <= W <= 10^9";
    let largest = start(knapsack, "", "largest");
    assert!(largest.starts_with("9 1000000000/") && !largest.ends_with("/1000000000"));
    let maze = generate(&parse(GRID), "largest mostly low", 1);
    assert!((20..60).contains(&maze.matches('#').count()), "{maze}");
    assert_eq!(start(GRID, "", "largest high"), "40 5/#####");
    assert_eq!(
        start(PERMUTATION, "N <= 4", "largest descending"),
        "4/4 3 2 1"
    );
    assert!(start(GRAPH, "M <= 7", "largest").starts_with("8 7/"));
    assert!(start(GRAPH, "M >= 55", "smallest").starts_with("11 55/"));
}

/// Committed cases depend on these. If this fails, the change is at fault and not the digest.
#[test]
fn generation_never_changes() {
    assert_eq!(
        generate(
            &parse(PERMUTATION).narrowed("N <= 9").unwrap(),
            "largest",
            7
        ),
        "9\n9 3 2 8 7 4 1 6 5\n"
    );
    let mut key = Key::new("generated");
    for description in ALL.map(parse) {
        let others = [
            "random",
            "largest",
            "smallest",
            "equal",
            "extremes star",
            "descending path",
            "mostly high",
        ];
        for (seed, words) in (0..).zip(description.boundaries().into_iter().chain(others)) {
            key.part(words).part(generate(&description, words, seed));
        }
    }
    assert_eq!(
        key.finish().to_string(),
        "b3c64ad788386d2e33314fc1640a1c182627a403c37f6f8aa35b13adea67d62c"
    );
}

#[test]
fn shrinking_keeps_only_what_the_fault_needs() {
    let result = |text, knows_shape, fails: &dyn Fn(&[u8]) -> bool| {
        let description = parse(text);
        let mut inputs = (0..).map(|seed| generate(&description, "largest", seed));
        shrunk(
            &description,
            knows_shape,
            inputs
                .find(|input| fails(input.as_bytes()))
                .unwrap()
                .as_bytes(),
            fails,
        )
    };
    assert_eq!(
        result(NUMBER, true, &|text| numbers(text)[0] > 32767),
        "32768\n"
    );
    let has_fall_then_rise = |text: &[u8]| {
        numbers(text)[1..]
            .windows(3)
            .any(|three| three[0] > three[2] && three[2] > three[1])
    };
    assert_eq!(result(PERMUTATION, true, &has_fall_then_rise), "3\n3 1 2\n");
    let has_wall = |text: &[u8]| text.windows(3).any(|three| three == b"###");
    assert_eq!(result(GRID, true, &has_wall), "1 3\n###\n");
    assert_eq!(result(GRID, false, &has_wall), "1 3\n###\n");
    let asks_for_a_fall = |text: &[u8]| {
        let all = numbers(text);
        let (array, queries) = all[2..].split_at(all[0] as usize);
        queries
            .chunks(2)
            .any(|ends| array[ends[0] as usize - 1] > array[ends[1] as usize - 1])
    };
    assert_eq!(result(QUERIES, true, &asks_for_a_fall), "2 1\n1 0\n1 2\n");
    let has_fork = |text: &[u8]| {
        let all = numbers(text);
        let ends = &all[1 + all[0] as usize..];
        (1..=all[0]).any(|vertex| ends.iter().filter(|&&end| end == vertex).count() > 2)
    };
    assert!(result(TREE, true, &has_fork).starts_with("4\n0 0 0 0\n"));
    assert!(result(GRAPH, true, &|text| numbers(text)[1] >= numbers(text)[0]).starts_with("3 3\n"));
    let has_negative = |text: &[u8]| numbers(text).iter().any(|&value| value < -1000);
    assert_eq!(result(TESTS, true, &has_negative), "1\n1\n-1001\n");
    let array = "N\nA[N]\n1 <= N <= 2000\n|A| <= 10^9";
    assert_eq!(result(array, false, &has_negative), "1\n-1001\n");
}

#[test]
fn a_validator_alone_is_enough_to_keep_counts_in_step() {
    let result = |text, fails: &dyn Fn(&[i64]) -> bool| {
        let description = parse(text);
        let fails = |text: &[u8]| fails(&numbers(text));
        let mut inputs = (0..).map(|seed| generate(&description, "largest", seed));
        let input = inputs.find(|input| fails(input.as_bytes())).unwrap();
        shrunk(&description, false, input.as_bytes(), fails)
    };
    let has_fall_then_rise = |all: &[i64]| all[1..].windows(3).any(|a| a[0] > a[2] && a[2] > a[1]);
    assert_eq!(result(PERMUTATION, &has_fall_then_rise), "3\n3 1 2\n");
    assert_eq!(
        result(TESTS, &|all| all.iter().any(|&a| a < -1000)),
        "1\n1\n-1001\n"
    );
    let has_fork = |all: &[i64]| {
        let ends = &all[1 + all[0] as usize..];
        (1..=all[0]).any(|vertex| ends.iter().filter(|&&end| end == vertex).count() > 2)
    };
    assert!(result(TREE, &has_fork).starts_with("4\n0 0 0 0\n"));
    let has_heavy_edge = |all: &[i64]| all.iter().any(|&a| a > 500_000_000);
    assert!(result(GRAPH, &has_heavy_edge).starts_with("2 1\n"));
    let square = "N\nN lines: A[N]\n1 <= N <= 20\n0 <= A <= 99";
    assert_eq!(
        result(square, &|all| all[1..]
            .iter()
            .step_by(all[0] as usize + 1)
            .any(|&a| a > 90)),
        "1\n91\n"
    );
    let two_lists =
        "N\nN lines: A\nM\nM lines: X Y\n1 <= N, M <= 30\n0 <= A <= 9\n1 <= X <= Y <= N";
    assert_eq!(
        result(two_lists, &|all| all[all.len() - 2] < all[all.len() - 1]),
        "2\n0\n0\n1\n1 2\n"
    );
}
