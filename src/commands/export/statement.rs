//! A problem's statement as LaTeX, which is the one form that every tool for packages takes.

use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};

use super::Exporter;
use crate::support::diagnostic::Result;
use crate::support::folder;
use crate::support::text_file::TextFile;

const FILE: &str = "statement.md";
/// The characters that plain LaTeX needs escaped, with their replacements.
#[rustfmt::skip]
const SIGNS: [(char, &str); 20] = [
    ('\\', r"\textbackslash{}"), ('~', r"\textasciitilde{}"), ('^', r"\textasciicircum{}"),
    ('&', r"\&"), ('%', r"\%"), ('$', r"\$"), ('#', r"\#"), ('_', r"\_"), ('{', r"\{"), ('}', r"\}"),
    ('<', "$<$"), ('>', "$>$"), ('|', "$|$"), ('≤', r"$\le$"), ('≥', r"$\ge$"), ('≠', r"$\ne$"),
    ('×', r"$\times$"), ('−', "$-$"), ('·', r"$\cdot$"), ('…', r"\ldots{}"),
];

impl Exporter<'_> {
    pub(super) fn statement(&mut self) -> Result<()> {
        let path = self.problem.folder.join(FILE);
        let body = if path.exists() {
            folder::require_inside(&path, &self.problem.boundary)?;
            without_title_samples_and_limits(TextFile::read(&path)?.text())
        } else {
            self.warn(
                "the package's statement is empty",
                "write one in statement.md",
            );
            String::new()
        };
        let title = &self.problem.title;
        let (folder, head) = if self.is_legacy {
            (
                "problem_statement",
                format!(
                    "%% plainproblemname: {title}\n\\problemname{{{}}}",
                    escaped(title)
                ),
            )
        } else {
            ("statement", "\\problemname{}".into())
        };
        self.bundle.add_text(
            format!("{folder}/problem.en.tex"),
            format!("{head}\n\n{}", latex(&body)),
        );
        Ok(())
    }
}

/// Removes the title, the samples and the limits, which a judge shows itself.
fn without_title_samples_and_limits(markdown: &str) -> String {
    let mut kept = String::new();
    let mut from = Some(0);
    for (event, range) in Parser::new(markdown).into_offset_iter() {
        let Event::Start(Tag::Heading { .. }) = event else {
            continue;
        };
        kept.extend(from.map(|from| &markdown[from..range.start]));
        let heading = markdown[range.clone()]
            .trim_matches(['#', ' ', '\n'])
            .to_lowercase();
        from = match heading.split(' ').next() {
            _ if kept.trim().is_empty() && markdown[range.clone()].starts_with("# ") => {
                Some(range.end)
            }
            Some("sample" | "samples" | "limits") => None,
            _ => Some(range.start),
        };
    }
    kept.extend(from.map(|from| &markdown[from..]));
    kept.trim().to_owned() + "\n"
}

fn escaped(text: &str) -> String {
    let sign = |c: char| {
        SIGNS
            .iter()
            .find(|(sign_char, _)| *sign_char == c)
            .map_or(c.to_string(), |(_, latex)| (*latex).into())
    };
    text.chars().map(sign).collect()
}

fn latex(markdown: &str) -> String {
    let mut latex = String::new();
    let mut is_verbatim = false;
    for event in Parser::new_ext(markdown, Options::ENABLE_MATH) {
        is_verbatim = match event {
            Event::Start(Tag::CodeBlock(_)) => true,
            Event::End(TagEnd::CodeBlock) => false,
            _ => is_verbatim,
        };
        let list = |is_ordered: bool| if is_ordered { "enumerate" } else { "itemize" };
        latex += &match event {
            Event::Text(text) if is_verbatim => text.replace("\\end{verbatim}", "\\end {verbatim}"),
            Event::Text(text) | Event::Html(text) | Event::InlineHtml(text) => escaped(&text),
            Event::Code(text) => format!("\\texttt{{{}}}", escaped(&text)),
            Event::InlineMath(text) => format!("${text}$"),
            Event::DisplayMath(text) => format!("\\[{text}\\]"),
            Event::Start(Tag::Heading { .. }) => "\\section*{".into(),
            Event::Start(Tag::Emphasis) => "\\emph{".into(),
            Event::Start(Tag::Strong) => "\\textbf{".into(),
            Event::Start(Tag::CodeBlock(_)) => "\\begin{verbatim}\n".into(),
            Event::Start(Tag::List(first)) => format!("\\begin{{{}}}\n", list(first.is_some())),
            Event::Start(Tag::Item) => "\\item{} ".into(),
            Event::End(TagEnd::Heading(_)) => "}\n\n".into(),
            Event::End(TagEnd::Emphasis | TagEnd::Strong) => "}".into(),
            Event::End(TagEnd::CodeBlock) => "\\end{verbatim}\n\n".into(),
            Event::End(TagEnd::List(is_ordered)) => format!("\\end{{{}}}\n\n", list(is_ordered)),
            Event::End(TagEnd::Paragraph) => "\n\n".into(),
            Event::End(TagEnd::Item) | Event::SoftBreak => "\n".into(),
            Event::HardBreak => "\\\\\n".into(),
            _ => String::new(),
        };
    }
    latex.trim_end().to_owned() + "\n"
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_statement_loses_its_title_and_samples_and_its_text_stays_text() {
        let markdown = "# Title\n\n100% of `a_b`, 1 ≤ $n^2$\n\n## Sample 1\n\n```\n# 1\n```\n\n## Notes\n\n- *x* \\input\n";
        assert_eq!(
            latex(&without_title_samples_and_limits(markdown)),
            "100\\% of \\texttt{a\\_b}, 1 $\\le$ $n^2$\n\n\\section*{Notes}\n\n\
             \\begin{itemize}\n\\item{} \\emph{x} \\textbackslash{}input\n\\end{itemize}\n"
        );
    }
}
