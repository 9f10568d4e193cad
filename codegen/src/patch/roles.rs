//! Tells the optimiser what LLVM's instructions and the C library do to memory and control flow.

use std::sync::Arc;

use egret_rules::{Home, InstKind, Library, Object, Role, Scalar, ValueId, Vocabulary};
use inkwell::llvm_sys::core::*;
use inkwell::llvm_sys::{LLVMOpcode, LLVMTypeKind};
use inkwell::module::Module;
use rustc_hash::{FxHashMap, FxHashSet};

use super::calls::{self, Call};
use super::ops::intrinsic_number;
use super::reader::Reader;
use super::{constants, routines};
use crate::handle::Handle;
use crate::model::library_functions;

const INTRINSICS: [(&str, Role); 10] = [
    ("llvm.memcpy", Role::Copy),
    ("llvm.memcpy.inline", Role::Copy),
    ("llvm.memmove", Role::Copy),
    ("llvm.memset", Role::Fill),
    ("llvm.memset.inline", Role::Fill),
    ("llvm.lifetime.start", Role::Begin),
    ("llvm.lifetime.end", Role::End),
    ("llvm.stacksave", Role::SaveStack),
    ("llvm.stackrestore", Role::RestoreStack),
    // Other functions refer to its arguments.
    ("llvm.localescape", Role::Tied),
];

/// What is worked out once for a module.
pub(super) struct Knowledge {
    vocabulary: Option<Arc<Vocabulary>>,
    intrinsics: Vec<(u32, Role)>,
    scope_declaration: u32,
    /// The kinds of metadata that put an access into scopes, and outside them.
    scope_lists: [u32; 2],
    /// The declarations that are the C library's, with their names.
    library: FxHashMap<Handle, String>,
    pub absolute_symbol: u32,
    pub allows_interposition: bool,
    pub globals: FxHashMap<Handle, Option<Object>>,
}

impl Knowledge {
    pub fn new(module: &Module, library: &Library) -> Self {
        let declared =
            library_functions(module).into_iter().filter(|function| function.blocks().next().is_none());
        let roles = INTRINSICS.into_iter().chain(routines::intrinsics());
        let kind = |name| module.get_context().get_kind_id(name);
        Self {
            vocabulary: vocabulary(library).map(Arc::new),
            intrinsics: roles.map(|(name, role)| (intrinsic_number(name), role)).collect(),
            scope_declaration: intrinsic_number("llvm.experimental.noalias.scope.decl"),
            scope_lists: ["alias.scope", "noalias"].map(kind),
            library: declared.map(|it| (it, String::from_utf8_lossy(&it.name()).into_owned())).collect(),
            absolute_symbol: kind("absolute_symbol"),
            allows_interposition: module.get_flag("SemanticInterposition").is_some(),
            globals: FxHashMap::default(),
        }
    }
}

fn vocabulary(library: &Library) -> Option<Vocabulary> {
    let op = |name| library.op_named(name);
    Some(Vocabulary {
        add: op("add")?,
        sub: op("sub")?,
        xor: op("xor")?,
        zext: op("zext")?,
        sext: op("sext")?,
        trunc: op("trunc")?,
        bitcast: op("bitcast")?,
        select: op("select")?,
        eq: op("eq")?,
        ne: op("ne")?,
        ult: op("ult")?,
        ule: op("ule")?,
        slt: op("slt")?,
        sle: op("sle")?,
        ptradd: op("ptradd")?,
        ptrindex: op("ptrindex")?,
        ptrfield: op("ptrfield")?,
        ptrtoint: op("ptrtoint")?,
        idempotent: ["and", "or", "umin", "umax", "smin", "smax"].into_iter().filter_map(op).collect(),
    })
}

impl Reader<'_> {
    /// Runs once all instructions are read.
    pub(super) fn assign_roles(&mut self, function: Handle) {
        self.body.vocabulary = self.knowledge.vocabulary.clone();
        self.body.storage.is_big_endian = self.layout.is_big_endian();
        for position in 0..function.parameters().count() as u32 {
            self.body[ValueId(position)].role = match position {
                _ if calls::is_swifterror_parameter(function, position) => Role::Unknown,
                _ if calls::is_noalias_parameter(function, position) => {
                    self.object_role(Object::new(Home::Exclusive))
                }
                _ => Role::Argument,
            };
        }
        let mut declarations = Vec::new();
        for block in 0..self.body.blocks.len() {
            for position in 0..self.body.blocks[block].insts.len() {
                let value = self.body.blocks[block].insts[position];
                let Some(instruction) = self.handles[value.index()] else { continue };
                if !matches!(self.body[value].kind, InstKind::Op(_)) {
                    self.body[value].role =
                        self.role(instruction, value, block, &mut declarations).unwrap_or_default();
                }
            }
        }
        self.free_unused_scopes(function, declarations);
    }

    pub(super) fn object_role(&mut self, object: Object) -> Role {
        self.body.storage.objects.push(object);
        Role::Object(self.body.storage.objects.len() as u32 - 1)
    }

    fn role(
        &mut self,
        instruction: Handle,
        value: ValueId,
        block: usize,
        declarations: &mut Vec<ValueId>,
    ) -> Option<Role> {
        use LLVMOpcode::*;
        let (kind, type_kind) = (self.body[value].kind, unsafe { LLVMGetTypeKind(instruction.ty()) });
        Some(match instruction.opcode() {
            LLVMLandingPad | LLVMCatchPad | LLVMCleanupPad | LLVMCatchSwitch => Role::Head,
            LLVMPHI if kind != InstKind::Phi => Role::Head,
            _ if type_kind == LLVMTypeKind::LLVMTokenTypeKind => Role::Tied,
            // No call may be given poison of this type.
            _ if type_kind == LLVMTypeKind::LLVMX86_AMXTypeKind => Role::Tied,
            LLVMUnreachable => Role::Unreachable,
            LLVMSwitch => {
                let case = |successor| {
                    constants::integer(Handle(unsafe { LLVMGetSwitchCaseValue(instruction.0, successor) }))
                };
                let count = self.body.blocks[block].successors.len() as u32;
                matches!(self.body[self.body[value].operands[0]].ty.scalar, Scalar::Int(_)).then_some(())?;
                self.body.blocks[block].cases = (1..count).map(case).collect::<Option<_>>()?;
                Role::Switch
            }
            LLVMLoad | LLVMStore => {
                self.note_size(if instruction.opcode() == LLVMLoad {
                    instruction
                } else {
                    instruction.operand(0)
                });
                Role::Unknown
            }
            LLVMIntToPtr if self.body[value].ty.scalar == Scalar::Pointer => Role::FromNumber,
            LLVMAlloca => self.alloca(instruction),
            LLVMGetElementPtr if type_kind == LLVMTypeKind::LLVMPointerTypeKind => {
                Role::Step(self.constant_step(instruction))
            }
            LLVMCall if Call::new(instruction).is_tied() => Role::Tied,
            LLVMCall if Call::new(instruction).intrinsic() == self.knowledge.scope_declaration => {
                declarations.push(value);
                Role::Unknown
            }
            LLVMCall => self.call_role(instruction, value)?,
            _ => matches!(kind, InstKind::Pure(_)).then_some(Role::Plain)?,
        })
    }

    fn note_size(&mut self, accessed: Handle) -> Option<()> {
        let Scalar::Opaque(number) = self.types.read(accessed.ty()).scalar else { return None };
        self.body.storage.opaque_sizes.insert(number, self.layout.access_size(accessed.ty())?);
        Some(())
    }

    fn alloca(&mut self, alloca: Handle) -> Role {
        let mut object = Object::new(Home::Stack);
        let count = constants::integer(alloca.operand(0)).and_then(|count| u32::try_from(count).ok());
        let size = self.layout.size(unsafe { LLVMGetAllocatedType(alloca.0) });
        object.size = count.zip(size).and_then(|(count, size)| size.checked_mul(count.into()));
        object.alignment = unsafe { LLVMGetAlignment(alloca.0) }.max(1).trailing_zeros() as u8;
        object.is_never_null = unsafe { LLVMGetPointerAddressSpace(alloca.ty()) } == 0;
        object.has_own_address = true;
        self.object_role(object)
    }

    fn call_role(&mut self, instruction: Handle, value: ValueId) -> Option<Role> {
        let call = Call::new(instruction);
        if let Some(name) = self.knowledge.library.get(&call.callee?).filter(|name| call.may_be_builtin(name))
        {
            return match &name[..] {
                // A program's own `new` may hand out memory that it also reaches by name.
                "_Znwm" | "_Znam" if !call.returns_noalias() => None,
                "malloc" | "calloc" | "_Znwm" | "_Znam" => Some(self.object_role(Object::new(Home::Heap))),
                "free" | "_ZdlPv" | "_ZdaPv" | "_ZdlPvm" | "_ZdaPvm" => Some(Role::Free),
                _ => routines::named(name),
            };
        }
        let intrinsic = Some(call.intrinsic()).filter(|&number| number != 0)?;
        let &(_, role) = self.knowledge.intrinsics.iter().find(|(number, _)| *number == intrinsic)?;
        match role {
            Role::Copy | Role::Fill => {
                let is_volatile = constants::integer(instruction.operand(3)) != Some(0);
                self.body[value].alignment = call.first_alignment();
                (!is_volatile).then_some(role)
            }
            Role::Begin | Role::End if self.checks_lifetimes => Some(Role::Tied),
            Role::SaveStack => {
                self.body[value].kind = InstKind::Unique;
                Some(role)
            }
            _ => Some(role),
        }
    }

    /// A scope says something only if one access is in it and another is outside it.
    fn free_unused_scopes(&mut self, function: Handle, declarations: Vec<ValueId>) {
        if declarations.is_empty() {
            return;
        }
        let [inside, outside] = self.knowledge.scope_lists.map(|kind| {
            let instructions = function.blocks().flat_map(|block| block.instructions());
            let lists: FxHashSet<Handle> =
                instructions.filter_map(|it| Handle::new(unsafe { LLVMGetMetadata(it.0, kind) })).collect();
            lists.into_iter().flat_map(Handle::operands).collect::<FxHashSet<Handle>>()
        });
        for value in declarations {
            let mut scopes =
                self.handles[value.index()].into_iter().flat_map(|call| call.operand(0).operands());
            if !scopes.any(|scope| inside.contains(&scope) && outside.contains(&scope)) {
                self.body[value].kind = InstKind::Unique;
            }
        }
    }
}
