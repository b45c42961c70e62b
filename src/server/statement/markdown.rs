//! A Markdown statement as HTML that can run nothing, and load nothing from another host.

use pulldown_cmark::{Event, HeadingLevel, Options, Parser, Tag, TagEnd};

use super::files::StatementFiles;
use super::{announces_samples, is_web_address, math};

/// The Markdown without its HTML comments, which their author expects nobody to see.
pub fn without_comments(markdown: &str) -> String {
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

/// HTML is escaped, and a picture from elsewhere becomes its description. Also returns whether a
/// heading announces samples.
pub fn render(markdown: &str, files: &mut StatementFiles) -> (String, bool) {
    let options = Options::ENABLE_TABLES | Options::ENABLE_MATH;
    let mut events = Vec::from_iter(Parser::new_ext(markdown, options));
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
        [Event::Start(Tag::Heading { .. }), Event::Text(words)] => announces_samples(words),
        _ => false,
    });
    // For each link or picture that is open, whether it is kept.
    let mut open = Vec::new();
    let safe = events.into_iter().filter_map(|mut event| {
        let (destination, address) = match &mut event {
            Event::Html(text) | Event::InlineHtml(text) => return Some(Event::Text(text.clone())),
            Event::InlineMath(latex) => {
                return Some(Event::InlineHtml(math::render(latex, false, &[]).into()));
            }
            Event::DisplayMath(latex) => {
                return Some(Event::InlineHtml(math::render(latex, true, &[]).into()));
            }
            Event::End(TagEnd::Link | TagEnd::Image) => {
                return open.pop().unwrap_or(false).then_some(event);
            }
            Event::Start(Tag::Image { dest_url, .. }) => {
                let address = files.picture(&dest_url.replace("%20", " "));
                (dest_url, address)
            }
            Event::Start(Tag::Link { dest_url, .. }) => {
                let address = is_web_address(dest_url).then(|| dest_url.to_string());
                let address = address.or_else(|| files.attachment(&dest_url.replace("%20", " ")));
                (dest_url, address)
            }
            _ => return Some(event),
        };
        open.push(address.is_some());
        *destination = address?.into();
        Some(event)
    });
    let mut html = String::new();
    pulldown_cmark::html::push_html(&mut html, safe);
    (html, shows_samples)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::problem::{CaseSource, Problem};

    #[test]
    fn a_comment_is_not_shown_unless_it_is_code() {
        let markdown = "a<!-- b -->c `<!-- d -->`\n\n<!-- e\n\nf --> g <!-- h -->\n\n<!-- i";
        assert_eq!(without_comments(markdown), "ac `<!-- d -->`\n\n g \n\n");
    }

    #[test]
    fn a_statement_can_run_nothing_and_load_nothing() {
        let problem = Problem::new("p".into(), CaseSource::Folder);
        let render = |markdown| render(markdown, &mut StatementFiles::new(&problem, &[]));
        let markdown = "# Title\n\n<b>a</b> ![b](https://x.test/b.png) [c](javascript:c()) [d](https://x.test)";
        let html = "<p>&lt;b&gt;a&lt;/b&gt; b c <a href=\"https://x.test\">d</a></p>\n";
        assert_eq!(render(markdown), (html.into(), false));
        assert!(render("## Examples").1);
        assert!(render("$1 < N$").0.starts_with("<p><math>"));
        for formula in [
            "$\\text{<script>}$",
            "$<script> \\unknown$",
            "$a<script>b$",
            "$\\operatorname{<script>}$",
        ] {
            assert!(!render(formula).0.contains("<script"), "{formula}");
        }
        assert!(
            render("$N^2$ costs $5 or $6")
                .0
                .ends_with("</msup></math> costs $5 or $6</p>\n")
        );
    }
}
