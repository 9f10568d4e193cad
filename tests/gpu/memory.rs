//! A kernel gets all of the memory that it reaches, shares only what the program shares, and gives its results back.

use crate::common::{Ran, Scratch};

const OWN_MEMORY: &str = include_str!("own_memory.mlir");

fn egret(line: &str, text: &str) -> Ran {
    Scratch::new().write("in.mlir", text).egret(line)
}

#[test]
fn dynamic_workgroup_memory_transfers_and_blocks_in_any_order() {
    assert_eq!(
        egret("run in.mlir --no-saturate --device vulkan", OWN_MEMORY).succeeded(),
        "[7, 6, 5, 4, 3, 2, 1, 0]\n[7, 6, 5, 4, 3, 2, 1, 0]\n[1, 0, -1, -1, -1, 5, 4, 3]\n"
    );
    let flat = egret("opt in.mlir --passes lower-to-gpu", OWN_MEMORY).succeeded();
    assert!(flat.matches("memref<10xi32, #gpu.address_space<workgroup>>) kernel").count() == 2, "{flat}");
    assert!(!flat.contains("dynamic_shared_memory"), "{flat}");
}

#[test]
fn workgroup_memory_that_cannot_be_made_static_is_refused() {
    let bytes = "%bytes = arith.constant 40 : i32";
    let byte =
        "%b = arith.constant 0 : i8\nmemref.store %b, %all[%x] : memref<?xi8, #gpu.address_space<workgroup>>";
    let global = "%all = memref.get_global @unsized : memref<0xi32, 3>";
    let passed = OWN_MEMORY.replace(global, "").replacen("gpu.launch", &format!("{global}\ngpu.launch"), 1);
    for (text, message) in [
        (passed.replacen("%all", "%passed", 2), "cannot pass workgroup memory"),
        (OWN_MEMORY.replace("@main()", "@main(%bytes: i32)").replace(bytes, ""), "needs a constant size"),
        (
            OWN_MEMORY.replace("<0xi32, 3>", "<8xi32, 3>").replacen("3>\n", "3> = dense<1>\n", 1),
            "initial value",
        ),
        (OWN_MEMORY.replace("%other = affine", &format!("{byte}\n%other = affine")), "only one type"),
    ] {
        egret("opt in.mlir --passes gpu-kernel-outlining,gpu-flatten-kernels", &text)
            .ended(2, &[message, "in.mlir:"]);
    }
}

/// The interpreter finds races, which the software driver hides.
#[test]
fn a_trip_of_a_parallel_loop_keeps_its_buffer_to_itself() {
    let text = "!own = memref<1xindex, #gpu.address_space<workgroup>>
        func.func @main() -> index {\n%out = memref.alloc() : memref<3xindex>
        scf.forall (%i) in (3) {\n%own = memref.alloc() : !own
          scf.forall (%j) in (1) {\nmemref.store %i, %own[%j] : !own\n}
          %x = affine.load %own[0] : !own\nmemref.store %x, %out[%i] : memref<3xindex>\nmemref.dealloc %own : !own\n}
        %second = affine.load %out[1] : memref<3xindex>\nreturn %second : index\n}";
    let flat = egret("opt in.mlir --passes lower-to-gpu", text).succeeded();
    assert!(flat.contains("gpu.launch_func") && !flat.contains("<workgroup>"), "{flat}");
    assert_eq!(egret("run in.mlir --no-saturate --device interpreter", &flat).succeeded(), "1\n");
}

#[test]
fn a_base_reaches_all_of_its_buffer() {
    let fill = "scf.forall (%i) in (3) {
        %cell = memref.reinterpret_cast %base to offset: [%i], sizes: [], strides: [] : memref<index> to !cell
        memref.store %i, %cell[] : !cell\n}";
    for (work, is_on_device) in [(fill, true), ("func.call @fill(%base) : (memref<index>) -> ()", false)] {
        // A buffer that is allocated within a region is copied at each launch.
        let text = format!(
            "!cell = memref<index, strided<[], offset: ?>>
            func.func private @fill(%base: memref<index>) {{\n{fill}\nreturn\n}}
            func.func @main() -> index {{\n%last = memref.alloca_scope -> index {{
              %all = memref.alloca() : memref<3xindex>
              %base, %numbers:3 = memref.extract_strided_metadata %all : memref<3xindex> -> memref<index>, index, index, index
              {work}\n%x = affine.load %all[2] : memref<3xindex>\nmemref.alloca_scope.return %x : index\n}}
            return %last : index\n}}"
        );
        let ran = egret("run in.mlir --no-saturate --device vulkan", &text);
        assert_eq!(!ran.stderr.contains("nothing runs"), is_on_device, "{}", ran.stderr);
        assert_eq!(ran.succeeded(), "2\n");
    }
}

#[test]
fn a_private_entry_gives_its_results() {
    let text = "func.func private @f(%x: i32) -> memref<2xi32> {\n%m = memref.alloc() : memref<2xi32>
        linalg.fill ins(%x : i32) outs(%m : memref<2xi32>)\nreturn %m : memref<2xi32>\n}
        func.func @main(%x: i32) -> memref<2xi32> {\n%m = call @f(%x) : (i32) -> memref<2xi32>\nreturn %m : memref<2xi32>\n}";
    assert_eq!(egret("run in.mlir -e f 3 --no-saturate --device vulkan", text).succeeded(), "[3, 3]\n");
}

#[test]
fn kernels_that_are_converted_already_become_ptx() {
    let text = "gpu.module @m {\ngpu.func @idle() kernel {\ngpu.return\n}\n}";
    let converted = egret("opt in.mlir --passes convert-gpu-to-nvvm", text).succeeded();
    assert!(
        egret("compile in.mlir --no-saturate --emit ptx", &converted).succeeded().contains(".entry idle")
    );
}
