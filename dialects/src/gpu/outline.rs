//! Makes a kernel, in a module of its own, of the body of each `gpu.launch`.

use egret_ir::{
    Attribute, BlockId, Builder, Diagnostic, FloatFormat, Mapping, Module, Op, OpId, OpParts, Order, Step,
    Traits, Type, ValueId,
};
use egret_passes::{Pass, Scope};
use rustc_hash::{FxHashMap, FxHashSet};

use super::function::{KERNEL, WORKGROUP_COUNT};
use super::launch::{BLOCK, CLUSTER, GRID, SHARED_SIZE, TERMINATOR};
use super::launch_func::{CONTAINER, reference};
use super::{FUNC, Kernel, LAUNCH, LAUNCH_FUNC, MODULE, id, launch_sizes};

/// The op behind each three arguments of a launch's body.
pub const IDS: [&str; 6] =
    ["block_id", "thread_id", "grid_dim", "block_dim", "cluster_id", "cluster_dim_blocks"];
/// How long a chain of ops is copied into a kernel to spare it an argument.
const MAX_SUNK_DEPTH: usize = 16;

pub fn passes() -> [Pass; 2] {
    [
        Pass::new(
            "gpu-kernel-outlining",
            Scope::Module,
            "Makes a kernel of the body of each `gpu.launch`, with its constants and the functions it calls.",
            |module, _| outline_kernels(module),
        ),
        Pass::new(
            "gpu-launch-sink-index-computations",
            Scope::Function,
            "Copies constants, sizes, comparisons and selections into a `gpu.launch` that has their operands.",
            |module, _| {
                let is_cheap = |op: Op| {
                    is_literal(op) || ["memref.dim", "arith.select", "arith.cmpi"].contains(&op.name())
                };
                let launches: Vec<OpId> =
                    module.walk(module.root()).filter(|op| op.name() == LAUNCH).map(Op::id).collect();
                launches.into_iter().for_each(|launch| sink(module, launch, is_cheap));
                Ok(())
            },
        ),
    ]
}

fn is_literal(op: Op) -> bool {
    op.traits().contains(Traits::CONSTANT_LIKE) || op.name() == "ub.poison"
}

/// Vectors, and numbers of other widths, cannot be the arguments of a flat kernel.
fn is_passable(ty: &Type) -> bool {
    use FloatFormat::{F16, F32, F64};
    matches!(ty, Type::Index | Type::Integer(1 | 8 | 16 | 32 | 64, _) | Type::Float(F16 | F32 | F64))
}

/// Whether a kernel must compute what `op` gives by itself. The optimiser may have merged its own op into this one.
fn must_be_repeated(op: Op) -> bool {
    let is_number = |ty: &Type| matches!(ty, Type::Vector(_) | Type::Integer(..) | Type::Float(_));
    ["arith.", "math.", "vector."].iter().any(|dialect| op.name().starts_with(dialect))
        && op.regions().is_empty()
        && op.effects().is_some_and(|all| all.is_empty())
        && op.module().types_of(op.results()).any(|ty| is_number(ty) && !is_passable(ty))
}

/// The values from outside that the body of `launch` uses, in order.
pub fn captures(launch: Op) -> Vec<ValueId> {
    let module = launch.module();
    let blocks = module.walk(launch.id()).flat_map(Op::regions).flat_map(|&region| module.blocks(region));
    let (inside, mut seen): (FxHashSet<BlockId>, _) = (blocks.copied().collect(), FxHashSet::default());
    let used = module.walk(launch.id()).skip(1).flat_map(Op::operands).map(|&it| module.resolved(it));
    used.filter(|&it| module.defining_block(it).is_none_or(|at| !inside.contains(&at)) && seen.insert(it))
        .collect()
}

/// Lets `build` put ops first in the body of `launch`, whose other ops then use what it maps values to.
fn prepend(module: &mut Module, launch: OpId, build: impl FnOnce(&mut Builder) -> Mapping) {
    let (entry, location) = (module.op(launch).entry(0), module.op(launch).location().clone());
    let entry = entry.expect("the launch is valid");
    let (users, old): (Vec<OpId>, _) =
        (module.walk(launch).skip(1).map(Op::id).collect(), module.take_ops(entry));
    let mapping = build(&mut Builder::new(module, entry).at(location));
    old.into_iter().for_each(|op| module.append_op(entry, op));
    for user in users {
        let mapped = |&value: &ValueId| *mapping.get(&module.resolved(value)).unwrap_or(&value);
        let operands: Vec<ValueId> = module.op(user).operands().iter().map(mapped).collect();
        module.set_operands(user, &operands);
    }
}

/// Copies into `launch` the cheap ops that it uses, where that makes it capture nothing new, or only
/// arguments in the place of what cannot be one.
fn sink(module: &mut Module, launch: OpId, is_cheap: fn(Op) -> bool) {
    struct Search {
        is_cheap: fn(Op) -> bool,
        captured: FxHashSet<ValueId>,
        verdicts: FxHashMap<OpId, bool>,
        sunk: Vec<OpId>,
    }
    fn can_sink(module: &Module, value: ValueId, depth: usize, search: &mut Search) -> bool {
        let source = module.defining_op(value).filter(|&op| depth < MAX_SUNK_DEPTH && (search.is_cheap)(op));
        let Some(op) = source else { return false };
        if let Some(&known) = search.verdicts.get(&op.id()) {
            return known;
        }
        let is_there = |&it: &ValueId| {
            can_sink(module, it, depth + 1, search)
                || search.captured.contains(&it)
                || must_be_repeated(op) && is_passable(module.type_of(it))
        };
        let sinks = op.operands().iter().all(is_there);
        search.verdicts.insert(op.id(), sinks);
        search.sunk.extend(sinks.then_some(op.id()));
        sinks
    }
    let used = captures(module.op(launch));
    let captured = used.iter().copied().collect();
    let mut search = Search { is_cheap, captured, verdicts: FxHashMap::default(), sunk: Vec::new() };
    used.into_iter().for_each(|value| _ = can_sink(module, value, 0, &mut search));
    prepend(module, launch, |builder| {
        let mut mapping = Mapping::default();
        search.sunk.into_iter().for_each(|op| _ = builder.copy(op, &mut mapping));
        mapping
    });
}

/// The symbols of a module, and the modules of kernels that go after each of its ops.
struct Table {
    symbols: FxHashMap<String, OpId>,
    /// The last suffix that each name was given.
    suffixes: FxHashMap<String, usize>,
    added: FxHashMap<OpId, Vec<OpId>>,
}

impl Table {
    fn fresh_name(&mut self, stem: &str) -> String {
        let (mut name, suffix) = (stem.to_owned(), self.suffixes.entry(stem.into()).or_default());
        while self.symbols.contains_key(&name) {
            name = format!("{stem}_{suffix}");
            *suffix += 1;
        }
        name
    }

    /// Copies of the symbols that `kernel` needs, directly or not.
    fn copies_for(&self, module: &mut Module, kernel: OpId) -> Result<Vec<OpId>, Diagnostic> {
        let (mut needed, mut next) = (vec![kernel], 0);
        while let Some(&holder) = needed.get(next) {
            for user in module.walk(holder) {
                let names = user.properties().iter().filter_map(|entry| entry.1.as_symbol());
                for target in names.filter_map(|name| Some(module.op(*self.symbols.get(name)?))) {
                    let is_variable =
                        target.name().ends_with(".global") && target.property("constant").is_none();
                    if is_variable && !is_shared_global(target) {
                        return Err(
                            user.error("a function that a kernel calls cannot use a variable of the host")
                        );
                    }
                    if !needed.contains(&target.id()) {
                        needed.push(target.id());
                    }
                }
            }
            next += 1;
        }
        Ok(needed[1..].iter().map(|&op| module.copy_op(op, &mut Mapping::default())).collect())
    }
}

pub fn is_shared_global(global: Op) -> bool {
    global.property("type").and_then(Attribute::as_type).is_some_and(is_in_workgroup)
}

/// Whether a memref lives in workgroup memory, by its name or by the number that both vendors give it.
pub fn is_in_workgroup(ty: &Type) -> bool {
    let number = ty.shaped().and_then(|memref| memref.memory_space()?.as_integer());
    super::space_of(ty) == Some("workgroup") || number == Some(3)
}

/// Replaces each `gpu.launch` by a `gpu.launch_func` of a new kernel, which has the name of its new module.
/// Constants are copied into the kernel; the other values that it uses, and globals, become its arguments.
pub fn outline_kernels(module: &mut Module) -> Result<(), Diagnostic> {
    let mut tables = FxHashMap::<OpId, Table>::default();
    module.rewrite(module.root(), Order::OuterFirst, |builder, launch| {
        let (module, op) = (builder.module(), builder.module().op(launch));
        if op.name() != LAUNCH {
            return Ok(Step::Keep);
        }
        let is_launch = |op: &Op| [LAUNCH, LAUNCH_FUNC].contains(&op.name());
        let inner = module.walk(launch).skip(1).find(is_launch);
        if let Some(nested) = inner.or(op.ancestors().any(|it| it.name() == MODULE).then_some(op)) {
            return Err(nested.error("a kernel cannot launch another"));
        }
        let is_member = |op: &Op| op.parent().is_some_and(|it| it.name() == "builtin.module");
        let member = [op].into_iter().chain(op.ancestors()).find(is_member).expect("the root is a module");
        let container = member.parent().expect("it is in a module");
        let table = tables.entry(container.id()).or_insert_with(|| {
            let members = module.ops(member.block().expect("it is in a module")).iter();
            let symbols = members.filter_map(|&it| Some((module.op(it).symbol_name()?.to_owned(), it)));
            Table { symbols: symbols.collect(), suffixes: FxHashMap::default(), added: FxHashMap::default() }
        });
        let wanted = |name| op.property(name).and_then(Attribute::as_symbol).map(str::to_owned);
        let stem = format!("{}_kernel", member.symbol_name().unwrap_or("main"));
        let module_name = table.fresh_name(&wanted("module").unwrap_or(stem));
        let name = wanted("function").map_or(module_name.clone(), |name| table.fresh_name(&name));
        let (member, location) = (member.id(), op.location().clone());

        let (kernel, arguments) = outline(builder, launch, &name);
        let members = [vec![kernel], table.copies_for(builder.module_mut(), kernel)?].concat();
        let body = builder.region(&[], |builder, _| members.into_iter().for_each(|op| builder.append(op)));
        let parts = OpParts::default().with_region(body).with("sym_name", Attribute::string(&module_name));
        let holder = builder.module_mut().create_op(MODULE, parts.at(location));
        table.added.entry(member).or_default().push(holder);
        table.symbols.insert(module_name.clone(), holder);

        let op = builder.module().op(launch);
        let names = [&["asyncDependencies"][..], &GRID, &BLOCK, &CLUSTER, &[SHARED_SIZE]].concat();
        let groups: Vec<&[ValueId]> =
            names.iter().map(|it| op.group(it)).chain([&arguments[..], &[]]).collect();
        let parts = OpParts::grouped(&groups, op.module().types_of(op.results()).cloned());
        Ok(Step::Replace(builder.values(LAUNCH_FUNC, parts.with("kernel", reference(&module_name, &name)))))
    })?;
    for (container, mut table) in tables {
        let body = module.op(container).entry(0).expect("a module has a block");
        let with_added = |&op: &OpId| [op].into_iter().chain(table.added.remove(&op).unwrap_or_default());
        let mut ops: Vec<OpId> = module.ops(body).iter().flat_map(with_added).collect();
        // These are of launches outside any function, which are gone.
        let mut others: Vec<OpId> = table.added.into_values().flatten().collect();
        others.sort();
        ops.extend(others);
        module.set_ops(body, ops);
        module.set_attribute(container, CONTAINER, Some(Attribute::unit()));
    }
    Ok(())
}

/// Moves the body of `launch` into a new `gpu.func`. Gives that, and the values to pass to it.
fn outline(builder: &mut Builder, launch: OpId, name: &str) -> (OpId, Vec<ValueId>) {
    // A copy of a global would not be the host's, so its buffer is passed.
    let is_hosts = |op: &Op| op.name() == "memref.get_global" && !is_in_workgroup(op.result_type(0));
    for global in builder.module().walk(launch).filter(is_hosts).map(Op::id).collect::<Vec<_>>() {
        let module = builder.module_mut();
        let block = module.op(global).block().expect("it is in the launch");
        module.set_ops(block, module.ops(block).iter().copied().filter(|&op| op != global).collect());
        builder.append(global);
    }
    let module = builder.module_mut();
    sink(module, launch, |op| is_literal(op) || must_be_repeated(op));
    let op = module.op(launch);
    let (arguments, old, region) = (captures(op), Kernel::of(op), op.regions()[0]);
    let used: FxHashSet<ValueId> = module.walk(launch).flat_map(Op::operands).copied().collect();
    let (ids, buffers) = (old.parameters.to_vec(), [old.workgroup, old.private].concat());
    let types: Vec<Type> = module.types_of(&arguments).cloned().collect();

    let mut parts = OpParts::default().with_region(region).at(op.location().clone());
    parts.set("function_type", Type::function(types.clone(), Vec::new()).into());
    for (property, sizes) in ["known_grid_size", "known_block_size"].into_iter().zip(launch_sizes(op)) {
        let size = |&it| i32::try_from(module.constant_integer(it)?).ok().filter(|&size| size > 0);
        if let Some(sizes) = sizes.iter().map(size).collect::<Option<Vec<_>>>() {
            parts.set(property, Attribute::i32_array(sizes));
        }
    }
    parts.attributes = vec![
        ("sym_name".into(), Attribute::string(name)),
        (KERNEL.into(), Attribute::unit()),
        (WORKGROUP_COUNT.into(), Attribute::i64(old.workgroup.len() as i64)),
    ];

    let entry = module.blocks(region)[0];
    let parameters: Vec<ValueId> = types.into_iter().map(|ty| module.append_argument(entry, ty)).collect();
    prepend(module, launch, |builder| {
        let ids = ids.into_iter().enumerate().filter(|(_, value)| used.contains(value));
        let ids = ids.map(|(at, value)| (value, id(builder, IDS[at / 3], at % 3)));
        ids.chain(arguments.iter().copied().zip(parameters.iter().copied())).collect()
    });
    module.set_arguments(entry, [parameters, buffers].concat());
    for block in module.blocks(region).to_vec() {
        let mut ops = module.ops(block).to_vec();
        if let Some(end) = ops.pop_if(|end| module.op(*end).name() == TERMINATOR) {
            ops.push(
                module.create_op("gpu.return", OpParts::default().at(module.op(end).location().clone())),
            );
            module.set_ops(block, ops);
        }
    }
    (module.create_op(FUNC, parts), arguments)
}
