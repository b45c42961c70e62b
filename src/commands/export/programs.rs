//! A problem's validators and its checker, in a form that the package's version allows.

use super::Exporter;
use super::data::{DESCRIBED, Narrowed};
use crate::problem::{CheckerKind, Protocol, Tool};
use crate::program::Source;
use crate::support::diagnostic::Result;
use crate::support::text;

const SHELL: &str = "#!/bin/sh\n";
/// By language: the command that builds a program, and the one that starts it from the folder
/// `$here`.
const SCRIPTS: [(&str, &str, &str); 9] = [
    ("c", "cc -O2 -o program {sources} -lm", r#""$here/program""#),
    (
        "cpp",
        "c++ -O2 -std=gnu++20 -o program {sources}",
        r#""$here/program""#,
    ),
    (
        "rust",
        "rustc -O --edition=2021 -o program {entry}",
        r#""$here/program""#,
    ),
    ("go", "go build -o program {sources}", r#""$here/program""#),
    (
        "java",
        "javac -d . {sources}",
        r#"java -cp "$here" {main_class}"#,
    ),
    (
        "kotlin",
        "kotlinc {sources} -include-runtime -d program.jar",
        r#"java -cp "$here/program.jar" {main_class}"#,
    ),
    ("python", "", r#"python3 "$here"/{entry}"#),
    ("pypy", "", r#"python3 "$here"/{entry}"#),
    ("javascript", "", r#"node "$here"/{entry}"#),
];
const TESTLIB_CHECKER: &str = r#"cat >"$3/output"
{start} "$1" "$3/output" "$2" 2>"$3/judgemessage.txt"
case $? in 0) exit 42 ;; 1 | 2 | 4 | 8) exit 43 ;; *) exit 1 ;; esac"#;
const TESTLIB_VALIDATOR: &str = "{start} && exit 42\nexit 43";

impl Exporter<'_> {
    pub(super) fn validators(&mut self, narrowed: &Narrowed) -> Result<()> {
        let problem = self.problem;
        if let Some(description) = problem.description() {
            let groups = Vec::from_iter(
                narrowed
                    .iter()
                    .map(|(name, narrower)| (name.clone(), &**narrower)),
            );
            self.bundle.add_text(
                format!("input_validators/{DESCRIBED}.c"),
                description.as_c_validator(&groups),
            );
        } else if problem.validators.is_empty() {
            self.warn(
                "the package has no input validator, which the format requires",
                "describe the input in problem.toml",
            );
        }
        problem
            .validators
            .iter()
            .try_for_each(|tool| self.tool("input_validators/validator", tool, TESTLIB_VALIDATOR))
    }

    pub(super) fn checker(&mut self) -> Result<()> {
        let tool = match (&self.problem.interactor, &self.problem.checker) {
            (Some(tool), _) if tool.protocol == Protocol::Testlib => {
                return Err(self.refusal(
                    "a testlib interactor cannot be exported",
                    "write it on the Kattis protocol",
                ));
            }
            (Some(tool), _) => tool,
            (None, CheckerKind::Programs(tools)) => &tools[0],
            _ => return Ok(()),
        };
        let folder = if self.is_legacy {
            "output_validators/checker"
        } else {
            "output_validator"
        };
        self.tool(folder, tool, TESTLIB_CHECKER)
    }

    /// Adds a tool's files, with `build` and `run` scripts if it needs them. `adapter` is the
    /// script that makes a testlib program follow the Kattis protocol.
    fn tool(&mut self, folder: &str, tool: &Tool, adapter: &str) -> Result<()> {
        let source = self
            .problem
            .read_tool(&tool.path, self.runner.languages())?;
        for file in &source.files {
            self.bundle.add(
                format!("{folder}/{}", file.name.display()),
                file.content.clone(),
            );
        }
        let is_single = source.files.len() == 1;
        let builds_as_it_is = match source.language.id.as_str() {
            "c" | "cpp" => source.link_choices.len() == 1,
            "python" => is_single,
            _ => source.is_scripted(),
        };
        let run = match tool.protocol {
            Protocol::Kattis if builds_as_it_is => return Ok(()),
            Protocol::Kattis => r#"exec {start} "$@""#,
            Protocol::Testlib => adapter,
        };
        let Some((_, build, start)) = SCRIPTS.iter().find(|(id, ..)| *id == source.language.id)
        else {
            let message = format!(
                "juror cannot write a build script for {}",
                text::path(&tool.path)
            );
            return Err(self.refusal(
                message,
                "make it a folder with `build` and `run` scripts, on the Kattis protocol",
            ));
        };
        if !build.is_empty() {
            self.bundle.add_text(
                format!("{folder}/build"),
                format!("{SHELL}{}\n", filled(build, &source)),
            );
        }
        let run = run.replace("{start}", &filled(start, &source));
        self.bundle.add_text(
            format!("{folder}/run"),
            format!("{SHELL}here=$(dirname \"$0\")\n{run}\n"),
        );
        Ok(())
    }
}

fn filled(command: &str, source: &Source) -> String {
    let quoted = |word: &str| shlex::try_quote(word).unwrap_or_default().into_owned();
    let file = |name: &std::path::Path| quoted(&format!("./{}", name.display()));
    let words = command
        .split_inclusive('}')
        .map(|piece| match piece.rsplit_once('{') {
            Some((before, "entry}")) => before.to_owned() + &file(&source.entry().name),
            Some((before, "main_class}")) => before.to_owned() + &quoted(&source.main_class),
            Some((before, _)) => {
                before.to_owned()
                    + &Vec::from_iter(source.link_choices[0].iter().map(|name| file(name)))
                        .join(" ")
            }
            None => piece.to_owned(),
        });
    words.collect()
}
