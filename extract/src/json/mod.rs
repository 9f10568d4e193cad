//! The JSON format of the crate `egraph-serialize`, which egg, egglog and extraction-gym exchange.

mod read;
mod write;

use std::borrow::Cow;
use std::fmt;

use crate::{Error, Problem};

/// A problem with the names that the `egraph-serialize` format gives its nodes and classes.
#[derive(Clone, Debug)]
pub struct Serialized<'a> {
    problem: Problem,
    classes: Vec<Cow<'a, str>>,
    nodes: Vec<Cow<'a, str>>,
    ops: Vec<Cow<'a, str>>,
}

/// Why a text is no e-graph. It names the node or class at fault, or the line and column.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ReadError(String);

impl<'a> Serialized<'a> {
    /// Reads a graph. Subsumed nodes are left out of the problem, so that no strategy picks one.
    pub fn from_json(json: &'a [u8]) -> Result<Self, ReadError> {
        read::read(json)
    }

    /// Names the classes and nodes of `problem` by their numbers. `op` labels each node.
    pub fn new(problem: Problem, op: impl FnMut(u32) -> String) -> Self {
        let classes = (0..problem.class_count()).map(|class| class.to_string().into()).collect();
        let nodes = problem.nodes().map(|node| format!("{}.{node}", problem.class_of(node)).into()).collect();
        Self { classes, nodes, ops: problem.nodes().map(op).map(Cow::Owned).collect(), problem }
    }

    /// Writes the graph, one node on each line.
    pub fn to_json(&self) -> String {
        write::write(self)
    }

    /// The graph itself.
    pub fn problem(&self) -> &Problem {
        &self.problem
    }

    /// The id of a class of the problem.
    pub fn class_id(&self, class: u32) -> &str {
        &self.classes[class as usize]
    }

    /// The id of a node of the problem.
    pub fn node_id(&self, node: u32) -> &str {
        &self.nodes[node as usize]
    }

    /// The message of an error about this problem, with ids in place of numbers.
    pub fn describe(&self, error: Error) -> String {
        error.describe(|node| quoted(self.node_id(node)), |class| quoted(self.class_id(class)))
    }
}

fn quoted(id: &str) -> String {
    format!("`{}`", id.escape_debug())
}

impl fmt::Display for ReadError {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(&self.0)
    }
}

impl std::error::Error for ReadError {}
