//! A window's meaning in primitives, from the definitions of its ops. The samples and the prover
//! both read this, and each works out only the nodes that it needs.

use egret_rules::{Arithmetic, Concrete, Domain, Library, Primitive, Scalar, Value, mask};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::Recipe;
use super::window::{Form, Part, Shape};

pub(super) type NodeId = u32;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Node {
    Constant(u128),
    /// The bits of the leaf that is this part.
    Bits(usize),
    /// Whether that leaf is poison.
    Poison(usize),
    /// With the width of its last operand. Operands that it lacks repeat the first.
    Apply(Primitive, u32, [NodeId; 3]),
}

pub(super) struct Formula<'a> {
    pub library: &'a Library,
    pub shape: &'a Shape,
    /// Each with its width.
    pub nodes: Vec<(Node, u32)>,
    numbers: FxHashMap<(Node, u32), NodeId>,
    /// What each part of the shape is.
    pub values: Vec<Value<NodeId>>,
    /// Whether the root matters: the promises and conditions hold, and it is not poison.
    pub matters: NodeId,
}

impl<'a> Formula<'a> {
    pub fn new(library: &'a Library, shape: &'a Shape) -> Self {
        use Primitive::{And, Not, Or, Ult};
        let room = 8 * shape.parts.len();
        let (nodes, values) = (Vec::with_capacity(room), Vec::with_capacity(shape.parts.len()));
        let numbers = FxHashMap::with_capacity_and_hasher(room, Default::default());
        let mut it = Self { library, shape, nodes, numbers, values, matters: 0 };
        (0..2).for_each(|bit| _ = it.node(Node::Constant(bit), 1));
        let mut broken = Vec::new();
        for (number, part) in shape.parts.iter().enumerate() {
            let (width, values) = (part.width.into(), std::mem::take(&mut it.values));
            let value = match part.form {
                Form::Leaf { defined, range } => {
                    let poison = if defined { it.constant(1, 0) } else { it.node(Node::Poison(number), 1) };
                    let bits = it.node(Node::Bits(number), width);
                    if let Some((low, high)) = range {
                        let [low, high] = [low, high].map(|bound| it.constant(width, bound.into()));
                        let beyond = [[bits, low], [high, bits]].map(|pair| it.apply(Ult, width, 1, &pair));
                        let outside = [it.logic(Or, &beyond), it.logic(Not, &[poison])];
                        broken.push(it.logic(And, &outside));
                    }
                    Value::integer(bits, poison)
                }
                _ => it.evaluate(part, &values),
            };
            it.values = values;
            it.values.push(value);
        }
        for &(part, truth) in &shape.conditions {
            let Value { bits, poison, .. } = it.values[part];
            broken.extend([poison, if truth { it.logic(Not, &[bits]) } else { bits }]);
        }
        let ignored =
            broken.into_iter().fold(it.values[shape.root].poison, |any, next| it.logic(Or, &[any, next]));
        it.matters = it.logic(Not, &[ignored]);
        it
    }

    /// The result of `recipe`.
    pub fn add(&mut self, recipe: &Recipe) -> Value<NodeId> {
        let mut values = self.values.clone();
        for part in &recipe.parts {
            let value = self.evaluate(part, &values);
            values.push(value);
        }
        values.swap_remove(recipe.result)
    }

    /// A constant, or an op on `values`. No op of a window or a recipe can be undefined.
    fn evaluate(&mut self, part: &Part, values: &[Value<NodeId>]) -> Value<NodeId> {
        let (op, flags) = match part.form {
            Form::Op(op, flags, _) => (self.library.op(op), flags),
            Form::Constant(bits) => {
                return Value::integer(self.constant(part.width.into(), bits.into()), self.constant(1, 0));
            }
            Form::Leaf { .. } => unreachable!("the shape's leaves are made first"),
        };
        let operands: SmallVec<[_; 3]> = part.operands().map(|operand| values[operand].clone()).collect();
        let scalars: SmallVec<[_; 3]> =
            operands.iter().map(|it| Scalar::Int(self.nodes[it.bits as usize].1 as u16)).collect();
        let types = op.instantiate(&scalars, Scalar::Int(part.width.into())).expect("a part is well typed");
        let flags: SmallVec<[_; 4]> =
            (0..op.flags().len()).map(|it| self.constant(1, (flags >> it & 1).into())).collect();
        op.evaluate(self, &types, &flags, &operands, None).value
    }

    fn node(&mut self, node: Node, width: u32) -> NodeId {
        *self.numbers.entry((node, width)).or_insert_with(|| {
            self.nodes.push((node, width));
            self.nodes.len() as NodeId - 1
        })
    }

    fn known(&self, node: NodeId) -> Option<u128> {
        if let Node::Constant(bits) = self.nodes[node as usize].0 { Some(bits) } else { None }
    }
}

impl Domain for Formula<'_> {
    type Bits = NodeId;

    fn constant(&mut self, width: u32, bits: u128) -> NodeId {
        // The truth values are the first two nodes.
        if width == 1 { bits as NodeId & 1 } else { self.node(Node::Constant(bits & mask(width)), width) }
    }

    fn truth(&self, node: &NodeId) -> Option<bool> {
        self.known(*node).map(|bit| bit == 1)
    }

    /// Folds what an absent flag switches off, so that nobody works it out.
    fn apply(&mut self, primitive: Primitive, width: u32, result_width: u32, operands: &[NodeId]) -> NodeId {
        if operands.iter().all(|&it| self.known(it).is_some()) {
            let known: SmallVec<[u128; 3]> = operands.iter().filter_map(|&it| self.known(it)).collect();
            return self.constant(result_width, Concrete.apply(primitive, width, result_width, &known));
        }
        if let (Primitive::And | Primitive::Or, 1, &[a, b]) = (primitive, width, operands) {
            if a == b {
                return a;
            }
            for (one, other) in [(a, b), (b, a)] {
                if let Some(bit) = self.known(one) {
                    return if (bit == 1) == (primitive == Primitive::And) { other } else { one };
                }
            }
        }
        let operands = [0, 1, 2].map(|position| *operands.get(position).unwrap_or(&operands[0]));
        self.node(Node::Apply(primitive, width, operands), result_width)
    }

    fn arithmetic(&mut self, _: Arithmetic, _: Scalar, _: Scalar, _: &[NodeId]) -> NodeId {
        unreachable!("a window has no float op")
    }
}
