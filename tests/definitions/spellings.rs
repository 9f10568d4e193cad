//! How LLVM writes each op. This is apart from Egret's readers, so that it can check them.

const BINARY: &str = "add sub mul udiv sdiv urem srem and or xor shl lshr ashr fadd fsub fmul fdiv frem";
const CASTS: &str = "zext sext trunc fpext fptrunc sitofp uitofp fptosi fptoui bitcast";
const COMPARISONS: &str = "eq ne ult ule slt sle";
const FLOAT_COMPARISONS: &str = "foeq fone ford folt fole fueq fune funo fult fule";
const INTRINSICS: &str = "umin umax smin smax ctpop bitreverse bswap fshl fshr ucmp scmp uadd-sat sadd-sat \
    usub-sat ssub-sat ushl-sat sshl-sat sqrt fma fmuladd fabs copysign canonicalize floor ceil round minimum \
    maximum minimumnum maximumnum minnum maxnum is-fpclass fptosi-sat fptoui-sat";

/// Each computes `%r`, of the type `$R`, from `$a`, `$b` and `$c`. `$T` is the type of `$a`, and `$*`
/// all operands with their types. The list is empty if LLVM has no such op.
pub fn spellings(name: &str, flags: &[&str]) -> Vec<String> {
    let (is_among, all) = (|names: &str| names.split(' ').any(|it| it == name), flags.join(" "));
    let call = |name: &str| format!("%r = call {all} $R @llvm.{}($*)", name.replace('-', "."));
    let compare = |instruction: &str, predicate: &str| {
        let swapped = predicate.replace('l', "g");
        let write = |(predicate, operands)| format!("%r = {instruction} {all} {predicate} $T {operands}");
        [(predicate, "$a, $b"), (&swapped, "$b, $a")].map(write).to_vec()
    };
    vec![match name {
        _ if is_among(COMPARISONS) => return compare("icmp", name),
        _ if is_among(FLOAT_COMPARISONS) => return compare("fcmp", &name[1..]),
        "roundeven" => return ["roundeven", "rint", "nearbyint"].map(call).to_vec(),
        _ if is_among(BINARY) => format!("%r = {name} {all} $T $a, $b"),
        _ if is_among(CASTS) => format!("%r = {name} {all} $* to $R"),
        _ if is_among(INTRINSICS) => call(name),
        "ftrunc" => call("trunc"),
        "select" | "freeze" | "fneg" => format!("%r = {name} {all} $*"),
        "fselect" => format!("%r = select {all} $*"),
        "ptrtoint" => "%p = inttoptr i64 $a to ptr\n%r = ptrtoint ptr %p to $R".to_owned(),
        "is-null" => "%p = inttoptr i64 $a to ptr\n%r = icmp eq ptr %p, null".to_owned(),
        "is-not-null" => "%p = inttoptr i64 $a to ptr\n%r = icmp ne ptr %p, null".to_owned(),
        "fast-math" => format!("%r = select {all} i1 true, $*, $*"),
        "abs" | "ctlz" | "cttz" => format!("%r = call $R @llvm.{name}($*, i1 {})", !flags.is_empty()),
        "ptradd" => format!(
            "%base = inttoptr i64 $a to ptr\n%moved = getelementptr {all} i8, ptr %base, i64 $b\n\
             %r = ptrtoint ptr %moved to i64"
        ),
        "umul-high" | "smul-high" => format!(
            "%x = {0} $T $a to i256\n%y = {0} $T $b to i256\n%whole = mul i256 %x, %y\n\
             %high = lshr i256 %whole, $W\n%r = trunc i256 %high to $R",
            if name == "umul-high" { "zext" } else { "sext" }
        ),
        _ if name.ends_with("-overflows") => overflows(&name[..4]),
        _ => return Vec::new(),
    }]
}

pub fn overflows(operation: &str) -> String {
    format!(
        "%pair = call {{$T, i1}} @llvm.{operation}.with.overflow($*)\n%r = extractvalue {{$T, i1}} %pair, 1"
    )
}
