//! The parts of `input` against each other, on descriptions that between them use every feature.

use std::collections::BTreeSet;

use proptest::prelude::*;

use super::*;
use crate::digest::Key;

const NUMBER: &str = "N\n1 <= N <= 1,000,000";
const TESTS: &str =
    "T\nT tests:\n  N\n  A[N]\n1 <= T <= 20; 1 <= N <= 50\n|A| <= 10^9\nsum of N <= 60";
const GRAPH: &str = "N M\nM lines: U V W\n2 <= N <= 30\n1 <= M <= 60\n1 <= W <= 1e9\nU V is a simple connected graph on 1..N";
const TREE: &str = "N\nC[N]\nN-1 lines: U V\n1 <= N <= 60\n0 <= C <= 9\nU V is a tree on 1..N";
const GRID: &str =
    "H W\nH lines: S\n1 <= H, W <= 40\nH*W <= 200\nS is a string over \".#\"; |S| = W";
const QUERIES: &str = "N Q\nA[N]\nQ lines: L R\n1 <= N, Q <= 40\n0 <= A_i <= 99\n1 <= L <= R <= N";
const PERMUTATION: &str = "N\nP[N]\n1 <= N <= 40\nP is a permutation";
const ALL: [&str; 17] = [
    NUMBER,
    TESTS,
    GRAPH,
    TREE,
    GRID,
    QUERIES,
    PERMUTATION,
    "N K\nA[N]\nB[K]\n1 <= K < N <= 30\n-20 <= A, B <= 20\nA is sorted and distinct\nB is distinct",
    "N\nN lines: X Y\n0 <= N <= 20\nX is a float with 2 decimals\nY is a float with at most 3 decimals\n-1.5 <= X <= Y < 10\nX is sorted",
    "N M\nM lines: U V\nS T\n2 <= N <= 12; 0 <= M <= 80\nU V is a simple directed acyclic graph on 0..N-1\n0 <= S, T < N\nS != T",
    "N M\nM lines: U V\n1 <= N, M <= 20\nU V is a directed graph on 1..N",
    "N M\nM lines: U V\n2 <= N <= 20; 0 <= M <= 30\nU V is an acyclic graph on 1..N; U < V",
    "N\nP[N-1]\n1 <= N <= 30\n1 <= P <= i",
    "N\nN lines: K A[K]\n1 <= N <= 9; 0 <= K <= 5; 1 <= A <= N; A is distinct\nsum(K) <= 12",
    "N\nN lines: A[i]\n1 <= N <= 9\n0 <= A[i] <= 9223372036854775807",
    "N\nS[N]\n2 <= N <= 20; N % 2 = 0\nS is a string over a-c X-Z\n|S| <= 9\nsum of |S| <= 30",
    "N V\nA[2N]\n1 <= N <= 20; 1 <= V <= 1000\n1 <= A <= V\nA is distinct",
];

fn parse(text: &str) -> Description {
    Description::parse(text).unwrap_or_else(|mistake| panic!("{text}: {mistake:?}"))
}

fn generate(description: &Description, words: &str, seed: u64) -> String {
    let input = description.generate(&Style::parse(words).unwrap(), &mut Random::new(seed, 0));
    String::from_utf8(input.unwrap().text).unwrap()
}

fn any_input(description: &Description, seed: u64) -> Input {
    let mut random = Random::new(seed, 0);
    let reach = random.pick(&[Some(3), Some(20), None]);
    description
        .generate(&Style::any(&mut random, reach), &mut random)
        .unwrap()
}

fn numbers(text: &[u8]) -> Vec<i64> {
    let words = str::from_utf8(text).unwrap().split_whitespace();
    words.map(|word| word.parse().unwrap()).collect()
}

/// Holds every candidate to being valid, if it has a description.
struct Oracle<'a, F> {
    description: &'a Description,
    trusts_candidates: bool,
    fails: F,
    smallest: Vec<u8>,
}

impl<F: Fn(&[u8]) -> bool> Tester for Oracle<'_, F> {
    fn first_failing(
        &mut self,
        candidates: &mut dyn Iterator<Item = Option<Vec<u8>>>,
    ) -> Option<Vec<u8>> {
        self.smallest = candidates.flatten().find(|text| {
            let objection = self.description.objection(text);
            assert!(
                !self.trusts_candidates || objection.is_none(),
                "{objection:?}"
            );
            objection.is_none() && (self.fails)(text)
        })?;
        Some(self.smallest.clone())
    }

    fn is_out_of_time(&self) -> bool {
        false
    }
}

/// With `knows_shape` false, it is shrunk as text.
fn shrunk(
    description: &Description,
    knows_shape: bool,
    text: &[u8],
    fails: impl Fn(&[u8]) -> bool,
) -> String {
    assert!(fails(text));
    let mut oracle = Oracle {
        description,
        trusts_candidates: knows_shape,
        fails,
        smallest: text.to_vec(),
    };
    match knows_shape {
        true => description.shrink(text, &mut oracle),
        false => shrink_text(text, &mut oracle),
    }
    String::from_utf8(oracle.smallest).unwrap()
}

fn enumerate(description: &Description) -> Vec<Input> {
    let mut odometer = Odometer::default();
    std::iter::from_fn(|| odometer.step(description))
        .flatten()
        .collect()
}

proptest! {
    #![proptest_config(ProptestConfig::with_cases(1000))]

    #[test]
    fn every_generated_input_is_valid_and_reads_back_the_same(which in 0..ALL.len(), seed: u64) {
        let description = parse(ALL[which]);
        let input = any_input(&description, seed);
        prop_assert_eq!(description.objection(&input.text), None);
        prop_assert_eq!(description.read(&input.text).unwrap(), input);
    }

    #[test]
    fn every_shrunk_input_is_valid_and_no_larger(which in 0..ALL.len(), seed: u64, rarity in 1..6_u8) {
        let description = parse(ALL[which]);
        let input = any_input(&description, seed);
        let lot = |text: &[u8]| crate::digest::Digest::of(text).0[0] % rarity;
        let result = shrunk(&description, true, &input.text, |text| lot(text) == lot(&input.text));
        prop_assert!(!input.is_smaller_than(&description.read(result.as_bytes()).unwrap()));
    }

    #[test]
    fn a_corrupted_input_is_refused(which in 0..ALL.len(), seed: u64, place: prop::sample::Index, how in 0..9) {
        let description = parse(ALL[which]);
        let mut text = String::from_utf8(any_input(&description, seed).text).unwrap();
        let gaps: Vec<_> = text.match_indices([' ', '\n']).map(|(at, _)| at).collect();
        let gap = *place.get(&gaps);
        let word = text[..gap].rfind([' ', '\n']).map_or(0, |before| before + 1)..gap;
        match how {
            0 => text.insert(gap, ' '),
            1 => text.insert(gap, '\r'),
            2 => text.insert(word.start, '+'),
            3 => text.insert_str(word.start, "00"),
            4 => text.replace_range(word, "99999999999999999999"),
            5 => text.replace_range(word, "-2000000000"),
            6 => text.insert_str(gap, " 1"),
            7 => text.truncate(gap),
            _ => text.push('\n'),
        }
        prop_assert!(description.objection(text.as_bytes()).is_some(), "{text:?}");
    }

    /// By code that shares nothing with the walk.
    #[test]
    fn a_changed_graph_is_valid_exactly_if_it_is_still_simple_and_connected(seed: u64, place: prop::sample::Index, vertex in 0..8_i64) {
        let description = parse(GRAPH).narrowed("N <= 6").unwrap();
        let mut all = numbers(&any_input(&description, seed).text);
        let (n, end) = (all[0], place.index(2 * all[1] as usize));
        all[2 + end / 2 * 3 + end % 2] = vertex;
        let edges: BTreeSet<_> = all[2..].chunks(3).map(|edge| (edge[0].min(edge[1]), edge[0].max(edge[1]))).collect();
        let mut reached = BTreeSet::from([1]);
        for (a, b) in edges.iter().cycle().take(edges.len() * 6) {
            if reached.contains(a) || reached.contains(b) {
                reached.extend([a, b]);
            }
        }
        let is_valid = edges.len() == all[1] as usize
            && edges.iter().all(|&(a, b)| 1 <= a && a < b && b <= n)
            && reached.len() == n as usize;
        let lines = all[2..].chunks(3).map(|edge| format!("{} {} {}\n", edge[0], edge[1], edge[2]));
        let text = format!("{n} {}\n{}", all[1], String::from_iter(lines));
        prop_assert_eq!(description.objection(text.as_bytes()).is_none(), is_valid, "{}", text);
    }

    #[test]
    fn no_text_makes_the_parser_or_what_follows_it_panic(which in 0..ALL.len(), place: prop::sample::Index, cut in 0..4_usize, word in prop::sample::select(vec![
        "", "N", "i", "|", "-", "0", "1e18", "1e38", "-9223372036854775808", "^", "*N", "/0", ".5", "\n", "\n  ", ":", "[N]", ",", " is ", "<", "=", "!=", "\"", "한", "sum of ",
    ])) {
        let mut text = ALL[which].to_owned();
        let at = place.index(text.len());
        text.replace_range(at..text.len().min(at + cut), word);
        match Description::parse(&text) {
            Err(mistake) => prop_assert!(text.get(mistake.at).is_some() && !mistake.help.is_empty()),
            Ok(description) => {
                let mut random = Random::new(at as u64, 0);
                if let Ok(input) = description.generate(&Style::any(&mut random, Some(5)), &mut random) {
                    prop_assert_eq!(description.objection(&input.text), None);
                }
            }
        }
    }
}

#[test]
fn the_validator_says_where_and_what() {
    for (description, text, reason) in [
        (
            NUMBER,
            "0\n",
            "line 1: N is 0, which breaks `1 <= N <= 1,000,000`",
        ),
        (
            NUMBER,
            "05\n",
            "line 1: expected N as a plain integer of at most 64 bits, found `05`",
        ),
        (
            NUMBER,
            "5 \n",
            "line 1: expected the end of the line, found a space",
        ),
        (
            NUMBER,
            "5\n\n",
            "line 2: expected the end of the input, found an empty line",
        ),
        (
            TESTS,
            "1\n3\n4 5\n",
            "line 3: expected a space and A (3 of 3), found the end of the line",
        ),
        (
            TESTS,
            "1\n1\n-0\n",
            "line 3: expected A as a plain integer of at most 64 bits, found `-0`",
        ),
        (
            ALL[13],
            "3\n0\n3 1 2 1\n",
            "line 3: A (3 of 3) is 1, like an earlier one, but A is distinct",
        ),
        (
            ALL[15],
            "4\naaaaaaaaa aaaaaaaaa aaaaaaaaa aaaa\n",
            "line 2: the length of S (4 of 4) is 4, which takes the total past `sum of |S| <= 30`",
        ),
        (
            GRAPH,
            "4 3\n1 2 1\n2 3 1\n3 1 1\n",
            "line 4: the graph is not connected: nothing joins 1 and 4",
        ),
        (
            GRAPH,
            "3 2\n1 2 1\n2 1 1\n",
            "line 3: the edge 2 1 is given twice",
        ),
        (
            TREE,
            "4\n0 0 0 0\n1 2\n2 3\n3 1\n",
            "line 5: the edge 3 1 closes a cycle",
        ),
        (
            ALL[9],
            "3 3\n0 1\n1 2\n2 0\n0 1\n",
            "line 4: the graph has a cycle",
        ),
        (
            GRID,
            "1 2\n.x\n",
            "line 2: expected a letter of its alphabet in S (2 of 2), found `x`",
        ),
        (
            GRID,
            "2 2\n..\n.\n",
            "line 3: the length of S (2 of 2) is 1, which breaks `|S| = W`",
        ),
        (
            GRID,
            "20 20\n",
            "line 1: W is 20, which breaks `H*W <= 200`",
        ),
        (
            ALL[8],
            "1\n0.5 1\n",
            "line 2: expected X as a number with exactly 2 decimals, found `0.5`",
        ),
        (
            ALL[8],
            "2\n0.50 1\n0.49 1\n",
            "line 3: X (2 of 2) is 0.49, less than the one before, but X is sorted",
        ),
        (
            ALL[8],
            "1\n0.50 0.499\n",
            "line 2: Y is 0.499, which breaks `-1.5 <= X <= Y < 10`",
        ),
    ] {
        assert_eq!(
            parse(description).objection(text.as_bytes()).as_deref(),
            Some(reason)
        );
    }
}

#[test]
fn a_mistake_points_at_its_place() {
    for (text, place, words) in [
        ("N\nA[n]", "n", "did you mean `N`"),
        ("N K\n1 <= N <= 5", "K", "K has no bounds"),
        ("N\nN <= 5", "N", "no lower bound"),
        ("N\n5 <= N <= 1", "5 <= N <= 1", "can never hold"),
        ("N\n1 <= N <= 5\nN > 7", "N > 7", "no value of N"),
        ("N\n1 <= N <= 10^30", "1 <= N <= 10^30", "64 bits"),
        ("N\n1 <= N <= 5/0", "5/0", "cannot work this out"),
        ("N\nA[N]\nA is sortd", "sortd", "did you mean `sorted`"),
        ("N\nA[N]\nB[N]\nA <= B", "A <= B", "another list"),
        ("N\nN lines X", "X", "`lines:`"),
        ("N\n  K", "K", "not indented like"),
        ("N N", "N", "already a value"),
        (
            "S\nS is a string over a-z\n1 <= S <= 5",
            "S",
            "its length is |S|",
        ),
        ("X\nX is a float\n", "float", "decimals"),
        (
            "N K M\n1 <= K <= N, M <= 5",
            "1 <= K <= N, M <= 5",
            "this comma",
        ),
        (
            "A[3]\n|A| <= 5\nsum of A <= 5",
            "sum of A <= 5",
            "cannot be negative",
        ),
        (
            "N U V\nU V is a tree on 1..N",
            "U V is a tree on 1..N",
            "two values of one row",
        ),
    ] {
        let mistake = Description::parse(text).unwrap_err();
        let said = format!("{}; {}", mistake.message, mistake.help);
        assert!(
            &text[mistake.at] == place && said.contains(words),
            "{text}: {said}"
        );
    }
}

#[test]
fn a_statements_spellings_mean_the_same() {
    let plain = enumerate(&parse("N\nA[N]\n1 <= N <= 2\n-2 <= A <= 2"));
    for text in [
        "\n\n    N\n    A[N]  # the array\n\n    1 ≤ N ≤ 2\n    −2 ≤ A_i ≤ 2\n",
        "N\r\nA[ N ]\r\n0\u{a0}< N < 3, |A[i]| <= 2\r\n",
        "2 >= N >= 1 and 2e0 >= A > -3\nN\nA[N]\nN IS AN INTEGER",
    ] {
        assert_eq!(enumerate(&parse(text)), plain, "{text}");
    }
}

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
            (all.len(), description.census(u64::MAX)),
            (count, Census::Exactly(count as u64)),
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
    let size = |text| parse(text).census(100_000_000).to_string();
    assert_eq!(size(NUMBER), "1,000,000");
    assert_eq!(size("A B\n1 <= A, B <= 10^9"), "1,000,000,000,000,000,000");
    assert_eq!(
        size("N\nA[N]\n1 <= N <= 1000\n0 <= A <= 9"),
        "about 10^1,000"
    );
    assert_eq!(size(PERMUTATION), "about 10^48");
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
    assert_eq!(start(TESTS, "", "largest"), "20/3");
    assert_eq!(start(TESTS, "", "lopsided"), "1/50");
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
        ];
        for (seed, words) in (0..).zip(description.boundaries().into_iter().chain(others)) {
            key.part(words).part(generate(&description, words, seed));
        }
    }
    assert_eq!(key.finish().to_string(), "DIGEST");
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
