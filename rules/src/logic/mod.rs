//! The primitives as circuits over any kind of gate, and decision diagrams as one such kind.
//!
//! The verifier and the search for smaller terms share this. It is no part of the promised interface.

mod diagram;
mod words;

pub use diagram::Diagram;
pub use words::Words;

/// A gate's output. The lowest bit says that it is negated.
pub type Wire = u32;
/// False.
pub const LOW: Wire = 0;
/// True.
pub const HIGH: Wire = 1;

/// What circuits are made of.
pub trait Gates {
    /// If, then, else.
    fn choose(&mut self, condition: Wire, then: Wire, otherwise: Wire) -> Wire;
    /// Whether it has met its limit. All that it has answered since means nothing.
    fn is_exhausted(&self) -> bool;

    /// Both.
    fn and(&mut self, a: Wire, b: Wire) -> Wire {
        self.choose(a, b, LOW)
    }

    /// Either.
    fn or(&mut self, a: Wire, b: Wire) -> Wire {
        self.and(a ^ 1, b ^ 1) ^ 1
    }

    /// Just one.
    fn xor(&mut self, a: Wire, b: Wire) -> Wire {
        self.choose(a, b ^ 1, b)
    }
}
