//! The names in a source that could be those of other files.

use std::collections::HashSet;

use crate::program::syntax::{Syntax, TokenKind};

#[derive(Default)]
pub struct Mentions {
    /// The words of its code.
    words: HashSet<String>,
    /// The parts of its strings between slashes, in lower case.
    quoted: HashSet<String>,
}

impl Mentions {
    pub fn of(source: &str, syntax: Syntax) -> Self {
        let mut mentions = Self::default();
        mentions.add(source, syntax);
        mentions
    }

    pub fn add(&mut self, source: &str, syntax: Syntax) {
        for token in syntax.tokens(source) {
            match token.kind {
                TokenKind::Word => _ = self.words.insert(token.text.to_owned()),
                TokenKind::Quoted => {
                    let parts = token.text.split(['/', '\\', '"', '\'', '`']);
                    self.quoted.extend(parts.map(str::to_lowercase));
                }
                TokenKind::Comment | TokenKind::Sign => {}
            }
        }
    }

    pub fn has_word(&self, word: &str) -> bool {
        self.words.contains(word)
    }

    pub fn has_file(&self, name: &str) -> bool {
        self.quoted.contains(&name.to_lowercase())
    }

    /// Whether a module is named as a word or in a string, with or without its extension.
    pub fn has_module(&self, stem: &str, extension: &str) -> bool {
        self.has_word(stem) || self.has_file(stem) || self.has_file(&format!("{stem}.{extension}"))
    }
}
