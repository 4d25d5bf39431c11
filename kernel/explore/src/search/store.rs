//! An exact set of word vectors of one length, numbered in the order of insertion.

use super::rows::Rows;

/// Open addressing. An entry holds a key's number, and some of its hash in the bits that the number leaves free.
///
/// Unlike a general map, it needs four bytes an entry, can be interrupted while it grows, and lets a batch of look-ups
/// overlap their cache misses.
pub(super) struct Store {
    keys: Rows<u64>,
    table: Vec<u32>,
}

const EMPTY: u32 = 0;
/// Growing can be interrupted after this many entries.
const PAUSE_EVERY: usize = 1 << 16;

/// Keys that differ only in these bits of their first word land side by side. A counter there then walks through the
/// table, which matters where states come one by one and no cache misses can overlap.
const NEIGHBOURS: u64 = 0b1_1111_1110;
/// Steps over a block of neighbours.
const STRIDE: u32 = 257;

#[inline]
pub(super) fn hash(key: &[u64]) -> u32 {
    let mix = |hash: u64, word: &u64| {
        let product = u128::from(hash ^ word) * 0x9e37_79b9_7f4a_7c15;
        product as u64 ^ (product >> 64) as u64
    };
    let near = key.first().map_or(0, |first| first & NEIGHBOURS);
    let mixed = key.iter().fold(0x243f_6a88_85a3_08d3 ^ near, mix).wrapping_mul(0xd6e8_feb8_6659_fd93);
    // They also go into the high bits, which tell neighbours apart without a look at their keys.
    ((mixed >> 32) + (near >> 1) + (near << 23)) as u32
}

/// Slices this short compare faster in a loop than through `memcmp`.
#[inline(always)]
pub(super) fn same(a: &[u64], b: &[u64]) -> bool {
    a.iter().zip(b).all(|(a, b)| a == b)
}

impl Store {
    /// The numbers, and the positions in the table, must fit 32 bits.
    pub const CAPACITY: usize = 1 << 30;

    pub fn new(width: usize) -> Self {
        Self { keys: Rows::new(width), table: vec![EMPTY; 16] }
    }

    #[inline]
    pub fn len(&self) -> usize {
        self.keys.len() as usize
    }

    #[inline]
    pub fn get(&self, id: u32) -> &[u64] {
        self.keys.get(id)
    }

    /// The low bits of a hash are its position; those of an entry are one more than its number.
    #[inline]
    fn low_bits(&self) -> u32 {
        (self.table.len() - 1) as u32
    }

    /// The number in an entry, unless the entry is empty or has another hash.
    #[inline]
    fn candidate(&self, entry: u32, hash: u32) -> Option<u32> {
        (entry & self.low_bits()).checked_sub(1).filter(|_| entry ^ hash <= self.low_bits())
    }

    /// Reads what a look-up of each hash will need, so that the cache misses happen side by side.
    pub fn warm(&self, hashes: &[u32]) {
        let entries = || hashes.iter().map(|&hash| self.table[(hash & self.low_bits()) as usize]);
        std::hint::black_box(entries().fold(0, |sum, entry| sum ^ entry));
        let first_word = |(entry, &hash)| self.get(self.candidate(entry, hash).unwrap_or(0))[0];
        std::hint::black_box(entries().zip(hashes).map(first_word).fold(0, |sum, word| sum ^ word));
    }

    /// The key's number, or else the free position for it.
    #[inline(always)]
    pub fn find(&self, key: &[u64], hash: u32) -> Result<u32, usize> {
        let mut at = hash;
        loop {
            at &= self.low_bits();
            match self.table[at as usize] {
                EMPTY => return Err(at as usize),
                entry
                    if let Some(id) = self.candidate(entry, hash)
                        && same(self.get(id), key) =>
                {
                    return Ok(id);
                }
                _ => at += STRIDE,
            }
        }
    }

    /// Adds a key at the position that `find` has just given for it. Room must have been reserved before that.
    #[inline(always)]
    pub fn insert(&mut self, at: usize, key: &[u64], hash: u32) -> u32 {
        self.keys.push(key);
        self.table[at] = hash & !self.low_bits() | self.keys.len();
        self.keys.len() - 1
    }

    /// Makes room for `more` keys. If `pause` fails, the store stays as it was.
    #[inline(always)]
    pub fn reserve<E>(&mut self, more: usize, pause: impl Fn() -> Result<(), E>) -> Result<(), E> {
        let needed = (self.len() + more) * 2;
        if needed > self.table.len() { self.grow(needed, pause) } else { Ok(()) }
    }

    #[cold]
    fn grow<E>(&mut self, needed: usize, pause: impl Fn() -> Result<(), E>) -> Result<(), E> {
        // While the table is small, rebuilding it costs more than leaving it sparse.
        let size = needed.next_power_of_two().max(self.table.len() * if self.table.len() < 1 << 20 { 4 } else { 2 });
        let (mut table, low_bits) = (Vec::with_capacity(size), (size - 1) as u32);
        while table.len() < size {
            pause()?;
            table.resize(size.min(table.len() + PAUSE_EVERY), EMPTY);
        }
        for id in 0..self.keys.len() {
            if (id as usize).is_multiple_of(PAUSE_EVERY) {
                pause()?;
            }
            let hash = hash(self.get(id));
            let mut at = hash & low_bits;
            while table[at as usize] != EMPTY {
                at = (at + STRIDE) & low_bits;
            }
            table[at as usize] = hash & !low_bits | (id + 1);
        }
        self.table = table;
        Ok(())
    }
}
