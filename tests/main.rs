//! The tests of the command and the facade. As one program they are linked once, and share all cores.

mod cases;
mod clif;
mod command;
mod common;
mod definitions;
mod devices;
mod dialects;
mod experiments;
mod explain;
mod extract;
mod floats;
mod frontends;
mod fuzz;
mod gpu;
mod hunt;
mod installed;
mod kernels;
mod ladder;
mod library;
mod limits;
mod pairs;
mod passes;
mod plugin;
mod port;
mod real_programs;
mod spirv;
mod stored;
mod targets;
mod tensors;
mod terms;
mod validation;

#[test]
fn no_file_of_tests_is_left_out() {
    for entry in std::fs::read_dir(common::project_file("tests")).unwrap() {
        let path = entry.unwrap().path();
        let is_code = path.extension().is_some_and(|it| it == "rs")
            || ["mod.rs", "main.rs"].iter().any(|name| path.join(name).exists());
        let name = path.file_stem().unwrap().to_str().unwrap();
        let is_listed = name == "main" || include_str!("main.rs").contains(&format!("\nmod {name};"));
        assert!(!is_code || is_listed, "add `mod {name};` to tests/main.rs");
    }
}
