//! Finds the code for each op, and converts types.

use egret_dialects::internals::gpu;
use egret_ir::{
    Attribute, AttributeKind, Diagnostic, FloatFormat, Op, OpParts, Signedness, Traits, Type, ValueId,
};
use spirv::{BuiltIn, Op as Core};

use super::code::I32;
use super::floats::{Licence, approximation};
use super::integers::holder;
use super::{Converted, Converter};
use crate::dialect::keyword;

/// Each lane costs an instruction for each op.
const MAX_LANES: u64 = 1024;

pub fn unsupported(op: Op) -> Diagnostic {
    op.error(format!("`{}` cannot be converted to SPIR-V", op.name()))
}

impl Converter<'_, '_> {
    /// The bits of a scalar, or of a lane.
    pub fn width(&self, ty: &Type) -> u32 {
        match ty.element() {
            Type::Index if self.options.index_bits == 32 => 32,
            element => element.width().expect("the type was checked"),
        }
    }

    /// The type that holds a scalar, which `user` has.
    pub fn scalar_type(&self, ty: &Type, user: Op) -> Converted<Type> {
        match ty {
            Type::Index | Type::Integer(1..=64, Signedness::Signless) => Ok(holder(self.width(ty))),
            Type::Float(FloatFormat::F16 | FloatFormat::F32 | FloatFormat::F64) => Ok(ty.clone()),
            Type::MemRef(_) => Err(user.error(format!(
                "`{}` cannot make or pass on a memref in SPIR-V, which has no pointers to choose among",
                user.name()
            ))),
            _ => Err(user.error(format!(
                "SPIR-V has no type for `{ty}`; it takes `index`, signless integers of up to 64 bits, `f16`, `f32`, \
                 `f64`, and vectors with one axis of up to {MAX_LANES} of those"
            ))),
        }
    }

    /// The type that holds each lane of a value, and their number.
    pub fn lane_types(&self, value: ValueId, user: Op) -> Converted<Vec<Type>> {
        let ty = user.module().type_of(value);
        match ty.lanes().filter(|&lanes| lanes <= MAX_LANES) {
            Some(lanes) => Ok(vec![self.scalar_type(ty.element(), user)?; lanes as usize]),
            None => Ok(vec![self.scalar_type(ty, user)?]),
        }
    }

    /// The lanes of all `values`, one after the other.
    pub fn lanes(&self, values: &[ValueId], user: Op) -> Converted<Vec<ValueId>> {
        let mut lanes = Vec::new();
        for &value in values {
            self.lane_types(value, user)?;
            lanes.extend(&self.values[&value]);
        }
        Ok(lanes)
    }

    /// Deals `lanes` out to `values`.
    pub fn define(&mut self, values: &[ValueId], lanes: Vec<ValueId>) {
        let (module, mut lanes) = (self.source.module(), lanes.into_iter());
        for &value in values {
            let count = module.type_of(value).lanes().unwrap_or(1);
            self.values.insert(value, lanes.by_ref().take(count as usize).collect());
        }
    }

    pub fn op(&mut self, op: Op) -> Converted {
        let lanes = match op.name() {
            "memref.alloca" if self.memories.contains_key(&op.results()[0]) => return Ok(()),
            "memref.alloca" => {
                return self.allocate(op.results()[0], op, gpu::is_in_workgroup(op.result_type(0)));
            }
            "scf.execute_region" => self.region(op, 0)?,
            "scf.index_switch" => self.switch(op)?,
            "scf.if" => self.conditional(op)?,
            "scf.for" => self.counted_loop(op)?,
            "scf.while" => self.general_loop(op)?,
            "memref.load" | "vector.load" => self.load(op)?,
            "memref.store" | "vector.store" => return self.store(op),
            "memref.atomic_rmw" | "memref.generic_atomic_rmw" => vec![self.atomic(op)?],
            "gpu.barrier" => {
                let scope = || keyword("scope", "Workgroup");
                let semantics = keyword("memory_semantics", "AcquireRelease|UniformMemory|WorkgroupMemory");
                let parts = OpParts::default().with("execution_scope", scope()).with("memory_scope", scope());
                self.code.op("spirv.ControlBarrier", parts.with("memory_semantics", semantics));
                return Ok(());
            }
            "gpu.thread_id" => self.id(op, Some(BuiltIn::LocalInvocationId))?,
            "gpu.block_id" => self.id(op, Some(BuiltIn::WorkgroupId))?,
            "gpu.grid_dim" => self.id(op, Some(BuiltIn::NumWorkgroups))?,
            "gpu.block_dim" => self.id(op, None)?,
            // `GlobalInvocationId` would wrap at 32 bits.
            "gpu.global_id" => {
                let [block, size, thread] =
                    [Some(BuiltIn::WorkgroupId), None, Some(BuiltIn::LocalInvocationId)]
                        .map(|it| self.id(op, it));
                let first = self.code.alike(Core::IMul, &[block?[0], size?[0]]);
                vec![self.code.alike(Core::IAdd, &[first, thread?[0]])]
            }
            "arith.constant" => self.constant(op)?,
            // An undefined value could differ between its uses.
            "ub.poison" => {
                self.lane_types(op.results()[0], op)?.iter().map(|ty| self.code.constant(ty, 0)).collect()
            }
            name if name == "vector.fma" || op.traits().contains(Traits::ELEMENTWISE) => self.lanewise(op)?,
            name if name.starts_with("vector.") => self.vector_op(op)?,
            _ => return Err(unsupported(op)),
        };
        self.define(op.results(), lanes);
        Ok(())
    }

    /// An axis of `input`, or without one of the size of the block.
    fn id(&mut self, op: Op, input: Option<BuiltIn>) -> Converted<Vec<ValueId>> {
        let axis = gpu::axis(op);
        let word = match (input, self.kernel.block, &self.globals.block_sizes) {
            (Some(input), ..) => self.input(input, axis),
            (None, Some(sizes), _) => self.code.constant(&I32, sizes[axis].into()),
            (None, None, names) => self.code.specialised(&names.as_ref().expect("they were declared")[axis]),
        };
        Ok(vec![self.code.wrap(word, self.width(&Type::Index))])
    }

    fn constant(&self, op: Op) -> Converted<Vec<ValueId>> {
        let types = self.lane_types(op.results()[0], op)?;
        let all: Vec<u128> = match op.property("value").map(Attribute::kind) {
            Some(&AttributeKind::Number(bits, _)) => vec![bits],
            Some(AttributeKind::Dense(elements, _)) => elements.iter().collect(),
            _ => return Err(op.error("a constant in SPIR-V needs its elements written out")),
        };
        let is_narrowed = *op.result_type(0).element() == Type::Index && self.width(&Type::Index) == 32;
        if let Some(&bits) = all.iter().find(|&&bits| is_narrowed && i32::try_from(bits as i64).is_err()) {
            return Err(op.error(format!("{} does not fit in an `index` of 32 bits", bits as i64)));
        }
        Ok(types
            .iter()
            .zip(all.iter().cycle())
            .map(|(ty, &bits)| self.code.constant(ty, bits as u64))
            .collect())
    }

    fn lanewise(&self, op: Op) -> Converted<Vec<ValueId>> {
        let name =
            ["arith.", "math.", "vector."].into_iter().find_map(|prefix| op.name().strip_prefix(prefix));
        let name = name.filter(|_| op.is_known()).ok_or_else(|| unsupported(op))?;
        let operands =
            op.operands().iter().map(|&it| self.lanes(&[it], op)).collect::<Converted<Vec<_>>>()?;
        let types = self.lane_types(op.results()[0], op)?;
        let mut results = vec![Vec::new(); op.results().len()];
        for (lane, ty) in types.into_iter().enumerate() {
            // The condition of a `select` may be one for all lanes.
            let operands: Vec<ValueId> = operands.iter().map(|lanes| lanes[lane % lanes.len()]).collect();
            let scalars = match op.results() {
                [_] => self.scalar_op(op, name, &operands, ty)?.map(|value| vec![value]),
                _ => self.code.extended_op(name, &operands, self.width(op.operand_type(0))),
            };
            results
                .iter_mut()
                .zip(scalars.ok_or_else(|| unsupported(op))?)
                .for_each(|(all, it)| all.push(it));
        }
        Ok(results.concat())
    }

    /// One lane of `op`, whose result is held in `ty`.
    fn scalar_op(&self, op: Op, name: &str, operands: &[ValueId], ty: Type) -> Converted<Option<ValueId>> {
        let (code, x) = (self.code, operands[0]);
        let widths @ [from, to] = [op.operand_type(0), op.result_type(0)].map(|ty| self.width(ty));
        let number = |property| op.property(property).and_then(Attribute::as_bits).unwrap_or(0) as usize;
        let [takes_float, gives_float] = [&code.type_of(x), &ty].map(|ty| matches!(ty, Type::Float(_)));
        let rounded = |conversion| code.wrap(code.typed(conversion, &[x], holder(to.max(2))), to);
        Ok(Some(match name {
            "select" => code.select(x, operands[1], operands[2]),
            "cmpi" => code.compare_integers(number("predicate"), operands, from),
            "cmpf" => code.compare_floats(number("predicate"), operands),
            "extsi" | "index_cast" => code.resize(x, widths, true),
            "extui" | "trunci" | "index_castui" => code.resize(x, widths, false),
            "truncf" if number("roundingmode") != 0 => {
                return Err(op.error("SPIR-V for Vulkan narrows floats only to the nearest"));
            }
            "extf" | "truncf" => code.convert_float(x, ty),
            "sitofp" => code.typed(Core::ConvertSToF, &[code.signed(x, from)], ty),
            "uitofp" => code.typed(Core::ConvertUToF, &[code.unsigned(x)], ty),
            "fptosi" => rounded(Core::ConvertFToS),
            "fptoui" => rounded(Core::ConvertFToU),
            "bitcast" if takes_float || gives_float => code.cast(Core::Bitcast, x, ty),
            "bitcast" => x,
            _ if let Some(function) = approximation(op) => code.call(function, operands),
            _ if takes_float => return Ok(code.float_op(name, operands, Licence::of(op))),
            _ => return Ok(code.integer_op(name, operands, from)),
        }))
    }
}
