//! Attributes: those that make poison or undefined behaviour become steps, and the others text.

use std::rc::Rc;

use egret_rules::Scalar;
use egret_rules::model::{Access, AccessKind, Action, Effects, Lane, Reach};
use inkwell::llvm_sys::core::*;
use inkwell::llvm_sys::prelude::{LLVMAttributeRef, LLVMTypeRef};
use inkwell::module::Module;
use rustc_hash::FxHashMap;

use super::types::Layout;
use super::{Reader, Result, unsupported};
use crate::handle::Handle;

/// They are written out as steps.
const MODELLED: &str = "noundef range nonnull align nofpclass dereferenceable dereferenceable_or_null";

/// They say how a value is passed, so both sides must agree on them.
const PASSING: &str = "zeroext signext noext inreg byval byref sret inalloca preallocated nest swiftself swiftasync swifterror alignstack elementtype";

/// Of a function, these are part of its [`Effects`], or only advice to the compiler.
const NO_PROMISE: &str = "willreturn nounwind noreturn nofree speculatable immarg alwaysinline noinline inlinehint optsize minsize \
    optnone optdebug cold hot uwtable ssp sspreq sspstrong nonlazybind noredzone noimplicitfloat builtin nobuiltin nomerge noduplicate convergent \
    safestack shadowcallstack nocf_check noprofile skipprofile alignstack sanitize_address sanitize_memory sanitize_thread sanitize_hwaddress";

fn is_among(names: &str, name: &str) -> bool {
    names.split_whitespace().any(|it| it == name)
}

pub(super) struct Attribute {
    /// As LLVM writes it.
    pub text: String,
    /// Its number, if it has one.
    pub value: u64,
    /// Its type, if it has one.
    ty: Option<LLVMTypeRef>,
}

impl Attribute {
    pub fn name(&self) -> &str {
        self.text.split(['(', ' ', '=']).next().unwrap_or_default()
    }
}

#[derive(Clone, Copy)]
pub(super) enum Site {
    Function(Handle),
    Call(Handle),
}

/// Reads attributes. LLVM's C interface has no way to most of their contents but to print them.
pub(super) struct Attributes<'ctx> {
    /// Holds the declaration that they are printed on.
    _scratch: Module<'ctx>,
    declaration: Handle,
    known: FxHashMap<LLVMAttributeRef, Rc<Attribute>>,
}

impl<'ctx> Attributes<'ctx> {
    pub fn new(module: &Module<'ctx>) -> Self {
        let (context, scratch) = (module.get_context(), module.get_context().create_module(""));
        let function =
            scratch.add_function("f", context.void_type().fn_type(&[context.i8_type().into()], false), None);
        let declaration = Handle(inkwell::values::AsValueRef::as_value_ref(&function));
        Self { _scratch: scratch, declaration, known: FxHashMap::default() }
    }

    /// `index` is 0 for the result, and counts the parameters from 1.
    pub fn at(&mut self, site: Site, index: u32) -> Vec<Rc<Attribute>> {
        let count = match site {
            Site::Function(function) => unsafe { LLVMGetAttributeCountAtIndex(function.0, index) },
            Site::Call(call) => unsafe { LLVMGetCallSiteAttributeCount(call.0, index) },
        };
        let mut all = vec![std::ptr::null_mut(); count as usize];
        match site {
            Site::Function(function) => unsafe {
                LLVMGetAttributesAtIndex(function.0, index, all.as_mut_ptr())
            },
            Site::Call(call) => unsafe { LLVMGetCallSiteAttributes(call.0, index, all.as_mut_ptr()) },
        }
        all.into_iter()
            .map(|raw| self.known.entry(raw).or_insert_with(|| Rc::new(read(self.declaration, raw))).clone())
            .collect()
    }
}

fn read(declaration: Handle, raw: LLVMAttributeRef) -> Attribute {
    let printed = unsafe {
        LLVMAddAttributeAtIndex(declaration.0, 1, raw);
        let printed = declaration.text();
        if LLVMIsStringAttribute(raw) == 0 {
            LLVMRemoveEnumAttributeAtIndex(declaration.0, 1, LLVMGetEnumAttributeKind(raw));
        } else {
            let mut length = 0;
            let kind = LLVMGetStringAttributeKind(raw, &mut length);
            LLVMRemoveStringAttributeAtIndex(declaration.0, 1, kind, length);
        }
        printed
    };
    let text = printed
        .split_once("@f(i8 ")
        .and_then(|(_, rest)| rest.trim_end().strip_suffix(')'))
        .unwrap_or(&printed);
    if unsafe { LLVMIsTypeAttribute(raw) } != 0 {
        let (name, ty) =
            (text.split('(').next().unwrap_or_default(), unsafe { LLVMGetTypeAttributeValue(raw) });
        return Attribute { text: format!("{name}({})", Layout::spell(ty)), value: 0, ty: Some(ty) };
    }
    let value =
        if unsafe { LLVMIsEnumAttribute(raw) } == 0 { 0 } else { unsafe { LLVMGetEnumAttributeValue(raw) } };
    Attribute { text: text.to_owned(), value, ty: None }
}

pub(super) fn in_words(attributes: &[Rc<Attribute>]) -> String {
    format!("as {}", attributes.iter().map(|attribute| &attribute.text[..]).collect::<Vec<_>>().join(" "))
}

/// The attributes of a value that are no steps.
#[derive(Default)]
pub(super) struct Unmodelled {
    pub passing: Vec<String>,
    pub promises: Vec<String>,
}

pub(super) fn unmodelled(attributes: &[Rc<Attribute>]) -> Unmodelled {
    let mut rest = Unmodelled::default();
    for attribute in attributes.iter().filter(|it| !is_among(MODELLED, it.name()) && it.name() != "immarg") {
        let list = if is_among(PASSING, attribute.name()) { &mut rest.passing } else { &mut rest.promises };
        list.extend((!list.contains(&attribute.text)).then(|| attribute.text.clone()));
    }
    rest.passing.sort_unstable();
    rest
}

/// `memory` has two bits for each of six kinds, "reads" and "writes": first arguments, then hidden.
const EVERYTHING: u64 = 0xfff;

/// The kinds that a load can see, among those that `memory` allows the `access` 1 or 2 to.
fn visible(memory: u64, access: u64) -> u64 {
    memory & (access * 0x555) & !0b1100
}

/// Among them a `memory` that [`Effects`] can only round up.
pub(super) fn function_promises(attributes: &[Rc<Attribute>]) -> impl Iterator<Item = String> {
    let is_promise = |it: &&Rc<Attribute>| match it.name() {
        "memory" => [1, 2].into_iter().any(|access| {
            visible(it.value, access) > 3 && visible(it.value, access) != visible(EVERYTHING, access)
        }),
        name => {
            it.text.ends_with("-fp-math\"=\"true\"") || !is_among(NO_PROMISE, name) && !name.starts_with('"')
        }
    };
    attributes.iter().filter(is_promise).map(|it| it.text.clone())
}

pub(super) fn effects(attributes: &[Rc<Attribute>]) -> Effects {
    let has = |name: &str| attributes.iter().any(|attribute| attribute.name() == name);
    let memory =
        attributes.iter().filter(|it| it.name() == "memory").fold(u64::MAX, |all, it| all & it.value);
    let reach = |access: u64| match visible(memory, access) {
        0 => Reach::Nothing,
        1..=3 => Reach::Arguments,
        _ => Reach::Anything,
    };
    let mut effects = Effects::default();
    (effects.reads, effects.writes) = (reach(1), reach(2));
    (effects.reads_hidden, effects.writes_hidden) = (memory & 0b100 != 0, memory & 0b1000 != 0);
    (effects.may_return, effects.may_unwind, effects.may_hang) =
        (!has("noreturn"), !has("nounwind"), !has("willreturn"));
    (effects.may_trap, effects.may_free) =
        (!has("speculatable"), !has("nofree") && effects.writes != Reach::Nothing);
    effects
}

impl Reader<'_, '_> {
    /// `lanes` as they are under `attributes`. Poison is made before it is forbidden.
    pub(super) fn apply_attributes(
        &mut self,
        mut lanes: Vec<Lane>,
        attributes: &[Rc<Attribute>],
    ) -> Result<(Vec<Lane>, Unmodelled)> {
        let forbids = |attribute: &&Rc<Attribute>| {
            attribute.name() == "noundef"
                || attribute.name().starts_with("dereferenceable")
                || attribute.ty.is_some()
        };
        let (late, early): (Vec<_>, Vec<_>) = attributes.iter().partition(forbids);
        let is_copied = attributes.iter().any(|attribute| attribute.name() == "byval");
        if is_copied {
            self.builder.inexact("`byval` has no exact model");
        }
        for attribute in early.into_iter().chain(late) {
            for lane in &mut lanes {
                *lane = match attribute.name() {
                    "range" => {
                        let bounds = attribute
                            .text
                            .trim_end_matches(')')
                            .split([' ', ','])
                            .filter_map(|word| word.parse::<i128>().ok());
                        let [low, high] = bounds.collect::<Vec<_>>()[..] else {
                            return unsupported(format!("`{}`", attribute.text));
                        };
                        let bounds = [low, high]
                            .map(|bound| self.builder.constant(self.builder.ty(*lane), bound as u128));
                        self.within(*lane, &bounds)?
                    }
                    "byval" | "byref" | "sret" => {
                        let size = attribute.ty.map_or(Ok(0), |ty| self.shared.layout.stride(ty))?;
                        self.constrain(*lane, "dereferenceable", size)?
                    }
                    name if is_among(MODELLED, name) => self.constrain(*lane, name, attribute.value)?,
                    _ => *lane,
                };
            }
        }
        Ok((lanes, unmodelled(attributes)))
    }

    /// `lane`, or poison unless it is in one of the half-open ranges that `bounds` lists in pairs.
    pub(super) fn within(&mut self, lane: Lane, bounds: &[Lane]) -> Result<Lane> {
        let mut is_inside = self.builder.constant(Scalar::BOOL, 0);
        for range in bounds.chunks_exact(2) {
            let distances = [
                self.builder.binary("sub", lane, range[0])?,
                self.builder.binary("sub", range[1], range[0])?,
            ];
            let is_here = self.builder.op("ult", &[], &distances, Scalar::BOOL)?;
            is_inside = self.builder.binary("or", is_inside, is_here)?;
        }
        self.builder.poison_unless(is_inside, lane)
    }

    /// The address of a pointer, without exposing its object.
    pub(super) fn bare_address(&mut self, pointer: Lane) -> Lane {
        self.builder.push(Action::Primitive(egret_rules::Primitive::Zext), &[pointer], Scalar::Int(64))
    }

    /// `lane` under the attribute, or the metadata, `name` with the number `value`.
    pub(super) fn constrain(&mut self, lane: Lane, name: &str, value: u64) -> Result<Lane> {
        if name == "noundef" || name.starts_with("dereferenceable") {
            self.builder.effect(Action::RequireDefined, &[lane]);
        }
        let holds = match (name, self.builder.ty(lane)) {
            ("nofpclass", Scalar::Float(_)) => {
                let allowed = self.builder.constant(Scalar::Int(32), (!value & 0x3ff).into());
                self.builder.op("is-fpclass", &[], &[lane, allowed], Scalar::BOOL)?
            }
            ("nonnull", Scalar::Pointer) => {
                let address = self.bare_address(lane);
                self.builder.test("ne", address, 0)?
            }
            ("align", Scalar::Pointer) => {
                let address = self.bare_address(lane);
                let low = self.builder.with_constant("and", address, value.saturating_sub(1).into())?;
                self.builder.test("eq", low, 0)?
            }
            ("dereferenceable" | "dereferenceable_or_null", Scalar::Pointer) => {
                let (address, mut size) =
                    (self.bare_address(lane), self.builder.constant(Scalar::Int(64), value.into()));
                if name != "dereferenceable" {
                    let is_null = self.builder.test("eq", address, 0)?;
                    size = self.builder.select(is_null, address, size)?;
                }
                self.builder.effect(Action::Access(Access::new(AccessKind::Promise, 1)), &[lane, size]);
                return Ok(lane);
            }
            ("noundef", _) => return Ok(lane),
            (_, ty) => return unsupported(format!("`{name}` on {ty}")),
        };
        self.builder.poison_unless(holds, lane)
    }
}
