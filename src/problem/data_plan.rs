//! A package's `data` folder as its `generators.yaml` says that it should be.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use regex_lite::Regex;

use crate::support::content::Content;
use crate::support::text_file::Origin;

/// The extensions of the files that a case can have.
pub const CASE_EXTENSIONS: [&str; 15] = [
    "in",
    "ans",
    "out",
    "in.statement",
    "ans.statement",
    "in.download",
    "ans.download",
    "interaction",
    "yaml",
    "hint",
    "desc",
    "png",
    "jpg",
    "svg",
    "pdf",
];

#[derive(Debug, Default)]
pub struct DataPlan {
    pub rules: Vec<CaseRule>,
    /// Each case's path without an extension, and the index of its rule. Cases that are included
    /// from another group share a rule.
    pub cases: BTreeMap<PathBuf, usize>,
    /// The files of settings that groups have.
    pub group_files: BTreeMap<PathBuf, Content>,
    /// The inputs in `data/sample` and `data/secret` that no rule makes.
    pub unlisted: Vec<PathBuf>,
}

/// How the files of one case are made.
#[derive(Clone, Debug)]
pub struct CaseRule {
    /// The case's path below `data`.
    pub name: String,
    pub generator: Option<GeneratorCall>,
    /// The files that are copied or written out, by extension. They replace the generator's.
    pub given: BTreeMap<&'static str, Content>,
    /// The extensions whose file is another of the case's files.
    pub aliases: Vec<(&'static str, &'static str)>,
    /// What writes the answer, if nothing above does.
    pub solution: RuleSolution,
    /// What the file with each extension should match.
    pub patterns: Vec<(&'static str, Regex)>,
    pub origin: Origin,
}

#[derive(Clone, Debug)]
pub struct GeneratorCall {
    pub generator: Arc<Path>,
    /// The arguments, with `{seed}` still in them.
    pub arguments: Vec<String>,
    pub seed: u32,
    /// How many seeds to try, from `seed` upwards, while the generator crashes.
    pub tries: u32,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum RuleSolution {
    /// The case is an example for a validator, and has only the files that it is given.
    NotNeeded,
    /// `solution` is set to nothing.
    Off,
    Reference,
    Program(PathBuf),
}

/// The path of a case's file. A case's name may have dots of its own.
pub fn case_file(case: &Path, extension: &str) -> PathBuf {
    case.with_added_extension(extension)
}

impl DataPlan {
    /// Whether the case has an input, unlike a sample that is only for the statement.
    pub fn has_input(&self, case: &Path) -> bool {
        let rule = self.cases.get(case).map(|&index| &self.rules[index]);
        rule.is_some_and(|rule| rule.generator.is_some() || rule.given.contains_key("in"))
    }

    /// The content of a file that is known without running a program.
    pub fn given(&self, file: &Path) -> Option<&Content> {
        let of_case = || {
            let rule = &self.rules[*self.cases.get(&file.with_extension(""))?];
            rule.given.get(file.extension()?.to_str()?)
        };
        self.group_files.get(file).or_else(of_case)
    }
}
