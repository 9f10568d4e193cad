//! Follows each memref of a kernel back to a flat buffer, and computes the place of each access in that.

use egret_dialects::internals::Mixed::{Dynamic, Static};
use egret_dialects::internals::gpu::{Kernel, is_in_workgroup};
use egret_dialects::internals::memref::ACCESSES;
use egret_dialects::internals::{Build, Mixed};
use egret_ir::{
    Attribute, BlockId, Builder, Diagnostic, Dominators, Module, Op, OpId, Order, Step, Type, ValueId,
};
use egret_kernels::internals::flat;
use rustc_hash::{FxHashMap, FxHashSet};

use super::attributions::Attributions;
use super::launches::{drop_dynamic_bytes, dynamic_bytes};
use super::{GLOBAL, OPERANDS, Source, set_parameters};
use crate::classes::{memrefs, root};
use crate::layout::{Layout, bytes_of, is_memref, is_row_major, is_scalar, is_strided};
use crate::numbers::Arithmetic;
use crate::stages::members;

struct Flattener {
    kernel: OpId,
    entry: BlockId,
    parameters: Vec<(ValueId, Source)>,
    attributions: Attributions,
    /// The results of `gpu.dynamic_shared_memory`, which get their type of element from their users.
    untyped: FxHashSet<ValueId>,
    views: FxHashMap<ValueId, Layout>,
    globals: FxHashMap<String, Layout>,
}

pub fn global<'m>(kernel: Op<'m>, name: &str) -> Option<Op<'m>> {
    members(kernel.module(), kernel.parent()?.id())
        .find(|op| op.name() == GLOBAL && op.symbol_name() == Some(name))
}

/// Returns what must be passed for each new parameter.
pub fn flatten(module: &mut Module, kernel: OpId, launches: &[OpId]) -> Result<Vec<Source>, Diagnostic> {
    let (op, old) = (module.op(kernel), Kernel::of(module.op(kernel)));
    let entry = op.entry(0).expect("a kernel has a body");
    let [parameters, workgroup, private] = [old.parameters, old.workgroup, old.private].map(<[_]>::to_vec);
    let passed: Vec<Vec<ValueId>> =
        launches.iter().map(|&it| module.op(it).group(OPERANDS).to_vec()).collect();
    let mut it = Flattener {
        kernel,
        entry,
        parameters: Vec::new(),
        attributions: Attributions::new(entry, dynamic_bytes(module, launches)),
        untyped: FxHashSet::default(),
        views: FxHashMap::default(),
        globals: FxHashMap::default(),
    };
    put_dominators_first(module, kernel);
    Builder::new(module, entry).at_start(entry, |builder| {
        for position in 0..parameters.len() {
            it.parameter(builder, &parameters, position, &passed)?;
        }
        let attributions =
            workgroup.iter().map(|it| (it, "workgroup")).chain(private.iter().map(|it| (it, "private")));
        for (&value, space) in attributions {
            let layout = it.attributions.add(builder, &builder.type_of(value), space, kernel)?;
            it.views.insert(value, layout);
        }
        Ok::<_, Diagnostic>(())
    })?;
    module.rewrite(kernel, Order::OuterFirst, |builder, op| it.op(builder, op))?;
    let (parameters, sources): (Vec<_>, Vec<_>) = it.parameters.into_iter().unzip();
    let it = it.attributions;
    if it.dynamic.is_some() {
        launches.iter().for_each(|&launch| drop_dynamic_bytes(module, launch));
    }
    if (it.workgroup.len(), it.private.len()) != (workgroup.len(), private.len()) {
        for name in ["workgroup_attrib_attrs", "private_attrib_attrs"] {
            module.set_property(kernel, name, None);
        }
    }
    module.set_attribute(kernel, "workgroup_attributions", Some(Attribute::i64(it.workgroup.len() as i64)));
    set_parameters(module, kernel, &parameters, &[it.workgroup, it.private].concat());
    Ok(sources)
}

/// So that each memref is met before its users. Blocks that cannot be reached go.
fn put_dominators_first(module: &mut Module, kernel: OpId) {
    let regions = module.walk(kernel).flat_map(Op::regions).filter(|&&it| module.blocks(it).len() > 1);
    for region in regions.copied().collect::<Vec<_>>() {
        let (read, blocks) = (&*module, module.blocks(region));
        let edges = (0..).zip(blocks).flat_map(|(from, &block)| {
            let targets = read.last_op(block).map_or(&[][..], Op::successors);
            targets.iter().map(move |&to| (from, read.position(to)))
        });
        let order =
            Dominators::new(blocks.len(), edges).preorder().iter().map(|&it| blocks[it as usize]).collect();
        module.set_blocks(region, order);
    }
}

impl Flattener {
    fn new_parameter(&mut self, builder: &mut Builder, ty: Type, source: Source) -> ValueId {
        let value = builder.module_mut().append_argument(self.entry, ty);
        self.parameters.push((value, source));
        value
    }

    /// One that is a constant, or another parameter, at each launch is replaced by that.
    fn parameter(
        &mut self,
        builder: &mut Builder,
        all: &[ValueId],
        position: usize,
        passed: &[Vec<ValueId>],
    ) -> Result<(), Diagnostic> {
        let (module, old) = (builder.module(), all[position]);
        let ty = module.type_of(old).clone();
        if !(is_scalar(&ty) || is_strided(&ty) && is_scalar(ty.element())) {
            let message =
                format!("a kernel takes numbers, and ranked memrefs of numbers with strides, but not `{ty}`");
            return Err(module.op(self.kernel).error(message));
        }
        if passed.iter().any(|it| is_in_workgroup(module.type_of(root(module, it[position])))) {
            return Err(module.op(self.kernel).error("the host cannot pass workgroup memory to a kernel"));
        }
        let twin = (0..position)
            .find(|&other| !passed.is_empty() && passed.iter().all(|it| it[other] == it[position]));
        let constant = passed.first().and_then(|first| module.constant(first[position]));
        let constant = constant.filter(|&value| {
            value.ty() == Some(&ty) && passed.iter().all(|it| module.constant(it[position]) == Some(value))
        });
        if is_memref(&ty) {
            let layout = twin.map(|twin| self.views[&all[twin]].clone()).unwrap_or_else(|| {
                let buffer = self.new_parameter(builder, flat(ty.element()), Source::Operand(position));
                Layout::of_type(builder, buffer, &ty, |builder, place| {
                    Dynamic(self.new_parameter(builder, Type::Index, Source::Number(position, place)))
                })
            });
            self.views.insert(old, layout);
            return Ok(());
        }
        let new = match (constant.cloned(), twin) {
            (Some(constant), _) => builder.constant(constant),
            (None, Some(twin)) => all[twin],
            (None, None) => self.new_parameter(builder, ty, Source::Operand(position)),
        };
        builder.module_mut().replace(old, new);
        Ok(())
    }

    fn global(&mut self, builder: &mut Builder, id: OpId) -> Result<Layout, Diagnostic> {
        let op = builder.module().op(id);
        let name = op.property("name").and_then(Attribute::as_symbol).unwrap_or_default().to_owned();
        if let Some(known) = self.globals.get(&name) {
            return Ok(known.clone());
        }
        let ty = op.result_type(0).clone();
        let value =
            global(builder.module().op(self.kernel), &name).and_then(|it| it.property("initial_value"));
        let layout = if is_in_workgroup(&ty) && value.is_some_and(|it| *it != Attribute::unit()) {
            return Err(op.error("a global in workgroup memory cannot have an initial value"));
        } else if is_in_workgroup(&ty) && ty.sizes() == [Some(0)] {
            // As in CUDA, an array without a size is the dynamic memory.
            Layout { sizes: vec![Static(0)], ..self.attributions.dynamic(builder, ty.element(), id)? }
        } else if is_in_workgroup(&ty) {
            self.attributions.add(builder, &ty, "workgroup", id)?
        } else if is_row_major(&ty) && is_scalar(ty.element()) {
            let buffer = self.new_parameter(builder, flat(ty.element()), Source::Global(name.clone()));
            Layout::of_type(builder, buffer, &ty, |_, _| unreachable!("the type is static"))
        } else {
            return Err(op.error(format!("a kernel cannot use a global of type `{ty}`")));
        };
        self.globals.insert(name, layout.clone());
        Ok(layout)
    }

    fn op(&mut self, builder: &mut Builder, id: OpId) -> Result<Step, Diagnostic> {
        let (module, op) = (builder.module(), builder.module().op(id));
        if op.name() == "func.call" {
            let name = op.property("callee").map(Attribute::to_string).unwrap_or_default();
            let reason =
                "it has no body here, is recursive, or has branches or a stack and is called within a region";
            return Err(op.error(format!("a kernel cannot call `{name}`: {reason}")));
        }
        let (operands, results) = (memrefs(module, op.operands()), memrefs(module, op.results()));
        if operands.is_empty() && results.is_empty() {
            return Ok(Step::Keep);
        }
        let refusal = op.error(format!("a kernel's memrefs cannot go through `{}`", op.name()));
        let source = match operands.first() {
            Some(first) if self.untyped.contains(first) => {
                let typed = if op.name() == "memref.view" { results[0] } else { *first };
                let element = module.type_of(typed).element().clone();
                Some(self.attributions.dynamic(builder, &element, id)?)
            }
            first => first.and_then(|first| self.views.get(first)).cloned(),
        };
        let op = builder.module().op(id);
        let layout = match (op.name(), source) {
            ("memref.get_global", _) => self.global(builder, id)?,
            ("gpu.dynamic_shared_memory", _) => {
                self.untyped.insert(results[0]);
                return Ok(Step::ERASE);
            }
            ("memref.view", Some(all)) if self.untyped.contains(&operands[0]) => {
                view(builder, id, all.memref)
            }
            ("memref.alloca" | "memref.alloc", _) => {
                let ty = op.result_type(0).clone();
                self.attributions.add(
                    builder,
                    &ty,
                    if is_in_workgroup(&ty) { "workgroup" } else { "private" },
                    id,
                )?
            }
            ("memref.dealloc" | "memref.prefetch", _) => return Ok(Step::ERASE),
            ("memref.cast" | "memref.assume_alignment" | "memref.memory_space_cast", Some(source)) => source,
            ("memref.reinterpret_cast", Some(source)) => {
                let [offsets, sizes, strides] = ["offsets", "sizes", "strides"]
                    .map(|list| Mixed::list(op, &format!("static_{list}"), list));
                Layout { memref: source.memref, offset: offsets[0], sizes, strides }
            }
            ("memref.transpose", Some(source)) => {
                let order = op.property("permutation").and_then(|it| it.as_affine_map()?.as_projection());
                let order = order.ok_or(refusal)?;
                let permuted = |list: &[Mixed]| order.iter().map(|&axis| list[axis]).collect();
                Layout { sizes: permuted(&source.sizes), strides: permuted(&source.strides), ..source }
            }
            ("memref.extract_strided_metadata", Some(Layout { memref, offset, sizes, strides })) => {
                self.views
                    .insert(results[0], Layout { memref, offset: Static(0), sizes: vec![], strides: vec![] });
                let numbers = [offset].into_iter().chain(sizes).chain(strides).map(|it| builder.mixed(it));
                return Ok(Step::Replace(results.into_iter().chain(numbers).collect()));
            }
            ("memref.rank", Some(source)) => {
                return Ok(Step::Replace(vec![builder.index(source.sizes.len() as i64)]));
            }
            ("memref.dim", Some(source)) => return Ok(Step::Replace(vec![size(builder, id, &source)])),
            (name, Some(source)) if let Some(&(_, group)) = ACCESSES.iter().find(|it| it.0 == name) => {
                return access(builder, id, group, &source);
            }
            _ => return Err(refusal),
        };
        self.views.insert(results[0], layout);
        Ok(Step::ERASE)
    }
}

/// A `memref.view` of a `buffer` that has its type of element already.
fn view(builder: &mut Builder, id: OpId, buffer: ValueId) -> Layout {
    let op = builder.module().op(id);
    let (ty, numbers) = (op.result_type(0).clone(), op.operands()[1..].to_vec());
    let mut numbers = numbers.into_iter().map(Dynamic);
    let mut next = || numbers.next().expect("the op is valid");
    let offset = builder.quotient(next(), Static(bytes_of(ty.element())));
    Layout { offset, ..Layout::of_type(builder, buffer, &ty, |_, _| next()) }
}

fn size(builder: &mut Builder, id: OpId, source: &Layout) -> ValueId {
    let (axis, mut size) = (builder.module().op(id).operands()[1], builder.index(0));
    for (position, &own) in (0..).zip(&source.sizes) {
        let (position, own) = (builder.index(position), builder.mixed(own));
        let is_asked = builder.compare("eq", axis, position);
        size = builder.select(is_asked, own, size);
    }
    size
}

fn access(builder: &mut Builder, id: OpId, group: &str, source: &Layout) -> Result<Step, Diagnostic> {
    let op = builder.module().op(id);
    let values = [op.operands(), op.results()].concat();
    if op.module().types_of(&values).any(|ty| matches!(ty, Type::Vector(_)) && ty.rank() != Some(1)) {
        return Err(op.error("a kernel can load and store only vectors of one axis"));
    }
    let ranges = op.operand_range(group).zip(op.operand_range("indices"));
    let ((memref, indices), mut operands) = (ranges.expect("the op is valid"), op.operands().to_vec());
    let place = source.place(builder, operands[indices.clone()].iter().copied().map(Dynamic));
    operands.splice(memref.start..indices.end, [source.memref, builder.mixed(place)]);
    builder.module_mut().set_operands(id, &operands);
    Ok(Step::Changed)
}
