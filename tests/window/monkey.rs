//! Seeded random use of whatever is on the screen. `SKEP_MONKEY=SEED,COUNT` makes one longer run.

use std::collections::BTreeSet;

use egui::{Event, Key, Modifiers, MouseWheelUnit, PointerButton, TouchPhase, vec2};
use egui_kittest::kittest::NodeT;
use fastrand::Rng;

use crate::access::{commands, controls, faults, panes};
use crate::driver::Window;

const EXAMPLES: [&str; 9] =
    ["Jugs", "Crossing", "Mutex", "Lift", "Clinic", "Lock", "Station", "CarLights", "Interlocking"];
/// It has cuts, undefined terms, deadlocks and no end, which the examples lack.
const UNRULY: &str =
    "MACHINE M SETS S VARIABLES floor, turn INVARIANT floor : INTEGER & turn <: S & 6 / (floor + 9) < 9
    INITIALISATION floor :: 0..2 || turn := {}
    DEFINITIONS ASSERT_LTL == \"G F e(up)\"; SET_PREF_MAX_OPERATIONS == 3; SCOPE == floor : -12..12
    OPERATIONS up(n) = PRE n : INTEGER & floor /= 5 THEN floor := floor + n END;
    r <-- add = ANY s WHERE s /: turn THEN turn := turn \\/ {s} || r := 1 / floor END END";
/// None is a path that leads out of the model's folder.
const TEXTS: [&str; 12] =
    ["", "3", "-1", "1 = 1", "1 = 2", "card({1})", "floor", "turn", "G F e(up)", "AG EF {1 = 1}", "é∈(", "out.svg"];
const ACTIONS_PER_SEED: u64 = 200;

struct Monkey {
    /// The palette's entries for all commands and panes.
    entries: Vec<String>,
    unused: BTreeSet<String>,
}

impl Monkey {
    fn act(&mut self, window: &mut Window, random: &mut Rng) {
        let places = controls(window).filter(|it| it.accesskit_node().has_bounds()).map(|it| it.rect().center());
        let (places, modifiers) = (Vec::from_iter(places), Modifiers::NONE);
        let press = |pos, button, pressed| Event::PointerButton { pos, button, pressed, modifiers };
        let events = match (random.u8(..20), random.choice(&places).copied()) {
            (kind @ 0..=8, Some(pos)) => {
                let button = if kind == 0 { PointerButton::Secondary } else { PointerButton::Primary };
                vec![Event::PointerMoved(pos), press(pos, button, true), press(pos, button, false)]
            }
            (9, Some(from)) => {
                let (to, button) = (places[random.usize(..places.len())], PointerButton::Primary);
                let [start, middle, end] = [from, from.lerp(to, 0.5), to].map(Event::PointerMoved);
                vec![start, press(from, button, true), middle, end, press(to, button, false)]
            }
            (10, _) => {
                let delta = vec2(0.0, random.f32() * 800.0 - 400.0);
                vec![Event::MouseWheel { unit: MouseWheelUnit::Point, delta, phase: TouchPhase::Move, modifiers }]
            }
            (11 | 12, _) => {
                window.harness.event(Event::Text(TEXTS[random.usize(..TEXTS.len())].into()));
                return window.harness.key_press(Key::Enter);
            }
            (13..=15, _) => return self.command(window, random),
            (16, _) => return window.harness.key_press([Key::Tab, Key::ArrowDown, Key::Enter][random.usize(..3)]),
            _ => {
                let held = [Modifiers::NONE, Modifiers::NONE, Modifiers::SHIFT, Modifiers::COMMAND, Modifiers::ALT];
                let key = Key::ALL[random.usize(..Key::ALL.len())];
                return window.harness.key_press_modifiers(held[random.usize(..held.len())], key);
            }
        };
        events.into_iter().for_each(|event| window.harness.event(event));
    }

    fn command(&mut self, window: &mut Window, random: &mut Rng) {
        let entry = &self.entries[random.usize(..self.entries.len())];
        window.harness.key_press_modifiers(Modifiers::COMMAND, Key::K);
        window.harness.run_steps(2);
        if window.focus() != "Command" {
            return window.harness.key_press(Key::Escape);
        }
        window.harness.event(Event::Text(entry.clone()));
        window.harness.run_steps(2);
        if !window.has("Nothing matches.") {
            self.unused.remove(entry);
        }
        window.harness.key_press(if window.has("Nothing matches.") { Key::Escape } else { Key::Enter });
    }
}

#[test]
fn random_use_breaks_nothing() {
    let asked = std::env::var("SKEP_MONKEY").ok().and_then(|text| {
        let (seed, count) = text.split_once(',')?;
        Some((seed.parse().ok()?, count.parse().ok()?))
    });
    let (first, count): (u64, u64) = asked.unwrap_or((0, 400));
    let entries = [commands(), panes()].concat();
    let mut monkey = Monkey { unused: entries.iter().cloned().collect(), entries };
    let mut inaccessible = BTreeSet::new();
    for seed in first..first + count.div_ceil(ACTIONS_PER_SEED) {
        println!("seed {seed}");
        let example = EXAMPLES.get(seed as usize % (EXAMPLES.len() + 1));
        let mut window = example.map_or_else(|| Window::machine(UNRULY), |name| Window::example(name));
        let mut random = Rng::with_seed(seed);
        for _ in 0..ACTIONS_PER_SEED {
            monkey.act(&mut window, &mut random);
            // Work is left running, so that its results arrive at odd moments.
            window.harness.step();
            assert!(!window.mentions("Internal error"), "seed {seed}");
            inaccessible.extend(faults(&window));
        }
    }
    println!("Never taken from the palette: {:?}", monkey.unused);
    assert!(inaccessible.is_empty(), "{inaccessible:#?}");
}
