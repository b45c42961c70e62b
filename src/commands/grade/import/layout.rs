//! Divides a tree of files into uploads.
//!
//! `shape` finds the class's root. There, each entry is one upload, except that an export's names or a
//! shared stem bring several entries together. Nothing below the root changes the division.

use std::collections::{HashMap, HashSet};
use std::path::Path;

use super::archive::is_archive;
use super::exports::{CourseSite, Label};
use super::shape::{FolderClassifier, children, is_boilerplate, is_file, stem};
use super::tree::{Contents, Node, NodeKind};
use super::upload::{StudentUpload, UploadPart};
use super::words::says_late;
use crate::judge::outcome::Skipped;
use crate::program;
use crate::support::diagnostic::Diagnostic;
use crate::support::text;

/// What counts as one student's work, when the user says so with `--one-per`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unit {
    Path,
    Child,
    File,
}

/// A path that the user named, as it was typed and with what is there.
pub struct Root {
    pub typed: String,
    pub node: Node,
}

impl Root {
    pub fn is_called_late(&self) -> bool {
        says_late(&self.typed) || says_late(&self.node.name)
    }
}

#[derive(Default)]
pub struct ClassLayout {
    pub uploads: Vec<StudentUpload>,
    /// The entries that are not any student's work.
    pub skipped: Vec<Skipped>,
    /// Why a path that the user named could not be read.
    pub refusals: Vec<Diagnostic>,
}

/// Where a folder of uploads lies.
#[derive(Clone, Default)]
struct UploadLocation {
    /// What goes before an upload's name in its row.
    prefix: String,
    /// As `prefix`, without the folders that only wrap the class.
    section: String,
    /// Numbers the folder of uploads. 0 for a path on the command line.
    download: usize,
}

impl UploadLocation {
    fn in_section(&self, folder: &Node) -> Self {
        Self {
            prefix: format!("{}{}/", self.prefix, folder.name),
            section: format!("{}{}/", self.section, stem(folder)),
            download: self.download,
        }
    }
}

struct Divider<'a> {
    classifier: &'a FolderClassifier<'a>,
    class: ClassLayout,
    by_export_id: HashMap<(CourseSite, String, String), usize>,
    /// Counts the folders of uploads that have been read.
    download: usize,
}

pub fn divide(roots: &[Root], unit: Option<Unit>, classifier: &FolderClassifier) -> ClassLayout {
    let mut divider = Divider::new(classifier);
    let nodes: Vec<_> = roots.iter().map(|root| &root.node).collect();
    // A shell's `*` hands over the entries of an export one by one.
    let labels = classifier.labels(&nodes);
    let classes = match unit {
        None => classes_among(&nodes, classifier),
        Some(_) => Vec::new(),
    };
    let paths = Vec::from_iter(roots.iter().map(|root| root.typed.as_str()));
    let owners = owners_by_folder(&paths, classifier);
    let mut origins = Vec::new();
    for ((root, label), owner) in roots.iter().zip(labels).zip(owners) {
        let node = &root.node;
        let is_class = classes.iter().any(|class| std::ptr::eq(*class, node));
        match (&node.kind, label.filter(|_| owner.is_none())) {
            (NodeKind::Refused(why), None) if unit != Some(Unit::Path) => {
                divider.class.refusals.push(why.clone());
                // One of several may be a student's, who must not vanish from the gradebook.
                if roots.len() > 1 {
                    divider.add(node, &UploadLocation::default());
                }
            }
            (NodeKind::Folder(_), _) if unit == Some(Unit::File) => divider.each_file(node),
            (_, Some(label)) => divider.add_labelled(node, label, 0),
            (NodeKind::Folder(_), _) if unit == Some(Unit::Child) => {
                divider.add_all(&children(node), &UploadLocation::default())
            }
            _ if is_class && classes.len() > 1 => {
                divider.descend(node, &UploadLocation::default().in_section(node))
            }
            _ if is_class => divider.descend(node, &UploadLocation::default()),
            _ => {
                let sources = children(node)
                    .into_iter()
                    .filter(|child| classifier.is_source(child));
                let may_be_class = roots.len() == 1 && unit.is_none() && sources.count() > 1;
                let upload = divider.add(node, &UploadLocation::default());
                upload.owner = owner.unwrap_or(stem(node));
                upload.looks_like_class &= unit.is_none();
                upload.note = may_be_class.then_some(
                    "taken as one student's program; if it is a class, pass --one-per child",
                );
            }
        }
        let is_called_late = root.is_called_late();
        for upload in &mut divider.class.uploads[origins.len()..] {
            upload.root.clone_from(&node.name);
            upload.is_in_late_folder = is_called_late;
        }
        origins.resize(divider.class.uploads.len(), root.typed.as_str());
    }
    disambiguate_names(&mut divider.class.uploads, &origins);
    divider.class
}

/// Divides a folder that is known to hold students.
pub fn divide_folder(folder: &Node, classifier: &FolderClassifier) -> ClassLayout {
    let mut divider = Divider::new(classifier);
    divider.descend(folder, &UploadLocation::default());
    divider.class
}

/// Divides entries that lie beside the folders of students.
pub fn divide_entries(entries: &[&Node], classifier: &FolderClassifier) -> ClassLayout {
    let mut divider = Divider::new(classifier);
    divider.add_all(entries, &UploadLocation::default());
    divider.class
}

/// The paths that are classes, among those that the user named.
fn classes_among<'n>(roots: &[&'n Node], classifier: &FolderClassifier) -> Vec<&'n Node> {
    if let [only] = roots {
        let is_class = matches!(only.kind, NodeKind::Folder(_)) && classifier.is_class(only);
        return Vec::from_iter(is_class.then_some(*only));
    }
    // An export may be named together with a few late uploads.
    let outweighs_the_rest = |root: &&Node| {
        !classifier.names_student(&stem(root))
            && classifier.student_count(root) >= (roots.len() - 1).max(2)
    };
    let all = classifier.containers(roots);
    let (mut classes, rest): (Vec<_>, Vec<_>) = roots.iter().copied().partition(outweighs_the_rest);
    classes.extend(classifier.containers(&rest));
    if all.len() > classes.len() {
        all
    } else {
        classes
    }
}

/// For paths such as `class/*/*.py`, finds the owner of each path whose folders help to name the
/// student.
///
/// The outermost level at which the paths differ and some folder names a student decides alone. A file's
/// own folder is otherwise weaker evidence, and must agree with a student in the file's name.
fn owners_by_folder(paths: &[&str], classifier: &FolderClassifier) -> Vec<Option<String>> {
    let mut folders = Vec::from_iter(paths.iter().map(|path| Vec::from_iter(path.split('/'))));
    for parts in &mut folders {
        parts.pop();
    }
    let is_students_level = |&level: &usize| {
        let names: HashSet<_> = folders.iter().map(|parts| parts.get(level)).collect();
        names.len() > 1
            && names
                .into_iter()
                .flatten()
                .any(|name| classifier.names_student(name))
    };
    let depth = folders.iter().map(Vec::len).max().unwrap_or(0);
    let level = (0..depth).find(is_students_level);
    let owner = |(path, folders): (&&str, &Vec<&str>)| {
        if let Some(&folder) = level.and_then(|level| folders.get(level)) {
            return Some(folder.to_owned());
        }
        let &parent = folders
            .last()
            .filter(|name| classifier.may_name_student(name))?;
        let file_stem = program::stem(path.as_ref());
        if classifier.may_name_student(&file_stem) {
            Some(format!("{parent} {file_stem}"))
        } else {
            Some(parent.to_owned())
        }
    };
    paths.iter().zip(&folders).map(owner).collect()
}

impl<'a> Divider<'a> {
    fn new(classifier: &'a FolderClassifier<'a>) -> Self {
        Self {
            classifier,
            class: ClassLayout::default(),
            by_export_id: HashMap::new(),
            download: 0,
        }
    }

    /// Goes through wrapping folders and sections, down to the class's root.
    fn descend(&mut self, folder: &Node, location: &UploadLocation) {
        let mut entries = children(folder);
        let containers = match entries[..] {
            // Zipping a folder puts it inside an archive of the same name.
            [only] if is_archive(&folder.name) && only.name == stem(folder) && !is_file(only) => {
                vec![only]
            }
            _ => self.classifier.containers(&entries),
        };
        entries.retain(|entry| {
            !containers
                .iter()
                .any(|container| std::ptr::eq(*container, *entry))
        });
        self.add_all(&entries, location);
        for container in &containers {
            let mut inner = location.clone();
            if containers.len() > 1 {
                inner = location.in_section(container);
            } else if !is_archive(&folder.name) {
                inner.prefix += &format!("{}/", container.name);
            }
            self.descend(container, &inner);
        }
    }

    /// Takes each entry of the class's root as an upload, or as a part of one.
    fn add_all(&mut self, entries: &[&Node], location: &UploadLocation) {
        self.download += 1;
        let location = &UploadLocation {
            download: self.download,
            ..location.clone()
        };
        let mut by_stem = HashMap::new();
        let mut by_folder = HashMap::new();
        let mut companions = Vec::new();
        for (&node, label) in entries.iter().zip(self.classifier.labels(entries)) {
            let next = self.class.uploads.len();
            match (&node.kind, label) {
                (NodeKind::Ignored(_), _) => {
                    self.skip(node, location, "it is hidden, or made by a tool")
                }
                (_, Some(label)) => self.add_labelled(node, label, self.download),
                _ if is_file(node) && !self.classifier.is_source(node) => companions.push(node),
                // An archive beside the folder that it was unpacked to.
                _ if !is_file(node) && by_folder.contains_key(&stem(node)) => companions.push(node),
                _ => {
                    by_folder.extend((!is_file(node)).then(|| (stem(node), next)));
                    by_stem.entry(stem(node)).or_insert(next);
                    self.add(node, location);
                }
            }
        }
        for node in companions {
            match by_folder.get(&stem(node)).or(by_stem.get(&stem(node))) {
                Some(&index) => {
                    let contents = &mut self.class.uploads[index].parts[0].contents;
                    contents.add(node, node.name.as_str().into());
                }
                None if is_boilerplate(&node.name) => {
                    self.skip(node, location, "it is no student's program")
                }
                None => {
                    by_stem.insert(stem(node), self.class.uploads.len());
                    self.add(node, location);
                }
            }
        }
    }

    fn each_file(&mut self, root: &Node) {
        let all = Contents::inside(root);
        let mut found = Vec::new();
        for refusal in all.refusals {
            let name = refusal.file.clone().unwrap_or_else(|| root.name.clone());
            let mut contents = Contents::default();
            contents.refusals.push(refusal);
            found.push((name, contents));
        }
        let mut others = all.ignored;
        for file in all.files {
            if self
                .classifier
                .source_options
                .languages
                .of_file(&file.name)
                .is_none()
            {
                others.push(file.name);
                continue;
            }
            let mut contents = Contents::default();
            let own_name = file.name.file_name().unwrap_or_default();
            contents.files.push(file.renamed(own_name.into()));
            found.push((file.name.to_string_lossy().into_owned(), contents));
        }
        let paths = Vec::from_iter(found.iter().map(|(name, _)| name.as_str()));
        let owners = owners_by_folder(&paths, self.classifier);
        let is_name_guessed = root.has_guessed_name();
        for ((name, contents), owner) in found.into_iter().zip(owners) {
            let path = Path::new(&name);
            self.class.uploads.push(StudentUpload {
                owner: owner.unwrap_or_else(|| program::stem(path)),
                is_name_guessed,
                stem: text::name(path.with_file_name(program::stem(path))),
                parts: vec![UploadPart {
                    contents,
                    ..UploadPart::default()
                }],
                name,
                ..StudentUpload::default()
            });
        }
        self.class.skipped.extend(others.iter().map(|name| Skipped {
            name: text::name(name),
            reason: "it is no source in a known language".into(),
        }));
    }

    fn add(&mut self, node: &Node, location: &UploadLocation) -> &mut StudentUpload {
        let index = self.class.uploads.len();
        self.class.uploads.push(StudentUpload {
            name: format!("{}{}", location.prefix, node.name),
            owner: stem(node),
            is_name_guessed: node.is_name_guessed,
            section: location.section.clone(),
            stem: format!("{}{}", location.section, stem(node)),
            parts: vec![UploadPart {
                contents: Contents::inside(node),
                download: location.download,
                ..UploadPart::default()
            }],
            inner_names: children(node).into_iter().map(stem).collect(),
            looks_like_class: self.classifier.student_count(node) > 1,
            ..StudentUpload::default()
        });
        &mut self.class.uploads[index]
    }

    fn add_labelled(&mut self, node: &Node, label: Label, download: usize) {
        if label.is_feedback {
            return self.skip(
                node,
                &UploadLocation::default(),
                "it is the teacher's feedback",
            );
        }
        let has_no_name = label.file.is_empty() && !matches!(node.kind, NodeKind::Folder(_));
        let name = if has_no_name { &node.name } else { &label.file };
        let mut contents = Contents::default();
        contents.add(node, name.into());
        let uploads = &mut self.class.uploads;
        let key = (label.site, label.owner.clone(), label.id.clone());
        let index = *self.by_export_id.entry(key).or_insert(uploads.len());
        if index == uploads.len() {
            uploads.push(StudentUpload {
                name: label.owner.clone(),
                stem: format!("{}_{}", label.owner, label.id),
                owner: label.owner,
                is_name_guessed: node.is_name_guessed,
                export: Some((label.site, label.id)),
                ..StudentUpload::default()
            });
        }
        uploads[index].parts.push(UploadPart {
            contents,
            download,
            is_late: label.is_late,
            attachment: label.attachment,
        });
    }

    fn skip(&mut self, node: &Node, location: &UploadLocation, reason: &str) {
        self.class.skipped.push(Skipped {
            name: text::inline(format!("{}{}", location.prefix, node.name)),
            reason: reason.into(),
        });
    }
}

/// Puts the path in front of each name that occurs below two of the user's paths.
fn disambiguate_names(uploads: &mut [StudentUpload], origins: &[&str]) {
    let mut uses = HashMap::<String, usize>::new();
    for upload in uploads.iter().filter(|upload| upload.export.is_none()) {
        *uses.entry(upload.name.clone()).or_default() += 1;
    }
    for (upload, origin) in uploads.iter_mut().zip(origins) {
        if upload.export.is_none() && uses[&upload.name] > 1 {
            let folder = match origin.strip_suffix(&upload.name) {
                Some(folder) => folder.to_owned(),
                None => format!("{origin}/"),
            };
            for path in [&mut upload.name, &mut upload.section, &mut upload.stem] {
                path.insert_str(0, &folder);
            }
        }
    }
}
