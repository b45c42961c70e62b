//! A manifest's description of the input, and the groups of cases that narrow it.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::format::native::NativeLoader;
use super::format::native::manifest::GroupTables;
use super::scoring::{is_in_group, linked_groups};
use super::{Problem, files};
use crate::problem::input::{Description, ParseError};
use crate::support::diagnostic::{Diagnostic, Result};
use crate::support::text;
use crate::support::text_file::{Origin, Spanned};

#[derive(Debug)]
pub struct DescribedInput {
    pub whole: Arc<Description>,
    groups: BTreeMap<String, (Arc<Description>, Origin)>,
    /// Each group with rules that includes others, and those others.
    inclusions: Vec<(String, Vec<String>)>,
}

impl DescribedInput {
    pub(super) fn read(
        loader: &NativeLoader,
        input: Option<Spanned<String>>,
        tables: GroupTables,
        is_thorough: bool,
    ) -> Result<Option<Self>> {
        let mut with_rules = tables
            .iter()
            .filter_map(|(name, table)| Some((name, table.rules.as_ref()?)));
        let Some(input) = input else {
            return match with_rules.next() {
                Some((_, rules)) => Err(needs_description(&loader.origin(rules))),
                None => Ok(None),
            };
        };
        let whole = Description::parse(input.get_ref());
        let whole = whole.map_err(|error| locate(loader, &input, error))?;
        let mut described =
            Self::without_groups(if is_thorough { whole.thorough() } else { whole });
        for (name, rules) in with_rules {
            let narrowed = (
                narrow(loader, &described.whole, rules)?,
                loader.origin(name),
            );
            let name = name.get_ref();
            described.groups.insert(name.clone(), narrowed);
            let included = linked_groups(name, &tables, |table| table.include.iter());
            described
                .inclusions
                .extend((!included.is_empty()).then(|| (name.clone(), included)));
        }
        Ok(Some(described))
    }

    pub fn without_groups(whole: Description) -> Self {
        Self {
            whole: Arc::new(whole),
            groups: BTreeMap::new(),
            inclusions: Vec::new(),
        }
    }

    pub fn of_group(&self, group: &str) -> &Arc<Description> {
        self.groups
            .get(group)
            .map_or(&self.whole, |(description, _)| description)
    }

    /// The other groups with rules that include a case: each one's description, name and place.
    pub fn including(&self, case: &str) -> impl Iterator<Item = (&Description, &str, &Origin)> {
        let includes = move |(_, included): &&(String, Vec<String>)| {
            included.iter().any(|group| is_in_group(case, group))
        };
        self.inclusions.iter().filter(includes).map(|(name, _)| {
            let (description, origin) = &self.groups[name];
            (&**description, &**name, origin)
        })
    }

    /// Refuses a group that has bounds but no cases, which usually means that its name is misspelt.
    pub fn require_cases<'a>(&self, cases: impl Iterator<Item = &'a str> + Clone) -> Result<()> {
        let groups = || cases.clone().map(files::group_of);
        let mut unused = self.groups.iter().filter(|(name, _)| {
            groups().all(|group| group != *name)
                && self.inclusions.iter().all(|(other, _)| other != *name)
        });
        let Some((name, (_, origin))) = unused.next() else {
            return Ok(());
        };
        let help = match text::nearest(name, groups()) {
            Some(nearest) => format!("did you mean `{nearest}`?"),
            None => "add cases to it, or remove it".to_owned(),
        };
        Err(origin
            .error(format!("the group `{name}` has no cases"))
            .help(help))
    }
}

impl Problem {
    pub fn description(&self) -> Option<&Arc<Description>> {
        self.described.as_ref().map(|described| &described.whole)
    }

    /// The description that this case's input must meet, including its group's narrower bounds.
    pub fn description_of_case(&self, case: &str) -> Option<&Arc<Description>> {
        Some(self.described.as_ref()?.of_group(files::group_of(case)))
    }
}

pub(super) fn narrow(
    loader: &NativeLoader,
    description: &Description,
    rules: &Spanned<String>,
) -> Result<Arc<Description>> {
    let narrowed = description.narrowed(rules.get_ref()).map(Arc::new);
    narrowed.map_err(|error| locate(loader, rules, error))
}

pub(super) fn needs_description(origin: &Origin) -> Diagnostic {
    let error = origin.error("this needs a description of the input, and the problem has none");
    error.help("add one above the first table, such as input = \"\"\"N\n1 <= N <= 100\"\"\"")
}

fn locate(loader: &NativeLoader, text: &Spanned<String>, error: ParseError) -> Diagnostic {
    let Origin(file, whole) = loader.origin(text);
    let at = file.place_in_string(whole, text.get_ref(), error.at);
    file.error(at, error.message).help(error.help)
}
