//! Finds the files that a program's build may need, beginning at its entry file.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use super::classes::Outline;
use super::mentions::Mentions;
use super::names;
use super::saved::{SavedFile, SourceReader};
use super::survey::{self, SurveyedFile};
use crate::program::language::Language;
use crate::program::syntax::{Syntax, TokenKind};
use crate::support::content::{self, ReadMode};
use crate::support::diagnostic::Result;
use crate::support::text;

/// A program's files, under the names that they were uploaded with.
pub struct Gathered {
    /// The files. The first is the entry.
    pub parts: Vec<GatheredFile>,
    /// Which other parts to compile with it, if they need naming: the likeliest choice first.
    pub link_choices: Vec<Vec<PathBuf>>,
    /// The names that any of the parts mention.
    pub mentions: Mentions,
}

pub struct GatheredFile {
    pub name: PathBuf,
    pub bytes: Vec<u8>,
}

/// Gathers the files of the program that starts at `entry`. `others` are the other candidates, and
/// `files` is everything that the entry could name.
pub fn gather(
    entry: &SurveyedFile,
    others: &[&SurveyedFile],
    files: &[SavedFile],
    reader: &mut SourceReader,
) -> Result<Gathered> {
    let language = &entry.language;
    let mut usable = others.to_vec();
    usable.retain(|other| language.can_use(other.name()));
    let mut gathered = Gathered {
        parts: Vec::new(),
        link_choices: Vec::new(),
        mentions: Mentions::default(),
    };
    gathered.add(entry.name(), entry.text.clone().into(), language);
    let mut choices = match language.syntax {
        Syntax::Java => vec![classes_used(entry, &usable)],
        _ if language.build.uses("{sources}") => link_choices(entry, others, &usable),
        _ => vec![Vec::new()],
    };
    for file in choices.iter().flatten() {
        gathered.add(file.name(), file.text.clone().into(), language);
    }
    // Go finds the packages in other folders by itself, given the project's file.
    if let Some(project_file) = &language.project_file {
        let is_beside = |file: &&SurveyedFile| file.name().parent() == entry.name().parent();
        if !choices[0].iter().all(is_beside) {
            for file in files
                .iter()
                .filter(|file| file.name.ends_with(project_file))
            {
                gathered.add(&file.name, read(file, language, reader)?, language);
            }
        }
        choices
            .iter_mut()
            .for_each(|choice| choice.retain(is_beside));
    }
    gathered.add_named(language, &usable, files, reader)?;

    let included = gathered.included_files(language);
    for choice in choices {
        let mut linked: Vec<_> = choice.iter().map(|file| file.name().to_owned()).collect();
        linked.retain(|name| !spellings(name).any(|name| included.has_file(&name)));
        if !gathered.link_choices.contains(&linked) {
            gathered.link_choices.push(linked);
        }
    }
    Ok(gathered)
}

/// The names by which a source may refer to a file.
pub fn spellings(name: &Path) -> impl Iterator<Item = String> {
    let all = [name.to_owned(), names::tidied(name), names::original(name)];
    all.into_iter().map(|name| names::last_part(&name))
}

/// The sets of sources to try linking with the entry, since only the linker can tell which belong
/// together. The first set is every helper that is no nearer to another program, the second is the
/// files that the entry names, and both are also tried without copies. The next adds a library that the entry
/// includes from another program's folder, and the last is empty.
fn link_choices<'a>(
    entry: &SurveyedFile,
    others: &[&SurveyedFile],
    usable: &[&'a SurveyedFile<'a>],
) -> Vec<Vec<&'a SurveyedFile<'a>>> {
    let shared = |a: &SurveyedFile, b: &SurveyedFile| {
        names::shared_parts(names::folder(a.name()), names::folder(b.name()))
    };
    let mut texts = HashSet::from([&entry.text]);
    let mut near = usable.to_vec();
    near.retain(|file| {
        let mut rivals = others
            .iter()
            .filter(|other| other.is_start && other.name() != file.name());
        rivals.all(|rival| shared(file, rival) <= shared(file, entry))
            && (!file.is_named_like_a_test() || entry.is_named_like_a_test())
            && texts.insert(&file.text)
    });
    let mut helpers = near.clone();
    let mut named = near;
    helpers.retain(|file| !file.is_start);
    named.retain(|file| entry.names(file) && !file.is_called_main());
    let [own_helpers, own_named] = [&helpers, &named].map(|files| without_copies(entry, files));
    let is_borrowed = |file: &&SurveyedFile| {
        let folder = names::folder(file.name()).file_name();
        let is_named = |folder| entry.text.contains(&format!("{}/", text::name(folder)));
        !file.is_start && entry.names(file) && folder.is_some_and(is_named)
    };
    let borrowed = usable.iter().copied().filter(is_borrowed);
    let borrowed = borrowed.filter(|file| helpers.iter().all(|own| own.name() != file.name()));
    let with_borrowed = helpers.iter().copied().chain(borrowed).collect();
    vec![
        helpers,
        own_helpers,
        named,
        own_named,
        with_borrowed,
        Vec::new(),
    ]
}

/// Leaves out each file in another folder, such as `backup/f.c`, whose name is also beside the entry.
fn without_copies<'a>(
    entry: &SurveyedFile,
    files: &[&'a SurveyedFile<'a>],
) -> Vec<&'a SurveyedFile<'a>> {
    let home = names::folder(entry.name());
    let is_copy = |file: &SurveyedFile| {
        let own = home.join(names::last_part(&names::original(file.name())));
        names::folder(file.name()) != home && files.iter().any(|other| other.name() == own)
    };
    files
        .iter()
        .copied()
        .filter(|file| !is_copy(file))
        .collect()
}

/// The Java files that declare a type which the entry uses, and so on. Drafts and tests stay out.
fn classes_used<'a>(
    entry: &SurveyedFile,
    usable: &[&'a SurveyedFile<'a>],
) -> Vec<&'a SurveyedFile<'a>> {
    let outline = |file: &SurveyedFile| Outline::of(&file.text, Syntax::Java);
    let mut waiting: Vec<_> = usable.iter().map(|&file| (file, outline(file))).collect();
    // Of two files that declare a type, the one beside the entry and with no `main` is meant.
    waiting.sort_by_key(|(file, _)| (file.name().parent() != entry.name().parent(), file.is_start));
    let mut declared: HashSet<_> = outline(entry).full_names().collect();
    let mut used = Vec::<&SurveyedFile>::new();
    let mut searched = 0;
    let mut next = Some((&entry.text, &entry.mentions)).filter(|_| !usable.is_empty());
    while let Some((text, mentions)) = next {
        let user = Outline::of(text, Syntax::Java);
        let code = Syntax::Java.blank(text, &[TokenKind::Comment, TokenKind::Quoted]);
        waiting.retain(|(file, outline)| {
            let is_meant = |name: &String| {
                let is_imported = |what: &str| code.contains(&format!("{}{what}", outline.package));
                mentions.has_word(name)
                    && !user.declares(name)
                    && (outline.package == user.package
                        || !outline.package.is_empty() && (is_imported(name) || is_imported("*")))
            };
            let is_used = outline.types.iter().any(is_meant)
                && !outline.full_names().any(|name| declared.contains(&name));
            if is_used {
                declared.extend(outline.full_names());
                used.push(file);
            }
            !is_used
        });
        next = used.get(searched).map(|file| (&file.text, &file.mentions));
        searched += 1;
    }
    used
}

impl Gathered {
    /// The parts that are called `original`, or would be without a copy's number.
    pub fn copies_of(&self, original: &Path) -> Vec<&GatheredFile> {
        let is_copy = |part: &&GatheredFile| names::original(&part.name) == original;
        self.parts.iter().filter(is_copy).collect()
    }

    /// Whether `twin`, a copy of the entry in another folder, has other helpers beside it. It then
    /// starts a different program, as when a student has corrected only a helper.
    pub fn differs_at(&self, twin: &Path, language: &Language, files: &[SavedFile]) -> bool {
        let [mut home, mut away] = [&self.parts[0].name, twin].map(names::folder);
        // `v1/src` and `v2/src` belong to the projects `v1` and `v2`.
        while home.file_name().is_some() && home.file_name() == away.file_name() {
            [home, away] = [home, away].map(names::folder);
        }
        let differs = |file: &SavedFile| {
            let is_entrys = home.starts_with(away) && file.name.starts_with(home);
            let Ok(relative) = file.name.strip_prefix(away) else {
                return false;
            };
            if is_entrys || file.name == twin || !language.can_use(&file.name) {
                return false;
            }
            let counterpart = home.join(relative);
            match files.iter().find(|own| own.name == counterpart) {
                Some(own) => self.has(&own.name) && !own.is_same_as(file),
                None => self.has(&file.name) || !language.is_script,
            }
        };
        files.iter().any(differs)
    }

    fn has(&self, name: &Path) -> bool {
        self.parts.iter().any(|part| part.name == name)
    }

    fn add(&mut self, name: &Path, bytes: Vec<u8>, language: &Language) {
        if !self.has(name) {
            self.mentions
                .add(&String::from_utf8_lossy(&bytes), language.syntax);
            let name = name.to_owned();
            self.parts.push(GatheredFile { name, bytes });
        }
    }

    /// Adds each file that a part mentions, which is more than is really included or imported.
    fn add_named(
        &mut self,
        language: &Language,
        usable: &[&SurveyedFile],
        files: &[SavedFile],
        reader: &mut SourceReader,
    ) -> Result<()> {
        let finds_modules = !language.build.uses("{sources}");
        let all_names: HashSet<_> = files.iter().map(|file| &file.name).collect();
        // Executables and class files would be in the way of the build.
        let is_built = |name: &Path| name.extension().is_none_or(|end| end == "class");
        let mut waiting: Vec<_> = files
            .iter()
            .filter(|file| !is_built(&file.name))
            .map(|file| {
                let is_module = finds_modules && language.owns(&file.name);
                let candidate = usable
                    .iter()
                    .find(|source| is_module && source.name() == file.name);
                let stem = is_module.then(|| names::stem(&file.name));
                let mut modules =
                    candidate.map_or(Vec::from_iter(stem), |source| source.module_names());
                // A numbered copy stands for the original only where that is missing.
                let original = names::original(&file.name);
                if original != file.name && all_names.contains(&original) {
                    modules.retain(|name| *name == names::stem(&file.name));
                    return (file, candidate, modules, vec![names::last_part(&file.name)]);
                }
                (
                    file,
                    candidate,
                    modules,
                    Vec::from_iter(spellings(&file.name)),
                )
            })
            .collect();
        loop {
            let mentions = &self.mentions;
            let named: Vec<_> = waiting
                .extract_if(.., |(.., modules, spellings)| {
                    modules.iter().any(|name| mentions.has_module(name, ""))
                        || spellings.iter().any(|name| mentions.has_file(name))
                })
                .collect();
            if named.is_empty() {
                return Ok(());
            }
            for (file, candidate, ..) in named {
                let bytes = match candidate {
                    _ if self.has(&file.name) => continue,
                    Some(source) => Ok(source.text.clone().into()),
                    None => read(file, language, reader),
                };
                match bytes {
                    // Skip data that is too large, such as a test input, which the program could
                    // not open anyway.
                    Err(_) if !language.can_use(&file.name) => {}
                    bytes => self.add(&file.name, bytes?, language),
                }
            }
        }
    }

    /// The names in the parts' import and include lines.
    pub fn included_files(&self, language: &Language) -> Mentions {
        let texts = self
            .parts
            .iter()
            .map(|part| String::from_utf8_lossy(&part.bytes));
        let imports: Vec<_> = texts
            .flat_map(|text| survey::imports(&text, language))
            .collect();
        Mentions::of(&imports.join("\n"), language.syntax)
    }
}

fn read(file: &SavedFile, language: &Language, reader: &mut SourceReader) -> Result<Vec<u8>> {
    Ok(if language.can_use(&file.name) {
        reader.text(file, language.syntax)?.into()
    } else {
        content::tidy::bytes(&reader.bytes(file)?, ReadMode::Text)
    })
}
