//! Unification of types.
//!
//! Types share their parts, so a few equations such as `x2 = (x1, x1)` describe one that is too large to walk. Every
//! walk here ends after [`MAX_TYPE_PARTS`].

use rustc_hash::FxHashMap;

use crate::Type;

pub(super) const MAX_TYPE_PARTS: usize = 10_000;
/// How much of a type a message shows.
const SKETCHED_PARTS: usize = 100;

pub(crate) enum Misfit {
    Different,
    TooLarge,
}

/// How many more parts a walk may visit.
struct Room(usize);

impl Room {
    fn take(&mut self, parts: usize) -> Result<(), Misfit> {
        self.0.checked_sub(parts).map(|left| self.0 = left).ok_or(Misfit::TooLarge)
    }
}

/// Bindings of the open types.
#[derive(Default)]
pub(crate) struct Unifier {
    bindings: Vec<Option<Type>>,
    /// Compound types with their sizes, so that all that has one type shares it.
    finished: FxHashMap<u32, (Type, usize)>,
}

impl Unifier {
    pub fn fresh(&mut self) -> Type {
        self.bindings.push(None);
        Type::Open(self.bindings.len() as u32 - 1)
    }

    /// Follows bindings until the outermost constructor is known, or none is.
    pub fn head<'a>(&'a self, mut ty: &'a Type) -> &'a Type {
        while let Type::Open(index) = ty
            && let Some(bound) = &self.bindings[*index as usize]
        {
            ty = bound;
        }
        ty
    }

    /// The type as far as it is known. Of a large one, the later parts are left open.
    pub fn sketch(&self, ty: &Type) -> Type {
        fn within(unifier: &Unifier, ty: &Type, room: &mut Room) -> Type {
            room.take(1).map_or(Type::Open(0), |()| unifier.head(ty).map(|part| within(unifier, part, room)))
        }
        within(self, ty, &mut Room(SKETCHED_PARTS))
    }

    /// For when inference is over. What nothing constrains, such as the elements of a lone `{}`, may as well be an
    /// integer. `None` if the type is too large.
    pub fn finish(&mut self, ty: &Type) -> Option<Type> {
        self.finish_within(ty, &mut Room(MAX_TYPE_PARTS))
    }

    fn finish_within(&mut self, ty: &Type, room: &mut Room) -> Option<Type> {
        let index = if let Type::Open(index) = ty { Some(*index) } else { None };
        if let Some((finished, size)) = index.and_then(|index| self.finished.get(&index)) {
            return room.take(*size).ok().map(|()| finished.clone());
        }
        let (head, before, mut fits) = (self.head(ty).clone(), room.0, true);
        room.take(1).ok()?;
        let finished = match head {
            Type::Open(_) => Type::Integer,
            _ => head.map(|part| {
                let finished = fits.then(|| self.finish_within(part, room)).flatten();
                fits = finished.is_some();
                finished.unwrap_or(Type::Integer)
            }),
        };
        let size = before - room.0;
        if let Some(index) = index.filter(|_| fits && size > 1) {
            self.finished.insert(index, (finished.clone(), size));
        }
        fits.then_some(finished)
    }

    /// Whether some part is still open. One that is too large to tell is not.
    pub fn is_open(&self, ty: &Type) -> bool {
        matches!(self.avoid(ty, &|_| true, &mut Room(MAX_TYPE_PARTS)), Err(Misfit::Different))
    }

    /// Fails if an open part passes the test.
    fn avoid(&self, ty: &Type, test: &impl Fn(u32) -> bool, room: &mut Room) -> Result<(), Misfit> {
        room.take(1)?;
        match self.head(ty) {
            Type::Open(index) if test(*index) => Err(Misfit::Different),
            head => head.parts().try_for_each(|part| self.avoid(part, test, room)),
        }
    }

    pub fn unify(&mut self, a: &Type, b: &Type) -> Result<(), Misfit> {
        self.unify_within(a, b, &mut Room(MAX_TYPE_PARTS))
    }

    fn unify_within(&mut self, a: &Type, b: &Type, room: &mut Room) -> Result<(), Misfit> {
        let (a, b) = (self.head(a).clone(), self.head(b).clone());
        let is_alike = match (&a, &b) {
            (&Type::Open(a), &Type::Open(b)) => {
                // The younger points to the older, which keeps chains short.
                self.bindings[a.max(b) as usize] = (a != b).then_some(Type::Open(a.min(b)));
                return room.take(1);
            }
            (&Type::Open(index), ty) | (ty, &Type::Open(index)) if *ty != Type::Predicate => {
                self.avoid(ty, &|other| other == index, room)?;
                self.bindings[index as usize] = Some(ty.clone());
                return Ok(());
            }
            (Type::Set(_), Type::Set(_)) | (Type::Pair(_), Type::Pair(_)) => true,
            (Type::Record(a), Type::Record(b)) => a.iter().map(|it| &it.0).eq(b.iter().map(|it| &it.0)),
            _ => a == b,
        };
        if !is_alike {
            return Err(Misfit::Different);
        }
        room.take(1)?;
        a.parts().zip(b.parts()).try_for_each(|(a, b)| self.unify_within(a, b, room))
    }
}
