//! The log in words.

use std::collections::BTreeMap;

use egret_hunt::Tally;

use crate::campaign::Batch;

pub fn line(batch: &Batch) -> String {
    let Batch { family, seeds, options, tally, .. } = batch;
    format!("{family:8} {:14} {} find(s)  {}", format!("{seeds:?}"), tally.finds.len(), options.join(" "))
}

/// The counts for functions and for programs, in a column for each family.
pub fn summary(batches: &[Batch]) -> String {
    let mut text = String::new();
    for (is_of_programs, unit) in [(false, "functions"), (true, "programs")] {
        let (mut all, mut families, mut builds) = (Tally::default(), BTreeMap::new(), BTreeMap::new());
        for batch in batches.iter().filter(|it| it.is_of_programs == is_of_programs) {
            all.add(batch.tally.clone());
            families.entry(&batch.family[..]).or_insert_with(Tally::default).add(batch.tally.clone());
            *builds.entry(&batch.build).or_insert(0) += batch.tally.count(unit);
        }
        if families.is_empty() {
            continue;
        }
        let parts = families.iter().map(|(name, tally)| (*name, tally)).filter(|_| families.len() > 1);
        let columns: Vec<(&str, &Tally)> = [("all", &all)].into_iter().chain(parts).collect();
        let mut row = |what: &str, cell: &dyn Fn(&(&str, &Tally)) -> String| {
            text += &format!(
                "{what:40}{}\n",
                columns.iter().map(|it| format!("{:>10}", cell(it))).collect::<String>()
            );
        };
        row(&unit.to_uppercase(), &|(name, _)| name.to_string());
        all.counts.keys().for_each(|what| row(what, &|(_, tally)| tally.count(what).to_string()));
        row("distinct rules that fired", &|(_, tally)| tally.rules.len().to_string());
        row("distinct other changes", &|(_, tally)| tally.changes.len().to_string());
        row("finds", &|(_, tally)| tally.finds.len().to_string());
        text.extend(builds.iter().map(|(build, count)| format!("{count} {unit} on the build {build}\n")));
        text.extend(all.finds.iter().map(|find| format!("{}: finds/{}\n", find.fault, find.name)));
        text += "\n";
    }
    text
}
