//! The entries of a table, each with the LLVM function that it is measured on.
//!
//! The general entry for an op comes before its special cases, since the last match counts.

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

    /// The op on two variables, and then with each constant on the right.
    fn binary(&mut self, op: &str, general: &[(&str, String)], special: &[(&str, i64)]) {
        self.add(op, "", &format!("%r = {op} T %a, %b"));
        let ty = self.ty;
        for (name, constant) in
            general.iter().cloned().chain(special.iter().map(|it| (it.0, ty.constant(it.1))))
        {
            self.add(op, &format!("_ {name}"), &format!("%r = {op} T %a, {constant}"));
        }
    }

    fn arithmetic(&mut self) {
        let (immediates, ty) = (self.immediates(), self.ty);
        self.binary("add", &immediates, &[]);
        self.binary("sub", &immediates, &[]);
        self.add("sub", "const", &format!("%r = sub T {}, %a", ty.constant(21)));
        self.add("sub", "0", &format!("%r = sub T {}, %a", ty.constant(0)));
        self.binary("and", &immediates, &[("mask", (1 << (ty.bits.min(64) / 2 - 1)) - 1), ("1..31", 7)]);
        self.binary("or", &immediates, &[]);
        self.binary("xor", &immediates, &[("-1", -1)]);
        self.binary(
            "mul",
            &immediates[..immediates.len().min(3)],
            &[("mask", 63), ("pow2+1", 65), ("3|5|9", 5), ("pow2", 16)],
        );
        ["shl", "lshr", "ashr"].into_iter().for_each(|op| self.binary(op, &[], &[("const", 5)]));
        for op in ["udiv", "sdiv", "urem", "srem"] {
            self.binary(op, &[], &[("const", 100), ("pow2", 16)]);
        }
        for (op, amounts, amount) in [("add", "const", 5), ("add", "1..3", 2), ("sub", "const", 5)] {
            let body = format!("%s = shl T %b, {}\n%r = {op} T %a, %s", ty.constant(amount));
            self.add(op, &format!("_ [shl:{amounts}]"), &body);
        }
        for op in ["and", "or", "xor"] {
            let body = format!("%s = lshr T %b, {}\n%r = {op} T %a, %s", ty.constant(5));
            self.add(op, "_ [shl|lshr|ashr:const]", &body);
        }
        if ty.lanes.is_none() && ty.bits >= 64 {
            let (half, factor) =
                (ty.integer(ty.bits / 2).llvm(), 0x5234_5635_1abc_de35u64 >> (64 - ty.bits / 2));
            self.add("lshr", &format!("_ {}", ty.bits / 2), &format!("%r = lshr T %a, {}", ty.bits / 2));
            for cast in ["zext", "sext"] {
                let body = format!("%s = {cast} {half} %a to T\n%r = mul T %s, {factor}");
                self.add_with("mul", &format!("[{cast}] const"), [&half, "T"], &body);
            }
        }
        self.add("and", "_ [xor:-1]", &format!("%s = xor T %b, {}\n%r = and T %a, %s", ty.constant(-1)));
    }

    fn call(&mut self, op: &str, operands: &str, arguments: &str) {
        let name = if op == "ftrunc" { "trunc".to_owned() } else { op.replace('-', ".") };
        self.add(op, operands, &format!("%r = call T @llvm.{name}({arguments})"));
    }

    fn intrinsics(&mut self) {
        for op in "umin umax smin smax uadd-sat sadd-sat usub-sat ssub-sat ushl-sat sshl-sat".split(' ') {
            self.call(op, "", "T %a, T %b");
        }
        ["abs", "ctlz", "cttz"].into_iter().for_each(|op| self.call(op, "", "T %a, i1 false"));
        let swaps = (self.ty.bits > 8).then_some("bswap");
        ["ctpop", "bitreverse"].into_iter().chain(swaps).for_each(|op| self.call(op, "", "T %a"));
        let five = self.ty.constant(5);
        for op in ["fshl", "fshr"] {
            self.call(op, "", "T %a, T %b, T %c");
            self.call(op, "_ _ const", &format!("T %a, T %b, T {five}"));
            self.call(op, "_ same", "T %a, T %a, T %c");
            self.call(op, "_ same const", &format!("T %a, T %a, T {five}"));
        }
        ["ucmp", "scmp"].into_iter().for_each(|op| self.call(op, "", "T %a, T %b"));
    }

    /// A vector of truths is kept as a mask, and a scalar one in a register.
    fn test(&mut self, op: &str, operands: &str, instruction: &str) {
        let truth = self.ty.integer(1).llvm();
        let (cast, result) = match self.ty.lanes {
            Some(_) => (format!("sext {truth} %s to {}", self.ty.integer(self.ty.bits).llvm()), self.ty.bits),
            None => ("freeze i1 %s".to_owned(), 1),
        };
        let result = self.ty.integer(result).llvm();
        self.add_with(op, operands, ["T", &result], &format!("%s = {instruction}\n%r = {cast}"));
    }

    fn choices(&mut self) {
        let ty = self.ty;
        let constants: Vec<_> = self.immediates().into_iter().chain([("0", ty.constant(0))]).collect();
        for op in ["eq", "ne", "ult", "ule", "slt", "sle"] {
            self.test(op, "", &format!("icmp {op} T %a, %b"));
            // An unsigned order against 0 is no test.
            for (name, constant) in constants.iter().filter(|it| it.0 != "0" || !op.starts_with('u')) {
                self.test(op, &format!("_ {name}"), &format!("icmp {op} T %a, {constant}"));
                if op.len() == 3 {
                    self.test(op, name, &format!("icmp {op} T {constant}, %a"));
                }
            }
        }
        if ty.lanes.is_some() {
            let body = format!(
                "%s = icmp slt T %c, zeroinitializer\n%r = select {} %s, T %a, T %b",
                ty.integer(1).llvm()
            );
            return self.add("select", "", &body);
        }
        let mut arms = vec![(String::new(), "%a".to_owned(), "%b".to_owned())];
        let mut offer =
            |operands: &str, yes: &str, no: &str| arms.push((operands.into(), yes.into(), no.into()));
        // A constant of more than 32 bits takes longer to load.
        let sizes = [("const", if ty.bits > 32 { "1311768467463790133" } else { "21" }), ("s32", "21")];
        for (name, number) in sizes.into_iter().take(if ty.bits > 32 { 2 } else { 1 }) {
            offer(name, number, "%b");
            offer(&format!("_ {name}"), "%a", number);
        }
        offer("0", "0", "%b");
        offer("_ 0", "%a", "0");
        for (name, number) in sizes.into_iter().take(if ty.bits > 32 { 2 } else { 1 }) {
            offer(&format!("{name} {name}"), number, "10");
        }
        offer("pow2 0", "8", "0");
        for (operands, yes, no) in &arms {
            let operands = if operands.is_empty() { String::new() } else { format!("_ {operands}") };
            self.add("select", &operands, &format!("%r = select i1 %t, T {yes}, T {no}"));
        }
        for (operands, yes, no) in &arms {
            let body = format!("%s = icmp slt T %c, %a\n%r = select i1 %s, T {yes}, T {no}");
            self.add("select", &format!("{TESTS} {operands}"), &body);
        }
    }

    fn floats(&mut self) {
        ["fadd", "fsub", "fmul", "fdiv"].into_iter().for_each(|op| self.binary(op, &[], &[]));
        self.add("fneg", "", "%r = fneg T %a");
        "sqrt fabs floor ceil ftrunc round roundeven".split(' ').for_each(|op| self.call(op, "", "T %a"));
        "copysign minimum maximum minnum maxnum".split(' ').for_each(|op| self.call(op, "", "T %a, T %b"));
        ["fma", "fmuladd"].into_iter().for_each(|op| self.call(op, "", "T %a, T %b, T %c"));
        for op in ["oeq", "one", "ord", "olt", "ole", "ueq", "une", "uno", "ult", "ule"] {
            self.test(&format!("f{op}"), "", &format!("fcmp {op} T %a, %b"));
        }
        if self.ty.lanes.is_none() {
            self.add("select|fselect", "", "%r = select i1 %t, T %a, T %b");
        }
    }

    /// Those whose result has the type.
    fn casts(&mut self) {
        let ty = self.ty;
        let mut cast = |op: &str, from: Type, is_general: bool| {
            let (operand, from) = (if is_general { String::new() } else { from.lane() }, from.llvm());
            self.add_with(op, &operand, [&from, "T"], &format!("%r = {op} {from} %a to T"));
        };
        let other = |is_float| Type { is_float, ..ty };
        if ty.is_float {
            ["sitofp", "uitofp", "bitcast"].into_iter().for_each(|op| cast(op, other(false), true));
            return cast(
                if ty.bits == 64 { "fpext" } else { "fptrunc" },
                Type { bits: 96 - ty.bits, ..ty },
                true,
            );
        }
        if matches!(ty.bits, 32 | 64) {
            ["fptosi", "fptoui", "bitcast"].into_iter().for_each(|op| cast(op, other(true), true));
        }
        let narrower = [64, 32, 16, 8].into_iter().filter(|&bits| bits < ty.bits);
        for (number, bits) in narrower.chain(ty.lanes.is_none().then_some(1)).enumerate() {
            ["zext", "sext"].into_iter().for_each(|op| cast(op, ty.integer(bits), number == 0));
        }
        if ty.bits < 64 || ty.bits == 64 && ty.lanes.is_none() {
            cast("trunc", ty.integer(2 * ty.bits), true);
        }
        for op in ["zext", "sext"].into_iter().filter(|_| ty.lanes.is_none() && matches!(ty.bits, 16..=64)) {
            self.add(op, "[load]", &format!("%s = load i8, ptr %p\n%r = {op} i8 %s to T"));
            self.add(op, TESTS, &format!("%s = icmp ult T %a, %b\n%r = {op} i1 %s to T"));
        }
    }

    fn movement(&mut self) {
        let addresses = [
            ("", "i8, ptr %p, i64 0"),
            ("[ptradd]", "i8, ptr %p, i64 %i"),
            ("[ptradd:s12]", "i8, ptr %p, i64 32"),
            ("[ptrindex:1|2|4|8]", "T, ptr %p, i64 %i"),
        ];
        let is_plain = self.ty.lanes.is_none() && self.ty.bits <= 64;
        for (operand, address) in addresses.into_iter().take(if is_plain { 4 } else { 3 }) {
            let address = format!("%q = getelementptr {}", address.replace("%i", "%a"));
            self.add_with("load", operand, ["i64", "T"], &format!("{address}\n%r = load T, ptr %q"));
            // What a store costs does not depend on whether it stores a float.
            if is_plain {
                let (bits, operands) =
                    (self.ty.bits, if operand.is_empty() { String::new() } else { format!("_ {operand}") });
                let value =
                    if bits == 64 { "freeze i64 %b".to_owned() } else { format!("trunc i64 %b to i{bits}") };
                self.add_with(
                    "store",
                    &operands,
                    ["i64", "void"],
                    &format!("{address}\n%s = {value}\nstore i{bits} %s, ptr %q"),
                );
            }
        }
        if !is_plain {
            self.add_with("store", "", ["T", "void"], "store T %a, ptr %p");
        }
        let Some(lanes) = self.ty.lanes else { return };
        let lane = Type { lanes: None, ..self.ty }.llvm();
        self.add_with("extract", "", ["T", &lane], "%r = extractelement T %a, i32 1");
        self.add_with(
            "insert",
            "",
            [&lane, "T"],
            &format!("%s = load T, ptr %p\n%r = insertelement T %s, {lane} %a, i32 1"),
        );
        let mask: Vec<String> = (0..lanes).map(|it| format!("i32 {}", it / 2 + it % 2 * lanes)).collect();
        self.add(
            "shuffle",
            "",
            &format!("%r = shufflevector T %a, T %b, <{lanes} x i32> <{}>", mask.join(", ")),
        );
        let reduction = if self.ty.is_float { "fmax" } else { "add" };
        self.add_with(
            "reduce",
            "",
            ["T", &lane],
            &format!("%r = call nnan {lane} @llvm.vector.reduce.{reduction}(T %a)").replace("nnan i", "i"),
        );
    }

    /// Pointers count as `i64`, and a branch is on an `i1`.
    fn addresses(&mut self) {
        let step = |element: &str, index: &str| format!("%r = getelementptr {element}, ptr %p, i64 {index}");
        self.add_with("ptradd", "", ["T", "ptr"], &step("i8", "%a"));
        for (name, offset) in self.immediates() {
            self.add_with("ptradd", &format!("_ {name}"), ["T", "ptr"], &step("i8", &offset));
        }
        self.add_with("ptradd", "_ [shl:1..3]", ["T", "ptr"], &step("i32", "%a"));
        for (sizes, size) in [("", 104), ("_ _ pow2", 32), ("_ _ 2|4|8", 4), ("_ _ 1", 1)] {
            self.add_with("ptrindex", sizes, ["T", "ptr"], &step(&format!("[{size} x i8]"), "%a"));
        }
        self.add("ptrtoint", "", "%r = ptrtoint ptr %p to T");
        self.test("is-null|is-not-null", "", "icmp eq ptr %p, null");
        self.ty.bits = 1;
        self.add("select", "_ _ 0", "%r = select i1 %a, i1 %b, i1 false");
        self.add("select", "_ -1", "%r = select i1 %a, i1 true, i1 %b");
        let fork =
            "br i1 %s, label %yes, label %no\nyes:\ncall void asm sideeffect \"\", \"\"()\nbr label %no\nno:";
        self.add_with("branch", "", ["T", "void"], &fork.replace("%s", "%t"));
        self.add_with("branch", TESTS, ["i64", "void"], &format!("%s = icmp slt i64 %a, %b\n{fork}"));
    }
}
