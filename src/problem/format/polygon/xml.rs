//! Elements of `problem.xml`, with errors that point at them.

use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

use roxmltree::{Document, Node, ParsingOptions};

use crate::support::diagnostic::{Diagnostic, Result};
use crate::support::text_file::{Origin, TextFile};
use crate::support::{folder, text};

const MAX_NODES: u32 = 500_000;
const MAX_DEPTH: usize = 32;

#[derive(Clone, Copy)]
pub struct Element<'a> {
    file: &'a Arc<TextFile>,
    root: &'a Path,
    node: Node<'a, 'a>,
}

/// Parses `problem.xml`. A DTD is refused, so that no entity can expand or name a file.
pub fn parse(file: &TextFile) -> Result<Document<'_>> {
    require_shallow(file)?;
    let options = ParsingOptions {
        nodes_limit: MAX_NODES,
        ..ParsingOptions::default()
    };
    Document::parse_with_options(file.text(), options).map_err(|error| {
        let before = file
            .text()
            .split_inclusive('\n')
            .take(error.pos().row as usize - 1);
        let start = match error {
            roxmltree::Error::DtdDetected => file.text().find("<!DOCTYPE").unwrap_or(0),
            roxmltree::Error::UnexpectedEndOfStream | roxmltree::Error::UnclosedRootNode => {
                file.text().trim_end().len()
            }
            _ => before.map(str::len).sum(),
        };
        let message = match error {
            roxmltree::Error::NodesLimitReached => format!("it holds more than {MAX_NODES} nodes"),
            _ => text::inline(text::shorten(&error.to_string(), 200)),
        };
        file.error(start..start, message)
            .help("correct the XML, or download the package again")
    })
}

/// Refuses deep nesting, which would overflow the stack of the recursive parser.
fn require_shallow(file: &TextFile) -> Result<()> {
    const NOT_ELEMENTS: [(&str, &str); 3] = [("<!--", "-->"), ("<![CDATA[", "]]>"), ("<?", "?>")];
    let text = file.text();
    let mut at = 0;
    let mut depth = 0_usize;
    while let Some(start) = text[at..].find('<').map(|offset| at + offset) {
        let rest = &text[start..];
        if let Some((opener, closer)) = NOT_ELEMENTS
            .iter()
            .find(|(opener, _)| rest.starts_with(opener))
        {
            at = rest[opener.len()..]
                .find(closer)
                .map_or(text.len(), |end| start + opener.len() + end);
            continue;
        }
        let mut quote = None;
        let length = rest.find(|c| {
            match quote {
                Some(opener) if opener == c => quote = None,
                None if c == '"' || c == '\'' => quote = Some(c),
                _ => {}
            }
            quote.is_none() && c == '>'
        });
        let tag = &rest[..length.unwrap_or(rest.len())];
        if tag.starts_with("</") {
            depth = depth.saturating_sub(1)
        } else {
            depth += usize::from(!tag.ends_with('/') && !tag.starts_with("<!"))
        }
        if depth > MAX_DEPTH {
            let error = file.error(
                start..start,
                format!("elements are nested more than {MAX_DEPTH} deep"),
            );
            return Err(error.help("download the package again"));
        }
        at = start + tag.len();
    }
    Ok(())
}

impl<'a> Element<'a> {
    pub fn top(file: &'a Arc<TextFile>, root: &'a Path, document: &'a Document<'a>) -> Self {
        let node = document.root_element();
        Self { file, root, node }
    }

    pub fn origin(self) -> Origin {
        let start = self.node.range().start;
        let length = self.file.text()[start..].find('>').map_or(0, |end| end + 1);
        Origin(Arc::clone(self.file), start..start + length)
    }

    pub fn error(self, message: impl Into<String>, help: impl Into<String>) -> Diagnostic {
        self.origin().error(message).help(help)
    }

    /// The elements at a path like `assets/solutions/solution`.
    pub fn all(self, path: &str) -> Vec<Self> {
        path.split('/').fold(vec![self], |found, name| {
            let children = found.iter().flat_map(|element| element.node.children());
            children
                .filter(|node| node.has_tag_name(name))
                .map(|node| Self { node, ..self })
                .collect()
        })
    }

    pub fn first(self, path: &str) -> Option<Self> {
        self.all(path).first().copied()
    }

    pub fn required(self, path: &str) -> Result<Self> {
        self.first(path).ok_or_else(|| {
            self.error(
                format!("`{path}` is missing here"),
                "download the package again",
            )
        })
    }

    /// An attribute's value. An empty attribute counts as missing.
    pub fn attribute(self, name: &str) -> Option<&'a str> {
        self.node.attribute(name).filter(|value| !value.is_empty())
    }

    pub fn text(self) -> &'a str {
        self.node.text().unwrap_or_default().trim()
    }

    /// Parses text from this element as a number that is not negative.
    pub fn number(self, text: &str) -> Result<f64> {
        let number = text
            .parse()
            .ok()
            .filter(|number: &f64| number.is_finite() && *number >= 0.0);
        number.ok_or_else(|| {
            self.error(
                format!("`{}` is not a number", text::inline(text)),
                "correct it",
            )
        })
    }

    /// Resolves a path from this element. The path need not exist, but must stay in the package.
    pub fn path(self, name: &str) -> Result<PathBuf> {
        let relative = PathBuf::from(name.replace('\\', "/"));
        if name.is_empty()
            || !relative
                .components()
                .all(|part| matches!(part, Component::Normal(_)))
        {
            let message = format!("`{}` is not a path inside the package", text::inline(name));
            return Err(self.error(message, "give one below its folder, without `..`"));
        }
        let path = self.root.join(relative);
        let existing = path
            .ancestors()
            .find(|part| part.symlink_metadata().is_ok());
        folder::require_inside(existing.unwrap_or(self.root), self.root)?;
        Ok(path)
    }

    /// The file that the `path` attribute names, which must exist.
    pub fn file(self) -> Result<PathBuf> {
        let path = self.path(self.attribute("path").unwrap_or_default())?;
        if path.is_file() {
            Ok(path)
        } else {
            Err(self.error(
                format!("{} does not exist", text::path(&path)),
                "download the package again",
            ))
        }
    }
}
