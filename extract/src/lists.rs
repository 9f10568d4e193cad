//! Many short lists of numbers in two flat arrays.

use std::ops::{Index, Range};

#[derive(Clone, Debug, Default)]
pub(crate) struct Lists {
    ends: Vec<usize>,
    items: Vec<u32>,
}

impl Lists {
    pub fn with_capacity(lists: usize, items: usize) -> Self {
        Self { ends: Vec::with_capacity(lists), items: Vec::with_capacity(items) }
    }

    /// Makes `count` lists from pairs of a list and an item. Each list keeps the order of `pairs`.
    pub fn grouped(count: usize, pairs: impl Iterator<Item = (u32, u32)> + Clone) -> Self {
        let mut ends = vec![0; count];
        pairs.clone().for_each(|(list, _)| ends[list as usize] += 1);
        let mut total = 0;
        for end in &mut ends {
            total += std::mem::replace(end, total);
        }
        let mut items = vec![0; total];
        pairs.for_each(|(list, item)| {
            items[ends[list as usize]] = item;
            ends[list as usize] += 1;
        });
        Self { ends, items }
    }

    pub fn push(&mut self, list: impl IntoIterator<Item = u32>) {
        self.items.extend(list);
        self.ends.push(self.items.len());
    }

    pub fn len(&self) -> usize {
        self.ends.len()
    }

    pub fn item_count(&self) -> usize {
        self.items.len()
    }

    /// The items of several lists in a row.
    #[inline]
    pub fn joined(&self, lists: Range<u32>) -> &[u32] {
        let start = |list: u32| list.checked_sub(1).map_or(0, |previous| self.ends[previous as usize]);
        &self.items[start(lists.start)..start(lists.end)]
    }

    pub fn iter(&self) -> impl Iterator<Item = &[u32]> + Clone {
        (0..self.len() as u32).map(|list| &self[list])
    }

    /// For each of `count` items, the lists that hold it.
    pub fn inverse(&self, count: usize) -> Self {
        let pairs =
            self.iter().zip(0..).flat_map(|(items, list)| items.iter().map(move |&item| (item, list)));
        Self::grouped(count, pairs)
    }
}

impl Index<u32> for Lists {
    type Output = [u32];

    #[inline]
    fn index(&self, list: u32) -> &[u32] {
        self.joined(list..list + 1)
    }
}
