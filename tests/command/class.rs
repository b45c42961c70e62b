//! A whole class, with every oddity in every language, as a folder and as each kind of export.

use serde::Deserialize;
use serde_json::Value;
use unicode_normalization::UnicodeNormalization;

use crate::project::{Project, installed, json_of};
use crate::zips::{with_cp949_name, zip};

/// The commands that each language needs. Without them, only that language's rows are skipped.
const TOOLCHAINS: [(&str, &[&str]); 9] = [
    ("c", &["gcc"]),
    ("cpp", &["g++"]),
    ("python", &["python3"]),
    ("pypy", &["pypy3"]),
    ("java", &["javac"]),
    ("kotlin", &["javac", "kotlinc"]),
    ("javascript", &["node"]),
    ("go", &["go"]),
    ("csharp", &["dotnet"]),
];

#[derive(Clone, Deserialize)]
struct Language {
    id: String,
    extension: String,
    comment: String,
    program: String,
    wrong: String,
    file: String,
    prompt: String,
    crash: Crash,
    overflow: Crash,
    hog: String,
    several: Vec<(String, String)>,
}

#[derive(Clone, Deserialize)]
struct Crash {
    line: String,
    verdict: Option<String>,
    says: String,
}

struct Student {
    name: String,
    language: String,
    files: Vec<(String, Vec<u8>)>,
    /// The verdicts that would be right, or the status.
    results: String,
    /// Words of the message or of a hint.
    says: String,
    copies: usize,
}

fn languages() -> Vec<Language> {
    #[derive(Deserialize)]
    struct File {
        language: Vec<Language>,
    }
    let mut all = toml::from_str::<File>(include_str!("../programs/class.toml"))
        .unwrap()
        .language;
    let mut pypy = all.iter().find(|own| own.id == "python").unwrap().clone();
    pypy.id = "pypy".into();
    for program in [&mut pypy.program, &mut pypy.several[0].1] {
        program.insert_str(0, "#!/usr/bin/env pypy3\n");
    }
    all.push(pypy);
    all
}

fn students_of(language: &Language) -> Vec<Student> {
    let Language { id, extension, .. } = language;
    let with = |line: &str| language.program.replace("{line}", line);
    let right = with(&format!("{} 정수의 두 배를 출력한다", language.comment));
    let windows = right.replace('\n', "\r\n");
    let utf16 = format!("\u{feff}{windows}")
        .encode_utf16()
        .flat_map(u16::to_le_bytes)
        .collect();
    let student = |oddity: &str, file: &str, content: Vec<u8>, results: &str, says: &str| Student {
        name: format!("{id}{oddity}"),
        language: id.clone(),
        files: vec![(
            file.replace("ext", extension)
                .replace("EXT", &extension.to_uppercase()),
            content,
        )],
        results: results.into(),
        says: says.into(),
        copies: 0,
    };
    let saved = |oddity, file: &str, content| Student {
        copies: 6,
        ..student(oddity, file, content, "AC", "")
    };
    let spoilt = |oddity, line: &str, results, says| {
        student(oddity, "hw.ext", with(line).into(), results, says)
    };
    let crash = &language.crash;
    let overflow = &language.overflow;
    let pasted = with("").replace("\n    ", "\n\u{a0}\u{a0}\u{a0}\u{a0}");
    let (pasted_verdict, pasted_hint) = match id.as_str() {
        "javascript" | "csharp" => ("AC", ""),
        _ => ("CE", "a no-break space (U+00A0)"),
    };
    let mut several = student("several", "a.out", b"\x7fELF\0".into(), "AC", "");
    let extras = [
        ("README.md", "# Week 3"),
        (".idea/workspace.xml", "<project/>"),
    ];
    let extras = extras.map(|(name, text)| (name.to_owned(), text.to_owned()));
    let files = language.several.iter().cloned().chain(extras);
    several
        .files
        .extend(files.map(|(name, text)| (name, text.into())));
    let decomposed: String = "-일로 만들기 (1).ext".nfd().collect();
    vec![
        saved("plain", "1463.ext", right.clone().into()),
        saved("windows", "NAME.EXT", format!("\u{feff}{windows}").into()),
        saved("unicode", "O'Brien; $(x).ext.txt", utf16),
        saved(
            "korean",
            "[DP] 1로\u{2005}만들기：풀이.ext",
            encoding_rs::EUC_KR.encode(&windows).0.into(),
        ),
        saved("mac", &decomposed, right.clone().into()),
        saved(
            "zipped",
            "과제.zip",
            with_cp949_name(&format!("과제\\풀이.{extension}"), right.as_bytes()),
        ),
        saved(
            "nested",
            "a.ZIP",
            zip([
                ("b.zip", zip([(format!("queue.{extension}"), &right)])),
                ("__MACOSX/._b.zip", b"\0\x05\x16\x07".into()),
            ]),
        ),
        several,
        spoilt("wrong", &language.wrong, "WA", ""),
        spoilt("file", &language.file, "WA RTE", "opens the file"),
        spoilt("prompt", &language.prompt, "WA", "looks like a prompt"),
        spoilt("crash", &crash.line, "RTE", &crash.says),
        spoilt(
            "overflow",
            &overflow.line,
            overflow.verdict.as_ref().unwrap(),
            &overflow.says,
        ),
        spoilt("hog", &language.hog, "MLE", "memory"),
        student(
            "pasted",
            "hw.ext",
            pasted.into(),
            pasted_verdict,
            pasted_hint,
        ),
    ]
}

fn class() -> Vec<Student> {
    let other =
        |name: &str, language: &str, files: &[(&str, &str)], results: &str, says: &str| Student {
            name: name.into(),
            language: language.into(),
            files: files
                .iter()
                .map(|(name, text)| ((*name).into(), (*text).into()))
                .collect(),
            results: results.into(),
            says: says.into(),
            copies: 0,
        };
    let visual = "#include <stdio.h>\nint main() { int n; scanf_s(\"%d\", &n); }";
    let stdin = "console.log(2 * require('fs').readFileSync('/dev/stdin'))";
    let java = "class Main { public static void main(String[] a) { \
                System.out.println(2 * new java.util.Scanner(System.in).nextInt()); } }";
    let mut class: Vec<_> = languages().iter().flat_map(students_of).collect();
    class.extend([
        other(
            "visualc",
            "c",
            &[("a.c", visual)],
            "refused",
            "only in Visual Studio: use `scanf`",
        ),
        other(
            "visualcpp",
            "cpp",
            &[("a.cpp", visual)],
            "refused",
            "only in Visual Studio",
        ),
        other("devstdin", "javascript", &[("a.js", stdin)], "AC", ""),
        other("hidden", "java", &[("Other.java", java)], "AC", ""),
        other(
            "renamed",
            "java",
            &[("1463.java", &format!("public {java}"))],
            "AC",
            "",
        ),
        other(
            "essay",
            "",
            &[("report.pdf", "%PDF-1.7")],
            "no_source",
            "report.pdf",
        ),
        other(
            "haskell",
            "",
            &[("Main.hs", "main = print 2")],
            "no_source",
            "Main.hs",
        ),
        other(
            "torn",
            "",
            &[("a.py", "print(1)"), ("b.py", "print(2)")],
            "several_programs",
            "a.py, b.py",
        ),
        other(
            "damaged",
            "",
            &[("hw.zip", "PK\x03\x04")],
            "refused",
            "hw.zip was refused: it is corrupt",
        ),
    ]);
    class
}

fn as_folder(project: &Project, class: &[Student]) {
    for student in class {
        for (name, content) in &student.files {
            project.write(&format!("class/{}/{name}", student.name), content);
        }
    }
}

/// Canvas takes no folders, so a student with any hands in a zip. Every third is late.
fn as_canvas(class: &[Student]) -> Vec<u8> {
    let mut entries = Vec::new();
    for (number, student) in class.iter().enumerate() {
        let mut files = student.files.clone();
        if files.iter().any(|(name, _)| name.contains('/')) {
            files = vec![("project.zip".into(), zip(files))];
        }
        for (name, content) in files {
            let late = if number % 3 == 0 { "_LATE" } else { "" };
            let id = 1000 + number;
            let attachment = 50_000 + entries.len();
            entries.push((
                format!("{}{late}_{id}_{attachment}_{name}", student.name),
                content,
            ));
        }
    }
    zip(entries)
}

/// In turn as a folder, a folder ending in `_`, and with flat names.
fn as_moodle(class: &[Student]) -> Vec<u8> {
    let mut entries = Vec::new();
    for (number, student) in class.iter().enumerate() {
        let joint = ["/", "_/", "_"][number % if student.files.len() > 2 { 2 } else { 3 }];
        let prefix = format!(
            "{}_{}_assignsubmission_file{joint}",
            student.name,
            1000 + number
        );
        entries.extend(
            student
                .files
                .iter()
                .map(|(name, content)| (format!("{prefix}{name}"), content)),
        );
    }
    zip(entries)
}

fn mistakes(class: &[Student], rows: &[Value]) -> Vec<String> {
    let mistake = |student: &Student| {
        let row = rows
            .iter()
            .find(|row| row["name"] == *student.name)
            .unwrap_or(&Value::Null);
        let result = row["verdict"]
            .as_str()
            .or(row["status"].as_str())
            .unwrap_or("no row");
        let said = format!("{} {}", row["message"], row["hints"]);
        let is_right = student.results.split(' ').any(|right| right == result)
            && (result == "refused"
                || row["language"].as_str().unwrap_or_default() == student.language)
            && said.contains(&student.says)
            && (!student.says.is_empty() || row["hints"] == serde_json::json!([]))
            && row["copies"] == student.copies;
        (!is_right).then(|| format!("{}: {result} {} {said}", student.name, row["copies"]))
    };
    class.iter().filter_map(mistake).collect()
}

#[test]
fn every_row_is_right_in_every_layout() {
    let project = Project::with_pairs().sharing_builds();
    let mut class = class();
    for (language, commands) in TOOLCHAINS {
        if !commands.iter().all(|command| installed(command)) {
            class.retain(|student| student.language != language);
        }
    }
    as_folder(&project, &class);
    project.write("canvas.zip", as_canvas(&class));
    project.write("moodle.zip", as_moodle(&class));
    for layout in ["class", "canvas.zip", "moodle.zip"] {
        let arguments = format!("grade pairs {layout} --time-limit 20 --memory-limit 256");
        let report = json_of(&mut project.command(&arguments), 0);
        let rows = report["problems"][0]["submissions"].as_array().unwrap();
        let mistakes = mistakes(&class, rows);
        assert!(mistakes.is_empty(), "in {layout}:\n{}", mistakes.join("\n"));
        assert_eq!(rows.len(), class.len(), "{layout}");

        for (number, student) in class.iter().enumerate() {
            let row = rows
                .iter()
                .find(|row| row["name"] == *student.name)
                .unwrap();
            let id = (layout != "class").then(|| (1000 + number).to_string());
            assert_eq!(row["id"].as_str(), id.as_deref());
            assert_eq!(row["late"], layout == "canvas.zip" && number % 3 == 0);
        }
    }
}
