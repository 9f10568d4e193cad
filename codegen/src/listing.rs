//! The ops as LLVM's text.

use std::collections::{BTreeSet, HashMap};
use std::fmt;

use egret_rules::{
    Arithmetic, Expr, ExprKind, Flags, Format, Input, Library, OpDef, OpId, Primitive, Scalar, signed,
};

const BINARY: &str = "add sub mul udiv sdiv urem srem and or xor shl lshr ashr fadd fsub fmul fdiv frem";
const CASTS: &str = "zext sext trunc fpext fptrunc sitofp uitofp fptosi fptoui";
const COMPARISONS: &str = "eq ne ult ule slt sle";
const FLOAT_COMPARISONS: &str = "foeq fone ford folt fole fueq fune funo fult fule";

/// Each is the intrinsic of that name, with a dot for a dash.
const INTRINSICS: &str = "ctpop bswap bitreverse fshl fshr umin umax smin smax uadd-sat sadd-sat usub-sat ssub-sat \
    ushl-sat sshl-sat sqrt fma fmuladd fabs copysign canonicalize floor ceil round roundeven minnum maxnum minimum \
    maximum minimumnum maximumnum sin cos tan exp exp2 exp10 log log2 log10 pow";

/// By the first operand of `relates`.
const PREDICATES: &str = "false oeq ogt oge olt ole one ord uno ueq ugt uge ult ule une true";

/// Likewise, where the name has the types of the result and of the operands.
const CONVERTING_INTRINSICS: &str = "ucmp scmp fptosi-sat fptoui-sat";

#[derive(Clone)]
pub struct Operand {
    pub ty: Scalar,
    pub text: String,
}

/// The instructions of one function.
pub struct Listing<'a> {
    library: &'a Library,
    pub lines: String,
    pub declarations: BTreeSet<String>,
    /// The name of each instruction that may be used again.
    names: HashMap<String, String>,
    count: usize,
}

pub fn type_name(ty: Scalar) -> String {
    match ty.format() {
        Some(format) => ["half", "bfloat", "float", "double", "fp128"][format as usize].to_owned(),
        None => ty.to_string(),
    }
}

impl Operand {
    pub fn constant(ty: Scalar, bits: u128) -> Self {
        let text = match ty {
            Scalar::BOOL => (bits == 1).to_string(),
            Scalar::Pointer => "null".to_owned(),
            Scalar::Float(Format::Half) => format!("0xH{bits:04X}"),
            Scalar::Float(Format::BFloat) => format!("0xR{bits:04X}"),
            Scalar::Float(Format::Quad) => format!("0xL{:016X}{:016X}", bits as u64, bits >> 64),
            Scalar::Float(Format::Double) => format!("0x{bits:016X}"),
            Scalar::Float(_) => {
                format!("0x{:016X}", Arithmetic::Convert.fold(ty, Scalar::Float(Format::Double), &[bits]))
            }
            _ => signed(bits, ty.width()).to_string(),
        };
        Self { ty, text }
    }
}

impl fmt::Display for Operand {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", type_name(self.ty), self.text)
    }
}

fn joined(parts: impl Iterator<Item = String>) -> String {
    parts.collect::<Vec<_>>().join(", ")
}

impl<'a> Listing<'a> {
    pub fn new(library: &'a Library) -> Self {
        Self { library, lines: String::new(), declarations: BTreeSet::new(), names: HashMap::new(), count: 0 }
    }

    fn value(&mut self, ty: Scalar, instruction: String) -> Operand {
        let name = self.names.entry(instruction).or_insert_with_key(|instruction| {
            self.count += 1;
            self.lines += &format!("  %t.{} = {instruction}\n", self.count);
            format!("%t.{}", self.count)
        });
        Operand { ty, text: name.clone() }
    }

    pub fn binary(&mut self, op: &str, a: &Operand, b: &Operand) -> Operand {
        self.value(a.ty, format!("{op} {a}, {}", b.text))
    }

    pub fn load(&mut self, ty: Scalar, address: &Operand) -> Operand {
        self.names.retain(|instruction, _| !instruction.starts_with("load"));
        self.value(ty, format!("load {}, {address}, align 1", type_name(ty)))
    }

    /// An instruction without a result.
    pub fn effect(&mut self, instruction: &str) {
        self.lines += &format!("  {instruction}\n");
    }

    pub fn assume(&mut self, condition: &Operand) {
        let call = self.call("assume", "", "void", std::slice::from_ref(condition));
        self.effect(&call);
    }

    fn call(&mut self, intrinsic: &str, flags: &str, result: &str, operands: &[Operand]) -> String {
        let types = joined(operands.iter().map(|operand| type_name(operand.ty)));
        self.declarations.insert(format!("declare {result} @llvm.{intrinsic}({types})"));
        format!("call{flags} {result} @llvm.{intrinsic}({})", joined(operands.iter().map(Operand::to_string)))
    }

    pub fn op(
        &mut self,
        op: OpId,
        flags: Flags,
        operands: &[Operand],
        ty: Scalar,
    ) -> Result<Operand, String> {
        let definition = self.library.op(op);
        let Some(instruction) = self.instruction(definition, flags, operands, ty) else {
            let is_plain = definition.poison().or(definition.undefined()).is_none() && !definition.is_lazy();
            let types: Vec<Scalar> = operands.iter().map(|operand| operand.ty).collect();
            let types = definition.instantiate(&types, ty).filter(|_| is_plain);
            let spelt_out = types.and_then(|types| self.spell_out(definition.value(), &types, operands));
            return spelt_out.ok_or_else(|| format!("LLVM has no `{}`", definition.name()));
        };
        let value = self.value(ty, instruction.clone());
        // In a rule, each mention of such an op chooses by itself.
        if definition.chooses(flags) {
            self.names.remove(&instruction);
        }
        Ok(value)
    }

    fn instruction(&mut self, op: &OpDef, set: Flags, operands: &[Operand], ty: Scalar) -> Option<String> {
        let names = op.flags().iter().enumerate().filter(|(bit, _)| set >> bit & 1 == 1);
        let (name, flags): (_, String) = (op.name(), names.map(|(_, flag)| format!(" {flag}")).collect());
        let is_among = |names: &str| names.split_whitespace().any(|it| it == name);
        let (result, dotted, first) = (type_name(ty), name.replace('-', "."), operands.first()?);
        let pair = || Some(format!("{first}, {}", operands.get(1)?.text));
        Some(match name {
            _ if is_among(BINARY) => format!("{name}{flags} {}", pair()?),
            _ if is_among(COMPARISONS) => format!("icmp{flags} {name} {}", pair()?),
            _ if is_among(FLOAT_COMPARISONS) => format!("fcmp{flags} {} {}", &name[1..], pair()?),
            _ if is_among(CASTS) || name == "bitcast" => format!("{name}{flags} {first} to {result}"),
            _ if is_among(INTRINSICS) => self.call(&format!("{dotted}.{ty}"), &flags, &result, operands),
            _ if is_among(CONVERTING_INTRINSICS) => {
                self.call(&format!("{dotted}.{ty}.{}", first.ty), "", &result, operands)
            }
            "ftrunc" => self.call(&format!("trunc.{ty}"), &flags, &result, operands),
            "abs" | "ctlz" | "cttz" => {
                let operands = [first.clone(), Operand::constant(Scalar::BOOL, set.into())];
                self.call(&format!("{name}.{ty}"), "", &result, &operands)
            }
            "is-fpclass" if !operands.get(1)?.text.starts_with('%') => {
                let classes =
                    Operand::constant(operands[1].ty, operands[1].text.parse::<i128>().ok()? as u128 & 0x3ff);
                self.call(&format!("{dotted}.{}", first.ty), "", &result, &[first.clone(), classes])
            }
            "relates" => {
                let predicate = PREDICATES.split(' ').nth((first.text.parse::<i8>().ok()? & 15) as usize)?;
                format!("fcmp{flags} {predicate} {}, {}", operands.get(1)?, operands.get(2)?.text)
            }
            "ptrtoint" => format!("ptrtoint {first} to {result}"),
            "is-null" => format!("icmp eq {first}, null"),
            "is-not-null" => format!("icmp ne {first}, null"),
            "ptrindex" => {
                let size = operands.get(2)?.text.parse::<u32>().ok()?;
                format!("getelementptr{flags} [{size} x i8], {first}, {}", operands[1])
            }
            "fneg" | "freeze" | "select" | "fselect" => {
                let name = if name == "fselect" { "select" } else { name };
                format!("{name}{flags} {}", joined(operands.iter().map(Operand::to_string)))
            }
            "fast-math" => format!("select{flags} i1 true, {first}, {first}"),
            "ptradd" => format!("getelementptr{flags} i8, {first}, {}", operands.get(1)?),
            _ => {
                let (base, fields) = (name.strip_suffix("-overflows")?, format!("{{ {}, i1 }}", first.ty));
                let call = self.call(&format!("{base}.with.overflow.{}", first.ty), "", &fields, operands);
                format!("extractvalue {fields} {}, 1", self.value(ty, call).text)
            }
        })
    }

    /// The definition of an op that LLVM lacks, if it has only primitives that pass all poison on and make none.
    fn spell_out(&mut self, expr: &Expr, types: &[Scalar], inputs: &[Operand]) -> Option<Operand> {
        use Primitive::*;
        let ty = expr.sort.resolve(types);
        let primitive = match expr.kind {
            ExprKind::Input(Input::Variable(number)) => return Some(inputs[number].clone()),
            ExprKind::Literal(bits) => {
                return Some(Operand::constant(ty, bits & egret_rules::mask(ty.width())));
            }
            ExprKind::Apply(primitive, _) => primitive,
            _ => return None,
        };
        let operands = expr.operands().iter().map(|operand| self.spell_out(operand, types, inputs));
        let operands = operands.collect::<Option<Vec<_>>>()?;
        let (from, name) = (operands[0].ty, primitive.name());
        let name = match primitive {
            Not => {
                return Some(self.binary(
                    "xor",
                    &operands[0],
                    &Operand::constant(ty, egret_rules::mask(ty.width())),
                ));
            }
            Neg => return Some(self.binary("sub", &Operand::constant(ty, 0), &operands[0])),
            Zext | Sext if from == ty => return operands.into_iter().next(),
            Zext | Sext if from.width() > ty.width() => "trunc",
            UmulHigh | SmulHigh => {
                let (wide, cast) =
                    (Scalar::int(2 * ty.width())?, if primitive == UmulHigh { "zext" } else { "sext" });
                let [a, b] = [0, 1].map(|it| self.value(wide, format!("{cast} {} to {wide}", operands[it])));
                let product = self.binary("mul", &a, &b);
                let high = self.binary("lshr", &product, &Operand::constant(wide, ty.width().into()));
                return Some(self.value(ty, format!("trunc {high} to {ty}")));
            }
            Shl | Lshr | Ashr | Udiv | Urem | Sdiv | Srem | Ite | Bswap | UshlOverflows | SshlOverflows => {
                return None;
            }
            _ => name,
        };
        let instruction =
            self.instruction(self.library.op(self.library.op_named(name)?), 0, &operands, ty)?;
        Some(self.value(ty, instruction))
    }
}
