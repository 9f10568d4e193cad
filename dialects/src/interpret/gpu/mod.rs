//! The `gpu` dialect. The blocks of a launch run one after another, and the threads of a block in step.
//!
//! All work is done when its op runs, so a token carries nothing. Device memory is memory that only kernels and
//! the ops of this dialect may touch.

mod collective;
mod races;
mod team;

use egret_ir::{Attribute, AttributeKind, FloatFormat, Op, Type, ValueId};
pub use races::{Races, Use};
use team::Team;

use super::machine::Machine;
use super::memory::Storage;
use super::value::Value;
use super::{Ran, ensure, stopped, undefined, unsupported};
use crate::gpu::{self, CLUSTER, IDS, Kernel, MAX_THREADS, SHARED_SIZE};
use crate::runner::positions;

/// As on NVIDIA's GPUs.
const SUBGROUP: usize = 32;

/// Where the thread that is running stands.
#[derive(Clone)]
pub struct Place {
    grid: [i64; 3],
    block: [i64; 3],
    cluster: [i64; 3],
    block_id: [i64; 3],
    /// Its position in the block, with x running fastest.
    rank: usize,
    pub dynamic_memory: Value,
}

/// The position of the item at `rank` among those of a box.
fn coordinates(rank: usize, [x, y, _]: [i64; 3]) -> [i64; 3] {
    let rank = rank as i64;
    [rank % x, rank / x % y, rank / x / y]
}

impl Place {
    fn threads(&self) -> usize {
        self.block.iter().product::<i64>() as usize
    }

    /// What the op `gpu.NAME` gives.
    fn number(&self, name: &str, axis: usize) -> Option<i64> {
        let thread = coordinates(self.rank, self.block)[axis];
        Some(match name {
            "thread_id" => thread,
            "block_id" => self.block_id[axis],
            "block_dim" => self.block[axis],
            "grid_dim" => self.grid[axis],
            "global_id" => self.block_id[axis] * self.block[axis] + thread,
            "cluster_id" => self.block_id[axis] / self.cluster[axis],
            "cluster_block_id" => self.block_id[axis] % self.cluster[axis],
            "cluster_dim" => self.grid[axis] / self.cluster[axis],
            "cluster_dim_blocks" => self.cluster[axis],
            "lane_id" => (self.rank % SUBGROUP) as i64,
            "subgroup_id" => (self.rank / SUBGROUP) as i64,
            "num_subgroups" => self.threads().div_ceil(SUBGROUP) as i64,
            "subgroup_size" => SUBGROUP as i64,
            _ => return None,
        })
    }
}

impl<'m> Machine<'m> {
    pub fn gpu(&mut self, op: Op<'m>, name: &str) -> Ran<Vec<Value>> {
        if self.place.is_some() {
            return self.in_kernel(op, name);
        }
        self.memory.is_on_device = true;
        let results = self.on_host(op, name);
        (self.memory.is_on_device, self.place) = (false, None);
        *self.memory.races.get_mut() = None;
        Ok(results?.into_iter().chain(op.group("asyncToken").iter().map(|_| Value::index(0))).collect())
    }

    fn on_host(&mut self, op: Op<'m>, name: &str) -> Ran<Option<Value>> {
        match name {
            "alloc" => {
                let storage =
                    if op.property("hostShared").is_some() { Storage::Heap } else { Storage::Device };
                let (ty, symbols) = (op.result_type(0), self.numbers(op.group("symbolOperands"))?);
                return self
                    .allocate(ty, &self.sizes(ty, op.group("dynamicSizes"))?, &symbols, storage)
                    .map(Some);
            }
            "dealloc" => self.memory.free(self.get(op.value("memref"))?.view()?.allocated)?,
            "memcpy" => self.memory.assign(&mut self.get(op.value("dst"))?, &self.get(op.value("src"))?)?,
            "memset" => {
                let (mut target, value) = (self.get(op.value("dst"))?, self.get(op.value("value"))?);
                let sizes = target.view()?.placement.sizes.clone();
                positions(&sizes)
                    .try_for_each(|at| self.memory.set_element(&mut target, &at, value.clone()))?;
            }
            "launch" | "launch_func" => self.launch(op)?,
            "printf" => self.print_formatted(op)?,
            "wait" | "host_register" | "host_unregister" | "set_default_device" => {}
            _ => return Err(stopped("is run outside a kernel")),
        }
        Ok(None)
    }

    fn in_kernel(&mut self, op: Op<'m>, name: &str) -> Ran<Vec<Value>> {
        let place = self.place.as_ref().ok_or_else(unsupported)?;
        match (name, place.number(name, gpu::axis(op))) {
            (_, Some(number)) => {
                let bound = op.property("upper_bound").and_then(Attribute::as_integer).unwrap_or(i64::MAX);
                let holds = if name.ends_with("_id") { number < bound } else { number <= bound };
                ensure(holds, "is past its upper bound").map(|()| vec![Value::index(number)])
            }
            ("dynamic_shared_memory", _) => Ok(vec![place.dynamic_memory.clone()]),
            ("printf", _) => self.print_formatted(op).map(|()| Vec::new()),
            _ if collective::is_collective(op) => {
                Err(stopped("cannot be interpreted inside this op or call"))
            }
            _ => Err(stopped("cannot be run by a kernel")),
        }
    }

    fn print_formatted(&mut self, op: Op) -> Ran {
        let Some(AttributeKind::String(format, _)) = op.property("format").map(Attribute::kind) else {
            return Err(unsupported());
        };
        let double = Type::Float(FloatFormat::F64);
        let promoted = |&value| match self.module.type_of(value) {
            ty @ Type::Float(_) if *ty != double => self.apply_as("fpext", ty, &double, &[self.get(value)?]),
            Type::Float(_) | Type::Integer(1, _) => self.get(value),
            _ => self.number(value).map(Value::index),
        };
        let values: Vec<Value> = op.operands().iter().map(promoted).collect::<Ran<_>>()?;
        self.print(self.formatted(format, &values)?)
    }

    fn launch(&mut self, op: Op<'m>) -> Ran {
        let three = |values: [ValueId; 3]| {
            Ok([self.number(values[0])?, self.number(values[1])?, self.number(values[2])?])
        };
        let [grid, block] = gpu::launch_sizes(op).map(three);
        let has_clusters = !op.group(CLUSTER[0]).is_empty();
        let cluster = if has_clusters { three(CLUSTER.map(|it| op.value(it)))? } else { [1; 3] };
        let (grid, block) = (grid?, block?);
        let fits = |&size: &i64| (0..=u32::MAX.into()).contains(&size);
        ensure(grid.iter().chain(&block).all(fits), "is given a size that is negative, or past 32 bits")?;
        if grid.contains(&0) || block.contains(&0) {
            return Ok(());
        }
        ensure(
            grid.iter().zip(cluster).all(|(a, b)| b > 0 && a % b == 0),
            "has a grid of no whole clusters",
        )?;
        if block.into_iter().fold(1, i64::saturating_mul) > MAX_THREADS {
            return Err(stopped(format!("has blocks of {block:?} threads, past the limit of {MAX_THREADS}")));
        }
        let kernel = if op.name() == gpu::LAUNCH { Some(op) } else { gpu::launched(op) };
        let kernel = kernel.filter(|it| [gpu::LAUNCH, gpu::FUNC].contains(&it.name()));
        let kernel = kernel.ok_or_else(|| stopped("launches a kernel that is compiled already"))?;
        for (name, actual) in [("known_grid_size", grid), ("known_block_size", block)] {
            if let Some(known) = gpu::known_size(kernel, name).filter(|&known| known != actual) {
                return Err(undefined(format!(
                    "gives the size {actual:?} to a kernel whose `{name}` is {known:?}"
                )));
            }
        }
        let bytes = self.numbers(op.group(SHARED_SIZE))?.pop().unwrap_or(0);
        let captured = if op.name() == gpu::LAUNCH { gpu::captures(op) } else { Vec::new() };
        let mut team =
            Team::new(captured.into_iter().filter_map(|it| Some((it, self.get(it).ok()?))).collect());
        let arguments = self.all(op.group("kernelOperands"))?;
        *self.memory.races.get_mut() = Some(Races::new(block));
        for position in positions(&[grid[2], grid[1], grid[0]]) {
            let (height, ty) =
                (self.memory.stack_height(), Type::memref([None], Type::integer(8), None, None));
            let dynamic_memory = self.allocate(&ty, &[bytes], &[], Storage::Stack)?;
            let block_id = [position[2], position[1], position[0]];
            self.place = Some(Place { grid, block, cluster, block_id, rank: 0, dynamic_memory });
            self.memory.races.get_mut().iter_mut().for_each(|races| races.start_block(block_id));
            self.run_block(kernel, &arguments, &mut team)?;
            self.memory.unwind(height);
        }
        Ok(())
    }

    fn run_block(&mut self, kernel: Op<'m>, arguments: &[Value], team: &mut Team) -> Ran {
        let (module, own) = (self.module, Kernel::of(kernel));
        // Each block has its own copy of a global or an allocation in workgroup memory.
        let is_shared = |op: Op| gpu::is_shared_global(op) || op.name().starts_with("memref.alloc");
        self.addresses.retain(|&owner, _| !is_shared(module.op(owner)));
        let buffers = |machine: &mut Self, buffers| -> Ran<Vec<Value>> {
            let buffer = |ty| machine.allocate(ty, &machine.sizes(ty, &[])?, &[], Storage::Stack);
            module.types_of(buffers).map(buffer).collect()
        };
        let (shared, mut place) =
            (buffers(self, own.workgroup)?, self.place.clone().ok_or_else(unsupported)?);
        let mut entering = Vec::new();
        for rank in 0..place.threads() {
            place.rank = rank;
            let id = |at: usize| place.number(IDS[at / 3], at % 3).map(Value::index);
            let ids = (arguments.len()..own.parameters.len()).filter_map(id).collect();
            entering.push((
                rank,
                [arguments.to_vec(), ids, shared.clone(), buffers(self, own.private)?].concat(),
            ));
        }
        team.start_block(place.threads());
        self.region_together(team, kernel.regions()[0], entering).map(drop)
    }
}
