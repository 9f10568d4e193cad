//! Instructions on integers.

use egret_rules::Scalar;

use super::writer::{BOOL, Writer};

const WRAPPING: &str = "|| nsw| nuw| nuw nsw";
const EXACT: &str = "|| exact";

/// Each op with its flags. Common ones are listed more than once, and the divisions last.
const BINARY: [(&str, &str); 18] = [
    ("add", WRAPPING),
    ("add", WRAPPING),
    ("sub", WRAPPING),
    ("sub", WRAPPING),
    ("mul", WRAPPING),
    ("shl", WRAPPING),
    ("and", ""),
    ("and", ""),
    ("xor", ""),
    ("xor", ""),
    ("or", "|| disjoint"),
    ("or", ""),
    ("lshr", EXACT),
    ("ashr", EXACT),
    ("udiv", EXACT),
    ("sdiv", EXACT),
    ("urem", ""),
    ("srem", ""),
];
const DIVISIONS: usize = 4;

pub const PREDICATES: &str = "eq|ne|eq|ne|ult|ule|ugt|uge|slt|sle|sgt|sge";

impl Writer {
    pub fn integer(&mut self, ty: Scalar) -> String {
        let name = self.ty(ty);
        let instruction = match self.random.u8(..32) {
            0..3 => return self.twin(ty),
            3..5 => format!("freeze {name} {}", self.value(ty)),
            5..9 => {
                let (condition, a, b) = (self.value(BOOL), self.operand(ty), self.operand(ty));
                format!("select {} {condition}, {name} {a}, {name} {b}", self.ty(BOOL))
            }
            9..12 => return self.cast(ty),
            12..26 if ty == BOOL => self.test(),
            12..15 => self.intrinsic(ty),
            _ => return self.binary(ty),
        };
        self.define(ty, instruction)
    }

    fn binary(&mut self, ty: Scalar) -> String {
        let count = BINARY.len() - if self.one_in(3) { 0 } else { DIVISIONS };
        let (op, a, b) = (self.random.usize(..count), self.value(ty), self.operand(ty));
        let operands = if self.one_in(6) { format!("{b}, {a}") } else { format!("{a}, {b}") };
        self.flagged(ty, op, operands)
    }

    fn flagged(&mut self, ty: Scalar, op: usize, operands: String) -> String {
        let flags = self.whim(BINARY[op].1);
        let name = self.define(ty, format!("{}{flags} {} {operands}", BINARY[op].0, self.ty(ty)));
        self.scope.last_mut().into_iter().for_each(|it| it.twin = Some((op, operands.clone())));
        name
    }

    fn twin(&mut self, ty: Scalar) -> String {
        match self.scope.iter().rev().filter(|it| it.ty == ty).find_map(|it| it.twin.clone()) {
            Some((op, operands)) => self.flagged(ty, op, operands),
            None => self.binary(ty),
        }
    }

    fn cast(&mut self, ty: Scalar) -> String {
        let from = std::iter::repeat_with(|| self.integer_type()).find(|&it| it != ty).unwrap_or(BOOL);
        let (op, flags) = match from.width() > ty.width() {
            true => ("trunc", WRAPPING),
            false => self.pick(&[("zext", "|| nneg"), ("sext", "")]),
        };
        let (flags, source) = (self.whim(flags), self.value(from));
        self.define(ty, format!("{op}{flags} {} {source} to {}", self.ty(from), self.ty(ty)))
    }

    fn test(&mut self) -> String {
        let ty = Scalar::Int(if self.one_in(5) { self.theme.wide } else { self.theme.narrow });
        let (name, a, b) = (self.ty(ty), self.value(ty), self.operand(ty));
        if !self.one_in(12) {
            return format!("icmp{} {} {name} {a}, {b}", self.whim("|||| samesign"), self.word(PREDICATES));
        }
        let (pair, op) =
            (format!("{{{name}, {}}}", self.ty(BOOL)), self.word("uadd|sadd|usub|ssub|umul|smul"));
        let call = self.hidden(format!("call {pair} @llvm.{op}.with.overflow({name} {a}, {name} {b})"));
        self.define(ty, format!("extractvalue {pair} {call}, 0"));
        format!("extractvalue {pair} {call}, 1")
    }

    fn intrinsic(&mut self, ty: Scalar) -> String {
        let (name, a) = (self.ty(ty), self.value(ty));
        let (op, rest) = match self.random.u8(..8) {
            0 => (self.word("ctpop|bitreverse"), String::new()),
            1 | 2 => (self.word("abs|ctlz|cttz"), format!(", i1 {}", self.whim("false|true"))),
            3 => {
                (self.word("fshl|fshr"), format!(", {name} {}, {name} {}", self.value(ty), self.operand(ty)))
            }
            _ => (
                self.word("umin|umax|smin|smax|umin|umax|smin|smax|uadd.sat|usub.sat|sadd.sat|ssub.sat"),
                format!(", {name} {}", self.operand(ty)),
            ),
        };
        let promise = match self.whim("||||||noundef |range") {
            "range" => format!("range({ty} 0, -1) "),
            other => other.to_owned(),
        };
        format!("call {promise}{name} @llvm.{op}({name} {a}{rest})")
    }
}
