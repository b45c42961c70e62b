//! Telling a folder that holds a class from one that holds a student's work.

use super::exports::{self, Label};
use super::tree::{Contents, Kind, Node};
use crate::program::{self, Guidance, Source, Start};

pub struct Shapes<'a>(pub Guidance<'a>);

pub fn children(node: &Node) -> &[Node] {
    match &node.kind {
        Kind::Folder(children) => children,
        _ => &[],
    }
}

fn folders(nodes: &[Node]) -> Vec<&Node> {
    let is_folder = |node: &&Node| matches!(node.kind, Kind::Folder(_) | Kind::Refused(_));
    nodes.iter().filter(is_folder).collect()
}

/// A file that lies among the students' and is none of theirs.
pub fn is_furniture(name: &str) -> bool {
    const STEMS: [&str; 4] = ["readme", "license", "makefile", "cmakelists"];
    const ENDINGS: [&str; 7] = [".csv", ".xlsx", ".h", ".hpp", ".iml", ".sln", "_test.go"];
    let name = name.to_lowercase();
    STEMS.contains(&program::stem(name.as_ref()).as_str())
        || ENDINGS.iter().any(|end| name.ends_with(end))
        || ["a.out", "index.html", "go.mod", "package.json"].contains(&name.as_str())
}

impl Shapes<'_> {
    fn starts(&self, contents: &Contents) -> Option<Vec<Start>> {
        Source::starts(&contents.files, self.0)
    }

    fn has_several_programs(&self, contents: &Contents) -> bool {
        self.starts(contents).is_none_or(|starts| starts.len() > 1)
    }

    pub fn is_program(&self, file: &Node) -> bool {
        self.0.language_of(file.name.as_ref()).is_some() && !is_furniture(&file.name)
    }

    pub fn labels(&self, nodes: &[Node]) -> Vec<Option<Label>> {
        exports::labels(nodes, |contents| !self.has_several_programs(contents))
    }

    fn is_export(&self, nodes: &[Node]) -> bool {
        self.labels(nodes).iter().any(Option::is_some)
    }

    /// Whether a folder among the students' holds an export, and not one student's oddly named files.
    pub fn is_section(&self, nodes: &[Node]) -> bool {
        exports::labels(nodes, |_| false)
            .iter()
            .any(Option::is_some)
    }

    /// Whether a folder has more programs, or more folders, than one student's usually has.
    fn is_crowded(&self, node: &Node) -> bool {
        let inner = folders(children(node));
        !inner.iter().any(|folder| folder.name == "src")
            && (inner.len() > 1 || self.has_several_programs(&Contents::inside(node)))
    }

    /// For each of the paths that the user named. Several are all classes or all students, by
    /// majority, but for those that are exports.
    pub fn which_are_classes(&self, roots: &[Node]) -> Vec<bool> {
        let has_export = |root: &Node| match roots {
            [_] => self.is_export(children(root)),
            _ => self.is_section(children(root)) || self.holds_sections(root),
        };
        let is_plain = |root: &&Node| matches!(root.kind, Kind::Folder(_)) && !has_export(root);
        let plain: Vec<_> = roots.iter().filter(is_plain).collect();
        let are_classes = match roots {
            [only] => !self.is_one_program(only),
            _ => plain.iter().filter(|root| self.is_crowded(root)).count() * 2 > plain.len(),
        };
        let is_class =
            |root: &Node| matches!(root.kind, Kind::Folder(_)) && (are_classes || has_export(root));
        roots.iter().map(is_class).collect()
    }

    fn is_one_program(&self, root: &Node) -> bool {
        match self.starts(&Contents::inside(root)).as_deref() {
            Some([start]) if start.name.iter().count() == 1 => {
                start.is_called_main || start.names_the_rest
            }
            Some([start]) => start.name.starts_with("src"),
            _ => false,
        }
    }

    /// The folder that holds the class, if it has no other folder and no program beside it.
    pub fn wrapper_in<'n>(&self, nodes: &'n [Node]) -> Option<&'n Node> {
        let is_program = |node: &Node| matches!(node.kind, Kind::File(_)) && self.is_program(node);
        let [only] = folders(nodes)[..] else {
            return None;
        };
        let wraps =
            self.is_crowded(only) || self.is_section(children(only)) || self.holds_sections(only);
        (wraps && !nodes.iter().any(is_program) && !self.is_export(nodes)).then_some(only)
    }

    fn holds_sections(&self, node: &Node) -> bool {
        children(node)
            .iter()
            .any(|inner| self.is_section(children(inner)))
    }
}
