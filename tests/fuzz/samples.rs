//! Finds the texts to damage among the project's files. Short ones make for many cases.

use std::path::Path;

use crate::common::project_file;

/// A longer file is cut into paragraphs.
const SHORT: usize = 1500;

/// The texts at or below each of `paths`, which spaces separate, whose names end in `ending`.
pub fn files(paths: &str, ending: &str) -> Vec<String> {
    let mut texts = Vec::new();
    paths.split(' ').for_each(|path| collect(Path::new(&project_file(path)), ending, &mut texts));
    assert!(!texts.is_empty(), "no {ending} in {paths}");
    texts
}

fn collect(path: &Path, ending: &str, texts: &mut Vec<String>) {
    if path.is_dir() {
        let mut entries: Vec<_> = path.read_dir().unwrap().map(|entry| entry.unwrap().path()).collect();
        entries.sort();
        entries.iter().for_each(|entry| collect(entry, ending, texts));
    } else if path.to_str().is_some_and(|name| name.ends_with(ending) && !name.contains("invalid")) {
        texts.push(std::fs::read_to_string(path).unwrap());
    }
}

/// `text` without the lines that start with `comment`, where damage would be wasted.
pub fn without(comment: &str, text: &str) -> String {
    text.split_inclusive('\n').filter(|line| !line.trim_start().starts_with(comment)).collect()
}

/// The pieces of each text that start at the margin after a blank line, each behind the lines that `is_shared`.
pub fn paragraphs(texts: Vec<String>, comment: &str, is_shared: fn(&str) -> bool) -> Vec<String> {
    let mut all = Vec::new();
    for text in texts.iter().map(|text| without(comment, text)) {
        let (shared, rest): (Vec<_>, Vec<_>) = text.split_inclusive('\n').partition(|line| is_shared(line));
        let starts = |before: &&str, line: &&str| {
            text.len() > SHORT && *before == "\n" && !line.starts_with([' ', '^'])
        };
        let pieces = rest.chunk_by(|before, line| !starts(before, line)).map(<[_]>::concat);
        all.extend(pieces.filter(|it| !it.trim().is_empty()).map(|it| shared.concat() + &it));
    }
    all
}

/// The strings in Rust files, and the blocks of code in pages, that have `marker`.
pub fn quoted(paths: &str, marker: &str) -> Vec<String> {
    let (mut code, mut pages) = (Vec::new(), Vec::new());
    for path in paths.split(' ').map(project_file) {
        collect(Path::new(&path), ".rs", &mut code);
        collect(Path::new(&path), ".md", &mut pages);
    }
    let strings =
        code.iter().flat_map(|text| text.split('"')).map(|it| it.replace("\\n", "\n").replace("\\\n", ""));
    let blocks = pages.iter().flat_map(|text| text.split("```").skip(1).step_by(2));
    let blocks = blocks.filter_map(|block| Some(block.split_once('\n')?.1.to_owned()));
    strings.chain(blocks).filter(|text| text.contains(marker)).collect()
}
