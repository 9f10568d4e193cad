//! Seeded random functions on short vectors and small aggregates, grown from the result upwards.

mod aggregates;

use std::fmt;

use fastrand::Rng;

const SCALARS: [&str; 8] = ["i8", "i8", "i8", "i4", "i16", "i16", "i1", "half"];

const BINARY: [&str; 24] = [
    "add",
    "add nsw",
    "add nuw",
    "sub",
    "sub nsw",
    "mul",
    "mul nsw",
    "mul nuw",
    "and",
    "and",
    "or",
    "or",
    "or disjoint",
    "xor",
    "xor",
    "shl",
    "shl nsw",
    "shl nuw",
    "lshr",
    "ashr exact",
    "udiv",
    "sdiv",
    "urem",
    "srem",
];

const INTRINSICS: [&str; 8] =
    ["umin", "umax", "smin", "smax", "uadd.sat", "sadd.sat", "usub.sat", "ssub.sat"];

const REDUCTIONS: [&str; 9] = ["add", "mul", "and", "or", "xor", "umin", "umax", "smin", "smax"];

#[derive(Clone, Copy, PartialEq)]
struct Type {
    scalar: &'static str,
    /// 0 for a scalar.
    lanes: u32,
    is_scalable: bool,
}

impl Type {
    fn width(self) -> u32 {
        self.scalar[1..].parse().unwrap_or(16)
    }

    fn of(self, scalar: &'static str) -> Self {
        Self { scalar, ..self }
    }

    fn with(self, lanes: u32) -> Self {
        Self { lanes, ..self }
    }
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self.lanes {
            0 => f.write_str(self.scalar),
            lanes => {
                write!(f, "<{}{lanes} x {}>", if self.is_scalable { "vscale x " } else { "" }, self.scalar)
            }
        }
    }
}

/// A function whose vectors are all fixed or all scalable.
pub fn function(seed: u64, is_scalable: bool) -> String {
    let mut random = Rng::with_seed(seed);
    let mut function = Function {
        favourite: BINARY[random.usize(..BINARY.len())],
        theme: random.u32(..),
        random: &mut random,
        parameters: Vec::new(),
        values: Vec::new(),
        lines: Vec::new(),
    };
    let ty = Type { scalar: function.pick(&SCALARS), lanes: function.pick(&[0, 0, 2, 3, 4, 4]), is_scalable };
    let depth = function.random.u32(2..5);
    let result = function.instruction(ty, depth);
    let (parameters, lines) = (function.parameters.join(", "), function.lines.join("\n  "));
    format!("define {ty} @f{seed}({parameters}) {{\n  {lines}\n  ret {ty} {result}\n}}\n")
}

struct Function<'a> {
    random: &'a mut Rng,
    /// Lanes merge only where ops repeat.
    favourite: &'static str,
    /// Likewise the kind of movement, and the seed of the masks.
    theme: u32,
    parameters: Vec<String>,
    values: Vec<(String, Type)>,
    lines: Vec<String>,
}

impl Function<'_> {
    fn pick<T: Copy>(&mut self, options: &[T]) -> T {
        options[self.random.usize(..options.len())]
    }

    fn one_in(&mut self, count: u32) -> bool {
        self.random.u32(..count) == 0
    }

    fn emit(&mut self, text: String) -> String {
        self.lines.push(format!("%v{} = {text}", self.lines.len()));
        format!("%v{}", self.lines.len() - 1)
    }

    fn constant(&mut self, ty: Type) -> String {
        let (lane, sign) = (ty.with(0), 1i64 << (ty.width() - 1));
        if ty.lanes == 0 {
            let any = self.random.i64(-sign..sign);
            return match ty.scalar {
                _ if self.one_in(16) => "poison".into(),
                "half" => self.pick(&["0.0", "-0.0", "1.0", "-2.0"]).into(),
                "i1" => self.pick(&["false", "true"]).into(),
                _ => self.pick(&[0, 0, 1, 1, -1, -1, 2, 3, 4, sign / 16, -sign, sign - 1, any]).to_string(),
            };
        }
        if ty.is_scalable || self.one_in(4) {
            let only = self.constant(lane);
            return if only == "poison" { only } else { format!("splat ({lane} {only})") };
        }
        let lanes: Vec<_> = (0..ty.lanes).map(|_| format!("{lane} {}", self.constant(lane))).collect();
        format!("<{}>", lanes.join(", "))
    }

    fn value(&mut self, ty: Type, depth: u32) -> String {
        let known: Vec<_> = self.values.iter().filter(|it| it.1 == ty).map(|it| it.0.clone()).collect();
        if !known.is_empty() && self.one_in(if depth == 0 { 2 } else { 4 }) {
            return known[self.random.usize(..known.len())].clone();
        }
        let name = if self.one_in(7) {
            return self.constant(ty);
        } else if depth == 0 || self.one_in(8) {
            self.parameters.push(format!("{ty} %p{}", self.parameters.len()));
            format!("%p{}", self.parameters.len() - 1)
        } else {
            self.instruction(ty, depth - 1)
        };
        if self.one_in(12) {
            self.lines.push(format!("call void (...) @use({ty} {name})"));
        }
        self.values.push((name.clone(), ty));
        name
    }

    /// Most constants have a zero or poison in them, after which any result is right.
    fn divisor(&mut self, ty: Type, depth: u32) -> String {
        let constant = self.constant(ty).replace(" 0", " 3").replace(" poison", " 5");
        if self.one_in(2) && ty.lanes > 0 && ty.scalar != "i1" { constant } else { self.value(ty, depth) }
    }

    fn typed(&mut self, ty: Type, depth: u32) -> String {
        format!("{ty} {}", self.value(ty, depth))
    }

    fn index(&mut self, vector: Type) -> String {
        match self.one_in(5) {
            true => self.typed(vector.of("i4").with(0), 0),
            false if self.one_in(12) => format!("i32 {}", vector.lanes),
            false => format!("i32 {}", self.random.u32(..vector.lanes)),
        }
    }

    fn instruction(&mut self, ty: Type, depth: u32) -> String {
        let text = loop {
            if let Some(text) = if self.one_in(2) { self.movement(ty, depth) } else { self.op(ty, depth) } {
                break text;
            }
        };
        self.emit(text)
    }

    fn op(&mut self, ty: Type, depth: u32) -> Option<String> {
        let (other, is_float) = (ty.of(self.pick(&SCALARS)), ty.scalar == "half");
        let any = self.random.u32(..12);
        Some(match self.pick(&[0, any]) {
            0..6 => {
                let any = self.pick(&BINARY);
                let float = self.pick(&["fadd", "fadd nsz", "fadd nnan"]);
                let op = if is_float { float } else { self.pick(&[self.favourite, self.favourite, any]) };
                let first = self.typed(ty, depth);
                if op.ends_with("div") || op.ends_with("rem") {
                    return Some(format!("{op} {first}, {}", self.divisor(ty, depth)));
                }
                format!(
                    "{op} {first}, {}",
                    if self.one_in(2) { self.constant(ty) } else { self.value(ty, depth) }
                )
            }
            6 if is_float => format!("fneg {}", self.typed(ty, depth)),
            6 => {
                let name = self.pick(&INTRINSICS);
                format!("call {ty} @llvm.{name}({}, {})", self.typed(ty, depth), self.typed(ty, depth))
            }
            7 | 8 => {
                let condition = ty.of("i1").with(self.pick(&[ty.lanes, ty.lanes, 0]));
                let operands = [condition, ty, ty].map(|it| self.typed(it, depth));
                format!("select {}", operands.join(", "))
            }
            9 if self.one_in(3) => format!("freeze {}", self.typed(ty, depth)),
            _ if is_float || other.scalar == "half" || other == ty => return None,
            9 | 10 if ty.scalar == "i1" => {
                let predicate = self.pick(&["eq", "ne", "eq", "ult", "slt"]);
                format!("icmp {predicate} {}, {}", self.typed(other, depth), self.constant(other))
            }
            _ => {
                let casts = if other.width() < ty.width() {
                    ["zext", "sext", "zext nneg"]
                } else {
                    ["trunc", "trunc", "trunc nuw"]
                };
                format!("{} {} to {ty}", self.pick(&casts), self.typed(other, depth))
            }
        })
    }

    fn movement(&mut self, ty: Type, depth: u32) -> Option<String> {
        let vector = ty.with(self.pick(&[ty.lanes.max(2), ty.lanes.max(2), 1, 2, 4]));
        let any = self.random.u32(..14);
        Some(match (self.pick(&[self.theme % 14, self.theme % 14, any]), ty.lanes) {
            (0..3, _) => {
                let (from, bits) = (ty.of(self.pick(&SCALARS)), ty.width() * ty.lanes.max(1));
                let count =
                    Some(bits / from.width()).filter(|count| count * from.width() == bits && *count <= 8)?;
                let from = from.with(if count == 1 && !(ty.is_scalable && ty.lanes > 0) { 0 } else { count });
                let is_sized_alike = !ty.is_scalable || (ty.lanes == 0) == (from.lanes == 0);
                (from != ty && is_sized_alike)
                    .then(|| format!("bitcast {} to {ty}", self.typed(from, depth)))?
            }
            (3, _) if ty.scalar != "half" => self.checked_field(ty, depth),
            (4, _) if !ty.is_scalable => self.field(ty, depth),
            (5 | 6, 0) if ty.scalar != "half" => {
                format!(
                    "call {ty} @llvm.vector.reduce.{}({})",
                    self.pick(&REDUCTIONS),
                    self.typed(vector, depth)
                )
            }
            (_, 0) => format!("extractelement {}, {}", self.typed(vector, depth), self.index(vector)),
            (5..8, _) => {
                let (before, element) = (self.typed(ty, depth), self.typed(ty.with(0), depth));
                format!("insertelement {before}, {element}, {}", self.index(ty))
            }
            (8, _) => format!("call {ty} @llvm.vector.reverse({})", self.typed(ty, depth)),
            (9, 2) if !ty.is_scalable => {
                format!(
                    "call {ty} @llvm.vector.extract({}, i64 {})",
                    self.typed(ty.with(4), depth),
                    self.pick(&[0, 2])
                )
            }
            (9, 4) if !ty.is_scalable => {
                let (before, run) = (self.typed(ty, depth), self.typed(ty.with(2), depth));
                format!("call {ty} @llvm.vector.insert({before}, {run}, i64 {})", self.pick(&[0, 2]))
            }
            _ => self.shuffle(vector, ty, depth),
        })
    }

    fn shuffle(&mut self, from: Type, ty: Type, depth: u32) -> String {
        let any = self.random.u32(..);
        let mut random = Rng::with_seed(self.pick(&[self.theme, any]).into());
        let (first, is_unary, style) = (self.typed(from, depth), random.bool(), random.u32(..4));
        let second = if is_unary { format!("{from} poison") } else { self.typed(from, depth) };
        let choices = if is_unary { from.lanes } else { 2 * from.lanes };
        let repeated = random.u32(..choices);
        let index = |lane: u32| match style {
            _ if random.u32(..6) == 0 => "i32 poison".into(),
            0 => format!("i32 {repeated}"),
            1 => format!("i32 {}", (lane + from.lanes * random.u32(..2)) % choices),
            2 => format!("i32 {}", (ty.lanes - 1 - lane) % choices),
            _ => format!("i32 {}", random.u32(..choices)),
        };
        let listed = format!("<{}>", (0..ty.lanes).map(index).collect::<Vec<_>>().join(", "));
        let mask = if ty.is_scalable { "zeroinitializer" } else { &listed };
        format!("shufflevector {first}, {second}, {} {mask}", ty.of("i32"))
    }
}
