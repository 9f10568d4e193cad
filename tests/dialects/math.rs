//! The accuracy of `math-expand-functions`, against C's functions on `long double`. Set `EGRET_SEEDS` for more
//! samples, and pass `--nocapture` to see the largest errors.

use crate::common::Scratch;

/// Each op, its name in C, and the most units in the last place that it may be off by.
#[rustfmt::skip]
const BOUNDS: [(&str, &str, f64); 27] = [
    ("exp", "exp", 1.5), ("exp2", "exp2", 1.5), ("expm1", "expm1", 2.5), ("sinh", "sinh", 3.0),
    ("cosh", "cosh", 2.0), ("tanh", "tanh", 3.0), ("log", "log", 1.5), ("log2", "log2", 2.0),
    ("log10", "log10", 1.0), ("log1p", "log1p", 2.0), ("asinh", "asinh", 3.0), ("acosh", "acosh", 3.0),
    ("atanh", "atanh", 3.0), ("cbrt", "cbrt", 1.0), ("sin", "sin", 3.0), ("cos", "cos", 3.0), ("tan", "tan", 5.0),
    ("asin", "asin", 4.0), ("acos", "acos", 4.0), ("atan", "atan", 3.0), ("erf", "erf", 2.0),
    ("erfc", "erfc", 5.0), ("round", "round", 0.0), ("powf", "pow", 2.0), ("atan2", "atan2", 3.0),
    ("remf", "fmod", 0.0), ("rsqrt", "rsqrt", 1.5),
];
const WIDE: &str = if cfg!(target_arch = "x86_64") { "f80" } else { "f128" };

/// Each is tried with both signs, and each pair for an op of two. The long ones lie nearest to multiples of π/2.
#[rustfmt::skip]
const EDGES: [f64; 24] = [
    0.0, 0.5, 1.0, 2.0, 2.5, 3.0, 10.0, 88.7, 89.2, 103.0, 709.7, 710.3, 744.0, 1e-45, 5e-324, 3.4028234e38,
    f64::MAX, f64::INFINITY, f64::NAN, std::f64::consts::PI, 252.89821, 7.729179e28, 45.553093477052,
    5.319372648326541e255,
];

/// `@sample_T` gives any bits at all, or a number of modest size, or one near 1; `@error_T` counts units.
fn helpers(width: u32) -> String {
    let (ty, int) = (format!("f{width}"), format!("i{width}"));
    let (fraction, bias) = if width == 32 { (23, 127) } else { (52, 1023) };
    let bits = |it: f64| if width == 32 { (it as f32).to_bits().into() } else { it.to_bits() };
    let edges: Vec<String> =
        EDGES.iter().flat_map(|&it| [it, -it]).map(|it| format!("{:#x}", bits(it))).collect();
    let (edges, sign, exponents) = (edges.join(", "), 1u64 << (width - 1), (2 * bias + 1u64) << fraction);
    let narrowed = if width == 32 { "trunci" } else { "bitcast" };
    format!(
        "memref.global constant @edges_{ty} : memref<48x{ty}> = dense<[{edges}]>
         func.func @sample_{ty}(%i: index, %divisor: index) -> {ty} attributes {{no_inline}} {{
           %mix = arith.constant 0x9E3779B97F4A7C15 : i64  %c32 = arith.constant 32 : i64
           %a = arith.index_cast %i : index to i64  %salt = arith.index_cast %divisor : index to i64
           %b = arith.muli %a, %mix : i64  %c = arith.shrui %b, %c32 : i64  %d = arith.xori %b, %c : i64
           %e = arith.addi %d, %salt : i64  %f = arith.muli %e, %mix : i64  %g = arith.shrui %f, %c32 : i64
           %h = arith.xori %f, %g : i64  %any = arith.{narrowed} %h : i64 to {int}
           %mask = arith.constant {mask} : {int}  %lowest = arith.constant {lowest} : {int}
           %kept = arith.andi %any, %mask : {int}  %modest = arith.addi %kept, %lowest : {int}
           %wild = arith.bitcast %any : {int} to {ty}  %tame = arith.bitcast %modest : {int} to {ty}
           %one = arith.constant 1.0 : {ty}  %tiny = arith.constant 0.00048828125 : {ty}
           %small = arith.mulf %tame, %tiny : {ty}  %near = arith.addf %small, %one : {ty}
           %c3 = arith.constant 3 : index  %c48 = arith.constant 48 : index  %pairs = arith.constant 2304 : index
           %own = arith.divui %i, %divisor : index  %kind = arith.remui %own, %c3 : index
           %kinds = vector.from_elements %wild, %tame, %near : vector<3x{ty}>
           %random = vector.extract %kinds[%kind] : {ty} from vector<3x{ty}>
           %edges = memref.get_global @edges_{ty} : memref<48x{ty}>  %at = arith.remui %own, %c48 : index
           %edge = memref.load %edges[%at] : memref<48x{ty}>  %is_edge = arith.cmpi ult, %i, %pairs : index
           %x = arith.select %is_edge, %edge, %random : {ty}
           return %x : {ty}
         }}
         func.func @error_{ty}(%ours: {ty}, %true: {WIDE}) -> f64 attributes {{no_inline}} {{
           %rounded = arith.truncf %true : {WIDE} to {ty}  %wide = arith.extf %ours : {ty} to {WIDE}
           %a = arith.bitcast %ours : {ty} to {int}  %b = arith.bitcast %rounded : {ty} to {int}
           %exponents = arith.constant {exponents} : {int}  %least = arith.constant {least} : {int}
           %field = arith.andi %b, %exponents : {int}  %normal = arith.maxui %field, %least : {int}
           %binade = arith.bitcast %normal : {int} to {ty}  %size = arith.extf %binade : {ty} to {WIDE}
           %gap = arith.subf %wide, %true : {WIDE}  %share = arith.divf %gap, %size : {WIDE}
           %signed = arith.truncf %share : {WIDE} to f64  %plain = math.absf %signed : f64
           %steps = arith.constant {least}.0 : f64  %units = arith.mulf %plain, %steps : f64
           %none = arith.constant 0.0 : f64  %wrong = arith.constant 1.0e30 : f64  %zero = arith.constant 0 : {int}
           %differ = arith.xori %a, %b : {int}  %flips = arith.cmpi slt, %differ, %zero : {int}
           %capped = arith.minnumf %units, %wrong : f64  %finite = arith.select %flips, %wrong, %capped : f64
           %is_same = arith.cmpi eq, %a, %b : {int}  %is_infinite = math.isinf %ours : {ty}
           %is_nan = math.isnan %ours : {ty}  %wants_nan = math.isnan %rounded : {ty}
           %nans = arith.andi %is_nan, %wants_nan : i1  %infinities = arith.andi %is_same, %is_infinite : i1
           %agree = arith.ori %nans, %infinities : i1  %error = arith.select %agree, %none, %finite : f64
           return %error : f64
         }}",
        mask = (sign | ((16 << fraction) - 1)) as i64,
        lowest = (bias - 6) << fraction,
        least = 1u64 << fraction,
    )
}

fn measurement(op: &str, in_c: &str, ty: &str) -> String {
    let (ours, theirs, types) = match op {
        "powf" | "atan2" | "remf" => ("%x, %y", "%wx, %wy", format!("{WIDE}, {WIDE}")),
        _ => ("%x", "%wx", WIDE.into()),
    };
    let dialect = if op == "remf" { "arith" } else { "math" };
    format!(
        "%{op}_{ty} = scf.for %i = %c0 to %count step %c1 iter_args(%worst = %none) -> f64 {{
           %x = func.call @sample_{ty}(%i, %c1) : (index, index) -> {ty}
           %y = func.call @sample_{ty}(%i, %c48) : (index, index) -> {ty}
           %wx = arith.extf %x : {ty} to {WIDE}  %wy = arith.extf %y : {ty} to {WIDE}
           %ours = {dialect}.{op} {ours} : {ty}
           %true = func.call @{in_c}l({theirs}) : ({types}) -> {WIDE}
           %error = func.call @error_{ty}(%ours, %true) : ({ty}, {WIDE}) -> f64
           %next = arith.maxnumf %worst, %error : f64
           scf.yield %next : f64
         }}
         vector.print %{op}_{ty} : f64\n"
    )
}

#[test]
fn each_function_is_within_its_bound() {
    let count = 2304 + 4000 * std::env::var("EGRET_SEEDS").map_or(1, |count| count.parse().unwrap());
    let mut text = helpers(32) + &helpers(64);
    for (op, in_c, _) in BOUNDS.iter().filter(|it| it.0 != "rsqrt") {
        let second = if ["powf", "atan2", "remf"].contains(op) { format!(", {WIDE}") } else { String::new() };
        text += &format!("\nfunc.func private @{in_c}l({WIDE}{second}) -> {WIDE}");
    }
    let all: String =
        BOUNDS.iter().flat_map(|it| ["f32", "f64"].map(|ty| measurement(it.0, it.1, ty))).collect();
    text += &format!(
        "\nfunc.func private @rsqrtl(%x: {WIDE}) -> {WIDE} {{
           %one = arith.constant 1.0 : {WIDE}  %root = math.sqrt %x : {WIDE}  %y = arith.divf %one, %root : {WIDE}
           return %y : {WIDE}
         }}
         func.func @main() {{
           %c0 = arith.constant 0 : index  %c1 = arith.constant 1 : index  %c48 = arith.constant 48 : index
           %count = arith.constant {count} : index  %none = arith.constant 0.0 : f64
           {all} return
         }}"
    );
    let scratch = Scratch::new();
    scratch
        .write("in.mlir", text)
        .egret("opt in.mlir --passes math-expand-functions -o out.mlir")
        .succeeded();
    let expanded = String::from_utf8(scratch.read("out.mlir")).unwrap();
    assert!(BOUNDS.iter().all(|it| !expanded.contains(&format!(".{} ", it.0))));
    let output = scratch.egret("run out.mlir --no-saturate").succeeded();
    let errors: Vec<f64> = output.lines().map(|line| line.parse().unwrap()).collect();
    assert_eq!(errors.len(), 2 * BOUNDS.len());
    let rows: Vec<_> = BOUNDS.iter().zip(errors.chunks(2)).collect();
    rows.iter().for_each(|((op, ..), errors)| println!("{op}: {errors:.2?}"));
    assert!(rows.iter().all(|((.., bound), errors)| errors.iter().all(|error| error <= bound)));
}

#[test]
fn vectors_halves_and_integer_powers_mean_the_same() {
    let text = "func.func @main() {
          %halves = arith.constant dense<[[0.5, -3.0], [11.0, 0.0]]> : vector<2x2xf16>
          %sin, %cos = math.sincos %halves : vector<2x2xf16>
          %counts = arith.constant dense<[[-2, 3], [0, -1]]> : vector<2x2xi8>
          %powers = math.fpowi %halves, %counts : vector<2x2xf16>, vector<2x2xi8>
          %bases = arith.constant dense<[3, -1, 2, 1, -2, 0]> : vector<6xi32>
          %exponents = arith.constant dense<[5, -3, -1, -7, 31, 0]> : vector<6xi32>
          %whole = math.ipowi %bases, %exponents : vector<6xi32>
          vector.print %sin : vector<2x2xf16>  vector.print %cos : vector<2x2xf16>
          vector.print %powers : vector<2x2xf16>  vector.print %whole : vector<6xi32>
          return
        }";
    let scratch = Scratch::new();
    scratch
        .write("in.mlir", text)
        .egret("opt in.mlir --passes math-expand-functions -o out.mlir")
        .succeeded();
    let [before, after] =
        ["in", "out"].map(|it| scratch.egret(&format!("run {it}.mlir --device interpreter --no-saturate")));
    assert_eq!(after.succeeded(), before.succeeded());
}
