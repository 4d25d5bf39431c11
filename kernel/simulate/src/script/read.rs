//! Reads SimB files of versions 0 to 4.

use std::sync::Arc;

use itertools::Itertools;
use petgraph::algo::toposort;
use petgraph::graphmap::DiGraphMap;
use rustc_hash::FxHashMap;
use skep_eval::{Action, Model};
use skep_syntax::{Diagnostic, FileId};

use super::json::{self, Node, Result, Text};
use super::{
    Activation, Binding, Chance, Choice, INITIALISE, Listener, Queueing, SET_UP, Script, Target, Term, Weighted,
};

/// The first timed traces call their list of activations `activating`.
const FILE_KEYS: &str = "activations listeners variables metadata activating";
const ACTIVATION_KEYS: &str = "id execute after activating priority activationKind additionalGuards fixedVariables \
    probabilisticVariables withPredicate transitionSelection activatingOnlyWhenExecuted updating comment";
const CHOICE_KEYS: &str = "id chooseActivation comment";
const LISTENER_KEYS: &str = "id event predicate activating comment";

struct Reader<'a> {
    model: &'a Model,
    targets: FxHashMap<&'a str, Target>,
    variables: Vec<&'a str>,
    terms: usize,
    warnings: &'a mut Vec<Diagnostic>,
}

pub(crate) fn read(model: &Model, file: FileId, text: &str, warnings: &mut Vec<Diagnostic>) -> Result<Script> {
    let value = json::parse(file, text)?;
    let top = Node { file, value: &value };
    top.allow_only(FILE_KEYS)?;
    let nodes = top.list("activations").chain(top.list("activating"));
    let (choices, activations): (Vec<_>, Vec<_>) = nodes.partition(|it| it.get("chooseActivation").is_some());
    let activations = in_visiting_order(activations)?;

    let mut reader = Reader { model, targets: FxHashMap::default(), variables: Vec::new(), terms: 0, warnings };
    let targets = (0..activations.len()).map(Target::Activation).chain((0..choices.len()).map(Target::Choice));
    for (node, target) in activations.iter().chain(&choices).zip(targets) {
        let id = node.required("id")?;
        if reader.targets.insert(id.text, target).is_some() {
            reader.warn(id, format!("`{}` is the id of two activations; only this one is used", id.text));
        }
    }
    let variables = reader.declare_variables(top, &activations)?;
    let script = Script {
        activations: activations.into_iter().map(|it| reader.activation(it)).try_collect()?,
        choices: choices.into_iter().map(|it| reader.choice(it)).try_collect()?,
        listeners: top.list("listeners").map(|it| reader.listener(it)).try_collect()?,
        beginning: [SET_UP, INITIALISE].iter().filter_map(|id| reader.targets.get(id).copied()).collect(),
        terms: reader.terms,
        variables,
    };
    refuse_cycles(&script.choices).map(|()| script)
}

fn in_visiting_order(activations: Vec<Node>) -> Result<Vec<Node>> {
    let rank = |node: Node| -> Result<(i64, bool)> {
        let operation = node.required("execute")?.text;
        let priority = node.text_of("priority")?.filter(|_| ![SET_UP, INITIALISE].contains(&operation));
        let whole = |it: Text| it.text.parse().map_err(|_| Diagnostic::error(it.span, "a priority is a whole number"));
        // Recorded files list the initialisation before the set-up that it needs.
        Ok((priority.map_or(Ok(0), whole)?, operation != SET_UP))
    };
    let ranked: Vec<_> = activations.into_iter().map(|node| rank(node).map(|rank| (rank, node))).try_collect()?;
    Ok(ranked.into_iter().sorted_by_key(|(rank, _)| *rank).map(|(_, node)| node).collect())
}

fn refuse_cycles(choices: &[Choice]) -> Result<()> {
    let edges = choices.iter().enumerate().flat_map(|(from, choice)| {
        let edge =
            move |(target, _): &(_, _)| if let Some(Target::Choice(to)) = *target { Some((from, to)) } else { None };
        choice.options.iter().filter_map(edge)
    });
    toposort(&DiGraphMap::<usize, ()>::from_edges(edges), None).map(drop).map_err(|cycle| {
        Diagnostic::error(choices[cycle.node_id()].span, "this choice leads back to itself")
            .hint("put an activation with `\"execute\": \"skip\"` between the choices")
    })
}

impl<'a> Reader<'a> {
    fn warn(&mut self, at: Text, message: String) {
        self.warnings.push(Diagnostic::warning(at.span, message));
    }

    /// Gives their first texts. One that is only ever updated stands for itself until then.
    fn declare_variables(&mut self, top: Node<'a>, activations: &[Node<'a>]) -> Result<Vec<String>> {
        let mut texts = Vec::new();
        for (name, value) in top.table("variables")? {
            self.variables.push(name.text);
            texts.push(value.text()?.text.to_owned());
        }
        for updated in activations.iter().map(|it| it.table("updating")).flatten_ok() {
            let name = updated?.0.text;
            if !self.variables.contains(&name) {
                self.variables.push(name);
                texts.push(format!("${name}"));
            }
        }
        Ok(texts)
    }

    fn term(&mut self, source: Text) -> Term {
        self.terms += 1;
        Term::new(self.terms - 1, source.text, source.span, &self.variables)
    }

    fn optional_term(&mut self, node: Node, key: &str) -> Result<Option<Term>> {
        Ok(node.text_of(key)?.filter(|it| !it.text.trim().is_empty()).map(|it| self.term(it)))
    }

    fn target(&mut self, id: Text) -> Option<Target> {
        let target = self.targets.get(id.text).copied();
        if target.is_none() {
            self.warn(id, format!("no activation has the id `{}`, so nothing is scheduled here", id.text));
        }
        target
    }

    fn next(&mut self, node: Node) -> Result<Arc<[Target]>> {
        node.list("activating").filter_map(|id| id.text().map(|id| self.target(id)).transpose()).collect()
    }

    fn action(&self, name: Text) -> Option<Action> {
        match name.text {
            SET_UP => Some(Action::SetUp),
            INITIALISE => Some(Action::Initialise),
            name => self.model.machine().operation(name).map(Action::Operation),
        }
    }

    fn unknown_operation(&self, name: Text) -> Diagnostic {
        Diagnostic::error(name.span, format!("`{}` has no operation `{}`", self.model.machine().name, name.text))
    }

    /// The meaning of a key's word. As in ProB, an unknown word means the first.
    fn word<T: Copy>(&mut self, given: Option<Text>, meanings: &[(&str, T)]) -> T {
        let (default, meaning) = meanings[0];
        let Some(given) = given.filter(|it| !it.text.eq_ignore_ascii_case(default)) else { return meaning };
        meanings.iter().find(|(word, _)| *word == given.text).map(|known| known.1).unwrap_or_else(|| {
            let words = meanings.iter().map(|(word, _)| word).join(", ");
            self.warn(given, format!("`{}` is none of {words}, so it means `{default}`", given.text));
            meaning
        })
    }

    fn weighted<T>(&mut self, node: Node, option: impl Fn(&mut Self, Text) -> T) -> Result<Weighted<T>> {
        let options = node.members()?.map(|(key, weight)| Ok((option(self, key), self.term(weight.text()?))));
        Ok(Weighted { span: node.span(), options: options.collect::<Result<_>>()? })
    }

    fn bindings(&mut self, node: Node, has_weights: bool) -> Result<Vec<Binding>> {
        let binding = |name: Text, value| Binding { name: name.text.to_owned(), span: name.span, value };
        let mut bindings = Vec::new();
        for (name, value) in node.table("fixedVariables")? {
            bindings.push(binding(name, Chance::Fixed(self.term(value.text()?))));
        }
        for (name, options) in if has_weights { node.table("probabilisticVariables")? } else { Vec::new() } {
            if bindings.iter().any(|it| it.name == name.text) {
                return Err(Diagnostic::error(name.span, format!("`{}` is given a value twice", name.text)));
            }
            bindings.push(binding(name, Chance::Weighted(self.weighted(options, Self::term)?)));
        }
        Ok(bindings)
    }

    fn activation(&mut self, node: Node) -> Result<Activation> {
        use Queueing::*;
        node.allow_only(ACTIVATION_KEYS)?;
        let (name, action) = node.required("execute").map(|name| (name, self.action(name)))?;
        if action.is_none() && name.text != "skip" {
            return Err(self.unknown_operation(name));
        }
        // Up to version 3, the selection stood in place of the weights.
        let old_selection = node.text_of("probabilisticVariables").ok().flatten();
        let selection = node.text_of("transitionSelection")?.or(old_selection);
        let kinds = [("multi", Add), ("single", KeepOld), ("single:min", KeepEarlier), ("single:max", KeepLater)];
        let mut updates = Vec::new();
        for (name, value) in node.table("updating")? {
            let term = self.term(value.text()?);
            updates.extend(self.variables.iter().position(|it| *it == name.text).map(|index| (index, term)));
        }
        Ok(Activation {
            id: node.required("id")?.text.to_owned(),
            action,
            after: self.optional_term(node, "after")?.unwrap_or(Term::number(0)),
            next: self.next(node)?,
            queueing: self.word(node.text_of("activationKind")?, &kinds),
            guard: self.optional_term(node, "additionalGuards")?,
            bindings: self.bindings(node, old_selection.is_none())?,
            predicate: self.optional_term(node, "withPredicate")?,
            is_uniform: self.word(selection, &[("first", false), ("uniform", true)]),
            always_goes_on: self.word(node.text_of("activatingOnlyWhenExecuted")?, &[("true", false), ("false", true)]),
            updates,
        })
    }

    fn choice(&mut self, node: Node) -> Result<Choice> {
        node.allow_only(CHOICE_KEYS)?;
        self.weighted(node.get("chooseActivation").unwrap_or(node), Self::target)
    }

    fn listener(&mut self, node: Node) -> Result<Listener> {
        node.allow_only(LISTENER_KEYS)?;
        let event = node.required("event")?;
        Ok(Listener {
            action: self.action(event).ok_or_else(|| self.unknown_operation(event))?,
            predicate: self.optional_term(node, "predicate")?,
            next: self.next(node)?,
        })
    }
}
