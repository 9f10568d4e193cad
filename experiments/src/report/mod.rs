//! Writes the report of an experiment: a page, and each figure and table as files of its own.

mod chart;
mod data;
mod drawing;
mod figures;
mod scale;
pub mod statistics;
pub mod table;
pub mod tables;

use std::collections::{BTreeSet, HashSet};
use std::path::PathBuf;

use data::Data;
pub use data::Group;
use table::{Table, xml};

use crate::record::Status;
use crate::spec::{DEFAULT_METRIC, Figure, Kind};
use crate::{Plan, Result, error, files};

/// Unless the file names its metrics, those of these that there are get a table.
const USUAL_METRICS: [&str; 7] =
    ["cost", "instructions", "dag", "proved", "refuted", DEFAULT_METRIC, "peak_mib"];

const MAX_STEM: usize = 80;

/// The names of the files of the last report, so that the next leaves no outdated figure beside its own.
const LISTING: &str = ".files";

/// The files of a report, and the parts of its page.
#[derive(Default)]
struct Report {
    files: Vec<(String, Vec<u8>)>,
    stems: HashSet<String>,
    warnings: Vec<String>,
}

/// Writes the report of the results that there are. Returns the path of its page.
pub fn report(plan: &Plan) -> Result<PathBuf> {
    let records = plan.records()?;
    if records.iter().all(Option::is_none) {
        let folder = plan.results.display();
        return Err(error(format!(
            "{folder} has no result of this experiment; `egret experiment run` makes them"
        )));
    }
    let baseline = plan.spec.baseline.as_ref().map_or(Ok(0), |name| plan.configuration(name))?;
    let (data, mut report) = (Data::new(plan, &records, baseline), Report::default());
    report.stems.extend(["inputs", "results", "outcomes", "provenance"].map(str::to_owned));
    let metrics = report.metrics(&data);
    let mut body = format!("<h2>Outcomes</h2>\n{}", report.table("outcomes", &tables::outcomes(&data)));
    body += &format!("<h2>Figures</h2>\n<div class=figures>\n{}</div>\n", report.figures(&data));
    for metric in &metrics {
        let table = tables::metric(&data, metric);
        let stem = report.stem(&table.name);
        body += &format!("<h2>{}</h2>\n{}", xml(metric), report.table(&stem, &table));
    }
    body.extend(tables::failures(&data).map(|table| format!("<h2>Failures</h2>\n{}", table.to_html())));
    body += &format!("<h2>Provenance</h2>\n{}", report.table("provenance", &tables::provenance(&data)));
    for table in [tables::inputs(&data, &metrics), tables::results(&data)] {
        report.files.push((format!("{}.csv", table.name), table.to_csv().into()));
    }
    report.check(&data);
    report.check_gaps(&data, &metrics);
    report.warnings.iter().for_each(|warning| egret_ir::tell_line!("warning: {warning}"));
    report.files.push(("index.html".to_owned(), report.page(&data, &body).into()));
    report.write(plan.results.join("report"))
}

impl Report {
    fn metrics<'a>(&mut self, data: &Data<'a>) -> Vec<&'a str> {
        let mut metrics: Vec<&str> = data.plan.spec.metrics.iter().map(String::as_str).collect();
        self.warnings.extend(
            metrics
                .iter()
                .filter_map(|it| data.check(it).err())
                .map(|it| format!("a table is left out: {it}")),
        );
        if metrics.is_empty() {
            // What an outside command prints, it prints to be shown.
            let records = data
                .records
                .iter()
                .flatten()
                .filter(|it| it.command.first().is_none_or(|it| it != "{egret}"));
            let printed: BTreeSet<&str> =
                records.flat_map(|it| it.metrics.keys()).map(String::as_str).collect();
            metrics.extend(
                printed.into_iter().filter(|it| !USUAL_METRICS.contains(it) && *it != "wall_seconds"),
            );
            metrics.extend(USUAL_METRICS);
        }
        metrics.retain(|metric| data.metrics.contains(metric));
        metrics
    }

    /// A name for files that no other has, and that no file system or `\input` minds.
    fn stem(&mut self, name: &str) -> String {
        let plain = |it: char| if it.is_ascii_alphanumeric() { it.to_ascii_lowercase() } else { '-' };
        let plain: String = name.chars().take(MAX_STEM).map(plain).collect();
        let plain = Some(plain.trim_matches('-')).filter(|it| !it.is_empty()).unwrap_or("figure");
        let mut candidates =
            std::iter::once(plain.to_owned()).chain((2..).map(|number| format!("{plain}-{number}")));
        candidates.find(|it| self.stems.insert(it.clone())).expect("there is no end of them")
    }

    /// Adds its files, and returns its part of the page.
    fn table(&mut self, stem: &str, table: &Table) -> String {
        let forms = [("tex", table.to_latex()), ("md", table.to_markdown()), ("csv", table.to_csv())];
        self.files.extend(forms.map(|(extension, text)| (format!("{stem}.{extension}"), text.into())));
        table.to_html()
    }

    fn figures(&mut self, data: &Data) -> String {
        let asked = &data.plan.spec.figures;
        let usual = [Kind::Cactus, Kind::Profile, Kind::Scatter, Kind::Growth]
            .map(|it| Figure::new(it, DEFAULT_METRIC));
        let mut page = String::new();
        for figure in if asked.is_empty() { &usual[..] } else { asked } {
            let stem = self.stem(&figure.name);
            match figures::draw(data, figure) {
                Ok((title, drawing)) => {
                    let svg = drawing.to_svg(&title);
                    page += &format!("<figure><figcaption>{}</figcaption>\n{svg}</figure>\n", xml(&title));
                    self.files.extend([
                        (format!("{stem}.svg"), svg.into()),
                        (format!("{stem}.pdf"), drawing.to_pdf().into()),
                    ]);
                }
                Err(_) if asked.is_empty() => {}
                Err(reason) => self.warnings.push(format!("the figure {stem} is left out: {reason}")),
            }
        }
        page
    }

    fn check(&mut self, data: &Data) {
        let records = data.records.iter().flatten();
        let (cells, missing) = (data.records.len(), data.records.len() - records.clone().count());
        let failed = records.clone().filter(|it| it.status != Status::Ok).count();
        let builds: HashSet<_> = records.clone().filter_map(|it| it.provenance.binary.as_ref()).collect();
        let processors: HashSet<_> = records.map(|it| &it.provenance.machine.cpu).collect();
        let warnings = [
            (failed > 0, format!("{failed} of {cells} cells did not end ok")),
            (missing > 0, format!("{missing} of {cells} cells have not run")),
            (builds.len() > 1, format!("the results are of {} builds of Egret", builds.len())),
            (processors.len() > 1, format!("the times are from {} kinds of processor", processors.len())),
        ];
        self.warnings.extend(warnings.into_iter().filter_map(|(holds, warning)| holds.then_some(warning)));
    }

    /// A total over fewer inputs than were solved would look better than it is.
    fn check_gaps(&mut self, data: &Data, metrics: &[&str]) {
        let mut shown: BTreeSet<&str> = metrics.iter().copied().collect();
        shown.extend(data.plan.spec.figures.iter().map(|figure| figure.metric.as_str()));
        for metric in shown {
            for (configuration, groups) in data.groups.iter().enumerate() {
                let solved = groups.iter().filter(|group| group.is_solved()).count();
                let valued = groups.iter().filter(|group| group.value(metric).is_some()).count();
                if (1..solved).contains(&valued) {
                    let name = data.name(configuration);
                    self.warnings.push(format!(
                        "{name} has `{metric}` for only {valued} of the {solved} inputs that it solved"
                    ));
                }
            }
        }
    }

    fn page(&self, data: &Data, body: &str) -> String {
        let (spec, style) = (&data.plan.spec, include_str!("page.css"));
        let (title, question) = (xml(&spec.title), xml(&spec.question));
        let warnings: String =
            self.warnings.iter().map(|it| format!("<p class=warning>{}</p>\n", xml(it))).collect();
        let limits = [
            (Some(spec.limits.seconds), "seconds"),
            (spec.limits.cpu_seconds, "CPU seconds"),
            (spec.limits.memory_mib, "MiB"),
        ];
        let limits: Vec<String> =
            limits.iter().filter_map(|&(limit, unit)| Some(format!("{} {unit}", limit?))).collect();
        format!(
            "<!DOCTYPE html>\n<html lang=en>\n<meta charset=utf-8>\n\
             <meta name=viewport content=\"width=device-width, initial-scale=1\">\n\
             <title>{title}</title>\n<style>\n{style}</style>\n<h1>{title}</h1>\n<p>{question}</p>\n\
             <p>{} input(s), {} configuration(s), {} repetition(s): {} cells, each limited to {}.</p>\n\
             {warnings}{body}</html>\n",
            spec.inputs.len(),
            data.groups.len(),
            spec.repetitions,
            data.records.len(),
            limits.join(" and ")
        )
    }

    fn write(self, folder: PathBuf) -> Result<PathBuf> {
        let earlier = std::fs::read_to_string(folder.join(LISTING)).unwrap_or_default();
        self.files.iter().try_for_each(|(name, bytes)| files::write(&folder.join(name), bytes))?;
        let names: Vec<&str> = self.files.iter().map(|(name, _)| &name[..]).collect();
        for name in earlier.lines().filter(|name| !names.contains(name) && !name.contains('/')) {
            std::fs::remove_file(folder.join(name)).ok();
        }
        files::write(&folder.join(LISTING), names.join("\n") + "\n")?;
        Ok(folder.join("index.html"))
    }
}
