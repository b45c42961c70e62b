//! Removing the white space at the ends of lines and at the end of an output, as Baekjoon did before
//! it checked one.

use std::io::{self, BufRead, BufWriter, Write};

use crate::support::content::Content;

pub fn trimmed(content: &Content) -> io::Result<Content> {
    if let Some(bytes) = content.inline() {
        let mut kept = Vec::new();
        copy_trimmed(bytes, &mut kept)?;
        return Ok(Content::from_bytes(&kept));
    }
    let mut file = BufWriter::new(tempfile::tempfile()?);
    copy_trimmed(content.reader()?, &mut file)?;
    Content::from_file(file.into_inner()?)
}

fn copy_trimmed(mut from: impl BufRead, to: &mut impl Write) -> io::Result<()> {
    let mut line = Vec::new();
    let mut pending_newlines = 0;
    while from.read_until(b'\n', &mut line)? > 0 {
        if let Some(last) = line.iter().rposition(|byte| !b" \t\r\n".contains(byte)) {
            (0..std::mem::take(&mut pending_newlines)).try_for_each(|_| to.write_all(b"\n"))?;
            to.write_all(&line[..=last])?;
        }
        pending_newlines += 1_u64;
        line.clear();
    }
    Ok(())
}
