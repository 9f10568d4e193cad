//! Makes a `func.func` of each `gpu.func`: its parameters, and its buffers in workgroup and private memory.

use egret_ir::{
    Attribute, Builder, Diagnostic, Module, Op, OpId, OpParts, Order, ShapedType, Step, Type, Uses, ValueId,
};
use egret_passes::cast;
use rustc_hash::FxHashSet;

use super::Vendor;
use crate::build::Mixed;
use crate::func::annotations;
use crate::gpu::function::{KERNEL, ON_ATTRIBUTIONS, WORKGROUP_COUNT};
use crate::gpu::{FUNC, Kernel, MAX_THREADS, is_in_workgroup, known_block_size, space_of};
use crate::to_llvm::code::Code;
use crate::to_llvm::descriptor::{View, element_type, pointer_into};
use crate::to_llvm::runtime::linkage;
use crate::to_llvm::types::{I64, address_space, array, convert_type, pointer_in};

/// The number of workgroup memory, for both vendors.
const WORKGROUP: u32 = 3;
/// The number that programs for either vendor give private memory.
const PRIVATE: i64 = 5;
/// The widest load takes so many bytes.
const ALIGNMENT: i64 = 16;
/// The ops that never ask for the size of a memref.
const BLIND_TO_SIZE: [&str; 8] = [
    "memref.atomic_rmw",
    "memref.generic_atomic_rmw",
    "memref.load",
    "memref.prefetch",
    "memref.reinterpret_cast",
    "memref.store",
    "vector.load",
    "vector.store",
];

/// Private memory becomes the default space, in which the stack is addressed.
fn numbered(ty: &Type) -> Type {
    let memref = match ty {
        Type::MemRef(memref) => memref,
        Type::Function(function) => {
            let [inputs, results] =
                [&function.inputs, &function.results].map(|it| it.iter().map(numbered).collect());
            return Type::function(inputs, results);
        }
        _ => return ty.clone(),
    };
    let space = match (space_of(ty), memref.memory_space().and_then(Attribute::as_integer)) {
        (Some("global"), _) => Some(Attribute::i64(1)),
        (Some("workgroup"), _) => Some(Attribute::i64(WORKGROUP.into())),
        (Some("private"), _) | (_, Some(PRIVATE)) => None,
        _ => return ty.clone(),
    };
    let attributes = memref.layout().cloned().into_iter().chain(space).collect();
    Type::MemRef(ShapedType { attributes, ..(**memref).clone() }.into())
}

/// Gives the memory spaces of this dialect the numbers that LLVM knows them by.
pub fn number_spaces(code: &mut Module) {
    for id in code.walk(code.root()).map(Op::id).collect::<Vec<_>>() {
        let op = code.op(id);
        let arguments =
            op.regions().iter().flat_map(|&it| code.blocks(it)).flat_map(|&it| code.arguments(it));
        let values: Vec<ValueId> = op.results().iter().chain(arguments).copied().collect();
        for (name, held) in op.properties().to_vec() {
            if let Some(ty) = held.as_type() {
                code.set_property(id, &name, Some(numbered(ty).into()));
            }
        }
        values.into_iter().for_each(|value| code.set_type(value, numbered(code.type_of(value))));
    }
}

pub fn lower(code: &mut Module, vendor: &dyn Vendor, has_bare_pointers: bool) -> Result<(), Diagnostic> {
    let (uses, mut globals) = (Uses::new(code, code.root()), Globals(code.symbols().into_keys().collect()));
    let lowered = code.rewrite(code.root(), Order::OuterFirst, |builder, id| {
        let op = builder.module().op(id);
        Ok(Step::Replace(match op.name() {
            "gpu.return" => builder.values("func.return", op.parts()),
            "gpu.dynamic_shared_memory" => {
                let ty = op.result_type(0).clone();
                vec![globals.buffer(builder, "dynamic_shared", &ty, ALIGNMENT)]
            }
            "memref.alloc" | "memref.alloca" if is_in_workgroup(op.result_type(0)) => {
                let ty = op.result_type(0).clone();
                check_buffer(op, &ty, WORKGROUP)?;
                let wish = op.property("alignment").and_then(Attribute::as_integer).unwrap_or(0);
                vec![globals.buffer(builder, "workgroup", &ty, wish.max(ALIGNMENT))]
            }
            "memref.dealloc" if is_in_workgroup(op.operand_type(0)) => Vec::new(),
            FUNC => {
                let is_bare = has_bare_pointers && op.attribute(KERNEL).is_some();
                check_limits(op, vendor)?;
                place_buffers(builder, id, &mut globals)?;
                if is_bare {
                    pass_pointers(builder, id, &uses)?;
                }
                builder.values("func.func", header(builder.module().op(id), vendor))
            }
            _ => return Ok(Step::Keep),
        }))
    });
    lowered.map(drop)
}

/// The vendors' tools would refuse these without naming a place.
fn check_limits(function: Op, vendor: &dyn Vendor) -> Result<(), Diagnostic> {
    let fits = |sizes: &[i64; 3]| {
        sizes.iter().all(|&it| it > 0) && sizes.iter().copied().fold(1, i64::saturating_mul) <= MAX_THREADS
    };
    if let Some(sizes) = known_block_size(function).filter(|sizes| !fits(sizes)) {
        return Err(
            function.error(format!("a block has 1 to {MAX_THREADS} threads, so it cannot be {sizes:?}"))
        );
    }
    let module = function.module();
    let allocations =
        module.walk(function.id()).filter(|op| matches!(op.name(), "memref.alloc" | "memref.alloca"));
    let allocated = allocations.map(|op| op.result_type(0)).filter(|ty| is_in_workgroup(ty));
    let buffers = module.types_of(Kernel::of(function).workgroup).chain(allocated);
    let (bytes, limit) = (buffers.map(least_bytes).fold(0, u64::saturating_add), vendor.workgroup_bytes());
    match bytes <= limit {
        true => Ok(()),
        false => Err(function
            .error(format!("this needs {bytes} bytes of workgroup memory, past the limit of {limit}"))),
    }
}

fn least_bytes(ty: &Type) -> u64 {
    match ty.shaped() {
        Some(shaped) => shaped.count().unwrap_or(0).saturating_mul(least_bytes(&shaped.element)),
        None => ty.width().unwrap_or(0).div_ceil(8).into(),
    }
}

fn header(op: Op, vendor: &dyn Vendor) -> OpParts {
    let (module, mut parts) = (op.module(), op.parts());
    let inputs = module.types_of(module.arguments(op.entry(0).expect("it has a body"))).cloned().collect();
    let results = crate::func::signature(op).map_or(Vec::new(), |it| it.results.clone());
    parts.properties.retain(|entry| ["arg_attrs", "res_attrs"].contains(&&*entry.0));
    parts.attributes.retain(|entry| &*entry.0 != WORKGROUP_COUNT);
    if op.attribute(KERNEL).is_some() {
        parts.attributes.extend(vendor.kernel_attributes(known_block_size(op)));
    }
    parts.with("function_type", Type::function(inputs, results))
}

/// The memref of the type `ty` that starts at `address`. What the type leaves open is poison.
fn memref_at(builder: &mut Builder, address: ValueId, ty: &Type) -> ValueId {
    let view = View::stated(ty, address).unwrap_or_else(|| {
        let size = Mixed::Dynamic(builder.poison(&I64));
        View::contiguous(builder, address, address, vec![size])
    });
    let descriptor = view.pack(builder, ty);
    cast(builder, descriptor, ty)
}

/// The names of the module's symbols.
struct Globals(FxHashSet<String>);

impl Globals {
    /// A buffer in workgroup memory. All those without a static size start at one address, which the launch gives.
    fn buffer(&mut self, builder: &mut Builder, stem: &str, ty: &Type, alignment: i64) -> ValueId {
        let mut names = (self.0.len()..).map(|number| format!("{stem}_{number}"));
        let name = names.find(|name| self.0.insert(name.clone())).expect("numbers do not run out");
        let (count, body) = (ty.shaped().and_then(ShapedType::count), builder.module().body());
        let parts = OpParts::default()
            .with_region(builder.module_mut().create_region())
            .with("sym_name", Attribute::string(&name))
            .with("global_type", array(count.unwrap_or(0), &element_type(ty)))
            .with("linkage", linkage(if count.is_some() { "internal" } else { "external" }))
            .with("addr_space", Attribute::i32(WORKGROUP as i32))
            .with("alignment", Attribute::i64(alignment));
        builder.at_start(body, |builder| builder.op("llvm.mlir.global", parts));
        let pointer = pointer_in(WORKGROUP);
        let parts = OpParts::new([], [pointer.clone()]).with("global_name", Attribute::symbol(&name));
        let mut address = builder.value("llvm.mlir.addressof", parts);
        if pointer_into(ty) != pointer {
            address = builder.value("llvm.addrspacecast", OpParts::new([address], [pointer_into(ty)]));
        }
        memref_at(builder, address, ty)
    }
}

fn check_buffer(owner: Op, ty: &Type, own_space: u32) -> Result<(), Diagnostic> {
    let is_plain = |it: &ShapedType| {
        it.layout().is_none()
            && it.count().is_some_and(|count| count < 1 << 31)
            && address_space(it).is_some_and(|space| space == 0 || space == own_space)
    };
    match ty.shaped().is_some_and(is_plain) && convert_type(ty).is_some() {
        true => Ok(()),
        false => {
            Err(owner
                .error(format!("a kernel's own buffer needs a static size and no layout, unlike `{ty}`")))
        }
    }
}

fn place_buffers(builder: &mut Builder, function: OpId, globals: &mut Globals) -> Result<(), Diagnostic> {
    let op = builder.module().op(function);
    let (kernel, entry) = (Kernel::of(op), op.entry(0).expect("it has a body"));
    let mut buffers = Vec::new();
    for ((own, name), spaces) in
        [kernel.workgroup, kernel.private].into_iter().zip(ON_ATTRIBUTIONS).zip([3, 0])
    {
        let marks = annotations(op, name);
        for (at, &buffer) in own.iter().enumerate() {
            let ty = op.module().type_of(buffer);
            check_buffer(op, ty, spaces)?;
            let wish =
                marks.get(at).and_then(|all| all.iter().find(|it| &*it.0 == "llvm.align")?.1.as_integer());
            buffers.push((buffer, ty.clone(), wish.unwrap_or(0).max(ALIGNMENT), spaces == WORKGROUP));
        }
    }
    let parameters = kernel.parameters.to_vec();
    for (buffer, ty, alignment, is_shared) in buffers {
        let placed = builder.at_start(entry, |builder| match is_shared {
            true => globals.buffer(builder, "workgroup", &ty, alignment),
            false => {
                let parts = OpParts::grouped(&[&[], &[]], [ty]).with("alignment", Attribute::i64(alignment));
                builder.value("memref.alloca", parts)
            }
        });
        builder.module_mut().replace(buffer, placed);
    }
    builder.module_mut().set_arguments(entry, parameters);
    Ok(())
}

/// Makes each memref among the parameters a pointer to its first element.
fn pass_pointers(builder: &mut Builder, function: OpId, uses: &Uses) -> Result<(), Diagnostic> {
    let entry = builder.module().op(function).entry(0).expect("it has a body");
    let mut parameters = builder.module().arguments(entry).to_vec();
    for parameter in &mut parameters {
        let (module, old, ty) = (builder.module(), *parameter, builder.type_of(*parameter));
        let Type::MemRef(memref) = &ty else { continue };
        let is_flat = ty.sizes() == [None] && memref.layout().is_none();
        if convert_type(&ty).is_none() || !is_flat && View::stated(&ty, old).is_none() {
            let message = format!("a kernel takes a pointer for a static or flat memref, but not for `{ty}`");
            return Err(module.op(function).error(message));
        }
        let mut users = uses.of(old).iter().map(|it| module.op(it.0));
        if let Some(user) = users.find(|user| is_flat && !BLIND_TO_SIZE.contains(&user.name())) {
            let message = format!(
                "`{}` may need the size of a buffer, but the kernel has only its address",
                user.name()
            );
            return Err(user.error(message));
        }
        *parameter = builder.module_mut().append_argument(entry, pointer_into(&ty));
        let back = builder.at_start(entry, |builder| memref_at(builder, *parameter, &ty));
        builder.module_mut().replace(old, back);
    }
    builder.module_mut().set_arguments(entry, parameters);
    Ok(())
}
