//! A LaTeX statement as HTML. It knows the commands that Kattis and Polygon statements use, and
//! shows the text inside any other.

mod scan;

use unicode_normalization::UnicodeNormalization;

use super::files::StatementFiles;
use super::{escaped, is_web_address, math};
use scan::Scanner;

const MAX_DEPTH: usize = 32;
/// How much source may be read in all, since a macro can use others many times.
const MAX_BYTES_READ: usize = 16 << 20;
const VERBATIM: [&str; 4] = ["verbatim", "Verbatim", "lstlisting", "alltt"];
const MATH: &str = "equation align alignat gather multline eqnarray displaymath";
/// Commands that wrap their argument in an element.
#[rustfmt::skip]
const ELEMENTS: [(&str, &str); 16] = [
    ("section", "h2"), ("subsection", "h3"), ("subsubsection", "h3"), ("paragraph", "b"),
    ("emph", "em"), ("textit", "em"), ("textsl", "em"), ("textbf", "b"), ("texttt", "code"),
    ("t", "code"), ("underline", "u"), ("sout", "s"), ("textsuperscript", "sup"),
    ("textsubscript", "sub"), ("caption", "figcaption"), ("footnote", "small"),
];
/// Commands that change the rest of their group.
#[rustfmt::skip]
const SWITCHES: [(&str, &str); 7] = [
    ("bf", "b"), ("bfseries", "b"), ("it", "em"), ("itshape", "em"), ("em", "em"), ("tt", "code"),
    ("ttfamily", "code"),
];
/// Commands that stand for fixed HTML.
#[rustfmt::skip]
const SYMBOLS: [(&str, &str); 33] = [
    ("ldots", "…"), ("dots", "…"), ("textbackslash", "\\"), ("textasciitilde", "~"),
    ("textasciicircum", "^"), ("textunderscore", "_"), ("textless", "&lt;"), ("textgreater", "&gt;"),
    ("textbar", "|"), ("textquotesingle", "'"), ("LaTeX", "LaTeX"), ("TeX", "TeX"), ("ss", "ß"),
    ("o", "ø"), ("O", "Ø"), ("aa", "å"), ("AA", "Å"), ("ae", "æ"), ("l", "ł"), ("i", "i"),
    ("euro", "€"), ("pounds", "£"), ("quad", " "), (",", "\u{202f}"), ("newline", "<br>"),
    ("par", "<p>"), ("InputFile", "<h2>Input</h2><p>"), ("OutputFile", "<h2>Output</h2><p>"),
    ("Interaction", "<h2>Interaction</h2><p>"), ("Scoring", "<h2>Scoring</h2><p>"),
    ("Note", "<h2>Note</h2><p>"), ("Notes", "<h2>Notes</h2><p>"), ("Explanation", "<h2>Explanation</h2><p>"),
];
/// Commands that show nothing, with the number of their arguments.
#[rustfmt::skip]
const DROPPED: [(&str, usize); 17] = [
    ("problemname", 1), ("label", 1), ("vspace", 1), ("hspace", 1), ("setlength", 2), ("cline", 1),
    ("usepackage", 1), ("documentclass", 1), ("input", 1), ("color", 1), ("textcolor", 1),
    ("resizebox", 2), ("scalebox", 1), ("multirow", 2), ("exmp", 2), ("exmpfile", 2), ("addtolength", 2),
];
/// Environments whose first arguments are about layout, with the number of those.
const LAYOUTS: [(&str, usize); 5] = [
    ("problem", 5),
    ("wrapfigure", 2),
    ("minipage", 1),
    ("subfigure", 1),
    ("multicols", 1),
];
#[rustfmt::skip]
const ACCENTS: [(&str, char); 9] = [
    ("`", '\u{300}'), ("'", '\u{301}'), ("^", '\u{302}'), ("~", '\u{303}'), ("=", '\u{304}'),
    ("\"", '\u{308}'), ("H", '\u{30b}'), ("v", '\u{30c}'), ("c", '\u{327}'),
];
#[rustfmt::skip]
const LIGATURES: [(&str, &str); 8] = [
    ("---", "—"), ("--", "–"), ("``", "“"), ("''", "”"), ("`", "‘"), ("~", "\u{a0}"), ("<<", "«"), (">>", "»"),
];

fn look_up<T: Copy>(table: &[(&str, T)], name: &str) -> Option<T> {
    table
        .iter()
        .find(|(known, _)| *known == name)
        .map(|&(_, value)| value)
}

/// The source without its comments, which their author expects nobody to see.
pub fn without_comments(source: &str) -> String {
    let mut kept = String::new();
    let mut scanner = Scanner(source);
    while !scanner.0.is_empty() {
        kept += scanner.take(scanner.0.find(['%', '\\']).unwrap_or(usize::MAX));
        let start = scanner.0;
        if scanner.skip("%") {
            let line = scanner.take(scanner.0.find('\n').unwrap_or(usize::MAX));
            // A blank line after a comment still ends the paragraph.
            if !start[line.len() + 1..].starts_with("\n\n") {
                scanner.skip("\n");
            }
            continue;
        }
        scanner.skip("\\");
        match scanner.command() {
            "iffalse" => _ = scanner.until("\\fi"),
            "begin" if scanner.skip("{comment}") => _ = scanner.environment("comment"),
            name => {
                match name {
                    "url" | "href" => _ = scanner.argument(),
                    "verb" => _ = verb(&mut scanner),
                    "begin" => {
                        let name = scanner.argument();
                        if VERBATIM.contains(&name) {
                            scanner.environment(name);
                        }
                    }
                    _ => {}
                }
                kept += &start[..start.len() - scanner.0.len()];
            }
        }
    }
    kept
}

/// The text of `\verb|…|`.
fn verb<'a>(scanner: &mut Scanner<'a>) -> &'a str {
    let delimiter = scanner.character();
    let text = scanner.take(scanner.0.find(delimiter).unwrap_or(usize::MAX));
    scanner.skip(delimiter);
    text
}

pub fn render(source: &str, files: &mut StatementFiles) -> String {
    let mut renderer = LatexRenderer {
        files,
        html: "<p>".into(),
        macros: Vec::new(),
        depth: 0,
        bytes_read: 0,
        is_code: false,
    };
    renderer.text(source);
    renderer.html
}

/// Paragraphs and items are only opened, as HTML closes them by itself.
struct LatexRenderer<'a, 'p> {
    files: &'a mut StatementFiles<'p>,
    html: String,
    /// The name and the body of each command that the statement defines.
    macros: Vec<(String, String)>,
    depth: usize,
    bytes_read: usize,
    is_code: bool,
}

impl LatexRenderer<'_, '_> {
    fn text(&mut self, source: &str) {
        self.bytes_read += source.len() + 1;
        if self.depth >= MAX_DEPTH || self.bytes_read > MAX_BYTES_READ {
            return;
        }
        self.depth += 1;
        let mut scanner = Scanner(source);
        while !scanner.0.is_empty() {
            self.next(&mut scanner);
        }
        self.depth -= 1;
    }

    fn next(&mut self, scanner: &mut Scanner) {
        for (start, end, is_block) in [
            ("$$", "$$", true),
            ("$", "$", false),
            ("\\[", "\\]", true),
            ("\\(", "\\)", false),
        ] {
            if scanner.skip(start) {
                return self.html += &math::render(scanner.until(end), is_block, &self.macros);
            }
        }
        let blank = scanner.0.len() - scanner.0.trim_ascii_start().len();
        let ligature = LIGATURES
            .iter()
            .find(|(typed, _)| scanner.0.starts_with(typed) && (!self.is_code || *typed == "~"));
        if blank > 0 {
            self.html += if scanner.take(blank).matches('\n').count() > 1 {
                "\n<p>"
            } else {
                " "
            };
        } else if let Some((typed, shown)) = ligature {
            scanner.skip(typed);
            self.html += shown;
        } else if scanner.skip("{") {
            self.text(scanner.until("}"));
        } else if scanner.skip("\\") {
            let name = scanner.command();
            self.command(name, scanner);
        } else if !scanner.skip("}") {
            self.html += &escaped(scanner.character());
        }
    }

    fn element(&mut self, tag: &str, content: &str) {
        let was_code = self.is_code;
        self.is_code |= tag == "code";
        self.html += &format!("<{tag}>");
        self.text(content);
        self.html += &format!("</{tag}>");
        self.is_code = was_code;
        if tag.starts_with('h') {
            self.html += "<p>";
        }
    }

    fn command(&mut self, name: &str, scanner: &mut Scanner) {
        if name == "verb" {
            return self.html += &format!("<code>{}</code>", escaped(verb(scanner)));
        }
        let is_word = name.starts_with(|c: char| c.is_ascii_alphabetic());
        if is_word || name == "\\" {
            scanner.skip("*");
        }
        if let Some((_, body)) = self.macros.iter().rfind(|(known, _)| known == name) {
            let mut expanded = body.clone();
            let count = (1..=9)
                .rfind(|number| body.contains(&format!("#{number}")))
                .unwrap_or(0);
            for number in 1..=count {
                let argument = scanner.argument();
                let parameter = format!("#{number}");
                if expanded.matches(&parameter).count() * argument.len()
                    < MAX_BYTES_READ.saturating_sub(self.bytes_read)
                {
                    expanded = expanded.replace(&parameter, argument);
                }
            }
            return self.text(&expanded);
        }
        match name {
            "begin" => {
                let name = scanner.argument();
                self.environment(name, scanner.environment(name));
            }
            "newcommand" | "renewcommand" | "providecommand" | "def" => {
                let name = scanner.argument().trim().trim_start_matches('\\');
                scanner.take(scanner.0.find('{').unwrap_or(0));
                self.macros.push((name.into(), scanner.argument().into()));
            }
            "item" => {
                self.html += "<li>";
                scanner
                    .option()
                    .into_iter()
                    .for_each(|label| self.element("b", label));
            }
            "\\" => {
                scanner.option();
                self.html += "<br>";
            }
            "includegraphics" => {
                scanner.option();
                self.picture(scanner.argument());
            }
            "illustration" => {
                let [_, picture, credit] = std::array::from_fn(|_| scanner.argument());
                self.html += "<figure class=\"aside\">";
                self.picture(picture);
                self.element("figcaption", credit);
                self.html += "</figure><p>";
            }
            "url" | "href" => {
                let address = scanner.argument();
                let is_link = is_web_address(address);
                self.html
                    .extend(is_link.then(|| format!("<a href=\"{}\">", escaped(address))));
                match name {
                    "url" => self.html += &escaped(address),
                    _ => self.text(scanner.argument()),
                }
                self.html.extend(is_link.then_some("</a>"));
            }
            "ensuremath" => self.html += &math::render(scanner.argument(), false, &self.macros),
            "ref" | "autoref" | "cref" => {
                scanner.argument();
                self.html += if name == "ref" { "shown" } else { "the figure" };
            }
            _ => self.listed_command(name, scanner, is_word),
        }
    }

    fn listed_command(&mut self, name: &str, scanner: &mut Scanner, is_word: bool) {
        if let Some(tag) = look_up(&ELEMENTS, name) {
            scanner.option();
            self.element(tag, scanner.argument());
        } else if let Some(tag) = look_up(&SWITCHES, name) {
            self.element(tag, scanner.take(usize::MAX).trim_start());
        } else if let Some(html) = look_up(&SYMBOLS, name) {
            self.html += html;
        } else if let Some(count) = look_up(&DROPPED, name) {
            scanner.option();
            (0..count).for_each(|_| _ = scanner.argument());
        } else if let Some(accent) = look_up(&ACCENTS, name) {
            let letter = scanner.argument().trim_start_matches('\\');
            let shown = if letter.is_empty() {
                name.into()
            } else {
                String::from_iter(letter.chars().chain([accent]).nfc())
            };
            self.html += &escaped(&shown);
        } else if !is_word && !"-/@!".contains(name) {
            self.html += &escaped(if ";:".contains(name) { " " } else { name });
        }
    }

    fn picture(&mut self, name: &str) {
        self.html += &match self.files.picture(name) {
            Some(address) if address.to_lowercase().ends_with(".pdf") => {
                format!("<a href=\"{address}\">The figure, as a PDF</a>")
            }
            Some(address) => format!("<img src=\"{address}\" alt=\"A figure\">"),
            None => format!("[the figure {} cannot be shown]", escaped(name)),
        };
    }

    fn environment(&mut self, name: &str, body: &str) {
        let plain = name.trim_end_matches('*');
        let mut scanner = Scanner(body);
        if MATH.split(' ').any(|known| known == plain) {
            let latex = match plain {
                "equation" | "displaymath" => body.to_owned(),
                "eqnarray" => format!("\\begin{{array}}{{rcl}}{body}\\end{{array}}"),
                _ => format!("\\begin{{{plain}*}}{body}\\end{{{plain}*}}"),
            };
            return self.html += &math::render(&latex, true, &self.macros);
        }
        scanner.option();
        match plain {
            _ if VERBATIM.contains(&plain) => {
                self.html += &format!("<pre>{}</pre>", escaped(scanner.0.trim_end()))
            }
            // The page shows the samples itself.
            "example" | "examplewide" => {}
            "tikzpicture" => self.html += "[a drawing that only the PDF has]",
            "itemize" | "description" => self.element("ul", scanner.0.trim_start()),
            "enumerate" => self.element("ol", scanner.0.trim_start()),
            "quote" | "quotation" => self.element("blockquote", scanner.0),
            "figure" | "center" | "table" => self.element("figure", scanner.0),
            "tabular" | "tabularx" | "longtable" => {
                (0..1 + usize::from(name == "tabularx" || name == "tabular*"))
                    .for_each(|_| _ = scanner.argument());
                self.table(scanner);
            }
            "Input" | "Output" | "Interaction" => {
                self.element("h2", plain);
                self.text(scanner.0);
            }
            _ => {
                (0..look_up(&LAYOUTS, plain).unwrap_or(0)).for_each(|_| _ = scanner.argument());
                self.text(scanner.0);
            }
        }
        self.html += "<p>";
    }

    fn table(&mut self, mut rows: Scanner) {
        self.html += "<div class=\"wide\"><table>";
        while !rows.0.is_empty() {
            let row = rows.until("\\\\");
            rows.option();
            let row = ["\\hline", "\\toprule", "\\midrule", "\\bottomrule"]
                .iter()
                .fold(row.to_owned(), |row, rule| row.replace(rule, ""));
            let mut cells = Scanner(row.trim());
            self.html.extend((!cells.0.is_empty()).then_some("<tr>"));
            while !cells.0.is_empty() {
                let mut cell = Scanner(cells.until("&").trim());
                let mut width = 1;
                if cell.skip("\\multicolumn") {
                    width = cell.argument().trim().parse::<u8>().unwrap_or(1);
                    cell.argument();
                }
                self.html += &format!("<td colspan=\"{width}\">");
                self.text(cell.0);
            }
        }
        self.html += "</table></div>";
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::problem::{CaseSource, Problem};

    fn html(source: &str) -> String {
        let problem = Problem::new("p".into(), CaseSource::Folder);
        render(
            &without_comments(source),
            &mut StatementFiles::new(&problem, &[]),
        )
    }

    #[test]
    fn the_usual_commands_become_html() {
        for (source, expected) in [
            ("\\problemname{T}a % secret\nb \\% c", "a b % c"),
            (
                "\\section*{Input}``x'' -- \\\"o",
                "<h2>Input</h2><p>“x” – ö",
            ),
            (
                "\\texttt{a--b} {\\bf <i>}",
                "<code>a--b</code> <b>&#60;i&#62;</b>",
            ),
            (
                "\\begin{itemize}\\item a\\item b\\end{itemize}",
                "<ul><li> a<li> b</ul><p>",
            ),
            (
                "\\begin{verbatim}5% \\x\\end{verbatim}",
                "<pre>5% \\x</pre><p>",
            ),
            ("\\newcommand{\\two}[1]{#1#1}\\two{ab}", "abab"),
            ("\\href{javascript:x}{y}\\iffalse secret\\fi", "y"),
            (
                "\\def\\max{9}$N^\\max$",
                "<math><msup><mi>N</mi><mn>9</mn></msup></math>",
            ),
            (
                "\\begin{tabular}{ll}\\hline a & b\\\\ \\hline\\end{tabular}",
                "<div class=\"wide\"><table><tr><td colspan=\"1\">a<td colspan=\"1\">b</table></div><p>",
            ),
        ] {
            assert_eq!(html(source), format!("<p>{expected}"));
        }
    }

    proptest! {
        #![proptest_config(crate::support::seeded::cases(500))]

        #[test]
        fn any_source_is_rendered_without_its_own_tags(
            source in r"(\\(begin|end)\{(tabular|verbatim|align|x)\}|\\(def|a|verb|href|item|t|')|<x|#1|[\\{}$%&\[\]é\n ]){0,30}"
        ) {
            prop_assert!(!html(&source).contains("<x"));
        }
    }
}
