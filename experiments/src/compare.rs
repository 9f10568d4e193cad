//! Compares two runs. Results go together if they have the same tool, point of the grid, and input.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use crate::journal::{self, RESULTS};
use crate::record::{Record, is_noisy};
use crate::report::table::{Entry, Table};
use crate::report::{Group, statistics, tables};
use crate::{Result, error, files};

/// So many differences are listed. All are counted.
const MAX_LISTED: usize = 50;

/// By configuration and input.
type Pairs<'a> = BTreeMap<String, BTreeMap<&'a str, [Group<'a>; 2]>>;

/// Each path is a folder of results or a file of them. Returns Markdown.
pub fn compare(paths: [&Path; 2]) -> Result<String> {
    let runs = [read(paths[0])?, read(paths[1])?];
    let mut pairs = Pairs::new();
    for (side, records) in runs.iter().enumerate() {
        for record in records {
            let point = record.grid.iter().map(|(axis, label)| format!(", {axis}={label}"));
            let inputs = pairs.entry(record.tool.clone() + &point.collect::<String>()).or_default();
            inputs.entry(&record.input).or_default()[side].records.push(record);
        }
    }
    let alone = [1, 0].map(|other| {
        pairs.values().flat_map(BTreeMap::values).filter(|it| it[other].records.is_empty()).count()
    });
    pairs
        .values_mut()
        .for_each(|inputs| inputs.retain(|_, pair| pair.iter().all(|it| !it.records.is_empty())));
    let shared: usize = pairs.values().map(BTreeMap::len).sum();
    if shared == 0 {
        return Err(error("the two runs have no configuration and input in common"));
    }
    let (differing, differences) = differences(&pairs);
    let mut text = format!(
        "{} of {shared} pairs of a configuration and an input agree, times and memory aside. \
         {} are only in the first run, and {} only in the second.\n",
        shared - differing,
        alone[0],
        alone[1]
    );
    for table in [origins(&runs), ratios(&pairs), differences].iter().filter(|it| !it.rows.is_empty()) {
        text += &format!("\n{}", table.to_markdown());
    }
    Ok(text)
}

fn read(path: &Path) -> Result<Vec<Record>> {
    let path = if path.is_dir() { path.join(RESULTS) } else { path.to_owned() };
    let mut bytes = files::read(&path)?;
    // A file from another program may lack its last line break.
    if bytes.last().is_some_and(|&byte| byte != b'\n') {
        bytes.push(b'\n');
    }
    let journal::Contents { records, damaged } = journal::parse(&bytes, &path)?;
    if damaged > 0 {
        egret_ir::tell_line!("warning: passed over {damaged} damaged line(s) of {}", path.display());
    }
    if records.is_empty() { Err(error(format!("{} has no results", path.display()))) } else { Ok(records) }
}

fn origins(runs: &[Vec<Record>; 2]) -> Table {
    let mut found: BTreeMap<String, [BTreeSet<String>; 2]> = BTreeMap::new();
    for (side, records) in runs.iter().enumerate() {
        for (name, values) in tables::facts(records.iter()) {
            found.entry(name).or_default()[side].extend(values.into_keys());
        }
        for Record { provenance, input, .. } in records {
            for (file, hash) in provenance.files.iter().chain([(input, &provenance.input_hash)]) {
                found.entry(format!("hash of {file}")).or_default()[side].insert(hash.clone());
            }
        }
    }
    let mut table = Table::new("", "Where their origins differ.".to_owned(), &["what", "first", "second"]);
    for (name, sides) in found.into_iter().filter(|(_, [a, b])| a != b && !a.is_empty() && !b.is_empty()) {
        let [first, second] = sides.map(|values| Vec::from_iter(values).join("; "));
        table.rows.push([name, first, second].map(Entry::Text).to_vec());
    }
    table
}

fn metrics<'a>(groups: impl IntoIterator<Item = &'a Group<'a>>) -> BTreeSet<&'a str> {
    groups
        .into_iter()
        .flat_map(|it| &it.records)
        .flat_map(|it| it.metrics.keys())
        .map(String::as_str)
        .collect()
}

fn ratios(pairs: &Pairs) -> Table {
    let caption = "The second run over the first, as a geometric mean over the inputs that both solved, with its \
                   95% confidence interval. Metrics that agree throughout are left out.";
    let header = ["configuration", "metric", "inputs", "first total", "second total", "ratio", "low", "high"];
    let mut table = Table::new("", caption.to_owned(), &header);
    for (configuration, inputs) in pairs {
        for metric in metrics(inputs.values().flatten()) {
            let both = |[first, second]: &[Group; 2]| second.value(metric).zip(first.value(metric));
            let values: Vec<(f64, f64)> = inputs.values().filter_map(both).collect();
            if values.iter().any(|(new, old)| new != old) {
                let shift = statistics::shift(values.iter().flat_map(|&(new, old)| [new, old]));
                let mut row =
                    vec![Entry::text(configuration), Entry::text(metric), Entry::count(values.len())];
                row.extend(
                    [values.iter().map(|it| it.1).sum(), values.iter().map(|it| it.0).sum()]
                        .map(Entry::Number),
                );
                row.extend(Entry::estimate(statistics::ratio(&values, shift)));
                table.rows.push(row);
            }
        }
    }
    table
}

/// Also returns how many pairs differ.
fn differences(pairs: &Pairs) -> (usize, Table) {
    let (mut table, mut differing) =
        (Table::new("", String::new(), &["configuration", "input", "what", "first", "second"]), 0);
    for (configuration, inputs) in pairs {
        for (&input, pair) in inputs {
            let statuses = pair.each_ref().map(|group| {
                Vec::from_iter(BTreeSet::from_iter(group.records.iter().map(|it| it.status.name())))
                    .join(", ")
            });
            let mut found = Vec::new();
            if statuses[0] != statuses[1] {
                found.push(("status", statuses));
            }
            for metric in
                metrics(pair).into_iter().filter(|it| !is_noisy(it) && pair.iter().all(Group::is_solved))
            {
                // The order of a sum is that in which the results came.
                let values = pair.each_ref().map(|it| it.value(metric).map(|it| format!("{it:.11e}")));
                let values = values.map(|it| {
                    it.and_then(|it| it.parse::<f64>().ok()).map_or(String::new(), |it| it.to_string())
                });
                found.extend((values[0] != values[1]).then_some((metric, values)));
            }
            differing += usize::from(!found.is_empty());
            let row = |(what, [first, second]): (&str, [String; 2])| {
                [configuration, input, what, &first, &second].map(Entry::text).to_vec()
            };
            table.rows.extend(found.into_iter().map(row));
        }
    }
    table.caption = match table.rows.len() {
        ..=MAX_LISTED => "Where they disagree.".to_owned(),
        count => format!("The first {MAX_LISTED} of {count} disagreements."),
    };
    table.rows.truncate(MAX_LISTED);
    (differing, table)
}
