use proptest::prelude::*;

use super::*;

fn mutants(syntax: Syntax, source: &str, kind: MutationKind) -> Vec<String> {
    let all = mutations(syntax, source).into_iter();
    all.filter(|item| item.kind == kind)
        .map(|item| item.apply(source))
        .collect()
}

#[test]
fn comparisons_are_told_from_types_shifts_arrows_and_text() {
    let cpp = "#include <map>\nmap<int, vector<int>> m; bool f() { p->x << 1; g(\"a<b\"); /* < */ return a<b && c>=d; }";
    let changed = mutants(Syntax::C, cpp, MutationKind::Comparison);
    assert_eq!(
        changed,
        [cpp.replace("a<b &", "a<=b &"), cpp.replace("c>=d", "c>d")]
    );
    let rust =
        "fn f<T>(v: Vec<[u8; N]>) -> Option<T> { for i in a..=b { match v[i..] { x => x == y } } }";
    let changed = mutants(Syntax::Rust, rust, MutationKind::Comparison);
    assert_eq!(
        changed,
        [rust.replace("..=", ".."), rust.replace("==", "!=")]
    );
}

#[test]
fn only_integers_are_off_by_one() {
    let changed = mutants(
        Syntax::Rust,
        "t.0 + 1.5 + 0x10 + 1e9 + 1_000u32 + 0",
        MutationKind::Constant,
    );
    let ends: Vec<_> = changed
        .iter()
        .map(|mutant| mutant.strip_prefix("t.0 + 1.5 + 0x10 + 1e9 + ").unwrap())
        .collect();
    assert_eq!(ends, ["1001u32 + 0", "999u32 + 0", "1_000u32 + 1"]);
    assert_eq!(
        mutants(Syntax::Java, "a-0", MutationKind::Constant),
        ["a-1", "a-(-1)"]
    );
    assert_eq!(
        mutants(Syntax::C, "#define N 7\n", MutationKind::Constant),
        ["#define N 8\n", "#define N 6\n"]
    );
}

#[test]
fn min_and_max_change_places_and_integers_narrow() {
    assert_eq!(
        mutants(Syntax::Java, "min = Math.min(a, b);", MutationKind::MinMax),
        ["min = Math.max(a, b);"]
    );
    assert_eq!(
        mutants(
            Syntax::C,
            "long long a; long double b; f(\"%lld\");",
            MutationKind::NarrowIntegers
        ),
        [" int a; long double b; f(\"%d\");"]
    );
}

#[test]
fn two_ifs_are_joined_in_either_order() {
    for (syntax, source, joined) in [
        (
            Syntax::Rust,
            "{ if a { x(); }\n if b { y(); } }",
            [
                "{ if a { x(); } else if b { y(); } }",
                "{ if b { y(); } else if a { x(); } }",
            ],
        ),
        (
            Syntax::C,
            "{ if (a) x();\nif (b) y(); }",
            [
                "{ if (a) x();\nelse if (b) y(); }",
                "{ if (b) y();\nelse if (a) x(); }",
            ],
        ),
        (
            Syntax::Python,
            "def f():\n  if a:\n    x()\n  if b: y()\n",
            [
                "def f():\n  if a:\n    x()\n  elif b: y()\n",
                "def f():\n  if b: y()\n  elif a:\n    x()\n",
            ],
        ),
    ] {
        let mut found = mutants(syntax, source, MutationKind::JoinedIfs);
        found.sort();
        assert_eq!(found, joined);
    }
    let apart = "{ if (a) x(); else y(); if (b) z(); w(); if (c) v(); }";
    assert_eq!(
        mutants(Syntax::Java, apart, MutationKind::JoinedIfs),
        [""; 0]
    );
}

#[test]
fn statements_are_dropped_but_declarations_stay() {
    for (syntax, source, dropped) in [
        (
            Syntax::C,
            "int f() { vector<int> v(3); int *p = q; v[0] += a * b; if (a) { g(); } h(); return 0; }",
            &["v[0] += a * b;", "if (a) { g(); }", "h();"][..],
        ),
        (
            Syntax::Java,
            "class A { int[] t; void f() { int[] s = {1}; for (;;) { s[0]++; break; } } }",
            &["s[0]++;", "break;"],
        ),
        (
            Syntax::Rust,
            "fn f() -> u8 { let mut a = if b { 1 } else { 2 }; a = g(|| { h(); 1 }); a }",
            &["a = g(|| { h(); 1 });", "h();"],
        ),
    ] {
        let expected: Vec<_> = dropped
            .iter()
            .map(|statement| source.replace(statement, ""))
            .collect();
        assert_eq!(
            mutants(syntax, source, MutationKind::DroppedStatement),
            expected
        );
    }
    let python = "import sys\nbest = 0\nfor x in f(1,\n 2):\n    best = x\nprint(best)\n";
    assert_eq!(
        mutants(Syntax::Python, python, MutationKind::DroppedStatement),
        [
            python.replace("best = x", "pass"),
            python.replace("print(best)", "pass")
        ]
    );
}

#[test]
fn a_sample_keeps_the_rare_kinds_and_spans_the_source() {
    let all = Vec::from_iter((0..64).map(|index| {
        (
            index,
            if index == 7 {
                MutationKind::JoinedIfs
            } else {
                MutationKind::Constant
            },
        )
    }));
    let kept = sample(all, |item| item.1, 5);
    assert_eq!(
        Vec::from_iter(kept.iter().map(|item| item.0)),
        [0, 7, 17, 33, 49]
    );
}

proptest! {
    #![proptest_config(crate::support::seeded::cases(256))]

    #[test]
    fn any_text_can_be_mutated(words in prop::collection::vec(prop::sample::select(vec![
        "if", "else", "elif", "for", "(", ")", "{", "}", "[", "]", ";", ":", "\n", "\n  ", " ", "<", ">", "=",
        "0", "x", "한", "\"", "#", "\\", "long", ".", "let",
    ]), 0..40)) {
        let source = words.concat();
        for syntax in [Syntax::C, Syntax::Java, Syntax::Python, Syntax::Rust] {
            for mutation in mutations(syntax, &source) {
                prop_assert!(mutation.line_and_column(&source).0 <= source.lines().count());
                prop_assert_ne!(mutation.apply(&source), source.clone());
            }
        }
    }
}
