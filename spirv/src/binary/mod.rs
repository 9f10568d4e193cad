//! Writes a `spirv.module` that the conversion made as the words of a binary.
//!
//! SPIR-V wants its instructions in sections, so each has a list of its own until the end. Types and constants
//! are declared when they are first used.

mod function;

use egret_ir::{Attribute, Op, Type};
use rustc_hash::FxHashMap;
use spirv::{
    AddressingModel, BuiltIn, Decoration, ExecutionMode, ExecutionModel, MemoryModel, Op as Core, Word,
};

use crate::dialect::types::{Compound, pointee};
use crate::dialect::{Requirements, word_of};

/// The id of the set `GLSL.std.450`.
const EXTENDED_SET: Word = 1;

#[derive(Clone, Copy)]
enum Section {
    Preamble,
    EntryPoints,
    Modes,
    Names,
    Decorations,
    Declarations,
    Functions,
}

#[derive(Default)]
struct Writer<'m> {
    sections: [Vec<Word>; 7],
    last_id: Word,
    symbols: FxHashMap<&'m str, Word>,
    types: FxHashMap<Type, Word>,
    /// By their types and bits. Without bits, the value is undefined.
    constants: FxHashMap<(Word, Option<u64>), Word>,
}

pub fn words(module: Op) -> Vec<Word> {
    let requirements = Requirements::of(module).expect("the conversion states its requirements");
    let ir = module.module();
    let ops: Vec<Op> = module.entry(0).iter().flat_map(|&body| ir.ops(body)).map(|&op| ir.op(op)).collect();
    let mut writer = Writer { last_id: EXTENDED_SET, ..Writer::default() };
    writer.preamble(&requirements);
    for (op, name) in ops.iter().filter_map(|&op| Some((op, op.symbol_name()?))) {
        let id = writer.id();
        writer.symbols.insert(name, id);
        writer.emit(Section::Names, Core::Name, &[&[id], &string(name)[..]].concat());
        match op.name() {
            "spirv.GlobalVariable" => writer.global(op, id),
            "spirv.SpecConstant" => writer.specialised(op, id),
            _ => function::write(&mut writer, op, id),
        }
    }
    writer.entry_points(&ops);
    let version = 1 << 16 | requirements.minor_version << 8;
    [&[spirv::MAGIC_NUMBER, version, 0, writer.last_id + 1, 0], &writer.sections.concat()[..]].concat()
}

fn string(text: &str) -> Vec<Word> {
    let mut bytes = text.as_bytes().to_vec();
    bytes.resize((bytes.len() + 1).next_multiple_of(4), 0);
    bytes.as_chunks().0.iter().map(|&chunk| Word::from_le_bytes(chunk)).collect()
}

fn number(value: &Attribute) -> Word {
    value.as_bits().expect("the op was verified") as Word
}

fn members<'m>(op: Op<'m>, name: &str) -> &'m [Attribute] {
    op.property(name).and_then(Attribute::as_array).unwrap_or_default()
}

/// The keyword that is the property `name`.
fn enumerant<T: std::str::FromStr>(op: Op, name: &str, kind: &str) -> T {
    word_of(op, name, kind).and_then(|word| word.parse().ok()).expect("the op was verified")
}

impl<'m> Writer<'m> {
    fn id(&mut self) -> Word {
        self.last_id += 1;
        self.last_id
    }

    fn emit(&mut self, section: Section, code: Core, operands: &[Word]) {
        let words = &mut self.sections[section as usize];
        words.push((operands.len() as Word + 1) << 16 | code as Word);
        words.extend(operands);
    }

    fn decorate(&mut self, id: Word, decoration: Decoration, value: Option<Word>) {
        self.emit(
            Section::Decorations,
            Core::Decorate,
            &[&[id, decoration as Word], value.as_slice()].concat(),
        );
    }

    fn symbol(&self, reference: &Attribute) -> Word {
        self.symbols[reference.as_symbol().expect("the op was verified")]
    }

    fn preamble(&mut self, requirements: &Requirements) {
        for &capability in &requirements.capabilities {
            self.emit(Section::Preamble, Core::Capability, &[capability as Word]);
        }
        for extension in &requirements.extensions {
            self.emit(Section::Preamble, Core::Extension, &string(extension));
        }
        self.emit(
            Section::Preamble,
            Core::ExtInstImport,
            &[vec![EXTENDED_SET], string("GLSL.std.450")].concat(),
        );
        let models = [AddressingModel::Logical as Word, MemoryModel::GLSL450 as Word];
        self.emit(Section::Preamble, Core::MemoryModel, &models);
    }

    /// `none` is `void`.
    fn ty(&mut self, ty: &Type) -> Word {
        if let Some(&id) = self.types.get(ty) {
            return id;
        }
        let id = self.id();
        let (code, operands) = match (ty, Compound::of(ty)) {
            (Type::None, _) => (Core::TypeVoid, vec![]),
            (Type::Function(_), _) => (Core::TypeFunction, vec![self.ty(&Type::None)]),
            (Type::Integer(1, _), _) => (Core::TypeBool, vec![]),
            (&Type::Integer(width, _), _) => (Core::TypeInt, vec![width, 0]),
            (Type::Float(format), _) => (Core::TypeFloat, vec![format.width()]),
            (_, Some(compound)) => self.compound(id, compound),
            _ => {
                let lanes = ty.lanes().expect("the conversion makes no other type");
                (Core::TypeVector, vec![self.ty(ty.element()), lanes as Word])
            }
        };
        self.emit(Section::Declarations, code, &[vec![id], operands].concat());
        self.types.insert(ty.clone(), id);
        id
    }

    /// Decorates the type `id`, and gives the instruction that declares it.
    fn compound(&mut self, id: Word, compound: Compound) -> (Core, Vec<Word>) {
        match compound {
            Compound::Pointer(pointee, class) => (Core::TypePointer, vec![class as Word, self.ty(&pointee)]),
            Compound::Array { length, element, stride } => {
                if stride.is_some() {
                    self.decorate(id, Decoration::ArrayStride, stride);
                }
                match length {
                    Some(length) => (Core::TypeArray, vec![self.ty(&element), self.word(length)]),
                    None => (Core::TypeRuntimeArray, vec![self.ty(&element)]),
                }
            }
            Compound::Struct { members, is_block } => {
                if is_block {
                    self.decorate(id, Decoration::Block, None);
                }
                for (member, offset) in (0..).zip(&members).filter_map(|(at, it)| Some((at, it.1?))) {
                    let operands = [id, member, Decoration::Offset as Word, offset];
                    self.emit(Section::Decorations, Core::MemberDecorate, &operands);
                }
                (Core::TypeStruct, members.iter().map(|member| self.ty(&member.0)).collect())
            }
        }
    }

    fn constant(&mut self, ty: &Type, bits: Option<u64>) -> Word {
        let type_id = self.ty(ty);
        if let Some(&id) = self.constants.get(&(type_id, bits)) {
            return id;
        }
        let (code, literal) = match (bits, ty.width()) {
            (None, _) => (Core::Undef, vec![]),
            (Some(0), Some(1)) => (Core::ConstantFalse, vec![]),
            (Some(_), Some(1)) => (Core::ConstantTrue, vec![]),
            (Some(bits), Some(64)) => (Core::Constant, vec![bits as Word, (bits >> 32) as Word]),
            (Some(bits), _) => (Core::Constant, vec![bits as Word]),
        };
        let id = self.id();
        self.emit(Section::Declarations, code, &[vec![type_id, id], literal].concat());
        self.constants.insert((type_id, bits), id);
        id
    }

    fn word(&mut self, value: Word) -> Word {
        self.constant(&Type::integer(32), Some(value.into()))
    }

    fn global(&mut self, op: Op, id: Word) {
        let ty = op.property("type").and_then(Attribute::as_type).expect("the op was verified");
        let operands = [self.ty(ty), id, pointee(ty).expect("the op was verified").1 as Word];
        self.emit(Section::Declarations, Core::Variable, &operands);
        for (name, decoration) in
            [("descriptor_set", Decoration::DescriptorSet), ("binding", Decoration::Binding)]
        {
            op.property(name).into_iter().for_each(|it| self.decorate(id, decoration, Some(number(it))));
        }
        for (name, decoration) in [("aliased", Decoration::Aliased), ("coherent", Decoration::Coherent)] {
            op.attribute(name).into_iter().for_each(|_| self.decorate(id, decoration, None));
        }
        if let Some(input) = op.property("built_in").and_then(|it| it.as_str()?.parse::<BuiltIn>().ok()) {
            self.decorate(id, Decoration::BuiltIn, Some(input as Word));
        }
    }

    fn specialised(&mut self, op: Op, id: Word) {
        let default = op.property("default_value").expect("the op was verified");
        let operands = [self.ty(&Type::integer(32)), id, number(default)];
        self.emit(Section::Declarations, Core::SpecConstant, &operands);
        self.decorate(id, Decoration::SpecId, op.attribute("spec_id").map(number));
    }

    fn entry_points(&mut self, ops: &[Op<'m>]) {
        let named = |name| ops.iter().copied().filter(move |op| op.name() == name);
        let function =
            |op: Op<'m>| op.property("fn").and_then(Attribute::as_symbol).expect("the op was verified");
        let mut without_size = Vec::new();
        for op in named("spirv.EntryPoint") {
            let model = enumerant::<ExecutionModel>(op, "execution_model", "execution_model");
            let mut operands =
                [vec![model as Word, self.symbols[function(op)]], string(function(op))].concat();
            operands.extend(members(op, "interface").iter().map(|it| self.symbol(it)));
            self.emit(Section::EntryPoints, Core::EntryPoint, &operands);
            without_size.push(self.symbols[function(op)]);
        }
        let count = without_size.len();
        for op in named("spirv.ExecutionMode") {
            let id = self.symbols[function(op)];
            let mode: ExecutionMode = enumerant(op, "execution_mode", "execution_mode");
            without_size.retain(|&other| mode != ExecutionMode::LocalSize || other != id);
            let values: Vec<Word> = members(op, "values").iter().map(number).collect();
            self.emit(Section::Modes, Core::ExecutionMode, &[vec![id, mode as Word], values].concat());
        }
        let sizes: Vec<Word> =
            named("spirv.SpecConstant").filter_map(|op| Some(self.symbols[op.symbol_name()?])).collect();
        // `WorkgroupSize` holds for all entry points. `LocalSizeId` is for one, but needs Vulkan 1.3.
        if without_size.len() == count {
            let (ty, id) = (self.ty(&Type::vector(3, Type::integer(32))), self.id());
            self.emit(Section::Declarations, Core::SpecConstantComposite, &[vec![ty, id], sizes].concat());
            return self.decorate(id, Decoration::BuiltIn, Some(BuiltIn::WorkgroupSize as Word));
        }
        for id in without_size {
            let operands = [&[id, ExecutionMode::LocalSizeId as Word], &sizes[..]].concat();
            self.emit(Section::Modes, Core::ExecutionModeId, &operands);
        }
    }
}
