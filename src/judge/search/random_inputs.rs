//! Where new inputs come from: the description's boundaries and random styles, and generators.

use super::StressTester;
use crate::judge::check::objection_of;
use crate::problem::input::{Description, Input, Random, Style};
use crate::support::content::Content;
use crate::support::diagnostic::Result;
use crate::support::digest::Digest;

/// How far sizes may go in each class of random inputs.
const SIZE_CLASSES: [Option<u64>; 10] = [
    Some(1),
    Some(2),
    Some(4),
    Some(7),
    Some(15),
    Some(60),
    Some(250),
    Some(2000),
    Some(16_000),
    None,
];
/// Starting a program costs about as much as making and reading this many bytes.
const COST_OF_A_RUN: u64 = 4000;
/// A generator that crashes may first have run for long.
const COST_OF_A_FAILURE: u64 = 100 * COST_OF_A_RUN;
/// Each size class starts after about this many inputs of the previous class.
const HEAD_START: u64 = 20;

/// Random inputs, of growing size at first. Then each class of sizes gets about the same time.
pub struct RandomInputs {
    drawn: u64,
    spent: [u64; SIZE_CLASSES.len()],
    /// The same for each generator command.
    spent_on_commands: Vec<u64>,
    /// What each draw is charged, besides its bytes.
    cost_of_a_run: u64,
}

impl RandomInputs {
    pub fn new() -> Self {
        Self {
            drawn: 0,
            spent: std::array::from_fn(|class| class as u64 * HEAD_START * COST_OF_A_RUN),
            spent_on_commands: Vec::new(),
            cost_of_a_run: COST_OF_A_RUN,
        }
    }

    /// Starts at a seed that `key` gives. Another problem may make its secret cases from the same
    /// generator, with the seeds 1, 2 and so on.
    pub fn from_large_seed(key: Digest) -> Self {
        let [a, b, c, ..] = key.0;
        Self {
            drawn: u32::from_be_bytes([a % 32 + 1, b, c, 0]).into(),
            ..Self::new()
        }
    }

    /// Random inputs of all sizes from the start, of which only the very large are fewer.
    pub fn of_all_sizes() -> Self {
        Self {
            spent: Default::default(),
            cost_of_a_run: 100 * COST_OF_A_RUN,
            ..Self::new()
        }
    }

    /// Draws an input from the description or a generator. `None` if the draw gave no valid input.
    pub fn draw(&mut self, tester: &StressTester) -> Result<Option<Content>> {
        self.drawn += 1;
        let mut random = Random::new(self.drawn, 0);
        let is_generators_turn = !tester.generators.is_empty() && self.drawn.is_multiple_of(4);
        match &tester.description {
            Some(description) if tester.draws_inputs && !is_generators_turn => {
                Ok(self.derive(description, &mut random))
            }
            _ if tester.generators.is_empty() => Ok(None),
            description => {
                let Some(input) = self.generate(tester, &mut random)? else {
                    return Ok(None);
                };
                let objection = |description| objection_of(description, &input);
                let objection = description.as_deref().map_or(Ok(None), objection)?;
                Ok(objection.is_none().then_some(input))
            }
        }
    }

    /// Runs the command that has had the least time, so that one with small inputs is run most often.
    fn generate(&mut self, tester: &StressTester, random: &mut Random) -> Result<Option<Content>> {
        let spent = &mut self.spent_on_commands;
        spent.resize(tester.generators.len(), 0);
        let index = (0..spent.len())
            .min_by_key(|&index| spent[index])
            .unwrap_or(0);
        let (generator, command) = &tester.generators[index];
        let number = command.numbers.start + random.below(command.numbers.len().max(1));
        let arguments = command.arguments_for(number, self.drawn as u32);
        let made = generator.files("a new input", &arguments, command.may_write.as_slice());
        let input = match made {
            Ok((printed, written)) => Some(written.into_iter().flatten().next().unwrap_or(printed)),
            Err(_) if command.may_fail => None,
            Err(error) => return Err(error),
        };
        spent[index] += self.cost_of_a_run + input.as_ref().map_or(COST_OF_A_FAILURE, Content::len);
        Ok(input)
    }

    /// Draws an input, and returns it if it is both shorter and smaller than `limit`.
    pub fn draw_shorter(&mut self, description: &Description, limit: &Input) -> Option<Content> {
        self.drawn += 1;
        let mut random = Random::new(self.drawn, 1);
        let words = limit
            .text
            .iter()
            .filter(|byte| byte.is_ascii_whitespace())
            .count();
        let reach = 1 << random.below(words.max(2).ilog2() as usize + 1);
        let input = description
            .generate(&Style::any(&mut random, Some(reach)), &mut random)
            .ok()?;
        (input.text.len() < limit.text.len() && input.is_smaller_than(limit))
            .then(|| Content::from_bytes(&input.text))
    }

    fn derive(&mut self, description: &Description, random: &mut Random) -> Option<Content> {
        let class = (0..SIZE_CLASSES.len()).min_by_key(|&class| self.spent[class])?;
        let input = description.generate(&Style::any(random, SIZE_CLASSES[class]), random);
        // A failed draw may have taken as long as a large input.
        let bytes = input
            .as_ref()
            .map_or(SIZE_CLASSES[class].unwrap_or(1 << 20), |input| {
                input.text.len() as u64
            });
        self.spent[class] += self.cost_of_a_run + bytes;
        Some(Content::from_bytes(&input.ok()?.text))
    }
}

/// The description's boundary inputs, starting at index `first`.
pub fn boundaries(
    description: &Description,
    first: usize,
) -> impl Iterator<Item = Option<Content>> {
    description
        .boundaries()
        .into_iter()
        .skip(first)
        .map(|name| {
            let input = description.generate(&Style::parse(name).ok()?, &mut Random::new(0, 0));
            Some(Content::from_bytes(&input.ok()?.text))
        })
}
