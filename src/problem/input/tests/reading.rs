//! Reading descriptions, and inputs by them.

use super::*;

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
fn an_error_points_at_its_cause() {
    for (text, marked, words) in [
        ("N\nA[n]", "n", "did you mean `N`"),
        ("N K\n1 <= N <= 5", "K", "K has no bounds"),
        ("N\nN <= 5", "N", "no lower bound"),
        ("N\n5 <= N <= 1", "5 <= N <= 1", "can never hold"),
        ("N\n1 <= N <= 5\nN > 7", "N > 7", "no value of N"),
        ("N\n1 <= N <= 10^30", "1 <= N <= 10^30", "64 bits"),
        ("N\n1 <= N <= 5/0", "5/0", "cannot work this out"),
        ("N\nA[N]\nA is sortd", "sortd", "did you mean `sorted`"),
        ("N M\nA[N]\nB[M]\nA <= B", "A <= B", "another list"),
        ("N\nN lines X", "X", "`lines:`"),
        ("N\n  K", "K", "not indented like"),
        ("A[3] B[3]\nsum of A < sum of B", "sum of", "two totals"),
        ("N N", "N", "already a value"),
        ("N\nA_1 ... A_N", "..", "as `A[N]`"),
        ("A[3]\n1 <= A <= 9 (1 <= i <= 3)", "(", "leave this out"),
        (
            "A[3]\nA is strictly increasing",
            "strictly",
            "both, for increasing",
        ),
        (
            "2 tests: A[2] K\nsum of A <= K",
            "sum of A <= K",
            "known before its terms",
        ),
        ("3 lines: a X or a Y", "a", "two shapes"),
        ("T lines until end: A; B", "B", "end of the input"),
        (
            "T lines until 0: A; 1 <= A <= T",
            "1 <= A <= T",
            "not in the input",
        ),
        (
            "2 tests: A[3]; count of 1 in A = 1",
            "count of 1 in A = 1",
            "`in each test`",
        ),
        (
            "3 lines: a X or b X; sum of X <= 5",
            "sum of X <= 5",
            "name of its own",
        ),
        (
            "N M; N lines: A[M]; A is symmetric",
            "A is symmetric",
            "not a square",
        ),
        ("S N; S is a string over a-z \" \"", "S", "rest of its line"),
        (
            "A B; A = 1 or B = 1 and A = B",
            "A = 1 or B = 1",
            "another rule",
        ),
        ("A[3]\nA sorted", "A", "like `A is sorted`"),
        (
            "3 lines: X Y\nX Y are distinct",
            "X Y are distinct",
            "more than one way",
        ),
        (
            "2 tests:\n  N\n  P[N]\n1 <= P <= i <= N",
            "1 <= P <= i <= N",
            "outside its list",
        ),
        (
            "X\nX is a float with 2 decimals\n0 <= X <= 1/2",
            "0 <= X <= 1/2",
            "rounds down",
        ),
        ("S\nS is a string over \"a-z\"", "\"a-z\"", "without quotes"),
        ("N\n1 <= N <= min(100,200)", ")", "two or more values"),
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
        let error = Description::parse(text).unwrap_err();
        let message = format!("{}; {}", error.message, error.help);
        assert!(
            &text[error.at] == marked && message.contains(words),
            "{text}: {message}"
        );
    }
}

#[test]
fn a_statements_spellings_mean_the_same() {
    let plain = enumerate(&parse("N\nA[N]\n1 <= N <= 2\n-2 <= A <= 2"));
    for text in [
        "\n\n    N\n    A[N]  # the array\n\n    1 ≤ N ≤ 2\n    −2 ≤ A_i ≤ 2\n",
        "N\r\nA[ N ]\r\n0\u{a0}< N < 3, |A[i]| <= 2\r\n",
        "N\nA[N]\n1 \\le N \\leq 2(3-2).\n|A| \\le 2^2(1) \\times 1/2.",
        "2 >= N >= 1 and 2e0 >= A > -3\nN\nA[N]\nN IS AN INTEGER",
    ] {
        assert_eq!(enumerate(&parse(text)), plain, "{text}");
    }
}

#[test]
fn a_rule_says_no_more_than_it_seems_to() {
    let pairs = "N M\nM lines: U V\n1 <= N <= 5; 0 <= M <= 5\n1 <= U < V <= N";
    let least = "N K\n1 <= N <= 9; max(1, N - 5) <= K <= min(N, 3, 7)";
    for (description, text, is_valid) in [
        (pairs, "1 0\n", true),
        (pairs, "1 1\n1 1\n", false),
        (least, "8 3\n", true),
        (least, "8 2\n", false),
        (least, "2 3\n", false),
        (least, "5 4\n", false),
        ("A B\n1 <= A, B <= 9; A + B = 10", "3 7\n", true),
        ("A B\n1 <= A, B <= 9; A + B = 10", "3 6\n", false),
        ("A B\n1 <= A, B <= 9; A + B = 10", "3 8\n", false),
        ("S\nS is a string over a-zA-Z0-9, |S| <= 3", "aZ5\n", true),
        ("S\nS is a string over a-zA-Z0-9, |S| <= 3", "a-\n", false),
        (
            "S\nS is a string over 0-9a-f, \"+-\"; |S| <= 3",
            "-f0\n",
            true,
        ),
        (
            "2 lines: S\nS_i is a string over a-z; |S| <= 3",
            "ab\nc\n",
            true,
        ),
        (
            "X[2]\nX[i] is a float with 1 decimal; 0 <= X <= 1",
            "0.5 1.0\n",
            true,
        ),
        (
            "2 lines: A[2]\n1 <= A <= 2; A is distinct",
            "1 2\n1 2\n",
            true,
        ),
    ] {
        let objection = parse(description).objection(text.as_bytes());
        assert_eq!(objection.is_none(), is_valid, "{description}: {text}");
    }
}
