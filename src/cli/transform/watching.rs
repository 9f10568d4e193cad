//! Dumps of the IR between passes, and their times.

use std::sync::Mutex;
use std::time::Duration;

use clap::{ArgAction, Args};
use egret_ir::{Module, PrintOptions};
use egret_passes::{Moment, Pipeline, Report, Watcher};

use crate::cli::failure::{Failure, Outcome};

#[derive(Args)]
#[command(next_help_heading = "As in mlir-opt")]
pub struct WatchingArgs {
    /// Print the module before these passes
    #[arg(long, value_name = "PASSES", value_delimiter = ',')]
    mlir_print_ir_before: Vec<String>,
    /// Print the module after these passes
    #[arg(long, value_name = "PASSES", value_delimiter = ',')]
    mlir_print_ir_after: Vec<String>,
    /// Print the module before each pass
    #[arg(long)]
    mlir_print_ir_before_all: bool,
    /// Print the module after each pass
    #[arg(long)]
    mlir_print_ir_after_all: bool,
    /// Print the module only after a pass that changed it
    #[arg(long)]
    mlir_print_ir_after_change: bool,
    /// Print the module only after a pass that failed
    #[arg(long, conflicts_with = "mlir_print_ir_after_change")]
    mlir_print_ir_after_failure: bool,
    /// Print the time of each pass
    #[arg(long)]
    mlir_timing: bool,
    /// Verify the module after each pass, and not only in the end
    #[arg(long, value_name = "BOOL", action = ArgAction::Set, num_args = 0..=1, require_equals = true)]
    #[arg(default_value = "true", default_missing_value = "true", value_parser = clap::builder::BoolishValueParser::new())]
    pub verify_each: bool,
}

impl WatchingArgs {
    /// A dump that can never be printed is a slip.
    pub fn check(&self, pipeline: &Pipeline) -> Outcome<()> {
        let names = pipeline.names();
        match self
            .mlir_print_ir_before
            .iter()
            .chain(&self.mlir_print_ir_after)
            .find(|it| !names.contains(&it.as_str()))
        {
            Some(name) => Err(Failure::bad_input(format!(
                "no pass of the pipeline is called `{name}`; they are {}",
                names.join(", ")
            ))),
            None => Ok(()),
        }
    }

    fn wants(&self, moment: Moment, pass: &str) -> bool {
        let lists = |names: &[String]| names.iter().any(|name| name == pass);
        let is_filtered = self.mlir_print_ir_after_change || self.mlir_print_ir_after_failure;
        match moment {
            Moment::Before => self.mlir_print_ir_before_all || lists(&self.mlir_print_ir_before),
            Moment::After if self.mlir_print_ir_after_failure => false,
            _ => {
                self.mlir_print_ir_after_all
                    || lists(&self.mlir_print_ir_after)
                    || is_filtered && self.mlir_print_ir_after.is_empty()
            }
        }
    }

    pub fn watcher(&self, options: PrintOptions) -> Option<Box<Watcher<'_>>> {
        let before = Mutex::new(String::new());
        let watch = move |moment, pass: &str, module: &Module| {
            let mut before = before.lock().expect("printing does not panic");
            if moment == Moment::Before && self.mlir_print_ir_after_change {
                *before = module.print(options);
            }
            if !self.wants(moment, pass) {
                return;
            }
            // The custom forms assume that the module is valid.
            let text = module.print(options.with_generic(options.generic || moment == Moment::Failed));
            let (when, outcome) = match moment {
                Moment::Before => ("Before", ""),
                Moment::After if self.mlir_print_ir_after_change && text == *before => return,
                Moment::After => ("After", ""),
                _ => ("After", " Failed"),
            };
            egret_ir::tell_line!("// -----// IR Dump {when} {pass}{outcome} //----- //\n{text}");
        };
        let is_needed = !self.mlir_print_ir_before.is_empty()
            || !self.mlir_print_ir_after.is_empty()
            || self.wants(Moment::Before, "")
            || self.wants(Moment::Failed, "");
        is_needed.then(|| Box::new(watch) as _)
    }

    pub fn report(&self, report: &Report) {
        if !self.mlir_timing {
            return;
        }
        let passes = report.times.iter().map(|(name, time)| (name.as_str(), *time));
        let rows: Vec<(&str, Duration)> = passes.chain([("verification", report.verification)]).collect();
        let total: Duration = rows.iter().map(|row| row.1).sum();
        egret_ir::tell_line!("   seconds   share  pass (times are summed over threads)");
        for (name, time) in rows.into_iter().chain([("total", total)]) {
            let share = 100.0 * time.div_duration_f64(total.max(Duration::from_nanos(1)));
            egret_ir::tell_line!("{:10.4} {share:6.1}%  {name}", time.as_secs_f64());
        }
    }
}
