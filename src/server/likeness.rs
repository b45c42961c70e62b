//! How much two snapshots look like one problem, whatever their names are.

use std::cell::RefCell;
use std::collections::{HashMap, HashSet};
use std::hash::Hash;
use std::rc::Rc;

use tokio::runtime::Handle;

use super::app::App;
use super::statement::Statement;
use crate::judge::cases;
use crate::problem::{Case, Visibility};
use crate::support::digest::Digest;

/// What a later snapshot has of an earlier one, from the weakest sign to the strongest.
#[derive(Clone, Copy, PartialEq, PartialOrd, Eq, Ord)]
pub enum Resemblance {
    None,
    Title,
    Cases,
    TitleAndCases,
}

/// The parts of a problem that stay when it is renamed.
#[derive(Default)]
struct Likeness {
    /// `None` if the problem has no title but its name.
    title: Option<String>,
    /// The digests of each case's input and answer.
    cases: HashSet<[Digest; 2]>,
    /// Those of the samples, or of all cases if there is no sample.
    known_cases: HashSet<[Digest; 2]>,
    inputs: HashSet<Digest>,
    statement: String,
    has_secrets: bool,
}

/// Compares snapshots, given by their digests. It unpacks each one once.
pub struct Likenesses<'a> {
    app: &'a App,
    runtime: &'a Handle,
    known: RefCell<HashMap<String, Rc<Likeness>>>,
}

impl<'a> Likenesses<'a> {
    pub fn new(app: &'a App, runtime: &'a Handle) -> Self {
        Self {
            app,
            runtime,
            known: RefCell::default(),
        }
    }

    pub fn resemblance(&self, earlier: &str, later: &str) -> Resemblance {
        let [earlier, later] = [earlier, later].map(|edition| self.get(edition));
        let has_title = earlier.title.is_some() && earlier.title == later.title;
        let has_cases = earlier.cases.intersection(&later.cases).count() * 2 > earlier.cases.len();
        match (has_title, has_cases) {
            (false, false) => Resemblance::None,
            (true, false) => Resemblance::Title,
            (false, true) => Resemblance::Cases,
            (true, true) => Resemblance::TitleAndCases,
        }
    }

    /// Whether the titles, the statements or the cases show that these are two problems. A new seed
    /// keeps the samples, and a correction keeps the samples or most of the answers.
    pub fn are_unrelated(&self, earlier: &str, later: &str) -> bool {
        // A title such as "Question 1" comes back every week.
        let has_new_cases = self.resemblance(earlier, later) <= Resemblance::Title;
        let has_new_answer = self.changes_an_answer(earlier, later);
        let [earlier, later] = [earlier, later].map(|edition| self.get(edition));
        let has_other_title =
            earlier.title.is_some() && later.title.is_some() && earlier.title != later.title;
        let keeps_answers = earlier.cases.intersection(&later.cases).count() * 2
            > earlier.inputs.intersection(&later.inputs).count();
        let has_same_task = keeps_answers && keeps_half(&earlier.inputs, &later.inputs);
        let has_other_cases =
            !keeps_half(&earlier.known_cases, &later.known_cases) && !has_same_task;
        let has_other_statement = earlier.statement != later.statement;
        has_new_cases && (has_other_title || has_other_cases || has_other_statement)
            || has_new_answer && has_other_title && has_other_statement
    }

    /// Whether an input that both have has got another answer.
    pub fn changes_an_answer(&self, earlier: &str, later: &str) -> bool {
        let [earlier, later] = [earlier, later].map(|edition| self.get(edition));
        let mut gone = earlier.cases.difference(&later.cases);
        gone.any(|[input, _]| later.inputs.contains(input))
    }

    pub fn have_same_cases(&self, first: &str, second: &str) -> bool {
        self.get(first).cases == self.get(second).cases
    }

    /// Whether a problem has only lost cases: all of its secret ones, or over half of them all.
    pub fn has_lost_cases(&self, earlier: &str, later: &str) -> bool {
        let [earlier, later] = [earlier, later].map(|edition| self.get(edition));
        later.inputs.is_subset(&earlier.inputs)
            && (earlier.has_secrets && !later.has_secrets
                || !keeps_half(&earlier.inputs, &later.inputs))
    }

    fn get(&self, edition: &str) -> Rc<Likeness> {
        let mut known = self.known.borrow_mut();
        let entry = known.entry(edition.to_owned());
        Rc::clone(entry.or_insert_with(|| Rc::new(self.read(edition).unwrap_or_default())))
    }

    /// `None` if the snapshot's cases cannot be made here.
    fn read(&self, edition: &str) -> Option<Likeness> {
        let unpacked = self.app.unpack(self.runtime, edition).ok()?;
        let problem = &unpacked.problem;
        let site = &self.app.site;
        let loaded = site.with_runner(|runner| cases::load(runner, problem));
        let cases = loaded.ok()?.cases;
        let is_sample = |case: &Case| case.visibility == Visibility::Sample;
        let has_sample = cases.iter().any(is_sample);
        let known = cases.iter().filter(|case| is_sample(case) || !has_sample);
        let digests = |case: &Case| [case.input.digest(), case.answer.digest()];
        Some(Likeness {
            title: (problem.title != problem.name).then(|| problem.title.clone()),
            has_secrets: !cases.iter().all(is_sample),
            known_cases: known.map(digests).collect(),
            inputs: cases.iter().map(|case| case.input.digest()).collect(),
            cases: cases.iter().map(digests).collect(),
            statement: Statement::text_of(problem).ok()?,
        })
    }
}

fn keeps_half<T: Eq + Hash>(earlier: &HashSet<T>, later: &HashSet<T>) -> bool {
    earlier.intersection(later).count() * 2 >= earlier.len()
}
