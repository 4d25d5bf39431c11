//! The one list of commands. It feeds menus, buttons, shortcuts and the palette.

use egui::{Key, KeyboardShortcut, Modifiers};
use itertools::Itertools;

use super::App;
use super::look::icons;
use super::origin::Origin;
use super::session::{Check, Standing};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Menu {
    File,
    Animate,
    Check,
    History,
    Picture,
    Graph,
    Analyse,
    View,
}

impl Menu {
    pub const ALL: [(Self, &str); 8] = [
        (Self::File, "File"),
        (Self::Animate, "Animate"),
        (Self::Check, "Check"),
        (Self::History, "Go"),
        (Self::Picture, "Picture"),
        (Self::Graph, "Graphs"),
        (Self::Analyse, "Analyse"),
        (Self::View, "View"),
    ];
}

pub struct Spec {
    pub menu: Menu,
    pub label: &'static str,
    pub icon: &'static str,
    pub shortcut: Option<KeyboardShortcut>,
}

macro_rules! commands {
    ($($menu:ident { $($command:ident $label:literal $icon:ident $([$modifiers:ident $key:ident])?,)* })*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Command {
            $($($command,)*)*
        }

        impl Command {
            pub const ALL: &[Self] = &[$($(Self::$command,)*)*];

            pub fn spec(self) -> Spec {
                match self {
                    $($(Self::$command => Spec {
                        menu: Menu::$menu,
                        label: $label,
                        icon: icons::$icon,
                        shortcut: None$(.or(Some(KeyboardShortcut::new($modifiers, Key::$key))))?,
                    },)*)*
                }
            }
        }
    };
}

const PLAIN: Modifiers = Modifiers::NONE;
const SHIFT: Modifiers = Modifiers::SHIFT;
const ALT: Modifiers = Modifiers::ALT;
const CTRL: Modifiers = Modifiers::COMMAND;
const ALT_SHIFT: Modifiers = ALT.plus(SHIFT);
const CTRL_SHIFT: Modifiers = CTRL.plus(SHIFT);

commands! {
    File {
        Open "Open…" FOLDER_OPEN [CTRL O],
        OpenPath "Open by path…" TEXTBOX [CTRL L],
        ChooseComponent "Choose a machine or context…" TREE_STRUCTURE [CTRL M],
        Reload "Reload" ARROW_CLOCKWISE [CTRL R],
        Save "Save source" FLOPPY_DISK [CTRL S],
        SaveProject "Save project" PACKAGE [CTRL_SHIFT S],
        ExportTrace "Export branch as trace…" EXPORT,
        ExportTable "Export branch as CSV…" TABLE,
        ExportTimedTrace "Export branch as timed trace…" TIMER,
        ExportReport "Export validation report…" FILE_HTML,
        RestoreExample "Restore the example's text" CLOCK_COUNTER_CLOCKWISE,
        Close "Close model" X [CTRL W],
        Quit "Quit" SIGN_OUT [CTRL Q],
    }
    Animate {
        RandomStep "Random step" DICE_FIVE [PLAIN R],
        RandomSteps "Random steps…" FAST_FORWARD [SHIFT R],
        RunUntil "Run until…" FLAG_CHECKERED [PLAIN U],
        Stop "Stop" STOP [CTRL Period],
        Retry "Evaluate again" ARROWS_CLOCKWISE,
        AddWatch "Watch a formula…" EYE [PLAIN W],
        Simulate "Play the simulation" PLAY [PLAIN S],
        PauseSimulation "Pause the simulation" PAUSE,
        RestartSimulation "Restart the simulation" ARROW_COUNTER_CLOCKWISE [SHIFT S],
        Slower "Simulate more slowly" MINUS [PLAIN Comma],
        Faster "Simulate faster" PLUS [PLAIN Period],
        ChooseSimulation "Choose a simulation…" FILE_MAGNIFYING_GLASS,
        Experiment "Run a Monte Carlo experiment" CHART_BAR [SHIFT M],
    }
    Check {
        Check "Check the model" SHIELD_CHECK [PLAIN F5],
        PauseCheck "Pause the check" PAUSE [SHIFT F5],
        FindState "Find a state where…" CROSSHAIR [PLAIN F],
        WriteFormula "Write a temporal formula…" FUNCTION [PLAIN L],
        CheckFormula "Check the temporal formula" INFINITY,
        CheckFormulas "Check all temporal formulas" LIST_CHECKS,
        CheckRefinement "Check the refinement" ARROWS_MERGE [CTRL F5],
        Widen "Widen what was cut" ARROWS_OUT_LINE_HORIZONTAL,
        ProbDefaults "ProB's defaults" SLIDERS_HORIZONTAL,
        Requirements "Show the requirements" LIST_CHECKS,
        Validate "Validate all requirements" PLAY [PLAIN V],
        StopValidating "Stop validating" STOP,
        KeepCheck "Keep the check as task" BOOKMARK_SIMPLE,
        KeepBranch "Keep branch as task" BOOKMARK_SIMPLE,
        AddRequirement "Add a requirement" NOTE_PENCIL,
        AddMachine "Add a machine to the project…" FILE_PLUS,
        CheckOptions "Options and preferences" GEAR [CTRL Comma],
    }
    History {
        First "First step" CARET_LINE_LEFT [ALT Home],
        Back "Step back" CARET_LEFT [ALT ArrowLeft],
        Forward "Step forward" CARET_RIGHT [ALT ArrowRight],
        Last "Last step" CARET_LINE_RIGHT [ALT End],
        PlayBranch "Play the branch" PLAY_CIRCLE [SHIFT P],
        NextBranch "Next branch" GIT_BRANCH [PLAIN B],
        NameBranch "Name branch…" PENCIL_SIMPLE [PLAIN F2],
        Caption "Caption step…" CHAT_TEXT [SHIFT F2],
        Compare "Compare with this step" GIT_DIFF [PLAIN D],
        DeleteBranch "Delete branch" TRASH [SHIFT Delete],
        ClearHistory "Start again" BROOM,
        UndoDelete "Undo delete" ARROW_U_UP_LEFT [CTRL Z],
    }
    Picture {
        Present "Present" PRESENTATION [PLAIN P],
        ExportPicture "Export picture, film or page…" DOWNLOAD_SIMPLE,
        ChooseGlue "Choose glue or drawing…" IMAGE,
        Inspect "Inspect and bind" CROSSHAIR_SIMPLE [PLAIN I],
        ShowClickables "Show what can be clicked" CURSOR_CLICK [PLAIN K],
        FitPicture "Fit picture" CORNERS_OUT [PLAIN Num0],
        ZoomIn "Zoom in" MAGNIFYING_GLASS_PLUS [PLAIN Z],
        ZoomOut "Zoom out" MAGNIFYING_GLASS_MINUS [SHIFT Z],
    }
    Analyse {
        ShowReadWrite "Show the read/write matrix" GRID_NINE,
        ShowEnabling "Show the enabling matrix" GRID_NINE,
        ShowIndependence "Show the independence matrix" GRID_NINE,
        ShowEnablingGraph "Show the enabling graph" GRAPH,
        ShowProofs "Prove the invariant" SEAL_CHECK,
        WhyNoReduction "Why no reduction here?" QUESTION,
        UnfoldMatrix "Unfold instances and elements" ARROWS_OUT_LINE_VERTICAL,
        ExportMatrix "Export matrix…" DOWNLOAD_SIMPLE,
    }
    Graph {
        ShowNeighbourhood "Show the neighbourhood" SHARE_NETWORK [PLAIN N],
        ShowSpace "Show the whole state space" GRAPH [PLAIN G],
        Project "Project the state space" CIRCLES_THREE [SHIFT G],
        FindInGraph "Find in graph" BINOCULARS [CTRL G],
        ExportGraph "Export graph…" DOWNLOAD_SIMPLE,
        ShowFigures "Show statistics and coverage" CHART_BAR,
        ExportFigures "Export space table…" FILE_CSV,
    }
    View {
        Palette "Find a command…" MAGNIFYING_GLASS [CTRL K],
        FilterOperations "Filter operations" FUNNEL [CTRL F],
        FindText "Find in source" LIST_MAGNIFYING_GLASS [CTRL_SHIFT F],
        Console "Evaluate a formula" TERMINAL [CTRL E],
        EnabledOnly "Enabled operations only" EYE_SLASH [PLAIN E],
        ChangedOnly "Changed values only" PLUS_MINUS [PLAIN C],
        Ascii "ASCII notation" TEXT_AA [PLAIN A],
        SwitchTheme "Switch light and dark" CIRCLE_HALF [CTRL_SHIFT T],
        NextPane "Next pane" ARROW_SQUARE_RIGHT [PLAIN F6],
        PreviousPane "Previous pane" ARROW_SQUARE_LEFT [SHIFT F6],
        PaneLeft "Move pane left" ARROW_LINE_LEFT [ALT_SHIFT ArrowLeft],
        PaneRight "Move pane right" ARROW_LINE_RIGHT [ALT_SHIFT ArrowRight],
        PaneUp "Move pane up" ARROW_LINE_UP [ALT_SHIFT ArrowUp],
        PaneDown "Move pane down" ARROW_LINE_DOWN [ALT_SHIFT ArrowDown],
        TabLeft "Move tab left" CARET_LEFT [CTRL_SHIFT PageUp],
        TabRight "Move tab right" CARET_RIGHT [CTRL_SHIFT PageDown],
        Wider "Make pane wider" ARROWS_OUT_LINE_HORIZONTAL [ALT W],
        Narrower "Make pane narrower" ARROWS_IN_LINE_HORIZONTAL [ALT_SHIFT W],
        Taller "Make pane taller" ARROWS_OUT_LINE_VERTICAL [ALT T],
        Shorter "Make pane shorter" ARROWS_IN_LINE_VERTICAL [ALT_SHIFT T],
        ResetLayout "Reset layout" LAYOUT,
    }
}

impl Command {
    pub fn is_enabled(self, app: &App) -> bool {
        let session = app.visible_session();
        let history = session.map(|session| &session.history);
        let check = session.and_then(|session| session.check.as_ref());
        let is_event_b = || Some(app.workspace()?.editor.shown()?.is_read_only());
        match self {
            Self::Open | Self::OpenPath | Self::Quit | Self::Palette | Self::Ascii | Self::SwitchTheme => true,
            Self::Reload | Self::Close => app.origin().is_some(),
            Self::Stop if session.is_some_and(|it| it.is_judging() || it.temporal.is_playing()) => true,
            Self::Stop if Self::PauseSimulation.is_enabled(app) || app.simulator.is_experimenting() => true,
            Self::Stop => {
                app.workers.busy_for().is_some() || Self::PauseCheck.is_enabled(app) || app.board.is_running()
            }
            Self::Save => app.workspace().is_some_and(|workspace| workspace.editor.is_edited()),
            Self::FindText | Self::ProbDefaults => app.workspace().is_some(),
            Self::ChooseComponent => is_event_b() == Some(true),
            Self::RestoreExample => is_event_b() == Some(false) && matches!(app.origin(), Some(Origin::Example(_))),
            Self::Check => session.is_some_and(|session| !session.check.as_ref().is_some_and(Check::is_running)),
            Self::PauseCheck => session.is_some_and(|session| session.searches().any(Check::is_running)),
            Self::StopValidating => session.is_some() && app.board.is_running(),
            Self::Widen => check.is_some_and(|check| check.standing() == Standing::Incomplete && !check.was_paused()),
            Self::CheckFormula => session.is_some_and(|session| session.temporal.can_check()),
            Self::CheckFormulas => session.is_some_and(|session| session.temporal.has_formulas()),
            Self::First | Self::Back | Self::Caption => {
                history.is_some_and(|history| history.parent(history.cursor()).is_some())
            }
            Self::Forward | Self::Last => history.is_some_and(|history| history.next().is_some()),
            Self::NextBranch | Self::DeleteBranch => history.is_some_and(|history| history.rails().tips.len() > 1),
            Self::UndoDelete => history.is_some_and(|history| history.can_undo()),
            Self::Simulate | Self::RestartSimulation | Self::Experiment => {
                session.is_some() && app.simulator.simulation().is_some()
            }
            Self::PauseSimulation => session.is_some_and(|session| session.playback.is_playing()),
            Self::Slower => session.is_some() && app.simulator.speed_after(-1).is_some(),
            Self::Faster => session.is_some() && app.simulator.speed_after(1).is_some(),
            Self::UnfoldMatrix | Self::ExportMatrix => session.is_some() && app.matrices.has_table(),
            Self::ExportGraph => session.is_some() && app.graphs.has_drawing(),
            Self::ExportFigures => session.is_some() && app.graphs.has_table(),
            _ => session.is_some(),
        }
    }

    /// Whether a command that switches something has it switched on.
    pub fn is_on(self, app: &App) -> bool {
        let view = app.session.as_ref().map(|session| &session.view);
        match self {
            Self::EnabledOnly => view.is_some_and(|view| view.enabled_only),
            Self::ChangedOnly => view.is_some_and(|view| view.changed_only),
            Self::PlayBranch => app.session.as_ref().is_some_and(|session| session.temporal.is_playing()),
            Self::Ascii => app.saved.ascii,
            Self::UnfoldMatrix => app.matrices.is_unfolded(),
            Self::Inspect => app.pictures.is_inspecting(),
            Self::ShowClickables => app.pictures.shows_clickables(),
            Self::ProbDefaults => app.workspace().is_some_and(|workspace| workspace.settings.prob_defaults),
            _ => false,
        }
    }

    /// Whether a line parts it from the command before it in its menu.
    pub fn starts_group(self) -> bool {
        use Command::*;
        [Save, ExportTrace, RestoreExample, Retry, Simulate, ChooseSimulation, WriteFormula, Widen, Requirements]
            .iter()
            .chain(&[CheckOptions, NextBranch, DeleteBranch, ChooseGlue, FitPicture, ShowProofs, UnfoldMatrix])
            .chain(&[FindInGraph, ShowFigures, EnabledOnly, NextPane, PaneLeft, Wider])
            .contains(&self)
    }

    /// Further words by which the palette finds it.
    pub fn synonyms(self) -> &'static str {
        match self {
            Self::KeepBranch => "trace regression test",
            Self::KeepCheck | Self::Validate => "run regression tests",
            Self::ExportTrace => "save prob2trace",
            Self::ExportPicture => "save html svg png gif",
            Self::ChooseGlue => "load svg visb visualisation",
            Self::Check => "model check verify invariant deadlock",
            Self::CheckOptions => "settings sizes bounds",
            Self::WriteFormula => "ltl ctl",
            Self::ClearHistory => "reset restart clear history",
            Self::Console => "console",
            Self::SwitchTheme => "theme",
            Self::PaneLeft | Self::PaneRight | Self::PaneUp | Self::PaneDown => "dock split",
            Self::Wider | Self::Narrower | Self::Taller | Self::Shorter => "resize",
            _ => "",
        }
    }

    pub fn shortcut_text(self, ctx: &egui::Context) -> String {
        self.spec().shortcut.map(|shortcut| ctx.format_shortcut(&shortcut)).unwrap_or_default()
    }

    /// Takes the key presses that are shortcuts out of the frame's input.
    pub fn pressed(ctx: &egui::Context) -> Vec<Self> {
        let typing = ctx.text_edit_focused();
        let mut pressed = Vec::new();
        ctx.input_mut(|input| {
            input.events.retain(|event| {
                let &egui::Event::Key { key, modifiers, pressed: true, .. } = event else { return true };
                let edits_text = (!modifiers.command && !matches!(key, Key::F2 | Key::F5 | Key::F6)) || key == Key::Z;
                let matches = |it: KeyboardShortcut| it.logical_key == key && modifiers.matches_exact(it.modifiers);
                let command = Self::ALL.iter().find(|command| command.spec().shortcut.is_some_and(matches));
                let command = command.filter(|_| !(typing && edits_text));
                pressed.extend(command);
                command.is_none()
            });
            if !pressed.is_empty() && !typing {
                // The letter of a shortcut must not land in the field that it opens.
                input.events.retain(|event| !matches!(event, egui::Event::Text(_)));
            }
        });
        pressed
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn labels_and_shortcuts_do_not_clash() {
        assert!(Command::ALL.iter().map(|command| command.spec().label).all_unique());
        assert!(Command::ALL.iter().filter_map(|command| command.spec().shortcut).all_unique());
    }
}
