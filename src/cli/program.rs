//! A program in either IR, read from a file of any kind.

use std::path::Path;

use egret_codegen::{Context, Format};
use egret_frontends::Language;
use egret_ir::Source;

use super::args::OptForm;
use super::crash_guard::CrashGuard;
use super::failure::{Failure, Outcome};
use super::files;

/// No line of MLIR starts like this.
const LLVM_OPENINGS: [&str; 9] =
    [";", "define", "declare", "target ", "source_filename", "attributes ", "module asm", "@", "$"];

pub enum Program<'ctx> {
    Mlir(Box<egret_ir::Module>),
    Llvm(egret_codegen::Module<'ctx>),
}

/// A context that is never freed: the process is about to end, and that takes long.
pub fn context() -> &'static Context {
    Box::leak(Box::new(Context::create()))
}

pub fn import(module: &egret_codegen::Module) -> Outcome<egret_ir::Module> {
    let imported = egret_codegen::import(module)?;
    if module.get_global_metadata_size("llvm.dbg.cu") > 0 {
        egret_ir::tell_line!("warning: the debug info is left out in the `llvm` dialect");
    }
    Ok(imported)
}

pub fn extension(path: &Path) -> Option<&str> {
    path.extension()?.to_str()
}

pub fn form_by_extension(extension: &str) -> Option<OptForm> {
    match extension {
        "mlir" => Some(OptForm::Mlir),
        "ll" => Some(OptForm::Llvm),
        "bc" => Some(OptForm::Bitcode),
        "clif" => Some(OptForm::Clif),
        _ => None,
    }
}

/// The language of an input that is no IR.
pub fn language(input: &files::Input, extension: Option<&str>) -> Option<Language> {
    match extension {
        Some(extension) if form_by_extension(extension).is_some() => None,
        _ => extension.and_then(Language::by_extension).or_else(|| Language::by_content(&input.bytes)),
    }
}

fn form_by_content(bytes: &[u8]) -> OptForm {
    if egret_codegen::is_bitcode(bytes) {
        return OptForm::Bitcode;
    }
    let text = String::from_utf8_lossy(bytes);
    if egret_clif::File::recognises(&text) {
        return OptForm::Clif;
    }
    let first = text
        .trim_start_matches('\u{feff}')
        .lines()
        .map(str::trim)
        .find(|line| !line.is_empty())
        .unwrap_or_default();
    let is_llvm = LLVM_OPENINGS.iter().any(|opening| first.starts_with(opening))
        || first.starts_with('%') && first.contains("= type ")
        || first.starts_with('!') && first.contains("!{");
    if is_llvm { OptForm::Llvm } else { OptForm::Mlir }
}

/// Such a file is no [`Program`]: the commands that take it hand it to [`super::clif`].
pub fn is_clif(input: &files::Input, extension: Option<&str>) -> bool {
    let by_content = || language(input, extension).is_none().then(|| form_by_content(&input.bytes));
    extension.and_then(form_by_extension).or_else(by_content) == Some(OptForm::Clif)
}

impl<'ctx> Program<'ctx> {
    /// Reads and verifies a program. Also returns the form that it came in.
    pub fn read(context: &'ctx Context, path: &Path) -> Outcome<(Self, OptForm)> {
        Self::parse(context, &files::read(path)?, extension(path))
    }

    pub fn parse(
        context: &'ctx Context,
        input: &files::Input,
        extension: Option<&str>,
    ) -> Outcome<(Self, OptForm)> {
        let files::Input { name, bytes } = input;
        if matches!(extension, Some("c" | "cc" | "cpp" | "rs")) {
            let advice =
                "give Egret its LLVM IR, from `clang-22 -O1 -S -emit-llvm` or `rustc -O --emit llvm-ir`";
            return Err(Failure::bad_input(format!("{name} is source code; {advice}")));
        }
        // MLIR's tools write MLIR whatever the name of the file.
        let is_mlir =
            [&b"module {"[..], b"module attributes", b"module @"].iter().any(|it| bytes.starts_with(it));
        let extension = extension.filter(|_| !is_mlir);
        if let Some(language) = language(input, extension) {
            let module = language.read(&Source::from_bytes(name, bytes)?, super::dialects::registry()?)?;
            return Ok((Self::Mlir(Box::new(module)), OptForm::Mlir));
        }
        let form = extension.and_then(form_by_extension).unwrap_or_else(|| form_by_content(bytes));
        if form == OptForm::Clif {
            return Err(Failure::bad_input(format!(
                "{name} is CLIF, which only `opt`, `run` and `validate` take"
            )));
        }
        if form == OptForm::Bitcode && !egret_codegen::is_bitcode(bytes) {
            return Err(Failure::bad_input(format!(
                "{name} does not start as bitcode does; is it cut short?"
            )));
        }
        if form != OptForm::Mlir {
            let _guard = CrashGuard::new(name);
            return Ok((Self::Llvm(egret_codegen::read(context, name, bytes)?), form));
        }
        let source = Source::from_bytes(name, bytes)?;
        let module = egret_ir::Module::parse(&source, super::dialects::registry_for(source.text())?)?;
        module.verify()?;
        Ok((Self::Mlir(Box::new(module)), form))
    }

    pub fn is_toy(&self) -> bool {
        matches!(self, Self::Mlir(module) if egret_frontends::has_dialect(module, "toy"))
    }

    /// Settles the machine that an LLVM module is optimised for.
    pub fn prepare(&self, format: Format, triple: Option<&str>) -> Outcome<()> {
        match self {
            Self::Llvm(module) => Ok(egret_codegen::prepare(module, format, triple)?),
            Self::Mlir(_) => Ok(()),
        }
    }

    /// Translates an LLVM module to the `llvm` dialect.
    pub fn make_mlir(&mut self) -> Outcome<()> {
        if let Self::Llvm(module) = self {
            *self = Self::Mlir(Box::new(import(module)?));
        }
        Ok(())
    }

    /// The program as LLVM IR. It is never freed: the process is about to end, and that takes long.
    pub fn into_llvm(self, context: &'ctx Context) -> Outcome<&'ctx egret_codegen::Module<'ctx>> {
        Ok(Box::leak(Box::new(match self {
            Self::Mlir(mut module) => {
                egret_frontends::lower(&mut module)?;
                egret_codegen::lower(context, *module)?
            }
            Self::Llvm(module) => module,
        })))
    }
}
