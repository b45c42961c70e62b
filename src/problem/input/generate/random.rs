//! Random numbers that are the same everywhere, and in every release.
//!
//! They are BLAKE3's output stream. No library's distributions are used, as those may change.

use crate::problem::input::bounds::ValueRange;

pub struct Random {
    stream: blake3::OutputReader,
    block: [u8; 1024],
    used: usize,
}

impl Random {
    /// Starts the stream for one attempt at a seed. Each attempt gets different numbers.
    pub fn new(seed: u64, attempt: u64) -> Self {
        let mut hasher = blake3::Hasher::new();
        hasher
            .update(&seed.to_le_bytes())
            .update(&attempt.to_le_bytes());
        Self {
            stream: hasher.finalize_xof(),
            block: [0; 1024],
            used: 1024,
        }
    }

    fn bits(&mut self) -> u64 {
        if self.used == self.block.len() {
            self.stream.fill(&mut self.block);
            self.used = 0;
        }
        self.used += 8;
        u64::from_le_bytes(std::array::from_fn(|at| self.block[self.used - 8 + at]))
    }

    /// A uniform number below `width`, which is from 1 to 2^64.
    fn offset(&mut self, width: u128) -> u64 {
        let mask = (width.next_power_of_two() - 1) as u64;
        loop {
            let drawn = self.bits() & mask;
            if u128::from(drawn) < width {
                return drawn;
            }
        }
    }

    pub fn below(&mut self, count: usize) -> usize {
        self.offset(count as u128) as usize
    }

    pub(in crate::problem::input) fn within(&mut self, span: ValueRange) -> i64 {
        span.low.wrapping_add_unsigned(self.offset(span.width()))
    }

    pub fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len())]
    }

    pub fn shuffle<T>(&mut self, items: &mut [T]) {
        for last in (1..items.len()).rev() {
            items.swap(last, self.below(last + 1));
        }
    }
}
