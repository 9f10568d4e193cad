//! The functions of C's math library that are ops too.

/// The op that the function of this name on `double` is, and whether it can set `errno`.
fn on_double(name: &str) -> Option<(&str, bool)> {
    Some(match name {
        "fabs" | "floor" | "ceil" | "round" | "roundeven" | "copysign" => (name, false),
        "rint" | "nearbyint" => ("roundeven", false),
        "trunc" => ("ftrunc", false),
        "fmin" => ("minnum", false),
        "fmax" => ("maxnum", false),
        "fmod" => ("frem", true),
        "sqrt" | "sin" | "cos" | "tan" | "exp" | "exp2" | "exp10" | "log" | "log2" | "log10" | "pow" => {
            (name, true)
        }
        _ => return None,
    })
}

/// The op that the function of this name is, on any of C's three types, and whether it can set `errno`.
pub fn math_op(name: &str) -> Option<(&str, bool)> {
    on_double(name).or_else(|| on_double(name.strip_suffix(['f', 'l'])?))
}

/// Whether a function of this name, which returns a float of `width` bits, is the one that a target may call for
/// such an op. A rule that made the op in it would make it call itself.
pub fn implements_math_op(name: &str, width: u32) -> bool {
    let suffixes: &[&str] = match width {
        32 => &["f"],
        64 => &["", "l"],
        _ => &["l", "f128"],
    };
    suffixes
        .iter()
        .filter_map(|it| name.strip_suffix(it))
        .any(|stem| stem == "fma" || on_double(stem).is_some())
}
