//! Errors and warnings, with the line of the file where there is one.

use annotate_snippets::{AnnotationKind, Group, Level, Origin, Renderer, Snippet};

use crate::support::diagnostic::{Diagnostic, Severity};
use crate::support::text::printable;

pub fn diagnostic(diagnostic: &Diagnostic) -> String {
    let level = match diagnostic.severity {
        Severity::Warning => Level::WARNING,
        Severity::Failure => Level::ERROR.with_name("failed"),
        Severity::BadInput | Severity::HarnessError => Level::ERROR,
    };
    let mut group = Group::with_title(level.secondary_title(printable(&diagnostic.message)));
    let excerpt = diagnostic.span.as_ref().map(|span| {
        // Escaping changes lengths, so each part is escaped apart and measured afterwards.
        let source = &*span.source;
        let [start, end] =
            [span.bytes.start, span.bytes.end].map(|at| source.floor_char_boundary(at));
        let before = printable(&source[..start]);
        let marked = printable(&source[start..end]);
        let range = before.len()..before.len() + marked.len();
        (before + &marked + &printable(&source[end..]), range)
    });
    match (&diagnostic.file, &excerpt) {
        (Some(file), Some((source, range))) => {
            let mark = AnnotationKind::Primary.span(range.clone());
            group = group.element(Snippet::source(source).path(file).annotation(mark));
        }
        (Some(file), None) if !diagnostic.message.contains(file) => {
            group = group.element(Origin::path(file))
        }
        _ => {}
    }
    if let Some(detail) = &diagnostic.detail {
        group = group.element(Level::NOTE.no_name().message(printable(detail)));
    }
    if let Some(help) = &diagnostic.help {
        group = group.element(Level::HELP.message(printable(help)));
    }
    Renderer::styled().render(&[group]) + "\n"
}
