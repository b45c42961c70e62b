//! From a tree of files to one hand-in for each student.
//!
//! `shape` says which folder holds the class. There, each entry is one student's, except as an
//! export's names or a shared stem bring several together.

use std::collections::HashMap;
use std::path::Path;

use super::archive::is_archive;
use super::exports::{self, Label, Site};
use super::shape::{Shapes, children, is_furniture};
use super::tree::{Contents, Kind, Node};
use crate::diagnostic::Diagnostic;
use crate::outcome::Skipped;
use crate::program::{self, Guidance};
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
    /// The site that it was exported from, and the student's id there.
    pub export: Option<(Site, String)>,
    pub is_late: bool,
    pub contents: Contents,
    pub note: Option<&'static str>,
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
    shapes: Shapes<'a>,
    class: Class,
    by_export_id: HashMap<(String, String), usize>,
    origin: String,
}

/// `roots` are the paths that the user named, each as it was typed and with what is there.
pub fn recognise(roots: Vec<(String, Node)>, unit: Option<Unit>, guidance: Guidance) -> Class {
    let mut sorter = Sorter {
        guidance,
        shapes: Shapes(guidance),
        class: Class::default(),
        by_export_id: HashMap::new(),
        origin: String::new(),
    };
    let (origins, roots): (Vec<_>, Vec<_>) = roots.into_iter().unzip();
    // A shell's `*` hands over the members of an export one by one.
    let labels = sorter.shapes.labels(&roots);
    let classes = match unit {
        None => sorter.shapes.which_are_classes(&roots),
        Some(_) => vec![false; roots.len()],
    };
    let class_count = classes.iter().filter(|&&is_class| is_class).count();
    for (((origin, root), label), is_class) in origins
        .into_iter()
        .zip(&roots)
        .zip(labels)
        .zip(classes.clone())
    {
        sorter.origin = origin;
        match (&root.kind, label) {
            (Kind::Refused(why), None) if unit != Some(Unit::Path) => {
                sorter.class.refusals.push(why.clone());
                // One of several may be a student's, who must not vanish from the gradebook.
                if roots.len() > 1 {
                    sorter.add(root.name.clone(), Contents::inside(root));
                }
            }
            (Kind::Folder(_), _) if unit == Some(Unit::File) => sorter.each_file(root),
            (_, Some(label)) => sorter.add_labelled(root, label),
            (Kind::Folder(nodes), _) if unit == Some(Unit::Child) => {
                sorter.members(nodes, "", None)
            }
            // Should they be students after all, each row still says whose it is.
            _ if is_class && class_count > 1 => sorter.class_in(root, &format!("{}/", root.name)),
            _ if is_class => sorter.class_in(root, ""),
            _ => sorter.add(root.name.clone(), Contents::inside(root)),
        }
    }
    if let ([only], [root], [false]) = (&mut sorter.class.handins[..], &roots[..], &classes[..])
        && unit.is_none()
        && children(root)
            .iter()
            .filter(|node| sorter.shapes.is_program(node))
            .count()
            > 1
    {
        only.note = Some("taken as one student's program; if it is a class, pass --one-per child");
    }
    tell_namesakes_apart(&mut sorter.class.handins);
    sorter.class
}

impl Sorter<'_> {
    fn class_in(&mut self, folder: &Node, prefix: &str) {
        let wrapper = self.shapes.wrapper_in(children(folder));
        self.members(children(folder), prefix, wrapper);
        if let Some(wrapper) = wrapper {
            // Zipping a folder wraps it, whether or not its owner meant that.
            match is_archive(&folder.name) {
                true => self.class_in(wrapper, prefix),
                false => self.class_in(wrapper, &format!("{prefix}{}/", wrapper.name)),
            }
        }
    }

    fn members(&mut self, nodes: &[Node], prefix: &str, except: Option<&Node>) {
        let (mut by_stem, mut by_folder) = (HashMap::new(), HashMap::new());
        let mut companions = Vec::new();
        for (node, label) in nodes.iter().zip(self.shapes.labels(nodes)) {
            let name = format!("{prefix}{}", node.name);
            let is_file = matches!(node.kind, Kind::File(_));
            let stem = match is_file || is_archive(&node.name) {
                true => program::stem(node.name.as_ref()),
                false => node.name.clone(),
            };
            let next = self.class.handins.len();
            match (&node.kind, label) {
                _ if except.is_some_and(|except| std::ptr::eq(except, node)) => {}
                (Kind::Ignored, _) => self.skip(name, "it is hidden, or made by a tool"),
                _ if exports::is_teachers(&node.name) => {
                    self.skip(name, "it is the teacher's feedback")
                }
                (_, Some(label)) => self.add_labelled(node, label),
                (Kind::Folder(inner), _) if self.shapes.is_section(inner) => {
                    self.members(inner, &format!("{name}/"), None)
                }
                _ if is_file && !self.shapes.is_program(node) => {
                    companions.push((name, stem, node))
                }
                // An archive beside the folder that it was unpacked to.
                _ if !is_file && by_folder.contains_key(&stem) => {
                    companions.push((name, stem, node))
                }
                _ => {
                    by_folder.extend((!is_file).then(|| (stem.clone(), next)));
                    by_stem.entry(stem).or_insert(next);
                    self.add(name, Contents::inside(node));
                }
            }
        }
        for (name, stem, node) in companions {
            match by_folder.get(&stem).or(by_stem.get(&stem)) {
                Some(&place) => {
                    (self.class.handins[place].contents).add(node, node.name.as_str().into())
                }
                None if is_furniture(&node.name) => self.skip(name, "it is no student's program"),
                None => {
                    by_stem.insert(stem, self.class.handins.len());
                    self.add(name, Contents::inside(node));
                }
            }
        }
    }

    fn each_file(&mut self, root: &Node) {
        let all = Contents::inside(root);
        for refusal in all.refusals {
            let name = refusal.file.clone().unwrap_or_else(|| root.name.clone());
            let refusals = vec![refusal];
            self.add(
                name,
                Contents {
                    refusals,
                    ..Contents::default()
                },
            );
        }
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
            export: None,
            is_late: false,
            contents,
            note: None,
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
        handin.export = Some((label.site, label.id));
        handin.is_late |= label.is_late;
        let apart = format!("copy {}", handin.contents.files.len() + 1);
        handin.contents.merge(contents, &apart);
    }

    fn skip(&mut self, name: String, reason: &str) {
        self.class.skipped.push(Skipped {
            name: text::inline(name),
            reason: reason.into(),
        });
    }
}

/// The same name below two of the user's paths gets the path in front.
fn tell_namesakes_apart(handins: &mut [Handin]) {
    let mut uses = HashMap::<String, usize>::new();
    for handin in handins.iter().filter(|handin| handin.export.is_none()) {
        *uses.entry(handin.name.clone()).or_default() += 1;
    }
    for handin in handins {
        if handin.export.is_none() && uses[&handin.name] > 1 {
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
