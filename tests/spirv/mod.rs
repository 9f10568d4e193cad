//! Kernels as SPIR-V: the dialect against MLIR's tools, binaries against `spirv-val`, and results on Vulkan.

mod execution;
mod scalars;

use egret_ir::{Diagnostic, Module, Source};
use egret_spirv::{Argument, Feature, Kernel, Options, compile, compile_kernel};

use crate::common::Scratch;

const KERNELS: &str = include_str!("kernels.mlir");

fn parse(text: &str) -> Module {
    let module = Module::parse(&Source::new("k.mlir", text), egret_dialects::registry()).unwrap();
    module.verify().unwrap();
    module
}

fn with_kernel(signature: &str, body: &str) -> String {
    format!("gpu.module @m {{ gpu.func @k({signature}) kernel {{\n{body}\ngpu.return }} }}")
}

fn kernels(text: &str, options: Options) -> Result<Vec<Kernel>, Diagnostic> {
    let module = parse(text);
    let functions = module.walk(module.root()).filter(|op| op.name() == "gpu.func");
    functions.map(|op| compile_kernel(&module, op.id(), options)).collect()
}

fn narrow_index() -> Options {
    let mut options = Options::default();
    options.index_bits = 32;
    options
}

/// Validates a binary, and gives its text.
#[track_caller]
fn validated(bytes: &[u8], vulkan: &str) -> String {
    let scratch = Scratch::new();
    scratch.write("k.spv", bytes).run("spirv-val", &["--target-env", vulkan, "k.spv"]).succeeded();
    scratch.run("spirv-dis", &["k.spv"]).succeeded()
}

fn validated_kernel(kernel: &Kernel) -> String {
    validated(&kernel.words.iter().flat_map(|word| word.to_le_bytes()).collect::<Vec<_>>(), "vulkan1.1")
}

#[test]
fn mlir_and_egret_read_each_others_text() {
    let scratch = Scratch::new();
    let dynamic = KERNELS.replace("attributes {known_block_size = array<i32: 64, 1, 1>}", "");
    let ours = scratch.write("k.mlir", dynamic).egret("opt k.mlir --passes convert-gpu-to-spirv").succeeded();
    assert_eq!(ours.matches("spirv.module @__spv__").count(), 2);
    assert!(!ours.contains("\"spirv."), "an op has no custom form:\n{ours}");
    scratch.write("ours.mlir", &ours);
    for form in [&["ours.mlir"][..], &["ours.mlir", "--mlir-print-op-generic"]] {
        scratch.write("theirs.mlir", scratch.run("mlir-opt-22", form).succeeded());
        let again = scratch.egret("opt theirs.mlir --passes=").succeeded();
        let spirv_ops = |text: &str| {
            let names = text.split_whitespace().filter(|word| word.starts_with("spirv."));
            names.map(String::from).collect::<Vec<_>>()
        };
        assert_eq!(spirv_ops(&again), spirv_ops(&ours));
        let generic = |text: &str| {
            scratch.pipe("mlir-opt-22", &["--mlir-print-op-generic"], text.as_bytes()).succeeded()
        };
        assert_eq!(generic(&again), generic(&ours));
    }
}

#[test]
fn one_valid_file_holds_all_kernels() {
    let text = validated(&compile(&parse(KERNELS), Options::default()).unwrap(), "vulkan1.1");
    for wanted in [
        "\"sum\"",
        "\"first.kernel\"",
        "\"second.kernel\"",
        "LocalSize 8 4 2",
        "OpLoad %v4float",
        "NoContraction",
    ] {
        assert!(text.contains(wanted), "{wanted} is not in\n{text}");
    }
    let mixed = KERNELS.replace("attributes {known_block_size = array<i32: 64, 1, 1>}", "");
    assert!(
        validated(&compile(&parse(&mixed), Options::default()).unwrap(), "vulkan1.3").contains("LocalSizeId")
    );
}

#[test]
fn kernels_report_what_they_need() {
    use Feature::{BufferInt64Atomics, Float16, Float64, Int8, Int16, Int64, Storage8};
    let mut options = narrow_index();
    (options.watches_loops, options.denorm_preserve, options.rounding_mode_rte) = (true, true, true);
    let all = kernels(KERNELS, options).unwrap();
    all.iter().for_each(|kernel| _ = validated_kernel(kernel));
    let [sum, vectors, atomics] = &all[..] else { panic!() };
    assert_eq!((&sum.features[..], sum.workgroup_bytes, sum.status_binding), (&[][..], 256, Some(2)));
    assert_eq!(
        (&vectors.features[..], vectors.block, vectors.status_binding),
        (&[Float16][..], Some([8, 4, 2]), None)
    );
    assert_eq!(atomics.features, [Int8, Int16, Int64, Float64, Storage8, BufferInt64Atomics]);
    let scalar = |offset, bytes| Argument::Scalar { offset, bytes };
    assert_eq!(
        vectors.arguments,
        [Argument::Buffer { binding: 0 }, scalar(0, 4), scalar(8, 8), scalar(16, 4), scalar(20, 4)]
    );
}

#[test]
fn scalars_past_the_push_constants_go_in_a_buffer() {
    for (count, binding) in [(16, None), (17, Some(1))] {
        let scalars: String = (0..count).map(|at| format!(", %s{at}: index")).collect();
        let text = with_kernel(
            &format!("%m: memref<?xindex>{scalars}"),
            "memref.store %s15, %m[%s0] : memref<?xindex>",
        );
        let kernel = kernels(&text, Options::default()).unwrap().remove(0);
        assert_eq!((kernel.scalar_bytes, kernel.scalar_binding, kernel.block), (8 * count, binding, None));
        assert!(validated_kernel(&kernel).contains("BuiltIn WorkgroupSize"));
    }
}

#[test]
fn all_buffers_are_coherent_if_a_barrier_may_follow_a_write() {
    let (load, store) =
        ("%y = memref.load %b[%i] : memref<?xf32>", "memref.store %x, %a[%i] : memref<?xf32>");
    for (body, count) in [
        (format!("{store} gpu.barrier {load}"), 2),
        (format!("{load} gpu.barrier {store}"), 0),
        (format!("scf.for %j = %i to %i step %i {{ {load} gpu.barrier {store} }}"), 2),
    ] {
        let text = with_kernel("%a: memref<?xf32>, %b: memref<?xf32>, %i: index, %x: f32", &body);
        let code = validated_kernel(&kernels(&text, Options::default()).unwrap()[0]);
        assert_eq!(code.matches("Coherent").count(), count, "{code}");
    }
}

#[test]
fn an_alloca_is_shared_by_either_name_of_workgroup_memory() {
    for (space, bytes) in [(", 3", 32), (", #gpu.address_space<workgroup>", 32), ("", 0)] {
        let text = with_kernel("", &format!("%tile = memref.alloca() : memref<8xf32{space}>"));
        assert_eq!(kernels(&text, Options::default()).unwrap()[0].workgroup_bytes, bytes);
    }
}

#[test]
fn what_has_no_conversion_is_an_error_at_its_place() {
    let cases = [
        ("%x: i64", "%y = arith.extsi %x : i64 to i128", 2, "no type for `i128`"),
        ("%x: bf16", "", 1, "no type for `bf16`"),
        ("%x: f32", "%v = vector.broadcast %x : f32 to vector<2x2xf32>", 2, "no type for `vector<2x2xf32>`"),
        ("%m: memref<?x?xf32>", "", 1, "needs flat memrefs"),
        (
            "%c: i1, %m: memref<?xf32>",
            "%n = arith.select %c, %m, %m : memref<?xf32>",
            2,
            "cannot make or pass on a memref",
        ),
        (
            "%m: memref<?xf32>",
            "cf.br ^next(%m : memref<?xf32>)\n^next(%n: memref<?xf32>):",
            1,
            "pass on a memref",
        ),
        ("", "gpu.printf \"text\"", 2, "`gpu.printf` cannot be converted"),
        ("", "\"vector.unheard_of\"() : () -> ()", 2, "cannot be converted"),
        ("%x: f32", "%y = arith.truncf %x upward : f32 to f16", 2, "only to the nearest"),
        ("", "%big = arith.constant 4294967296 : index", 2, "does not fit in an `index` of 32 bits"),
    ];
    for (signature, body, line, words) in cases {
        let error = kernels(&with_kernel(signature, body), narrow_index()).unwrap_err();
        assert!(error.message().contains(words) && error.line_and_column().unwrap().0 == line, "{error}");
    }
    assert!(compile(&parse(""), Options::default()).unwrap_err().message().contains("no GPU kernel"));
}
