//! Pictures, through the library and through the window.

mod drawing;
#[path = "../window/driver.rs"]
mod driver;
mod examples;
mod glue;
mod limits;
mod window;

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use skep_kernel::picture::{Picture, Pointer, Reaction, Theme, View};
use skep_kernel::{Animator, Notation, Settings, Stage, State, load};

const TANK: &str = "MACHINE M SETS VALVE CONSTANTS top PROPERTIES top = 2 VARIABLES level, open
INVARIANT level : 0..top & open <: VALVE INITIALISATION level := 0 || open := {}
OPERATIONS
  fill(by) = PRE by : 1..2 & level + by <= top THEN level := level + by END;
  turn(valve) = PRE valve : VALVE & valve /: open THEN open := open \\/ {valve} END
END";

const DRAWING: &str = r#"<svg width="100" height="100"><g id="tap"><circle cx="50" cy="50" r="20"/></g>
<rect id="water" width="10" height="10"/><text id="label" y="95">?</text></svg>"#;

/// `M.mch` with its picture, in its first initial state.
struct Studio {
    animator: Animator,
    picture: Arc<Picture>,
    state: State,
}

impl Studio {
    fn new(files: &[(&str, &str)], glue: Option<&str>) -> Self {
        let files: HashMap<PathBuf, String> = files.iter().map(|&(path, text)| (path.into(), text.into())).collect();
        let model = load("M.mch".as_ref(), &files, &Settings::default()).unwrap();
        let (animator, picture) = (Animator::new(&model), Picture::load(&model, glue.map(Path::new), Arc::new(files)));
        let mut state = animator.root();
        while state.stage() != Stage::Initialised {
            state = animator.steps(&state, animator.actions(&state)[0], 1).steps.remove(0).target;
        }
        Self { animator, picture, state }
    }

    fn tank(json: &str) -> Self {
        Self::new(&[("M.mch", TANK), ("g.json", json), ("d.svg", DRAWING)], Some("g.json"))
    }

    fn drawing(svg: &str) -> Self {
        Self::new(
            &[("M.mch", TANK), ("d.svg", svg), ("secret.txt", "<svg>SECRET</svg>"), ("a.png", "SECRET")],
            Some("d.svg"),
        )
    }

    fn view(&self) -> View {
        self.picture.view(&self.animator, &self.state, Theme::Light).unwrap()
    }

    #[track_caller]
    fn get(&self, id: &str, attribute: &str) -> String {
        let view = self.view();
        let element = view.document().find(id).unwrap();
        view.document()[element].get(attribute).map_or_else(|| view.document().text(element), str::to_owned)
    }

    /// Each with its line.
    fn problems(&self) -> Vec<(usize, String)> {
        let line = |span| Some(self.picture.sources().locate(span?)?.1.line);
        self.view().problems().map(|it| (line(it.span).unwrap_or(0), it.message.clone())).collect()
    }

    /// Takes the first step of a click, and describes what the click gave.
    fn click(&mut self, id: &str) -> String {
        let (view, model) = (self.view(), self.animator.model());
        match view.click(&self.animator, view.document().find(id).unwrap(), Pointer::default()).unwrap() {
            Reaction::Steps { steps, .. } => {
                self.state = steps[0].target.clone();
                steps.iter().map(|step| step.label(model, Notation::Ascii)).collect::<Vec<_>>().join(" ")
            }
            Reaction::Blocked(it) => {
                let condition = model.print(it.condition.as_ref().unwrap(), Notation::Ascii);
                format!("needs {condition}; {}", it.facts(model, Notation::Ascii).join(", "))
            }
            Reaction::Unknown(_) => "unknown".into(),
        }
    }
}
