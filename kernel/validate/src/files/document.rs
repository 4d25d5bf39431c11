//! A source file that is edited as plain text, and saved the way it was written.

use std::collections::{HashMap, VecDeque};
use std::io;
use std::path::{Path, PathBuf};

use itertools::Itertools;
use skep_model::{Disk, Files};
use skep_syntax::Source;

use super::Fingerprint;

/// What [`Source`] takes for the end of a line.
const LINE_ENDS: [&str; 5] = ["\r\n", "\n", "\r", "\u{2028}", "\u{2029}"];

pub struct Document {
    pub path: PathBuf,
    /// As the kernel reads it.
    pub text: String,
    pub fingerprint: Fingerprint,
    bytes: Vec<u8>,
}

#[derive(Clone, Copy, PartialEq)]
enum Encoding {
    Utf8,
    Utf16Le,
    Utf16Be,
}

struct Line<'a> {
    text: &'a str,
    bytes: &'a [u8],
    /// Empty for the last line.
    end: &'a [u8],
}

impl Encoding {
    /// Also gives the length of the byte order mark.
    fn of(bytes: &[u8]) -> (Self, usize) {
        match bytes {
            [0xff, 0xfe, ..] => (Self::Utf16Le, 2),
            [0xfe, 0xff, ..] => (Self::Utf16Be, 2),
            [0xef, 0xbb, 0xbf, ..] => (Self::Utf8, 3),
            _ => (Self::Utf8, 0),
        }
    }

    fn encode(self, text: &str) -> Vec<u8> {
        match self {
            Self::Utf8 => text.into(),
            Self::Utf16Le => text.encode_utf16().flat_map(u16::to_le_bytes).collect(),
            Self::Utf16Be => text.encode_utf16().flat_map(u16::to_be_bytes).collect(),
        }
    }

    /// The bytes behind each U+FFFD of a line.
    fn undecodable(self, line: &Line) -> Vec<Vec<u8>> {
        let (mut rest, mut found) = (line.bytes, Vec::new());
        for (piece, _) in line.text.split('\u{fffd}').tuple_windows() {
            rest = rest.get(self.encode(piece).len()..).unwrap_or_default();
            let length = match (self, rest.utf8_chunks().next()) {
                (Self::Utf8, Some(chunk)) if chunk.valid().is_empty() => chunk.invalid().len(),
                _ => self.encode("\u{fffd}").len().min(rest.len()),
            };
            found.push(rest[..length].to_vec());
            rest = &rest[length..];
        }
        found
    }
}

impl Document {
    pub fn new(path: &Path, bytes: Vec<u8>) -> Self {
        let text = Source::decode(path, &bytes).text;
        Self { path: path.to_owned(), text, fingerprint: Fingerprint::of(&bytes), bytes }
    }

    pub fn load(path: &Path) -> io::Result<Self> {
        Ok(Self::new(path, Disk.read(path)?))
    }

    /// Writes an edited text, whatever the file holds by now.
    pub fn save(&self, text: &str) -> io::Result<Self> {
        let bytes = self.encode(text);
        super::write_atomically(&self.path, &bytes).map(|()| Self::new(&self.path, bytes))
    }

    /// The bytes for an edited text. Lines that were not edited keep theirs, and new ones take the usual line end.
    pub fn encode(&self, text: &str) -> Vec<u8> {
        let (encoding, mark) = Encoding::of(&self.bytes);
        let lines = self.lines(encoding, mark);
        let ends = lines.iter().map(|line| line.end).filter(|end| !end.is_empty()).counts();
        let usual = ends.into_iter().max_by_key(|&(end, count)| (count, end));
        let usual = usual.map_or_else(|| encoding.encode("\n"), |(end, _)| end.to_vec());

        let mut unused: HashMap<&str, VecDeque<&Line>> = HashMap::new();
        lines.iter().for_each(|line| unused.entry(line.text).or_default().push_back(line));
        let text = Source::new("", text).text;
        let kept = text.split('\n').map(|it| (it, unused.get_mut(it).and_then(VecDeque::pop_front))).collect_vec();
        let undecodable = lines.iter().filter(|line| line.text.contains('\u{fffd}')).collect_vec();

        let mut bytes = self.bytes[..mark].to_vec();
        for (at, &(text, line)) in kept.iter().enumerate() {
            match line {
                Some(line) => bytes.extend(line.bytes),
                None if !text.contains('\u{fffd}') => bytes.extend(encoding.encode(text)),
                None => {
                    let origin = undecodable.iter().max_by_key(|line| likeness(line.text, text));
                    let mut originals = origin.map(|line| encoding.undecodable(line)).unwrap_or_default().into_iter();
                    let mut original = || originals.next().unwrap_or_else(|| encoding.encode("\u{fffd}"));
                    let pieces = text.split('\u{fffd}').map(|piece| encoding.encode(piece));
                    bytes.extend(Itertools::intersperse_with(pieces, &mut original).flatten());
                }
            }
            if at + 1 < kept.len() {
                bytes.extend(line.map(|line| line.end).filter(|end| !end.is_empty()).unwrap_or(&usual));
            }
        }
        bytes
    }

    fn lines(&self, encoding: Encoding, mark: usize) -> Vec<Line<'_>> {
        let (ends, unit) = (LINE_ENDS.map(|end| encoding.encode(end)), encoding.encode("\n").len());
        let mut rest = &self.bytes[mark..];
        let mut line = |text| {
            let end_at = |at: usize| ends.iter().find(|end| rest[at..].starts_with(end)).map(|end| (at, end.len()));
            let (length, end) = (0..rest.len()).step_by(unit).find_map(end_at).unwrap_or((rest.len(), 0));
            let line = Line { text, bytes: &rest[..length], end: &rest[length..length + end] };
            rest = &rest[length + end..];
            line
        };
        self.text.split('\n').map(&mut line).collect()
    }
}

/// How many characters two lines share at their starts and ends.
fn likeness(a: &str, b: &str) -> usize {
    let shared = |pairs: &mut dyn Iterator<Item = (char, char)>| pairs.take_while(|(a, b)| a == b).count();
    shared(&mut a.chars().zip(b.chars())) + shared(&mut a.chars().rev().zip(b.chars().rev()))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn edited(bytes: &[u8], from: &str, to: &str) -> Vec<u8> {
        let document = Document::new(Path::new("M.mch"), bytes.to_vec());
        assert_eq!(document.encode(&document.text), bytes);
        document.encode(&document.text.replace(from, to))
    }

    #[test]
    fn line_ends_and_the_byte_order_mark_stay() {
        assert_eq!(edited(b"\xef\xbb\xbfa\r\nb\r\nc\nd", "b", "x\ny"), b"\xef\xbb\xbfa\r\nx\r\ny\r\nc\nd");
        assert_eq!(edited(b"a\rb\r", "b", "b\nc"), b"a\rb\rc\r");
        assert_eq!(edited(b"", "", "a\n"), b"a\n");
    }

    #[test]
    fn bytes_that_are_no_utf8_stay_even_in_an_edited_line() {
        let latin = b"/* \xe4 */ x\n/* gr\xf6\xdfer */ y\n";
        assert_eq!(edited(latin, "y", "z"), b"/* \xe4 */ x\n/* gr\xf6\xdfer */ z\n");
    }

    #[test]
    fn utf16_stays_utf16() {
        for encoding in [Encoding::Utf16Le, Encoding::Utf16Be] {
            let bytes = |text| encoding.encode(text);
            assert_eq!(edited(&bytes("\u{feff}\u{a0a} ∈ b\r\nc"), "c", "d\ne"), bytes("\u{feff}\u{a0a} ∈ b\r\nd\r\ne"));
        }
    }
}
