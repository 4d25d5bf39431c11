//! Source files, and positions in them.

use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::{Diagnostic, Dialect};

/// An index into [`Sources`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct FileId(pub u32);

/// A range of bytes in one file.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Span {
    pub file: FileId,
    pub start: u32,
    pub end: u32,
}

impl Span {
    /// The smallest span that covers both, or `self` if they lie in different files.
    pub fn to(self, other: Span) -> Span {
        if self.file != other.file {
            return self;
        }
        Span { file: self.file, start: self.start.min(other.start), end: self.end.max(other.end) }
    }

    pub fn encloses(self, inner: Span) -> bool {
        self.file == inner.file && self.start <= inner.start && inner.end <= self.end
    }

    pub fn range(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }
}

/// A line and a column in characters, both counted from 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Location {
    pub line: usize,
    pub column: usize,
}

/// The text of one file, with every line ending in `\n`.
#[derive(Debug)]
pub struct Source {
    pub path: PathBuf,
    pub text: String,
    /// An Event-B text is not what its file holds, but is written from that for people to read.
    pub dialect: Dialect,
    line_starts: Vec<usize>,
    has_undecodable_bytes: bool,
}

impl Source {
    pub fn new(path: impl Into<PathBuf>, text: &str) -> Self {
        let ends = ["\r\n", "\r", "\u{2028}", "\u{2029}"].into_iter().filter(|end| text.contains(end));
        let text = ends.fold(text.to_owned(), |text, end| text.replace(end, "\n"));
        let line_starts = std::iter::once(0).chain(text.match_indices('\n').map(|(at, _)| at + 1)).collect();
        Self { path: path.into(), text, dialect: Dialect::Classical, line_starts, has_undecodable_bytes: false }
    }

    pub fn event_b(path: impl Into<PathBuf>, text: &str) -> Self {
        Self { dialect: Dialect::EventB, ..Self::new(path, text) }
    }

    /// Reads UTF-8, or UTF-16 with a byte order mark. Other bytes become U+FFFD, which only comments accept.
    pub fn decode(path: impl Into<PathBuf>, bytes: &[u8]) -> Self {
        let (text, _, has_undecodable_bytes) = encoding_rs::UTF_8.decode(bytes);
        Self { has_undecodable_bytes, ..Self::new(path, &text) }
    }

    /// For files that hold no B: where [`Source::decode`] met bytes that it does not read.
    pub fn encoding_error(&self, file: FileId) -> Option<Diagnostic> {
        // UTF-16 without a mark has a zero in its first letter.
        let zero = self.text.char_indices().take(2).find(|it| it.1 == '\0');
        let replaced =
            || self.text.char_indices().take_while(|_| self.has_undecodable_bytes).find(|it| it.1 == '\u{fffd}');
        let (at, found) = zero.or_else(replaced)?;
        let span = Span { file, start: at as u32, end: (at + found.len_utf8()) as u32 };
        let error = Diagnostic::error(span, "this is neither UTF-8, nor UTF-16 with a byte order mark");
        Some(error.hint("save the file as UTF-8"))
    }

    pub fn location(&self, offset: usize) -> Location {
        let line = self.line_starts.partition_point(|&start| start <= offset);
        let before = self.text.get(self.line_starts[line - 1]..offset).unwrap_or_default();
        Location { line, column: before.chars().count() + 1 }
    }

    pub fn line_count(&self) -> usize {
        self.line_starts.len()
    }

    /// The bytes of a line, counted from 1, without its line end.
    pub fn line_range(&self, line: usize) -> Range<usize> {
        self.line_starts[line - 1]..self.line_starts.get(line).map_or(self.text.len(), |next| next - 1)
    }

    pub fn file_name(&self) -> String {
        self.path.file_name().unwrap_or(self.path.as_os_str()).to_string_lossy().into_owned()
    }
}

/// All the files of a model. Cloning is cheap.
#[derive(Clone, Debug, Default)]
pub struct Sources(Vec<Arc<Source>>);

impl Sources {
    pub fn add(&mut self, source: Source) -> FileId {
        self.0.push(Arc::new(source));
        FileId(self.0.len() as u32 - 1)
    }

    pub fn get(&self, file: FileId) -> Option<&Arc<Source>> {
        self.0.get(file.0 as usize)
    }

    pub fn find(&self, path: &Path) -> Option<FileId> {
        self.iter().find(|(_, source)| source.path == path).map(|(file, _)| file)
    }

    pub fn iter(&self) -> impl Iterator<Item = (FileId, &Arc<Source>)> {
        (0..).map(FileId).zip(&self.0)
    }

    /// The file and the place where a span starts.
    pub fn locate(&self, span: Span) -> Option<(&Source, Location)> {
        let source = self.get(span.file)?;
        Some((source, source.location(span.start as usize)))
    }
}

impl std::ops::Index<FileId> for Sources {
    type Output = Source;

    fn index(&self, file: FileId) -> &Source {
        &self.0[file.0 as usize]
    }
}
