//! Random programs in which the host and kernels take turns on a few buffers, through aliases, views and control flow.

use fastrand::Rng;

const ROW: &str = "memref<?xi32>";
const VIEW: &str = "memref<?xi32, strided<[?], offset: ?>>";
const BUFFERS: usize = 3;

struct Writer {
    rng: Rng,
    text: String,
    /// The views of eight elements that are in scope.
    views: Vec<String>,
    names: usize,
}

impl Writer {
    fn name(&mut self) -> String {
        self.names += 1;
        format!("%v{}", self.names)
    }

    fn view(&mut self) -> String {
        self.views[self.rng.usize(..self.views.len())].clone()
    }

    fn line(&mut self, line: String) {
        self.text += &(line + "\n");
    }

    fn binary(&mut self, [a, b, to]: [&str; 3], types: [&str; 3]) {
        let op = self.rng.choice(["add", "sub", "mul", "max"]).unwrap();
        self.line(format!(
            "linalg.{op} ins({a}, {b} : {}, {}) outs({to} : {})",
            types[0], types[1], types[2]
        ));
    }

    fn block(&mut self, depth: usize) {
        let outer = self.views.len();
        for _ in 0..self.rng.usize(2..6) {
            self.statement(depth);
        }
        self.views.truncate(outer);
    }

    fn statement(&mut self, depth: usize) {
        let ([a, b, c], [x, y, z]) = ([(); 3].map(|()| self.view()), [(); 3].map(|()| self.name()));
        let (at, flag) = (self.rng.usize(..8), self.rng.choice(["%yes", "%no"]).unwrap());
        match self.rng.u8(..if depth < 2 { 13 } else { 10 }) {
            0 | 1 => self.binary([&a, &b, &c], [VIEW; 3]),
            2 => {
                self.line(format!("{x} = memref.alloc(%c8) : {ROW}"));
                self.binary([&a, &b, &x], [VIEW, VIEW, ROW]);
                self.binary([&x, &a, &c], [ROW, VIEW, VIEW]);
                self.line(format!("memref.dealloc {x} : {ROW}"));
            }
            3 => self.line(format!("{x} = memref.load {a}[%c{at}] : {VIEW}\nvector.print {x} : i32")),
            4 => {
                self.line(format!("{x} = arith.constant {at} : i32\nmemref.store {x}, {a}[%c{at}] : {VIEW}"))
            }
            5 => self.line(format!(
                "scf.for {x} = %c0 to %c8 step %c1 {{\n{y} = memref.load {a}[{x}] : {VIEW}
                 {z} = arith.addi {y}, %one : i32\nmemref.store {z}, {b}[{x}] : {VIEW}\n}}"
            )),
            6 => {
                let callee = self.rng.choice(["on_device", "on_host"]).unwrap();
                self.line(format!("func.call @{callee}({a}, {b}) : ({VIEW}, {VIEW}) -> ()"));
            }
            7 => {
                self.line(format!("{x} = arith.select {flag}, {a}, {b} : {VIEW}"));
                self.views.push(x);
            }
            8 => {
                self.line(format!("{x} = func.call @doubled({a}) : ({VIEW}) -> {ROW}"));
                self.line(format!("memref.copy {x}, {b} : {ROW} to {VIEW}\nmemref.dealloc {x} : {ROW}"));
            }
            9 => self.window(&x),
            10 => {
                self.line(format!("scf.if {flag} {{"));
                self.block(depth + 1);
                self.line("}".into());
            }
            _ => {
                let [first, second] = [self.name(), self.name()];
                self.line(format!(
                    "{x}, {y} = scf.for {z} = %c0 to %c{} step %c1 iter_args({first} = {a}, {second} = {b}) -> ({VIEW}, {VIEW}) {{",
                    at % 4
                ));
                self.views.extend([first.clone(), second.clone()]);
                self.block(depth + 1);
                self.line(format!("scf.yield {second}, {first} : {VIEW}, {VIEW}\n}}"));
                self.views.splice(self.views.len() - 2.., [x, y]);
            }
        }
    }

    fn window(&mut self, name: &str) {
        let (buffer, (offset, step)) =
            (self.rng.usize(..BUFFERS), self.rng.choice([(0, 1), (8, 1), (3, 1), (1, 2)]).unwrap());
        self.line(format!(
            "{name} = memref.subview %b{buffer}[%c{offset}] [%c8] [%c{step}] : {ROW} to {VIEW}"
        ));
        self.views.push(name.into());
    }
}

pub fn program(seed: u64) -> String {
    let mut writer = Writer { rng: Rng::with_seed(seed), text: String::new(), views: Vec::new(), names: 0 };
    let constants: String = (0..=16).map(|it| format!("%c{it} = arith.constant {it} : index\n")).collect();
    let visibility = ["", "private"][seed as usize % 2];
    writer.line(format!(
        "memref.global \"private\" @global : memref<16xi32> = dense<3>
         func.func {visibility} @on_device(%a: {VIEW}, %b: {VIEW}) {{
           linalg.sub ins(%a, %b : {VIEW}, {VIEW}) outs(%b : {VIEW})\nreturn\n}}
         func.func {visibility} @on_host(%a: {VIEW}, %b: {VIEW}) {{\n{constants}
           %x = memref.load %a[%c7] : {VIEW}\nmemref.store %x, %b[%c0] : {VIEW}\nreturn\n}}
         func.func {visibility} @doubled(%a: {VIEW}) -> {ROW} {{\n{constants}\n%new = memref.alloc(%c8) : {ROW}
           linalg.add ins(%a, %a : {VIEW}, {VIEW}) outs(%new : {ROW})\nreturn %new : {ROW}\n}}
         func.func @main() {{\n{constants}
           %one = arith.constant 1 : i32\n%global = memref.get_global @global : memref<16xi32>
           %three = memref.load %global[%c0] : memref<16xi32>
           %yes = arith.cmpi sgt, %three, %one : i32\n%no = arith.cmpi slt, %three, %one : i32
           %b0 = memref.alloc(%c16) : {ROW}\n%b1 = memref.alloca(%c16) : {ROW}
           %b2 = memref.cast %global : memref<16xi32> to {ROW}
           linalg.fill ins(%three : i32) outs(%b0 : {ROW})
           scf.for %i = %c0 to %c16 step %c1 {{
             %x = arith.index_cast %i : index to i32\nmemref.store %x, %b1[%i] : {ROW}\n}}"
    ));
    for _ in 0..4 {
        let name = writer.name();
        writer.window(&name);
    }
    (0..2).for_each(|_| writer.block(0));
    writer.line(format!(
        "linalg.add ins(%b0, %b1 : {ROW}, {ROW}) outs(%b0 : {ROW})
         linalg.sub ins(%b0, %b2 : {ROW}, {ROW}) outs(%b0 : {ROW})
         scf.for %i = %c0 to %c16 step %c1 {{\n%x = memref.load %b0[%i] : {ROW}\nvector.print %x : i32\n}}
         memref.dealloc %b0 : {ROW}\nreturn\n}}"
    ));
    writer.text
}
