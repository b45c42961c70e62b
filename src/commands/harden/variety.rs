//! Choosing cases for the wrong programs that nobody has written yet.
//!
//! The smallest input against a mutant rejects little else. So the cases are topped up with the
//! boundaries and with inputs of every size. Of inputs of like size, the one is taken on which the
//! most wrong programs fail, where a program that is hard to catch counts for more.

use std::collections::HashSet;
use std::time::{Duration, Instant};

use super::cover;
use crate::judge::BuiltSubmission;
use crate::judge::search::{StressTester, VariedCases};
use crate::problem::Case;
use crate::support::content::Content;
use crate::support::diagnostic::Result;
use crate::support::limits::MIB;
use crate::support::parallel;

const CANDIDATES_PER_CASE: usize = 15;
/// The size of all the added inputs together, since they go into a repository.
const MAX_BYTES: u64 = 16 * MIB;
/// How much an answer that no case has yet counts, where catching the rarest program counts 1.
const NEW_ANSWER_WEIGHT: f64 = 0.25;

pub struct TopUp<'a> {
    pub tester: &'a StressTester<'a>,
    /// The cases that the problem has, or is about to get.
    pub present: Vec<&'a Case>,
    pub wrong: Vec<BuiltSubmission<'a>>,
    pub group: &'a str,
    pub time: Duration,
}

impl TopUp<'_> {
    /// Up to `count` new cases, each with the number of wrong programs that it rejects.
    pub fn choose(&self, count: usize) -> Result<Vec<(Case, usize)>> {
        let started = Instant::now();
        let inputs = HashSet::<_>::from_iter(self.present.iter().map(|case| case.input.digest()));
        let bounds = self
            .tester
            .problem
            .described
            .as_ref()
            .map(|described| described.of_group(self.group));
        let is_wanted = |input: &Content| {
            let fits =
                |text: Vec<u8>| bounds.is_none_or(|bounds| bounds.objection(&text).is_none());
            !inputs.contains(&input.digest())
                && input.len() <= MAX_BYTES / 2
                && input.head(u64::MAX).is_ok_and(fits)
        };
        let VariedCases {
            mut boundaries,
            random,
        } = self.tester.varied_cases(
            count * CANDIDATES_PER_CASE,
            started + self.time / 2,
            is_wanted,
        )?;
        let step = boundaries.len().div_ceil(count.div_ceil(4)).max(1);
        boundaries = boundaries.into_iter().step_by(step).collect();
        let random_start = boundaries.len();
        let candidates = [boundaries, random].concat();
        let rejects = self.rejections(&candidates, self.time.saturating_sub(started.elapsed()))?;

        let mut by_size = Vec::from_iter(random_start..candidates.len());
        by_size.sort_by_key(|&index| candidates[index].input.len());
        let places = count.saturating_sub(random_start).min(by_size.len());
        let edge = |place: usize| place * by_size.len() / places;
        let mut classes = Vec::from_iter((0..random_start).map(|index| vec![index]));
        classes.extend((0..places).map(|place| by_size[edge(place)..edge(place + 1)].to_vec()));
        Ok(self.best_of_each(classes, &candidates, &rejects))
    }

    /// For each wrong program, whether each candidate rejects it, as far as `time` allows.
    fn rejections(&self, candidates: &[Case], time: Duration) -> Result<Vec<Vec<bool>>> {
        let inputs = Vec::from_iter(candidates.iter().map(|case| case.input.clone()));
        let at_once = rayon::current_num_threads().min(self.wrong.len());
        let turn = time * at_once as u32 / self.wrong.len().max(1) as u32;
        parallel::try_map(&self.wrong, |&program| {
            cover::rejecting(self.tester, program, &inputs, Some(Instant::now() + turn))
        })
    }

    fn best_of_each(
        &self,
        mut classes: Vec<Vec<usize>>,
        candidates: &[Case],
        rejects: &[Vec<bool>],
    ) -> Vec<(Case, usize)> {
        let rarity = |row: &Vec<bool>| {
            1.0 / (row.iter().filter(|&&rejects| rejects).count().max(1) as f64).sqrt()
        };
        let mut weights = Vec::from_iter(rejects.iter().map(rarity));
        let mut answers =
            HashSet::<_>::from_iter(self.present.iter().map(|case| case.answer.digest()));
        let mut chosen = Vec::new();
        let mut bytes = 0;
        // If the space runs out, the longest inputs are the ones to go without.
        classes.sort_by_key(|class| candidates[class[0]].input.len());
        for class in classes {
            let catches =
                |index: usize| (0..rejects.len()).filter(move |&program| rejects[program][index]);
            let worth = |&index: &usize| {
                let is_new = !answers.contains(&candidates[index].answer.digest());
                catches(index).map(|program| weights[program]).sum::<f64>()
                    + f64::from(is_new) * NEW_ANSWER_WEIGHT
            };
            let fitting = class
                .into_iter()
                .filter(|&index| bytes + candidates[index].input.len() <= MAX_BYTES);
            let Some(best) = fitting.max_by(|a, b| worth(a).total_cmp(&worth(b))) else {
                continue;
            };
            catches(best).for_each(|program| weights[program] *= 0.75);
            answers.insert(candidates[best].answer.digest());
            bytes += candidates[best].input.len();
            chosen.push((candidates[best].clone(), catches(best).count()));
        }
        chosen
    }
}
