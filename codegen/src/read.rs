//! Reads LLVM IR, as text or as bitcode.

use std::sync::Once;

use egret_ir::{Diagnostic, Source};
use inkwell::context::Context;
use inkwell::llvm_sys::support::LLVMParseCommandLineOptions;
use inkwell::memory_buffer::MemoryBuffer;
use inkwell::module::Module;

const BYTE_ORDER_MARK: &[u8] = b"\xef\xbb\xbf";

/// Whether `bytes` start as bitcode does, bare or in its wrapper.
pub fn is_bitcode(bytes: &[u8]) -> bool {
    bytes.starts_with(b"BC\xc0\xde") || bytes.starts_with(b"\xde\xc0\x17\x0b")
}

/// Parses and verifies the module in `bytes`, which came from the file `name`.
///
/// As LLVM's own tools do, it drops debug info that is invalid, and warns on standard error.
pub fn read<'ctx>(context: &'ctx Context, name: &str, bytes: &[u8]) -> Result<Module<'ctx>, Diagnostic> {
    leave_verifying_to_us();
    let bytes = bytes.strip_prefix(BYTE_ORDER_MARK).unwrap_or(bytes);
    if let Some((span, reason)) = (!is_bitcode(bytes)).then(|| crate::limits::excess_in_text(bytes)).flatten()
    {
        return Err(Source::new(name, &String::from_utf8_lossy(bytes)).error(span, reason));
    }
    let buffer = MemoryBuffer::create_from_memory_range_copy(bytes, name);
    let module = context
        .create_module_from_ir(buffer)
        .map_err(|error| locate(name, bytes, &error.to_string_lossy()))?;
    crate::target::infer_layout(&module);
    let Err(report) = module.verify() else { return Ok(module) };
    let report = report.to_string_lossy();
    if !module.strip_debug_info() || module.verify().is_err() {
        return Err(locate_invalid(name, bytes, report.trim_end()));
    }
    egret_ir::tell_line!(
        "warning: {name}: dropping invalid debug info: {}",
        report.lines().next().unwrap_or_default()
    );
    Ok(module)
}

/// LLVM's readers verify a module that has debug info themselves, and end the process if it fails.
pub(crate) fn leave_verifying_to_us() {
    static ONCE: Once = Once::new();
    let words = [c"egret".as_ptr(), c"-disable-auto-upgrade-debug-info".as_ptr()];
    // SAFETY: the words are C strings that live for ever.
    ONCE.call_once(|| unsafe { LLVMParseCommandLineOptions(2, words.as_ptr(), c"".as_ptr()) });
}

/// LLVM writes `name:line:column: error: message`, and for bitcode `name: error: message`.
fn locate(name: &str, bytes: &[u8], report: &str) -> Diagnostic {
    let first_line = report.lines().next().unwrap_or_default();
    let (place, message) =
        first_line.strip_prefix(name).and_then(|it| it.split_once(" error: ")).unwrap_or(("", report));
    let mut numbers = place.split(':').filter_map(|number| number.parse().ok());
    match (numbers.next(), numbers.next()) {
        (Some(line), Some(column)) if !is_bitcode(bytes) => {
            let source = Source::new(name, &String::from_utf8_lossy(bytes));
            let offset = source.offset(line, column);
            source.error(offset..offset + 1, message)
        }
        _ if is_bitcode(bytes) => Diagnostic::new(format!(
            "{name}: this bitcode is damaged, cut short, or from an LLVM newer than 22: {message}"
        )),
        _ => Diagnostic::new(format!("{name}: {message}")),
    }
}

/// The verifier quotes instructions but gives no line, so the last one it quotes is looked up.
fn locate_invalid(name: &str, bytes: &[u8], report: &str) -> Diagnostic {
    let message = report.lines().next().unwrap_or_default();
    if !is_bitcode(bytes) {
        let source = Source::new(name, &String::from_utf8_lossy(bytes));
        let quoted = report.lines().skip(1).take_while(|line| line.starts_with("  ")).last().map(str::trim);
        let mut found = quoted.into_iter().flat_map(|text| source.text().match_indices(text));
        if let (Some((start, text)), None) = (found.next(), found.next()) {
            return source.error(start..start + text.len(), message);
        }
    }
    let excerpt: Vec<&str> = report.lines().take(8).collect();
    Diagnostic::new(format!("{name}: the module is invalid: {}", excerpt.join("\n")))
}
