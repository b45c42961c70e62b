//! Snapshots: one version of a problem, packed in one file that any worker can judge from.
//!
//! The file is an uncompressed zip with no timestamps, so equal problems have equal digests. The
//! database and the API call a snapshot's digest its `edition`.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::File;
use std::io::{self, Seek};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use zip::write::SimpleFileOptions;

use crate::judge::cases::PlannedChange;
use crate::problem::{self, HIDDEN_FILES, InputRecipe, Problem};
use crate::program::language::Languages;
use crate::support::cache::Cache;
use crate::support::content::{Content, ReadMode};
use crate::support::diagnostic::{Diagnostic, Result};
use crate::support::digest::Digest;
use crate::support::limits::{GIB, Size};
use crate::support::{folder, text};

const INDEX: &str = "edition.json";
const FORMAT: u32 = 1;
const MAX_BYTES: u64 = 4 * GIB;
const MAX_FILES: usize = 190_000;

#[derive(Serialize, Deserialize)]
struct SnapshotIndex {
    format: u32,
    name: String,
    /// The problem's folder within the zip.
    folder: PathBuf,
}

/// An unpacked snapshot. Its files are deleted when it is dropped.
pub struct ProblemSnapshot {
    pub problem: Problem,
    _folder: tempfile::TempDir,
}

/// The programs that judging runs besides the submission.
pub fn judging_tools(problem: &Problem) -> Vec<&Path> {
    let checkers = problem.checker.programs();
    let mut tools = Vec::from_iter(
        checkers
            .iter()
            .chain(&problem.interactor)
            .map(|tool| &*tool.path),
    );
    let pinned = problem.recipes.iter().filter(|recipe| !recipe.commit);
    let packaged = problem.listed_cases().iter();
    let ungenerated = packaged.clone().filter(|case| !case.input.exists());
    let recipes = pinned
        .clone()
        .map(|recipe| &recipe.input)
        .chain(ungenerated.flat_map(|case| &case.recipe));
    for recipe in recipes {
        match recipe {
            InputRecipe::Run { generator, .. } => tools.push(generator),
            InputRecipe::Derived { .. } => {
                tools.extend(problem.validators.iter().map(|tool| &*tool.path))
            }
            InputRecipe::Text(_) => {}
        }
    }
    if pinned.count() > 0 || packaged.clone().any(|case| !case.answer.exists()) {
        tools.extend(problem.reference.as_deref());
    }
    tools
}

/// The programs that a search for a failing input runs.
pub fn searching_tools(problem: &Problem) -> Vec<&Path> {
    let mut tools = judging_tools(problem);
    tools.extend(problem.reference.as_deref());
    tools.extend(problem.validators.iter().map(|tool| &*tool.path));
    tools.extend(problem.generators.iter().map(|command| &*command.generator));
    tools
}

fn files_of(problem: &Problem) -> Result<BTreeSet<PathBuf>> {
    let mut roots = BTreeSet::from([&*problem.folder, &*problem.solutions]);
    roots.extend(searching_tools(problem));
    roots.extend(problem.include_paths.folders.iter().map(PathBuf::as_path));
    roots.extend(
        problem
            .recipes
            .iter()
            .filter_map(|recipe| match &recipe.input {
                InputRecipe::Run { generator, .. } => Some(&**generator),
                _ => None,
            }),
    );
    let hidden = HIDDEN_FILES.iter().map(|name| problem.folder.join(name));
    let mut files = BTreeSet::from_iter(hidden.filter(|path| path.is_file()));
    for root in roots.into_iter().filter(|root| root.exists()) {
        if root.is_dir() {
            files.extend(
                folder::files(root, problem.boundary_of_programs())?
                    .iter()
                    .map(|name| root.join(name)),
            );
            continue;
        }
        // A program outside the problem's folder may include the files beside it.
        let may_be_included = |path: &PathBuf| {
            let is_header = path
                .extension()
                .is_some_and(|extension| extension == "h" || extension == "hpp");
            path.is_file()
                && (is_header || path.extension() == root.extension())
                && folder::require_inside(path, problem.boundary_of_programs()).is_ok()
        };
        files.extend(
            folder::children(root.parent().unwrap_or(root))?
                .into_iter()
                .filter(may_be_included),
        );
    }
    Ok(files.iter().map(|path| folder::normalize(path)).collect())
}

/// The files of loose tests under the names of juror's own format, which mean the same in every
/// release. Empty if they already have those names.
fn renamed_tests(problem: &Problem) -> Result<Vec<(PathBuf, PathBuf)>> {
    if !problem.has_loose_tests() {
        return Ok(Vec::new());
    }
    let mut renamed = Vec::new();
    for case in problem.list_cases()?.cases {
        let files = [(Some(case.input), "in"), (case.answer, "ans")];
        renamed.extend(files.into_iter().filter_map(|(old, extension)| {
            let new = format!("{}.{extension}", case.name);
            Some((problem.folder.join(old?), problem.folder.join(new)))
        }));
    }
    let is_kept = |(old, new): &(PathBuf, PathBuf)| old == new || *old == new.with_extension("out");
    if renamed.iter().all(is_kept) {
        renamed.clear();
    }
    Ok(renamed)
}

fn digest_of(mut file: &File) -> io::Result<String> {
    file.rewind()?;
    let digest: Digest = blake3::Hasher::new().update_reader(file)?.finalize().into();
    Ok(digest.to_string())
}

/// Packs the problem as it would be after `changes`, and returns the snapshot's digest and file.
pub fn pack(problem: &Problem, changes: &[PlannedChange], cache: &Cache) -> Result<(String, File)> {
    let mut files: BTreeMap<_, Option<&Content>> = files_of(problem)?
        .into_iter()
        .map(|path| (path, None))
        .collect();
    let renamed = renamed_tests(problem)?;
    let load = |(old, _): &(PathBuf, PathBuf)| Content::load(old, ReadMode::Raw);
    let contents: Vec<_> = renamed.iter().map(load).collect::<Result<_>>()?;
    if !renamed.is_empty() {
        let looks_like_a_test = |path: &Path| {
            let extension = path.extension().unwrap_or_default();
            ["in", "ans", "out"]
                .iter()
                .any(|known| extension.eq_ignore_ascii_case(known))
        };
        files.retain(|path, _| !looks_like_a_test(path));
        renamed.iter().for_each(|(old, _)| _ = files.remove(old));
        files.extend(
            renamed
                .into_iter()
                .map(|(_, new)| new)
                .zip(contents.iter().map(Some)),
        );
    }
    for change in changes {
        match change.content() {
            Some(content) => files.insert(change.path.clone(), Some(content)),
            None => files.remove(&change.path),
        };
    }
    let size_of = |(path, content): (&PathBuf, &Option<&Content>)| match content {
        Some(content) => content.len(),
        None => path.metadata().map_or(0, |file| file.len()),
    };
    let size: u64 = files.iter().map(size_of).sum();
    if size > MAX_BYTES || files.len() > MAX_FILES {
        let message = format!(
            "{} holds more than {} or {MAX_FILES} files",
            problem.name,
            Size(MAX_BYTES)
        );
        return Err(Diagnostic::bad_input(message)
            .file(&problem.folder)
            .help("have its largest cases generated, with `commit = false`"));
    }
    // The name of the workspace's folder is left out, so that renaming it keeps the digest.
    let top = Path::new("files").join(if problem.boundary == problem.folder {
        problem.folder.file_name().unwrap_or_default()
    } else {
        "workspace".as_ref()
    });
    let path_in_zip = |path: &Path| top.join(path.strip_prefix(&problem.boundary).unwrap_or(path));
    let options = SimpleFileOptions::DEFAULT
        .compression_method(zip::CompressionMethod::Stored)
        .large_file(true);
    let unwritable = |error: io::Error| cache.unwritable(&error);
    let mut zip =
        zip::ZipWriter::new(tempfile::tempfile_in(cache.temp_folder()).map_err(unwritable)?);
    for (path, content) in &files {
        let mut add = || {
            zip.start_file(path_in_zip(path).to_string_lossy(), options)?;
            match content {
                Some(content) => io::copy(&mut content.reader()?, &mut zip),
                None => io::copy(&mut File::open(path)?, &mut zip),
            }
        };
        add().map_err(|error| Diagnostic::io("copy", path, &error))?;
    }
    let index = SnapshotIndex {
        format: FORMAT,
        name: problem.name.clone(),
        folder: path_in_zip(&problem.folder),
    };
    let finish = || {
        zip.start_file(INDEX, options)?;
        serde_json::to_writer(&mut zip, &index)?;
        let file = zip.finish()?;
        Ok((digest_of(&file)?, file))
    };
    finish().map_err(unwritable)
}

pub fn unpack(
    digest: &str,
    file: File,
    cache: &Cache,
    languages: &Languages,
) -> Result<ProblemSnapshot> {
    let unwritable = |error: io::Error| cache.unwritable(&error);
    if digest_of(&file).map_err(unwritable)? != digest {
        let message = format!("the database has no whole copy of version {digest} of the problem");
        return Err(Diagnostic::harness_error(message)
            .help("restore the database, or change the problem and rejudge"));
    }
    let folder = tempfile::tempdir_in(cache.temp_folder()).map_err(unwritable)?;
    let root = folder.path().join(text::UNPACKED);
    problem::extract(file, &root).map_err(unwritable)?;
    let index = std::fs::read(root.join(INDEX)).map_err(unwritable)?;
    let index = serde_json::from_slice::<SnapshotIndex>(&index)
        .ok()
        .filter(|index| index.format <= FORMAT);
    let index = index.ok_or_else(|| {
        Diagnostic::harness_error("the problem was stored by a newer juror")
            .help("upgrade this worker, and rejudge")
    })?;
    let mut problem = Problem::load_frozen(&root.join(index.folder), languages)?;
    problem.name = index.name;
    Ok(ProblemSnapshot {
        problem,
        _folder: folder,
    })
}
