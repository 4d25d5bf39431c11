//! Free types. A value is a pair of a constructor's number and its argument; the type's set and the constructor
//! functions are constants, defined by properties.

use skep_syntax::tree;
use skep_syntax::{Binder, Op};

use super::Flattener;
use crate::typing::{Entity, Names};
use crate::{Formula, FreeType, Head, Type, Variable};

impl Flattener {
    pub(super) fn free_types(&mut self, declared: &[tree::FreeType]) -> Names {
        let first = self.checker.machine.free_types.len();
        let mut names = Names::default();
        // All the sets come first, since a constructor may take any of them.
        for (id, free_type) in (first..).zip(declared) {
            let set = self.free_constant(&free_type.name, Type::set(Type::Free(id)));
            if names.insert(set.name.clone(), Entity::Constant(set)).is_some() {
                self.checker.declared_twice(&free_type.name);
            }
            self.checker
                .machine
                .free_types
                .push(FreeType { name: free_type.name.text.clone(), constructors: Vec::new() });
        }
        self.checker.globals.extend(names.clone());
        for (id, free_type) in (first..).zip(declared) {
            let member = Variable::new("value", Type::Free(id), free_type.name.span);
            let mut cases = Vec::new();
            for (name, domain) in &free_type.constructors {
                let (entity, case) = self.constructor(id, name, domain.as_ref(), &member);
                if names.insert(name.text.clone(), entity).is_some() {
                    self.checker.declared_twice(name);
                }
                cases.push(case);
            }
            let set = names[&free_type.name.text].formula();
            let members = Formula::new(
                Head::Bind(Binder::Comprehension, vec![member]),
                vec![Formula::predicate(Op::Or, cases)],
                set.ty.clone(),
                set.span,
            );
            self.checker.machine.properties.push(Formula::predicate(Op::Equal, [set, members]));
        }
        names
    }

    fn free_constant(&mut self, name: &tree::Name, ty: Type) -> Variable {
        let constant = Variable::new(name.text.clone(), ty, name.span);
        self.checker.machine.constants.push(constant.clone());
        constant
    }

    /// What the constructor's name stands for, and the predicate that `member` is made by it.
    fn constructor(
        &mut self,
        id: usize,
        name: &tree::Name,
        domain: Option<&tree::Expr>,
        member: &Variable,
    ) -> (Entity, Formula) {
        let (span, ty) = (name.span, Type::Free(id));
        let argument = domain.map(|_| Variable::new("argument", self.checker.unifier.fresh(), span));
        let constructors = &mut self.checker.machine.free_types[id].constructors;
        let parts = vec![
            Formula::integer(constructors.len(), span),
            argument.as_ref().map_or(Formula::integer(0, span), Variable::formula),
        ];
        constructors.push((name.text.clone(), argument.as_ref().map(|argument| argument.ty.clone())));
        let made = Formula::new(Head::Op(Op::Pair), parts, ty.clone(), span);
        let is_made = Formula::predicate(Op::Equal, [member.formula(), made.clone()]);
        let Some((argument, domain)) = argument.zip(domain) else { return (Entity::Term(made), is_made) };

        let domain = self.checker.expect(domain, &Type::set(argument.ty.clone()), None);
        let fits = Formula::predicate(Op::In, [argument.formula(), domain]);
        let function = self.free_constant(name, Type::relation(argument.ty.clone(), ty));
        let bind = |binder, operands, ty| Formula::new(Head::Bind(binder, vec![argument.clone()]), operands, ty, span);
        let lambda = bind(Binder::Lambda, vec![fits.clone(), made], function.ty.clone());
        self.checker.machine.properties.push(Formula::predicate(Op::Equal, [function.formula(), lambda]));
        (
            Entity::Constant(function),
            bind(Binder::Exists, vec![Formula::conjunction(vec![is_made, fits])], Type::Predicate),
        )
    }
}
