//! Reads the functions of an LLVM module into the verifier's model, with LLVM 22's meaning.
//!
//! A value is its lanes: a vector's elements, an aggregate's fields. Anything that the surroundings
//! can see and that has no model of its own, such as an atomic access, is read as a call.

mod attributes;
mod calls;
mod constants;
mod instructions;
mod intrinsics;
mod libc;
mod listing;
mod memory;
mod metadata;
mod types;

use egret_rules::model::{Action, Builder, Exit, Function, Lane, PointerPromise, Unsupported};
use egret_rules::{Library, Scalar};
use inkwell::llvm_sys::LLVMOpcode::*;
use inkwell::llvm_sys::core::*;
use inkwell::module::Module;
use rustc_hash::{FxHashMap, FxHashSet};

use self::attributes::{Attributes, Site};
use self::metadata::Metadata;
use self::types::Layout;
use crate::handle::{BlockHandle, Handle};

type Result<T> = std::result::Result<T, Unsupported>;

/// The model of each function that `module`, which must be valid, defines.
pub fn models(module: &Module, library: &Library) -> Vec<(String, Result<Function>)> {
    let text = module.print_to_string().to_string_lossy().into_owned();
    let mut shared = Shared {
        layout: Layout::new(module),
        attributes: Attributes::new(module),
        metadata: Metadata::new(module),
        library_functions: libc::known_functions(module),
        digests: FxHashMap::default(),
    };
    let read = |(function, lines): (Handle, Vec<String>)| {
        let name = name_of(function);
        let (values, blocks, globals, edges) = Default::default();
        let is_ragged = |it: Handle| {
            it.opcode() == LLVMLoad
                && shared.layout.lanes(it.ty()).is_ok_and(|lanes| lanes.iter().any(|ty| ty.width() % 8 != 0))
        };
        let loads_ragged_bits = function.blocks().flat_map(BlockHandle::instructions).any(is_ragged);
        let reader = Reader {
            loads_ragged_bits,
            shared: &mut shared,
            builder: Builder::new(library, &name),
            values,
            blocks,
            globals,
            edges,
        };
        let model = reader.function(function, lines);
        (name, model)
    };
    Handle::definitions(module).zip(listing::bodies(&text)).map(read).collect()
}

/// A global without a name is known by its position among its kind.
fn name_of(global: Handle) -> String {
    if !global.name().is_empty() {
        return String::from_utf8_lossy(&global.name()).into_owned();
    }
    let is_function = global.is(LLVMIsAFunction);
    let earlier = |it: &Handle| {
        Handle::new(unsafe {
            if is_function { LLVMGetPreviousFunction(it.0) } else { LLVMGetPreviousGlobal(it.0) }
        })
    };
    let all = std::iter::successors(Some(global), earlier).skip(1).filter(|it| it.name().is_empty());
    format!("unnamed {} {}", if is_function { "function" } else { "global" }, all.count())
}

fn unsupported<T>(what: impl Into<String>) -> Result<T> {
    Err(Unsupported(what.into()))
}

/// What is worked out once for the module.
struct Shared<'ctx> {
    layout: Layout,
    attributes: Attributes<'ctx>,
    metadata: Metadata,
    /// The declared functions whose meaning LLVM takes from the C library.
    library_functions: FxHashSet<Handle>,
    digests: FxHashMap<Handle, u64>,
}

struct Reader<'a, 'ctx> {
    shared: &'a mut Shared<'ctx>,
    builder: Builder<'a>,
    values: FxHashMap<Handle, Vec<Lane>>,
    blocks: FxHashMap<BlockHandle, u32>,
    globals: FxHashMap<Handle, usize>,
    /// The block of the model that an edge leaves from, where that is not the edge's own source.
    edges: FxHashMap<(u32, u32), u32>,
    /// Whether the function loads an integer that is no whole number of bytes.
    loads_ragged_bits: bool,
}

impl Reader<'_, '_> {
    fn function(mut self, function: Handle, lines: Vec<String>) -> Result<Function> {
        let all: Vec<BlockHandle> = function.blocks().collect();
        self.blocks = all.iter().copied().zip(0..).collect();
        all[1..].iter().for_each(|_| _ = self.builder.new_block());
        let mut texts: FxHashMap<Handle, String> =
            all.iter().flat_map(|block| block.instructions()).zip(lines).collect();
        self.heading(function)?;
        let (order, mut phis) = (dominators_first(all[0]), Vec::new());
        for &block in &order {
            self.builder.block = self.blocks[&block];
            let mut labelled = Vec::new();
            for instruction in block.instructions() {
                let (name, text) = listing::split(texts.remove(&instruction).unwrap_or_default());
                let label = self.builder.label(name, text)?;
                self.builder.function.labels[label].identity = instruction.0 as usize;
                labelled.push((instruction, label));
                if instruction.opcode() == LLVMPHI {
                    let lanes: Vec<Lane> = self
                        .shared
                        .layout
                        .lanes(instruction.ty())?
                        .into_iter()
                        .map(|ty| self.builder.phi(ty))
                        .collect();
                    self.values.insert(instruction, lanes.clone());
                    phis.push((instruction, label, lanes));
                }
            }
            for (instruction, label) in labelled {
                self.builder.resume(label);
                let steps_before = self.builder.function.blocks[self.builder.block as usize].steps.len();
                let lanes = if instruction.is(LLVMIsATerminatorInst) {
                    self.terminator(function, instruction)
                } else {
                    self.instruction(instruction)
                }?;
                self.promise_metadata(instruction)?;
                let has_steps =
                    self.builder.function.blocks[self.builder.block as usize].steps.len() > steps_before;
                if !has_steps && !lanes.is_empty() && !matches!(instruction.opcode(), LLVMPHI | LLVMInvoke) {
                    self.builder.effect(Action::Nothing, &[]);
                }
                self.builder.function.labels[label].lanes.clone_from(&lanes);
                self.values.insert(instruction, lanes);
            }
        }
        let reachable: FxHashSet<BlockHandle> = order.into_iter().collect();
        for (phi, label, lanes) in phis {
            self.builder.resume(label);
            for (from, value) in phi.incoming().filter(|(from, _)| reachable.contains(from)) {
                let edge = (self.blocks[&from], self.blocks[&phi.block()]);
                self.builder.block = self.edges.get(&edge).copied().unwrap_or(edge.0);
                for (&lane, value) in lanes.iter().zip(self.operand(value)?) {
                    self.builder.incoming(lane, self.builder.block, value);
                }
            }
        }
        self.check_environment(function)?;
        Ok(self.builder.function)
    }

    /// The parameters, and what the function's own attributes say.
    fn heading(&mut self, function: Handle) -> Result<()> {
        let mut unnamed = 0..;
        for parameter in function.parameters() {
            let name = String::from_utf8_lossy(&parameter.name()).into_owned();
            let name = if name.is_empty() { unnamed.next().unwrap_or(0).to_string() } else { name };
            let lanes =
                self.builder.parameter(format!("%{name}"), &self.shared.layout.lanes(parameter.ty())?)?;
            self.values.insert(parameter, lanes);
        }
        let (site, mut passing) = (Site::Function(function), Vec::new());
        for (parameter, position) in function.parameters().zip(0..) {
            self.builder.resume(position);
            let (attributes, raw) =
                (self.shared.attributes.at(site, position as u32 + 1), self.values[&parameter].clone());
            let (lanes, rest) = self.apply_attributes(raw.clone(), &attributes)?;
            self.builder.set_text(attributes::in_words(&attributes));
            self.builder.function.labels[position].lanes.clone_from(&lanes);
            self.values.insert(parameter, lanes);
            passing.push(rest.passing);
            for promise in rest.promises {
                let modelled: &[PointerPromise] = match promise.split('(').next().unwrap_or_default() {
                    "noalias" => &[PointerPromise::NoAlias],
                    "readonly" => &[PointerPromise::NoWrite],
                    "writeonly" => &[PointerPromise::NoRead],
                    "readnone" => &[PointerPromise::NoRead, PointerPromise::NoWrite],
                    "captures" => &[PointerPromise::NoCapture],
                    "nofree" => &[],
                    _ => {
                        self.builder.inexact(format!("`{promise}` has no exact model"));
                        &[]
                    }
                };
                let model = &mut self.builder.function;
                model
                    .pointer_promises
                    .extend(raw.iter().flat_map(|&lane| modelled.iter().map(move |&it| (lane, it))));
                model.promises.push(format!("{promise} on parameter {position}"));
            }
        }
        let returned = attributes::unmodelled(&self.shared.attributes.at(site, 0));
        let own = self.shared.attributes.at(site, inkwell::llvm_sys::LLVMAttributeFunctionIndex);
        let (ty, convention) =
            unsafe { (LLVMGlobalGetValueType(function.0), LLVMGetFunctionCallConv(function.0)) };
        let model = &mut self.builder.function;
        model.signature = self.shared.layout.signature(ty, convention, &returned.passing, &passing);
        if unsafe { LLVMHasPersonalityFn(function.0) } != 0 {
            model.signature += &format!(
                " personality @{}",
                String::from_utf8_lossy(&Handle(unsafe { LLVMGetPersonalityFn(function.0) }).name())
            );
        }
        model.is_big_endian = self.shared.layout.is_big_endian;
        model.effects = attributes::effects(&own);
        model.promises.extend(
            attributes::function_promises(&own)
                .chain(returned.promises.iter().map(|it| format!("{it} on the result"))),
        );
        Ok(())
    }

    /// Some attributes change what floats or pointers mean.
    fn check_environment(&mut self, function: Handle) -> Result<()> {
        let steps = &self.builder.function.steps;
        let has = |test: fn(Scalar) -> bool| steps.iter().any(|step| test(step.ty));
        for attribute in
            self.shared.attributes.at(Site::Function(function), inkwell::llvm_sys::LLVMAttributeFunctionIndex)
        {
            let is_at_odds = match attribute.name() {
                "strictfp" => has(|ty| ty.format().is_some()),
                "null_pointer_is_valid" => has(|ty| ty == Scalar::Pointer),
                "presplitcoroutine" | "naked" => true,
                name => {
                    name.starts_with("\"denormal-fp-math")
                        && !attribute.text.ends_with("\"ieee,ieee\"")
                        && !attribute.text.ends_with("\"ieee\"")
                        && has(|ty| ty.format().is_some())
                }
            };
            if is_at_odds {
                return unsupported(format!("the attribute `{}`", attribute.text));
            }
        }
        Ok(())
    }

    fn terminator(&mut self, function: Handle, instruction: Handle) -> Result<Vec<Lane>> {
        let successors: Vec<u32> = instruction.successors().map(|block| self.blocks[&block]).collect();
        let exit = match instruction.opcode() {
            LLVMRet => {
                let lanes =
                    instruction.operands().next().map_or(Ok(Vec::new()), |value| self.operand(value))?;
                let attributes = self.shared.attributes.at(Site::Function(function), 0);
                let lanes = self.apply_attributes(lanes, &attributes)?.0;
                self.builder.exit(Exit::Return(lanes.clone()));
                if attributes.is_empty() {
                    return Ok(Vec::new());
                }
                self.builder.set_text(format!(
                    "{} {}",
                    self.builder.current_text(),
                    attributes::in_words(&attributes)
                ));
                return Ok(lanes);
            }
            LLVMBr if successors.len() == 1 => Exit::Branch(Vec::new(), successors[0]),
            LLVMBr => {
                Exit::Branch(vec![(self.scalar(instruction.operand(0))?, successors[0])], successors[1])
            }
            LLVMSwitch => {
                let value = self.scalar(instruction.operand(0))?;
                self.builder.effect(Action::RequireDefined, &[value]);
                let case = |(&block, position): (&u32, u32)| {
                    let constant =
                        self.scalar(Handle(unsafe { LLVMGetSwitchCaseValue(instruction.0, position) }))?;
                    Ok((self.builder.op("eq", &[], &[value, constant], Scalar::BOOL)?, block))
                };
                Exit::Branch(
                    successors.iter().zip(0..).skip(1).map(case).collect::<Result<_>>()?,
                    successors[0],
                )
            }
            LLVMInvoke => return self.invoke(instruction, [successors[0], successors[1]]),
            LLVMResume => {
                self.opaque(instruction)?;
                Exit::Unreachable
            }
            LLVMUnreachable => Exit::Unreachable,
            _ => return unsupported(format!("`{}`", self.mnemonic())),
        };
        self.builder.exit(exit);
        Ok(Vec::new())
    }

    /// The first word of the instruction that is being read.
    fn mnemonic(&self) -> &str {
        self.builder.current_text().split(' ').next().unwrap_or_default()
    }
}

/// The blocks that can be reached, in reverse postorder.
fn dominators_first(entry: BlockHandle) -> Vec<BlockHandle> {
    let successors = |block: BlockHandle| {
        Handle(unsafe { LLVMGetBasicBlockTerminator(block.0) }).successors().collect::<Vec<_>>()
    };
    let (mut order, mut seen, mut path) =
        (Vec::new(), FxHashSet::from_iter([entry]), vec![(entry, successors(entry))]);
    while let Some((block, rest)) = path.last_mut() {
        match rest.pop() {
            Some(next) if seen.insert(next) => path.push((next, successors(next))),
            Some(_) => {}
            None => {
                order.push(*block);
                path.pop();
            }
        }
    }
    order.reverse();
    order
}

/// The functions of `module` that are the C library's, by their names and types.
pub(crate) fn library_functions(module: &Module) -> FxHashSet<Handle> {
    libc::known_functions(module)
}
