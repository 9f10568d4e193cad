//! Kernels in the interpreter, through the passes on them, and in the vendors' tools.

use egret_codegen::{DeviceFormat, device_code};
use egret_ir::{Module, Source};

use crate::common::{Ran, Scratch};

const THREADS: &str = include_str!("threads.mlir");
const KERNELS: &str = include_str!("kernels.mlir");

fn interpreted(scratch: &Scratch, text: &str) -> Ran {
    scratch.write("run.mlir", text).egret("run run.mlir --device interpreter --no-saturate")
}

fn after(scratch: &Scratch, text: &str, passes: &str) -> String {
    scratch.write("in.mlir", text).egret(&format!("opt in.mlir --passes {passes}")).succeeded()
}

/// The integers of a memref that was printed.
fn numbers(output: &str) -> Vec<i64> {
    let data = &output[output.find("[[").expect("it is a matrix")..];
    data.split(|c: char| c != '-' && !c.is_ascii_digit()).filter_map(|it| it.parse().ok()).collect()
}

fn read(text: &str) -> Module {
    let module = Module::parse(&Source::new("in.mlir", text), egret_dialects::registry()).unwrap();
    module.verify().unwrap();
    module
}

/// Two blocks of four threads run `body`, with a buffer `%out` on the device and `%tile` in workgroup memory.
fn launch(body: &str) -> String {
    format!(
        "func.func @main() {{
           %c0 = arith.constant 0 : index  %c1 = arith.constant 1 : index
           %c2 = arith.constant 2 : index  %c4 = arith.constant 4 : index
           %out = gpu.alloc () : memref<4xindex>
           gpu.memset %out, %c0 : memref<4xindex>, index
           gpu.launch blocks(%bx, %by, %bz) in (%gx = %c2, %gy = %c1, %gz = %c1)
               threads(%tx, %ty, %tz) in (%sx = %c4, %sy = %c1, %sz = %c1) workgroup(%tile: memref<4xindex, 3>) {{
             {body}
             gpu.terminator
           }}
           gpu.dealloc %out : memref<4xindex>
           return
         }}"
    )
}

#[test]
fn threads_compute_together_before_and_after_each_lowering() {
    let expected = |row: i64, at: i64| {
        let (block, rank) = (at / 70 * 70, at % 70);
        let (first, lane) = (at - rank % 32, rank % 32);
        let subgroup = first..(first + 32).min(block + 70);
        match row {
            0 => (block..block + 70).sum(),
            1 => block + 69,
            2 => block + 69 - rank,
            3 => subgroup.sum(),
            4 => subgroup.filter(|it| (it - first) & !6 == lane & !6).max().unwrap(),
            5 if lane < 3 => at + 1,
            6 if lane < 4 => first + (lane + 3) % 4,
            7 => first + 4,
            8 => rank / 32,
            9 => i64::from(at == 0) * (0..140).sum::<i64>(),
            _ => -1,
        }
    };
    let expected: Vec<i64> = (0..1400).map(|it| expected(it / 140, it % 140)).collect();
    let scratch = Scratch::new();
    let lowered = after(&scratch, THREADS, "gpu-lower-all-reduce,gpu-lower-subgroup-ops");
    assert!(!["_reduce", "gpu.rotate", "_broadcast"].iter().any(|name| lowered.contains(name)), "{lowered}");
    let branching = "gpu-kernel-outlining,gpu-lower-all-reduce,lower-affine,convert-scf-to-cf,inline";
    for text in [THREADS, &lowered, &after(&scratch, THREADS, branching)] {
        assert_eq!(numbers(&interpreted(&scratch, text).succeeded()), expected, "{text}");
    }
}

#[test]
fn the_interpreter_names_what_is_wrong_with_a_kernel() {
    let shared = "memref.store %tx, %tile[%tx] : memref<4xindex, 3>";
    let first = "%x = memref.load %tile[%c0] : memref<4xindex, 3>";
    let cases: [(&str, &[&str]); 7] = [
        (
            "memref.store %tx, %out[%sx] : memref<4xindex>",
            &["in thread [0, 0, 0] of block [0, 0, 0] accesses [4]"],
        ),
        (
            &format!("{shared} {first}"),
            &["in thread [1, 0, 0]", "races with a write in thread [0, 0, 0]", "line 8"],
        ),
        (
            &format!("{shared} gpu.barrier {first} memref.store %sx, %tile[%tx] : memref<4xindex, 3>"),
            &["races with a"],
        ),
        (
            "gpu.barrier %x = arith.addi %bx, %c1 : index memref.store %x, %out[%tx] : memref<4xindex>",
            &["of block [1, 0, 0] races with a write in thread [0, 0, 0] of block [0, 0, 0]"],
        ),
        ("%low = arith.cmpi ult, %tx, %c1 : index scf.if %low { gpu.barrier }", &["only 1 of the 4 threads"]),
        ("scf.for %i = %c0 to %tx step %c1 { gpu.barrier }", &["only 3 of the 4 threads"]),
        ("%id = gpu.thread_id x upper_bound 2 gpu.printf \"%ld\", %id : index", &["past its upper bound"]),
    ];
    let scratch = Scratch::new();
    for (body, words) in cases {
        interpreted(&scratch, &launch(body)).ended(2, words);
    }
    let on_host = launch("").replace(
        "gpu.memset %out, %c0 : memref<4xindex>, index",
        "memref.store %c0, %out[%c0] : memref<4xindex>",
    );
    interpreted(&scratch, &on_host).ended(2, &["uses device memory on the host"]);

    let harmless = format!(
        "{shared} gpu.barrier {first} memref.store %sx, %out[%x] : memref<4xindex> gpu.printf \"%ld\", %tx : index"
    );
    assert_eq!(interpreted(&scratch, &launch(&harmless)).succeeded(), "01230123");
    assert_eq!(interpreted(&scratch, &launch(&harmless).replace("%gx = %c2", "%gx = %c0")).succeeded(), "");
}

#[test]
fn a_block_shares_each_kind_of_buffer_in_workgroup_memory() {
    let scratch = Scratch::new();
    for (source, end) in [
        ("memref.alloca()", ""),
        ("memref.alloc()", "memref.dealloc %own : memref<4xindex, 3>"),
        ("memref.get_global @tile", ""),
    ] {
        let body = format!(
            "%own = {source} : memref<4xindex, 3>
             %x = arith.addi %tx, %bx : index  %other = arith.xori %tx, %c1 : index
             memref.store %x, %own[%tx] : memref<4xindex, 3>
             gpu.barrier
             %y = memref.load %own[%other] : memref<4xindex, 3>
             gpu.printf \"%ld\", %y : index
             {end}"
        );
        let text = launch(&body) + "memref.global \"private\" @tile : memref<4xindex, 3>";
        assert_eq!(interpreted(&scratch, &text).succeeded(), "10322143");
        let module = read(&after(&scratch, &text, "gpu-kernel-outlining"));
        let ptx = String::from_utf8(device_code(&module, DeviceFormat::Ptx, None).unwrap().bytes).unwrap();
        assert!(ptx.contains(".shared .align") && !ptx.contains("malloc"), "{ptx}");
    }
}

#[test]
fn a_global_in_workgroup_memory_may_be_the_launchs_but_has_no_value() {
    let body = "%all = memref.get_global @rest : memref<0xindex, 3>
        %own = memref.reinterpret_cast %all to offset: [0], sizes: [4], strides: [1]
            : memref<0xindex, 3> to memref<4xindex, 3>
        memref.store %tx, %own[%tx] : memref<4xindex, 3>
        gpu.barrier
        %y = memref.load %own[%c2] : memref<4xindex, 3>
        gpu.printf \"%ld\", %y : index";
    let text = launch(body)
        .replace("gpu.launch", "%bytes = arith.constant 32 : i32 gpu.launch")
        .replace("workgroup(", "dynamic_shared_memory_size %bytes workgroup(")
        + "memref.global \"private\" @rest : memref<0xindex, 3>";
    let scratch = Scratch::new();
    assert_eq!(interpreted(&scratch, &text).succeeded(), "22222222");
    interpreted(&scratch, &(text.replace("<0x", "<4x") + " = dense<1>")).ended(2, &["an initial value"]);
}

#[test]
fn no_kernel_is_named_by_a_keyword_of_ptx() {
    let kernels = ["WARP_SZ", "function_name", "inlined_at"]
        .map(|it| format!("gpu.func @{it}() kernel {{ gpu.return }}"));
    let module = read(&format!("gpu.module @m {{ {} }}", kernels.join(" ")));
    let ptx = device_code(&module, DeviceFormat::Ptx, None).unwrap().bytes;
    Scratch::new().write("k.ptx", ptx).run("ptxas", &["-O0", "-arch=sm_90", "k.ptx"]).succeeded();
}

#[test]
fn a_launch_runs_each_round_of_parallel_loops_once() {
    let scratch = Scratch::new();
    // The bounds are known or not, and a store beside the inner loop keeps that in one thread.
    for (columns, beside) in [
        ("%c40", ""),
        ("%i", ""),
        ("%c40", "%old = memref.atomic_rmw addi %one, %m[%i, %c0] : (i64, memref<9x40xi64>) -> i64"),
    ] {
        let text = format!(
            "func.func private @printMemrefI64(memref<*xi64>)
             func.func @main() {{
               %c0 = arith.constant 0 : index  %c1 = arith.constant 1 : index  %c3 = arith.constant 3 : index
               %c40 = arith.constant 40 : index  %zero = arith.constant 0 : i64  %one = arith.constant 1 : i64
               %m = memref.alloc() : memref<9x40xi64>
               linalg.fill ins(%zero : i64) outs(%m : memref<9x40xi64>)
               %rows = memref.dim %m, %c0 : memref<9x40xi64>
               scf.parallel (%i) = (%c1) to (%rows) step (%c3) {{
                 {beside}
                 scf.parallel (%j, %k) = (%c1, %c0) to ({columns}, %c3) step (%c3, %c1) {{
                   %x = arith.index_cast %k : index to i64
                   %was = memref.atomic_rmw addi %x, %m[%i, %j] : (i64, memref<9x40xi64>) -> i64
                 }}
               }}
               %any = memref.cast %m : memref<9x40xi64> to memref<*xi64>
               call @printMemrefI64(%any) : (memref<*xi64>) -> ()
               memref.dealloc %m : memref<9x40xi64>
               return
             }}"
        );
        let launched = after(&scratch, &text, "gpu-map-parallel-loops,convert-parallel-loops-to-gpu");
        assert_eq!(launched.matches("gpu.launch").count(), 1);
        assert_eq!(launched.contains("scf.parallel"), !beside.is_empty(), "{launched}");
        assert_eq!(interpreted(&scratch, &launched).succeeded(), interpreted(&scratch, &text).succeeded());
        scratch.pipe("mlir-opt-22", &[], launched.as_bytes()).succeeded();
    }
}

#[test]
fn the_vendors_tools_accept_the_kernels() {
    let scratch = Scratch::new();
    let text = KERNELS.to_owned() + &after(&scratch, THREADS, "gpu-kernel-outlining");
    let module = read(&text);
    let code = device_code(&module, DeviceFormat::Ptx, None).unwrap();
    let ptx = String::from_utf8(code.bytes.clone()).unwrap();
    let symbols = ["first", "second"].map(|it| code.entry(it, "my.kernel").unwrap());
    assert!(symbols[0] != symbols[1] && symbols.iter().all(|it| ptx.contains(&format!(".entry {it}("))));
    for words in [
        ".target sm_90",
        ".maxntid 64, 1, 1",
        "bar.sync",
        "shfl.sync.idx",
        "st.shared.v",
        "mul.rn.f32",
        "ld.global.v",
    ] {
        assert!(ptx.contains(words), "{words}\n{ptx}");
    }
    assert!(!ptx.contains("fma.") && !ptx.contains(".extern .func"), "{ptx}");
    scratch.write("all.ptx", ptx).run("ptxas", &["-O0", "-arch=sm_90", "all.ptx"]).succeeded();

    scratch.write("all.o", device_code(&module, DeviceFormat::AmdgcnObject, None).unwrap().bytes);
    scratch.run("ld.lld-22", &["-shared", "--no-undefined", "all.o", "-o", "all.hsaco"]).succeeded();
    let notes = scratch.run("llvm-readelf-22", &["--notes", "all.hsaco"]).succeeded();
    for words in ["gfx90a", "main_kernel.kd", "hidden_block_count_z", "group_segment_fixed_size: 1024"] {
        assert!(notes.contains(words), "{words}\n{notes}");
    }

    for pass in ["convert-gpu-to-nvvm", "convert-gpu-to-rocdl"] {
        let converted = after(&scratch, KERNELS, &format!("{pass}{{use-bare-ptr-memref-call-conv}}"));
        scratch.pipe("mlir-opt-22", &[], converted.as_bytes()).succeeded();
    }
}

/// LLVM's back ends may ask for a library where a GPU has no instruction.
#[test]
fn no_op_on_numbers_needs_a_library() {
    let on_floats = "math.absf %x, math.ceil %x, math.floor %x, math.trunc %x, math.roundeven %x, math.sqrt %x, \
        math.copysign %x; %y, math.fma %x; %y; %y, math.clampf %x to [%y; %y], arith.divf %x; %y, \
        arith.maximumf %x; %y, arith.minnumf %x; %y, math.rsqrt %x";
    let on_integers = "math.absi %x, math.ctlz %x, math.cttz %x, math.ctpop %x, math.ipowi %x; %y, \
        arith.remsi %x; %y, arith.floordivsi %x; %y, arith.ceildivui %x; %y";
    let mut kernels = String::new();
    for ty in ["f16", "bf16", "f32", "f64", "i8", "i64"] {
        let (ops, atomic) = if ty.contains('f') { (on_floats, "maximumf") } else { (on_integers, "muli") };
        let step = |(at, op): (usize, &str)| {
            let op = op.replace(';', ",");
            format!("%r{at} = {op} : {ty} affine.store %r{at}, %m[{at}] : memref<16x{ty}>\n")
        };
        let body: String = ops.split(", ").enumerate().map(step).collect();
        kernels += &format!(
            "gpu.func @on_{ty}(%m: memref<16x{ty}>, %x: {ty}, %y: {ty}, %i: index) kernel {{
               {body} %old = memref.atomic_rmw {atomic} %x, %m[%i] : ({ty}, memref<16x{ty}>) -> {ty}
               gpu.return
             }}"
        );
    }
    let (scratch, module) = (Scratch::new(), read(&format!("gpu.module @m {{ {kernels} }}")));
    scratch.write("all.ptx", device_code(&module, DeviceFormat::Ptx, None).unwrap().bytes);
    scratch.run("ptxas", &["-O0", "-arch=sm_90", "all.ptx"]).succeeded();
    scratch.write("all.s", device_code(&module, DeviceFormat::Amdgcn, None).unwrap().bytes);
    let assembly = ["-triple=amdgcn-amd-amdhsa", "-mcpu=gfx90a", "-filetype=obj", "all.s", "-o", "all.o"];
    scratch.run("llvm-mc-22", &assembly).succeeded();
    scratch.run("ld.lld-22", &["-shared", "--no-undefined", "all.o", "-o", "all.hsaco"]).succeeded();
}

#[test]
fn printing_is_the_drivers_on_any_chip() {
    let text = r#"gpu.module @m { gpu.func @k(%x: f32, %y: i8) kernel {
        %one = arith.constant 1 : i32
        %z, %valid = gpu.shuffle xor %x, %one, %one : f32
        gpu.printf "%f %d", %z, %y : f32, i8
        gpu.return } }"#;
    let scratch = Scratch::new();
    for chip in ["sm_52", "sm_120"] {
        let ptx = device_code(&read(text), DeviceFormat::Ptx, Some(chip)).unwrap().bytes;
        assert!(String::from_utf8_lossy(&ptx).contains("vprintf"));
        scratch.write("k.ptx", ptx).run("ptxas", &["-O0", &format!("-arch={chip}"), "k.ptx"]).succeeded();
    }
}

#[test]
fn what_a_gpu_cannot_do_is_refused() {
    let kernel = |body: &str| {
        format!(
            "gpu.module @m {{ func.func private @elsewhere()
               gpu.func @k(%m: memref<?xf32>, %i: index, %x: f32, %wide: f80, %flag: i1) kernel {{
                 {body} gpu.return }} }}"
        )
    };
    let cases = [
        ("func.call @elsewhere() : () -> ()", "`@elsewhere`, which a GPU does not have"),
        ("%n = memref.dim %m, %i : memref<?xf32>", "only its address"),
        ("%y = math.exp %wide : f80", "cannot be written out for `f80`"),
        ("gpu.printf \"hello\"", "AMD's device library"),
        ("%id = gpu.cluster_id x", "no counterpart in `rocdl`"),
        ("scf.if %flag { %y = gpu.all_reduce add %x {} : (f32) -> f32 }", "or if `uniform`"),
        ("gpu.wait", "cannot be lowered"),
    ];
    for (body, words) in cases {
        let errors = device_code(&read(&kernel(body)), DeviceFormat::Amdgcn, None).unwrap_err();
        let error = &errors.as_slice()[0];
        assert!(
            error.message().contains(words) && error.line_and_column().is_some_and(|it| it.0 == 3),
            "{error}"
        );
    }
    let refusal =
        |text: &str, chip| device_code(&read(text), DeviceFormat::Ptx, chip).unwrap_err().to_string();
    assert!(refusal(&kernel(""), Some("gfx90a")).contains("there is no chip `gfx90a`"));
    let declared = |rest| kernel("").replace(") kernel {", &format!(") {rest} {{"));
    assert!(
        refusal(&declared("workgroup(%tile: memref<12289xf32, 3>) kernel"), None).contains("49156 bytes")
    );
    let too_wide = declared("kernel attributes {known_block_size = array<i32: 64, 32, 1>}");
    assert!(refusal(&too_wide, None).contains("1 to 1024 threads"));
    assert!(refusal("", None).contains("no kernel"));
}
