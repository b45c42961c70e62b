//! From the file that starts a program to all that its build needs, under names that will do.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::classes::Outline;
use super::saved::{Intake, SavedFile};
use super::source::{Source, SourceFile};
use super::survey::{self, Candidate};
use crate::content::{self, Content};
use crate::diagnostic::{Diagnostic, Result};
use crate::language::{self, Language};
use crate::syntax::{Kind, Syntax};
use crate::text;

/// A file that goes into the build.
struct Part {
    real_name: PathBuf,
    bytes: Vec<u8>,
    is_compiled: bool,
}

impl Part {
    fn of(candidate: &Candidate, is_compiled: bool) -> Self {
        Self {
            real_name: candidate.file.name.clone(),
            bytes: candidate.text.clone().into(),
            is_compiled,
        }
    }

    fn mentions(&self, word: &str) -> bool {
        memchr::memmem::find(&self.bytes, word.as_bytes()).is_some()
    }
}

/// `others` are the other candidates, and `files` is everything that the entry could name.
pub fn gather(
    path: &Path,
    entry: &Candidate,
    others: &[&Candidate],
    files: &[SavedFile],
    intake: &mut Intake,
) -> Result<Source> {
    let language = &entry.language;
    let mut kin = others.to_vec();
    kin.retain(|other| language.owns(&other.file.name));
    let linked = match language.syntax {
        Syntax::Java => classes_used(entry, &kin),
        _ if language.build.uses("{sources}") => same_program(entry, others, &kin),
        _ => Vec::new(),
    };
    let mut parts = vec![Part::of(entry, true)];
    let imports: String = linked
        .iter()
        .chain([&entry])
        .map(|own| own.imports())
        .collect();
    // Go finds the packages in other folders by itself, given the project's file.
    let is_elsewhere = |own: &Candidate| {
        language.project_file.is_some() && own.file.name.parent() != entry.file.name.parent()
    };
    for own in &linked {
        let name = text::name(own.file.name.file_name().unwrap_or_default());
        let is_included = [format!("\"{name}\""), format!("/{name}\"")]
            .iter()
            .any(|quoted| imports.contains(quoted));
        parts.push(Part::of(own, !is_included && !is_elsewhere(own)));
    }
    let project_file =
        (language.project_file.as_deref()).filter(|_| linked.iter().any(|own| is_elsewhere(own)));
    let is_project_file =
        |file: &&SavedFile| project_file.is_some_and(|name| file.name.ends_with(name));
    for file in files.iter().filter(is_project_file) {
        parts.push(read_part(file, language, intake)?);
    }
    add_named(&mut parts, language, &kin, files, intake)?;
    stage(path, Arc::clone(language), parts)
}

/// The sources that start no program and lie no nearer to another program than to this one.
fn same_program<'a>(
    entry: &Candidate,
    others: &[&Candidate],
    kin: &[&'a Candidate<'a>],
) -> Vec<&'a Candidate<'a>> {
    let shared = |a: &Candidate, b: &Candidate| {
        let folders = |own: &Candidate| {
            own.file
                .name
                .parent()
                .map(Path::to_owned)
                .unwrap_or_default()
        };
        let (a, b) = (folders(a), folders(b));
        a.iter().zip(&b).take_while(|(a, b)| a == b).count()
    };
    let mut texts = HashSet::new();
    let mut linked = kin.to_vec();
    linked.retain(|own| {
        let mut rivals = others.iter().filter(|other| other.is_start);
        !own.is_start
            && !own.is_test()
            && rivals.all(|rival| shared(own, rival) <= shared(own, entry))
            && texts.insert(&own.text)
    });
    linked
}

/// The Java files that declare a type which the entry names, and so on. Drafts and tests stay out.
fn classes_used<'a>(entry: &Candidate, kin: &[&'a Candidate<'a>]) -> Vec<&'a Candidate<'a>> {
    let outline = |own: &Candidate| Outline::of(&own.text, Syntax::Java);
    let mut waiting: Vec<_> = kin.iter().map(|&own| (own, outline(own))).collect();
    // Of two files that declare a type, the one beside the entry and with no `main` is meant.
    waiting.sort_by_key(|(own, _)| {
        (
            own.file.name.parent() != entry.file.name.parent(),
            own.is_start,
        )
    });
    let mut declared: HashSet<_> = outline(entry).full_names().collect();
    let (mut used, mut searched) = (Vec::<&Candidate>::new(), 0);
    let mut next = Some(&entry.text).filter(|_| !kin.is_empty());
    while let Some(text) = next {
        let words = Syntax::Java
            .tokens(text)
            .filter(|token| token.kind == Kind::Word);
        let words: HashSet<_> = words.map(|token| token.text).collect();
        waiting.retain(|(own, outline)| {
            let is_used = outline
                .types
                .iter()
                .any(|name| words.contains(name.as_str()))
                && !outline.full_names().any(|name| declared.contains(&name));
            if is_used {
                declared.extend(outline.full_names());
                used.push(own);
            }
            !is_used
        });
        next = used.get(searched).map(|own| &own.text);
        searched += 1;
    }
    used
}

/// Adds each file that one already in the build mentions. That is more than is really included or
/// imported, and never less.
fn add_named(
    parts: &mut Vec<Part>,
    language: &Language,
    kin: &[&Candidate],
    files: &[SavedFile],
    intake: &mut Intake,
) -> Result<()> {
    let is_by_module = !language.build.uses("{sources}");
    let mut waiting = Vec::new();
    for file in files {
        // A name with no extension is a built program, and likely a word in its source.
        if file.name.extension().is_none() || parts.iter().any(|part| part.real_name == file.name) {
            continue;
        }
        let candidate = kin.iter().find(|own| own.file.name == file.name);
        let words = match candidate {
            Some(own) if is_by_module => own.module_names(),
            _ if is_by_module && language.owns(&file.name) => vec![survey::stem(&file.name)],
            _ => (spellings(&file.name).iter())
                .map(|name| text::name(name.file_name().unwrap_or_default()))
                .collect(),
        };
        waiting.push((file, candidate, words));
    }
    let mut searched = 0;
    while searched < parts.len() {
        let is_named = |words: &[String]| words.iter().any(|word| parts[searched].mentions(word));
        let named: Vec<_> = (waiting.extract_if(.., |(.., words)| is_named(words))).collect();
        for (file, candidate, _) in named {
            match candidate.map_or_else(
                || read_part(file, language, intake),
                |own| Ok(Part::of(own, false)),
            ) {
                // Such as a large test input, which the program could not open anyway.
                Err(_) if !language.can_use(&file.name) => {}
                part => parts.push(part?),
            }
        }
        searched += 1;
    }
    Ok(())
}

fn read_part(file: &SavedFile, language: &Language, intake: &mut Intake) -> Result<Part> {
    let bytes = match language.can_use(&file.name) {
        true => intake.text(file, language.syntax)?.into(),
        false => content::tidy::bytes(&intake.bytes(file)?, content::Form::Text),
    };
    Ok(Part {
        real_name: file.name.clone(),
        bytes,
        is_compiled: false,
    })
}

/// A name as it is, then with more and more undone of what happens to names on their way here.
fn spellings(name: &Path) -> [PathBuf; 4] {
    let plain = language::without_txt(name);
    let extension = plain.extension().unwrap_or_default().to_ascii_lowercase();
    let lower = plain.with_extension(&extension);
    let stem = survey::stem(name);
    let original = format!(
        "{}.{}",
        survey::without_copy_number(&stem),
        extension.display()
    );
    [name.to_owned(), plain, lower, name.with_file_name(original)]
}

/// What a file other than the entry is called in the build.
fn name_in_build(part: &Part, language: &Language, parts: &[Part]) -> PathBuf {
    let [real, plain, lower, original] = spellings(&part.real_name);
    let is_mentioned = |word: &str| parts.iter().any(|other| other.mentions(word));
    let is_free = |name: &PathBuf| parts.iter().all(|other| other.real_name != *name);
    if language.owns(&real) {
        let is_renumbered = !is_mentioned(&survey::stem(&real)) && is_free(&original);
        return if is_renumbered { original } else { lower };
    }
    let is_meant = |name: &PathBuf| {
        (*name == real || is_free(name))
            && is_mentioned(&text::name(name.file_name().unwrap_or_default()))
    };
    let meant = [real.clone(), plain, lower, original]
        .into_iter()
        .find(is_meant);
    meant.unwrap_or(real)
}

/// The entry goes by a plain name where it can: its own may be no valid crate, class or argument.
fn entry_name(language: &Language, parts: &[Part]) -> PathBuf {
    let real = &parts[0].real_name;
    let own = name_in_build(&parts[0], language, parts);
    let extension = match language.owns(real) {
        true => own.extension().unwrap_or_default(),
        false => language.extensions[0].as_ref(),
    };
    let stem = survey::stem(&own);
    let is_imported = language.main.is_none() && parts[1..].iter().any(|part| part.mentions(&stem));
    let is_free =
        |name: &PathBuf| (parts[1..].iter()).all(|part| !spellings(&part.real_name).contains(name));
    let plain = ["main", "main_"].map(|stem| own.with_file_name(stem).with_extension(extension));
    let plain = plain.into_iter().find(is_free).filter(|_| !is_imported);
    plain.unwrap_or_else(|| own.clone())
}

fn stage(path: &Path, language: Arc<Language>, parts: Vec<Part>) -> Result<Source> {
    // The folders that all of it lies in are no part of the program.
    let is_around_all =
        |folder: &&Path| parts.iter().all(|part| part.real_name.starts_with(folder));
    let root = parts[0].real_name.ancestors().skip(1).find(is_around_all);
    let mut source = Source {
        path: path.to_owned(),
        language: Arc::clone(&language),
        main_class: String::new(),
        compiled: Vec::new(),
        files: Vec::new(),
    };
    for (place, part) in parts.iter().enumerate() {
        let mut name = match place {
            0 => entry_name(&language, &parts),
            _ => name_in_build(part, &language, &parts),
        };
        if part.is_compiled {
            let outline = Outline::of(&String::from_utf8_lossy(&part.bytes), language.syntax);
            let stem = outline.file_stem().filter(|stem| stem.len() < 200);
            if language.syntax == Syntax::Java && (stem.is_some() || place == 0) {
                name.set_file_name(format!("{}.java", stem.unwrap_or("Main")));
            }
            if place == 0 {
                source.main_class = outline.main_class(&survey::stem(&name), language.syntax);
            }
        }
        let name = root
            .and_then(|root| name.strip_prefix(root).ok())
            .unwrap_or(&name);
        if source.files.iter().any(|file| file.name == name) {
            let message = format!(
                "{} holds two files that would both be {}",
                text::path(path),
                text::name(name)
            );
            return Err(Diagnostic::bad_input(message)
                .file(path)
                .help("remove one of the two"));
        }
        source
            .compiled
            .extend(part.is_compiled.then(|| name.to_owned()));
        source.files.push(SourceFile {
            name: name.to_owned(),
            real_name: Some(part.real_name.clone()),
            content: Content::from_bytes(&part.bytes),
        });
    }
    for implied in &language.implied {
        let entry = String::from_utf8_lossy(&parts[0].bytes);
        let code = language
            .syntax
            .blank(&entry, &[Kind::Comment, Kind::Quoted]);
        let is_there = source
            .files
            .iter()
            .any(|file| file.name == Path::new(&implied.file));
        if !is_there && implied.when.is_in(&code) {
            source
                .files
                .push(SourceFile::made(&implied.file, &implied.text));
        }
    }
    Ok(source)
}
