//! Prints a graph so that reading it gives the same problem.

use rustc_hash::FxHashSet;
use serde_json::{Value, json};

use super::Serialized;

pub(super) fn write(graph: &Serialized) -> String {
    let (problem, members) = (&graph.problem, graph.problem.members());
    let taken: FxHashSet<&str> = graph.nodes.iter().map(|id| &**id).collect();
    let (mut lines, mut spare_ids) = (Vec::new(), (0u64..).map(|number| format!("empty.{number}")));
    // A child is named by a node of its class, so an empty class needs one that cannot be chosen.
    let mut name = |class: u32| match members[class].first() {
        Some(&node) => graph.node_id(node).to_owned(),
        None => {
            let id = spare_ids.find(|id| !taken.contains(id.as_str())).unwrap_or_default();
            lines.push(line(&id, json!({"op": "", "eclass": graph.class_id(class), "subsumed": true})));
            id
        }
    };
    let names: Vec<String> = (0..problem.class_count() as u32).map(&mut name).collect();
    for node in problem.nodes() {
        let children: Vec<&str> = problem.children(node).iter().map(|&it| &*names[it as usize]).collect();
        let (op, class) = (&graph.ops[node as usize], graph.class_id(problem.class_of(node)));
        let fields = json!({"op": op, "children": children, "eclass": class, "cost": problem.cost(node)});
        lines.push(line(graph.node_id(node), fields));
    }
    let roots: Value = problem.roots().iter().map(|&root| graph.class_id(root)).collect();
    format!("{{\"nodes\": {{\n{}\n}}, \"root_eclasses\": {roots}}}\n", lines.join(",\n"))
}

fn line(id: &str, fields: Value) -> String {
    format!("  {}: {fields}", Value::from(id))
}
