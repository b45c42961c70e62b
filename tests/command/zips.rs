//! Making zip archives, also such as no careful tool would.

use std::io::{Cursor, Write};

use zip::ZipWriter;
use zip::write::SimpleFileOptions;

/// A name that ends in `/` is a folder.
pub fn zip<N: AsRef<str>, C: AsRef<[u8]>>(entries: impl IntoIterator<Item = (N, C)>) -> Vec<u8> {
    let mut archive = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, content) in entries {
        archive
            .start_file(name.as_ref(), SimpleFileOptions::default())
            .unwrap();
        archive.write_all(content.as_ref()).unwrap();
    }
    archive.finish().unwrap().into_inner()
}

/// Each entry is saved at noon on its day of March 2027.
pub fn saved_in_march(entries: &[(u8, &str, &str)]) -> Vec<u8> {
    let mut archive = ZipWriter::new(Cursor::new(Vec::new()));
    for &(day, name, content) in entries {
        let time = zip::DateTime::from_date_and_time(2027, 3, day, 12, 0, 0).unwrap();
        let options = SimpleFileOptions::default().last_modified_time(time);
        archive.start_file(name, options).unwrap();
        archive.write_all(content.as_bytes()).unwrap();
    }
    archive.finish().unwrap().into_inner()
}

pub fn with_link(name: &str, target: &str) -> Vec<u8> {
    let mut archive = ZipWriter::new(Cursor::new(Vec::new()));
    archive
        .add_symlink(name, target, SimpleFileOptions::default())
        .unwrap();
    archive.finish().unwrap().into_inner()
}

/// Changes an entry's name to other bytes of the same length.
pub fn renamed(mut archive: Vec<u8>, old: &str, new: &[u8]) -> Vec<u8> {
    for at in memchr::memmem::find_iter(&archive.clone(), old) {
        archive[at..][..old.len()].copy_from_slice(new);
    }
    archive
}

/// One entry, whose name is in CP949 as Korean Windows writes it.
pub fn with_cp949_name(name: &str, content: &[u8]) -> Vec<u8> {
    let name = encoding_rs::EUC_KR.encode(name).0;
    let stand_in = "#".repeat(name.len());
    renamed(zip([(&stand_in, content)]), &stand_in, &name)
}

pub const FLAGS: usize = 8;
pub const CHECKSUM: usize = 16;
pub const SIZE: usize = 24;

/// Overwrites a field of the last entry, in the archive's directory.
pub fn tampered(mut archive: Vec<u8>, field: usize, value: &[u8]) -> Vec<u8> {
    let record = memchr::memmem::rfind(&archive, b"PK\x01\x02").unwrap();
    archive[record + field..][..value.len()].copy_from_slice(value);
    archive
}
