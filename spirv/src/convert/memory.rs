//! Memrefs, loads and stores.
//!
//! A buffer has the layout of the host. Its binding gets a variable for each type that it is accessed as, and all
//! are `Aliased`, also because two arguments may be one allocation.

use egret_dialects::internals::gpu;
use egret_ir::{Attribute, Op, OpParts, Traits, Type, ValueId};
use spirv::{Op as Core, StorageClass};

use super::code::I32;
use super::{Converted, Converter, feature_for};
use crate::Feature;
use crate::dialect::types::Compound;

/// What a memref has become.
#[derive(Clone)]
pub struct Memory {
    /// The type of each element in memory.
    pub stored: Type,
    pub place: Place,
}

#[derive(Clone, Copy)]
pub enum Place {
    /// It is coherent if threads may see each other's writes, after a barrier.
    Buffer {
        binding: u32,
        is_coherent: bool,
    },
    Array(ValueId, StorageClass),
}

impl Place {
    pub fn class(self) -> StorageClass {
        match self {
            Self::Buffer { .. } => StorageClass::StorageBuffer,
            Self::Array(_, class) => class,
        }
    }
}

pub fn bound_at(binding: u32) -> OpParts {
    OpParts::default()
        .with("descriptor_set", Attribute::i32(0))
        .with("binding", Attribute::i32(binding as i32))
}

pub fn bytes(ty: &Type) -> u32 {
    ty.element().width().expect("it is a scalar or a vector") / 8 * ty.lanes().unwrap_or(1) as u32
}

/// Whether a barrier may follow a write to a buffer. All buffers must then be coherent, also those that are only
/// read, since any may be the written one under another name.
pub fn publishes_writes(kernel: Op) -> bool {
    let (module, buffers) = (kernel.module(), gpu::Kernel::of(kernel).parameters);
    let writes = |op: Op| {
        let is_buffer = |it: &ValueId| matches!(module.type_of(*it), Type::MemRef(_)) && buffers.contains(it);
        !op.name().ends_with(".load") && op.operands().iter().any(is_buffer)
    };
    let waits = |op: Op| op.name() == "gpu.barrier";
    let may_repeat = |op: &Op| {
        op.traits().contains(Traits::LOOP_LIKE) || op.regions().iter().any(|&it| module.blocks(it).len() > 1)
    };
    let has_both = |op: Op| module.walk(op.id()).any(writes) && module.walk(op.id()).any(waits);
    module.walk(kernel.id()).skip_while(|&op| !writes(op)).any(waits)
        || module.walk(kernel.id()).filter(may_repeat).any(has_both)
}

impl Converter<'_, '_> {
    /// Checks that a memref is row-major, with no dynamic size but its first. Gives the type that holds an element.
    fn element_type(&self, ty: &Type, user: Op) -> Converted<Type> {
        let is_plain = ty.rank().is_some() && ty.shaped().is_some_and(|shaped| shaped.layout().is_none());
        if !is_plain || ty.sizes().iter().skip(1).any(Option::is_none) {
            return Err(user.error(format!(
                "SPIR-V needs flat memrefs, and not `{ty}`; run `gpu-flatten-kernels` first"
            )));
        }
        self.scalar_type(ty.element(), user)
    }

    pub fn bind_buffer(&mut self, memref: ValueId, binding: u32, is_coherent: bool) -> Converted {
        let ty = self.source.module().type_of(memref);
        let stored = match self.element_type(ty, self.source)? {
            float @ Type::Float(_) => float,
            _ => Type::integer(ty.element().width().expect("it is an integer").next_power_of_two().max(8)),
        };
        let place = Place::Buffer { binding, is_coherent };
        self.memories.insert(memref, Memory { stored, place });
        Ok(())
    }

    /// Makes an array for a workgroup if it `is_shared`, and else for each thread.
    pub fn allocate(&mut self, memref: ValueId, owner: Op, is_shared: bool) -> Converted {
        let (module, ty) = (owner.module(), owner.module().type_of(memref));
        let held = self.element_type(ty, owner)?;
        let count = ty.shaped().and_then(|shaped| i32::try_from(shaped.count()?).ok());
        let count =
            count.ok_or_else(|| owner.error(format!("`{ty}` needs a static size below 2^31 in SPIR-V")))?;
        let is_atomic = |op: Op| op.name().ends_with("atomic_rmw") && op.group("memref") == [memref];
        // Booleans have no size, and atomics work on whole words.
        let needs_words = self.width(ty) == 1 || is_shared && module.walk(self.source.id()).any(is_atomic);
        let stored = if needs_words { Type::integer(self.width(ty).next_multiple_of(32)) } else { held };
        self.features.extend(feature_for(&stored));
        let length = count.max(1) as u32;
        let array = Compound::Array { length: Some(length), element: stored.clone(), stride: None }.ty();
        let place = if is_shared {
            let start = self.kernel.workgroup_bytes.next_multiple_of(bytes(&stored).into());
            self.kernel.workgroup_bytes = start + u64::from(length) * u64::from(bytes(&stored));
            Place::Array(
                self.global("shared", array, StorageClass::Workgroup, OpParts::default()),
                StorageClass::Workgroup,
            )
        } else {
            Place::Array(self.code.variable(array), StorageClass::Function)
        };
        self.memories.insert(memref, Memory { stored, place });
        Ok(())
    }

    /// The variable that shows a binding as an array of `element`.
    pub fn view(&mut self, binding: u32, element: &Type, is_coherent: bool) -> ValueId {
        if let Some(&view) = self.views.get(&(binding, element.clone())) {
            return view;
        }
        self.features.extend(match bytes(element.element()) {
            1 => Some(Feature::Storage8),
            2 => Some(Feature::Storage16),
            _ => None,
        });
        let array = Compound::Array { length: None, element: element.clone(), stride: Some(bytes(element)) };
        let block = Compound::Struct { members: vec![(array.ty(), Some(0))], is_block: true };
        let (mut parts, marks) = (bound_at(binding), [Some("aliased"), is_coherent.then_some("coherent")]);
        parts.attributes.extend(marks.into_iter().flatten().map(|mark| (mark.into(), Attribute::unit())));
        let view = self.global(&format!("buffer{binding}"), block.ty(), StorageClass::StorageBuffer, parts);
        self.views.insert((binding, element.clone()), view);
        view
    }

    /// Points to the `element` at `position`. Only a buffer can be seen as more than one type.
    pub fn address(&mut self, place: Place, position: ValueId, element: &Type) -> ValueId {
        let (base, indices) = match place {
            Place::Buffer { binding, is_coherent } => {
                (self.view(binding, element, is_coherent), vec![self.code.constant(&I32, 0), position])
            }
            Place::Array(array, _) => (array, vec![position]),
        };
        self.code.chain(base, &indices, element.clone(), place.class())
    }

    /// The memory that `op` touches, and the position in it.
    pub fn locate(&self, op: Op) -> Converted<(Memory, ValueId)> {
        let memref = op.value(if op.name().starts_with("vector.") { "base" } else { "memref" });
        let (code, indices) = (self.code, self.lanes(op.group("indices"), op)?);
        let sizes = op.module().type_of(memref).sizes();
        let first = indices.first().copied().unwrap_or_else(|| code.constant(&I32, 0));
        let position = indices.iter().zip(sizes).skip(1).fold(first, |outer, (&index, size)| {
            let start =
                code.alike(Core::IMul, &[outer, code.like(outer, size.expect("only the first is dynamic"))]);
            code.alike(Core::IAdd, &[start, index])
        });
        Ok((self.memories[&memref].clone(), position))
    }

    /// What is in memory for a `value` of the type `ty`.
    pub fn encode(&self, value: ValueId, ty: &Type, stored: &Type) -> ValueId {
        let code = self.code;
        match ty {
            _ if code.type_of(value) == *stored => value,
            Type::Float(_) => code.cast(Core::UConvert, code.bits(value), stored.clone()),
            Type::Index => code.cast(Core::SConvert, value, stored.clone()),
            _ => code.cast(Core::UConvert, code.unsigned(value), stored.clone()),
        }
    }

    /// The inverse of [`Self::encode`].
    pub fn decode(&self, stored: ValueId, ty: &Type) -> ValueId {
        let code = self.code;
        match ty {
            _ if code.type_of(stored) == *ty => stored,
            Type::Float(_) => code.cast(Core::Bitcast, code.wrap(stored, self.width(ty)), ty.clone()),
            _ => code.wrap(stored, self.width(ty)),
        }
    }

    /// Pointers to the `count` elements that `op` touches, with the type of each piece: vectors where the
    /// alignment allows, and else scalars.
    fn pieces(&mut self, op: Op, count: usize) -> Converted<(Vec<ValueId>, Type)> {
        let (code, (Memory { stored, place }, mut position)) = (self.code, self.locate(op)?);
        let alignment = op.property("alignment").and_then(Attribute::as_integer).unwrap_or(0);
        let fits = |&lanes: &usize| {
            count.is_multiple_of(lanes) && alignment >= lanes as i64 * i64::from(bytes(&stored))
        };
        let lanes = [4, 2].into_iter().find(fits).filter(|_| matches!(place, Place::Buffer { .. }));
        let piece = lanes.map_or(stored.clone(), |lanes| Type::vector(lanes as u64, stored));
        if let Some(lanes) = lanes {
            position = code.shift(Core::ShiftRightLogical, position, lanes.ilog2().into());
        }
        let address = |step| {
            let later = || code.alike(Core::IAdd, &[position, code.like(position, step as i64)]);
            self.address(place, if step == 0 { position } else { later() }, &piece)
        };
        Ok(((0..count / lanes.unwrap_or(1)).map(address).collect(), piece))
    }

    pub fn load(&mut self, op: Op) -> Converted<Vec<ValueId>> {
        let (code, count) = (self.code, self.lane_types(op.results()[0], op)?.len());
        let ((addresses, piece), element) = (self.pieces(op, count)?, packed_element(op, op.result_type(0))?);
        let lanes =
            addresses.into_iter().map(|address| code.load(address, piece.clone())).flat_map(|loaded| {
                let extract = |lane| code.extract(loaded, lane as usize, piece.element().clone());
                piece.lanes().map_or_else(|| vec![loaded], |lanes| (0..lanes).map(extract).collect())
            });
        Ok(lanes.map(|lane| self.decode(lane, element)).collect())
    }

    pub fn store(&mut self, op: Op) -> Converted {
        let (code, lanes) = (self.code, self.lanes(&op.operands()[..1], op)?);
        let ((addresses, piece), element) =
            (self.pieces(op, lanes.len())?, packed_element(op, op.operand_type(0))?);
        let lanes: Vec<ValueId> =
            lanes.into_iter().map(|it| self.encode(it, element, piece.element())).collect();
        for (&address, lanes) in addresses.iter().zip(lanes.chunks(lanes.len() / addresses.len())) {
            let whole = || code.typed(Core::CompositeConstruct, lanes, piece.clone());
            code.store(address, if let [only] = *lanes { only } else { whole() });
        }
        Ok(())
    }
}

/// The type of a lane. On the CPU, a vector of odd integers is packed in memory, unlike their memref.
fn packed_element<'t>(op: Op, ty: &'t Type) -> Converted<&'t Type> {
    match ty.lanes().is_none() || matches!(ty.element().width(), Some(8 | 16 | 32 | 64)) {
        true => Ok(ty.element()),
        false => {
            Err(op.error(format!("`{ty}` has no layout in memory in SPIR-V; access its elements one by one")))
        }
    }
}
