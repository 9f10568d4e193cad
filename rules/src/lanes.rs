//! Instructions that move lanes and fields about, and so do not go lane by lane.

/// What such an instruction does.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum LaneOp {
    /// A vector and an index.
    Extract,
}

/// What the lane ops of one function refer to by number.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct LaneTables {}
