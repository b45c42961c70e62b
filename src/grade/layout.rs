//! From a tree of files to one hand-in for each student.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use super::exports::{self, Label};
use super::tree::{Contents, Kind, Node};
use crate::diagnostic::Diagnostic;
use crate::outcome::Skipped;
use crate::program::{self, Guidance, Source};
use crate::text;

/// What counts as one student's work, where that is not left to be recognised.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unit {
    Path,
    Child,
    File,
}

pub struct Handin {
    pub name: String,
    /// From an export.
    pub id: Option<String>,
    pub is_late: bool,
    pub contents: Contents,
    /// Which of the paths that the user named it came from.
    origin: String,
}

#[derive(Default)]
pub struct Class {
    pub handins: Vec<Handin>,
    /// What is nobody's work.
    pub skipped: Vec<Skipped>,
    /// Why a path that the user named could not be read.
    pub refusals: Vec<Diagnostic>,
}

struct Sorter<'a> {
    guidance: Guidance<'a>,
    class: Class,
    by_export_id: HashMap<(String, String), usize>,
    origin: String,
}

/// `roots` are the paths that the user named, each as it was typed and with what is there.
pub fn recognise(roots: Vec<(String, Node)>, unit: Option<Unit>, guidance: Guidance) -> Class {
    let mut sorter = Sorter {
        guidance,
        class: Class::default(),
        by_export_id: HashMap::new(),
        origin: String::new(),
    };
    let is_one_of_many = roots.len() > 1;
    let (origins, roots): (Vec<_>, Vec<_>) = roots.into_iter().unzip();
    // A shell's `*` hands over the members of an export one by one.
    let labels = exports::labels(&roots);
    for ((origin, root), label) in origins.into_iter().zip(&roots).zip(labels) {
        sorter.origin = origin;
        match (&root.kind, label) {
            (Kind::Refused(why), None) if unit != Some(Unit::Path) => {
                sorter.class.refusals.push(why.clone())
            }
            (Kind::Folder(_), _) if unit == Some(Unit::File) => sorter.each_file(root),
            (_, Some(label)) => sorter.add_labelled(root, label),
            (Kind::Folder(children), _) if unit == Some(Unit::Child) => {
                sorter.members(children, "", false)
            }
            (Kind::Folder(children), _)
                if unit.is_none() && !sorter.is_one_students(root, is_one_of_many) =>
            {
                sorter.class_in(children, "")
            }
            _ => sorter.add(root.name.clone(), Contents::inside(root)),
        }
    }
    tell_namesakes_apart(&mut sorter.class.handins);
    sorter.class
}

fn holds_export(nodes: &[Node]) -> bool {
    exports::labels(nodes).iter().any(Option::is_some)
}

fn children(node: &Node) -> &[Node] {
    match &node.kind {
        Kind::Folder(children) => children,
        _ => &[],
    }
}

/// A file that lies among the students' and is none of theirs.
fn is_furniture(name: &str) -> bool {
    const STEMS: [&str; 4] = ["readme", "license", "makefile", "cmakelists"];
    const EXTENSIONS: [&str; 6] = [".csv", ".xlsx", ".h", ".hpp", ".iml", ".sln"];
    let name = name.to_lowercase();
    STEMS.contains(&program::stem(name.as_ref()).as_str())
        || EXTENSIONS.iter().any(|end| name.ends_with(end))
        || ["a.out", "index.html", "go.mod", "package.json"].contains(&name.as_str())
}

impl Sorter<'_> {
    fn starts(&self, node: &Node) -> Option<Vec<PathBuf>> {
        Source::starts(&Contents::inside(node).files, self.guidance)
    }

    /// Whether a path that the user named holds one program, and not a class.
    fn is_one_students(&self, root: &Node, is_one_of_many: bool) -> bool {
        if holds_export(children(root)) {
            return false;
        }
        let is_source = |node: &&Node| self.guidance.is_source(node.name.as_ref());
        let folders = children(root)
            .iter()
            .filter(|node| matches!(node.kind, Kind::Folder(_)));
        match self.starts(root).as_deref() {
            Some([] | [_]) if is_one_of_many => {
                folders.count() < 2 || children(root).iter().any(|node| node.name == "src")
            }
            Some([start]) if start.starts_with("src") => true,
            Some([start]) if start.iter().count() == 1 => {
                let language =
                    |name: &Path| self.guidance.languages.of_file(name).map(|own| &own.id);
                let mut sources = children(root).iter().filter(is_source);
                let is_uniform = sources
                    .clone()
                    .all(|node| language(node.name.as_ref()) == language(start));
                is_uniform
                    && (program::stem(start).eq_ignore_ascii_case("main")
                        || sources.nth(1).is_some())
            }
            _ => false,
        }
    }

    /// Goes down through folders that only wrap the class.
    fn class_in(&mut self, nodes: &[Node], prefix: &str) {
        let is_aside = |node: &&Node| match node.kind {
            Kind::File(_) => is_furniture(&node.name),
            _ => matches!(node.kind, Kind::Ignored),
        };
        let (aside, rest): (Vec<_>, Vec<_>) = nodes.iter().partition(is_aside);
        match rest[..] {
            [only] if !holds_export(nodes) && self.wraps_a_class(only) => {
                for node in aside {
                    self.skip(format!("{prefix}{}", node.name), node);
                }
                self.class_in(children(only), prefix);
            }
            _ => self.members(nodes, prefix, true),
        }
    }

    fn wraps_a_class(&self, node: &Node) -> bool {
        let is_folder = |node: &&Node| matches!(node.kind, Kind::Folder(_) | Kind::Refused(_));
        let inner: Vec<_> = children(node).iter().filter(is_folder).collect();
        let is_project = inner.iter().any(|folder| folder.name == "src");
        holds_export(children(node))
            || matches!(inner[..], [only] if holds_export(children(only)))
            || !is_project
                && (inner.len() > 1 || self.starts(node).is_none_or(|starts| starts.len() > 1))
    }

    /// Each node is a student's, but for what an export's names or a shared stem bring together.
    fn members(&mut self, nodes: &[Node], prefix: &str, may_hold_sections: bool) {
        let mut by_stem = HashMap::new();
        let mut companions = Vec::new();
        for (node, label) in nodes.iter().zip(exports::labels(nodes)) {
            let (name, stem) = (
                format!("{prefix}{}", node.name),
                program::stem(node.name.as_ref()),
            );
            let is_program = |node: &Node| {
                let could_be_text = Path::new(&node.name)
                    .extension()
                    .is_none_or(|end| end == "txt");
                self.guidance.is_source(node.name.as_ref())
                    || self.guidance.language.is_some()
                        && could_be_text
                        && !is_furniture(&node.name)
            };
            match (&node.kind, label) {
                (Kind::Ignored, _) => self.skip(name, node),
                (_, Some(label)) => self.add_labelled(node, label),
                (Kind::Folder(inner), _) if may_hold_sections && holds_export(inner) => {
                    self.members(inner, &format!("{name}/"), false)
                }
                (Kind::File(_), _) if !is_program(node) => companions.push((name, stem, node)),
                // An archive beside the folder that it was unpacked to.
                (Kind::Folder(_), _)
                    if stem != node.name
                        && by_stem.contains_key(&stem)
                        && nodes.iter().any(|other| other.name == stem) =>
                {
                    companions.push((name, stem, node))
                }
                _ => {
                    by_stem.entry(stem).or_insert(self.class.handins.len());
                    self.add(name, Contents::inside(node));
                }
            }
        }
        for (name, stem, node) in companions {
            let is_test = node.name.ends_with("_test.go");
            match by_stem.get(&stem) {
                Some(&place) => {
                    (self.class.handins[place].contents).add(node, node.name.as_str().into())
                }
                None if is_furniture(&node.name) || is_test => self.skip(name, node),
                None => {
                    by_stem.insert(stem, self.class.handins.len());
                    self.add(name, Contents::inside(node));
                }
            }
        }
    }

    fn each_file(&mut self, root: &Node) {
        let all = Contents::inside(root);
        self.class.refusals.extend(all.refusals);
        let mut others = all.ignored;
        for file in all.files {
            if self.guidance.languages.of_file(&file.name).is_none() {
                others.push(file.name);
                continue;
            }
            let name = file.name.to_string_lossy().into_owned();
            let files = vec![file.renamed(file.name.file_name().unwrap_or_default().into())];
            self.add(
                name,
                Contents {
                    files,
                    ..Contents::default()
                },
            );
        }
        self.class.skipped.extend(others.iter().map(|name| Skipped {
            name: text::name(name),
            reason: "it is no source in a known language".into(),
        }));
    }

    fn add(&mut self, name: String, contents: Contents) {
        self.class.handins.push(Handin {
            name,
            id: None,
            is_late: false,
            contents,
            origin: self.origin.clone(),
        });
    }

    fn add_labelled(&mut self, node: &Node, label: Label) {
        let mut contents = Contents::default();
        let has_no_name = label.file.is_empty() && !matches!(node.kind, Kind::Folder(_));
        contents.add(
            node,
            if has_no_name { &node.name } else { &label.file }.into(),
        );
        let next = self.class.handins.len();
        let key = (label.student.clone(), label.id.clone());
        let place = *self.by_export_id.entry(key).or_insert(next);
        if place == next {
            self.add(label.student, Contents::default());
        }
        let handin = &mut self.class.handins[place];
        handin.id = Some(label.id);
        handin.is_late |= label.is_late;
        let apart = format!("copy {}", handin.contents.files.len() + 1);
        handin.contents.merge(contents, &apart);
    }

    fn skip(&mut self, name: String, node: &Node) {
        let reason = match node.kind {
            Kind::Ignored => "it is hidden, or made by a tool",
            _ => "it is no student's program",
        };
        self.class.skipped.push(Skipped {
            name: text::inline(name),
            reason: reason.into(),
        });
    }
}

/// The same name below two of the user's paths gets the path in front.
fn tell_namesakes_apart(handins: &mut [Handin]) {
    let mut uses = HashMap::<String, usize>::new();
    for handin in handins.iter().filter(|handin| handin.id.is_none()) {
        *uses.entry(handin.name.clone()).or_default() += 1;
    }
    for handin in handins {
        if handin.id.is_none() && uses[&handin.name] > 1 {
            let origin = Path::new(&handin.origin);
            let is_the_origin = origin.ends_with(&handin.name);
            let path = if is_the_origin {
                origin.to_owned()
            } else {
                origin.join(&handin.name)
            };
            handin.name = path.to_string_lossy().into_owned();
        }
    }
}
