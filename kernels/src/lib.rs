//! Fast CPU code for `linalg` on memrefs: tiles for caches and registers, vectors, and threads.
//!
//! A structured op becomes a call of a *kernel*, a function on flat buffers. `site` reads the op as a `nest`
//! of loops with strides, and `guard` keeps the op for operands that overlap. `plan` picks the order of the
//! loops and the shape of a tile, which `schedule` and `tile` then build.
//!
//! Each element of an output sees its terms in the order of the op's own loops, unless the body's flags or
//! [`Options::fast_math`] allow another. Start reading at [`Kernels::outline`].

mod access;
mod body;
mod cpu;
mod cursor;
mod function;
mod guard;
#[allow(missing_docs, reason = "only `internals` shows it")]
mod index;
#[allow(missing_docs, reason = "only `internals` shows it")]
mod nest;
#[allow(missing_docs, reason = "only `internals` shows it")]
mod parallel;
mod plan;
mod schedule;
#[allow(missing_docs, reason = "only `internals` shows it")]
mod site;
#[allow(missing_docs, reason = "only `internals` shows it")]
mod splats;
mod threads;
mod tile;

pub use cpu::Cpu;
use egret_dialects::internals::{Build, Mixed, Structured, decompose};
use egret_ir::{Builder, Diagnostic, Mapping, Module, Op, OpId, Order, Step, Type};
use indexmap::IndexMap;
use rustc_hash::FxHashSet;

use crate::index::Arithmetic;
use crate::nest::Nest;
use crate::parallel::is_on_host;
use crate::plan::Plan;
use crate::site::Site;
use crate::splats::Splats;
use crate::threads::Threads;

/// For Egret's own crates; no promise.
#[doc(hidden)]
pub mod internals {
    pub use crate::guard::are_apart;
    pub use crate::index::Arithmetic;
    pub use crate::nest::{GUESSED_COUNT, flat};
    pub use crate::parallel::{captures, is_on_host, is_parallel, ranges, trips};
    pub use crate::site::{linear, written_along};
    pub use crate::splats::Splats;
}

/// What to generate code for.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Options {
    /// The processor.
    pub cpu: Cpu,
    /// The most threads that an op may use. With `None`, the code asks Linux for its number of cores.
    pub threads: Option<u16>,
    /// Lets sums of floats be regrouped, and fused with their products.
    pub fast_math: bool,
}

impl Options {
    /// Exact code for `cpu`, on one thread.
    pub fn new(cpu: Cpu) -> Self {
        Self { cpu, threads: Some(1), fast_math: false }
    }
}

/// The kernels that a module calls, but only declares so far. Passes that run meanwhile do not pay for them.
#[must_use = "the module does not link until the kernels are defined"]
pub struct Kernels {
    options: Options,
    /// No symbol of the module starts with it.
    prefix: String,
    has_threads: bool,
    splats: Splats,
    /// Equal nests share a kernel. The flag says whether it runs on threads.
    plans: IndexMap<(Nest, bool), Plan>,
}

impl Kernels {
    /// Replaces the structured ops on memrefs in the functions of a valid `module` by calls. An op that no
    /// kernel can do stays. Tensors must have been bufferized.
    pub fn outline(module: &mut Module, options: Options) -> Result<Self, Diagnostic> {
        let symbols = module.symbols();
        let mut prefix = String::from("egret.");
        while symbols.keys().any(|name| name.starts_with(&prefix)) {
            prefix.insert(0, '_');
        }
        let has_threads =
            options.threads != Some(1) && !threads::IMPORTS.iter().any(|&name| symbols.contains_key(name));
        let mut kernels =
            Self { options, prefix, has_threads, splats: Splats::of(module), plans: IndexMap::new() };
        let mut fallbacks = FxHashSet::default();
        for function in functions(module) {
            module.rewrite(function, Order::OuterFirst, |builder, op| {
                if builder.module().op(op).name() == "linalg.softmax"
                    && is_on_memrefs(builder.module().op(op))
                {
                    return decompose(builder, op);
                }
                Ok(if fallbacks.contains(&op) { None } else { kernels.call(builder, op, &mut fallbacks) }
                    .unwrap_or(Step::Keep))
            })?;
        }
        for (number, (nest, is_threaded)) in kernels.plans.keys().enumerate() {
            let types = [nest.parameters(), vec![Type::Index; usize::from(*is_threaded)]].concat();
            function::declare(module, &kernels.name(number), &types);
        }
        Ok(kernels)
    }

    /// Gives the kernels their bodies, and puts the module's own parallel loops on threads.
    pub fn define(self, module: &mut Module) -> Result<(), Diagnostic> {
        let is_ours = |op: Op| op.symbol_name().is_some_and(|name| name.starts_with(&self.prefix));
        let others =
            module.ops(module.body()).iter().copied().filter(|&op| !is_ours(module.op(op))).collect();
        module.set_ops(module.body(), others);
        let mut threads = Threads::new(&self.prefix, self.options.threads);
        if self.has_threads {
            parallel::outline(module, &self.prefix, &mut threads)?;
        }
        for (number, ((nest, is_threaded), plan)) in self.plans.iter().enumerate() {
            let name = self.name(number);
            let own = if *is_threaded { threads::part_of(&name) } else { name.clone() };
            let kernel = schedule::define(module, &own, nest, plan, *is_threaded);
            module.set_attribute(kernel, "passthrough", self.options.cpu.attributes());
            if *is_threaded {
                threads.launch(module, &name, &nest.parameters(), plan.parts_per_thread())?;
            }
        }
        Ok(())
    }

    fn name(&self, number: usize) -> String {
        format!("{}kernel.{number}", self.prefix)
    }

    fn call(&mut self, builder: &mut Builder, id: OpId, fallbacks: &mut FxHashSet<OpId>) -> Option<Step> {
        let op = builder.module().op(id);
        let view = Structured::of(op).filter(|_| is_on_memrefs(op) && is_on_host(op))?;
        let is_alone = !op.ancestors().any(parallel::is_parallel);
        let site = Site::read(builder, &view, &self.splats, self.options.fast_math)?;
        let plan = Plan::new(&site.nest, self.options.cpu);
        let mut arguments = site.arguments;
        let wanted = builder.quotient(site.points, Mixed::Static(plan.grain));
        let is_threaded = self.has_threads
            && is_alone
            && plan.shared.is_some()
            && wanted.number().is_none_or(|threads| threads > 1);
        if is_threaded {
            arguments.push(builder.mixed(wanted));
        }
        let (number, _) = self.plans.insert_full((site.nest, is_threaded), plan);
        let call = |builder: &mut Builder| function::call(builder, &self.name(number), &arguments);
        match site.condition {
            None => call(builder),
            Some(condition) => {
                let fast = |builder: &mut Builder| {
                    call(builder);
                    Vec::new()
                };
                builder.if_else(condition, fast, |builder| {
                    fallbacks.insert(builder.copy(id, &mut Mapping::default()));
                    Vec::new()
                });
            }
        }
        Some(Step::ERASE)
    }
}

fn functions(module: &Module) -> Vec<OpId> {
    module.ops(module.body()).iter().copied().filter(|&op| module.op(op).name() == "func.func").collect()
}

fn is_on_memrefs(op: Op) -> bool {
    !op.module().types_of(op.operands()).any(|ty| matches!(ty, Type::Tensor(_)))
}
