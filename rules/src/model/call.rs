//! Calls, and what is known of their callees.

/// Which of the memory that the function can see a callee reads, or writes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Reach {
    /// None.
    Nothing,
    /// The objects that its arguments point into.
    Arguments,
    /// Any that is not private to the function.
    Anything,
}

/// What a function may do. The default is everything.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Effects {
    /// What it may read.
    pub reads: Reach,
    /// What it may write.
    pub writes: Reach,
    /// Whether its result may depend on a state that no load can see.
    pub reads_hidden: bool,
    /// Whether it may change that state, as by printing.
    pub writes_hidden: bool,
    /// Whether it may come back in the usual way.
    pub may_return: bool,
    /// Whether it may throw.
    pub may_unwind: bool,
    /// Whether it may do neither.
    pub may_hang: bool,
    /// Whether some arguments may make it undefined.
    pub may_trap: bool,
    /// Whether it may free an object.
    pub may_free: bool,
}

impl Effects {
    /// Those of a total function of its arguments.
    pub const NONE: Self = Self {
        reads: Reach::Nothing,
        writes: Reach::Nothing,
        reads_hidden: false,
        writes_hidden: false,
        may_return: true,
        may_unwind: false,
        may_hang: false,
        may_trap: false,
        may_free: false,
    };

    /// Whether a call leaves a mark, so that it can be neither dropped nor moved past another.
    pub fn is_observable(self) -> bool {
        self.writes != Reach::Nothing || self.writes_hidden
    }

    /// Whether these allow all that `other` does.
    pub fn include(self, other: Self) -> bool {
        let rest = |it: Self| {
            [
                it.reads_hidden,
                it.writes_hidden,
                it.may_return,
                it.may_unwind,
                it.may_hang,
                it.may_trap,
                it.may_free,
            ]
        };
        self.reads >= other.reads
            && self.writes >= other.writes
            && rest(self).into_iter().zip(rest(other)).all(|(ours, theirs)| ours || !theirs)
    }
}

impl Default for Effects {
    fn default() -> Self {
        Self {
            reads: Reach::Anything,
            writes: Reach::Anything,
            reads_hidden: true,
            writes_hidden: true,
            may_return: true,
            may_unwind: true,
            may_hang: true,
            may_trap: true,
            may_free: true,
        }
    }
}

/// A call. Its operands are the lanes of its arguments.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Call {
    /// What to call it in a message.
    pub name: String,
    /// Says what is called and how. Calls with one key have the same types and do the same.
    pub key: String,
    /// Whether its last operand is a pointer to the callee.
    pub is_indirect: bool,
    /// Whether the module defines the callee, so that a call may have been replaced by its body.
    pub has_body: bool,
    /// What it may do.
    pub effects: Effects,
    /// What else the call promises, as text. The target may not add to these.
    pub promises: Vec<String>,
    /// Whether poison in an argument makes every result poison, and has no other consequence.
    pub propagates_poison: bool,
}
