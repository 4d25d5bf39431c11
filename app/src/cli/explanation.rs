//! Findings and their explanations, as text and as JSON.

use clap::builder::styling::Style;
use itertools::Itertools;
use serde_json::{Value as Json, json};
use skep_kernel::{
    Animator, Checks, Diagnostic, Explanation, Finding, FindingKind, Model, Notation, Reading, Sources, State,
};

use super::output::located;

/// Text shows this many steps from each end of a longer trace.
const TRACE_ENDS: usize = 50;
const VALUE_CHARS: usize = 200;
/// JSON readers refuse deeper nesting.
const DEEPEST_PART: usize = 40;

pub(super) struct Explained {
    model: Model,
    pub finding: Finding,
    pub summary: String,
    explanation: Explanation,
    /// Whether each step can have influenced the finding.
    influence: Vec<bool>,
}

impl Explained {
    pub fn new(animator: &Animator, finding: Finding, checks: &Checks) -> Self {
        let finding = finding.shortened(animator.model(), checks);
        let (explanation, trace) = (finding.explain(animator, Notation::Ascii), finding.trace.iter().collect_vec());
        let summary = plain(&animator.summary(trace.len(), trace.last().copied(), &explanation, Notation::Ascii));
        let influence = finding.subject().map_or(vec![true; trace.len()], |it| animator.influence(&trace, &it));
        Self { model: animator.model().clone(), finding, summary, explanation, influence }
    }

    fn labels(&self) -> Vec<String> {
        self.finding.trace.iter().map(|step| step.label(&self.model, Notation::Ascii)).collect()
    }

    pub fn json(&self, sources: &Sources) -> Json {
        let object = json!({
            "kind": self.finding.kind.name(),
            "message": self.finding.message,
            "summary": self.summary,
            "trace": self.labels(),
            "shortest": self.finding.is_shortest,
            "influence": self.influence,
            "explanation": tree_json(&self.explanation, sources, 0),
        });
        located(object, self.finding.span, sources)
    }

    pub fn text(&self, sources: &Sources) -> String {
        let (bold, dim, labels) = (Style::new().bold(), Style::new().dimmed(), self.labels());
        let mut lines = vec![Diagnostic::error(self.finding.span, &self.finding.message).render(sources, true)];
        lines.push(format!("\n{bold}{}{bold:#}", self.summary));
        lines.extend(tree_lines(&self.explanation));
        if !labels.is_empty() {
            lines.push(
                if self.finding.is_shortest { "  by the trace" } else { "  by a trace that may not be the shortest" }
                    .into(),
            );
        }
        let step = |(label, &matters)| if matters { label } else { format!("{dim}{label}  (no influence){dim:#}") };
        lines.extend(numbered(labels.into_iter().zip(&self.influence).map(step).collect()));
        lines.extend(state_lines("in the state", &self.model, &self.finding.state()));
        lines.join("\n") + "\n"
    }
}

/// A long trace is shown by its two ends.
pub(super) fn numbered(steps: Vec<String>) -> Vec<String> {
    let mut lines = (1..).zip(&steps).map(|(number, step)| format!("{number:>6}  {step}")).collect_vec();
    if let Some(hidden) = steps.len().checked_sub(2 * TRACE_ENDS).filter(|&hidden| hidden > 0) {
        lines.splice(TRACE_ENDS..TRACE_ENDS + hidden, [format!("{:>6}  {hidden} more steps", "…")]);
    }
    lines
}

/// Nothing, if it has no variables.
pub(super) fn state_lines(title: &str, model: &Model, state: &State) -> Vec<String> {
    let values = model.machine().variables.iter().zip(state.variables());
    let values = values.map(|(it, value)| {
        format!("        {} = {}", it.name, model.show(value, &it.ty, Notation::Ascii, VALUE_CHARS))
    });
    (!state.variables().is_empty()).then(|| format!("  {title}")).into_iter().chain(values).collect()
}

/// A sentence without the backticks that mark its B text.
pub(super) fn plain(sentence: &str) -> String {
    sentence.replace('`', "")
}

fn status(reading: &Reading) -> &'static str {
    match reading {
        Reading::Truth(true) => "true",
        Reading::Truth(false) => "false",
        Reading::Fault(fault) if FindingKind::of(fault).is_some() => "undefined",
        Reading::Fault(_) => "unknown",
        Reading::Needless => "needless",
        Reading::Conflicting => "conflict",
        Reading::Enabled(true) => "enabled",
        Reading::Enabled(false) => "disabled",
        Reading::Value(_) => "value",
        Reading::Remark => "remark",
    }
}

/// The tree, opened along its culprits.
pub(super) fn tree_lines(whole: &Explanation) -> Vec<String> {
    let (mut lines, mut pending) = (Vec::new(), vec![(0, whole)]);
    while let Some((depth, part)) = pending.pop() {
        let (status, text) = (status(&part.reading), plain(&part.text));
        let (status, text) = match &part.reading {
            Reading::Value(value) => ("", format!("{text} = {value}")),
            Reading::Remark => ("", text),
            Reading::Enabled(false) | Reading::Fault(_) if depth > 0 && !part.is_culprit => {
                (status, format!("{text}: {}", plain(&part.reason)))
            }
            _ => (status, text),
        };
        let title = part.title.as_ref().map(|title| format!("  ({title})")).unwrap_or_default();
        lines.push(format!("{status:>11}  {}{text}{title}", "  ".repeat(depth.min(DEEPEST_PART))));
        if depth == 0 || part.is_culprit {
            pending.extend(part.parts.iter().rev().map(|inner| (depth + 1, inner)));
        }
    }
    lines
}

pub(super) fn tree_json(part: &Explanation, sources: &Sources, depth: usize) -> Json {
    let parts = part.parts.iter().filter(|_| depth < DEEPEST_PART).map(|inner| tree_json(inner, sources, depth + 1));
    let object = json!({
        "text": plain(&part.text),
        "title": part.title,
        "status": status(&part.reading),
        "value": if let Reading::Value(value) = &part.reading { Some(value) } else { None },
        "reason": plain(&part.reason),
        "culprit": part.is_culprit,
        "parts": parts.collect::<Json>(),
    });
    located(object, part.span, sources)
}
