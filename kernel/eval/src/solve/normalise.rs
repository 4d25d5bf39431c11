//! Rewrites conjuncts into smaller ones that say the same, so that the planner sees through them.

use itertools::Itertools;
use skep_model::{Formula, Head, Type, VariableId};
use skep_syntax::{Binder, Op};

use crate::compile::Compiler;

/// The comparison that says the same with its sides swapped.
pub(crate) fn converse(op: Op) -> Option<Op> {
    Some(match op {
        Op::Equal | Op::NotEqual => op,
        Op::Less => Op::Greater,
        Op::Greater => Op::Less,
        Op::LessEqual => Op::GreaterEqual,
        Op::GreaterEqual => Op::LessEqual,
        _ => return None,
    })
}

fn opposite(op: Op) -> Option<Op> {
    const PAIRS: [(Op, Op); 5] = [
        (Op::Equal, Op::NotEqual),
        (Op::Less, Op::GreaterEqual),
        (Op::Greater, Op::LessEqual),
        (Op::In, Op::NotIn),
        (Op::Subset, Op::NotSubset),
    ];
    PAIRS.iter().find_map(|&(a, b)| if op == a { Some(b) } else { (op == b).then_some(a) })
}

/// Appends the parts of a conjunct to `out`.
pub(super) fn split(conjunct: Formula, is_unknown: &impl Fn(VariableId) -> bool, out: &mut Vec<Formula>) {
    if Compiler::is_typing(&conjunct) {
        return;
    }
    let is_open = |formula: &Formula| formula.any(&mut |part| part.variable().is_some_and(is_unknown));
    match is_open(&conjunct).then(|| parts(&conjunct, &is_open)).flatten() {
        Some(parts) => parts.into_iter().for_each(|part| split(part, is_unknown, out)),
        None => out.push(conjunct),
    }
}

fn parts(conjunct: &Formula, is_open: &impl Fn(&Formula) -> bool) -> Option<Vec<Formula>> {
    let relate = |op, a: &Formula, b: &Formula| Formula {
        span: conjunct.span,
        ..Formula::predicate(op, [a.clone(), b.clone()])
    };
    let not = |formula: &Formula| Formula::predicate(Op::Not, [formula.clone()]);
    Some(match conjunct.shape()? {
        (Op::And, conjuncts) => conjuncts.to_vec(),
        (Op::Not, [inner]) => match inner.shape()? {
            (Op::Not, [positive]) => vec![positive.clone()],
            (Op::Or, disjuncts) => disjuncts.iter().map(not).collect(),
            (Op::Implies, [a, b]) => vec![a.clone(), not(b)],
            (op, [a, b]) => vec![relate(opposite(op)?, a, b)],
            _ => return None,
        },
        (Op::Equal, [size, count]) if let Some(items) = all_different(size, count) => {
            items.iter().tuple_combinations().map(|(a, b)| relate(Op::NotEqual, a, b)).collect()
        }
        (Op::Equal, [range, empty])
            if let (Some((Op::Interval, [low, high])), Some((Op::SetOf, []))) = (range.shape(), empty.shape()) =>
        {
            vec![relate(Op::Greater, low, high)]
        }
        (Op::Subset, [list, set]) if let Some((Op::SetOf, items @ [_, ..])) = list.shape() => {
            items.iter().map(|item| relate(Op::In, item, set)).collect()
        }
        (Op::Equal, [a, b]) => {
            let is_pattern = |side: &&Formula| matches!(side.op(), Some(Op::Pair | Op::Record)) && is_open(side);
            let (pattern, value) = [(a, b), (b, a)].into_iter().find(|(pattern, _)| is_pattern(pattern))?;
            let mut equations: Vec<_> = (0..)
                .zip(&pattern.operands)
                .map(|(index, part)| relate(Op::Equal, part, &component(value, index, &part.ty)))
                .collect();
            // An unknown on the other side still needs the whole equation, to be bound by it.
            if value.variable().is_some() && is_open(value) {
                equations.push(relate(Op::In, value, &Formula::singleton(pattern.clone())));
            }
            equations
        }
        (Op::In, [element, set]) => match (element.shape(), &set.head, &set.operands[..]) {
            (Some((Op::Pair, [a, b])), Head::Op(Op::Product), [s, t]) => {
                vec![relate(Op::In, a, s), relate(Op::In, b, t)]
            }
            (_, Head::Op(Op::Intersection), [s, t]) if element.variable().is_some() && is_open(set) => {
                vec![relate(Op::In, element, s), relate(Op::In, element, t)]
            }
            (_, Head::Bind(Binder::Comprehension, variables), [constraint]) => {
                let mut names = vec![element];
                while names.len() < variables.len() {
                    let Some((Op::Pair, [left, right])) = names[0].shape() else { return None };
                    names.splice(..1, [left, right]);
                }
                names.iter().all(|name| name.variable().is_some()).then_some(())?;
                let renamed = |part: &Formula| {
                    Some(names[variables.iter().position(|bound| Some(bound.id) == part.variable())?].clone())
                };
                vec![constraint.replaced(&mut |part| renamed(part))]
            }
            _ => return None,
        },
        _ => return None,
    })
}

/// The items, where this says that a list has as many different ones as it has places.
fn all_different<'a>(size: &'a Formula, count: &Formula) -> Option<&'a [Formula]> {
    let (Op::Card, [list]) = size.shape()? else { return None };
    let (Op::SetOf, items) = list.shape()? else { return None };
    ((2..=100).contains(&items.len()) && count.head == Head::Integer(items.len().into())).then_some(items)
}

/// One side of a pair, or one field of a record.
fn component(whole: &Formula, index: usize, ty: &Type) -> Formula {
    let head = match (whole.op(), whole.ty.fields().get(index)) {
        (Some(Op::Pair | Op::Record), _) => return whole.operands[index].clone(),
        (_, Some((name, _))) => Head::Field(name.clone()),
        _ => Head::Op([Op::Left, Op::Right][index]),
    };
    Formula::new(head, vec![whole.clone()], ty.clone(), whole.span)
}
