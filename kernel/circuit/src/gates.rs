//! Shared Boolean gates, written straight into the solver as clauses.

pub(crate) use batsat::Lit;
use batsat::{Callbacks, Solver, SolverInterface, lbool};
use itertools::Itertools;
use rustc_hash::FxHashMap;
use skep_value::Result;
use skep_value::control::{charge, spend};

/// What a gate, or one step of the solver, counts as against a job's allowance.
const GATE_WORK: usize = 8;
const DECISION_WORK: usize = 64;

#[derive(Default)]
struct Interruptible;

impl Callbacks for Interruptible {
    fn stop(&self) -> bool {
        spend(DECISION_WORK).is_err()
    }
}

pub(crate) struct Gates {
    solver: Solver<Interruptible>,
    one: Lit,
    ands: FxHashMap<Vec<Lit>, Lit>,
    xors: FxHashMap<[Lit; 2], Lit>,
}

impl Gates {
    pub fn new() -> Self {
        let mut solver = Solver::default();
        let one = Lit::new(solver.new_var_default(), true);
        solver.add_clause_reuse(&mut vec![one]);
        Self { solver, one, ands: FxHashMap::default(), xors: FxHashMap::default() }
    }

    pub fn truth(&self, holds: bool) -> Lit {
        if holds { self.one } else { !self.one }
    }

    pub fn input(&mut self) -> Lit {
        charge(GATE_WORK);
        Lit::new(self.solver.new_var_default(), true)
    }

    /// Adds a clause.
    pub fn require(&mut self, lits: impl IntoIterator<Item = Lit>) {
        self.solver.add_clause_reuse(&mut lits.into_iter().collect());
    }

    pub fn and(&mut self, lits: impl IntoIterator<Item = Lit>) -> Lit {
        let lits = lits.into_iter().filter(|&lit| lit != self.one).sorted_unstable().dedup().collect_vec();
        match lits[..] {
            [] => return self.one,
            [only] => return only,
            _ if lits.contains(&!self.one) || lits.windows(2).any(|pair| pair[0] == !pair[1]) => return !self.one,
            _ if let Some(&known) = self.ands.get(&lits) => return known,
            _ => {}
        }
        let gate = self.input();
        lits.iter().for_each(|&lit| self.require([!gate, lit]));
        self.require(lits.iter().map(|&lit| !lit).chain([gate]));
        self.ands.insert(lits, gate);
        gate
    }

    pub fn or(&mut self, lits: impl IntoIterator<Item = Lit>) -> Lit {
        !self.and(lits.into_iter().map(|lit| !lit))
    }

    pub fn xor(&mut self, a: Lit, b: Lit) -> Lit {
        let [a, b] = [a.min(b), a.max(b)];
        match () {
            _ if a.var() == self.one.var() => return if a == self.one { !b } else { b },
            _ if a.var() == b.var() => return self.truth(a != b),
            _ if let Some(&known) = self.xors.get(&[a, b]) => return known,
            _ => {}
        }
        let gate = self.input();
        [[!gate, a, b], [!gate, !a, !b], [gate, !a, b], [gate, a, !b]]
            .into_iter()
            .for_each(|clause| self.require(clause));
        self.xors.insert([a, b], gate);
        gate
    }

    pub fn choose(&mut self, test: Lit, then: Lit, otherwise: Lit) -> Lit {
        let branches = [self.and([test, then]), self.and([!test, otherwise])];
        if then == otherwise { then } else { self.or(branches) }
    }

    /// For each count from 1 to `limit`, whether at least that many of the literals hold.
    pub fn at_least(&mut self, lits: &[Lit], limit: usize) -> Vec<Lit> {
        let mut counts = vec![self.truth(false); limit];
        for &lit in lits {
            for count in (0..limit).rev() {
                let reaches = self.and([lit, if count == 0 { self.one } else { counts[count - 1] }]);
                counts[count] = self.or([counts[count], reaches]);
            }
        }
        counts
    }

    pub fn at_most_one(&mut self, lits: &[Lit]) -> Lit {
        let mut seen = self.truth(false);
        let clashes = lits.iter().map(|&lit| {
            let clash = self.and([seen, lit]);
            seen = self.or([seen, lit]);
            !clash
        });
        let clashes = clashes.collect_vec();
        self.and(clashes)
    }

    pub fn solve(&mut self) -> Result<bool> {
        loop {
            match self.solver.solve_limited(&[]) {
                answer if answer == lbool::UNDEF => spend(DECISION_WORK)?,
                answer => return Ok(answer == lbool::TRUE),
            }
        }
    }

    /// In the solution found last.
    pub fn holds(&self, lit: Lit) -> bool {
        self.solver.value_lit(lit) == lbool::TRUE
    }
}
