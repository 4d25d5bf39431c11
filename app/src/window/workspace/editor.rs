//! The model's files as the user edits them.

use std::collections::HashMap;
use std::io;
use std::ops::Range;
use std::path::{Path, PathBuf};

use itertools::Itertools;
use skep_kernel::{Dialect, Disk, Draft, Files, Report, Settings, Sources, Span, event_b};

use super::build::warnings;
use super::{Buffer, Build};
use crate::window::task::{Task, Workers};

pub struct Editor {
    pub(super) model_path: PathBuf,
    pub buffers: Vec<Buffer>,
    shown: usize,
    /// Errors and warnings, of the drafts if there are any.
    pub report: Report,
    checking: Option<Task<Report>>,
    /// The marked bytes of the shown file, and how often any were asked for.
    pub marked: Option<Range<usize>>,
    pub reveals: usize,
    /// Whether the text cursor goes to the mark too.
    pub takes_focus: bool,
    pub search: String,
    /// Where the search text is in the shown file.
    pub matches: Vec<Range<usize>>,
}

/// The disk, with the drafts in place of their files.
struct Drafted(HashMap<PathBuf, String>);

impl Files for Drafted {
    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        self.0.read(path).or_else(|_| Disk.read(path))
    }
}

impl Editor {
    pub(super) fn new(model_path: &Path, drafts: Vec<Draft>) -> Self {
        Self {
            model_path: model_path.to_owned(),
            buffers: drafts.into_iter().map(Buffer::recovered).collect(),
            shown: 0,
            report: Report::default(),
            checking: None,
            marked: None,
            reveals: 0,
            takes_focus: false,
            search: String::new(),
            matches: Vec::new(),
        }
    }

    pub fn shown(&self) -> Option<&Buffer> {
        self.buffers.get(self.shown)
    }

    /// Whether it holds any text that the disk does not.
    pub fn is_edited(&self) -> bool {
        self.buffers.iter().any(Buffer::is_unsaved)
    }

    pub fn is_checking(&self) -> bool {
        self.checking.is_some()
    }

    pub(super) fn drafts(&self) -> Vec<Draft> {
        self.buffers.iter().filter(|buffer| buffer.is_unsaved()).map(Buffer::draft).collect()
    }

    fn position(&self, path: &Path) -> Option<usize> {
        self.buffers.iter().position(|buffer| buffer.source.path == path)
    }

    /// A file that the model no longer reads stays open: an error may only hide it for now.
    pub(super) fn take_in(&mut self, build: &Build) {
        let (before, report) = (self.shown().map(|buffer| buffer.source.clone()), build.report());
        for (_, source) in report.sources.iter().filter(|(_, source)| source.dialect == Dialect::EventB) {
            match self.position(&source.path) {
                Some(index) => self.buffers[index] = Buffer::generated(source),
                None => self.buffers.push(Buffer::generated(source)),
            }
        }
        for document in if event_b::is_model(&self.model_path, &Disk) { &[][..] } else { &build.documents } {
            match self.position(&document.path) {
                Some(index) => self.buffers[index].take_in(document.clone()),
                None => self.buffers.push(Buffer::unedited(document.clone())),
            }
        }
        for buffer in &mut self.buffers {
            buffer.is_missing = !buffer.is_read_only() && build.lacks(&buffer.source.path);
        }
        if before.is_some_and(|before| self.shown().is_some_and(|now| now.source.text != before.text)) {
            self.marked = None;
        }
        (self.report, self.checking) = (report, None);
        self.find_matches();
    }

    /// Looks for errors in the text as it stands, if that is not what was loaded.
    pub fn check_drafts(&mut self, workers: &Workers, settings: &Settings) {
        let is_reported = |it: &Buffer| {
            let sources = &self.report.sources;
            sources.find(&it.source.path).map_or(!it.is_edited, |file| sources[file].text == it.source.text)
        };
        let edited = self.buffers.iter().filter(|buffer| buffer.is_edited);
        let files = Drafted(edited.map(|it| (it.source.path.clone(), it.source.text.clone())).collect());
        let (path, settings) = (self.model_path.clone(), settings.clone());
        self.checking = (!self.buffers.iter().all(is_reported)).then(|| {
            workers.spawn(move || {
                skep_kernel::load(&path, &files, &settings).map_or_else(|it| it, |model| warnings(&model))
            })
        });
    }

    pub fn poll(&mut self) {
        if let Some(report) = self.checking.take_if(|task| !task.is_working()).as_ref().and_then(Task::done) {
            self.report = report.clone();
        }
    }

    pub fn edit(&mut self, path: &Path, text: &str) {
        if let Some(buffer) = self.position(path).map(|index| &mut self.buffers[index]).filter(|it| !it.is_read_only())
        {
            buffer.edit(text);
        }
        self.marked = None;
        self.find_matches();
    }

    /// Gives up the edits of the shown file.
    pub fn revert(&mut self) {
        if let Some(document) = self.shown().map(|buffer| buffer.document.clone()) {
            self.edit(&document.path, &document.text);
        }
    }

    /// Saves every edited file that has no conflict. `overwrite` settles that of the shown file.
    ///
    /// A file that is not saved becomes the shown one.
    pub fn save(&mut self, overwrite: bool) -> Result<(), String> {
        let mut result = Ok(());
        let shown = self.shown;
        for (index, buffer) in self.buffers.iter_mut().enumerate().filter(|(_, buffer)| buffer.is_unsaved()) {
            let reason = match buffer.save(overwrite && index == shown) {
                Ok(true) => continue,
                Ok(false) => "it has changed on disk".to_owned(),
                Err(error) => error.to_string(),
            };
            result = Err(format!("{} was not saved: {reason}", buffer.source.file_name()));
            (self.shown, self.marked) = (index, None);
        }
        self.find_matches();
        result
    }

    pub fn show(&mut self, path: &Path, marked: Option<Range<usize>>, takes_focus: bool) {
        let Some(index) = self.position(path) else { return };
        (self.shown, self.marked, self.takes_focus) = (index, marked, takes_focus);
        self.reveals += 1;
        self.find_matches();
    }

    /// Marks a span of some version of the files.
    pub fn reveal(&mut self, span: Span, sources: &Sources, takes_focus: bool) {
        let Some(index) = sources.get(span.file).and_then(|source| self.position(&source.path)) else { return };
        let buffer = &self.buffers[index];
        let marked = buffer.shift(sources).map(|shift| {
            let edited = buffer.source.text.floor_char_boundary(shift.start);
            shift.forward(span).unwrap_or(edited..edited)
        });
        self.show(&sources[span.file].path, marked, takes_focus);
    }

    pub fn set_search(&mut self, text: String) {
        self.search = text;
        self.find_matches();
        self.go_to_match(self.marked.as_ref().map_or(0, |marked| marked.start));
    }

    pub fn next_match(&mut self) {
        self.go_to_match(self.marked.as_ref().map_or(0, |marked| marked.start + 1));
    }

    /// Goes on through the other files, and then from the start.
    fn go_to_match(&mut self, from: usize) {
        let count = self.buffers.len();
        let found = (0..=count).filter(|_| count > 0).find_map(|offset| {
            let source = &self.buffers[(self.shown + offset) % count].source;
            let first = matches(&source.text, &self.search).into_iter().find(|it| offset > 0 || it.start >= from)?;
            Some((source.path.clone(), first))
        });
        if let Some((path, range)) = found {
            self.show(&path, Some(range), false);
        }
    }

    fn find_matches(&mut self) {
        self.matches = self.shown().map(|buffer| matches(&buffer.source.text, &self.search)).unwrap_or_default();
    }
}

/// Letters match in either case.
fn matches(text: &str, search: &str) -> Vec<Range<usize>> {
    if search.is_empty() {
        return Vec::new();
    }
    let (text, search) = (text.to_ascii_lowercase(), search.to_ascii_lowercase());
    text.match_indices(&search).map(|(at, _)| at..at + search.len()).collect_vec()
}
