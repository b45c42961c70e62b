//! A problem's statement and samples, ready for a page.

use pulldown_cmark::{Event, HeadingLevel, Options, Parser, Tag, TagEnd};
use schemars::JsonSchema;
use serde::Serialize;

use crate::problem::Problem;
use crate::support::diagnostic::{Diagnostic, Result};
use crate::support::encoding;
use crate::support::limits::{KIB, MIB};
use crate::support::{folder, text};

/// The first of these files that exists is shown. Markdown is rendered, and LaTeX is shown as
/// typed.
const STATEMENT_FILES: [&str; 7] = [
    "statement.md",
    "statement/problem.en.md",
    "problem_statement/problem.en.md",
    "statement/problem.en.tex",
    "problem_statement/problem.en.tex",
    "problem_statement/problem.tex",
    "statements/english/problem.tex",
];
const MAX_BYTES: u64 = MIB;
const MAX_SAMPLES: usize = 20;
const MAX_SAMPLE_BYTES: u64 = 64 * KIB;

#[derive(Clone, Default, Serialize, JsonSchema)]
pub struct Statement {
    /// The statement's source text. It is empty if the problem has none.
    pub statement: String,
    pub samples: Vec<Sample>,
    #[serde(skip)]
    pub html: String,
    /// Whether the statement has a section of samples, so that the page need not add one.
    #[serde(skip)]
    pub shows_samples: bool,
}

#[derive(Clone, Serialize, JsonSchema)]
pub struct Sample {
    pub input: String,
    pub answer: String,
}

impl Statement {
    pub fn of(problem: &Problem) -> Result<Self> {
        let read = |name: &std::path::Path, max_size| {
            let path = problem.folder.join(name);
            folder::require_inside(&path, &problem.boundary)?;
            let mut bytes = folder::read_up_to(&path, max_size)
                .map_err(|error| Diagnostic::io("read", &path, &error))?;
            let ellipsis = if bytes.len() as u64 == max_size {
                // Half a character at the end would spoil the guess at the encoding.
                if let Err(error) = str::from_utf8(&bytes)
                    && error.error_len().is_none()
                {
                    bytes.truncate(error.valid_up_to());
                }
                "…"
            } else {
                ""
            };
            Ok(encoding::decode_file(&bytes).replace("\r\n", "\n") + ellipsis)
        };
        let mut statement = Self::default();
        if let Some(name) = STATEMENT_FILES
            .iter()
            .find(|name| problem.folder.join(name).is_file())
        {
            statement.statement = read(name.as_ref(), MAX_BYTES)?;
            if name.ends_with(".md") {
                statement.statement = without_comments(&statement.statement);
                (statement.html, statement.shows_samples) = render_markdown(&statement.statement)
            } else {
                statement.html = verbatim(&statement.statement)
            }
        }
        let mut cases = problem.list_cases()?.cases;
        // An interactive problem's case files are for the interactor, and hold what the program
        // must find out.
        cases.retain(|case| case.visibility.is_sample() && !problem.is_interactive_or_multi_pass());
        cases.sort_by(|a, b| text::natural_order(&a.name, &b.name));
        for case in cases.iter().take(MAX_SAMPLES) {
            let answer = case
                .answer
                .as_ref()
                .filter(|answer| problem.folder.join(answer).exists());
            if let Some(answer) = answer.filter(|_| problem.folder.join(&case.input).exists()) {
                statement.samples.push(Sample {
                    input: read(&case.input, MAX_SAMPLE_BYTES)?,
                    answer: read(answer, MAX_SAMPLE_BYTES)?,
                });
            }
        }
        Ok(statement)
    }
}

fn verbatim(text: &str) -> String {
    let mut html = String::from("<pre class=\"reason\">");
    pulldown_cmark::html::push_html(&mut html, [Event::Text(text.into())].into_iter());
    html + "</pre>"
}

/// The Markdown without its HTML comments, which their author expects nobody to see.
fn without_comments(markdown: &str) -> String {
    let mut kept = String::new();
    let mut done = 0;
    for (event, range) in Parser::new(markdown).into_offset_iter() {
        if matches!(event, Event::Start(Tag::HtmlBlock) | Event::InlineHtml(_)) {
            while let Some(start) =
                markdown[done.max(range.start).min(range.end)..range.end].find("<!--")
            {
                let start = done.max(range.start) + start;
                kept += &markdown[done..start];
                done = markdown[start..]
                    .find("-->")
                    .map_or(markdown.len(), |end| start + end + 3);
            }
        }
    }
    kept + &markdown[done..]
}

/// Renders Markdown safely: HTML is escaped, an image becomes its description, and only web links
/// are kept. Also returns whether a heading announces samples.
fn render_markdown(markdown: &str) -> (String, bool) {
    let mut events = Vec::from_iter(Parser::new_ext(markdown, Options::ENABLE_TABLES));
    // The page already shows the title, so a leading heading is dropped.
    if let Some(Event::Start(Tag::Heading {
        level: HeadingLevel::H1,
        ..
    })) = events.first()
    {
        let end = events
            .iter()
            .position(|event| matches!(event, Event::End(TagEnd::Heading(_))));
        events.drain(..=end.unwrap_or(0));
    }
    let shows_samples = events.windows(2).any(|pair| match pair {
        [Event::Start(Tag::Heading { .. }), Event::Text(words)] => ["sample", "example"]
            .iter()
            .any(|word| words.to_lowercase().starts_with(word)),
        _ => false,
    });
    let mut is_in_link = false;
    let safe = events.into_iter().filter_map(|event| match event {
        Event::Html(text) | Event::InlineHtml(text) => Some(Event::Text(text)),
        Event::Start(Tag::Image { .. }) | Event::End(TagEnd::Image) => None,
        Event::Start(Tag::Link { ref dest_url, .. }) => {
            is_in_link = ["https://", "http://"]
                .iter()
                .any(|start| dest_url.starts_with(start));
            is_in_link.then_some(event)
        }
        Event::End(TagEnd::Link) => is_in_link.then_some(event),
        other => Some(other),
    });
    let mut html = String::new();
    pulldown_cmark::html::push_html(&mut html, safe);
    (html, shows_samples)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_comment_is_not_shown_unless_it_is_code() {
        let markdown = "a<!-- b -->c `<!-- d -->`\n\n<!-- e\n\nf --> g <!-- h -->\n\n<!-- i";
        assert_eq!(without_comments(markdown), "ac `<!-- d -->`\n\n g \n\n");
    }

    #[test]
    fn a_statement_can_run_nothing_and_load_nothing() {
        let markdown = "# Title\n\n<b>a</b> ![b](https://x.test/b.png) [c](javascript:c()) [d](https://x.test)";
        let html = "<p>&lt;b&gt;a&lt;/b&gt; b c <a href=\"https://x.test\">d</a></p>\n";
        assert_eq!(render_markdown(markdown), (html.into(), false));
        assert!(render_markdown("## Examples").1);
    }
}
