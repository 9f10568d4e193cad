//! The block that is being written, and the values that it may use.

use std::collections::HashSet;

use egret_codegen::listing::{Operand, type_name};
use egret_rules::{Format, Scalar, mask};
use fastrand::Rng;

use super::Family;

pub const BOOL: Scalar = Scalar::BOOL;
pub const HALF: Scalar = Scalar::Float(Format::Half);

/// The zeros, small numbers, the infinities, a NaN, and the ends of the classes of `half`.
const FLOATS: [f64; 13] =
    [0.0, 0.0, -0.0, 1.0, -1.0, 2.0, 0.5, f64::INFINITY, f64::NEG_INFINITY, f64::NAN, 6e-8, 6.1e-5, 65504.0];

/// What stays the same throughout a function.
#[derive(Clone, Copy)]
pub struct Theme {
    pub family: Family,
    /// The width of the parameters.
    pub narrow: u16,
    /// The width that values are extended to.
    pub wide: u16,
    /// Of every integer; 0 for scalars.
    pub lanes: u16,
    pub has_undef: bool,
    /// Whether accesses are mostly of one byte at the start of an object, so that more of them meet.
    pub is_plain: bool,
}

#[derive(Clone)]
pub struct Value {
    pub name: String,
    pub ty: Scalar,
    /// If it is a binary op, which, and its operands. Twins that differ in a flag are what goes wrong.
    pub twin: Option<(usize, String)>,
}

pub struct Writer {
    pub random: Rng,
    /// Picks flags. It runs on where `random` is wound back, so that like instructions differ in them.
    pub whims: Rng,
    pub theme: Theme,
    pub lines: Vec<String>,
    pub scope: Vec<Value>,
    /// Objects on the stack whose life is marked, and those on the heap.
    pub mortals: Vec<String>,
    pub allocations: Vec<String>,
    /// An object that holds a pointer.
    pub slot: Option<String>,
    used: HashSet<String>,
    names: usize,
}

impl Writer {
    pub fn new(mut random: Rng, theme: Theme) -> Self {
        let (whims, (lines, scope, mortals, allocations, slot, used, names)) =
            (random.fork(), Default::default());
        Self { random, whims, theme, lines, scope, mortals, allocations, slot, used, names }
    }

    pub fn pick<T: Clone>(&mut self, all: &[T]) -> T {
        all[self.random.usize(..all.len())].clone()
    }

    /// One of the parts of `words`, which bars divide.
    pub fn word<'a>(&mut self, words: &'a str) -> &'a str {
        self.pick(&words.split('|').collect::<Vec<_>>())
    }

    /// Likewise, for what like instructions need not share.
    pub fn whim<'a>(&mut self, words: &'a str) -> &'a str {
        self.whims.choice(words.split('|').collect::<Vec<_>>()).unwrap_or_default()
    }

    pub fn one_in(&mut self, count: u32) -> bool {
        self.random.u32(..count) == 0
    }

    pub fn narrow(&self) -> Scalar {
        Scalar::Int(self.theme.narrow)
    }

    pub fn integer_type(&mut self) -> Scalar {
        let Theme { narrow, wide, .. } = self.theme;
        Scalar::Int(self.pick(&[narrow, narrow, narrow, narrow, wide, 1, 1]))
    }

    pub fn any_type(&mut self) -> Scalar {
        if self.theme.family == Family::Floats && !self.one_in(4) { HALF } else { self.integer_type() }
    }

    pub fn ty(&self, ty: Scalar) -> String {
        match self.theme.lanes {
            0 => type_name(ty),
            lanes => format!("<{lanes} x {}>", type_name(ty)),
        }
    }

    pub fn name(&mut self) -> String {
        self.names += 1;
        format!("%v{}", self.names)
    }

    pub fn emit(&mut self, line: String) {
        self.lines.push(line);
    }

    /// An instruction that only its maker knows of.
    pub fn hidden(&mut self, instruction: String) -> String {
        let name = self.name();
        self.emit(format!("{name} = {instruction}"));
        name
    }

    pub fn define(&mut self, ty: Scalar, instruction: String) -> String {
        let name = self.hidden(instruction);
        self.admit(ty, &name);
        name
    }

    pub fn admit(&mut self, ty: Scalar, name: &str) {
        self.scope.push(Value { name: name.to_owned(), ty, twin: None });
    }

    pub fn bits(&mut self, ty: Scalar) -> u128 {
        if let Some(format) = ty.format() {
            return format.encode(self.pick(&FLOATS));
        }
        let (width, all) = (ty.width(), mask(ty.width()));
        let (bit, sign, any) = (1 << self.random.u32(..width), 1 << (width - 1), self.random.u128(..));
        all & self.pick(&[
            0,
            1,
            1,
            2,
            3,
            all,
            all,
            sign,
            sign - 1,
            bit,
            bit - 1,
            (width - 1).into(),
            any,
            any,
        ])
    }

    /// A constant with each lane from `lane`, or now and then poison.
    pub fn spell(&mut self, ty: Scalar, mut lane: impl FnMut(&mut Self, u16) -> u128) -> String {
        let mut text = |it: &mut Self, number| match Operand::constant(ty, lane(it, number)).text {
            _ if it.theme.has_undef && it.whims.u8(..6) == 0 => "undef".to_owned(),
            _ if it.whims.u8(..if it.theme.lanes == 0 { 60 } else { 16 }) == 0 => "poison".to_owned(),
            text => text,
        };
        if self.theme.lanes == 0 {
            return text(self, 0);
        }
        let lanes: Vec<String> = (0..self.theme.lanes).map(|it| format!("{ty} {}", text(self, it))).collect();
        format!("<{}>", lanes.join(", "))
    }

    pub fn constant(&mut self, ty: Scalar) -> String {
        let (first, is_splat) = (self.bits(ty), self.one_in(2));
        self.spell(ty, |it, _| if is_splat { first } else { it.bits(ty) })
    }

    /// Mostly a recent one, so that terms get deep.
    pub fn value(&mut self, ty: Scalar) -> String {
        let reach = self.pick(&[1, 1, 2, 2, 3, 4, 8, 16]);
        let recent: Vec<&Value> = self.scope.iter().rev().filter(|it| it.ty == ty).take(reach).collect();
        let position = self.random.u32(..) as usize % recent.len().max(1);
        let name = match recent.get(position) {
            Some(value) => value.name.clone(),
            None => self.converted(ty),
        };
        self.mark_used(&name);
        name
    }

    pub fn mark_used(&mut self, name: &str) {
        self.used.insert(name.to_owned());
    }

    /// The first value of a type.
    fn converted(&mut self, ty: Scalar) -> String {
        let from = if ty.format().is_some() { HALF } else { self.narrow() };
        let op = match ty {
            Scalar::Pointer => return "@g".to_owned(),
            Scalar::Float(_) if ty.width() > 16 && self.theme.family == Family::Floats => "fpext",
            _ if ty == from || ty.format().is_some() => return self.constant(ty),
            _ if ty.width() < from.width() => "trunc",
            _ => self.word("zext|sext"),
        };
        let source = self.value(from);
        self.define(ty, format!("{op} {} {source} to {}", self.ty(from), self.ty(ty)))
    }

    pub fn operand(&mut self, ty: Scalar) -> String {
        if ty != Scalar::Pointer && self.random.u8(..5) < 2 { self.constant(ty) } else { self.value(ty) }
    }

    /// A new value of type `ty`.
    pub fn produce(&mut self, ty: Scalar) -> String {
        match ty {
            Scalar::Pointer => self.address(),
            Scalar::Float(_) => self.float(),
            BOOL if self.theme.family == Family::Floats && !self.one_in(4) => self.float_test(HALF),
            BOOL if self.theme.family == Family::Memory && self.one_in(3) => self.memory_test(),
            Scalar::Int(8 | 16) if self.theme.family == Family::Memory && self.one_in(2) => self.load(ty),
            _ => self.integer(ty),
        }
    }

    /// A single truth value, even among vectors.
    pub fn condition(&mut self) -> String {
        let test = if self.one_in(3) { self.value(BOOL) } else { self.produce(BOOL) };
        self.mark_used(&test);
        match self.theme.lanes {
            0 => test,
            _ => self.hidden(format!("extractelement {} {test}, i32 0", self.ty(BOOL))),
        }
    }

    pub fn statement(&mut self) {
        let shapes = match self.theme.family {
            Family::Shapes => 12,
            Family::Vectors | Family::Floats => 7,
            _ => 3,
        };
        match self.random.u8(..30) {
            0 => {
                let condition = self.condition();
                self.emit(format!("call void @llvm.assume(i1 {condition})"));
            }
            3.. if self.theme.is_plain => self.access(),
            draw if draw <= shapes => self.shape(),
            8.. if self.theme.family == Family::Memory => self.access(),
            _ => {
                let ty = self.any_type();
                self.produce(ty);
            }
        }
    }

    /// Shows most of the unused values from `start` on to the outside, and a few of the others.
    pub fn observe(&mut self, start: usize) {
        let mut shown = Vec::new();
        for Value { name, ty, .. } in self.scope.clone().into_iter().skip(start) {
            let odds = if self.used.contains(&name) { 1 } else { 10 };
            if ty != Scalar::Pointer && self.random.u8(..12) < odds {
                shown.push(format!("{} {name}", self.ty(ty)));
            }
        }
        if !shown.is_empty() {
            self.emit(format!("call void (...) @use({})", shown.join(", ")));
        }
    }
}
