//! Lines of several shapes, lists without a count, and rules on whole lists.

use std::collections::BTreeSet;

use super::*;

#[test]
fn each_rule_accepts_and_refuses_what_it_says() {
    for (index, valid, invalid, reason) in [
        (
            0,
            "2 2\n5 6\n1 2 9\n2 1 2\n",
            "2 1\n5 6\n3 1 1\n",
            "expected `1` or `2` as the first word",
        ),
        (
            0,
            "2 1\n5 6\n2 2 2\n",
            "2 2\n5 6\n1 1 1\n2 2 1\n",
            "line 4: R (2 of 2) is 1",
        ),
        (
            1,
            "3\npop\nadd ab\n+ 2 1 2\n",
            "1\npush 4\n",
            "the total is 0",
        ),
        (
            1,
            "2\npop\n+ 0\n",
            "2\n+ 1 2\npop\n",
            "breaks `1 <= B <= i`",
        ),
        (
            2,
            "3 2\n1 1 2 7\n2 3 3\n",
            "3 1\n2 3 2\n",
            "breaks `1 <= L <= R <= N`",
        ),
        (
            2,
            "3 2\n1 1 2 7\n1 1 2 8\n",
            "3 3\n1 1 2 7\n2 1 1\n1 1 2 7\n",
            "breaks `X is distinct`",
        ),
        (
            3,
            "2\n2 9\n4 5\n1 9\n9\n",
            "2\n1 50\n1\n2 9\n5 5\n",
            "line 5",
        ),
        (
            4,
            "2\n3\n9 9 2\n3\n5 6 9\n",
            "1\n3\n9 9 1\n",
            "the total is 19",
        ),
        (
            5,
            "3\n0 1\n1 0\n1 1\n",
            "3\n0 1\n1 0\n0 1\n",
            "repeats earlier values",
        ),
        (6, "2\n1 8\n2 9\n", "2\n1 8\n9 8\n", "breaks `A_i < B_i`"),
        (7, "2 2\nS#\n.E\n", "2 2\nS#\nSE\n", "line 3"),
        (7, "1 2\nES\n", "1 2\nS.\n", "breaks `count of E in G = 1`"),
        (8, "1 2\n0 0\n", "", "breaks `1 <= T <= 20`"),
        (8, "1 2\n", "1 2\n3\n", "line 2"),
        (9, "2 1\n1 2\n1 0\n0 0\n", "2 1\n1 2\n", "expected `0`"),
        (
            9,
            "1 0\n0 0\n",
            "1 0\n0 0\n1 0\n0 0\n",
            "the end of the input",
        ),
        (10, "2\n-1\n2 -2 -1\n", "1\n2 1\n", "expected `-1`"),
        (11, "aa\nb\na\n", "b\nb\na\n", "repeats an earlier one"),
        (
            12,
            "3\n0 1 2\n1 0 3\n2 3 0\n",
            "3\n0 1 2\n1 0 3\n2 4 0\n",
            "must have 3",
        ),
        (12, "1\n0\n", "1\n1\n", "must have 0"),
        (13, "1\n-70000 ab a\n", "1\n6 a\n", "is one of"),
        (13, "1\n5 a\n", "1\n5 a  b\n", "alone between two words"),
        (
            14,
            "go 2\nup 1\ndown 1\n",
            "go 2\nup 1\nup 1\n",
            "count of up",
        ),
        (15, "1\n2 1 5 2 5\n", "1\n2 1 5 1 6\n", "J is distinct"),
        (16, "1\n0 1\n", "1\n0 0\n", "X != 0 or Y != 0"),
        (
            17,
            "2 2\n1 2\n3 4\n",
            "2 2\n1 2\n3 1\n",
            "repeats earlier values",
        ),
    ] {
        let description = parse(NEWER[index]);
        assert_eq!(description.objection(valid.as_bytes()), None, "{valid}");
        let objection = description
            .objection(invalid.as_bytes())
            .unwrap_or_default();
        assert!(objection.contains(reason), "{invalid}: {objection}");
    }
}

#[test]
fn enumeration_counts_the_new_forms() {
    for (index, rules, count) in [
        // Two arrays, and four lines: two updates and, for N = 1, one query.
        (0, "N = 1; Q = 2; A, V <= 1", 2 * 3 * 3),
        (4, "T = 1; N = 3", 36),
        (5, "N = 2; X, Y <= 1", 4 * 3),
        (6, "N = 2; A, B <= 3", 3 * 3),
        (7, "H = 2; W = 2", 4 * 3 * 2 * 2),
        (8, "T <= 2; A, B <= 1", 4 + 16),
        (12, "N = 3; A <= 2", 8),
    ] {
        let description = parse(NEWER[index]).narrowed(rules).unwrap();
        assert_eq!(enumerate(&description).len(), count, "{index}");
        assert_eq!(
            description.count_inputs(u64::MAX),
            InputCount::Exactly(count as u64)
        );
    }
}

#[test]
fn every_boundary_of_the_new_forms_can_be_made() {
    for text in NEWER {
        let description = parse(text).thorough();
        for words in description.boundaries() {
            let input = description.generate(&Style::parse(words).unwrap(), &mut Random::new(0, 0));
            let input = input.unwrap_or_else(|why| panic!("{text}: {words}: {why}"));
            assert_eq!(description.objection(&input.text), None);
        }
    }
    assert!(generate(&parse(NEWER[5]), "largest", 0).starts_with("25\n"));
}

#[test]
fn random_inputs_have_each_shape_and_each_allowed_value() {
    let firsts = |description: &Description, skipped, seed| {
        let text = generate(description, "largest", seed);
        let lines = text.lines().skip(skipped);
        Vec::from_iter(lines.map(|line| line.split(' ').next().unwrap().to_owned()))
    };
    let coded = "N; 1000 lines: T X Y; 1 <= N <= 1000; 1 <= T <= 2; 1 <= X <= N; |Y| <= 10^9; (T-1)*X <= (T-1)*Y <= N";
    let twos = |description| {
        firsts(&description, 1, 1)
            .iter()
            .filter(|first| *first == "2")
            .count()
    };
    assert!((400..600).contains(&twos(parse(coded).thorough())));
    // Format 1 keeps its cases.
    assert_eq!(twos(parse(coded)), 0);
    for seed in 0..20 {
        let few = parse(UPDATES).narrowed("Q = 4").unwrap();
        assert_eq!(BTreeSet::from_iter(firsts(&few, 2, seed)).len(), 2);
    }
    let rows_of_start = (0..40).map(|seed| {
        generate(&parse(NEWER[7]), "largest", seed)
            .find('S')
            .unwrap()
            / 10
    });
    assert!(BTreeSet::from_iter(rows_of_start).len() > 6);
}

#[test]
fn a_graph_is_narrowed_without_being_restated() {
    let acyclic = parse(ALL[10])
        .narrowed("U V is simple and acyclic, N >= 3")
        .unwrap();
    assert_eq!(acyclic.objection(b"3 3\n1 2\n2 3\n1 3\n"), None);
    assert!(
        acyclic
            .objection(b"3 3\n1 2\n2 3\n3 1\n")
            .unwrap()
            .contains("cycle")
    );
    let tree = parse(GRAPH).narrowed("U V is a tree").unwrap();
    assert!(generate(&tree, "largest", 0).starts_with("30 29\n"));
}

#[test]
fn shrinking_drops_lines_of_any_shape_and_renumbers_vertices() {
    let shrink = |text, start: &str, fails: &dyn Fn(&[i64]) -> bool| {
        shrunk(&parse(text), true, start.as_bytes(), |text| {
            fails(&numbers(text))
        })
    };
    let updates_twice = |all: &[i64]| {
        all[2 + all[0] as usize..]
            .chunks(3)
            .filter(|line| line[0] == 1)
            .count()
            > 1
    };
    let start = generate(&parse(UPDATES), "largest", 0);
    assert_eq!(
        shrink(UPDATES, &start, &updates_twice),
        "1 2\n0\n1 1 0\n1 1 0\n"
    );

    // Every vertex in use matters, as do their order and the heavy weight.
    let crosses =
        |all: &[i64]| matches!(all[2..], [a, b, 40..=99, c, d, _] if a < c && c < b && b < d);
    for rule in ["1 <= U < V <= N", "U V is a simple directed graph on 1..N"] {
        let text =
            format!("N M; M lines: U V W; 2 <= N <= 10^9; 1 <= M <= 9; 1 <= W <= 99; {rule}");
        let start = "900000000 2\n7000 4100000 50\n190000 56000000 3\n";
        assert_eq!(shrink(text.leak(), start, &crosses), "4 2\n1 3 40\n2 4 1\n");
    }
}
