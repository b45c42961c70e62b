//! Tests that the C validator agrees with the description that it was generated from.

use std::fs::{self, File};
use std::process::{Command, Stdio};

use super::*;

const ARITHMETIC: &str = "A B X\n|A|, |B| <= 9; X is a float with at most 2 decimals\n\
    A / 2 >= B % 3 - 6; A - B % 3 <= X * 0.5 + 4; min(A, 0)^3 <= X < max(B, 1)^2; A * 10^30 < 7 * 10^30";

/// Replaces one word of `text` with an odd value or another word, and sometimes breaks the spacing.
fn changed(text: &[u8], random: &mut Random) -> Vec<u8> {
    let mut words = Vec::from_iter(text.split_inclusive(u8::is_ascii_whitespace).map(Vec::from));
    let [index, other] = [(); 2].map(|()| random.below(words.len()));
    let odd = [
        "0",
        "1",
        "2",
        "-1",
        "-0",
        "01",
        "1.",
        ".5",
        "0.50",
        "",
        "a",
        "9223372036854775808",
    ];
    let mut new = match random.below(3) {
        0 => random.pick(&odd).into(),
        _ => words[other].trim_ascii().to_vec(),
    };
    new.extend(match random.below(12) {
        0 => random.pick(&[None, Some(&b' '), Some(&b'\n')]),
        _ => words[index].last(),
    });
    words[index] = new;
    words.concat()
}

#[test]
fn the_validator_in_c_agrees_on_valid_and_changed_inputs() {
    let folder = tempfile::tempdir().unwrap();
    let [source, program, input] =
        ["validator.c", "validator", "input"].map(|name| folder.path().join(name));
    let all = Vec::from_iter(
        every_description()
            .into_iter()
            .chain([ARITHMETIC])
            .map(parse),
    );
    let groups = Vec::from_iter(
        all.iter()
            .enumerate()
            .map(|(index, description)| (index.to_string(), description)),
    );
    fs::write(&source, all[0].as_c_validator(&groups)).unwrap();
    // Rust itself links with `cc`.
    let built = Command::new("cc")
        .args(["-O1", "-Wall", "-Werror", "-o"])
        .args([&program, &source])
        .status();
    assert!(built.unwrap().success());

    let mut random = Random::new(1, 0);
    let mut verdicts = [0; 2];
    for (group, description) in &groups {
        for round in 0..300 {
            let made = description.generate(&Style::any(&mut random, Some(4)), &mut random);
            let Ok(Input { mut text, .. }) = made else {
                continue;
            };
            if round % 6 > 0 {
                text = changed(&text, &mut random);
            }
            fs::write(&input, &text).unwrap();
            let mut run = Command::new(&program);
            let ended = run
                .arg(group)
                .stdin(File::open(&input).unwrap())
                .stderr(Stdio::null())
                .status();
            let is_refused = usize::from(description.objection(&text).is_some());
            assert_eq!(
                ended.unwrap().code(),
                Some(42 + is_refused as i32),
                "{group}: {}",
                text.escape_ascii()
            );
            verdicts[is_refused] += 1;
        }
    }
    assert!(verdicts.iter().all(|&count| count > 1500), "{verdicts:?}");
}
