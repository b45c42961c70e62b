//! Reads a zip of uploads into a tree. No entry is ever written to disk under its own name.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use super::tree::{self, Node, NodeKind, Treatment};
use crate::program::{MAX_SOURCE_BYTES, SavedFile};
use crate::support::archive::{Archive, ArchiveEntry, ArchiveError};
use crate::support::cache::Cache;
use crate::support::diagnostic::{Diagnostic, Result};
use crate::support::folder::MAX_DEPTH;
use crate::support::limits::{GIB, MIB, Size};
use crate::support::spool::{FileSlice, Spool};
use crate::support::text;

const MAX_NESTING: usize = 4;
const MAX_NAME_LEN: usize = 1024;
/// The budget of an archive that the user names.
pub(super) const OUTER_BUDGET: UnpackBudget = UnpackBudget {
    bytes: 4 * GIB,
    entries: 500_000,
};
/// The budget of an archive found inside a folder or another archive.
const INNER_BUDGET: UnpackBudget = UnpackBudget {
    bytes: 512 * MIB,
    entries: 50_000,
};

/// How much an archive may unpack to, together with those inside it.
#[derive(Clone, Copy)]
pub(super) struct UnpackBudget {
    bytes: u64,
    pub(super) entries: usize,
}

pub struct ArchiveOpener {
    spool: Spool,
}

/// An entry as it goes into the tree. An ignored folder stands for all that is below it.
struct ListedEntry {
    stored: ArchiveEntry,
    path: Vec<String>,
    size: u64,
    /// Whether there is nothing to unpack.
    is_folder: bool,
    is_buried: bool,
}

impl ListedEntry {
    fn file_name(&self) -> &str {
        &self.path[self.path.len() - 1]
    }
}

pub fn is_archive(name: &str) -> bool {
    let extension = Path::new(name).extension();
    extension.is_some_and(|extension| extension.eq_ignore_ascii_case("zip"))
}

fn refusal(archive: &Path, why: impl std::fmt::Display, help: &str) -> Diagnostic {
    let message = format!("{} was refused: {why}", text::path(archive));
    Diagnostic::bad_input(message).file(archive).help(help)
}

fn too_large(archive: &Path, amount: String) -> Diagnostic {
    let why = format!("it unpacks to more than the {amount} that there is room for");
    refusal(
        archive,
        why,
        "make an archive of the sources alone, or unpack it yourself",
    )
}

fn unreadable(archive: &Path, error: impl Into<ArchiveError>) -> Diagnostic {
    match error.into() {
        ArchiveError::System(error) => Diagnostic::io("unpack", archive, &error),
        error @ ArchiveError::DuplicateNames => refusal(
            archive,
            error.to_string(),
            "unpack it yourself, and give each of the two its own name",
        ),
        ArchiveError::Unsupported(_) => refusal(
            archive,
            "it is compressed in an unusual way",
            "make it again as an ordinary zip, or unpack it yourself",
        ),
        error => refusal(
            archive,
            format!(
                "it is corrupt, or no zip ({})",
                text::inline(error.to_string())
            ),
            "download it or make it again",
        ),
    }
}

impl ArchiveOpener {
    pub fn new(cache: &Cache) -> Result<Self> {
        let spool = Spool::new(cache.temp_folder()).map_err(|error| cache.unwritable(&error))?;
        Ok(Self { spool })
    }

    pub fn open(&self, path: &Path, is_nested: bool) -> Result<Vec<Node>> {
        let mut budget = if is_nested {
            INNER_BUDGET
        } else {
            OUTER_BUDGET
        };
        let file = File::open(path).map_err(|error| Diagnostic::io("read", path, &error))?;
        if file.metadata().is_ok_and(|file| file.len() > budget.bytes) {
            return Err(too_large(path, Size(budget.bytes).to_string()));
        }
        let slice = if is_nested {
            self.spool.append(file)
        } else {
            FileSlice::whole(file)
        };
        self.unpack(
            path,
            slice.map_err(|error| unreadable(path, error))?,
            &mut budget,
            1,
        )
    }

    /// Reads an archive into nodes. What is unpacked is charged to `budget`, even if the archive is
    /// then refused.
    fn unpack(
        &self,
        label: &Path,
        slice: FileSlice,
        budget: &mut UnpackBudget,
        depth: usize,
    ) -> Result<Vec<Node>> {
        let mut zip = Archive::open(slice, budget.entries).map_err(|error| match error {
            ArchiveError::TooManyEntries => too_large(label, format!("{} entries", budget.entries)),
            error => unreadable(label, error),
        })?;
        let entries = list(label, &mut zip)?;
        let sizes = entries.iter().map(|entry| entry.size);
        if sizes.fold(0, u64::saturating_add) > budget.bytes {
            return Err(too_large(label, Size(budget.bytes).to_string()));
        }
        budget.entries -= entries.len();
        let checked_sizes = entries
            .iter()
            .map(|entry| entry.size)
            .filter(|&size| size <= MAX_SOURCE_BYTES);
        budget.bytes -= checked_sizes.sum::<u64>();

        // Half of the budget is reserved in equal shares, so that no nested archive can starve the
        // rest.
        let is_nested = |entry: &ListedEntry| !entry.is_folder && is_archive(entry.file_name());
        let mut waiting = entries.iter().filter(|entry| is_nested(entry)).count();
        let share = UnpackBudget {
            bytes: budget.bytes / (2 * waiting.max(1)) as u64,
            entries: budget.entries / (2 * waiting.max(1)),
        };
        let mut root = FolderBuilder::default();
        for entry in entries {
            let kind = if entry.is_folder {
                entry.is_buried.then_some(NodeKind::Buried)
            } else if is_nested(&entry) {
                waiting -= 1;
                let spare = UnpackBudget {
                    bytes: budget.bytes.saturating_sub(share.bytes * waiting as u64),
                    entries: budget.entries.saturating_sub(share.entries * waiting),
                };
                let (kind, used) = self.nested(label, &mut zip, &entry, spare, depth)?;
                budget.bytes -= used.bytes;
                budget.entries -= used.entries;
                Some(kind)
            } else {
                Some(NodeKind::File(checked_file(label, &mut zip, &entry)?))
            };
            root.insert(&entry.path, kind, entry.stored.is_name_guessed);
        }
        Ok(root.into_nodes())
    }

    /// Reads an archive inside `zip`, and returns how much of `spare` it used. `Err` means that
    /// `zip` itself is damaged.
    fn nested(
        &self,
        label: &Path,
        zip: &mut Archive,
        entry: &ListedEntry,
        spare: UnpackBudget,
        depth: usize,
    ) -> Result<(NodeKind, UnpackBudget)> {
        let nested = label.join(entry.path.join("/"));
        let granted = UnpackBudget {
            bytes: spare.bytes.min(INNER_BUDGET.bytes),
            entries: spare.entries.min(INNER_BUDGET.entries),
        };
        let mut left = granted;
        let children = if depth == MAX_NESTING {
            let why = format!("it lies inside {MAX_NESTING} other archives");
            Err(refusal(&nested, why, "unpack the outer ones yourself"))
        } else if entry.size > granted.bytes {
            Err(too_large(&nested, Size(granted.bytes).to_string()))
        } else {
            // A smaller entry has already been counted by `unpack`.
            if entry.size > MAX_SOURCE_BYTES {
                left.bytes -= entry.size;
            }
            let file = zip
                .reader(&entry.stored, entry.size)
                .map_err(|error| unreadable(label, error))?;
            let slice = self.spool.append(file);
            let slice = slice.map_err(|error| unreadable(label, error))?;
            self.unpack(&nested, slice, &mut left, depth + 1)
        };
        let used = UnpackBudget {
            bytes: granted.bytes - left.bytes,
            entries: granted.entries - left.entries,
        };
        Ok((
            children.map_or_else(NodeKind::Refused, NodeKind::Folder),
            used,
        ))
    }
}

/// Test-unpacks a file that is small enough to be a source, so that damage refuses the whole archive.
fn checked_file(label: &Path, zip: &mut Archive, entry: &ListedEntry) -> Result<SavedFile> {
    if entry.size <= MAX_SOURCE_BYTES {
        zip.copy(&entry.stored, &mut io::sink())
            .map_err(|error| unreadable(label, error))?;
    }
    let zip = zip.clone();
    let stored = entry.stored.clone();
    Ok(SavedFile::new(
        entry.path.join("/").into(),
        move |max_bytes| {
            let mut bytes = Vec::new();
            zip.clone()
                .reader(&stored, max_bytes)?
                .read_to_end(&mut bytes)?;
            Ok(bytes)
        },
    ))
}

/// Lists the entries without the junk, and refuses an archive that has an unsafe entry.
fn list(label: &Path, zip: &mut Archive) -> Result<Vec<ListedEntry>> {
    let mut entries: Vec<ListedEntry> = Vec::new();
    for stored in zip.entries().map_err(|error| unreadable(label, error))? {
        let refuse = |why: &str, help| {
            let name = text::inline(text::shorten(&stored.name, 100));
            Err(refusal(label, format!("its entry `{name}` {why}"), help))
        };
        let mut path: Vec<_> = stored.parts().map(tree::composed).collect();
        if path.is_empty() {
            continue;
        }
        if stored.leads_outside() {
            return refuse("leads outside it", "make it again from inside the folder");
        }
        let mut size = stored.size;
        let mut is_folder = stored.is_folder();
        let is_file = !is_folder && !stored.is_symlink;
        let is_unread = |part: &String| tree::treatment(part) != Treatment::Read;
        let unread = path.iter().position(is_unread);
        let inner = &path[unread.unwrap_or(path.len())..];
        let inner = Vec::from_iter(inner.iter().map(String::as_str));
        let unread = unread.filter(|_| !(is_file && tree::is_saved_by_hand(&inner)));
        let is_buried = is_file && unread.is_some() && tree::is_buried_source(&inner);
        if let Some(last) = unread {
            size = 0;
            is_folder = true;
            let is_mentioned = tree::treatment(&path[last]) == Treatment::Mention;
            if !is_buried {
                // A folder that holds only junk is still a student's.
                path.truncate(last + usize::from(is_mentioned));
            }
        } else if stored.is_symlink {
            return refuse("is a link", "make it again with the file itself");
        } else if stored.is_encrypted {
            return refuse("is encrypted", "make it again without a password");
        }
        if path.len() > MAX_DEPTH
            || stored.name.contains('\0')
            || path.iter().any(|part| part.len() > MAX_NAME_LEN)
        {
            return refuse("has a name that no file could have", "make it again");
        }
        let is_repeat = is_folder && entries.last().is_some_and(|last| last.path == path);
        if !path.is_empty() && !is_repeat {
            entries.push(ListedEntry {
                stored,
                path,
                size,
                is_folder,
                is_buried,
            });
        }
    }
    Ok(entries)
}

/// A folder being put together from entries, which come in any order.
#[derive(Default)]
struct FolderBuilder {
    folders: BTreeMap<String, FolderBuilder>,
    leaves: Vec<Node>,
    is_name_guessed: bool,
}

impl FolderBuilder {
    fn insert(&mut self, path: &[String], leaf: Option<NodeKind>, is_name_guessed: bool) {
        match (path, leaf) {
            ([name], Some(kind)) => self.leaves.push(Node {
                name: name.clone(),
                is_name_guessed,
                kind,
            }),
            ([folder, rest @ ..], leaf) => {
                let builder = self.folders.entry(folder.clone()).or_default();
                builder.is_name_guessed |= is_name_guessed;
                builder.insert(rest, leaf, is_name_guessed);
            }
            ([], _) => {}
        }
    }

    fn into_nodes(self) -> Vec<Node> {
        let mut nodes = self.leaves;
        nodes.extend(self.folders.into_iter().map(|(name, builder)| Node {
            is_name_guessed: builder.is_name_guessed,
            kind: tree::folder_kind(&name, builder.into_nodes()),
            name,
        }));
        nodes.sort_by(|a, b| text::natural_order(&a.name, &b.name));
        nodes
    }
}
