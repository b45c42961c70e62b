//! The files that go with a statement: its images, its PDF and the problem's attachments.
//!
//! Only these are ever served, so no address can reach a case or a solution.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use axum::body::Bytes;

use super::secrets::{AttachmentDigests, HAS_SECRET, SecretCases};
use crate::problem::{ATTACHMENTS, Case, Problem};
use crate::server::pages::encoded;
use crate::support::limits::MIB;
use crate::support::{folder, text};

pub const PDF: &str = "statement.pdf";
/// The files of one problem are held in memory, up to this size in all.
const MAX_BYTES: u64 = 64 * MIB;
const MEDIA_TYPES: [(&str, &str); 7] = [
    ("png", "image/png"),
    ("jpg", "image/jpeg"),
    ("jpeg", "image/jpeg"),
    ("svg", "image/svg+xml"),
    ("gif", "image/gif"),
    ("webp", "image/webp"),
    ("pdf", "application/pdf"),
];

pub struct StatementFiles<'a> {
    problem: &'a Problem,
    /// The statement's folder, which the paths of images start from.
    pub home: PathBuf,
    /// By the last part of their address.
    pub served: BTreeMap<String, Bytes>,
    /// Why each file that is not served is left out.
    pub left_out: Vec<String>,
    pub attachments: BTreeMap<String, AttachmentDigests>,
    size: u64,
}

/// The type of a file that a browser may show. Any other is downloaded.
pub fn media_type(name: &str) -> Option<&'static str> {
    let extension = Path::new(name).extension()?.to_ascii_lowercase();
    let found = MEDIA_TYPES.iter().find(|(known, _)| extension == *known);
    found.map(|&(_, media_type)| media_type)
}

/// The address of a problem's file on the pages.
pub fn address(problem: &str, file: &str) -> String {
    let parts = Vec::from_iter(file.split('/').map(encoded));
    format!("/problems/{}/files/{}", encoded(problem), parts.join("/"))
}

pub fn not_offered(name: &str, why: &str) -> String {
    format!("{name} is not offered, since {why}.")
}

pub fn is_attachment(name: &str) -> bool {
    Path::new(name).starts_with(ATTACHMENTS)
}

impl<'a> StatementFiles<'a> {
    /// Starts with the attachments. None may hold a secret case.
    pub fn new(problem: &'a Problem, cases: &[Case]) -> Self {
        let mut files = Self {
            problem,
            home: problem.folder.clone(),
            served: BTreeMap::new(),
            left_out: Vec::new(),
            attachments: BTreeMap::new(),
            size: 0,
        };
        let attachments = problem.folder.join(ATTACHMENTS);
        let names = attachments
            .is_dir()
            .then(|| folder::files(&attachments, &problem.boundary).ok());
        let Some(names) = names.flatten() else {
            return files;
        };
        let mut secrets = SecretCases::new(problem, cases);
        let read = Vec::from_iter(
            names
                .iter()
                .map(|name| AttachmentDigests::read(&attachments.join(name))),
        );
        for digests in read.iter().flatten() {
            secrets.hide_answers_to(digests);
        }
        for (name, digests) in names.into_iter().zip(read) {
            let path = attachments.join(&name);
            let name = format!("{ATTACHMENTS}/{}", text::name(name));
            match digests {
                Ok(digests) if !secrets.are_in(&digests) => {
                    files.add(name.clone(), &path);
                    files.attachments.insert(name, digests);
                }
                other => files
                    .left_out
                    .push(not_offered(&name, other.err().unwrap_or(HAS_SECRET))),
            }
        }
        files
    }

    /// Returns the file's address.
    pub fn add(&mut self, name: String, path: &Path) -> Option<String> {
        if !self.served.contains_key(&name) {
            folder::require_inside(path, &self.problem.boundary)
                .ok()
                .filter(|()| path.is_file())?;
            let room = MAX_BYTES - self.size;
            let bytes = folder::read_up_to(path, room + 1).ok()?;
            if bytes.len() as u64 > room {
                self.left_out
                    .push(format!("{name} is too large to be offered here."));
                return None;
            }
            self.size += bytes.len() as u64;
            self.served.insert(name.clone(), bytes.into());
        }
        Some(address(&self.problem.name, &name))
    }

    /// The address of a picture that the statement names. LaTeX may leave out the extension.
    pub fn picture(&mut self, written: &str) -> Option<String> {
        let endings = MEDIA_TYPES
            .iter()
            .map(|(extension, _)| format!(".{extension}"));
        let mut names = [String::new()]
            .into_iter()
            .chain(endings)
            .map(|ending| format!("{}{ending}", written.trim()));
        let name =
            names.find(|name| media_type(name).is_some() && self.home.join(name).is_file())?;
        let path = folder::normalize(&self.home.join(name));
        let inside = path.strip_prefix(&self.problem.folder).ok()?;
        self.add(text::name(inside), &path)
    }

    /// The address of an attachment that the statement links to.
    pub fn attachment(&self, written: &str) -> Option<String> {
        let path = folder::normalize(&self.home.join(written));
        let by_path = path.strip_prefix(&self.problem.folder).ok().map(text::name);
        let mut names = by_path
            .into_iter()
            .chain([format!("{ATTACHMENTS}/{written}")]);
        let name = names.find(|name| self.served.contains_key(name))?;
        Some(address(&self.problem.name, &name))
    }
}
