//! A table that only grows. Full segments never move, so growing copies nothing.

const SEGMENT: usize = 1 << 15;

/// Many states are one or two words, and then a general copy costs several times as much.
#[inline(always)]
pub(super) fn append<T: Copy>(to: &mut Vec<T>, row: &[T]) {
    match *row {
        [only] => to.push(only),
        [first, second] => to.extend_from_slice(&[first, second]),
        _ => to.extend_from_slice(row),
    }
}

pub(super) struct Rows<T> {
    width: usize,
    segments: Vec<Vec<T>>,
    count: u32,
}

impl<T: Copy> Rows<T> {
    pub fn new(width: usize) -> Self {
        Self { width, segments: vec![Vec::new()], count: 0 }
    }

    #[inline(always)]
    pub fn len(&self) -> u32 {
        self.count
    }

    #[inline(always)]
    pub fn get(&self, id: u32) -> &[T] {
        &self.segments[id as usize / SEGMENT][id as usize % SEGMENT * self.width..][..self.width]
    }

    #[inline(always)]
    pub fn push(&mut self, row: &[T]) {
        let segment = self.count as usize / SEGMENT;
        if segment == self.segments.len() {
            self.segments.push(Vec::with_capacity(SEGMENT * self.width));
        }
        append(&mut self.segments[segment], row);
        self.count += 1;
    }
}
