//! Running and emitting modules of any origin.

mod common;

use common::{lower, tool};
use egret_codegen::{Format, Returned, emit};
use inkwell::context::Context;
use inkwell::memory_buffer::MemoryBuffer;
use inkwell::module::Module;

const NO_ARGUMENTS: &[&str] = &[];
const SCALE: &str =
    "func.func @scale(%a: i32, %b: i32) -> i32 {\n%c = arith.muli %a, %b : i32\nreturn %c : i32 }";

fn llvm<'c>(context: &'c Context, text: &str) -> Module<'c> {
    context
        .create_module_from_ir(MemoryBuffer::create_from_memory_range_copy(text.as_bytes(), "test.ll"))
        .unwrap()
}

fn clang<'c>(context: &'c Context, language: &str, source: &str) -> Module<'c> {
    llvm(
        context,
        &tool(&["clang-22", "-x", language, "-g", "-S", "-emit-llvm", "-o-", "-"], source.as_bytes()),
    )
}

fn run(
    module: &egret_codegen::Module,
    entry: &str,
    arguments: &[&str],
) -> Result<Vec<Returned>, egret_ir::Diagnostic> {
    unsafe { egret_codegen::run(module, entry, arguments) }
}

#[test]
fn arguments_are_parsed_by_their_types() {
    let context = Context::create();
    let echo = |ty: &str, word: &str| {
        let module = llvm(&context, &format!("define internal fastcc {ty} @f({ty} %x) {{ ret {ty} %x }}"));
        run(&module, "f", &[word])
            .map_or_else(|error| error.message().to_owned(), |results| results[0].to_string())
    };
    for (ty, word, expected) in [
        ("i1", "true", "1"),
        ("i8", "255", "-1"),
        ("i8", "-128", "-128"),
        ("i37", "-0x10", "-16"),
        ("i128", "-170141183460469231731687303715884105728", "-170141183460469231731687303715884105728"),
        ("float", "0.1", "0.1"),
        ("double", "-inf", "-inf"),
        ("fp128", "1e300", "1e300"),
        ("<2 x i16>", "[1, -2]", "[1, -2]"),
        ("i8", "256", "argument 1 of `f`: `256` is out of range for `i8`"),
        ("i8", "-129", "argument 1 of `f`: `-129` is out of range for `i8`"),
        ("i8", "1.5", "argument 1 of `f`: `1.5` is not a number of type `i8`"),
        ("float", "1e39", "argument 1 of `f`: `1e39` is out of range for `float`"),
        ("ptr", "0", "argument 1 of `f`: a value of type `ptr` cannot be given on the command line"),
    ] {
        assert_eq!(echo(ty, word), expected);
    }
}

#[test]
fn a_call_that_cannot_be_made_is_an_error() {
    let context = Context::create();
    let complaint =
        |module: &Module, entry| run(module, entry, NO_ARGUMENTS).unwrap_err().message().to_owned();
    let scale = lower(&context, SCALE).unwrap();
    assert_eq!(complaint(&scale, "scale"), "`scale` takes 2 arguments, but got 0");
    assert_eq!(complaint(&scale, "main"), "there is no function `main` to run; the module defines `scale`");
    let dangling =
        llvm(&context, "declare void @nowhere()\ndefine void @f() { call void @nowhere()\n ret void }");
    assert_eq!(complaint(&dangling, "f"), "unresolved external symbol: `nowhere`");
    assert!(complaint(&llvm(&context, "target triple = \"wasm32\""), "f").contains("is for `wasm32`"));
}

#[test]
fn a_c_program_gets_argv_constructors_and_libm() {
    let source = "#include <math.h>\n#include <stdlib.h>
        static int order; static _Thread_local int local = 4;
        __attribute__((constructor(300))) static void second(void) { order = order * 10 + 2; }
        __attribute__((constructor(200))) static void first(void) { order = order * 10 + 1; }
        int main(int argc, char **argv) {
            argv[1][0]++;
            return argv[argc] ? -1 : order * 1000 + argc * 100 + (int)cbrt(atof(argv[1])) * 10 + local;
        }";
    let context = Context::create();
    assert_eq!(run(&clang(&context, "c", source), "main", &["18", "x"]), Ok(vec![Returned::Integer(12334)]));
}

#[test]
fn a_cpp_program_throws_and_runs_its_exit_handlers() {
    let source = r#"#include <stdio.h>
        #include <stdlib.h>
        static FILE *out;
        static struct Last { ~Last() { fputs("static ", out); } } last;
        __attribute__((destructor)) static void very_last() { fputs("destructor", out); }
        int main(int, char **argv) {
            out = fopen(argv[1], "w");
            atexit([] { fputs("atexit ", out); });
            try { throw 5; } catch (int thrown) { return thrown; }
        }"#;
    let (context, file) = (Context::create(), tempfile::NamedTempFile::new().unwrap());
    let results = run(&clang(&context, "c++", source), "main", &[file.path().to_str().unwrap()]);
    assert_eq!(results, Ok(vec![Returned::Integer(5)]));
    // The file is never closed, so this also shows that C's streams are flushed.
    assert_eq!(std::fs::read_to_string(file.path()).unwrap(), "atexit static destructor");
}

#[test]
fn text_and_bitcode_are_written_unoptimised() {
    let context = Context::create();
    let module = llvm(&context, "define i8 @f(i8 %x) { %y = add i8 %x, 0\n ret i8 %y }");
    for format in [Format::Llvm, Format::Bitcode] {
        let read_back = |triple| tool(&["opt-22", "-S"], &emit(&module, format, triple).unwrap());
        assert!(read_back(None).contains("add i8 %x, 0"));
        assert!(
            read_back(Some("aarch64-linux-gnu")).contains("target triple = \"aarch64-unknown-linux-gnu\"")
        );
    }
}

#[test]
fn an_object_links_and_a_failed_assertion_aborts() {
    let text = "func.func @check(%c: i1) { cf.assert %c, \"too big\"\n return }";
    let (context, folder) = (Context::create(), tempfile::tempdir().unwrap());
    let [object, program] =
        ["check.o", "check"].map(|name| folder.path().join(name).to_str().unwrap().to_owned());
    std::fs::write(&object, emit(&lower(&context, text).unwrap(), Format::Object, None).unwrap()).unwrap();
    let main = b"void check(_Bool); int main(int argc, char **argv) { check(argc < 2); }";
    tool(&["clang-22", &object, "-pie", "-o", &program, "-x", "c", "-"], main);
    assert_eq!(tool(&[&program], b""), "");
    let failed = std::process::Command::new(&program).arg("x").current_dir(&folder).output().unwrap();
    assert_eq!((failed.status.code(), &failed.stderr[..]), (None, &b"assertion failed: too big\n"[..]));
}

#[test]
fn assembly_and_ptx_are_for_their_targets() {
    let context = Context::create();
    let text =
        |module: &Module, format, triple| String::from_utf8(emit(module, format, triple).unwrap()).unwrap();
    for module in
        [lower(&context, SCALE).unwrap(), clang(&context, "c", "int scale(int a, int b) { return a * b; }")]
    {
        assert!(text(&module, Format::Assembly, Some("x86_64-linux-gnu")).contains("imull"));
        assert!(text(&module, Format::Assembly, Some("riscv64-linux-gnu")).contains("\tmul"));
        let ptx = text(&module, Format::Ptx, None);
        assert!(ptx.contains(".target sm_90") && ptx.contains("mul.lo.s32") && !ptx.contains('\0'), "{ptx}");
    }
}

#[test]
fn errors_of_the_back_end_come_back() {
    let context = Context::create();
    let complaint = |text: &str, triple| {
        emit(&llvm(&context, text), Format::Object, Some(triple)).unwrap_err().to_string()
    };
    assert!(complaint("", "abacus").contains("no back end for the triple `abacus`"));
    assert!(complaint("", "nvptx64").contains("write PTX"));
    let assembly = "define void @f() { call void asm \"nonsense\", \"\"()\n ret void }";
    assert!(complaint(assembly, "x86_64-linux-gnu").contains("nonsense"));
    let foreign = "declare i32 @llvm.nvvm.read.ptx.sreg.tid.x()
        define i32 @f() { %x = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()\n ret i32 %x }";
    assert!(complaint(foreign, "x86_64-linux-gnu").contains("Cannot select"));
    assert_eq!(run(&lower(&context, SCALE).unwrap(), "scale", &["6", "7"]), Ok(vec![Returned::Integer(42)]));
}
