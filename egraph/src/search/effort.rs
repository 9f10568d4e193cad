//! How much work a window gets.

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) enum Effort {
    #[default]
    Thorough,
    /// For the functions of real programs, where one window in thirty has anything to gain, and most of those one op.
    Quick,
}

pub(super) struct Budgets {
    /// In a window.
    pub ops: usize,
    pub leaves: usize,
    /// How many instructions are counted as dying with the root.
    pub dying: usize,
    /// A term that is put together anew has fewer instructions than this.
    pub term_size: u32,
    pub proposals: usize,
    /// The work that the diagram may do.
    pub steps: u64,
}

impl Effort {
    pub(super) fn budgets(self) -> &'static Budgets {
        match self {
            Self::Thorough => {
                &Budgets { ops: 28, leaves: 6, dying: 28, term_size: u32::MAX, proposals: 16, steps: 24_000 }
            }
            Self::Quick => &Budgets { ops: 10, leaves: 3, dying: 3, term_size: 2, proposals: 8, steps: 6000 },
        }
    }
}
