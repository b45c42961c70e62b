// Accepts any shortest path from N to 1.
//
// Run as `checker input answer feedback_folder < output`. Exits 42 to accept, 43 to reject, and 1
// if the answer file itself is wrong. It works out the optimum and trusts neither side for it.

use std::collections::BTreeSet;
use std::io::Read;
use std::process::ExitCode;

fn moves(n: i64) -> impl Iterator<Item = i64> {
    let all = [(n % 3 == 0, n / 3), (n % 2 == 0, n / 2), (true, n - 1)];
    all.into_iter()
        .filter_map(|(allowed, to)| allowed.then_some(to))
}

fn fewest_steps(n: i64) -> i64 {
    let mut reached = BTreeSet::from([n]);
    let mut steps = 0;
    while !reached.contains(&1) {
        reached = reached.into_iter().flat_map(moves).collect();
        steps += 1;
    }
    steps
}

fn quoted(token: &str) -> String {
    let start: String = token.chars().take(24).collect();
    let cut = if start.len() < token.len() { "..." } else { "" };
    format!("`{start}{cut}`")
}

// Plain decimal only: no plus sign, no leading zero.
fn number(token: &str, place: &str) -> Result<i64, String> {
    let value = token
        .parse::<i64>()
        .ok()
        .filter(|value| value.to_string() == token);
    value.ok_or_else(|| {
        format!(
            "{place} is {}, which is not a number in plain decimal",
            quoted(token)
        )
    })
}

fn check(n: i64, output: &str) -> Result<(), String> {
    let mut tokens = output.split_ascii_whitespace();
    let count = tokens
        .next()
        .ok_or("missing output: there is no step count")?;
    let count = number(count, "the step count")?;
    let start = tokens
        .next()
        .ok_or("missing output: there is no path after the step count")?;
    let mut at = number(start, "the start of the path")?;
    if at != n {
        return Err(format!("the path starts at {at}, not at N = {n}"));
    }

    let mut steps = 0;
    while at != 1 {
        steps += 1;
        let token = tokens
            .next()
            .ok_or_else(|| format!("the path ends at {at}, not at 1"))?;
        let next = number(token, &format!("the result of step {steps}"))?;
        if !moves(at).any(|to| to == next) {
            return Err(format!(
                "step {steps} is illegal: {at} cannot become {next}"
            ));
        }
        at = next;
    }
    if let Some(extra) = tokens.next() {
        return Err(format!(
            "extra output after the path reaches 1: {}",
            quoted(extra)
        ));
    }
    if count != steps {
        return Err(format!(
            "the step count is {count}, but the path takes {steps}"
        ));
    }
    match fewest_steps(n) {
        fewest if fewest < steps => Err(format!(
            "a legal path of {steps} steps, but {fewest} is possible"
        )),
        _ => Ok(()),
    }
}

fn text(mut source: impl Read) -> String {
    let mut bytes = Vec::new();
    source.read_to_end(&mut bytes).unwrap();
    String::from_utf8_lossy(&bytes).into_owned()
}

fn main() -> ExitCode {
    let arguments: Vec<String> = std::env::args().collect();
    let file = |index: usize| text(std::fs::File::open(&arguments[index]).unwrap());
    let input = file(1).trim().parse().ok().filter(|&n| n >= 1);
    let verdict = match input.map(|n| (n, check(n, &file(2)))) {
        None => Err((1, "the input is not a positive number".to_owned())),
        Some((_, Err(reason))) => Err((1, format!("the answer file is wrong: {reason}"))),
        Some((n, Ok(()))) => check(n, &text(std::io::stdin())).map_err(|reason| (43, reason)),
    };
    let Err((code, reason)) = verdict else {
        return ExitCode::from(42);
    };
    eprintln!("{reason}");
    ExitCode::from(code)
}
