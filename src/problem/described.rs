//! A manifest's description of the input, and the groups of cases that narrow it.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::format::native::NativeLoader;
use super::format::native::manifest::GroupTable;
use super::{Problem, files};
use crate::problem::input::{Description, ParseError};
use crate::support::diagnostic::{Diagnostic, Result};
use crate::support::text;
use crate::support::text_file::{Origin, Spanned};

#[derive(Debug)]
pub struct DescribedInput {
    pub whole: Arc<Description>,
    groups: BTreeMap<String, (Arc<Description>, Origin)>,
}

impl DescribedInput {
    pub(super) fn read(
        loader: &NativeLoader,
        input: Option<Spanned<String>>,
        tables: BTreeMap<Spanned<String>, GroupTable>,
    ) -> Result<Option<Self>> {
        let Some(input) = input else {
            return match tables.values().next() {
                Some(table) => Err(needs_description(&loader.origin(&table.rules))),
                None => Ok(None),
            };
        };
        let whole = Description::parse(input.get_ref());
        let whole = whole.map_err(|error| locate(loader, &input, error))?;
        let mut groups = BTreeMap::new();
        for (name, table) in tables {
            let narrowed = (narrow(loader, &whole, &table.rules)?, loader.origin(&name));
            groups.insert(name.into_inner(), narrowed);
        }
        let whole = Arc::new(whole);
        Ok(Some(Self { whole, groups }))
    }

    #[cfg(test)]
    pub fn without_groups(whole: Description) -> Self {
        Self {
            whole: Arc::new(whole),
            groups: BTreeMap::new(),
        }
    }

    pub fn of_group(&self, group: &str) -> &Arc<Description> {
        self.groups
            .get(group)
            .map_or(&self.whole, |(description, _)| description)
    }

    /// Refuses a group that has bounds but no cases, which usually means that its name is misspelt.
    pub fn require_cases<'a>(&self, cases: impl Iterator<Item = &'a str> + Clone) -> Result<()> {
        let groups = || cases.clone().map(files::group_of);
        let mut unused = self
            .groups
            .iter()
            .filter(|(name, _)| groups().all(|group| group != *name));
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
