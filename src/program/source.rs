//! Reading a program's source: one file, or a folder of files.

use std::path::{Path, PathBuf};

use crate::content::{self, Content, Form};
use crate::diagnostic::{Diagnostic, Result};
use crate::language::{self, Language};
use crate::limits::{MIB, Size};
use crate::{folder, text};

const MOST_BYTES: u64 = 16 * MIB;
const MOST_FILES: usize = 1000;

/// All that a build will see. Names are those in the build's folder.
#[derive(Clone, Debug)]
pub struct Source {
    /// As the user gave it.
    pub path: PathBuf,
    pub language: &'static Language,
    pub entry: PathBuf,
    /// The files that go on a compiler's command line, for a language that lists them all.
    pub compiled: Vec<PathBuf>,
    pub files: Vec<(PathBuf, Content)>,
    /// The entry's real name, when it is built under another.
    real_name: Option<String>,
}

impl Source {
    /// A submission. A single file is built alone: its neighbours may be other people's.
    pub fn read(path: &Path, language: Option<&'static Language>) -> Result<Self> {
        let metadata = path.metadata();
        if metadata
            .map_err(|error| Diagnostic::io("read", path, &error))?
            .is_dir()
        {
            return Self::read_folder(path, language);
        }
        let language = language
            .or_else(|| language::of_file(path))
            .ok_or_else(|| {
                Diagnostic::bad_input(format!("cannot tell the language of {}", text::path(path)))
                    .file(path)
                    .help(name_the_language())
            })?;
        let mut source = Self::from_content(path, language, load(path, path, 0)?);
        source.real_name = path.file_name().map(text::name);
        Ok(source)
    }

    /// A checker, validator or generator. A single file brings along the headers and modules beside
    /// it that it names.
    pub fn read_tool(path: &Path, boundary: &Path) -> Result<Self> {
        let mut source = Self::read(path, None)?;
        if let Some(parent) = path.parent().filter(|_| path.is_file()) {
            let usable = |neighbour: &PathBuf| {
                neighbour != path
                    && source.language.can_use(neighbour)
                    && !neighbour.ends_with(&source.entry)
                    && folder::require_inside(neighbour, boundary).is_ok()
            };
            let neighbours = folder::children(parent)?.into_iter().filter(usable);
            let names = neighbours.filter_map(|path| path.file_name().map(PathBuf::from));
            let names = names.collect();
            source.add_named(parent, names)?;
        }
        Ok(source)
    }

    /// A single file, under a plain name: its own may be no valid crate, module or argument.
    pub fn from_content(path: &Path, language: &'static Language, content: Content) -> Self {
        let entry = Path::new("main").with_extension(&language.extensions[0]);
        Self {
            path: path.to_owned(),
            language,
            compiled: vec![entry.clone()],
            files: vec![(entry.clone(), content)],
            entry,
            real_name: None,
        }
    }

    fn read_folder(path: &Path, language: Option<&'static Language>) -> Result<Self> {
        let names = folder::files(path, path)?;
        let language = language.map_or_else(|| only_language(path, &names), Ok)?;
        let (own, others): (Vec<_>, Vec<_>) =
            names.into_iter().partition(|name| language.owns(name));
        let mut source = Self {
            path: path.to_owned(),
            language,
            entry: in_build(entry_among(path, language, &own)?),
            compiled: own.iter().map(|name| in_build(name)).collect(),
            files: Vec::new(),
            real_name: None,
        };
        for name in &own {
            source.add(&path.join(name), in_build(name))?;
        }
        source.add_named(path, others)?;
        Ok(source)
    }

    fn add(&mut self, path: &Path, name: PathBuf) -> Result<()> {
        if self.files.len() == MOST_FILES {
            return Err(too_large(&self.path));
        }
        if self.files.iter().any(|(taken, _)| *taken == name) {
            let message = format!(
                "{} differs from another file only in letter case",
                text::path(path)
            );
            return Err(Diagnostic::bad_input(message)
                .file(path)
                .help("remove one of the two"));
        }
        let so_far = self.files.iter().map(|(_, content)| content.len()).sum();
        self.files.push((name, load(path, &self.path, so_far)?));
        Ok(())
    }

    /// Adds each candidate that a file already in the source mentions. That is more than is really
    /// included, and needs no knowledge of any language's syntax.
    fn add_named(&mut self, root: &Path, mut candidates: Vec<PathBuf>) -> Result<()> {
        let mut searched = 0;
        while let Some((_, content)) = self.files.get(searched).filter(|_| !candidates.is_empty()) {
            let text = content.head(MOST_BYTES).map_err(content::unreadable)?;
            let language = self.language;
            let is_named = |name: &mut PathBuf| {
                let word = if language.owns(name) {
                    name.file_stem()
                } else {
                    name.file_name()
                };
                // A name with no extension is a built program, and likely a word in its source.
                name.extension().is_some()
                    && memchr::memmem::find(&text, word.unwrap_or_default().as_encoded_bytes())
                        .is_some()
            };
            for name in candidates.extract_if(.., is_named).collect::<Vec<_>>() {
                self.add(&root.join(&name), name)?;
            }
            searched += 1;
        }
        Ok(())
    }

    pub fn entry_text(&self) -> &Content {
        let entry = self.files.iter().find(|(name, _)| *name == self.entry);
        &entry.expect("the entry is one of the files").1
    }

    /// Puts the file's real name back into a compiler's or a runtime's message.
    pub fn restore_names(&self, message: &str) -> String {
        let entry = text::name(&self.entry);
        match &self.real_name {
            Some(real) => message
                .replace(&format!("./{entry}"), &entry)
                .replace(&entry, real),
            None => message.to_owned(),
        }
    }
}

/// Compilers go by the extension, and only know it in lower case.
fn in_build(name: &Path) -> PathBuf {
    name.with_extension(name.extension().unwrap_or_default().to_ascii_lowercase())
}

fn load(path: &Path, program: &Path, so_far: u64) -> Result<Content> {
    use std::io::Read;
    let mut bytes = Vec::new();
    std::fs::File::open(path)
        .and_then(|file| file.take(MOST_BYTES + 1).read_to_end(&mut bytes))
        .map_err(|error| Diagnostic::io("read", path, &error))?;
    if so_far + bytes.len() as u64 > MOST_BYTES {
        return Err(too_large(program));
    }
    Ok(Content::from_bytes(&content::tidy::bytes(
        &bytes,
        Form::Text,
    )))
}

fn too_large(path: &Path) -> Diagnostic {
    let (name, most) = (text::path(path), Size(MOST_BYTES));
    Diagnostic::bad_input(format!(
        "{name} holds more than {most} or {MOST_FILES} files of source"
    ))
    .file(path)
    .help("name just the program's source")
}

fn name_the_language() -> String {
    format!(
        "give it the usual extension, or pass --language with one of {}",
        language::ids()
    )
}

fn only_language(path: &Path, names: &[PathBuf]) -> Result<&'static Language> {
    let is_used = |language: &&Language| names.iter().any(|name| language.owns(name));
    let used: Vec<_> = language::all().iter().filter(is_used).collect();
    let problem = match used[..] {
        [language] => return Ok(language),
        [] => "holds no source file in a known language".to_owned(),
        [first, second, ..] => format!("holds both {} and {}", first.name, second.name),
    };
    Err(
        Diagnostic::bad_input(format!("{} {problem}", text::path(path)))
            .file(path)
            .help(format!(
                "name one file, or pass --language with one of {}",
                language::ids()
            )),
    )
}

fn entry_among<'a>(path: &Path, language: &Language, own: &'a [PathBuf]) -> Result<&'a Path> {
    let is_main = |name: &&PathBuf| {
        name.file_stem()
            .is_some_and(|stem| stem.eq_ignore_ascii_case("main"))
    };
    let main = own
        .iter()
        .filter(is_main)
        .min_by_key(|name| name.components().count());
    let links_them_all = language.build.iter().any(|word| word == "{sources}");
    let entry = main.or(own.first().filter(|_| own.len() == 1 || links_them_all));
    entry.map(PathBuf::as_path).ok_or_else(|| {
        let sources = text::count(own.len(), &format!("{} file", language.name));
        Diagnostic::bad_input(format!(
            "{} holds {sources} and no main one",
            text::path(path)
        ))
        .file(path)
        .help(format!(
            "call the file that starts the program main.{}",
            language.extensions[0]
        ))
    })
}
