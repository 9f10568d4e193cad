//! Builds launches on a grid of one axis, and the ops that all generated kernels need.

use egret_dialects::internals::Mixed::{Dynamic, Static};
use egret_dialects::internals::gpu::address_space;
use egret_dialects::internals::{Build, Mixed};
use egret_ir::{Attribute, Builder, OpParts, Type, ValueId};

use crate::Limits;
use crate::layout::bytes_of;
use crate::numbers::{Arithmetic, Numbers, lane_of};

/// The lanes of a vector access.
pub const LANES: i64 = 4;
/// The most trips of a loop that one launch does in order. Drivers end kernels that run long, and Mesa's software
/// driver leaves all loops of a thread after 65,535 trips.
pub const TRIPS_PER_LAUNCH: i64 = 1 << 13;

/// What a thread knows of itself.
pub struct Thread {
    /// Within its workgroup.
    pub id: Mixed,
    pub shared: Vec<ValueId>,
    group: Mixed,
    groups: Mixed,
    threads: i64,
    /// Whether each workgroup has just one piece of the work.
    is_covered: bool,
}

/// Launches workgroups of `threads` for so many `pieces` of work. `shared` has the length and the element of each
/// buffer in workgroup memory.
pub fn launch(
    builder: &mut Builder,
    limits: &Limits,
    (pieces, threads): (Mixed, i64),
    shared: &[(i64, Type)],
    body: impl FnOnce(&mut Builder, &Thread),
) {
    let groups = builder.least(pieces, Static(limits.grid.max(1).into()));
    let sizes =
        [groups, Static(1), Static(1), Static(threads), Static(1), Static(1)].map(|it| builder.mixed(it));
    let buffer = |(length, element): &(i64, Type)| {
        Type::memref([Some(*length)], element.clone(), None, Some(address_space("workgroup")))
    };
    let arguments: Vec<Type> =
        std::iter::repeat_n(Type::Index, 12).chain(shared.iter().map(buffer)).collect();
    let region = builder.region(&arguments, |builder, own| {
        let thread = Thread {
            id: Dynamic(own[3]),
            shared: own[12..].to_vec(),
            group: Dynamic(own[0]),
            groups: if let Static(_) = groups { groups } else { Dynamic(own[6]) },
            threads,
            is_covered: groups == pieces,
        };
        body(builder, &thread);
        builder.op("gpu.terminator", OpParts::default());
    });
    let operands: Vec<&[ValueId]> =
        [&[][..]].into_iter().chain(sizes.chunks(1)).chain([&[][..]; 4]).collect();
    let op = builder.op("gpu.launch", OpParts::grouped(&operands, []).with_region(region));
    builder.module_mut().set_attribute(
        op,
        "workgroup_attributions",
        Some(Attribute::i64(shared.len() as i64)),
    );
}

/// Launches a thread for each of `count` items.
pub fn for_each_item(
    builder: &mut Builder,
    limits: &Limits,
    count: Mixed,
    body: impl FnOnce(&mut Builder, Mixed),
) {
    let pieces = builder.covering(count, Static(limits.group()));
    launch(builder, limits, (pieces, limits.group()), &[], |builder, thread| {
        thread.items(builder, [Static(0), count], body)
    });
}

impl Thread {
    /// Visits the pieces of its workgroup, of which the launch has `pieces`.
    pub fn pieces(&self, builder: &mut Builder, pieces: Mixed, body: impl FnOnce(&mut Builder, Mixed)) {
        match self.is_covered {
            true => body(builder, self.group),
            false => builder.each([self.group, pieces, self.groups], body),
        }
    }

    /// Visits its share of a range. Neighbouring threads have neighbouring items.
    pub fn items(
        &self,
        builder: &mut Builder,
        [from, to]: [Mixed; 2],
        body: impl FnOnce(&mut Builder, Mixed),
    ) {
        let own = builder.stepped(self.id, self.group, Static(self.threads));
        let (first, all) = (builder.sum(from, own), builder.product(self.groups, Static(self.threads)));
        match (from, to, all) {
            _ if from == to => {}
            (Static(from), Static(to), Static(all)) if to - from <= all => {
                let has_one =
                    if to - from == all { crate::numbers::TRUE } else { builder.less(first, Static(to)) };
                builder.when(has_one, |builder| body(builder, first));
            }
            _ => builder.each([first, to, all], body),
        }
    }
}

/// On the host: visits runs of at most [`TRIPS_PER_LAUNCH`] that cover `count`, which is positive.
pub fn in_runs(builder: &mut Builder, count: Mixed, body: impl FnOnce(&mut Builder, [Mixed; 2])) {
    builder.each([Static(0), count, Static(TRIPS_PER_LAUNCH)], |builder, from| {
        let full = builder.sum(from, Static(TRIPS_PER_LAUNCH));
        let to = builder.least(full, count);
        body(builder, [from, to]);
    });
}

pub fn barrier(builder: &mut Builder) {
    builder.op("gpu.barrier", OpParts::default());
}

pub fn zero(builder: &mut Builder, ty: &Type) -> ValueId {
    builder.integer(0, ty)
}

pub fn load(builder: &mut Builder, buffer: ValueId, place: Mixed) -> ValueId {
    let place = builder.mixed(place);
    builder.load(buffer, &[place])
}

pub fn store(builder: &mut Builder, value: ValueId, buffer: ValueId, place: Mixed) {
    let place = builder.mixed(place);
    builder.store(value, buffer, &[place]);
}

/// Whether a vector of it lies in memory as its elements do.
pub fn has_vectors(element: &Type) -> bool {
    *element != Type::integer(1) && *element != Type::Index
}

/// Buffers start at multiples of 16 bytes.
fn alignment(element: &Type) -> Attribute {
    Attribute::i64((LANES * bytes_of(element)).min(16))
}

/// [`LANES`] elements from a `place` that is a multiple of that.
pub fn load_lanes(builder: &mut Builder, buffer: ValueId, place: Mixed) -> Vec<ValueId> {
    let (element, place) = (builder.type_of(buffer).element().clone(), builder.mixed(place));
    let parts = OpParts::new([buffer, place], [Type::vector(LANES as u64, element.clone())]);
    let vector = builder.value("vector.load", parts.with("alignment", alignment(&element)));
    (0..LANES).map(|lane| lane_of(builder, vector, lane)).collect()
}

pub fn store_lanes(builder: &mut Builder, lanes: &[ValueId], buffer: ValueId, place: Mixed) {
    let (element, place) = (builder.type_of(buffer).element().clone(), builder.mixed(place));
    let parts = OpParts::new(lanes.iter().copied(), [Type::vector(LANES as u64, element.clone())]);
    let vector = builder.value("vector.from_elements", parts);
    builder
        .op("vector.store", OpParts::new([vector, buffer, place], []).with("alignment", alignment(&element)));
}
