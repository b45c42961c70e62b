//! Properties of every input, tested on random ones.

use std::collections::BTreeSet;

use proptest::prelude::*;

use super::*;

proptest! {
    #![proptest_config(crate::support::seeded::cases(2000))]

    #[test]
    fn every_generated_input_is_valid_and_reads_back_the_same(which in 0..ALL.len() + NEWER.len(), seed: u64) {
        let description = parse(every_description()[which]);
        let input = any_input(&description, seed);
        prop_assert_eq!(description.objection(&input.text), None);
        prop_assert_eq!(description.read(&input.text).unwrap(), input);
    }

    #[test]
    fn shrinking_plain_text_never_makes_it_longer(which in 0..ALL.len(), seed: u64) {
        let description = parse(ALL[which]);
        let style = Style::any(&mut Random::new(seed, 0), Some(4));
        let input = description.generate(&style, &mut Random::new(seed, 1)).unwrap();
        let result = shrunk(&description, false, &input.text, |text| 2 * text.len() > input.text.len());
        prop_assert!(result.len() <= input.text.len());
    }

    #[test]
    fn every_shrunk_input_is_valid_and_no_larger(which in 0..ALL.len() + NEWER.len(), seed: u64, rarity in 1..6_u8) {
        let description = parse(every_description()[which]);
        let input = any_input(&description, seed);
        let lot = |text: &[u8]| crate::support::digest::Digest::of(text).0[0] % rarity;
        let result = shrunk(&description, true, &input.text, |text| lot(text) == lot(&input.text));
        prop_assert!(!input.is_smaller_than(&description.read(result.as_bytes()).unwrap()));
    }

    #[test]
    fn a_corrupted_input_is_refused(which in 0..ALL.len(), seed: u64, position: prop::sample::Index, how in 0..9) {
        let description = parse(ALL[which]);
        let mut text = String::from_utf8(any_input(&description, seed).text).unwrap();
        let gaps: Vec<_> = text.match_indices([' ', '\n']).map(|(at, _)| at).collect();
        let gap = *position.get(&gaps);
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

    /// Checks the validator against code that shares nothing with the walk.
    #[test]
    fn a_changed_graph_is_valid_exactly_if_it_is_still_simple_and_connected(seed: u64, position: prop::sample::Index, vertex in 0..8_i64) {
        let description = parse(GRAPH).narrowed("N <= 6").unwrap();
        let mut all = numbers(&any_input(&description, seed).text);
        let n = all[0];
        let end = position.index(2 * all[1] as usize);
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
    fn no_text_makes_the_parser_or_what_follows_it_panic(which in 0..ALL.len() + NEWER.len(), position: prop::sample::Index, cut in 0..4_usize, word in prop::sample::select(vec![
        "", "N", "i", "|", "-", "0", "1e18", "1e38", "-9223372036854775808", "^", "*N", "/0", ".5", "\n", "\n  ", ":", "[N]", ",", " is ", "<", "=", "!=", "\"", "한", "sum of ", ";", " or ", " until 0", "(", ")", "count of 1 in ", " in each test",
    ])) {
        let mut text = every_description()[which].to_owned();
        let at = position.index(text.len());
        text.replace_range(at..text.len().min(at + cut), word);
        match Description::parse(&text) {
            Err(error) => prop_assert!(text.get(error.at).is_some() && !error.help.is_empty()),
            Ok(description) => {
                let mut random = Random::new(at as u64, 0);
                if let Ok(input) = description.generate(&Style::any(&mut random, Some(5)), &mut random) {
                    prop_assert_eq!(description.objection(&input.text), None);
                }
            }
        }
    }
}
