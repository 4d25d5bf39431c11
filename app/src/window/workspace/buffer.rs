//! One file in the editor, and how it differs from the disk.

use std::io;
use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use skep_kernel::lexer::Token;
use skep_kernel::{Dialect, Document, Draft, FileId, Fingerprint, Source, Sources, Span, write_atomically};

pub struct Buffer {
    pub source: Arc<Source>,
    pub tokens: Vec<Token>,
    /// The file as it was last seen on disk.
    pub(super) document: Arc<Document>,
    /// The file that the edits started from.
    base: Fingerprint,
    pub is_edited: bool,
    /// Whether the model needs the file and it is gone, so that this text may be the last copy.
    pub is_missing: bool,
}

impl Buffer {
    fn new(document: Arc<Document>, text: &str, base: Fingerprint) -> Self {
        let source = Arc::new(Source::new(&document.path, text));
        let is_edited = source.text != document.text;
        let base = if is_edited { base } else { document.fingerprint };
        Self {
            tokens: source.dialect.tokenize(FileId(0), &source.text),
            source,
            document,
            base,
            is_edited,
            is_missing: false,
        }
    }

    pub(super) fn recovered(Draft { path, base, text }: Draft) -> Self {
        let document = Document::load(&path).map(Arc::new);
        if base == Fingerprint::of(text.as_bytes()) {
            return Self::unedited(document.unwrap_or_else(|_| Document::new(&path, text.into()).into()));
        }
        Self::new(document.unwrap_or_else(|_| Document::new(&path, Vec::new()).into()), &text, base)
    }

    /// The unedited text of a missing file is its own base, so that it gives way once the file is back.
    pub(super) fn draft(&self) -> Draft {
        let (path, text) = (self.source.path.clone(), self.source.text.clone());
        Draft { path, base: if self.is_edited { self.base } else { Fingerprint::of(text.as_bytes()) }, text }
    }

    pub(super) fn is_unsaved(&self) -> bool {
        self.is_edited || self.is_missing
    }

    pub(super) fn edit(&mut self, text: &str) {
        *self = Self { is_missing: self.is_missing, ..Self::new(self.document.clone(), text, self.base) };
    }

    /// The text that the kernel wrote for an Event-B component.
    pub(super) fn generated(source: &Arc<Source>) -> Self {
        let (document, tokens) =
            (Document::new(&source.path, source.text.clone().into()), source.dialect.tokenize(FileId(0), &source.text));
        Self {
            tokens,
            source: source.clone(),
            base: document.fingerprint,
            document: Arc::new(document),
            is_edited: false,
            is_missing: false,
        }
    }

    pub fn is_read_only(&self) -> bool {
        self.source.dialect == Dialect::EventB
    }

    pub(super) fn unedited(document: Arc<Document>) -> Self {
        Self::new(document.clone(), &document.text, document.fingerprint)
    }

    /// Whether saving would overwrite what another program wrote.
    pub fn has_conflict(&self) -> bool {
        self.base != self.document.fingerprint && !self.is_missing
    }

    pub(super) fn take_in(&mut self, document: Arc<Document>) {
        *self =
            if self.is_edited { Self::new(document, &self.source.text, self.base) } else { Self::unedited(document) };
    }

    /// Returns false at a conflict, and leaves the file alone.
    pub(super) fn save(&mut self, overwrite: bool) -> io::Result<bool> {
        match Document::load(&self.document.path) {
            Ok(document) => self.take_in(Arc::new(document)),
            Err(error) if error.kind() == io::ErrorKind::NotFound => {
                self.base = self.document.fingerprint;
                self.document.path.parent().map_or(Ok(()), std::fs::create_dir_all)?;
            }
            Err(error) => return Err(error),
        }
        if self.has_conflict() && !overwrite {
            return Ok(false);
        }
        *self = Self::unedited(Arc::new(self.document.save(&self.source.text)?));
        Ok(true)
    }

    pub fn save_copy(&self, path: &Path) -> io::Result<()> {
        write_atomically(path, &self.document.encode(&self.source.text))
    }

    /// Carries places between this text and another version of its file.
    pub fn shift(&self, sources: &Sources) -> Option<Shift> {
        let file = sources.find(&self.source.path)?;
        let (old, new) = (sources[file].text.as_bytes(), self.source.text.as_bytes());
        if old == new {
            return Some(Shift { file, start: usize::MAX, old_end: 0, new_end: 0 });
        }
        let start = old.iter().zip(new).take_while(|(a, b)| a == b).count();
        let end = old[start..].iter().rev().zip(new[start..].iter().rev()).take_while(|(a, b)| a == b).count();
        Some(Shift { file, start, old_end: old.len() - end, new_end: new.len() - end })
    }
}

/// Two versions of a file agree before `start`, and again from their ends on.
#[derive(Clone, Copy)]
pub struct Shift {
    file: FileId,
    pub(super) start: usize,
    old_end: usize,
    new_end: usize,
}

impl Shift {
    fn carry(self, range: Range<usize>, from: usize, to: usize) -> Option<Range<usize>> {
        if range.end < self.start {
            return Some(range);
        }
        (range.start > from).then(|| range.start - from + to..range.end - from + to)
    }

    /// Where a span is in the buffer, unless it was edited.
    pub fn forward(self, span: Span) -> Option<Range<usize>> {
        self.carry(span.range(), self.old_end, self.new_end).filter(|_| span.file == self.file)
    }

    /// Where a range of the buffer was. Edited text counts as being where the edits start.
    pub fn back(self, range: Range<usize>) -> Span {
        let range = self.carry(range, self.new_end, self.old_end).unwrap_or(self.start..self.start);
        Span { file: self.file, start: range.start as u32, end: range.end as u32 }
    }
}
