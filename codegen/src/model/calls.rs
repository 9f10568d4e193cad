//! Calls, and the instructions that are read as calls.

use std::rc::Rc;

use egret_rules::Scalar;
use egret_rules::model::{Action, Call, Effects, Exit, Lane, Reach};
use inkwell::llvm_sys::LLVMOpcode::*;
use inkwell::llvm_sys::core::*;
use inkwell::llvm_sys::{LLVMAttributeFunctionIndex, LLVMTailCallKind, LLVMTypeKind};

use super::attributes::{self, Attribute, Site};
use super::instructions::fast_math;
use super::types::Layout;
use super::{Reader, Result, name_of, unsupported};
use crate::handle::Handle;

/// A call, with its arguments as their attributes leave them.
pub(super) struct CallSite {
    pub instruction: Handle,
    /// The function that it calls, if that is known and of the call's type.
    pub callee: Option<Handle>,
    pub arguments: Vec<Vec<Lane>>,
    pub results: Vec<Scalar>,
    pub call: Call,
    /// The argument that it is promised to return.
    returned: Option<usize>,
}

/// The tag and the operands of each operand bundle.
pub(super) fn bundles(call: Handle) -> Vec<(String, Vec<Handle>)> {
    let read = |position| unsafe {
        let (bundle, mut length) = (LLVMGetOperandBundleAtIndex(call.0, position), 0);
        let start = LLVMGetOperandBundleTag(bundle, &mut length);
        let tag = String::from_utf8_lossy(std::slice::from_raw_parts(start.cast(), length)).into_owned();
        let operands = (0..LLVMGetNumOperandBundleArgs(bundle))
            .map(|at| Handle(LLVMGetOperandBundleArgAtIndex(bundle, at)))
            .collect();
        LLVMDisposeOperandBundle(bundle);
        (tag, operands)
    };
    (0..unsafe { LLVMGetNumOperandBundles(call.0) }).map(read).collect()
}

impl Reader<'_, '_> {
    fn attributes_of(
        &mut self,
        instruction: Handle,
        callee: Option<Handle>,
        index: u32,
    ) -> Vec<Rc<Attribute>> {
        let sites = [Site::Call(instruction)].into_iter().chain(callee.map(Site::Function));
        sites.flat_map(|site| self.shared.attributes.at(site, index)).collect()
    }

    fn site(&mut self, instruction: Handle) -> Result<CallSite> {
        let (target, ty) =
            unsafe { (Handle(LLVMGetCalledValue(instruction.0)), LLVMGetCalledFunctionType(instruction.0)) };
        let convention = unsafe { LLVMGetInstructionCallConv(instruction.0) };
        let is_direct = target.is(LLVMIsAFunction)
            && unsafe {
                LLVMGlobalGetValueType(target.0) == ty && LLVMGetFunctionCallConv(target.0) == convention
            };
        let (callee, mut call) = (is_direct.then_some(target), Call::default());
        let own = self.attributes_of(instruction, callee, LLVMAttributeFunctionIndex);
        if own.iter().any(|attribute| attribute.name() == "returns_twice") {
            return unsupported("a call that returns twice");
        }
        if own.iter().any(|attribute| attribute.name() == "allockind") {
            self.builder.inexact("an allocator has no exact model");
        }
        (call.effects, call.promises) =
            (attributes::effects(&own), attributes::function_promises(&own).collect());
        let (mut arguments, mut passing, mut returned) = (Vec::new(), Vec::new(), None);
        for (argument, position) in
            instruction.operands().zip(0..unsafe { LLVMGetNumArgOperands(instruction.0) })
        {
            let is_metadata = unsafe { LLVMGetTypeKind(argument.ty()) } == LLVMTypeKind::LLVMMetadataTypeKind;
            let lanes = if is_metadata { Vec::new() } else { self.operand(argument)? };
            let attributes = self.attributes_of(instruction, callee, position + 1);
            let (lanes, mut rest) = self.apply_attributes(lanes, &attributes)?;
            let is_variadic = position >= unsafe { LLVMCountParamTypes(ty) };
            rest.passing.extend(is_variadic.then(|| Layout::spell(argument.ty())));
            rest.passing.extend(is_metadata.then(|| self.shared.metadata.digest(argument)));
            if rest.passing.iter().any(|it| it.starts_with("byval")) {
                call.effects.reads = call.effects.reads.max(Reach::Arguments);
            }
            returned =
                returned.or(rest.promises.iter().any(|it| it == "returned").then_some(position as usize));
            call.promises
                .extend(rest.promises.iter().map(|promise| format!("{promise} on argument {position}")));
            arguments.push(lanes);
            passing.push(rest.passing);
        }
        let result = attributes::unmodelled(&self.attributes_of(instruction, callee, 0));
        call.promises.extend(
            result
                .promises
                .iter()
                .map(|promise| format!("{promise} on the result"))
                .chain(self.shared.metadata.promises(instruction)),
        );
        if instruction.opcode() == LLVMCall
            && matches!(
                unsafe { LLVMGetTailCallKind(instruction.0) },
                LLVMTailCallKind::LLVMTailCallKindTail | LLVMTailCallKind::LLVMTailCallKindMustTail
            )
        {
            call.promises.push("tail".to_owned());
        }
        if result.promises.iter().any(|promise| promise == "noalias") {
            self.builder.inexact("a `noalias` result has no exact model");
        }
        call.has_body = callee.is_some_and(|callee| callee.blocks().next().is_some());
        let on_site = self.shared.attributes.at(Site::Call(instruction), LLVMAttributeFunctionIndex);
        if let Some((text, _)) = self.builder.current_text().rsplit_once(" #").filter(|_| !on_site.is_empty())
        {
            let said =
                on_site.iter().map(|attribute| &attribute.text[..]).filter(|text| !text.starts_with('"'));
            self.builder.set_text([text].into_iter().chain(said).collect::<Vec<_>>().join(" "));
        }
        call.name = match callee {
            Some(callee) => format!("@{}", name_of(callee)),
            None if target.is(LLVMIsAInlineAsm) => {
                if unsafe { LLVMGetInlineAsmHasSideEffects(target.0) } != 0 {
                    call.effects = Effects::default();
                }
                self.builder.inexact("inline assembly has no model");
                target.text()
            }
            None => {
                let pointer = self.scalar(target)?;
                self.builder.effect(Action::RequireDefined, &[pointer]);
                arguments.push(vec![pointer]);
                call.is_indirect = true;
                if target.is(LLVMIsAConstant) {
                    self.builder
                        .inexact("a call of a function as another kind of function has no exact model");
                }
                "a pointer".to_owned()
            }
        };
        call.key = format!(
            "{} as {}",
            call.name,
            self.shared.layout.signature(ty, convention, &result.passing, &passing)
        );
        Ok(CallSite {
            instruction,
            callee,
            arguments,
            results: self.shared.layout.lanes(instruction.ty())?,
            call,
            returned,
        })
    }

    pub(super) fn call(&mut self, instruction: Handle) -> Result<Vec<Lane>> {
        let site = self.site(instruction)?;
        let (callee, lanes) = (site.callee, self.with_known_meaning(&site)?);
        let lanes = lanes.map_or_else(|| self.unknown_call(site), Ok)?;
        self.result(instruction, callee, lanes)
    }

    fn with_known_meaning(&mut self, site: &CallSite) -> Result<Option<Vec<Lane>>> {
        let Some(callee) = site.callee else { return Ok(None) };
        let attributes = self.attributes_of(site.instruction, site.callee, LLVMAttributeFunctionIndex);
        let is_library = self.shared.library_functions.contains(&callee)
            && attributes.iter().all(|it| it.name() != "nobuiltin")
            && !self.shuns_library(site);
        let lanes = match unsafe { LLVMGetIntrinsicID(callee.0) } {
            0 if is_library => self.library_function(&site.call.name[1..], site)?,
            0 => return Ok(None),
            number => {
                let mut length = 0;
                let start = unsafe { LLVMIntrinsicGetName(number, &mut length) };
                let name =
                    String::from_utf8_lossy(unsafe { std::slice::from_raw_parts(start.cast(), length) });
                self.intrinsic(name.trim_start_matches("llvm."), site)?
            }
        };
        match lanes {
            Some(_) if !site.call.effects.may_return => self.builder.require_nothing(),
            Some(_) if site.call.name.starts_with("@llvm.mem") => {}
            Some(_) => {
                let promises = self
                    .own_promises(site)
                    .into_iter()
                    .map(|promise| format!("{promise} at a call of {}", site.call.name));
                self.builder.function.promises.extend(promises.collect::<Vec<_>>());
            }
            None => self.builder.inexact(format!("{} has no exact model", site.call.name)),
        }
        Ok(lanes)
    }

    /// Whether the caller was compiled with `-fno-builtin`, for all functions or for this callee.
    fn shuns_library(&mut self, site: &CallSite) -> bool {
        let caller = Site::Function(Handle(unsafe { LLVMGetBasicBlockParent(site.instruction.block().0) }));
        let names = ["\"no-builtins\"".to_owned(), format!("\"no-builtin-{}\"", &site.call.name[1..])];
        self.shared
            .attributes
            .at(caller, LLVMAttributeFunctionIndex)
            .iter()
            .any(|it| names.iter().any(|name| name == it.name()))
    }

    /// What a call with a known meaning promises beyond what its callee does.
    pub(super) fn own_promises(&mut self, site: &CallSite) -> Vec<String> {
        let takes_pointer =
            site.arguments.iter().flatten().any(|&lane| self.builder.ty(lane) == Scalar::Pointer);
        let mut promises: Vec<String> =
            site.call.promises.iter().filter(|it| *it == "tail" && takes_pointer).cloned().collect();
        for index in (0..=site.arguments.len() as u32).chain([LLVMAttributeFunctionIndex]) {
            let declared = site
                .callee
                .map_or(Vec::new(), |callee| self.shared.attributes.at(Site::Function(callee), index));
            let mut own = self.shared.attributes.at(Site::Call(site.instruction), index);
            own.retain(|attribute| declared.iter().all(|it| it.text != attribute.text));
            promises.extend(match index {
                _ if index == LLVMAttributeFunctionIndex => own
                    .iter()
                    .filter(|it| it.name() == "memory" && takes_pointer)
                    .map(|it| it.text.clone())
                    .collect::<Vec<_>>(),
                _ => attributes::unmodelled(&own)
                    .promises
                    .iter()
                    .map(|promise| format!("{promise} on operand {index}"))
                    .collect(),
            });
        }
        promises
    }

    fn unknown_call(&mut self, mut site: CallSite) -> Result<Vec<Lane>> {
        for (tag, operands) in bundles(site.instruction) {
            site.call.key += &format!(
                " [{tag} {:?}]",
                operands.iter().map(|operand| Layout::spell(operand.ty())).collect::<Vec<_>>()
            );
            site.call.effects = Effects::default();
            for operand in operands {
                site.arguments.push(self.operand(operand)?);
            }
        }
        // The flags are about the arguments too, but an unknown callee is not told.
        site.call.promises.extend(fast_math(site.instruction).into_iter().map(str::to_owned));
        let mut lanes = self.builder.call(site.call, &site.arguments.concat(), &site.results);
        if let Some(argument) = site.returned.map(|position| site.arguments[position].clone()) {
            let count = self.shared.layout.lanes(site.instruction.ty())?.len();
            lanes.splice(..count, self.bitcast(argument, site.results[..count].to_vec())?);
        }
        self.under_fast_math(site.instruction, lanes)
    }

    fn result(&mut self, instruction: Handle, callee: Option<Handle>, lanes: Vec<Lane>) -> Result<Vec<Lane>> {
        let attributes = self.attributes_of(instruction, callee, 0);
        // `noundef` may be either, and must see the poison of both.
        let lanes = self.apply_metadata(instruction, lanes)?;
        let lanes = self.apply_attributes(lanes, &attributes)?.0;
        self.apply_metadata(instruction, lanes)
    }

    /// Whether the callee throws is one more of its results.
    pub(super) fn invoke(&mut self, instruction: Handle, [normal, landing]: [u32; 2]) -> Result<Vec<Lane>> {
        let mut site = self.site(instruction)?;
        let (callee, effects, from) = (site.callee, site.call.effects, self.builder.block);
        site.call.key += " invoked";
        (site.call.effects.may_return, site.call.effects.may_unwind, site.call.effects.writes_hidden) =
            (true, false, true);
        site.results.push(Scalar::BOOL);
        self.builder.inexact("`invoke` has no exact model");
        site.call.promises.extend(
            [(effects.may_return, "noreturn"), (effects.may_unwind, "nounwind")]
                .iter()
                .filter(|it| !it.0)
                .map(|it| it.1.to_owned()),
        );
        let mut lanes = self.unknown_call(site)?;
        let (throws, returned) = (lanes.split_off(lanes.len() - 1)[0], self.builder.new_block());
        self.builder.exit(Exit::Branch(vec![(throws, landing)], returned));
        self.builder.block = returned;
        self.edges.insert((from, normal), returned);
        let lanes = self.result(instruction, callee, lanes)?;
        self.builder.exit(Exit::Branch(Vec::new(), normal));
        Ok(lanes)
    }

    /// An instruction without a model, as a call of something that does whatever it does.
    pub(super) fn opaque(&mut self, instruction: Handle) -> Result<Vec<Lane>> {
        if !instruction.is(LLVMIsAInstruction) {
            return unsupported(format!("the constant `{}`", instruction.text()));
        }
        let (raw, mut call) = (instruction.0, Call::default());
        let atomic = || unsafe {
            (
                LLVMGetVolatile(raw),
                LLVMGetAlignment(raw),
                (LLVMIsAtomic(raw) != 0).then(|| LLVMGetAtomicSyncScopeID(raw)),
            )
        };
        let details = unsafe {
            match instruction.opcode() {
                LLVMLoad | LLVMStore => format!("{:?} {:?}", atomic(), LLVMGetOrdering(raw)),
                LLVMAtomicRMW => format!(
                    "{:?} {:?} {}",
                    atomic(),
                    LLVMGetOrdering(raw),
                    self.builder.current_text().split(" ptr").next().unwrap_or_default()
                ),
                LLVMAtomicCmpXchg => format!(
                    "{:?} {:?} {:?} {}",
                    atomic(),
                    LLVMGetCmpXchgSuccessOrdering(raw),
                    LLVMGetCmpXchgFailureOrdering(raw),
                    LLVMGetWeak(raw)
                ),
                LLVMFence => self.builder.current_text().split(", !").next().unwrap_or_default().to_owned(),
                LLVMLandingPad => LLVMIsCleanup(raw).to_string(),
                LLVMVAArg | LLVMResume => String::new(),
                opcode => {
                    call.effects = Effects::NONE;
                    let predicate = (opcode == LLVMFCmp).then(|| LLVMGetFCmpPredicate(raw));
                    format!("{predicate:?} {:b}", crate::patch::flags::get(instruction))
                }
            }
        };
        (call.effects.may_unwind, call.effects.may_return) =
            (instruction.opcode() == LLVMResume, instruction.opcode() != LLVMResume);
        let types: Vec<String> =
            instruction.operands().chain([instruction]).map(|part| Layout::spell(part.ty())).collect();
        call.name = format!("`{}`", self.mnemonic());
        call.key = format!("{} {details} {types:?}", call.name);
        call.promises = self.shared.metadata.promises(instruction);
        self.builder.inexact(format!("this kind of {} has no exact model", call.name));
        let arguments =
            instruction.operands().map(|operand| self.operand(operand)).collect::<Result<Vec<_>>>()?;
        Ok(self.builder.call(call, &arguments.concat(), &self.shared.layout.lanes(instruction.ty())?))
    }
}
