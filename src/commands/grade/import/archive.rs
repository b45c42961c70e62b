//! Reading zip archives in place. No entry is ever written out under its own name.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use zip::ZipArchive;
use zip::result::ZipError;

use super::spool::{Spool, Window};
use super::tree::{self, Node, NodeKind, Treatment};
use crate::program::{MAX_SOURCE_BYTES, SavedFile};
use crate::support::cache::Cache;
use crate::support::content::legacy;
use crate::support::diagnostic::{Diagnostic, Result};
use crate::support::folder::MAX_DEPTH;
use crate::support::limits::{GIB, MIB, Size};
use crate::support::text;

const MAX_NESTING: usize = 4;
/// For an archive that the user names, and for one found inside a folder or another archive.
const OUTER: Room = Room {
    bytes: 4 * GIB,
    entries: 500_000,
};
const INNER: Room = Room {
    bytes: 512 * MIB,
    entries: 50_000,
};

/// How much an archive may unpack to, together with those inside it.
#[derive(Clone, Copy)]
struct Room {
    bytes: u64,
    entries: usize,
}

pub struct Opener {
    spool: Spool,
}

struct ZipEntry {
    index: usize,
    path: Vec<String>,
    size: u64,
    is_folder: bool,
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

fn unreadable(archive: &Path, error: impl Into<ZipError>) -> Diagnostic {
    match error.into() {
        ZipError::Io(error) if error.raw_os_error().is_some() => {
            Diagnostic::io("unpack", archive, &error)
        }
        ZipError::UnsupportedArchive(_) | ZipError::CompressionMethodNotSupported(_) => refusal(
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

impl Opener {
    pub fn new(cache: &Cache) -> Result<Self> {
        let spool = Spool::new(cache.temp_folder()).map_err(|error| cache.unwritable(&error))?;
        Ok(Self { spool })
    }

    pub fn open(&self, path: &Path, is_inner: bool) -> Result<Vec<Node>> {
        let mut room = if is_inner { INNER } else { OUTER };
        let file = File::open(path).map_err(|error| Diagnostic::io("read", path, &error))?;
        if file.metadata().is_ok_and(|file| file.len() > room.bytes) {
            return Err(too_large(path, Size(room.bytes).to_string()));
        }
        let window = if is_inner {
            self.spool.append(file)
        } else {
            Window::whole(file)
        };
        self.unpack(
            path,
            window.map_err(|error| unreadable(path, error))?,
            &mut room,
            1,
        )
    }

    /// Takes what it does unpack from `room`, even if it then refuses the archive.
    fn unpack(
        &self,
        label: &Path,
        window: Window,
        room: &mut Room,
        depth: usize,
    ) -> Result<Vec<Node>> {
        let mut zip = ZipArchive::new(window).map_err(|error| unreadable(label, error))?;
        if zip.len() > room.entries {
            return Err(too_large(label, format!("{} entries", room.entries)));
        }
        let entries = list(label, &mut zip)?;
        let sizes = entries.iter().map(|entry| entry.size);
        if sizes.fold(0, u64::saturating_add) > room.bytes {
            return Err(too_large(label, Size(room.bytes).to_string()));
        }
        room.entries -= entries.len();
        let tried = entries
            .iter()
            .map(|entry| entry.size)
            .filter(|&size| size <= MAX_SOURCE_BYTES);
        room.bytes -= tried.sum::<u64>();

        // Half of the room is kept in equal shares, so that no archive inside can starve the rest.
        let is_inner =
            |entry: &ZipEntry| !entry.is_folder && is_archive(&entry.path[entry.path.len() - 1]);
        let mut waiting = entries.iter().filter(|entry| is_inner(entry)).count();
        let share = Room {
            bytes: room.bytes / (2 * waiting.max(1)) as u64,
            entries: room.entries / (2 * waiting.max(1)),
        };
        let mut root = Branch::default();
        for entry in entries {
            let name = &entry.path[entry.path.len() - 1];
            let kind = match tree::treatment(name) {
                Treatment::Read if entry.is_folder => None,
                Treatment::Read if is_inner(&entry) => {
                    waiting -= 1;
                    let spare = Room {
                        bytes: room.bytes.saturating_sub(share.bytes * waiting as u64),
                        entries: room.entries.saturating_sub(share.entries * waiting),
                    };
                    let (kind, used) = self.inner(label, &mut zip, &entry, spare, depth)?;
                    room.bytes -= used.bytes;
                    room.entries -= used.entries;
                    Some(kind)
                }
                Treatment::Read => Some(NodeKind::File(tried_file(label, &mut zip, &entry)?)),
                _ => Some(NodeKind::Ignored),
            };
            root.insert(&entry.path, kind);
        }
        Ok(root.into_nodes())
    }

    /// An archive inside `zip`, and how much of `spare` it took. `Err` is a fault of the outer one.
    fn inner(
        &self,
        label: &Path,
        zip: &mut ZipArchive<Window>,
        entry: &ZipEntry,
        spare: Room,
        depth: usize,
    ) -> Result<(NodeKind, Room)> {
        let inner = label.join(entry.path.join("/"));
        let granted = Room {
            bytes: spare.bytes.min(INNER.bytes),
            entries: spare.entries.min(INNER.entries),
        };
        let mut left = granted;
        let children = if depth == MAX_NESTING {
            let why = format!("it lies inside {MAX_NESTING} other archives");
            Err(refusal(&inner, why, "unpack the outer ones yourself"))
        } else if entry.size > granted.bytes {
            Err(too_large(&inner, Size(granted.bytes).to_string()))
        } else {
            left.bytes -= if entry.size > MAX_SOURCE_BYTES {
                entry.size
            } else {
                0
            };
            let file = zip
                .by_index(entry.index)
                .map_err(|error| unreadable(label, error))?;
            let window = self.spool.append(file.take(entry.size));
            let window = window.map_err(|error| unreadable(label, error))?;
            self.unpack(&inner, window, &mut left, depth + 1)
        };
        let used = Room {
            bytes: granted.bytes - left.bytes,
            entries: granted.entries - left.entries,
        };
        Ok((
            children.map_or_else(NodeKind::Refused, NodeKind::Folder),
            used,
        ))
    }
}

/// Whatever could be read later is tried now, so that damage refuses the archive whole.
fn tried_file(label: &Path, zip: &mut ZipArchive<Window>, entry: &ZipEntry) -> Result<SavedFile> {
    let ZipEntry { index, size, .. } = *entry;
    if size <= MAX_SOURCE_BYTES {
        let file = zip
            .by_index(index)
            .map_err(|error| unreadable(label, error))?;
        let read = io::copy(&mut file.take(size + 1), &mut io::sink());
        if read.map_err(|error| unreadable(label, error))? != size {
            return Err(unreadable(label, io::Error::other("a size is wrong")));
        }
    }
    let zip = zip.clone();
    Ok(SavedFile::new(entry.path.join("/").into(), move |most| {
        let mut bytes = Vec::new();
        zip.clone()
            .by_index(index)?
            .take(most)
            .read_to_end(&mut bytes)?;
        Ok(bytes)
    }))
}

/// The entries that matter. One below a folder that is not looked into stands for that folder.
fn list(label: &Path, zip: &mut ZipArchive<Window>) -> Result<Vec<ZipEntry>> {
    let mut legacy_names = Vec::new();
    for index in 0..zip.len() {
        let file = zip
            .by_index_raw(index)
            .map_err(|error| unreadable(label, error))?;
        if str::from_utf8(file.name_raw()).is_err() {
            legacy_names.extend(file.name_raw().iter().chain(b"\n"));
        }
    }
    // Where Windows has a one-byte code page, archives are in the older one of DOS.
    let encoding = Some(legacy::guess(
        &legacy_names[..legacy_names.len().min(64 * 1024)],
    ))
    .filter(|encoding| !encoding.is_single_byte() || *encoding == encoding_rs::IBM866);

    let mut entries: Vec<ZipEntry> = Vec::new();
    for index in 0..zip.len() {
        let file = zip
            .by_index_raw(index)
            .map_err(|error| unreadable(label, error))?;
        let name = match (str::from_utf8(file.name_raw()), encoding) {
            (Ok(name), _) => tree::composed(name),
            (_, Some(encoding)) => encoding
                .decode_without_bom_handling(file.name_raw())
                .0
                .into(),
            _ => file
                .name()
                .map_err(|error| unreadable(label, error))?
                .into(),
        };
        let name = name.replace('\\', "/");
        let refuse = |why: &str, help| {
            let name = text::inline(text::shorten(&name, 100));
            Err(refusal(label, format!("its entry `{name}` {why}"), help))
        };
        let parts = name.split('/').filter(|part| !["", "."].contains(part));
        let mut path: Vec<_> = parts.map(String::from).collect();
        if path.is_empty() {
            continue;
        }
        if name.starts_with('/') || path.iter().any(|part| part == "..") {
            return refuse("leads outside it", "make it again from inside the folder");
        }
        let mut size = file.size();
        let mut is_folder = name.ends_with('/');
        if let Some(last) = path
            .iter()
            .position(|part| tree::treatment(part) != Treatment::Read)
        {
            size = 0;
            is_folder = true;
            let is_mentioned = tree::treatment(&path[last]) == Treatment::Mention;
            // A folder of nothing but litter is still a student's.
            path.truncate(last + usize::from(is_mentioned));
        } else if file.is_symlink() {
            return refuse("is a link", "make it again with the file itself");
        } else if file.encrypted() {
            return refuse("is encrypted", "make it again without a password");
        }
        if path.len() > MAX_DEPTH
            || name.contains('\0')
            || path.iter().any(|part| part.len() > 1024)
        {
            return refuse("has a name that no file could have", "make it again");
        }
        let is_repeat = is_folder && entries.last().is_some_and(|last| last.path == path);
        if !path.is_empty() && !is_repeat {
            entries.push(ZipEntry {
                index,
                path,
                size,
                is_folder,
            });
        }
    }
    Ok(entries)
}

/// A folder being put together from entries, which come in any order.
#[derive(Default)]
struct Branch {
    folders: BTreeMap<String, Branch>,
    leaves: Vec<Node>,
}

impl Branch {
    fn insert(&mut self, path: &[String], leaf: Option<NodeKind>) {
        match (path, leaf) {
            ([name], Some(kind)) => self.leaves.push(Node {
                name: name.clone(),
                kind,
            }),
            ([folder, rest @ ..], leaf) => self
                .folders
                .entry(folder.clone())
                .or_default()
                .insert(rest, leaf),
            ([], _) => {}
        }
    }

    fn into_nodes(self) -> Vec<Node> {
        let mut nodes = self.leaves;
        nodes.extend(self.folders.into_iter().map(|(name, branch)| Node {
            name,
            kind: NodeKind::Folder(branch.into_nodes()),
        }));
        nodes.sort_by(|a, b| text::natural_order(&a.name, &b.name));
        nodes.dedup_by(|a, b| a.name == b.name && matches!(a.kind, NodeKind::Ignored));
        nodes
    }
}
