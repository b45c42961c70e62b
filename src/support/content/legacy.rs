//! Text in the encodings that came before UTF-8, which Windows programs still save.

use std::borrow::Cow;

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{EUC_KR, Encoding, UTF_16BE, UTF_16LE};

use super::{ReadMode, tidy};

/// The likeliest encoding of bytes that are not UTF-8.
pub fn guess(bytes: &[u8]) -> &'static Encoding {
    // A few words are too few for statistics, and other text read as CP949 is full of Hanja.
    let is_hanja = |c: char| matches!(c, '\u{4e00}'..='\u{9fff}' | '\u{f900}'..='\u{faff}');
    let is_common_hangul = |pair: &[u8]| matches!(pair, [0xb0..=0xc8, 0xa1..=0xfe]);
    let korean = EUC_KR.decode_without_bom_handling_and_without_replacement(bytes);
    if korean.is_some_and(|text| !text.contains(is_hanja)) && bytes.windows(2).any(is_common_hangul)
    {
        return EUC_KR;
    }
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    detector.feed(bytes, true);
    detector.guess(None, Utf8Detection::Deny)
}

/// A file that a person wrote, in whatever encoding, with LF for its line ends.
pub fn text(bytes: &[u8]) -> String {
    let tidied = tidy::bytes(&without_utf_16(bytes), ReadMode::Text);
    String::from_utf8(tidied).unwrap_or_else(|error| {
        let bytes = error.as_bytes();
        // A stray byte in a comment does not make the rest any less UTF-8.
        let mut good = 0;
        let mut bad = 0;
        for chunk in bytes.utf8_chunks() {
            good += chunk.valid().chars().filter(|c| c.len_utf8() > 2).count();
            bad += chunk.invalid().len();
        }
        if good > bad {
            String::from_utf8_lossy(bytes).into_owned()
        } else {
            guess(bytes).decode_without_bom_handling(bytes).0.into()
        }
    })
}

/// Without a byte order mark, UTF-16 shows by the zero in each pair that is an ASCII character.
fn without_utf_16(bytes: &[u8]) -> Cow<'_, [u8]> {
    let pairs = || bytes.chunks_exact(2).take(1000);
    let mostly = |zero: usize| {
        let ascii = pairs().filter(|pair| pair[zero] == 0 && pair[1 - zero] != 0);
        ascii.count() * 2 > pairs().count()
    };
    let encoding = [(1, UTF_16LE), (0, UTF_16BE)]
        .into_iter()
        .find(|&(zero, _)| mostly(zero));
    match encoding {
        Some((_, encoding)) => encoding.decode(bytes).0.into_owned().into_bytes().into(),
        None => bytes.into(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn old_encodings_read_as_their_authors_wrote_them() {
        for (written, encoding) in [
            ("김민수\n", EUC_KR),
            ("// 똠방각하 정수 입력\n", EUC_KR),
            ("José Müller, déjà élève\n", encoding_rs::WINDOWS_1252),
            ("// 整数を読み込んで、表を作る\n", encoding_rs::SHIFT_JIS),
            ("// 读入整数并计算最少的步数\n", encoding_rs::GBK),
        ] {
            assert_eq!(text(&encoding.encode(written).0), written);
        }
    }

    #[test]
    fn utf_16_needs_no_mark() {
        let units = || "n = 1 # 한\r\n".encode_utf16();
        for saved in [
            Vec::from_iter(units().flat_map(u16::to_le_bytes)),
            Vec::from_iter(units().flat_map(u16::to_be_bytes)),
        ] {
            assert_eq!(text(&saved), "n = 1 # 한\n");
        }
    }
}
