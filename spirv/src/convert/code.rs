//! Builds the ops of a `spirv.func`. All methods take `&self`, so that calls nest as expressions do.

use std::cell::{Cell, RefCell};

use egret_ir::{Attribute, BlockId, Module, OpId, OpParts, RegionId, Type, ValueId};
use rustc_hash::FxHashMap;
use spirv::{GlslStd450Op as Gl, Op as Core, StorageClass};

use crate::dialect::keyword;
use crate::dialect::types::pointer;

pub const BOOL: Type = Type::integer(1);
pub const I32: Type = Type::integer(32);

pub struct Code<'m> {
    module: RefCell<&'m mut Module>,
    body: RegionId,
    block: Cell<BlockId>,
    has_loops: Cell<bool>,
    /// The ops that open the function: its variables, then its constants and addresses.
    opening: [RefCell<Vec<OpId>>; 2],
    /// Those of the second kind, by their one property.
    shared: RefCell<FxHashMap<Attribute, ValueId>>,
}

impl<'m> Code<'m> {
    pub fn new(module: &'m mut Module) -> Self {
        let body = module.create_region();
        let block = Cell::new(module.append_block(body, &[]));
        Self {
            module: RefCell::new(module),
            body,
            block,
            has_loops: Cell::new(false),
            opening: Default::default(),
            shared: RefCell::default(),
        }
    }

    pub fn finish(self, name: &str) -> OpId {
        self.op("spirv.Return", OpParts::default());
        let (module, block) = (self.module.into_inner(), self.block.get());
        let [variables, constants] = self.opening.map(RefCell::into_inner);
        let others = module.take_ops(block);
        module.set_ops(block, [variables, constants, others].concat());
        let parts = OpParts::default()
            .with("sym_name", Attribute::string(name))
            .with("function_type", Type::function(Vec::new(), Vec::new()))
            .with("function_control", keyword("function_control", "None"));
        module.create_op("spirv.func", parts.with_region(self.body))
    }

    pub fn op(&self, name: &str, parts: OpParts) -> OpId {
        let mut module = self.module.borrow_mut();
        let op = module.create_op(name, parts);
        module.append_op(self.block.get(), op);
        op
    }

    pub fn value(&self, name: &str, parts: OpParts) -> ValueId {
        let op = self.op(name, parts);
        self.module.borrow().op(op).results()[0]
    }

    fn at_start(&self, list: usize, name: &str, parts: OpParts) -> ValueId {
        let mut module = self.module.borrow_mut();
        let op = module.create_op(name, parts);
        self.opening[list].borrow_mut().push(op);
        module.op(op).results()[0]
    }

    fn shared(&self, name: &str, property: &str, value: Attribute, ty: Type) -> ValueId {
        let make = || self.at_start(1, name, OpParts::new([], [ty]).with(property, value.clone()));
        *self.shared.borrow_mut().entry(value.clone()).or_insert_with(make)
    }

    pub fn has_loops(&self) -> bool {
        self.has_loops.get()
    }

    pub fn type_of(&self, value: ValueId) -> Type {
        self.module.borrow().type_of(value).clone()
    }

    pub fn width(&self, scalar: ValueId) -> u32 {
        self.type_of(scalar).width().expect("a scalar has a width")
    }

    /// Forbids the driver to fuse or regroup the op that gave `value`.
    pub fn keep_exact(&self, value: ValueId) -> ValueId {
        let mut module = self.module.borrow_mut();
        let op = module.defining_op(value).expect("there are no block arguments").id();
        module.set_attribute(op, "no_contraction", Some(Attribute::unit()));
        value
    }

    pub fn constant(&self, ty: &Type, bits: u64) -> ValueId {
        let value = Attribute::from_bits(ty, bits.into()).expect("a scalar has constants");
        self.shared("spirv.Constant", "value", value, ty.clone())
    }

    /// A constant of the type of `model`.
    pub fn like(&self, model: ValueId, bits: i64) -> ValueId {
        self.constant(&self.type_of(model), bits as u64)
    }

    pub fn address_of(&self, variable: &str, ty: Type) -> ValueId {
        self.shared("spirv.mlir.addressof", "variable", Attribute::symbol(variable), ty)
    }

    pub fn specialised(&self, constant: &str) -> ValueId {
        self.shared("spirv.mlir.referenceof", "spec_const", Attribute::symbol(constant), I32)
    }

    pub fn typed(&self, code: Core, operands: &[ValueId], ty: Type) -> ValueId {
        self.value(&format!("spirv.{code:?}"), OpParts::new(operands.iter().copied(), [ty]))
    }

    /// An op whose result has the type of its first operand.
    pub fn alike(&self, code: Core, operands: &[ValueId]) -> ValueId {
        self.typed(code, operands, self.type_of(operands[0]))
    }

    /// Likewise, from the set `GLSL.std.450`.
    pub fn call(&self, code: Gl, operands: &[ValueId]) -> ValueId {
        self.value(
            &format!("spirv.GL.{code:?}"),
            OpParts::new(operands.iter().copied(), [self.type_of(operands[0])]),
        )
    }

    /// An op whose result is a boolean.
    pub fn test(&self, code: Core, operands: &[ValueId]) -> ValueId {
        self.typed(code, operands, BOOL)
    }

    /// The cast `code`, unless `value` has the type already.
    pub fn cast(&self, code: Core, value: ValueId, ty: Type) -> ValueId {
        if self.type_of(value) == ty { value } else { self.typed(code, &[value], ty) }
    }

    pub fn select(&self, condition: ValueId, a: ValueId, b: ValueId) -> ValueId {
        self.typed(Core::Select, &[condition, a, b], self.type_of(a))
    }

    pub fn extract(&self, whole: ValueId, position: usize, ty: Type) -> ValueId {
        let indices = Attribute::array(vec![Attribute::i32(position as i32)]);
        self.value("spirv.CompositeExtract", OpParts::new([whole], [ty]).with("indices", indices))
    }

    pub fn variable(&self, ty: Type) -> ValueId {
        let parts = OpParts::new([], [pointer(ty, StorageClass::Function)]);
        self.at_start(0, "spirv.Variable", parts.with("storage_class", keyword("storage_class", "Function")))
    }

    pub fn chain(&self, base: ValueId, indices: &[ValueId], part: Type, class: StorageClass) -> ValueId {
        self.typed(Core::AccessChain, &[&[base], indices].concat(), pointer(part, class))
    }

    pub fn load(&self, address: ValueId, ty: Type) -> ValueId {
        self.typed(Core::Load, &[address], ty)
    }

    pub fn store(&self, address: ValueId, value: ValueId) {
        self.op("spirv.Store", OpParts::new([address, value], []));
    }

    /// Appends a `selection` or a `loop` of `N` blocks, and goes on in the first. `fill` ends all but the last.
    fn construct<const N: usize, E>(
        &self,
        kind: &str,
        fill: impl FnOnce([BlockId; N]) -> Result<(), E>,
    ) -> Result<(), E> {
        let region = self.module.borrow_mut().create_region();
        let blocks: [BlockId; N] =
            std::array::from_fn(|_| self.module.borrow_mut().append_block(region, &[]));
        let outer = self.block.replace(blocks[0]);
        fill(blocks)?;
        self.block.set(blocks[N - 1]);
        self.op("spirv.mlir.merge", OpParts::default());
        self.block.set(outer);
        let control = format!("{kind}_control");
        let parts = OpParts::default().with(&control, keyword(&control, "None")).with_region(region);
        self.op(&format!("spirv.mlir.{kind}"), parts);
        Ok(())
    }

    /// Ends the block with a branch to `target`, and goes on in `next`.
    fn branch(&self, target: BlockId, next: BlockId) {
        self.op("spirv.Branch", OpParts::default().with_successor(target));
        self.block.set(next);
    }

    /// Ends the block, and goes on in `then`.
    fn branch_if(&self, condition: ValueId, then: BlockId, otherwise: BlockId) {
        let parts = OpParts::grouped(&[&[condition], &[], &[]], []);
        self.op("spirv.BranchConditional", parts.with_successor(then).with_successor(otherwise));
        self.block.set(then);
    }

    /// `arm` builds what is done if `condition` is true, then what is done if it is false.
    pub fn selection<E>(
        &self,
        condition: ValueId,
        mut arm: impl FnMut(bool) -> Result<(), E>,
    ) -> Result<(), E> {
        self.construct("selection", |[_, then, otherwise, merge]| {
            self.branch_if(condition, then, otherwise);
            arm(true)?;
            self.branch(merge, otherwise);
            arm(false)?;
            self.branch(merge, merge);
            Ok(())
        })
    }

    pub fn only_if<E>(&self, condition: ValueId, then: impl FnOnce() -> Result<(), E>) -> Result<(), E> {
        self.construct("selection", |[_, inside, merge]| {
            self.branch_if(condition, inside, merge);
            then().map(|()| self.branch(merge, merge))
        })
    }

    /// A loop. `body` builds an iteration, in which it calls its argument once, with the condition for going on.
    pub fn repeat<E>(&self, body: impl FnOnce(&dyn Fn(ValueId)) -> Result<(), E>) -> Result<(), E> {
        self.has_loops.set(true);
        self.construct("loop", |[_, header, before, after, latch, merge]| {
            self.branch(header, header);
            self.branch(before, before);
            body(&|condition| self.branch_if(condition, after, merge))?;
            self.branch(latch, latch);
            self.branch(header, merge);
            Ok(())
        })
    }
}
