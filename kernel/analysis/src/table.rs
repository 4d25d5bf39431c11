//! The names of rows and columns, and whole tables as text.

use itertools::Itertools;
use skep_circuit::Place;
use skep_model::Type;
use skep_syntax::Notation;
use skep_value::Result;

use crate::{Access, Analysis, Unit};

const VALUE_CHARS: usize = 40;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Table {
    ReadWrite,
    Enabling,
    Independence,
}

/// What one unit does with one variable, or with one part of it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Usage {
    pub guard_reads: bool,
    pub action_reads: bool,
    pub may_write: bool,
    pub must_write: bool,
}

impl Usage {
    /// Whether it reads what the other does, and writes as surely.
    pub fn includes(self, other: Usage) -> bool {
        let writes = !other.may_write || self.may_write && self.must_write == other.must_write;
        self.guard_reads >= other.guard_reads && self.action_reads >= other.action_reads && writes
    }

    /// Such as `guard read, may write`.
    pub fn words(self) -> String {
        let words = [
            (self.guard_reads, "guard read"),
            (self.action_reads, "action read"),
            (self.may_write, if self.must_write { "must write" } else { "may write" }),
        ];
        words.into_iter().filter(|(applies, _)| *applies).map(|(_, words)| words).join(", ")
    }
}

impl Access {
    /// What it does with any of these indices.
    pub fn usage(&self, indices: std::ops::Range<usize>) -> Usage {
        let has = |list: &[usize]| {
            list.get(list.partition_point(|&it| it < indices.start)).is_some_and(|it| indices.contains(it))
        };
        Usage {
            guard_reads: has(&self.guard_reads),
            action_reads: has(&self.action_reads),
            may_write: has(&self.may_write),
            must_write: has(&self.must_write),
        }
    }
}

impl Analysis {
    /// The operations, or else their instances.
    pub fn units(&self, unroll: bool) -> Vec<Unit> {
        match unroll {
            true => (0..self.instances.len()).map(Unit::Instance).collect(),
            false => self.model.machine().operation_ids().map(Unit::Operation).collect(),
        }
    }

    pub fn label(&self, unit: Unit, notation: Notation) -> String {
        match unit {
            Unit::Instance(index) => self.instances[index].label(&self.model, notation),
            _ => self.model.signature(self.action(unit)).name.to_string(),
        }
    }

    /// Such as `count`, `R5 : reserved` or `owner(B2)`.
    pub fn part_label(&self, part: usize, notation: Notation) -> String {
        let part = &self.system.parts[part];
        let variable = &self.model.machine().variables[part.variable];
        let element = variable.ty.element().unwrap_or(&variable.ty);
        let show = |value, ty: &Type| self.model.show(value, ty, notation, VALUE_CHARS);
        match &part.place {
            Place::Whole => variable.name.to_string(),
            Place::Element(value) => {
                format!("{} {} {}", show(value, element), skep_syntax::Op::In.spelling(notation), variable.name)
            }
            Place::Point(value) => {
                format!("{}({})", variable.name, show(value, element.sides().map_or(element, |it| it.0)))
            }
        }
    }

    /// The parts of the state that a unit reads and writes.
    pub fn access(&self, unit: Unit) -> Access {
        if unit == Unit::Initialisation {
            let all = (0..self.system.parts.len()).collect_vec();
            return Access { may_write: all.clone(), must_write: all, ..Access::default() };
        }
        Access::joined(self.instances[self.members(unit)].iter().map(|instance| &instance.access))
    }

    /// The variables that a unit reads and writes. For an operation, its text says which.
    pub fn variable_access(&self, unit: Unit) -> Access {
        let Unit::Instance(index) = unit else { return Access::of(&self.model, self.action(unit)) };
        let variables =
            |parts: &[usize]| parts.iter().map(|&part| self.system.parts[part].variable).dedup().collect_vec();
        let access = &self.instances[index].access;
        Access {
            guard_reads: variables(&access.guard_reads),
            action_reads: variables(&access.action_reads),
            may_write: variables(&access.may_write),
            must_write: variables(&access.must_write),
        }
    }

    /// With its header. If unrolled, it has instances for operations and parts for variables. Fails only when interrupted.
    pub fn table(&mut self, table: Table, unroll: bool, notation: Notation) -> Result<Vec<Vec<String>>> {
        let units = self.units(unroll);
        let (corner, columns) = match table {
            Table::ReadWrite if unroll => {
                ("Operation", (0..self.parts().len()).map(|it| self.part_label(it, notation)).collect())
            }
            Table::ReadWrite => {
                ("Operation", self.model.machine().variables.iter().map(|it| it.name.to_string()).collect())
            }
            _ => ("Origin", units.iter().map(|&unit| self.label(unit, notation)).collect_vec()),
        };
        let (count, mut rows) = (columns.len(), vec![[vec![corner.to_owned()], columns].concat()]);
        for row in (table == Table::Enabling).then_some(Unit::Initialisation).into_iter().chain(units.iter().copied()) {
            let cells: Vec<_> = match table {
                Table::ReadWrite => {
                    let access = if unroll { self.access(row) } else { self.variable_access(row) };
                    (0..count).map(|column| access.usage(column..column + 1).words()).collect()
                }
                Table::Enabling => units.iter().map(|&it| self.enabling(row, it).map(|it| it.name())).try_collect()?,
                Table::Independence => {
                    // The table is symmetric, so the earlier rows have the start of this one.
                    let mirrored = rows[1..].iter().map(|earlier| Ok(earlier[rows.len()].clone()));
                    let rest =
                        units[rows.len() - 1..].iter().map(|&it| self.relation(row, it).map(|it| it.name().into()));
                    mirrored.chain(rest).collect::<Result<_>>()?
                }
            };
            rows.push([vec![self.label(row, notation)], cells].concat());
        }
        Ok(rows)
    }
}
