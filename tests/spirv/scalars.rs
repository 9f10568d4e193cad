//! Each scalar op on all pairs of edge values, on Vulkan and in the interpreter.

use std::fmt::Write;

use egret_ir::{FloatFormat, Type};

use super::execution::on_both;

/// How near two results must be.
#[derive(Clone, Copy)]
enum Match {
    Bits,
    /// Floats this many representable numbers apart. All NaNs are alike.
    Steps(u64),
    /// Equal floats, so zeros of any signs.
    Value,
}

/// A kernel that loads a row of operands in each thread, and stores the bits of all results.
struct Table {
    ty: String,
    columns: Vec<(&'static str, Vec<u64>)>,
    body: String,
    results: Vec<(String, Type, Match)>,
}

impl Table {
    fn new(ty: &str, columns: Vec<(&'static str, Vec<u64>)>) -> Self {
        Self { ty: ty.into(), columns, body: String::new(), results: Vec::new() }
    }

    /// `code` defines `%r`, and `T` in it stands for the operands' type.
    fn add(&mut self, code: &str, result: &str, wanted: Match) {
        let (at, code) = (self.results.len(), code.replace('T', &self.ty));
        let ty: Type = result.replace('T', &self.ty).parse().unwrap();
        let (width, mut value) = (ty.width().unwrap(), format!("%r{at}"));
        self.body += &format!("{}\n", code.replace("%r", &value).replace("%other", &format!("%other{at}")));
        let casts = [
            matches!(ty, Type::Float(_)).then(|| format!("bitcast VALUE : {ty} to i{width}")),
            (width < 64).then(|| format!("extui VALUE : i{width} to i64")),
            (ty == Type::Index).then(|| "index_cast VALUE : index to i64".into()),
        ];
        for cast in casts.into_iter().flatten() {
            writeln!(self.body, "{value}c = arith.{}", cast.replace("VALUE", &value)).unwrap();
            value.push('c');
        }
        writeln!(
            self.body,
            "%at{at} = arith.constant {at} : index\nmemref.store {value}, %out[%i, %at{at}] : OUT"
        )
        .unwrap();
        self.results.push((code, ty, wanted));
    }

    /// Ops such as `arith.addi`, whose result is like their `operands`.
    fn alike(&mut self, names: &str, operands: &str, wanted: Match) {
        let dialect = |name: &str| {
            if egret_dialects::registry().traits(&format!("math.{name}")).is_some() {
                "math"
            } else {
                "arith"
            }
        };
        names
            .split(' ')
            .for_each(|name| self.add(&format!("%r = {}.{name} {operands} : T", dialect(name)), "T", wanted));
    }

    fn program(&self) -> String {
        let (rows, count, ty) = (self.columns[0].1.len(), self.results.len(), &self.ty);
        let is_odd = matches!(ty.parse(), Ok(Type::Integer(width, _)) if !width.is_power_of_two());
        let stored = if is_odd { "i64" } else { ty };
        let (column, out) = (format!("memref<{rows}x{stored}>"), format!("memref<{rows}x{count}xi64>"));
        let [mut globals, mut buffers, mut loads] = [const { String::new() }; 3];
        for (name, values) in &self.columns {
            let values: Vec<String> = values.iter().map(|bits| format!("{bits:#x}")).collect();
            writeln!(globals, "memref.global constant @{name} : {column} = dense<[{}]>", values.join(", "))
                .unwrap();
            writeln!(buffers, "%all_{name} = memref.get_global @{name} : {column}").unwrap();
            let load = format!("memref.load %all_{name}[%i] : {column}");
            loads += &match is_odd {
                true => format!("%wide_{name} = {load}\n%{name} = arith.trunci %wide_{name} : i64 to {ty}\n"),
                false => format!("%{name} = {load}\n"),
            };
        }
        let body = self.body.replace("OUT", &out);
        format!(
            "{globals}
            func.func @main() -> tensor<{rows}x{count}xi64> {{
              {buffers}
              %out = memref.alloc() : {out}
              %one = arith.constant 1 : index
              %count = arith.constant {rows} : index
              gpu.launch blocks(%i, %j, %k) in (%gx = %count, %gy = %one, %gz = %one)
                         threads(%x, %y, %z) in (%bx = %one, %by = %one, %bz = %one) {{
                {loads}{body}
                gpu.terminator
              }}
              %all = bufferization.to_tensor %out restrict : {out} to tensor<{rows}x{count}xi64>
              return %all : tensor<{rows}x{count}xi64>
            }}"
        )
    }

    fn check(&self) {
        let [actual, expected] = on_both(&self.program());
        assert_eq!([actual.len(), expected.len()], [self.columns[0].1.len() * self.results.len(); 2]);
        let mut faults = Vec::new();
        for (at, (actual, expected)) in actual.into_iter().zip(expected).enumerate() {
            let (row, (code, ty, wanted)) = (at / self.results.len(), &self.results[at % self.results.len()]);
            if !agree([actual as u64, expected as u64], ty, *wanted) {
                let operands = self.columns.iter().filter(|(name, _)| code.contains(&format!(" %{name}")));
                let operands: Vec<_> = operands.map(|(_, values)| values[row]).collect();
                faults.push(format!("{code} of {operands:x?} is {actual:x}, not {expected:x}"));
            }
        }
        faults.sort();
        faults.dedup();
        assert!(faults.is_empty(), "{}", faults.join("\n"));
    }
}

fn agree(bits: [u64; 2], ty: &Type, wanted: Match) -> bool {
    let &Type::Float(format) = ty else { return bits[0] == bits[1] };
    let [a, b] = bits.map(|bits| format.decode(bits.into()).unwrap());
    match wanted {
        Match::Bits => bits[0] == bits[1],
        _ if a.is_nan() || b.is_nan() => a.is_nan() && b.is_nan(),
        Match::Steps(steps) => bits[0].abs_diff(bits[1]) <= steps && a.is_finite() == b.is_finite(),
        Match::Value => a == b,
    }
}

fn pairs(values: &[u64]) -> (Vec<u64>, Vec<u64>) {
    values.iter().flat_map(|&a| values.iter().map(move |&b| (a, b))).unzip()
}

fn integers(width: u32) {
    let (all, least) = (u64::MAX >> (64 - width), 1 << (width - 1));
    let mut edges = [0, 1, 3, least - 1, least, all, all.wrapping_sub(6), 0x1234_5678_9abc_def6]
        .map(|it| it & all)
        .to_vec();
    edges.sort_unstable();
    edges.dedup();
    let (a, b) = pairs(&edges);
    let divisors: Vec<u64> = b.iter().map(|&b| b.max(1)).collect();
    let dividends =
        a.iter().zip(&divisors).map(|(&a, &d)| if (a, d) == (least, all) { 0 } else { a }).collect();
    let amounts = b.iter().map(|b| b % u64::from(width)).collect();
    let mut table = Table::new(
        &format!("i{width}"),
        vec![("a", a), ("b", b), ("n", dividends), ("d", divisors), ("s", amounts)],
    );
    table.alike("addi subi muli andi ori xori minsi minui maxsi maxui", "%a, %b", Match::Bits);
    table.alike("divsi divui remsi remui ceildivsi ceildivui floordivsi", "%n, %d", Match::Bits);
    table.alike("shli shrsi shrui ipowi", "%a, %s", Match::Bits);
    table.alike("absi ctlz cttz ctpop", "%a", Match::Bits);
    for predicate in "eq ne slt sle sgt sge ult ule ugt uge".split(' ') {
        table.add(&format!("%r = arith.cmpi {predicate}, %a, %b : T"), "i1", Match::Bits);
    }
    table.add("%other, %r = arith.addui_extended %a, %b : T, i1", "i1", Match::Bits);
    table.add("%other, %r = arith.mulsi_extended %a, %b : T", "T", Match::Bits);
    table.add("%other, %r = arith.mului_extended %a, %b : T", "T", Match::Bits);
    let mut cast =
        |name: &str, to: &str| table.add(&format!("%r = arith.{name} %a : T to {to}"), to, Match::Bits);
    for other in [1, 8, 13, 32, 64].into_iter().filter(|&other| other != width) {
        let names: &[_] = if other < width { &["trunci"] } else { &["extsi", "extui"] };
        names.iter().for_each(|name| cast(name, &format!("i{other}")));
    }
    ["index_cast", "index_castui"].into_iter().for_each(|name| cast(name, "index"));
    ["sitofp", "uitofp"]
        .into_iter()
        .for_each(|name| ["f32", "f64"].into_iter().for_each(|to| cast(name, to)));
    table.check();
}

/// Subnormal numbers are left out, since a device may flush them.
fn float_table(format: FloatFormat) -> Table {
    let encode =
        |values: &[f64]| values.iter().map(|&it| format.encode(it).unwrap() as u64).collect::<Vec<_>>();
    let (a, b) = pairs(&encode(&[
        0.0,
        -0.0,
        -0.25,
        0.5,
        -1.0,
        -2.5,
        3.0,
        1.000_488_281_250_01,
        1000.5,
        f64::INFINITY,
        f64::NEG_INFINITY,
        f64::NAN,
    ]));
    let small = encode(&[0.0, -0.75, 1.5, 100.9, 127.0]).into_iter().cycle().take(a.len()).collect();
    Table::new(&Type::Float(format).to_string(), vec![("a", a), ("b", b), ("s", small)])
}

fn floats(format: FloatFormat) {
    let (mut table, exact) = (float_table(format), Match::Steps(0));
    table.alike("addf subf mulf remf minimumf maximumf copysign", "%a, %b", exact);
    table.alike("minnumf maxnumf", "%a, %b", Match::Value);
    table.alike("negf absf floor ceil trunc round roundeven", "%a", exact);
    table.alike("divf", "%a, %b", Match::Steps(3));
    table.alike("sqrt rsqrt", "%a", Match::Steps(4));
    table.alike("fma", "%a, %b, %a", Match::Steps(1));
    table.alike("clampf", "%a to [%s, %s]", exact);
    for predicate in "false oeq ogt oge olt ole one ord ueq ugt uge ult ule une uno true".split(' ') {
        table.add(&format!("%r = arith.cmpf {predicate}, %a, %b : T"), "i1", Match::Bits);
    }
    for name in ["isnan", "isinf", "isfinite", "isnormal"] {
        table.add(&format!("%r = math.{name} %a : T"), "i1", Match::Bits);
    }
    for other in [16, 32, 64].into_iter().filter(|&other| other != format.width()) {
        let name = if other < format.width() { "truncf" } else { "extf" };
        table.add(&format!("%r = arith.{name} %a : T to f{other}"), &format!("f{other}"), exact);
    }
    for to in ["i8", "i13", "i32", "i64"] {
        table.add(
            &format!("%other = arith.negf %s : T\n%r = arith.fptosi %other : T to {to}"),
            to,
            Match::Bits,
        );
        table.add(&format!("%r = arith.fptoui %s : T to {to}"), to, Match::Bits);
    }
    table.check();
}

fn functions(format: FloatFormat) {
    let (mut table, near) = (float_table(format), Match::Steps(4));
    table.alike("exp exp2 expm1 log log2 log10 log1p sin cos tan asin acos atan", "%a", near);
    table.alike("sinh cosh tanh asinh acosh atanh cbrt erf erfc", "%a", near);
    table.alike("powf atan2", "%a, %b", near);
    table.add("%other = arith.constant -3 : i32\n%r = math.fpowi %a, %other : T, i32", "T", near);
    table.check();
}

#[test]
fn integer_ops_are_exact() {
    [1, 8, 21, 32, 64].into_iter().for_each(integers);
}

#[test]
fn float_ops_keep_their_edge_cases() {
    [FloatFormat::F16, FloatFormat::F32, FloatFormat::F64].into_iter().for_each(floats);
}

#[test]
fn functions_are_near_the_hosts() {
    [FloatFormat::F32, FloatFormat::F64].into_iter().for_each(functions);
}
