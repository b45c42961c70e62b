//! What a student had handed in to Canvas before each resubmission.

use std::collections::HashSet;
use std::path::PathBuf;

use super::tree::Contents;
use super::upload::{StudentUpload, UploadPart};
use crate::program;

/// How many of a student's earlier attempts are judged.
const MAX_ATTEMPTS: usize = 20;

/// The uploads as they were at the end of each earlier attempt, the newest first.
pub fn earlier(uploads: &[&StudentUpload]) -> Vec<Vec<StudentUpload>> {
    let parts = uploads.iter().flat_map(|upload| &upload.parts);
    let mut parts = Vec::from_iter(parts.filter(|part| part.attachment.is_some()));
    // A file that is attached again may keep its number.
    parts.sort_by_key(|part| (part.is_late, part.attachment));
    let mut ends = Vec::new();
    let mut names = HashSet::new();
    for pair in parts.windows(2) {
        let [last, next] = [pair[0], pair[1]];
        names.extend(plain_names(last));
        // One attempt has one file of each name.
        if !last.may_be_of_same_attempt(next) || plain_names(next).any(|name| names.contains(&name))
        {
            ends.push((last.is_late, last.attachment));
            names.clear();
        }
    }
    let until = |end| {
        let contents_of = move |part: &UploadPart| {
            if part.attachment.is_some() && (part.is_late, part.attachment) <= end {
                part.contents.clone()
            } else {
                Contents::default()
            }
        };
        Vec::from_iter(
            uploads
                .iter()
                .filter_map(|upload| upload.narrowed(contents_of)),
        )
    };
    ends.into_iter()
        .rev()
        .take(MAX_ATTEMPTS)
        .map(until)
        .collect()
}

/// The names of a part's files or folders, without the number that Canvas adds to a second copy.
fn plain_names(part: &UploadPart) -> impl Iterator<Item = PathBuf> {
    let tops = part
        .contents
        .files
        .iter()
        .filter_map(|file| file.name.iter().next());
    tops.map(|top| program::original(top.as_ref()))
}
