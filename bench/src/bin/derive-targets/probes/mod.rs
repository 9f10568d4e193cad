//! The entries of a table, each with the LLVM function that it is measured on.
//!
//! The general entry for an op comes before its special cases, since the last match counts.

mod computing;
mod moving;

/// The tests that fuse with a `select` or a branch.
const TESTS: &str = "[eq|ne|ult|ule|slt|sle|is-null|is-not-null]";

pub struct Probe {
    pub op: String,
    pub ty: String,
    pub operands: String,
    /// The type of `%a`, `%b` and `%c`.
    argument: String,
    /// The type of `%r`, which the body defines unless that is `void`.
    result: String,
    body: String,
}

impl Probe {
    pub fn function(&self, number: usize) -> String {
        let Self { argument: t, result, body, .. } = self;
        let value = if result == "void" { "" } else { "%r" };
        // RISC-V keeps an `i32` extended in its register.
        let t = if t == "i32" { "i32 signext" } else { t };
        let parameters = format!("{t} %a, {t} %b, {t} %c, i1 zeroext %t, ptr %p");
        format!("define {result} @f{number}({parameters}) nounwind {{\n{body}\nret {result} {value}\n}}\n")
    }
}

/// A scalar type, or a register full of them.
#[derive(Clone, Copy)]
struct Type {
    is_float: bool,
    bits: u32,
    lanes: Option<u32>,
}

impl Type {
    fn lane(self) -> String {
        format!("{}{}", if self.is_float { 'f' } else { 'i' }, self.bits)
    }

    fn llvm(self) -> String {
        let lane = match (self.is_float, self.bits) {
            (true, 32) => "float".to_owned(),
            (true, _) => "double".to_owned(),
            _ => self.lane(),
        };
        self.lanes.map_or(lane.clone(), |lanes| format!("<{lanes} x {lane}>"))
    }

    fn integer(self, bits: u32) -> Self {
        Self { is_float: false, bits, ..self }
    }

    fn constant(self, number: i64) -> String {
        let spare = 64u32.saturating_sub(self.bits);
        let number = number << spare >> spare;
        self.lanes.map_or(number.to_string(), |_| format!("splat (i{} {number})", self.bits))
    }
}

/// The probes so far, and the type that the next ones are for.
struct Probes {
    list: Vec<Probe>,
    ty: Type,
}

pub fn all(vector_bits: u32) -> Vec<Probe> {
    let scalar = |is_float, bits| Type { is_float, bits, lanes: None };
    let integers = [32, 64, 8, 16, 128].map(|bits| scalar(false, bits));
    let scalars = integers.into_iter().chain([32, 64].map(|bits| scalar(true, bits)));
    let vectors = scalars.clone().filter(|it| vector_bits > 0 && it.bits <= 64);
    let mut probes = Probes { list: Vec::new(), ty: integers[0] };
    for ty in scalars.chain(vectors.map(|it| Type { lanes: Some(vector_bits / it.bits), ..it })) {
        probes.ty = ty;
        if ty.is_float {
            probes.floats();
        } else {
            probes.arithmetic();
            probes.intrinsics();
            probes.choices();
        }
        probes.casts();
        probes.movement();
    }
    probes.ty = scalar(false, 64);
    probes.addresses();
    probes.list
}

impl Probes {
    /// `T` in `body` stands for the type.
    fn add_with(&mut self, op: &str, operands: &str, [argument, result]: [&str; 2], body: &str) {
        let llvm = self.ty.llvm();
        let [argument, result, body] = [argument, result, body].map(|text| text.replace('T', &llvm));
        let ty = format!("{}{}", if self.ty.lanes.is_some() { "v" } else { "" }, self.ty.lane());
        self.list.push(Probe {
            op: op.to_owned(),
            ty,
            operands: operands.to_owned(),
            argument,
            result,
            body,
        });
    }

    fn add(&mut self, op: &str, operands: &str, body: &str) {
        self.add_with(op, operands, ["T", "T"], body);
    }

    /// A sample of each kind of immediate, widest first.
    fn immediates(&self) -> Vec<(&'static str, String)> {
        let samples = [("const", 0x1234_5678_9abc_de35), ("s32", 0x1234_5635), ("s12", 0x335), ("s6", 21)];
        let is_distinct = |name: &str| match self.ty.lanes {
            Some(_) => name == "const",
            None => name[1..].parse().ok().is_none_or(|bits: u32| bits < self.ty.bits),
        };
        samples
            .into_iter()
            .filter(|it| is_distinct(it.0))
            .map(|(name, it)| (name, self.ty.constant(it)))
            .collect()
    }
}
