//! The part of an example that changed, as two terms at the example's own types.

use egret_rules::{Flags, OpId, Primitive, Scalar};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Node {
    Variable(usize),
    Constant(u128),
    Poison,
    Op(OpId, Flags),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Tree {
    pub node: Node,
    pub ty: Scalar,
    pub operands: Vec<Tree>,
}

/// What a guard may ask the analyses about a variable.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Bound {
    MaybeOnes,
    KnownOnes,
    UnsignedMin,
    UnsignedMax,
    SignedMin,
    SignedMax,
}

impl Bound {
    pub fn name(self) -> &'static str {
        ["maybe-ones", "known-ones", "unsigned-min", "unsigned-max", "signed-min", "signed-max"]
            [self as usize]
    }

    /// Applied to a value and the bound, it gives the nearest value within the bound.
    pub fn clamp(self) -> Primitive {
        use Primitive::*;
        [And, Or, Umax, Umin, Smax, Smin][self as usize]
    }

    /// Applied to the bound so far and a value, it gives a bound that has the value too.
    pub fn widen(self) -> Primitive {
        use Primitive::*;
        [Or, And, Umin, Umax, Smin, Smax][self as usize]
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Known {
    pub variable: usize,
    pub bound: Bound,
    pub value: u128,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Change {
    pub left: Tree,
    pub right: Tree,
    pub known: Vec<Known>,
    /// The variables that are never poison.
    pub defined: Vec<usize>,
    /// Whether the right side's flags are all that is new. Otherwise they are only a hint.
    pub only_sets_flags: bool,
}

impl Tree {
    pub fn leaf(node: Node, ty: Scalar) -> Self {
        Self { node, ty, operands: Vec::new() }
    }

    pub fn is_op(&self) -> bool {
        matches!(self.node, Node::Op(..))
    }

    /// This term and all below it, each before its operands.
    pub fn preorder(&self) -> Vec<&Tree> {
        std::iter::once(self).chain(self.operands.iter().flat_map(Tree::preorder)).collect()
    }

    pub fn variables(&self) -> impl Iterator<Item = usize> {
        self.preorder().into_iter().filter_map(|tree| match tree.node {
            Node::Variable(number) => Some(number),
            _ => None,
        })
    }

    pub fn replace(&self, old: &Tree, new: &Tree) -> Tree {
        if self == old {
            return new.clone();
        }
        Tree { operands: self.operands.iter().map(|operand| operand.replace(old, new)).collect(), ..*self }
    }
}

impl Change {
    /// A change that only shows what values `tree` takes.
    pub fn about(&self, tree: &Tree) -> Self {
        Self { left: tree.clone(), right: tree.clone(), ..self.clone() }.tidy()
    }

    pub fn replace(&self, old: &Tree, new: &Tree) -> Self {
        Self { left: self.left.replace(old, new), right: self.right.replace(old, new), ..self.clone() }.tidy()
    }

    /// Forgets what is known of variables that are gone.
    pub fn tidy(mut self) -> Self {
        let variables: Vec<usize> = self.left.variables().collect();
        self.known.retain(|known| variables.contains(&known.variable));
        self.defined.retain(|variable| variables.contains(variable));
        self
    }

    /// Whether a rule can have these sides.
    pub fn is_rule(&self) -> bool {
        let bound: Vec<usize> = self.left.variables().collect();
        self.left.is_op() && self.left != self.right && self.right.variables().all(|it| bound.contains(&it))
    }

    pub fn has_only_integers(&self) -> bool {
        let all = [self.left.preorder(), self.right.preorder()].concat();
        all.iter().all(|tree| matches!(tree.ty, Scalar::Int(_)))
    }

    pub fn fresh_variable(&self) -> usize {
        self.left.variables().max().map_or(0, |last| last + 1)
    }
}
