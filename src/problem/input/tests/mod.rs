//! Tests of the parts of `input` against each other, on descriptions that together use every
//! feature.

mod layouts;
mod making;
mod properties;
mod reading;
mod standalone;

use super::*;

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

const UPDATES: &str = "N Q; A[N]; Q lines: 1 I V or 2 L R; 1 <= N, Q <= 30; 0 <= A, V <= 99; 1 <= I <= N; 1 <= L <= R <= N";
/// The descriptions that format 1 could not hold.
const NEWER: [&str; 18] = [
    UPDATES,
    "Q; Q lines: push X or pop or add S or + K B[K]; 1 <= Q <= 20; |X| <= 9; S is a string over a-c; |S| <= 3; 0 <= K <= 3; 1 <= B <= i; count of pop lines >= 1",
    "N Q\nQ lines:\n  1 L R X\n  or 2 L R\n1 <= N, Q <= 9; 1 <= L <= R <= N; 1 <= X <= 50; X is distinct",
    "T; T tests: N K; A[N]; 1 <= T <= 5; 1 <= N <= 9; 1 <= K <= 50; 1 <= A <= 20; sum of A <= K",
    "T; T tests: N; A[N]; 1 <= T <= 5; 1 <= N <= 9; 1 <= A <= 9; sum of A = 20 in each test",
    "N; N lines: X Y; 1 <= N <= 30; 0 <= X, Y <= 4; X Y are distinct points",
    "N; A[N]; B[N]; 1 <= N <= 20; 1 <= A, B <= 9; A_i < B_i",
    "H W; H lines: G; 1 <= H, W <= 9; G is a string over \".#SE\"; |G| = W; count of \"S\" in G = 1; count of E in G = 1",
    "T lines until end of file: A B; 1 <= T <= 20; 0 <= A, B <= 9",
    "T tests until 0 0: N M; M lines: U V; 1 <= T <= 5; 0 <= N <= 5; 0 <= M <= N; 1 <= U, V <= N",
    "N; N lines: A[K] until -1; 1 <= N <= 5; 0 <= K <= 5; |A| <= 2",
    "T lines until \"a\": S; 1 <= T <= 9; S is a string over a-b; |S| <= 3; S is distinct",
    "N; N lines: A[N]; 1 <= N <= 9; 1 <= A <= 9; A is symmetric; A is 0 on the diagonal",
    "N; N lines: K S; 1 <= N <= 5; K is one of 5, 500, -70000; S is a string over a-b \" \"; |S| <= 9",
    "\"go\" N; N lines: D X; 1 <= N <= 9; D is one of \"up\", \"down\"; |X| <= 5; count of up in D <= 1",
    "N; N lines: K (J W)[K]; 1 <= N <= 5; 0 <= K <= 4; 1 <= J <= 4; 0 <= W <= 9; J is distinct",
    "N; N lines: X Y; 1 <= N <= 9; |X|, |Y| <= 1; X != 0 or Y != 0",
    "H W; H lines: A[W]; 1 <= H, W <= 4; 1 <= A <= 30; A is distinct in the whole input",
];

fn every_description() -> Vec<&'static str> {
    [&ALL[..], &NEWER].concat()
}

fn parse(text: &str) -> Description {
    Description::parse(text).unwrap_or_else(|error| panic!("{text}: {error:?}"))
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

/// A tester that uses `fails` in place of a program. With `trusts_candidates`, it asserts that
/// every candidate is valid.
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

/// Shrinks `text`: by the description if `knows_shape`, and otherwise as plain text.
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
    if knows_shape {
        description.shrink(text, &mut oracle)
    } else {
        shrink_text(text, &mut oracle)
    }
    String::from_utf8(oracle.smallest).unwrap()
}

fn enumerate(description: &Description) -> Vec<Input> {
    let mut odometer = Odometer::default();
    std::iter::from_fn(|| odometer.step(description))
        .flatten()
        .collect()
}
