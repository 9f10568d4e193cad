//! Random `linalg.generic` ops on views of every kind. A program prints a checksum of each whole buffer.

use fastrand::Rng;

const ELEMENTS: [&str; 5] = ["f32", "f64", "i32", "i8", "i64"];
const COUNTS: [i64; 20] = [0, 1, 2, 3, 4, 5, 7, 8, 9, 16, 17, 19, 23, 32, 33, 47, 64, 83, 150, 301];

/// `@new_T` gives a buffer of numbers below `%range`, over `%scale` if they are floats. `@show_T` prints its checksum.
fn helpers(ty: &str) -> String {
    let (make, bits) = match ty {
        "f32" | "f64" => (
            format!("%whole = arith.sitofp %n : i64 to {ty}\n%by = arith.sitofp %scale : i64 to {ty}\n%x = arith.divf %whole, %by : {ty}"),
            format!(
                "%raw = arith.bitcast %x : {ty} to i{0}\n%nan = arith.cmpf uno, %x, %x : {ty}\n%none = arith.constant 1 : i{0}
                 %own = arith.select %nan, %none, %raw : i{0}\n%bits = arith.index_cast %own : i{0} to index",
                &ty[1..]
            ),
        ),
        _ => (
            format!("%wide = arith.index_cast %n : i64 to index\n%x = arith.index_cast %wide : index to {ty}"),
            format!("%bits = arith.index_cast %x : {ty} to index"),
        ),
    };
    let constants =
        "%c0 = arith.constant 0 : index\n%c1 = arith.constant 1 : index\n%odd = arith.constant 7919 : index";
    format!(
        "func.func @new_{ty}(%size: index, %range: i64, %scale: i64) -> memref<?x{ty}> {{\n{constants}
           %all = memref.alloc(%size) : memref<?x{ty}>
           scf.for %i = %c0 to %size step %c1 {{
             %mixed = arith.muli %i, %odd : index\n%word = arith.index_cast %mixed : index to i64
             %n = arith.remui %word, %range : i64\n{make}\nmemref.store %x, %all[%i] : memref<?x{ty}>
           }}\nreturn %all : memref<?x{ty}>\n}}
         func.func @show_{ty}(%all: memref<?x{ty}>) {{\n{constants}\n%size = memref.dim %all, %c0 : memref<?x{ty}>
           %sum = scf.for %i = %c0 to %size step %c1 iter_args(%old = %c0) -> index {{
             %x = memref.load %all[%i] : memref<?x{ty}>\n{bits}
             %scaled = arith.muli %old, %odd : index\n%new = arith.addi %scaled, %bits : index\nscf.yield %new : index
           }}\nvector.print %sum : index\nmemref.dealloc %all : memref<?x{ty}>\nreturn\n}}\n"
    )
}

/// What the ops are like.
#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Any,
    /// Any order of the terms gives the same bits.
    Exact,
    /// Likewise, and each is a sum of products with rows and columns.
    Product,
}

struct View {
    map: String,
    ty: String,
    window: String,
    /// The size of a buffer that holds it.
    end: i64,
}

fn list(numbers: &[i64]) -> String {
    numbers.iter().map(i64::to_string).collect::<Vec<_>>().join(", ")
}

fn view(rng: &mut Rng, element: &str, counts: &[i64], mut loops: Vec<usize>, is_input: bool) -> View {
    if rng.u8(..3) == 0 {
        rng.shuffle(&mut loops);
    }
    let axis = |&own: &usize| {
        let (count, other) = (counts[own], rng.usize(..counts.len()));
        match rng.u8(..12) {
            0 if is_input => (format!("d{own} + d{other}"), count + counts[other]),
            1 if is_input => (format!("d{own} * 3 + 1"), 3 * count + 1),
            2 if is_input => (format!("{count} - d{own}"), count + 1),
            _ => (format!("d{own}"), count),
        }
    };
    let (indices, sizes): (Vec<String>, Vec<i64>) = loops.iter().map(axis).unzip();
    let (is_plain, is_dynamic) = (rng.bool(), rng.u8(..3) == 0);
    let (mut strides, mut next) =
        (vec![0; sizes.len()], if is_plain { 1 } else { [1, 1, 1, 2, 4, 5][rng.usize(..6)] });
    for (stride, size) in strides.iter_mut().zip(&sizes).rev() {
        // Now and then the rows overlap.
        *stride = if !is_plain && rng.u8(..16) == 0 { 1 } else { next };
        next = next * size + if is_plain { 0 } else { rng.i64(0..3) };
    }
    let offset = if is_plain { 0 } else { rng.i64(0..5) };
    let mut hidden =
        |number: &i64| if is_dynamic && rng.u8(..4) > 0 { "?".into() } else { number.to_string() };
    let shape: String = sizes.iter().map(|size| hidden(size) + "x").collect();
    let steps: Vec<String> = strides.iter().map(&mut hidden).collect();
    let layout = format!(", strided<[{}], offset: {}>", steps.join(", "), hidden(&offset));
    let dimensions: Vec<String> = (0..counts.len()).map(|axis| format!("d{axis}")).collect();
    View {
        map: format!("affine_map<({}) -> ({})>", dimensions.join(", "), indices.join(", ")),
        ty: format!("memref<{shape}{element}{}>", if is_plain { "" } else { &layout }),
        window: format!("offset: [{offset}], sizes: [{}], strides: [{}]", list(&sizes), list(&strides)),
        end: offset
            + 1
            + sizes.iter().zip(strides).map(|(size, stride)| (size - 1).max(0) * stride).sum::<i64>(),
    }
}

/// From `%e0` to `%e3`. With `regroups`, any order of the terms gives the same bits.
fn body(rng: &mut Rng, ty: &str, loops: usize, outputs: usize, regroups: bool, kind: Kind) -> String {
    let (is_float, axis) = (ty.starts_with('f'), rng.usize(..loops));
    let (times, combiners): (_, &[&str]) = match is_float {
        true => ("mulf", &["addf", "addf", "addf", "subf", "maximumf", "minimumf"]),
        false => ("muli", &["addi", "addi", "subi", "xori", "maxsi", "minsi", "minui", "andi"]),
    };
    let combiners = if kind == Kind::Product { &combiners[..1] } else { combiners };
    let factor = match (if kind == Kind::Product { 4 } else { rng.u8(..5) }, is_float) {
        (0, true) => format!("%n = arith.index_cast %i : index to i32\n%y = arith.sitofp %n : i32 to {ty}"),
        (0, false) => format!("%y = arith.index_cast %i : index to {ty}"),
        (1, true) if !regroups => format!("%y = math.sin %e1 : {ty}"),
        _ => format!("%y = arith.{times} %e1, %scalar : {ty}"),
    };
    let counter =
        if factor.contains("%i ") { format!("%i = linalg.index {axis} : index") } else { String::new() };
    let flags = if regroups && is_float { "fastmath<reassoc>" } else { "" };
    let one = |output| {
        format!("%r{output} = arith.{} %e{output}, %term {flags} : {ty}\n", rng.choice(combiners).unwrap())
    };
    let results: String = (2..2 + outputs).map(one).collect();
    let yielded = if outputs == 1 { format!("%r2 : {ty}") } else { format!("%r2, %r3 : {ty}, {ty}") };
    format!("{counter}\n{factor}\n%term = arith.{times} %e0, %y : {ty}\n{results}linalg.yield {yielded}")
}

/// The function `@op{number}`, and the lines of `@main` that call it.
fn case(rng: &mut Rng, number: usize, most_points: i64, kind: Kind) -> (String, String) {
    let is_product = kind == Kind::Product;
    let counts = loop {
        let counts: Vec<i64> = (0..rng.usize(1..=4)).map(|_| *rng.choice(&COUNTS).unwrap()).collect();
        let points: i64 = counts.iter().map(|&count| count.max(1)).product();
        if (most_points / 20..=most_points).contains(&points) && (!is_product || counts.len() > 2) {
            break counts;
        }
    };
    let (ty, outputs) = (ELEMENTS[rng.usize(..7) % 5], 1 + usize::from(rng.u8(..6) == 0 && !is_product));
    let regroups = rng.u8(..3) == 0 && (ty != "f32" || most_points < 10_000) || kind != Kind::Any;
    let all = || 0..counts.len();
    let parallel: Vec<usize> =
        all().filter(|&axis| if is_product && axis < 3 { axis < 2 } else { rng.u8(..3) > 0 }).collect();
    let views = loop {
        let mut first: Vec<usize> = all().filter(|axis| !parallel.contains(axis) || rng.bool()).collect();
        let mut second: Vec<usize> = all().filter(|axis| !first.contains(axis) || rng.bool()).collect();
        if is_product {
            first.retain(|&axis| axis != 1);
            second.retain(|&axis| axis != 0);
        }
        let loops =
            [first, second, parallel.clone(), parallel.clone()].into_iter().take(2 + outputs).enumerate();
        let views: Vec<View> = loops.map(|(place, loops)| view(rng, ty, &counts, loops, place < 2)).collect();
        let indices = || {
            views.iter().flat_map(|it| it.map.rsplit('(').next().unwrap().trim_end_matches(")>").split(", "))
        };
        if all().all(|axis| indices().any(|index| index == format!("d{axis}"))) {
            break views;
        }
    };
    let each = |range: std::ops::Range<usize>, text: &dyn Fn(usize) -> String| {
        range.map(text).collect::<Vec<_>>().join(", ")
    };
    let (name, type_of, count) = (|at| format!("%v{at}"), |at: usize| views[at].ty.clone(), views.len());
    let iterator = |axis| format!("{:?}", if parallel.contains(&axis) { "parallel" } else { "reduction" });
    let function = format!(
        "func.func @op{number}({}, %scalar: {ty}) {{
           linalg.generic {{indexing_maps = [{}], iterator_types = [{}]}} ins({} : {}) outs({} : {}) {{
           ^bb0({}):\n{}\n}}\nreturn\n}}\n",
        each(0..count, &|at| format!("%v{at}: {}", type_of(at))),
        each(0..count, &|at| views[at].map.clone()),
        each(all(), &iterator),
        each(0..2, &name),
        each(0..2, &type_of),
        each(2..count, &name),
        each(2..count, &type_of),
        each(0..count, &|at| format!("%e{at}: {ty}")),
        body(rng, ty, counts.len(), outputs, regroups, kind),
    );
    // Now and then a view lies in the buffer of the first output.
    let homes: Vec<usize> = (0..count).map(|at| if rng.u8(..12) == 0 { 2 } else { at }).collect();
    let (three, scale) = (if ty.starts_with('f') { "3.0" } else { "3" }, if regroups { 1 } else { 7 });
    let mut call = format!(
        "func.func @case{number}() {{\n%scalar = arith.constant {three} : {ty}\n%scale = arith.constant {scale} : i64\n"
    );
    for at in 0..count {
        let end = (0..count).filter(|&it| homes[it] == at).map(|it| views[it].end).max().unwrap_or(1);
        let range = if regroups { [5, 7, 11, 13][at] } else { [101, 103, 107, 109][at] };
        call += &format!(
            "%n{at} = arith.constant {end} : index\n%r{at} = arith.constant {range} : i64
             %b{at} = call @new_{ty}(%n{at}, %r{at}, %scale) : (index, i64, i64) -> memref<?x{ty}>\n"
        );
    }
    for (at, (view, home)) in views.iter().zip(homes).enumerate() {
        call += &format!(
            "%v{at} = memref.reinterpret_cast %b{home} to {} : memref<?x{ty}> to {}\n",
            view.window, view.ty
        );
    }
    call += &format!(
        "call @op{number}({}, %scalar) : ({}, {ty}) -> ()\n",
        each(0..count, &name),
        each(0..count, &type_of)
    );
    call.extend((2..count).map(|at| format!("call @show_{ty}(%b{at}) : (memref<?x{ty}>) -> ()\n")));
    call.extend((0..2).map(|at| format!("memref.dealloc %b{at} : memref<?x{ty}>\n")));
    (function + &call + "return\n}\n", format!("call @case{number}() : () -> ()\n"))
}

pub fn program(seed: u64, cases: usize, most_points: i64, kind: Kind) -> String {
    let rng = &mut Rng::with_seed(seed);
    let (functions, calls): (String, String) =
        (0..cases).map(|number| case(rng, number, most_points, kind)).unzip();
    format!("{}{functions}func.func @main() {{\n{calls}return\n}}\n", ELEMENTS.map(helpers).concat())
}
