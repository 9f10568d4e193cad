//! Instructions that take a field of an aggregate, with those that build it.

use super::{Function, Type};

impl Function<'_> {
    /// One field of a checked op, of which the other may be used too.
    pub fn checked_field(&mut self, ty: Type, depth: u32) -> String {
        let (number, field) = if ty.scalar == "i1" { (ty.of("i4"), 1) } else { (ty, 0) };
        let (name, pair) = (
            self.pick(&["uadd", "sadd", "usub", "ssub", "umul", "smul"]),
            format!("{{{number}, {}}}", ty.of("i1")),
        );
        let mut first = self.typed(number, depth);
        if self.one_in(2) {
            let op = self.pick(&["add nsw", "add nuw", "sub nsw", "sub nuw", "or disjoint", "add"]);
            let offset = format!("{op} {first}, {}", self.constant(number));
            first = format!("{number} {}", self.emit(offset));
        }
        let second = if self.one_in(3) { self.value(number, depth) } else { self.constant(number) };
        let call = self.emit(format!("call {pair} @llvm.{name}.with.overflow({first}, {number} {second})"));
        if self.one_in(2) {
            let other = self.emit(format!("extractvalue {pair} {call}, {}", 1 - field));
            self.lines.push(format!("call void (...) @use({} {other})", [ty.of("i1"), number][field]));
        }
        format!("extractvalue {pair} {call}, {field}")
    }

    /// A field of `{ty, [2 x ty]}`.
    pub fn field(&mut self, ty: Type, depth: u32) -> String {
        let (whole, paths) = (format!("{{{ty}, [2 x {ty}]}}"), ["0", "1, 0", "1, 1"]);
        let [a, b, c] = [0; 3].map(|_| format!("{ty} {}", self.constant(ty)));
        let (parameter, constant) =
            (format!("%p{}", self.parameters.len()), format!("{{{a}, [2 x {ty}] [{b}, {c}]}}"));
        self.parameters.push(format!("{whole} {parameter}"));
        let mut current = self.pick(&[&parameter[..], &constant, "poison"]).to_string();
        for _ in 0..self.random.u32(1..5) {
            let [path, other] = [0; 2].map(|_| self.pick(&paths));
            let from = self.pick(&[&parameter[..], &constant, &current]).to_string();
            let text = match self.random.u32(..5) {
                0 => format!(
                    "select {}, {whole} {current}, {whole} {from}",
                    self.typed(ty.of("i1").with(0), 0)
                ),
                1 => {
                    let part = self.emit(format!("extractvalue {whole} {from}, 1"));
                    format!("insertvalue {whole} {current}, [2 x {ty}] {part}, 1")
                }
                2 => {
                    let source = self.pick(&[path, path, other]);
                    let part = self.emit(format!("extractvalue {whole} {from}, {source}"));
                    format!("insertvalue {whole} {current}, {ty} {part}, {path}")
                }
                _ => format!("insertvalue {whole} {current}, {}, {path}", self.typed(ty, depth.min(1))),
            };
            current = self.emit(text);
        }
        if self.one_in(2) {
            self.lines.push(format!("call void (...) @use({whole} {current})"));
        }
        format!("extractvalue {whole} {current}, {}", self.pick(&paths))
    }
}
