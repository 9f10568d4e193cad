//! Parses the JSON, and resolves the names in it.

use std::borrow::Cow;
use std::fmt;

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;
use serde::Deserialize;
use serde::de::{self, DeserializeSeed, IgnoredAny, MapAccess, Visitor};

use super::{ReadError, Serialized, quoted};
use crate::Problem;

type Names<'a> = IndexSet<Cow<'a, str>, FxBuildHasher>;

/// Serde borrows a `Cow` only where it is a field.
#[derive(Deserialize)]
struct Name<'a>(#[serde(borrow)] Cow<'a, str>);

#[derive(Deserialize)]
#[serde(expecting = "a node with an `eclass`")]
struct Node<'a> {
    #[serde(borrow)]
    op: Option<Name<'a>>,
    #[serde(borrow, default)]
    children: Vec<Name<'a>>,
    #[serde(borrow)]
    eclass: Name<'a>,
    #[serde(default = "default_cost")]
    cost: f64,
    #[serde(default)]
    subsumed: bool,
}

fn default_cost() -> f64 {
    1.0
}

/// What has been parsed so far. It outlives an error, so that the message can name the node.
#[derive(Default)]
struct Document<'a> {
    names: Names<'a>,
    nodes: Vec<Node<'a>>,
    roots: Vec<Name<'a>>,
}

impl<'a> Visitor<'a> for &mut Document<'a> {
    type Value = ();

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("an object with `nodes` and `root_eclasses`")
    }

    fn visit_map<M: MapAccess<'a>>(self, mut map: M) -> Result<(), M::Error> {
        let (mut has_nodes, mut has_roots) = (false, false);
        while let Some(Name(key)) = map.next_key()? {
            match &*key {
                "nodes" => map.next_value_seed(Nodes(self)).map(|()| has_nodes = true)?,
                "root_eclasses" if has_roots => return Err(de::Error::duplicate_field("root_eclasses")),
                "root_eclasses" => (self.roots, has_roots) = (map.next_value()?, true),
                _ => _ = map.next_value::<IgnoredAny>()?,
            }
        }
        if has_nodes { Ok(()) } else { Err(de::Error::missing_field("nodes")) }
    }
}

struct Nodes<'d, 'a>(&'d mut Document<'a>);

impl<'a> DeserializeSeed<'a> for Nodes<'_, 'a> {
    type Value = ();

    fn deserialize<D: de::Deserializer<'a>>(self, deserializer: D) -> Result<(), D::Error> {
        deserializer.deserialize_map(self)
    }
}

impl<'a> Visitor<'a> for Nodes<'_, 'a> {
    type Value = ();

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("an object of nodes by their ids")
    }

    fn visit_map<M: MapAccess<'a>>(self, mut map: M) -> Result<(), M::Error> {
        while let Some(Name(name)) = map.next_key()? {
            if let (number, false) = self.0.names.insert_full(name) {
                let name = quoted(&self.0.names[number]);
                return Err(de::Error::custom(format!("node {name} is defined twice")));
            }
            self.0.nodes.push(map.next_value()?);
        }
        Ok(())
    }
}

pub(super) fn read(json: &[u8]) -> Result<Serialized<'_>, ReadError> {
    if u32::try_from(json.len()).is_err() {
        return Err(ReadError("the graph is larger than the limit of 4 GiB".to_owned()));
    }
    let json = json.strip_prefix("\u{feff}".as_bytes()).unwrap_or(json);
    let (mut document, mut parser) = (Document::default(), serde_json::Deserializer::from_slice(json));
    match de::Deserializer::deserialize_map(&mut parser, &mut document).and_then(|()| parser.end()) {
        Ok(()) => document.resolve(),
        Err(error) => Err(ReadError(match document.names.get_index(document.nodes.len()) {
            Some(node) if is_at_cost(json, &error) => {
                format!("the cost of node {} is not a finite number: {error}", quoted(node))
            }
            Some(node) => format!("in node {}: {error}", quoted(node)),
            None => error.to_string(),
        })),
    }
}

/// JSON has no infinity and no NaN, so writers put `null`, a bare word or a huge number.
fn is_at_cost(json: &[u8], error: &serde_json::Error) -> bool {
    let line = json.split(|&byte| byte == b'\n').nth(error.line().saturating_sub(1)).unwrap_or_default();
    let before = &line[..error.column().min(line.len())];
    let mut pieces = before.rsplit(|byte| b":,".contains(byte));
    let (Some(value), Some(key)) = (pieces.next(), pieces.next()) else { return false };
    !error.is_eof() && key.trim_ascii_end().ends_with(b"\"cost\"") && !starts_with_finite_number(value)
}

/// If a cost does, the fault is in what follows it.
fn starts_with_finite_number(text: &[u8]) -> bool {
    let word = text.trim_ascii_start().split(|byte| b" \t\r\"}".contains(byte)).next().unwrap_or_default();
    serde_json::from_slice::<f64>(word).is_ok()
}

impl<'a> Document<'a> {
    fn resolve(self) -> Result<Serialized<'a>, ReadError> {
        let (mut problem, mut classes) = (Problem::default(), Names::default());
        let class_of: Vec<u32> =
            self.nodes.iter().map(|node| classes.insert_full(node.eclass.0.clone()).0 as u32).collect();
        classes.iter().for_each(|_| _ = problem.add_class());
        let (mut nodes, mut ops, mut children) = (Vec::new(), Vec::new(), Vec::new());
        for ((node, name), &class) in self.nodes.into_iter().zip(&self.names).zip(&class_of) {
            children.clear();
            for Name(child) in &node.children {
                let dangling = || {
                    ReadError(format!(
                        "node {} has the child {}, which is no node",
                        quoted(name),
                        quoted(child)
                    ))
                };
                children.push(class_of[self.names.get_index_of(child).ok_or_else(dangling)?]);
            }
            if !node.subsumed {
                problem.add_node(class, node.cost, &children);
                nodes.push(name.clone());
                ops.push(node.op.map_or(Cow::Borrowed(""), |op| op.0));
            }
        }
        if self.roots.is_empty() {
            return Err(ReadError("the graph has no root: list some classes in `root_eclasses`".to_owned()));
        }
        for Name(root) in &self.roots {
            let unknown = || ReadError(format!("the root {} is the class of no node", quoted(root)));
            problem.add_root(classes.get_index_of(root).ok_or_else(unknown)? as u32);
        }
        Ok(Serialized { problem, classes: classes.into_iter().collect(), nodes, ops })
    }
}
