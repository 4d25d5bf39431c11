//! An exact set of word vectors of one length, numbered in the order of insertion.

/// Open addressing, where an entry holds half a hash and a number. Unlike a general map it can grow without touching
/// the keys, and lets a batch of look-ups overlap their cache misses.
pub(super) struct Store {
    width: usize,
    words: Vec<u64>,
    count: u32,
    table: Vec<u64>,
}

const EMPTY: u64 = u64::MAX;

#[inline]
pub(super) fn hash(key: &[u64]) -> u32 {
    let mix = |hash: u64, word: &u64| {
        let product = u128::from(hash ^ word) * 0x9e37_79b9_7f4a_7c15;
        product as u64 ^ (product >> 64) as u64
    };
    (key.iter().fold(0x243f_6a88_85a3_08d3, mix).wrapping_mul(0xd6e8_feb8_6659_fd93) >> 32) as u32
}

/// Slices this short compare faster in a loop than through `memcmp`.
#[inline]
pub(super) fn same(a: &[u64], b: &[u64]) -> bool {
    a.iter().zip(b).all(|(a, b)| a == b)
}

impl Store {
    /// The numbers, and the positions in the table, must fit 32 bits.
    pub const CAPACITY: usize = 1 << 31;

    pub fn new(width: usize) -> Self {
        Self { width, words: Vec::new(), count: 0, table: vec![EMPTY; 16] }
    }

    #[inline]
    pub fn len(&self) -> usize {
        self.count as usize
    }

    #[inline]
    pub fn get(&self, id: u32) -> &[u64] {
        &self.words[id as usize * self.width..][..self.width]
    }

    #[inline]
    fn home(&self, hash: u32) -> usize {
        ((u64::from(hash) * self.table.len() as u64) >> 32) as usize
    }

    /// Reads what a look-up of each hash will need, so that the cache misses happen side by side.
    pub fn warm(&self, hashes: &[u32]) {
        let entries = || hashes.iter().map(|&hash| self.table[self.home(hash)]);
        std::hint::black_box(entries().fold(0, |sum, entry| sum ^ entry));
        let first_word = |(entry, &hash): (u64, &u32)| {
            let id = if (entry >> 32) as u32 == hash { entry as u32 as usize } else { 0 };
            self.words.get(id * self.width).copied().unwrap_or(0)
        };
        std::hint::black_box(entries().zip(hashes).map(first_word).fold(0, |sum, word| sum ^ word));
    }

    /// The key's number, or else the free position for it.
    #[inline]
    pub fn find(&self, key: &[u64], hash: u32) -> Result<u32, usize> {
        let mut at = self.home(hash);
        loop {
            match self.table[at] {
                EMPTY => return Err(at),
                entry if (entry >> 32) as u32 == hash && same(self.get(entry as u32), key) => return Ok(entry as u32),
                _ => at = (at + 1) & (self.table.len() - 1),
            }
        }
    }

    /// Adds a key at the position that `find` has just given for it.
    #[inline]
    pub fn insert(&mut self, at: usize, key: &[u64], hash: u32) {
        self.table[at] = u64::from(hash) << 32 | u64::from(self.count);
        self.words.extend(key.iter().copied());
        self.count += 1;
        if self.len() * 8 > self.table.len() * 5 {
            self.grow();
        }
    }

    #[cold]
    fn grow(&mut self) {
        let larger = vec![EMPTY; self.table.len() * 2];
        for entry in std::mem::replace(&mut self.table, larger).into_iter().filter(|&entry| entry != EMPTY) {
            let mut at = self.home((entry >> 32) as u32);
            while self.table[at] != EMPTY {
                at = (at + 1) & (self.table.len() - 1);
            }
            self.table[at] = entry;
        }
    }
}
