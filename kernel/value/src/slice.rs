//! The memory behind records and listed sets.

use std::cmp::Ordering;
use std::hash::Hasher;

use triomphe::ThinArc;

use crate::control::{charge, spend};
use crate::{Bulky, Control, Result, Value};

const LONG: usize = 1 << 12;

/// A shared slice with a header, behind a pointer of one word.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Slice<T: Part, H: Part = ()>(ThinArc<H, T>);

/// What another thread can drop.
pub trait Part: Send + Sync + 'static {}

impl<T: Send + Sync + 'static> Part for T {}

/// Work that was told to stop does not wait for its long slices to be freed.
impl<T: Part, H: Part> Drop for Slice<T, H> {
    #[inline]
    fn drop(&mut self) {
        if self.len() > LONG {
            self.leave_if_stopped();
        }
    }
}

impl<T: Part, H: Part> Slice<T, H> {
    #[inline]
    pub(crate) fn new(header: H, items: impl ExactSizeIterator<Item = T>) -> Self {
        if items.len() > 64 {
            charge(items.len() / 4);
        }
        Self(ThinArc::from_header_and_iter(header, items))
    }

    #[inline]
    pub(crate) fn address(&self) -> usize {
        self.0.heap_ptr().addr()
    }

    #[inline]
    pub(crate) fn header(&self) -> &H {
        &self.0.header.header
    }

    #[cold]
    fn leave_if_stopped(&self) {
        if ThinArc::strong_count(&self.0) == 1 && Control::has_stopped() {
            drop(Bulky::from(self.0.clone()));
        }
    }

    pub(crate) fn own_bytes(&self, behind: impl Fn(&T) -> usize) -> usize {
        let is_unique = ThinArc::strong_count(&self.0) == 1;
        if is_unique { size_of_val(&**self) + self.iter().map(behind).sum::<usize>() } else { 0 }
    }
}

impl<H: Part> Slice<Value, H> {
    pub(crate) fn digest(&self, hasher: &mut impl Hasher) -> Result<()> {
        hasher.write_usize(self.len());
        self.chunks(1024).try_for_each(|chunk| {
            spend(chunk.len().div_ceil(4))?;
            chunk.iter().try_for_each(|value| value.digest(hasher))
        })
    }
}

impl<T: Part, H: Part> std::ops::Deref for Slice<T, H> {
    type Target = [T];

    #[inline]
    fn deref(&self) -> &[T] {
        &self.0.slice
    }
}

impl<T: Ord + Part, H: Ord + Part> Ord for Slice<T, H> {
    fn cmp(&self, other: &Self) -> Ordering {
        if self.0.as_ptr() == other.0.as_ptr() {
            return Ordering::Equal;
        }
        (self.header(), &**self).cmp(&(other.header(), &**other))
    }
}

impl<T: Ord + Part, H: Ord + Part> PartialOrd for Slice<T, H> {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}
