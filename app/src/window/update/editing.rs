//! Editing and saving the source.

use crate::window::App;
use crate::window::message::EditorMessage;
use crate::window::origin::Origin;
use crate::window::question::Unsaved;
use crate::window::session::Notice;
use crate::window::workspace::Buffer;

impl App {
    pub(super) fn edit(&mut self, message: EditorMessage) {
        let (workers, model) = (self.workers.clone(), self.visible_session().map(|it| it.engine.model().clone()));
        let Some(workspace) = self.workspace_mut() else { return };
        let editor = &mut workspace.editor;
        let changes_text = matches!(message, EditorMessage::Edit(..) | EditorMessage::Revert);
        match message {
            EditorMessage::Edit(path, text) => editor.edit(&path, &text),
            EditorMessage::Revert => editor.revert(),
            EditorMessage::Overwrite => return self.save_source(true),
            EditorMessage::Show(path) => editor.show(&path, None, false),
            EditorMessage::ShowDiagnostic(index) => {
                let sources = editor.report.sources.clone();
                editor
                    .report
                    .diagnostics
                    .get(index)
                    .and_then(|it| it.span)
                    .inspect(|&span| editor.reveal(span, &sources, true));
            }
            EditorMessage::GoTo(span) => model.iter().for_each(|model| editor.reveal(span, model.sources(), true)),
            EditorMessage::Search(text) => editor.set_search(text),
            EditorMessage::NextMatch => editor.next_match(),
        }
        if changes_text {
            editor.check_drafts(&workers, &workspace.settings);
            workspace.revision += 1;
        }
    }

    pub(super) fn save_source(&mut self, overwrite: bool) {
        let Some(workspace) = self.workspace_mut() else { return };
        workspace.revision += 1;
        match workspace.editor.save(overwrite) {
            Ok(()) => self.reload(None),
            // The source pane offers the ways out of a conflict.
            Err(reason) if workspace.editor.shown().is_some_and(Buffer::has_conflict) => {
                self.notify(Notice::warning(reason))
            }
            Err(reason) => self.report_unsaved(Unsaved::Source, &reason),
        }
    }

    /// It is an edit like any other, so it can be undone.
    pub(super) fn restore_example(&mut self) {
        if let (Some(Origin::Example(example)), Some(workspace)) = (self.origin(), self.workspace()) {
            self.edit(EditorMessage::Edit(workspace.model_path.clone(), example.text.to_owned()));
            self.save_source(false);
        }
    }
}
