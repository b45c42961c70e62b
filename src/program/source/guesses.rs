//! The files that are in a build only by juror's guess, since the author's own command is not known.

use std::collections::HashSet;
use std::path::Path;

use super::mentions::Mentions;
use super::{Source, SourceFile, names, survey};
use crate::program::syntax::Syntax;

impl Source {
    /// The files that the author's own build may have left out: those that stand in under another name,
    /// and those that are linked though nothing asks for them.
    pub fn guessed_files(&self) -> Vec<&SourceFile> {
        let included = self.included_stems();
        let home = names::folder(&self.entry().name);
        let is_guessed = |file: &&SourceFile| {
            let Some(real) = &file.real_name else {
                return false;
            };
            let mut linked = self.link_choices.iter().flatten();
            if !linked.any(|name| *name == file.name) {
                return real.file_name() != file.name.file_name();
            }
            match self.language.syntax {
                Syntax::C => !included.contains(&names::stem(&file.name)),
                _ => names::folder(&file.name) != home,
            }
        };
        self.files[1..].iter().filter(is_guessed).collect()
    }

    pub fn without(&self, files: &[&SourceFile]) -> Self {
        let stays = |name: &Path| files.iter().all(|file| file.name != name);
        let mut rest = self.clone();
        rest.files.retain(|file| stays(&file.name));
        for linked in &mut rest.link_choices {
            linked.retain(|name| stays(name));
        }
        rest.link_choices.dedup();
        rest
    }

    /// The stems of the files that the entry's `#include` lines reach. `list.h` leads on to `list.c`.
    fn included_stems(&self) -> HashSet<String> {
        let mut stems = HashSet::new();
        let mut waiting = vec![self.entry()];
        while let Some(file) = waiting.pop() {
            let imports = survey::imports(&file.text(), &self.language).join("\n");
            let mentions = Mentions::of(&imports, self.language.syntax);
            for header in &self.files[1..] {
                let stem = names::stem(&header.name);
                if mentions.has_file(&names::last_part(&header.name)) && stems.insert(stem.clone())
                {
                    let files = self.files[1..].iter();
                    waiting.extend(files.filter(|other| names::stem(&other.name) == stem));
                }
            }
        }
        stems
    }
}
