//! Instructions on floats of 16 bits.

use egret_rules::{Format, Scalar};

use super::writer::{BOOL, HALF, Writer};

const SINGLE: Scalar = Scalar::Float(Format::Single);

impl Writer {
    pub fn fast_math(&mut self) -> String {
        [" nnan", " ninf", " nsz"].into_iter().filter(|_| self.whims.u8(..4) == 0).collect()
    }

    pub fn float_test(&mut self, ty: Scalar) -> String {
        let (name, a, b, flags) = (self.ty(ty), self.value(ty), self.operand(ty), self.fast_math());
        let instruction =
            match self.word("oeq|one|olt|ole|ogt|oge|ord|uno|ueq|une|ult|ule|ugt|uge|class|class") {
                "class" => format!("call i1 @llvm.is.fpclass({name} {a}, i32 {})", self.random.u16(..1024)),
                predicate => format!("fcmp{flags} {predicate} {name} {a}, {b}"),
            };
        self.define(BOOL, instruction)
    }

    /// A few instructions that end in a `half`.
    pub fn float(&mut self) -> String {
        let (a, b, flags) = (self.value(HALF), self.operand(HALF), self.fast_math());
        let select = |condition: String| format!("select{flags} i1 {condition}, half {a}, half {b}");
        let instruction = match self.random.u8(..14) {
            0 => format!("{}{flags} half {a}, {b}", self.word("fadd|fsub")),
            // Other products are too slow to prove.
            1 => format!(
                "{}{flags} half {a}, 0xH{}",
                self.word("fmul|fdiv"),
                self.word("0000|8000|3C00|BC00|7C00")
            ),
            2 => format!("fneg{flags} half {a}"),
            3 => format!("call{flags} half @llvm.{}(half {a})", self.word("fabs|fabs|floor|trunc")),
            4 | 5 => {
                let op = self.word("copysign|minnum|maxnum|minimum|maximum|minimumnum|maximumnum");
                format!("call{flags} half @llvm.{op}(half {a}, half {b})")
            }
            6..9 => select(self.condition()),
            9 | 10 => {
                let wide = self.define(SINGLE, format!("fpext{flags} half {a} to float"));
                self.mark_used(&wide);
                match self.random.bool() {
                    true => format!("fptrunc{} float {wide} to half", self.fast_math()),
                    false => select(self.float_test(SINGLE)),
                }
            }
            11 => format!("{} i8 {} to half", self.word("sitofp|uitofp"), self.value(Scalar::Int(8))),
            12 => {
                let (there, back) = (self.word("fptosi|fptoui"), self.word("sitofp|uitofp"));
                format!("{back} i8 {} to half", self.hidden(format!("{there} half {a} to i8")))
            }
            _ => {
                let bits = self.hidden(format!("bitcast half {a} to i16"));
                let (op, mask) = (self.word("and|or|xor"), self.word("0|-1|32767|-32768|31744"));
                format!("bitcast i16 {} to half", self.hidden(format!("{op} i16 {bits}, {mask}")))
            }
        };
        self.define(HALF, instruction)
    }
}
