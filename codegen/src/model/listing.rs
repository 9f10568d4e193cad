//! The text of each instruction, cut from that of the module. LLVM numbers a whole function anew for
//! each instruction that it is asked to print by itself.

/// For each definition in a printed module, a line for each instruction.
pub(super) fn bodies(module: &str) -> Vec<Vec<String>> {
    let mut bodies: Vec<Vec<String>> = Vec::new();
    for line in module.lines() {
        let starts_instruction = line.starts_with("  ") && !line[2..].starts_with([' ', ']']);
        if line.starts_with("define ") {
            bodies.push(Vec::new());
        } else if let (true, Some(body)) = (starts_instruction, bodies.last_mut()) {
            body.push(line.split(", !dbg ").next().unwrap_or(line).trim().to_owned());
        }
    }
    bodies
}

/// The name of an instruction's result, and the rest.
pub(super) fn split(line: String) -> (String, String) {
    let end_of_name = match line.strip_prefix("%\"") {
        Some(quoted) => quoted.find('"').map(|length| length + 3),
        None => line.find(' ').filter(|_| line.starts_with('%')),
    };
    match end_of_name.and_then(|end| Some((&line[..end], line[end..].strip_prefix(" = ")?))) {
        Some((name, text)) => (name.to_owned(), text.to_owned()),
        None => (String::new(), line),
    }
}
