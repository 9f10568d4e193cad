//! Random functions with objects, branches and loops. Their accesses stay in bounds, and often overlap.

use fastrand::Rng;

pub const PRELUDE: &str = "\
@g = global [16 x i8] zeroinitializer, align 4
@h = global [16 x i8] zeroinitializer, align 4
@table = constant [16 x i8] c\"\\01\\01\\02\\03\\05\\08\\0D\\15\\00\\00\\00\\00\\FF\\FE\\80\\7F\", align 4
declare void @unknown()
declare void @take(ptr)
declare void @show(i8)
declare i8 @peek(ptr) memory(argmem: read) nounwind willreturn
";

const TYPES: [&str; 4] = ["i8", "i8", "i16", "i32"];

pub struct Generator {
    random: Rng,
    text: String,
    names: usize,
    block: String,
    /// The bytes and the addresses that are available here.
    bytes: Vec<String>,
    pointers: Vec<String>,
}

impl Generator {
    pub fn function(seed: u64) -> String {
        let strings = |all: &str| all.split(' ').map(str::to_owned).collect();
        let (random, text, block) = (Rng::with_seed(seed), String::new(), "entry".to_owned());
        let mut it =
            Self { random, text, names: 0, block, bytes: strings("%x %y"), pointers: strings("%p %q @g @h") };
        for _ in 0..it.random.usize(..3) {
            let local = it.define("alloca [16 x i8], align 4".to_owned());
            it.emit(format!(
                "call void @llvm.memset(ptr {local}, i8 {seed}, i64 16, i1 false)",
                seed = seed % 3
            ));
            it.pointers.push(local);
        }
        // Few objects make for many meetings.
        it.random.shuffle(&mut it.pointers);
        it.pointers.truncate(it.random.usize(1..4));
        it.statements(2);
        let result = it.load();
        let noalias = it.pick(&["", "", "", "noalias "]);
        format!(
            "define i8 @f{seed}(ptr {noalias}%p, ptr %q, i8 %x, i8 %y) {{\nentry:\n{}  ret i8 {result}\n}}\n",
            it.text
        )
    }

    fn pick<T: Clone>(&mut self, all: &[T]) -> T {
        all[self.random.usize(..all.len())].clone()
    }

    fn name(&mut self) -> String {
        self.names += 1;
        format!("n{}", self.names)
    }

    fn emit(&mut self, line: String) {
        self.text += &format!("  {line}\n");
    }

    fn define(&mut self, instruction: String) -> String {
        let name = format!("%{}", self.name());
        self.emit(format!("{name} = {instruction}"));
        name
    }

    fn begin(&mut self, label: &str) {
        self.text += &format!("{label}:\n");
        self.block = label.to_owned();
    }

    fn byte(&mut self) -> String {
        match self.random.u8(..4) {
            0 => self.pick(&[0, 1, 2, -1]).to_string(),
            1 => self.pick(&self.bytes.clone()),
            _ => self.bytes[self.bytes.len() - 1].clone(),
        }
    }

    fn condition(&mut self) -> String {
        let (predicate, a, b) = (self.pick(&["eq", "ne", "ult", "sge"]), self.byte(), self.byte());
        let test = self.define(format!("icmp {predicate} i8 {a}, {b}"));
        if self.random.u8(..4) == 0 { self.define(format!("xor i1 {test}, true")) } else { test }
    }

    /// One with at least eight bytes after it.
    fn address(&mut self) -> String {
        let base = self.pick(&self.pointers.clone());
        self.step(base)
    }

    fn step(&mut self, base: String) -> String {
        let (flags, offset) = (self.pick(&["", "inbounds "]), self.pick(&[0, 1, 2, 4]));
        match self.random.u8(..8) {
            0..3 => base,
            3..6 => self.define(format!("getelementptr {flags}i8, ptr {base}, i64 {offset}")),
            6 => {
                let (byte, element) = (self.byte(), self.pick(&["i8", "i16"]));
                let index = self.define(format!("and i8 {byte}, 3"));
                self.define(format!("getelementptr {flags}{element}, ptr {base}, i8 {index}"))
            }
            _ => {
                let (test, other) = (self.condition(), self.pick(&self.pointers.clone()));
                self.define(format!("select i1 {test}, ptr {base}, ptr {other}"))
            }
        }
    }

    fn source(&mut self) -> String {
        if self.random.u8(..6) == 0 { self.step("@table".to_owned()) } else { self.address() }
    }

    fn load(&mut self) -> String {
        let (ty, address) = (self.pick(&TYPES), self.source());
        let loaded = self.define(format!("load {ty}, ptr {address}, align 1"));
        if ty == "i8" {
            return loaded;
        }
        let shift = self.pick(&[0, 8]);
        let high = self.define(format!("lshr {ty} {loaded}, {shift}"));
        self.define(format!("trunc {ty} {high} to i8"))
    }

    fn store(&mut self, address: &str) {
        let (ty, byte) = (self.pick(&TYPES), self.byte());
        let value = if ty == "i8" { byte } else { self.define(format!("sext i8 {byte} to {ty}")) };
        self.emit(format!("store {ty} {value}, ptr {address}, align 1"));
    }

    fn arithmetic(&mut self, op: &str) -> String {
        let (a, b) = (self.byte(), self.byte());
        let flag = if ["add", "sub"].contains(&op) { self.pick(&["", "", "nsw ", "nuw "]) } else { "" };
        self.define(format!("{op} {flag}i8 {a}, {b}"))
    }

    fn op(&mut self) -> &'static str {
        self.pick(&["add", "sub", "xor", "and", "or", "udiv"])
    }

    fn statements(&mut self, depth: usize) {
        (0..self.random.usize(depth..3 * depth + 3)).for_each(|_| self.statement(depth));
    }

    fn statement(&mut self, depth: usize) {
        let (address, length) = (self.address(), self.pick(&[0, 1, 2, 3, 4, 8]));
        let value = match self.random.u8(..if depth == 0 { 15 } else { 19 }) {
            0..4 => self.load(),
            4..9 => return self.store(&address),
            9 => {
                let op = self.op();
                self.arithmetic(op)
            }
            10 => {
                let byte = self.byte();
                return self.emit(format!(
                    "call void @llvm.memset(ptr {address}, i8 {byte}, i64 {length}, i1 false)"
                ));
            }
            11 => {
                let source = self.source();
                return self.emit(format!(
                    "call void @llvm.memmove(ptr {address}, ptr {source}, i64 {length}, i1 false)"
                ));
            }
            12 => {
                let calls = [
                    "unknown()".to_owned(),
                    format!("take(ptr {address})"),
                    format!("show(i8 {})", self.byte()),
                ];
                let call = self.pick(&calls);
                return self.emit(format!("call void @{call}"));
            }
            13 => self.define(format!("call i8 @peek(ptr {address})")),
            14 => {
                let test = self.condition();
                self.define(format!("zext i1 {test} to i8"))
            }
            15..18 => self.choice(depth - 1, &address),
            _ => self.repetition(depth - 1),
        };
        self.bytes.push(value);
    }

    /// A branch or a switch, whose arms often end alike.
    fn choice(&mut self, depth: usize, address: &str) -> String {
        let (join, arms): (_, Vec<_>) =
            (self.name(), (0..self.random.usize(2..4)).map(|_| self.name()).collect());
        let jump = match &arms[..] {
            [other, zero, one] => {
                let op = self.pick(&["add", "sub", "xor"]);
                format!(
                    "switch i8 {}, label %{other} [i8 0, label %{zero} i8 1, label %{one}]",
                    self.arithmetic(op)
                )
            }
            _ => format!("br i1 {}, label %{}, label %{}", self.condition(), arms[0], arms[1]),
        };
        self.emit(jump);
        let (scope, ending, op) = (self.bytes.len(), self.random.u8(..6), self.op());
        let mut incoming = Vec::new();
        for arm in arms {
            self.begin(&arm);
            self.statements(depth);
            let value = match ending {
                0 => self.arithmetic(op),
                1 => self.load(),
                2 => self.pick(&[0, 1]).to_string(),
                _ => self.byte(),
            };
            (ending == 3 || self.random.u8(..8) == 0).then(|| self.store(address));
            self.emit(format!("br label %{join}"));
            incoming.push(format!("[{value}, %{}]", self.block));
            self.bytes.truncate(scope);
        }
        self.begin(&join);
        let (phi, op) = (self.define(format!("phi i8 {}", incoming.join(", "))), self.op());
        self.bytes.push(phi);
        let result = self.arithmetic(op);
        self.bytes.truncate(scope);
        result
    }

    /// A loop of two rounds, which carries one byte.
    fn repetition(&mut self, depth: usize) -> String {
        let [header, latch, exit, count, last] = [(); 5].map(|()| self.name());
        let (before, start, op) = (self.block.clone(), self.byte(), self.op());
        self.emit(format!("br label %{header}"));
        self.begin(&header);
        let round = self.define(format!("phi i8 [0, %{before}], [%{count}, %{latch}]"));
        let carried = self.define(format!("phi i8 [{start}, %{before}], [%{last}, %{latch}]"));
        self.statements(depth);
        self.emit(format!("br label %{latch}"));
        self.begin(&latch);
        let other = self.byte();
        self.emit(format!("%{last} = {op} i8 {carried}, {other}"));
        self.emit(format!("%{count} = add i8 {round}, 1"));
        let again = self.define(format!("icmp ult i8 %{count}, 2"));
        self.emit(format!("br i1 {again}, label %{header}, label %{exit}"));
        self.begin(&exit);
        format!("%{last}")
    }
}
