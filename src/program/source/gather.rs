//! From the file that starts a program to all that its build could need.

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

/// A program's files, under the names that they were handed in by.
pub struct Gathered {
    /// The first starts the program.
    pub parts: Vec<GatheredFile>,
    /// Which other parts to compile with it, if they need naming: the likeliest choice first.
    pub link_choices: Vec<Vec<PathBuf>>,
    /// Those of all the parts.
    pub mentions: Mentions,
}

pub struct GatheredFile {
    pub name: PathBuf,
    pub bytes: Vec<u8>,
}

/// `others` are the other candidates, and `files` is everything that the entry could name.
pub fn gather(
    entry: &SurveyedFile,
    others: &[&SurveyedFile],
    files: &[SavedFile],
    intake: &mut SourceReader,
) -> Result<Gathered> {
    let language = &entry.language;
    let mut kin = others.to_vec();
    kin.retain(|other| language.can_use(other.name()));
    let mut gathered = Gathered {
        parts: Vec::new(),
        link_choices: Vec::new(),
        mentions: Mentions::default(),
    };
    gathered.add(entry.name(), entry.text.clone().into(), language);
    let mut choices = match language.syntax {
        Syntax::Java => vec![classes_used(entry, &kin)],
        _ if language.build.uses("{sources}") => link_choices(entry, others, &kin),
        _ => vec![Vec::new()],
    };
    for own in choices.iter().flatten() {
        gathered.add(own.name(), own.text.clone().into(), language);
    }
    // Go finds the packages in other folders by itself, given the project's file.
    if let Some(project_file) = &language.project_file {
        let is_beside = |own: &&SurveyedFile| own.name().parent() == entry.name().parent();
        if !choices[0].iter().all(is_beside) {
            for file in files
                .iter()
                .filter(|file| file.name.ends_with(project_file))
            {
                gathered.add(&file.name, read(file, language, intake)?, language);
            }
        }
        choices
            .iter_mut()
            .for_each(|choice| choice.retain(is_beside));
    }
    gathered.add_named(language, &kin, files, intake)?;

    let included = gathered.included_files(language);
    for choice in choices {
        let mut linked: Vec<_> = choice.iter().map(|own| own.name().to_owned()).collect();
        linked.retain(|name| !spellings(name).any(|name| included.has_file(&name)));
        if !gathered.link_choices.contains(&linked) {
            gathered.link_choices.push(linked);
        }
    }
    Ok(gathered)
}

/// What a source may call a file.
pub fn spellings(name: &Path) -> impl Iterator<Item = String> {
    let all = [name.to_owned(), names::tidied(name), names::original(name)];
    all.into_iter().map(|name| names::last_part(&name))
}

/// Only the linker knows which sources belong together, so it is offered first all that start no
/// program and lie no nearer to another, then those that the entry names, then none.
fn link_choices<'a>(
    entry: &SurveyedFile,
    others: &[&SurveyedFile],
    kin: &[&'a SurveyedFile<'a>],
) -> Vec<Vec<&'a SurveyedFile<'a>>> {
    let shared = |a: &SurveyedFile, b: &SurveyedFile| {
        let pairs = names::folder(a.name()).iter().zip(names::folder(b.name()));
        pairs.take_while(|(a, b)| a == b).count()
    };
    let mut texts = HashSet::from([&entry.text]);
    let mut near = kin.to_vec();
    near.retain(|own| {
        let mut rivals = others
            .iter()
            .filter(|other| other.is_start && other.name() != own.name());
        rivals.all(|rival| shared(own, rival) <= shared(own, entry))
            && (!own.is_named_like_a_test() || entry.is_named_like_a_test())
            && texts.insert(&own.text)
    });
    let mut helpers = near.clone();
    let mut named = near;
    helpers.retain(|own| !own.is_start);
    named.retain(|own| entry.names(own) && !own.is_called_main());
    vec![helpers, named, Vec::new()]
}

/// The Java files that declare a type which the entry uses, and so on. Drafts and tests stay out.
fn classes_used<'a>(
    entry: &SurveyedFile,
    kin: &[&'a SurveyedFile<'a>],
) -> Vec<&'a SurveyedFile<'a>> {
    let outline = |own: &SurveyedFile| Outline::of(&own.text, Syntax::Java);
    let mut waiting: Vec<_> = kin.iter().map(|&own| (own, outline(own))).collect();
    // Of two files that declare a type, the one beside the entry and with no `main` is meant.
    waiting.sort_by_key(|(own, _)| (own.name().parent() != entry.name().parent(), own.is_start));
    let mut declared: HashSet<_> = outline(entry).full_names().collect();
    let mut used = Vec::<&SurveyedFile>::new();
    let mut searched = 0;
    let mut next = Some((&entry.text, &entry.mentions)).filter(|_| !kin.is_empty());
    while let Some((text, mentions)) = next {
        let user = Outline::of(text, Syntax::Java);
        let code = Syntax::Java.blank(text, &[TokenKind::Comment, TokenKind::Quoted]);
        waiting.retain(|(own, outline)| {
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
                used.push(own);
            }
            !is_used
        });
        next = used.get(searched).map(|own| (&own.text, &own.mentions));
        searched += 1;
    }
    used
}

impl Gathered {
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
        kin: &[&SurveyedFile],
        files: &[SavedFile],
        intake: &mut SourceReader,
    ) -> Result<()> {
        let finds_modules = !language.build.uses("{sources}");
        let all_names: HashSet<_> = files.iter().map(|file| &file.name).collect();
        // These were built, and would be in the way of building them again.
        let is_built = |name: &Path| name.extension().is_none_or(|end| end == "class");
        let mut waiting: Vec<_> = files
            .iter()
            .filter(|file| !is_built(&file.name))
            .map(|file| {
                let is_module = finds_modules && language.owns(&file.name);
                let candidate = kin.iter().find(|own| is_module && own.name() == file.name);
                let stem = is_module.then(|| names::stem(&file.name));
                let mut modules = candidate.map_or(Vec::from_iter(stem), |own| own.module_names());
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
                    Some(own) => Ok(own.text.clone().into()),
                    None => read(file, language, intake),
                };
                match bytes {
                    // Such as a large test input, which the program could not open anyway.
                    Err(_) if !language.can_use(&file.name) => {}
                    bytes => self.add(&file.name, bytes?, language),
                }
            }
        }
    }

    fn included_files(&self, language: &Language) -> Mentions {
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

fn read(file: &SavedFile, language: &Language, intake: &mut SourceReader) -> Result<Vec<u8>> {
    Ok(if language.can_use(&file.name) {
        intake.text(file, language.syntax)?.into()
    } else {
        content::tidy::bytes(&intake.bytes(file)?, ReadMode::Text)
    })
}
