//! Objects of 16 bytes, and accesses that stay within them and often overlap.

use egret_rules::Scalar::{self, Pointer};

use super::integers::PREDICATES;
use super::writer::{BOOL, Writer};

const BYTE: Scalar = Scalar::Int(8);

/// The types of accesses, each with the width of an integer of its size.
const TYPES: [(&str, u16); 9] = [
    ("i8", 8),
    ("i8", 8),
    ("i8", 8),
    ("i16", 16),
    ("i16", 16),
    ("i32", 32),
    ("i32", 32),
    ("<2 x i8>", 16),
    ("half", 16),
];

impl Writer {
    /// Makes the function's own objects, and keeps few of all in scope, which makes for many meetings.
    pub fn objects(&mut self) {
        let mut all: Vec<String> = ["%p", "%q", "@g", "@h"].map(str::to_owned).into();
        all.remove(self.random.usize(..all.len()));
        for _ in 0..self.random.usize(..3) {
            let is_on_heap = self.one_in(8);
            let making = if is_on_heap { "call ptr @malloc(i64 16)" } else { "alloca [16 x i8], align 4" };
            let object = self.hidden(making.to_owned());
            if is_on_heap {
                self.allocations.push(object.clone());
            } else if self.one_in(3) {
                self.emit(format!("call void @llvm.lifetime.start(ptr {object})"));
                self.mortals.push(object.clone());
            }
            match self.word("0|1|%x|copy|none") {
                "none" => {}
                "copy" => {
                    self.emit(format!("call void @llvm.memcpy(ptr {object}, ptr @table, i64 16, i1 false)"))
                }
                byte => {
                    self.emit(format!("call void @llvm.memset(ptr {object}, i8 {byte}, i64 16, i1 false)"))
                }
            }
            all.extend([object.clone(), object]);
        }
        self.random.shuffle(&mut all);
        all.truncate(self.random.usize(1..4));
        if self.one_in(3) {
            all = vec!["%p".to_owned(), self.word("%q|%q|@g").to_owned()];
        }
        all.iter().for_each(|object| self.admit(Pointer, object));
        if self.one_in(6) {
            let slot = self.hidden("alloca ptr".to_owned());
            self.emit(format!("store ptr {}, ptr {slot}", all[0]));
            self.slot = Some(slot);
        }
    }

    /// Ends the lives of the function's own objects.
    pub fn release(&mut self) {
        let ends = self.mortals.iter().map(|it| format!("call void @llvm.lifetime.end(ptr {it})"));
        self.lines.extend(ends.chain(self.allocations.iter().map(|it| format!("call void @free(ptr {it})"))));
    }

    pub fn address(&mut self) -> String {
        let base = self.value(Pointer);
        self.step(base)
    }

    fn step(&mut self, base: String) -> String {
        let flags = self.whim("||inbounds |inbounds |nuw ");
        let is_direct = self.theme.is_plain && self.one_in(2);
        let instruction = match (self.random.u8(..16), self.slot.clone()) {
            (0..6, _) => return base,
            _ if is_direct => return base,
            (6..9, Some(slot)) => format!("load ptr, ptr {slot}{}", self.whim("||, !nonnull !{}")),
            (6..12, _) => format!("getelementptr {flags}i8, ptr {base}, i64 {}", self.word("0|1|1|2|2|4")),
            (12 | 13, _) => {
                let (byte, element) = (self.value(BYTE), self.word("i8|i16"));
                let index = self.hidden(format!("and i8 {byte}, 3"));
                format!("getelementptr {flags}{element}, ptr {base}, i8 {index}")
            }
            _ => format!("select i1 {}, ptr {base}, ptr {}", self.value(BOOL), self.value(Pointer)),
        };
        if self.one_in(4) { self.define(Pointer, instruction) } else { self.hidden(instruction) }
    }

    fn source(&mut self) -> String {
        if self.one_in(8) { self.step("@table".to_owned()) } else { self.address() }
    }

    fn volatile(&mut self) -> &'static str {
        if self.whims.u8(..30) == 0 { "volatile " } else { "" }
    }

    fn alignment(&mut self) -> &'static str {
        if self.whims.u8(..30) == 0 { "2" } else { "1" }
    }

    pub fn load(&mut self, ty: Scalar) -> String {
        let (address, volatile, align) = (self.source(), self.volatile(), self.alignment());
        let promise = match self.whim("|||||||, !noundef !{}|range") {
            "range" => format!(", !range !{{{ty} 0, {ty} 100}}"),
            other => other.to_owned(),
        };
        self.define(ty, format!("load {volatile}{ty}, ptr {address}, align {align}{promise}"))
    }

    /// A test of addresses, or of an entry in a table.
    pub fn memory_test(&mut self) -> String {
        let test = if self.one_in(3) {
            let (index, ty) = (self.value(BYTE), self.word("i8|i8|i16"));
            let entry = self.hidden(format!("getelementptr inbounds {ty}, ptr @table, i8 {index}"));
            let entry = self.hidden(format!("load {ty}, ptr {entry}, align 1"));
            format!("{} {ty} {entry}, {}", self.word(PREDICATES), self.word("0|1|3|8|-1"))
        } else {
            let other = if self.one_in(3) { "null".to_owned() } else { self.address() };
            format!("{} ptr {}, {other}", self.word("eq|ne"), self.address())
        };
        self.define(BOOL, format!("icmp {test}"))
    }

    pub fn store(&mut self, address: &str) {
        let (ty, width) = self.pick(&TYPES[..if self.theme.is_plain { 1 } else { TYPES.len() }]);
        let mut value = self.operand(Scalar::Int(width));
        if !ty.starts_with('i') {
            value = self.hidden(format!("bitcast i{width} {value} to {ty}"));
        }
        let (volatile, align) = (self.volatile(), self.alignment());
        self.emit(format!("store {volatile}{ty} {value}, ptr {address}, align {align}"));
    }

    pub fn access(&mut self) {
        let (address, length) = (self.address(), self.word("0|1|2|3|4|4|8"));
        let line = match (self.random.u8(..24), self.slot.clone(), self.mortals.first().cloned()) {
            (0..6, ..) => {
                let (ty, width) = self.pick(&TYPES[..if self.theme.is_plain { 1 } else { TYPES.len() }]);
                if ty.starts_with('i') {
                    return drop(self.load(Scalar::Int(width)));
                }
                let loaded = self.hidden(format!("load {ty}, ptr {address}, align 1"));
                return drop(self.define(Scalar::Int(width), format!("bitcast {ty} {loaded} to i{width}")));
            }
            (6 | 7, Some(slot), _) => format!("store ptr {address}, ptr {slot}"),
            (8 | 9, _, Some(mortal)) => {
                self.emit(format!("call void @llvm.lifetime.end(ptr {mortal})"));
                format!("call void @llvm.lifetime.start(ptr {mortal})")
            }
            (6..16, ..) => return self.store(&address),
            (16 | 17, ..) => {
                format!(
                    "call void @llvm.memset(ptr {address}, i8 {}, i64 {length}, i1 false)",
                    self.operand(BYTE)
                )
            }
            (18 | 19, ..) => {
                let (op, source) = (self.word("memmove|memmove|memmove|memmove|memcpy"), self.source());
                format!("call void @llvm.{op}(ptr {address}, ptr {source}, i64 {length}, i1 false)")
            }
            (20, ..) => "call void @unknown()".to_owned(),
            (21, ..) => format!("call void @take(ptr {address})"),
            (22, ..) => return drop(self.define(BYTE, format!("call i8 @peek(ptr {address})"))),
            _ => {
                let argument = self.value(BYTE);
                return drop(self.define(BYTE, format!("call i8 @pure(i8 {argument})")));
            }
        };
        self.emit(line);
    }
}
