//! Packs a state vector into a few words.

use skep_eval::{Frame, Layout, StatedRange};
use skep_value::{Fault, FaultKind, Result, Set, Value};

use super::interned::Interned;

/// The bit of the first word that is set once the variables have values.
pub(super) const INITIALISED: u64 = 1;

/// Integers of a smaller magnitude are stored in the state itself.
const SMALL: i64 = 1 << 29;

#[derive(Clone, Copy)]
enum Coding {
    /// A word's distance from this least one.
    Offset(i64),
    Bits,
    /// A small integer, or the number of an interned value. The lowest bit says which.
    General,
}

#[derive(Clone, Copy)]
struct Field {
    word: usize,
    shift: u32,
    /// In place.
    mask: u64,
    coding: Coding,
}

/// Some bits of a packed state: each word that has any, with its mask.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub(super) struct Bits(pub Vec<(usize, u64)>);

impl Bits {
    #[inline]
    pub fn differ(&self, a: &[u64], b: &[u64]) -> bool {
        self.0.iter().any(|&(word, mask)| (a[word] ^ b[word]) & mask != 0)
    }
}

/// Interrupts the search, so that it can move its states to a wider packing.
pub(super) fn overflow() -> Fault {
    Fault::new(FaultKind::Interrupted, "a value lies outside its stated range")
}

pub(super) struct Packing {
    fields: Vec<Field>,
    /// For each word, the slot that each bit belongs to.
    owners: Vec<[u32; 64]>,
    interned: Interned,
}

impl Packing {
    /// A value outside a `trusted` range gives an [`overflow`].
    pub fn new(layout: &Layout, trusted: impl Iterator<Item = StatedRange>) -> Self {
        let (model, mut ranges) = (layout.model(), vec![(i64::MIN, i64::MAX); layout.slots().len()]);
        for stated in trusted {
            let (low, high) = &mut ranges[stated.slot];
            (*low, *high) = (stated.low.max(*low), stated.high.min(*high));
        }
        let is_narrow = |&(low, high): &(i64, i64)| low <= high && high.abs_diff(low) < SMALL as u64;
        let (mut fields, mut owners, mut used) = (Vec::new(), vec![[0; 64]], vec![1]);
        for (slot, variable) in (0..).zip(layout.slots()) {
            let enumeration = model.enumeration_size(&variable.ty).map(|size| (0, size as i64 - 1));
            let range = enumeration.or(Some(ranges[slot as usize]).filter(is_narrow));
            let (coding, width) = match (range, model.mask_width(&variable.ty)) {
                (Some((low, high)), _) => (Coding::Offset(low), (high - low).max(1).ilog2() + 1),
                (_, Some(width)) => (Coding::Bits, width as u32),
                _ => (Coding::General, 31),
            };
            let word = (used.len().saturating_sub(4)..used.len())
                .find(|&word| used[word] + width <= 64)
                .unwrap_or_else(|| {
                    used.push(0);
                    owners.push([0; 64]);
                    used.len() - 1
                });
            owners[word][used[word] as usize..][..width as usize].fill(slot);
            fields.push(Field { word, shift: used[word], mask: u64::MAX >> (64 - width) << used[word], coding });
            used[word] += width;
        }
        Self { fields, owners, interned: Interned::new() }
    }

    pub fn width(&self) -> usize {
        self.owners.len()
    }

    pub fn bits(&self, slots: impl IntoIterator<Item = usize>) -> Bits {
        let mut masks = std::collections::BTreeMap::new();
        slots.into_iter().for_each(|slot| *masks.entry(self.fields[slot].word).or_default() |= self.fields[slot].mask);
        Bits(masks.into_iter().collect())
    }

    /// A word, a mask and a number: the variable lies in the range if those bits are no more than that number.
    pub fn test_of(&self, range: StatedRange) -> Option<(usize, u64, u64)> {
        let field = self.fields[range.slot];
        let Coding::Offset(low) = field.coding else { return None };
        let most = range.high.abs_diff(low).min(field.mask >> field.shift) << field.shift;
        (range.low..=range.high).contains(&low).then_some((field.word, field.mask, most))
    }

    /// Writes one slot's value into a packed state.
    #[inline(always)]
    pub fn put(&self, slot: usize, value: &Value, state: &mut [u64]) -> Result<()> {
        let field = self.fields[slot];
        let code = match (field.coding, value) {
            (Coding::Offset(low), &Value::Int(word))
                if word >= low && word.abs_diff(low) <= field.mask >> field.shift =>
            {
                word.abs_diff(low)
            }
            (Coding::Offset(_), _) => return Err(overflow()),
            (Coding::Bits, Value::Set(set)) => set.expanded()?.as_bits().unwrap_or(0),
            (_, &Value::Int(word)) if (-SMALL..SMALL).contains(&word) => u64::from((word as u32) << 2 >> 1),
            _ => u64::from(self.interned.number(value)?) << 1 | 1,
        };
        state[field.word] = state[field.word] & !field.mask | code << field.shift;
        Ok(())
    }

    #[inline(always)]
    pub fn get(&self, slot: usize, state: &[u64]) -> Value {
        let field = self.fields[slot];
        let code = (state[field.word] & field.mask) >> field.shift;
        match field.coding {
            Coding::Offset(low) => Value::Int(low + code as i64),
            Coding::Bits => Set::from_bits(code).into(),
            Coding::General if code & 1 == 0 => Value::Int(((code << 1) as i32 >> 2).into()),
            Coding::General => self.interned.get(code as usize >> 1).clone(),
        }
    }
}

/// A frame that unpacks only what is about to be read, and only where that differs from what it holds.
pub(super) struct Unpacked {
    pub frame: Frame,
    /// The packed form of the frame's state slots.
    held: Vec<u64>,
}

impl Unpacked {
    pub fn new(packing: &Packing) -> Self {
        let held = vec![0; packing.width()];
        Self { frame: Frame::new((0..packing.fields.len()).map(|slot| packing.get(slot, &held)).collect()), held }
    }

    #[inline(always)]
    pub fn load(&mut self, packing: &Packing, state: &[u64], wanted: &Bits) -> &mut Frame {
        for &(word, mask) in &wanted.0 {
            let mut stale = (self.held[word] ^ state[word]) & mask;
            self.held[word] ^= stale;
            while stale != 0 {
                let slot = packing.owners[word][stale.trailing_zeros() as usize] as usize;
                stale &= !packing.fields[slot].mask;
                match packing.get(slot, state) {
                    Value::Int(word) => self.frame.set_word(slot, word),
                    value => self.frame.slots[slot] = value,
                }
            }
        }
        &mut self.frame
    }
}
