//! Reads the uploads into one tree of files, whether they are in folders or in archives.

use std::collections::HashSet;
use std::ffi::OsStr;
use std::fs::{self, FileType};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use unicode_normalization::UnicodeNormalization;

use super::archive::{self, ArchiveOpener};
use super::unreadable::has_extension_in;
use crate::program::SavedFile;
use crate::support::diagnostic::{Diagnostic, Result};
use crate::support::encoding;
use crate::support::folder::{self, MAX_DEPTH, MAX_FILES};
use crate::support::text;

/// As deep as `venv/lib/python3/site-packages`.
const MAX_BURIED_DEPTH: usize = 4;

pub struct Node {
    pub name: String,
    /// Whether the name was not UTF-8, so that it may have been misread.
    pub is_name_guessed: bool,
    pub kind: NodeKind,
}

impl Node {
    /// Whether the name of this node, or of any node below it, may have been misread.
    pub fn has_guessed_name(&self) -> bool {
        match &self.kind {
            _ if self.is_name_guessed => true,
            NodeKind::Folder(children) => children.iter().any(Self::has_guessed_name),
            _ => false,
        }
    }
}

pub enum NodeKind {
    File(SavedFile),
    /// A folder or an archive.
    Folder(Vec<Node>),
    /// Hidden, or made by a tool. It holds only the files that a person may have saved there.
    Ignored(Vec<Node>),
    /// A source in a tool's folder that is not read. Its name may show that it is a student's.
    Buried,
    Refused(Diagnostic),
}

/// What to do with a name inside a folder or an archive.
#[derive(PartialEq, Eq)]
pub enum Treatment {
    Read,
    Mention,
    /// Leave it out without a note, because no person put it there.
    Omit,
}

pub fn treatment(name: &str) -> Treatment {
    const SYSTEM_JUNK: [&str; 5] = [
        "__MACOSX",
        "__pycache__",
        ".DS_Store",
        "Thumbs.db",
        "desktop.ini",
    ];
    if SYSTEM_JUNK.contains(&name) || name.starts_with("._") || name.starts_with(".git") {
        Treatment::Omit
    } else if folder::is_junk(name.as_ref()) || folder::is_made_by_tools(name.as_ref()) {
        Treatment::Mention
    } else {
        Treatment::Read
    }
}

pub fn folder_kind(name: &str, children: Vec<Node>) -> NodeKind {
    match treatment(name) {
        Treatment::Read => NodeKind::Folder(children),
        _ => NodeKind::Ignored(children),
    }
}

/// Whether a file inside a tool's folder is a person's. An editor may offer to save there. `path` starts
/// at the tool's folder.
pub fn is_saved_by_hand(path: &[&str]) -> bool {
    const SETTINGS: [&str; 5] = [".cfg", ".TAG", ".json", ".xml", ".iml"];
    let is_own = match *path {
        ["venv" | ".venv" | "target" | ".vscode" | ".idea", file] => {
            !SETTINGS.iter().any(|ending| file.ends_with(ending)) && !archive::is_archive(file)
        }
        ["venv" | ".venv", _, file] => file.ends_with(".py") && file != "activate_this.py",
        [folder, file] if folder.starts_with("cmake-build-") => {
            file.ends_with(".c") || file.ends_with(".cpp")
        }
        _ => false,
    };
    is_own
        && path[1..]
            .iter()
            .all(|part| treatment(part) == Treatment::Read)
}

/// Whether a file inside a tool's folder is a source that is near enough to its top to be a person's.
/// `path` starts at the tool's folder.
pub fn is_buried_source(path: &[&str]) -> bool {
    let [folders @ .., file] = path else {
        return false;
    };
    may_bury_sources(folders)
        && treatment(file) == Treatment::Read
        && has_extension_in("py ipynb c cc cpp java kt cs go rs js", file.as_ref())
}

fn may_bury_sources(folders: &[&str]) -> bool {
    let is_searched = |folder: &&str| {
        *folder == "__pycache__"
            || treatment(folder) != Treatment::Omit && *folder != "node_modules"
    };
    let is_package = folders
        .iter()
        .rev()
        .skip(1)
        .any(|folder| *folder == "site-packages");
    (1..=MAX_BURIED_DEPTH).contains(&folders.len())
        && !is_package
        && folders.iter().all(is_searched)
}

/// A name in Unicode's composed form. macOS stores a syllable of Hangul as separate letters.
pub fn composed(name: &str) -> String {
    name.nfc().collect()
}

fn name_of(name: &OsStr) -> String {
    composed(&encoding::decode(name.as_bytes()))
}

/// Everything at a path that the user named. `unwanted` are resolved paths to leave out.
pub fn read(path: &Path, opener: &ArchiveOpener, unwanted: &HashSet<PathBuf>) -> Result<Node> {
    let real = folder::resolve(path)?;
    let metadata = real
        .metadata()
        .map_err(|error| Diagnostic::io("read", path, &error))?;
    let mut walker = TreeWalker {
        opener,
        unwanted,
        files: 0,
    };
    let file_name = path.file_name().or(real.file_name()).unwrap_or_default();
    let name = name_of(file_name);
    let kind = walker.kind_of(&real, &name, metadata.file_type(), 0);
    if walker.files > MAX_FILES {
        let message = format!("{} holds more than {MAX_FILES} files", text::path(path));
        let error = Diagnostic::bad_input(message).file(path);
        return Err(error.help("name the folder that holds only the submissions"));
    }
    // The folders above it count too, since one of them may name the student.
    let is_name_guessed = path.to_str().and(file_name.to_str()).is_none();
    Ok(Node {
        name,
        is_name_guessed,
        kind,
    })
}

struct TreeWalker<'a> {
    opener: &'a ArchiveOpener,
    unwanted: &'a HashSet<PathBuf>,
    files: usize,
}

impl TreeWalker<'_> {
    fn kind_of(&mut self, path: &Path, name: &str, file_type: FileType, depth: usize) -> NodeKind {
        let refuse = |why: &str| {
            let error = Diagnostic::bad_input(format!("{} {why}", text::path(path)));
            Err(error.file(path).help("put the files themselves there"))
        };
        let children = match file_type {
            _ if depth > MAX_DEPTH => refuse(&format!("lies more than {MAX_DEPTH} folders deep")),
            // A link could lead to the answers, or to another student's work.
            link if link.is_symlink() => refuse("is a link, and links are not followed"),
            folder if folder.is_dir() => self.children(path, depth, &[]),
            special if !special.is_file() => refuse("is no ordinary file"),
            _ if archive::is_archive(name) => self.opener.open(path, depth > 0),
            _ => return NodeKind::File(SavedFile::on_disk(name.into(), path.to_owned())),
        };
        children.map_or_else(NodeKind::Refused, NodeKind::Folder)
    }

    /// `in_tool` is the path from a tool's folder down to this one. It is empty outside such a folder.
    fn children(&mut self, folder: &Path, depth: usize, in_tool: &[&str]) -> Result<Vec<Node>> {
        let unreadable = |error| Diagnostic::io("read", folder, &error);
        let mut children = Vec::new();
        for entry in fs::read_dir(folder).map_err(unreadable)? {
            let entry = entry.map_err(unreadable)?;
            let name = name_of(&entry.file_name());
            let file_type = entry.file_type().map_err(unreadable)?;
            let inner = [in_tool, &[&name]].concat();
            let is_read = if in_tool.is_empty() {
                name != "__pycache__"
            } else {
                file_type.is_file() && is_saved_by_hand(&inner)
            };
            if !is_read {
                let kind = if file_type.is_dir() && may_bury_sources(&inner) {
                    let saved = self
                        .children(&entry.path(), depth, &inner)
                        .unwrap_or_default();
                    (!saved.is_empty()).then(|| folder_kind(&name, saved))
                } else {
                    is_buried_source(&inner).then_some(NodeKind::Buried)
                };
                children.extend(kind.map(|kind| Node {
                    name,
                    is_name_guessed: false,
                    kind,
                }));
                continue;
            }
            self.files += 1;
            if self.files > MAX_FILES {
                break;
            }
            let path = entry.path();
            let kind = match treatment(&name) {
                _ if self.unwanted.contains(&path) => continue,
                Treatment::Omit => continue,
                Treatment::Mention if file_type.is_dir() => {
                    NodeKind::Ignored(self.children(&path, depth, &inner).unwrap_or_default())
                }
                Treatment::Mention => NodeKind::Ignored(Vec::new()),
                Treatment::Read => self.kind_of(&path, &name, file_type, depth + 1),
            };
            let is_only_for_output = matches!(&kind, NodeKind::Folder(inner) if inner.is_empty())
                && self
                    .unwanted
                    .iter()
                    .any(|unwanted| unwanted.starts_with(&path));
            if !is_only_for_output {
                let is_name_guessed = entry.file_name().to_str().is_none();
                children.push(Node {
                    name,
                    is_name_guessed,
                    kind,
                });
            }
        }
        children.sort_by(|a, b| text::natural_order(&a.name, &b.name));
        Ok(children)
    }
}

/// All that lies below some nodes, by path.
#[derive(Clone, Default)]
pub struct Contents {
    pub files: Vec<SavedFile>,
    pub ignored: Vec<PathBuf>,
    pub buried: Vec<PathBuf>,
    pub refusals: Vec<Diagnostic>,
}

impl Contents {
    /// What a folder holds, or else the node itself.
    pub fn inside(node: &Node) -> Self {
        let mut contents = Self::default();
        match &node.kind {
            NodeKind::Folder(_) => contents.add(node, "".into()),
            _ => contents.add(node, node.name.as_str().into()),
        }
        contents
    }

    /// Adds a node under the name `path`.
    pub fn add(&mut self, node: &Node, path: PathBuf) {
        match &node.kind {
            NodeKind::File(file) => self.files.push(file.renamed(path)),
            NodeKind::Buried => self.buried.push(path),
            NodeKind::Folder(children) | NodeKind::Ignored(children) => {
                let (files, ignored) = (self.files.len(), self.ignored.len());
                for child in children {
                    self.add(child, path.join(&child.name));
                }
                if matches!(node.kind, NodeKind::Ignored(_)) && self.files.len() == files {
                    self.ignored.truncate(ignored);
                    self.ignored.push(path);
                }
            }
            NodeKind::Refused(why) => self.refusals.push(why.clone()),
        }
    }
}
