use crate::{
    args::BenchArgs,
    console::{self, wrong_call},
    offscreen,
    plan::{Job, Plan},
    report::Folder,
    results::{Case, Results},
    trial,
};
use anyhow::{Result, ensure};
use std::time::{Duration, Instant};

/// Runs the cases, prints their figures and writes the reports.
pub fn run(args: &BenchArgs) -> Result<()> {
    if let Some(stored) = &args.redraw {
        return Folder::new(&args.out)?.finish(&Results::read(stored)?);
    }
    ensure!(
        !cfg!(debug_assertions) || args.allow_debug_build,
        wrong_call("this is a debug build, whose figures would mislead; build with `cargo build --release`".into())
    );
    let mut folder = Folder::new(&args.out)?;
    let plan = Plan::new(args)?;
    let mut results = Results::new(&plan)?;
    if args.offscreen {
        offscreen::run(&plan, |timing| {
            results.offscreen.push(timing);
            folder.keep(&results)
        })?;
    } else {
        run_cases(&plan, &mut results, &mut folder)?;
    }
    results.is_complete = !console::is_interrupted() && results.cases.iter().all(Case::is_finished);
    let has_figures = !results.offscreen.is_empty() || results.cases.iter().any(|case| !case.runs.is_empty());
    ensure!(has_figures || !console::is_interrupted(), "interrupted before the first case had finished");
    folder.finish(&results)?;
    ensure!(has_figures, "no case could run");
    Ok(())
}

/// Forward and then in reverse, so that a machine that warms up favours nobody.
fn run_cases(plan: &Plan, results: &mut Results, folder: &mut Folder) -> Result<()> {
    let jobs = plan.jobs();
    results.cases = jobs.iter().map(|job| Case::new(job, plan.obstacle(job))).collect();
    let forward = (0..jobs.len()).filter(|&index| results.cases[index].not_run.is_none());
    let order: Vec<_> = forward.clone().chain(forward.rev()).collect();
    let started = Instant::now();
    for (done, &index) in order.iter().enumerate() {
        let (job, case): (&Job, _) = (&jobs[index], &mut results.cases[index]);
        if case.not_run.is_some() {
            continue;
        }
        let outcome = trial::run(plan, job);
        if outcome.is_err() && plan.end.has_come() {
            break;
        }
        let figures = match &outcome {
            Ok(run) => format!("{:.1} fps, worst 10% {:.1}", run.fps_mean, run.fps_p10),
            Err(error) => format!("not run: {error:#}"),
        };
        let left = started.elapsed().mul_f64((order.len() - done - 1) as f64 / (done + 1) as f64);
        let left = indicatif::HumanDuration(left.max(Duration::from_secs(1)));
        console::print(&format!("[{}/{}, {left} left] {job}: {figures}", done + 1, order.len()));
        match outcome {
            Ok(run) => case.runs.push(run),
            Err(error) => case.not_run = Some(format!("{error:#}")),
        }
        folder.keep(results)?;
        if done + 1 < order.len() && plan.wait(plan.cooldown, || Ok(())).is_err() {
            break;
        }
    }
    Ok(())
}
