//! Turns bytes in an unknown encoding into text.

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::Encoding;

use crate::support::content::{ReadMode, tidy};

/// The likeliest encoding of `bytes`. For only a word or two outside ASCII, it may be wrong.
pub fn guess(bytes: &[u8]) -> &'static Encoding {
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    detector.feed(bytes, true);
    detector.guess(None, Utf8Detection::Allow)
}

/// Decodes `bytes` by their byte order mark, or else in their likeliest encoding.
pub fn decode(bytes: &[u8]) -> String {
    guess(bytes).decode(bytes).0.into_owned()
}

/// Decodes a text file, and turns its line ends into LF.
pub fn decode_file(bytes: &[u8]) -> String {
    let tidied = tidy::bytes(decode(bytes).as_bytes(), ReadMode::Text);
    String::from_utf8_lossy(&tidied).into_owned()
}

/// As [`decode_file`], in the encoding that `label` names. `None` if the bytes are not in it.
pub fn decode_file_as(bytes: &[u8], label: &str) -> Option<String> {
    // Python has these names, and the web's standard does not.
    let label = match &*label.to_ascii_lowercase() {
        "cp932" => "shift_jis",
        "cp936" => "gbk",
        "cp949" => "euc-kr",
        "cp950" => "big5",
        _ => label,
    };
    let (text, _, has_errors) = Encoding::for_label(label.as_bytes())?.decode(bytes);
    (!has_errors).then(|| decode_file(text.as_bytes()))
}

#[cfg(test)]
mod tests {
    use encoding_rs::{EUC_KR, GBK, SHIFT_JIS, UTF_8, WINDOWS_1252};

    use super::*;

    #[test]
    fn text_reads_as_its_author_wrote_it() {
        for (written, encoding) in [
            ("José 김민수\n", UTF_8),
            ("김민수\n", EUC_KR),
            ("이름,학번\n김민수,1\n", EUC_KR),
            ("// 똠방각하 정수 입력\n", EUC_KR),
            ("José Müller, déjà élève\n", WINDOWS_1252),
            ("// 整数を読み込んで、表を作る\n", SHIFT_JIS),
            ("// 读入整数并计算最少的步数\n", GBK),
        ] {
            assert_eq!(decode_file(&encoding.encode(written).0), written);
        }
    }

    #[test]
    fn pythons_name_for_an_encoding_is_understood() {
        assert_eq!(
            decode_file_as(&EUC_KR.encode("합격").0, "CP949").unwrap(),
            "합격"
        );
    }

    #[test]
    fn a_byte_order_mark_decides_the_encoding() {
        let marked = "\u{feff}n = 1 # 한\r\n";
        for saved in [
            marked.as_bytes().to_vec(),
            Vec::from_iter(marked.encode_utf16().flat_map(u16::to_le_bytes)),
            Vec::from_iter(marked.encode_utf16().flat_map(u16::to_be_bytes)),
        ] {
            assert_eq!(decode_file(&saved), "n = 1 # 한\n");
        }
    }
}
