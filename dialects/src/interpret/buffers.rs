//! The ops of `memref` and `bufferization` that make, free, read and write buffers.

use egret_ir::{Attribute, Op, Type};

use super::machine::Machine;
use super::memory::Storage;
use super::value::{Array, Lane, Value, View, row_major};
use super::{Ran, ensure, stopped, unsupported};
use crate::gpu::is_in_workgroup;
use crate::memref::ATOMIC_KINDS;
use crate::runner::Placement;
use crate::support::is_unit;

/// The offset and the strides of a new buffer of type `ty`. Row-major order fills in what neither the type
/// nor `symbols` tell.
fn arrangement(ty: &Type, sizes: &[i64], symbols: &[i64]) -> (i64, Vec<i64>) {
    let (shaped, mut symbols) = (ty.shaped(), symbols.iter().copied());
    let Some(layout) = shaped.and_then(|it| it.layout().and(it.strided())) else {
        return (0, row_major(sizes));
    };
    let map = shaped.and_then(|it| it.layout()?.as_affine_map());
    let distance = |axis: Option<usize>| {
        let unit = (0..sizes.len()).map(|other| i64::from(Some(other) == axis));
        map?.evaluate(&unit.chain(symbols.clone()).collect::<Vec<_>>())?.pop()
    };
    let by_map = distance(None).and_then(|offset| {
        Some((
            offset,
            (0..sizes.len()).map(|axis| distance(Some(axis))?.checked_sub(offset)).collect::<Option<_>>()?,
        ))
    });
    by_map.unwrap_or_else(|| {
        let offset = layout.offset.or_else(|| symbols.next()).unwrap_or(0);
        let strides = layout.strides.into_iter().zip(row_major(sizes));
        (offset, strides.map(|(stated, usual)| stated.or_else(|| symbols.next()).unwrap_or(usual)).collect())
    })
}

impl<'m> Machine<'m> {
    fn view_at(&mut self, base: u64, ty: &Type, sizes: Vec<i64>, symbols: &[i64]) -> Ran<View> {
        let (offset, strides) = arrangement(ty, &sizes, symbols);
        let element = self.layout(ty.element())?;
        Ok(View { allocated: base, placement: Placement { base, offset, sizes, strides }, element })
    }

    pub fn allocate(&mut self, ty: &Type, sizes: &[i64], symbols: &[i64], storage: Storage) -> Ran<Value> {
        ensure(sizes.iter().all(|&size| size >= 0), "is given a negative size")?;
        let mut view = self.view_at(0, ty, sizes.to_vec(), symbols)?;
        let last: Vec<i64> = sizes.iter().map(|size| size - 1).collect();
        let count = if sizes.contains(&0) { 0 } else { view.placement.distance(&last).saturating_add(1) };
        view.allocated = self.memory.allocate(count.saturating_mul(view.element.size()), storage)?;
        view.placement.base = view.allocated;
        Ok(view.into())
    }

    /// A new buffer of type `ty` with the elements of `source`.
    pub fn duplicate(&mut self, ty: &Type, source: &Value, storage: Storage) -> Ran<Value> {
        let mut buffer = self.allocate(ty, source.sizes(), &[], storage)?;
        self.memory.assign(&mut buffer, source).map(|()| buffer)
    }

    fn global(&mut self, global: Op) -> Ran<Value> {
        let ty = global.property("type").and_then(Attribute::as_type).ok_or_else(unsupported)?;
        let sizes = self.sizes(ty, &[])?;
        if let Some(&address) = self.addresses.get(&global.id()) {
            return self.view_at(address, ty, sizes, &[]).map(Value::from);
        }
        let buffer = match global.property("initial_value") {
            Some(value) if self.is_of_block(ty) && !is_unit(value) => {
                return Err(stopped(
                    "refers to workgroup memory with an initial value, which no GPU gives it",
                ));
            }
            // An empty one names the memory whose size the launch gave.
            None if let Some(place) =
                self.place.as_ref().filter(|_| is_in_workgroup(ty) && sizes.contains(&0)) =>
            {
                let address = place.dynamic_memory.view()?.allocated;
                return self.view_at(address, ty, sizes, &[]).map(Value::from);
            }
            None if self.is_of_block(ty) => self.allocate(ty, &sizes, &[], Storage::Static)?,
            None => return Err(stopped("refers to a global that is defined elsewhere")),
            Some(value) if is_unit(value) => self.allocate(ty, &sizes, &[], Storage::Static)?,
            Some(value) => self.duplicate(ty, &self.constant(value)?, Storage::Static)?,
        };
        let address = buffer.view()?.allocated;
        if global.property("constant").is_some() {
            self.memory.seal(address);
        }
        self.addresses.insert(global.id(), address);
        Ok(buffer)
    }

    /// Whether a kernel is running, and the threads of a block share a buffer of this type.
    fn is_of_block(&self, ty: &Type) -> bool {
        self.place.is_some() && is_in_workgroup(ty)
    }

    /// The one buffer that an allocation gives to all threads of the block.
    fn shared_allocation(&mut self, op: Op) -> Ran<Value> {
        let ty = op.result_type(0);
        if !op.operands().is_empty() {
            return Err(stopped("needs a static size in workgroup memory"));
        }
        let sizes = self.sizes(ty, &[])?;
        if let Some(&address) = self.addresses.get(&op.id()) {
            return self.view_at(address, ty, sizes, &[]).map(Value::from);
        }
        let buffer = self.allocate(ty, &sizes, &[], Storage::Static)?;
        self.addresses.insert(op.id(), buffer.view()?.allocated);
        Ok(buffer)
    }

    pub fn memref(&mut self, op: Op<'m>, name: &str) -> Ran<Vec<Value>> {
        let accessed =
            |machine: &Self| Ok((machine.get(op.value("memref"))?, machine.numbers(op.group("indices"))?));
        match name {
            "alloc" | "alloca" if self.is_of_block(op.result_type(0)) => {
                return Ok(vec![self.shared_allocation(op)?]);
            }
            "dealloc" if self.is_of_block(op.operand_type(0)) => {}
            "alloc" | "alloca" => {
                let (ty, storage) =
                    (op.result_type(0), if name == "alloc" { Storage::Heap } else { Storage::Stack });
                let (sizes, symbols) =
                    (self.sizes(ty, op.group("dynamicSizes"))?, self.numbers(op.group("symbolOperands"))?);
                return Ok(vec![self.allocate(ty, &sizes, &symbols, storage)?]);
            }
            "realloc" => {
                let (old, sizes) =
                    (self.operand(op, 0)?, self.sizes(op.result_type(0), &op.operands()[1..])?);
                let (old, new) = (old.view()?, self.allocate(op.result_type(0), &sizes, &[], Storage::Heap)?);
                let kept = old.placement.sizes[0].min(sizes[0]).saturating_mul(old.element.size());
                self.memory.copy(old.address_after(&[], 0)?, new.view()?.allocated, kept as usize)?;
                return self.memory.free(old.allocated).map(|()| vec![new]);
            }
            "alloca_scope" => return self.scope(op.regions()[0], Vec::new()),
            "get_global" => {
                return self.referent(op, "name").and_then(|global| Ok(vec![self.global(global)?]));
            }
            "load" => {
                return accessed(self).and_then(|(memref, at)| Ok(vec![self.memory.element(&memref, &at)?]));
            }
            "atomic_rmw" | "generic_atomic_rmw" => {
                let (mut memref, at) = accessed(self)?;
                self.memory.set_atomic(true);
                let old = self.memory.element(&memref, &at)?;
                let new = match op.property("kind").and_then(Attribute::as_bits) {
                    Some(kind) => self.combine(
                        ATOMIC_KINDS[kind as usize],
                        op.result_type(0),
                        old.clone(),
                        self.operand(op, 0)?,
                    )?,
                    None => self.body_value(op, vec![old.clone()])?,
                };
                self.memory.set_element(&mut memref, &at, new)?;
                self.memory.set_atomic(false);
                return Ok(vec![old]);
            }
            "store" => {
                let (mut memref, at) = accessed(self)?;
                self.memory.set_element(&mut memref, &at, self.operand(op, 0)?)?;
            }
            "dealloc" => self.memory.free(self.operand(op, 0)?.view()?.allocated)?,
            "copy" => {
                let (source, mut target) = (self.operand(op, 0)?, self.operand(op, 1)?);
                self.memory.assign(&mut target, &source)?;
            }
            "dma_start" => self.transfer(op)?,
            "dma_wait" | "prefetch" => {}
            _ => return self.view(op, name),
        }
        Ok(Vec::new())
    }

    /// A transfer is done at once. What its strides apply to is up to the target, so it may have none.
    fn transfer(&mut self, op: Op) -> Ran {
        let mut rest = op.operands();
        let mut take = |count: usize| rest.split_off(..count).ok_or_else(unsupported);
        let mut place = || {
            let memref = self.get(take(1)?[0])?;
            Ok((self.numbers(take(memref.sizes().len())?)?, memref))
        };
        let (source, target) = (place()?, place()?);
        let (count, tag) = (self.number(take(1)?[0])?, self.get(take(1)?[0])?);
        if rest.len() > tag.sizes().len() {
            return Err(stopped("cannot be interpreted with strides"));
        }
        self.copy_run(&source, &target, count)
    }

    /// Copies `count` consecutive elements between two places, which are indices and a memref.
    pub fn copy_run(&mut self, source: &(Vec<i64>, Value), target: &(Vec<i64>, Value), count: i64) -> Ran {
        let (from, to) = (source.1.view()?, target.1.view()?);
        let bytes = count.max(0).saturating_mul(from.element.size());
        self.memory.copy(from.address(&source.0)?, to.address(&target.0)?, bytes as usize)
    }

    pub fn bufferization(&mut self, op: Op<'m>, name: &str) -> Ran<Vec<Value>> {
        Ok(vec![match name {
            "alloc_tensor" => match op.group("copy") {
                &[copy] => self.get(copy)?,
                _ => self.empty_tensor(op.result_type(0), op.group("dynamic_sizes"))?,
            },
            "dealloc_tensor" => return Ok(Vec::new()),
            "to_tensor" => {
                let buffer = self.operand(op, 0)?;
                Array::tabulated(buffer.sizes(), |at| self.memory.element(&buffer, at))?.into()
            }
            "to_buffer" => self.duplicate(op.result_type(0), &self.operand(op, 0)?, Storage::Static)?,
            "clone" => self.duplicate(op.result_type(0), &self.operand(op, 0)?, Storage::Heap)?,
            "materialize_in_destination" => {
                let (source, mut target) = (self.operand(op, 0)?, self.operand(op, 1)?);
                self.memory.assign(&mut target, &source)?;
                return Ok(vec![target; op.results().len()]);
            }
            "dealloc" => return self.deallocate(op),
            _ => return Err(unsupported()),
        }])
    }

    pub fn empty_tensor(&mut self, ty: &Type, dynamic: &[egret_ir::ValueId]) -> Ran<Value> {
        let element = self.filled(ty.element(), Lane::Poison)?;
        Array::filled(&self.sizes(ty, dynamic)?, element).map(Value::from)
    }

    /// Frees each owned buffer once, unless it is retained, and tells which retained ones are owned.
    fn deallocate(&mut self, op: Op) -> Ran<Vec<Value>> {
        let buffer = |&memref| Ok(self.get(memref)?.view()?.allocated);
        let mut owned = Vec::new();
        for (memref, &condition) in op.group("memrefs").iter().zip(op.group("conditions")) {
            if Self::holds(&self.get(condition)?)? {
                owned.push(buffer(memref)?);
            }
        }
        owned.sort_unstable();
        owned.dedup();
        let retained: Vec<u64> = op.group("retained").iter().map(buffer).collect::<Ran<_>>()?;
        owned.iter().filter(|it| !retained.contains(it)).try_for_each(|&it| self.memory.free(it))?;
        Ok(retained.iter().map(|it| Value::of_bits(owned.contains(it))).collect())
    }
}
