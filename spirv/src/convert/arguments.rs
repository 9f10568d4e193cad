//! Binds a kernel's arguments to descriptors and push constants.

use egret_dialects::internals::gpu;
use egret_ir::{Attribute, FloatFormat, OpParts, Type, Uses, ValueId};
use spirv::{Op as Core, StorageClass};

use super::code::I32;
use super::memory::{bound_at, publishes_writes};
use super::{Converted, Converter};
use crate::Argument;
use crate::dialect::types::Compound;

/// Every device has this many bytes of push constants.
const PUSH_CONSTANT_BYTES: u32 = 128;
/// SPIR-V's limit on the members of a struct.
const MAX_ARGUMENTS: usize = 16_383;

impl Converter<'_, '_> {
    pub fn read_block_size(&mut self) -> Converted {
        if let Some(sizes) = gpu::known_block_size(self.source) {
            if sizes.iter().any(|&size| size < 1) {
                return Err(self.source.error("a block needs at least one thread along each axis"));
            }
            self.kernel.block = Some(sizes.map(|size| size as u32));
        } else if self.globals.block_sizes.is_none() {
            let declare = |axis: usize| {
                let mut parts = OpParts::default().with("default_value", Attribute::i32(1));
                parts.attributes.push(("spec_id".into(), Attribute::i64(axis as i64)));
                self.globals.define("spirv.SpecConstant", ["block_x", "block_y", "block_z"][axis], parts)
            };
            self.globals.block_sizes = Some(std::array::from_fn(declare));
        }
        Ok(())
    }

    pub fn bind_arguments(&mut self) -> Converted {
        let (source, module) = (self.source, self.source.module());
        let gpu::Kernel { parameters, workgroup, private } = gpu::Kernel::of(source);
        if parameters.len() > MAX_ARGUMENTS {
            return Err(source.error(format!("a kernel in SPIR-V has at most {MAX_ARGUMENTS} arguments")));
        }
        let (uses, is_coherent) = (Uses::new(module, source.id()), publishes_writes(source));
        let (mut bindings, mut scalars) = (0, Vec::new());
        for &parameter in parameters {
            let ty = module.type_of(parameter);
            if let Type::MemRef(_) = ty {
                self.bind_buffer(parameter, bindings, is_coherent)?;
                self.kernel.arguments.push(Argument::Buffer { binding: bindings });
                bindings += 1;
                continue;
            }
            let held = self.scalar_type(ty, source)?;
            let bytes = self.width(ty).next_multiple_of(32) / 8;
            let offset = self.kernel.scalar_bytes.next_multiple_of(bytes);
            self.kernel.scalar_bytes = offset + bytes;
            self.kernel.arguments.push(Argument::Scalar { offset, bytes });
            // The device need not have the type of one that is not used.
            if !uses.of(parameter).is_empty() {
                scalars.push((parameter, if held.width() < Some(32) { I32 } else { held }, offset));
            }
        }
        self.kernel.scalar_binding = (self.kernel.scalar_bytes > PUSH_CONSTANT_BYTES).then_some(bindings);
        self.read_scalars(&scalars);
        let attributions = workgroup.iter().map(|it| (it, true)).chain(private.iter().map(|it| (it, false)));
        let mut used = attributions.filter(|(memref, _)| !uses.of(**memref).is_empty());
        used.try_for_each(|(&memref, is_shared)| self.allocate(memref, source, is_shared))
    }

    /// Each comes with its type in the block, and its offset.
    fn read_scalars(&mut self, scalars: &[(ValueId, Type, u32)]) {
        if scalars.is_empty() {
            return;
        }
        let members = scalars.iter().map(|(_, ty, offset)| (ty.clone(), Some(*offset))).collect();
        let (class, parts) = match self.kernel.scalar_binding {
            Some(binding) => (StorageClass::StorageBuffer, bound_at(binding)),
            None => (StorageClass::PushConstant, OpParts::default()),
        };
        let (code, block) = (
            self.code,
            self.global("scalars", Compound::Struct { members, is_block: true }.ty(), class, parts),
        );
        for (member, (parameter, stored, _)) in (0..).zip(scalars) {
            let address = code.chain(block, &[code.constant(&I32, member)], stored.clone(), class);
            let (word, ty) = (code.load(address, stored.clone()), self.source.module().type_of(*parameter));
            let value = match ty {
                // This way needs no 16-bit integers.
                Type::Float(FloatFormat::F16) => {
                    code.extract(code.cast(Core::Bitcast, word, Type::vector(2, ty.clone())), 0, ty.clone())
                }
                _ => self.decode(word, ty),
            };
            self.define(&[*parameter], vec![value]);
        }
    }
}
