//! Normalises the line ends and byte order marks that editors and checkouts add to text files.

use std::io::{self, Read, Write};

use encoding_rs::{Decoder, Encoding, UTF_8};

const CHUNK_LEN: u64 = 64 * 1024;

/// How a file is to be read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ReadMode {
    /// Byte for byte.
    Raw,
    /// UTF-16 becomes UTF-8, a byte order mark goes, and CRLF becomes LF, as does CR in a file
    /// that has no LF. A file with a NUL byte is binary and stays as it is. The first 64 KiB decide.
    Text,
    /// As `Text`, and the last line gets its newline.
    Lines,
    /// For a case that came with its answer. As `Text`, but a CR is data, and stays, unless every
    /// line ends in CRLF.
    Given,
}

/// Copies `from` to `to`, normalised as `mode` says. Returns whether anything changed.
pub fn copy(from: &mut impl Read, to: &mut impl Write, mode: ReadMode) -> io::Result<bool> {
    let mut chunk = Vec::with_capacity(1024);
    from.by_ref().take(CHUNK_LEN).read_to_end(&mut chunk)?;
    let bom = Encoding::for_bom(&chunk);
    if mode == ReadMode::Raw || (bom.is_none() && memchr::memchr(0, &chunk).is_some()) {
        to.write_all(&chunk)?;
        io::copy(from, to)?;
        return Ok(false);
    }

    let mut decoder = bom
        .filter(|(encoding, _)| *encoding != UTF_8)
        .map(|(encoding, _)| encoding.new_decoder_without_bom_handling());
    let mut start = bom.map_or(0, |(_, length)| length);
    if mode == ReadMode::Given && decoder.is_none() && !ends_every_line_in_crlf(&chunk) {
        to.write_all(&chunk[start..])?;
        io::copy(from, to)?;
        return Ok(bom.is_some());
    }
    let mut lines = LineEnds {
        cr_ends_line: memchr::memchr(b'\n', &chunk).is_none()
            && memchr::memchr(b'\r', &chunk[..chunk.len().min(CHUNK_LEN as usize - 2)]).is_some(),
        ..LineEnds::default()
    };
    loop {
        let last = (chunk.len() as u64) < CHUNK_LEN;
        match &mut decoder {
            Some(decoder) => lines.write(decode(decoder, &chunk[start..], last).as_bytes(), to)?,
            None => lines.write(&chunk[start..], to)?,
        }
        if last {
            return Ok(lines.finish(mode, to)? || bom.is_some());
        }
        start = 0;
        chunk.clear();
        from.by_ref().take(CHUNK_LEN).read_to_end(&mut chunk)?;
    }
}

pub fn bytes(mut bytes: &[u8], mode: ReadMode) -> Vec<u8> {
    let mut tidied = Vec::with_capacity(bytes.len() + 1);
    copy(&mut bytes, &mut tidied, mode).expect("copying within memory cannot fail");
    tidied
}

fn ends_every_line_in_crlf(text: &[u8]) -> bool {
    let mut ends = memchr::memchr_iter(b'\n', text).peekable();
    ends.peek().is_some() && ends.all(|end| text[..end].ends_with(b"\r"))
}

fn decode(decoder: &mut Decoder, bytes: &[u8], last: bool) -> String {
    // Two bytes of UTF-16 make at most three of UTF-8, and a few may be left from the chunk before.
    let mut text = String::with_capacity(bytes.len() * 2 + 16);
    let _ = decoder.decode_to_string(bytes, &mut text, last);
    text
}

#[derive(Default)]
struct LineEnds {
    /// Whether a lone CR ends a line, as in a spreadsheet's "Macintosh" format.
    cr_ends_line: bool,
    /// A chunk ended in CR, and the next may start with LF.
    has_pending_cr: bool,
    line_is_open: bool,
    changed: bool,
}

impl LineEnds {
    fn write(&mut self, mut bytes: &[u8], to: &mut impl Write) -> io::Result<()> {
        while let Some(&first) = bytes.first() {
            if std::mem::take(&mut self.has_pending_cr) {
                if first == b'\n' {
                    self.changed = true;
                } else {
                    self.write_lone_cr(to)?;
                }
            }
            let end = memchr::memchr(b'\r', bytes).unwrap_or(bytes.len());
            to.write_all(&bytes[..end])?;
            self.has_pending_cr = end < bytes.len();
            self.line_is_open = self.has_pending_cr || bytes[end - 1] != b'\n';
            bytes = &bytes[bytes.len().min(end + 1)..];
        }
        Ok(())
    }

    fn write_lone_cr(&mut self, to: &mut impl Write) -> io::Result<()> {
        self.changed |= self.cr_ends_line;
        to.write_all(if self.cr_ends_line { b"\n" } else { b"\r" })
    }

    fn finish(mut self, mode: ReadMode, to: &mut impl Write) -> io::Result<bool> {
        if mode == ReadMode::Lines && self.line_is_open {
            to.write_all(b"\n")?;
            return Ok(true);
        }
        if self.has_pending_cr {
            self.write_lone_cr(to)?;
        }
        Ok(self.changed)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_way_of_saving_reads_alike() {
        let utf16: Vec<u8> = "\u{feff}한 1\r\n2\r\n"
            .encode_utf16()
            .flat_map(u16::to_le_bytes)
            .collect();
        let saved = [
            "한 1\n2\n".as_bytes(),
            "한 1\r\n2\r\n".as_bytes(),
            "\u{feff}한 1\n2".as_bytes(),
            "한 1\r2\r".as_bytes(),
            &utf16,
        ];
        for file in saved {
            assert_eq!(bytes(file, ReadMode::Lines), "한 1\n2\n".as_bytes());
        }
    }

    #[test]
    fn a_line_end_may_straddle_two_chunks() {
        let mut file = vec![b'x'; CHUNK_LEN as usize - 1];
        let mut clean = file.clone();
        file.extend(b"\r\na\rb\r");
        clean.extend(b"\na\rb\r");
        assert_eq!(bytes(&file, ReadMode::Text), clean);
    }

    #[test]
    fn a_given_case_loses_only_what_an_editor_added() {
        for kept in ["1 2 3", "a\rb", "a\r\nb\n", "a\n\n", ""] {
            assert_eq!(bytes(kept.as_bytes(), ReadMode::Given), kept.as_bytes());
        }
        for saved in ["\u{feff}1\n2", "1\r\n2", "\u{feff}1\r\n2"] {
            assert_eq!(bytes(saved.as_bytes(), ReadMode::Given), b"1\n2");
        }
    }

    #[test]
    fn binary_and_empty_files_are_left_alone() {
        assert_eq!(bytes(b"\0\r\n1", ReadMode::Lines), b"\0\r\n1");
        assert_eq!(bytes(b"", ReadMode::Lines), b"");
    }
}
