//! Answers that the threads of an engine share.
//!
//! An answer depends on nothing but its question, so it does not matter which thread asks first.

use std::hash::{Hash, Hasher};
use std::sync::{Mutex, PoisonError};

use rustc_hash::FxHashMap;

/// Each has its own lock.
const SHARDS: usize = 32;

/// A question in 128 bits. Whoever must be certain compares the question itself too.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Digest([u64; 2]);

impl Digest {
    pub fn of(question: impl Hash) -> Self {
        let mut digest = Self([0x243f_6a88_85a3_08d3, 0x1319_8a2e_0370_7344]);
        question.hash(&mut digest);
        digest
    }
}

impl Hasher for Digest {
    #[inline]
    fn write_u64(&mut self, word: u64) {
        let mix = |state: u64, factor: u64| {
            let product = u128::from(state ^ word) * u128::from(factor);
            product as u64 ^ (product >> 64) as u64
        };
        self.0 = [mix(self.0[0], 0x9e37_79b9_7f4a_7c15), mix(self.0[1], 0xc2b2_ae3d_27d4_eb4f)];
    }

    #[inline]
    fn write(&mut self, bytes: &[u8]) {
        for chunk in bytes.chunks(8) {
            self.write_u64(chunk.iter().rfold(0, |word, &byte| word << 8 | u64::from(byte)));
        }
    }

    #[inline]
    fn write_usize(&mut self, word: usize) {
        self.write_u64(word as u64);
    }

    #[inline]
    fn write_u128(&mut self, words: u128) {
        self.write_u64(words as u64);
        self.write_u64((words >> 64) as u64);
    }

    fn finish(&self) -> u64 {
        self.0[0]
    }
}

pub(crate) struct Memo<T>([Mutex<FxHashMap<Digest, T>>; SHARDS]);

impl<T> Default for Memo<T> {
    fn default() -> Self {
        Self(Default::default())
    }
}

impl<T: Clone> Memo<T> {
    pub fn get(&self, question: Digest, answer: impl FnOnce() -> T) -> T {
        let shard = || self.0[question.0[0] as usize % SHARDS].lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(known) = shard().get(&question) {
            return known.clone();
        }
        let found = answer();
        shard().insert(question, found.clone());
        found
    }
}
