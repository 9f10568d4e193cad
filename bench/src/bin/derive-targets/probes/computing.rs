//! Probes of arithmetic, comparisons and selections.

use super::{Probes, TESTS};

impl Probes {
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

    pub(super) fn arithmetic(&mut self) {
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

    pub(super) fn intrinsics(&mut self) {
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
    pub(super) fn test(&mut self, op: &str, operands: &str, instruction: &str) {
        let truth = self.ty.integer(1).llvm();
        let (cast, result) = match self.ty.lanes {
            Some(_) => (format!("sext {truth} %s to {}", self.ty.integer(self.ty.bits).llvm()), self.ty.bits),
            None => ("freeze i1 %s".to_owned(), 1),
        };
        let result = self.ty.integer(result).llvm();
        self.add_with(op, operands, ["T", &result], &format!("%s = {instruction}\n%r = {cast}"));
    }

    pub(super) fn choices(&mut self) {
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

    pub(super) fn floats(&mut self) {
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
}
