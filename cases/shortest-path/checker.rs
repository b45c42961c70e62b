// Accepts any shortest path from town 1 to town N.
//
// Run as `checker input answer feedback_folder < output`. Exits 42 to accept, 43 to reject, and 1
// if the answer file is no path, or a longer one than the output.

use std::collections::HashMap;
use std::process::ExitCode;

struct Map {
    towns: i128,
    roads: HashMap<(i128, i128), i128>,
}

fn numbers(text: &[u8]) -> Result<Vec<i128>, String> {
    let number = |word: &str| {
        let value = word.parse::<i64>().ok();
        let value = value.filter(|value| value.to_string() == word);
        let shown = || word.chars().take(24).collect::<String>();
        value
            .map(i128::from)
            .ok_or_else(|| format!("`{}` is not a number in plain decimal", shown()))
    };
    let text = String::from_utf8_lossy(text);
    text.split_ascii_whitespace().map(number).collect()
}

// The length of the path that an output gives.
fn length(map: &Map, output: &[u8]) -> Result<i128, String> {
    let numbers = numbers(output)?;
    let Some((&claimed, path @ [first, .., last])) = numbers.split_first() else {
        return Err("missing output: there must be a length, and at least two towns".into());
    };
    if (*first, *last) != (1, map.towns) {
        let towns = map.towns;
        return Err(format!(
            "the path goes from {first} to {last}; it must start at 1 and end at {towns}"
        ));
    }
    let mut total = 0;
    for step in path.windows(2) {
        let (from, to) = (step[0], step[1]);
        let road = map.roads.get(&(from.min(to), from.max(to)));
        total += road.ok_or_else(|| format!("there is no road from {from} to {to}"))?;
    }
    if total != claimed {
        return Err(format!(
            "the length is given as {claimed}, but the path is {total} long"
        ));
    }
    Ok(total)
}

fn main() -> ExitCode {
    let arguments: Vec<String> = std::env::args().collect();
    let file = |index: usize| std::fs::read(&arguments[index]).unwrap();
    let input = numbers(&file(1)).unwrap();
    let road = |road: &[i128]| ((road[0].min(road[1]), road[0].max(road[1])), road[2]);
    let map = Map {
        towns: input[0],
        roads: input[2..].chunks(3).map(road).collect(),
    };
    let mut output = Vec::new();
    std::io::copy(&mut std::io::stdin(), &mut output).unwrap();

    let (code, reason) = match (length(&map, &file(2)), length(&map, &output)) {
        (Err(reason), _) => (1, format!("the answer file is wrong: {reason}")),
        (_, Err(reason)) => (43, reason),
        (Ok(best), Ok(own)) if own > best => (
            43,
            format!("a path of length {own}, but {best} is possible"),
        ),
        (Ok(best), Ok(own)) if own < best => (
            1,
            format!("the answer file is wrong: {own} beats its {best}"),
        ),
        _ => return ExitCode::from(42),
    };
    eprintln!("{reason}");
    ExitCode::from(code)
}
