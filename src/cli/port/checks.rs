//! Reads a test file of LLVM's: turns CHECK lines, as its update script writes them, back into functions.

use std::collections::HashMap;
use std::ops::Range;

struct Definition<'a> {
    name: &'a str,
    /// From the line of `define` to that of the closing brace.
    lines: Range<usize>,
    /// The line that ends in the opening brace.
    brace: usize,
    /// The first line after the previous function.
    preface: usize,
}

pub struct TestFile<'a> {
    lines: Vec<&'a str>,
    definitions: Vec<Definition<'a>>,
    /// The first RUN line.
    run: &'a str,
    /// For each function, what follows its label: the directive's suffix, and the pattern.
    checks: HashMap<&'a str, Vec<(&'a str, &'a str)>>,
}

fn is_in_name(character: char) -> bool {
    character.is_alphanumeric() || "._$-".contains(character)
}

/// The name that `text` starts with.
fn leading_name(text: &str) -> &str {
    match text.strip_prefix('"') {
        Some(quoted) => quoted.split('"').next().unwrap_or_default(),
        None => text.split(|character| !is_in_name(character)).next().unwrap_or_default(),
    }
}

fn function_name(line: &str) -> Option<&str> {
    line.split_once('@').map(|(_, rest)| leading_name(rest))
}

fn comment(line: &str) -> Option<&str> {
    line.trim_start().strip_prefix(';').map(|rest| rest.trim_start_matches(';').trim())
}

fn code(line: &str) -> &str {
    line.split(';').next().unwrap_or_default().trim_end()
}

/// FileCheck's variable for a local name.
fn variable_for(name: &str) -> String {
    let prefix = if name.starts_with(|it: char| it.is_ascii_digit()) { "TMP" } else { "" };
    let name = name.strip_prefix('.').map_or(name.to_owned(), |rest| format!("dot{rest}"));
    format!("{prefix}{}", name.replace(['.', '-'], "_").to_uppercase())
}

/// The next `[[NAME]]` or `[[NAME:regex]]`: what is before it, its name, its regex, and what is after it.
fn next_variable(pattern: &str) -> Option<(&str, &str, &str, &str)> {
    let (before, rest) = pattern.split_once("[[")?;
    let end = rest.find("]]")?;
    let end = end
        + rest[end + 2..].chars().take_while(|&it| it == ']').count()
            * usize::from(rest[..end].contains('['));
    let (name, regex) = rest[..end].split_once(':').unwrap_or((&rest[..end], ""));
    Some((before, name, regex, &rest[end + 2..]))
}

/// The instruction or label that `pattern` matches. Attributes, metadata and other regexes are left out.
fn instruction(pattern: &str, parameters: &HashMap<String, &str>) -> String {
    let mut line = pattern.to_owned();
    while let Some((start, length)) =
        line.find("{{").and_then(|start| Some((start, line[start..].find("}}")?)))
    {
        line.replace_range(start..start + length + 2, "");
    }
    line.truncate([", !", " #[["].iter().filter_map(|tail| line.find(tail)).min().unwrap_or(line.len()));
    let local = |variable: &str| {
        parameters.get(variable).map_or(format!("check.{variable}"), |name| (*name).to_owned())
    };
    if let Some(label) = line.strip_suffix(':').filter(|label| label.chars().all(is_in_name)) {
        return format!("{}:", local(&variable_for(label)));
    }
    let (mut text, mut rest) = (String::new(), &line[..]);
    while let Some((before, name, regex, after)) = next_variable(rest) {
        text += before;
        text += &match text.chars().last() {
            None if regex.ends_with(':') => format!("{}:", local(name)),
            None if after.starts_with(':') => local(name),
            Some('%') => local(name),
            _ => format!("%{}", local(name)),
        };
        rest = after;
    }
    text + rest
}

impl<'a> TestFile<'a> {
    pub fn new(text: &'a str) -> Self {
        let lines: Vec<&str> = text.lines().collect();
        let run = lines.iter().find_map(|line| comment(line)?.strip_prefix("RUN:")).unwrap_or_default();
        let listed = run.split("-check-prefix").skip(1).filter_map(|rest| rest.split(['=', ' ']).nth(1));
        let mut prefixes: Vec<&str> = listed.flat_map(|list| list.split(',')).collect();
        prefixes.extend(prefixes.is_empty().then_some("CHECK"));
        let (mut checks, mut labelled): (HashMap<_, Vec<_>>, _) = (HashMap::new(), None);
        for (directive, pattern) in lines.iter().filter_map(|line| comment(line)?.split_once(':')) {
            let suffix = prefixes.iter().filter_map(|prefix| directive.strip_prefix(prefix));
            match (suffix.into_iter().find(|it| ["", "-LABEL", "-NEXT", "-SAME"].contains(it)), labelled) {
                (Some("-LABEL"), _) => labelled = function_name(pattern),
                (Some(suffix), Some(function)) => {
                    checks.entry(function).or_default().push((suffix, pattern.trim()))
                }
                _ => {}
            }
        }
        let (mut definitions, mut preface) = (Vec::new(), 0);
        for start in (0..lines.len()).filter(|&at| lines[at].starts_with("define ")) {
            let brace = (start..lines.len()).find(|&at| code(lines[at]).ends_with('{'));
            let end = (start..lines.len()).find(|&at| code(lines[at]).trim_start() == "}");
            if let (Some(name), Some(brace), Some(end), true) =
                (function_name(lines[start]), brace, end, start >= preface)
            {
                definitions.push(Definition { name, lines: start..end + 1, brace: brace.min(end), preface });
                preface = end + 1;
            }
        }
        Self { lines, definitions, run, checks }
    }

    pub fn is_test(&self) -> bool {
        !self.run.is_empty()
    }

    /// The option of the RUN line that names the passes.
    pub fn passes(&self) -> Option<String> {
        let word =
            self.run.split(' ').find(|word| word.trim_start_matches(['-', '\'', '"']).starts_with("passes="));
        word.map(|word| word.replace(['\'', '"'], ""))
    }

    /// The functions that have CHECK lines.
    pub fn checked(&self) -> impl Iterator<Item = &'a str> {
        self.definitions
            .iter()
            .map(|definition| definition.name)
            .filter(|name| self.checks.contains_key(name))
    }

    /// Whether the function's name, or a comment above it, calls it a negative test.
    pub fn calls_negative(&self, function: &str) -> bool {
        let says_so = |text: &str| text.to_lowercase().replace('_', " ").contains("negative test");
        let definition = self.definitions.iter().find(|definition| definition.name == function);
        definition.is_some_and(|it| self.lines[it.preface..=it.lines.start].iter().any(|line| says_so(line)))
    }

    /// The file, where each of the `wanted` functions has the body that its CHECK lines describe.
    pub fn expected(&self, wanted: &dyn Fn(&str) -> bool) -> String {
        let (mut lines, mut next) = (Vec::new(), 0);
        for definition in self.definitions.iter().filter(|definition| wanted(definition.name)) {
            let Some(checks) = self.checks.get(definition.name) else { continue };
            let heading = self.lines[definition.lines.start..=definition.brace].join(" ");
            let list = heading.split_once('@').map_or("", |(_, rest)| rest);
            let names = list.split('%').skip(1).map(leading_name);
            let names: Vec<&str> = names
                .filter(|name| list.contains(&format!("%{name},")) || list.contains(&format!("%{name})")))
                .collect();
            let mut parameters: HashMap<String, &str> =
                names.iter().map(|name| (variable_for(name), *name)).collect();
            let signature = checks.iter().take_while(|check| check.0 == "-SAME").map(|check| check.1);
            let variables = signature
                .flat_map(|pattern| std::iter::successors(next_variable(pattern), |it| next_variable(it.3)));
            parameters
                .extend(variables.filter(|it| it.2.starts_with('%')).map(|it| it.1.to_owned()).zip(names));
            lines.extend(self.lines[next..=definition.brace].iter().map(|line| (*line).to_owned()));
            lines.extend(
                checks
                    .iter()
                    .filter(|check| check.0 != "-SAME")
                    .map(|check| instruction(check.1, &parameters)),
            );
            next = (definition.lines.end - 1).max(definition.brace + 1);
        }
        lines.extend(self.lines[next..].iter().map(|line| (*line).to_owned()));
        lines.join("\n")
    }
}
