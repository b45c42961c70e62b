//! How much two snapshots look like one problem, whatever their names are.

use std::cell::RefCell;
use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use tokio::runtime::Handle;

use super::app::App;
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
    /// The digests of the samples' inputs, or of all inputs if there is no sample.
    known_inputs: HashSet<Digest>,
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

    /// Whether the titles, or else the samples, show that these are two problems. A new seed or a
    /// corrected answer changes neither.
    pub fn are_unrelated(&self, earlier: &str, later: &str) -> bool {
        let has_nothing_in_common = self.resemblance(earlier, later) == Resemblance::None;
        let [earlier, later] = [earlier, later].map(|edition| self.get(edition));
        let have_titles = earlier.title.is_some() && later.title.is_some();
        let has_other_inputs = !earlier.known_inputs.is_empty()
            && earlier.known_inputs.is_disjoint(&later.known_inputs);
        has_nothing_in_common && (have_titles || has_other_inputs)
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
        Some(Likeness {
            title: (problem.title != problem.name).then(|| problem.title.clone()),
            known_inputs: known.map(|case| case.input.digest()).collect(),
            cases: cases
                .iter()
                .map(|case| [case.input.digest(), case.answer.digest()])
                .collect(),
        })
    }
}
