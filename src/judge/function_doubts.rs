//! Reasons why a function that fails may be right all the same. Each is a hint, and keeps `grade` from giving
//! a mark.

use super::Judgement;
use super::check::ONLY_ROUNDING;
use crate::problem::Problem;
use crate::program::function::Function;
use crate::support::verdict::Verdict;

const IS_REDEFINED: &str =
    "the function is defined twice, and only the last one is called: remove or rename the other";
const PRINTS_TOO_MUCH: &str = "the function prints more than the output limit, and only its result counts: \
    remove its `print` calls";
const IS_ROUNDED: &str = "a result is off only by a float's rounding error, which the problem allows \
    only with `checker = \"float\"`";

pub fn doubt_about(
    problem: &Problem,
    function: &Function,
    judgement: &Judgement,
) -> Option<&'static str> {
    if function.is_redefined_in(&judgement.source.entry().text()) {
        return Some(IS_REDEFINED);
    }
    judgement
        .costly_failures(&problem.scoring)
        .map(|case| &case.run_result)
        .find_map(|run| match run.verdict {
            Verdict::OutputLimitExceeded => Some(PRINTS_TOO_MUCH),
            Verdict::WrongAnswer if run.message.ends_with(ONLY_ROUNDING) => Some(IS_ROUNDED),
            _ => None,
        })
}
