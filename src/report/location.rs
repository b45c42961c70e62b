//! Where in the repository a failure is, for the reports that CI systems read.

use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use regex_lite::Regex;

use crate::judge::Judgement;
use crate::support::text;

/// `name.ext:12`, as compilers and most runtimes write it, or Python's `name.py", line 12`.
static FILE_AND_LINE: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r#"([^\s/"(]+\.\w+)(?::|", line |\()(\d+)"#).expect("it is valid"));

/// The file of a program's failure, and the line if a cause, a compiler or a traceback names one.
pub fn of_failure(judgement: &Judgement) -> (PathBuf, Option<usize>) {
    let source = &judgement.source;
    let path_of = |name: &str| {
        let mut real_names = source.files.iter().flat_map(|file| &file.real_name);
        let real =
            real_names.find(|real| real.file_name().is_some_and(|own| text::name(own) == name))?;
        Some(if source.path.is_dir() {
            source.path.join(real)
        } else {
            source.path.clone()
        })
    };
    let named_in = |text: &str| {
        let found = FILE_AND_LINE.captures_iter(text);
        Vec::from_iter(found.filter_map(|parts| Some((path_of(&parts[1])?, parts[2].parse().ok()))))
    };
    let place = match &judgement.failure {
        Some(failure) => {
            let mut causes = failure.causes.iter();
            let of_cause =
                causes.find_map(|cause| Some((path_of(cause.file.as_ref()?)?, cause.line)));
            let mut in_stderr = named_in(&failure.stderr).into_iter();
            // Python lists the innermost call last, and the others list it first.
            of_cause.or_else(|| {
                if failure.stderr.contains("\", line ") {
                    in_stderr.next_back()
                } else {
                    in_stderr.next()
                }
            })
        }
        None => {
            let first_error = judgement
                .message
                .lines()
                .find(|line| line.contains("error"));
            let mut places = named_in(first_error.unwrap_or_default())
                .into_iter()
                .chain(named_in(&judgement.message));
            places.next()
        }
    };
    let entry = || {
        let name = source.entry().real_name.as_ref()?.file_name()?;
        path_of(&text::name(name))
    };
    place.unwrap_or_else(|| (entry().unwrap_or(source.path.clone()), None))
}

/// A path from the repository's root under GitHub Actions, and else as the user would type it.
pub fn in_repository(path: &Path) -> String {
    let root =
        std::env::var_os("GITHUB_WORKSPACE").and_then(|root| Path::new(&root).canonicalize().ok());
    let below_root = root
        .zip(path.canonicalize().ok())
        .and_then(|(root, path)| Some(text::name(path.strip_prefix(root).ok()?)));
    below_root.unwrap_or_else(|| text::path(path))
}
