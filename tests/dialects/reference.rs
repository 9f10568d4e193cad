//! The pages under `docs/dialects` are what the definitions give. `EGRET_UPDATE=1` writes them anew.

use egret_dialects::{dialects, library_for_targets, reference, registry};

use crate::common::project_file;

#[test]
fn the_reference_pages_are_fresh() {
    let (library, all) = (library_for_targets().0, dialects(registry()));
    let lines: String =
        all.iter().map(|(name, summary)| format!("| [{name}]({name}.md) | {summary} |\n")).collect();
    let index = format!(
        "# The built-in dialects\n\nEach page is the output of `egret dialects doc NAME`. \
         `EGRET_UPDATE=1 cargo test --workspace --test all dialects::reference` writes them anew.\n\
         Ops of one shape share a section. An op that is parsed by Rust code shows no format, and may not list \
         its operands; it is written as in MLIR.\n\n\
         | dialect | what it has |\n|---|---|\n{lines}"
    );
    let pages = all.iter().map(|&(name, _)| (name, reference(registry(), &library, name).unwrap()));
    for (name, page) in pages.chain([("README", index)]) {
        let path = project_file(&format!("docs/dialects/{name}.md"));
        if std::env::var_os("EGRET_UPDATE").is_some() {
            std::fs::write(&path, &page).unwrap();
        }
        let is_fresh = std::fs::read_to_string(&path).is_ok_and(|stored| stored == page);
        assert!(is_fresh, "{path} is stale; run this test with EGRET_UPDATE=1");
    }
    assert_eq!(std::fs::read_dir(project_file("docs/dialects")).unwrap().count(), all.len() + 1);
}
