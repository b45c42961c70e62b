//! Divides a homework into uploads. There may be a folder or an export for each problem.

use std::collections::HashSet;

use super::names::HomeworkNames;
use crate::commands::grade::import::ImportOptions;
use crate::commands::grade::import::layout::{self, ClassLayout, Root};
use crate::commands::grade::import::shape::{FolderClassifier, children, is_file, stem};
use crate::commands::grade::import::tree::{Contents, Node};
use crate::commands::grade::import::upload::StudentUpload;
use crate::commands::grade::import::words::says_late;
use crate::support::diagnostic::{Diagnostic, Result};
use crate::support::text;

pub fn divide(
    roots: &[Root],
    names: &HomeworkNames,
    classifier: &FolderClassifier,
    request: &ImportOptions,
) -> Result<ClassLayout> {
    let mut entries = Vec::from_iter(roots.iter().map(|root| &root.node));
    let mut is_wrapped_as_late = false;
    // A notebook or a document beside the problems' folders may be a student's too.
    let mut loose = Vec::new();
    while let [only] = entries[..] {
        is_wrapped_as_late |= says_late(&only.name);
        entries = children(only);
        loose.extend(entries.extract_if(.., |entry| !classifier.could_hold_work(entry)));
    }
    let Some(folders) = problem_folders(&entries, names, classifier) else {
        refuse_contradictions(&entries, names, classifier)?;
        return Ok(layout::divide(roots, request.unit, classifier));
    };
    let mut class = layout::divide_entries(&loose, classifier);
    for (problem, folder) in folders {
        let mut part = layout::divide_folder(folder, classifier);
        let holds_it = |root: &&Root| roots.len() == 1 || std::ptr::eq(&root.node, folder);
        let is_late = is_wrapped_as_late
            || says_late(&folder.name)
            || roots.iter().filter(holds_it).any(Root::is_called_late);
        for upload in &mut part.uploads {
            upload.problem = Some(problem);
            upload.is_in_late_folder = is_late;
        }
        class.uploads.extend(part.uploads);
        class.skipped.extend(part.skipped);
    }
    Ok(class)
}

/// The folders or exports, if there is one for each problem with the students inside it.
fn problem_folders<'a>(
    entries: &[&'a Node],
    names: &HomeworkNames,
    classifier: &FolderClassifier,
) -> Option<Vec<(usize, &'a Node)>> {
    let as_folder = |node: &&'a Node| {
        if let Some(problem) = problem_of_export(node, names, classifier) {
            return Some((problem, *node));
        }
        let problem = names.of_folder(&stem(node)).filter(|_| !is_file(node))?;
        // A student who is called `b` has files that are named after several problems.
        let names_another = |child: &&Node| {
            names
                .of_folder(&stem(child))
                .is_some_and(|named| named != problem)
        };
        let inner = children(node);
        let is_a_student = classifier.names_student(&stem(node))
            || inner.iter().copied().filter(names_another).count() * 2 >= inner.len();
        // The number of `week_2.zip` may count downloads or sections.
        let has_other_problems = || {
            let mut files = Contents::inside(node).files;
            files.retain(|file| classifier.source_options.is_code(&file.name));
            let others = files
                .iter()
                .filter(|file| names.contradicts(&file.name, problem, &[]));
            others.count() * 4 > files.len()
        };
        let is_for_problem = names.is_spelled_out_in(&stem(node), &[]) || !has_other_problems();
        (is_for_problem && !is_a_student).then_some((problem, *node))
    };
    let folders: Vec<_> = entries.iter().map(as_folder).collect::<Option<_>>()?;
    folders
        .iter()
        .any(|(_, node)| classifier.is_class(node))
        .then_some(folders)
}

/// The problem that an export is named after, unless most of its students have files for several.
fn problem_of_export(
    node: &Node,
    names: &HomeworkNames,
    classifier: &FolderClassifier,
) -> Option<usize> {
    let name = stem(node);
    let problem = names.of_folder(&name)?;
    if is_file(node) || !names.is_spelled_out_in(&name, &[]) {
        return None;
    }
    let mut uploads = layout::divide_folder(node, classifier).uploads;
    uploads.retain(|upload| upload.export.is_some());
    let has_several = |upload: &&StudentUpload| {
        let files = upload.parts.iter().flat_map(|part| &part.contents.files);
        let named = files.filter_map(|file| names.of_file("", &file.name, &[], &[]));
        HashSet::<_>::from_iter(named).len() > 1
    };
    (uploads.iter().filter(has_several).count() * 2 < uploads.len()).then_some(problem)
}

/// Among other uploads, an export's name counts for nothing. A file in it must not then become an attempt
/// at another problem.
fn refuse_contradictions(
    entries: &[&Node],
    names: &HomeworkNames,
    classifier: &FolderClassifier,
) -> Result<()> {
    let with_problem = |&node| Some((problem_of_export(node, names, classifier)?, node));
    let exports = Vec::from_iter(entries.iter().filter_map(with_problem));
    if exports.iter().all(|(problem, _)| *problem == exports[0].0) {
        return Ok(());
    }
    for (problem, export) in exports {
        let files = Contents::inside(export).files;
        let mut paths = files.iter().map(|file| &file.name);
        if let Some(path) = paths.find(|path| names.contradicts(path, problem, &[])) {
            let message = format!(
                "{} is named after one problem, and {} in it after another",
                text::inline(&export.name),
                text::name(path)
            );
            return Err(Diagnostic::bad_input(message)
                .help("put the other uploads into folders that are named after problems too"));
        }
    }
    Ok(())
}
