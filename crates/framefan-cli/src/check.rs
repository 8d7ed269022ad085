use crate::args::{CheckArgs, WrongCall};
use anyhow::{Context, Result, ensure};
use framefan_show::{Options, Preflight, Review, WholeFile, is_show, review};
use std::{
    io::Write,
    path::Path,
    process::{Command, Stdio},
};

pub(crate) fn run(args: &CheckArgs) -> Result<()> {
    let preflight = Preflight::new().live(args.live).strict(args.strict);
    let report = match (&args.file, &args.graph) {
        (None, _) => Review::schema(),
        (Some(file), None) => preflight.check(file)?,
        (Some(file), Some(out)) => {
            ensure!(is_show(file), WrongCall("--graph draws a show file's links, and this is no .toml file".into()));
            Options::new().check_not_an_input(file, out)?;
            let report = preflight.check(file)?;
            WholeFile::create(out)?.write(drawn(review(file)?.dot, out)?)?;
            report
        }
    };
    crate::console::print(&report);
    Ok(())
}

fn drawn(dot: String, out: &Path) -> Result<Vec<u8>> {
    let format = out.extension().unwrap_or_default().to_string_lossy().to_lowercase();
    if ["dot", "gv"].contains(&format.as_str()) {
        return Ok(dot.into());
    }
    ensure!(
        ["svg", "png", "pdf"].contains(&format.as_str()),
        WrongCall("--graph writes .svg, .png, .pdf or .dot".into())
    );
    let graphviz = Command::new("dot").arg(format!("-T{format}")).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn();
    let mut graphviz = graphviz.context("cannot run Graphviz's `dot`; install graphviz, or write a .dot file")?;
    graphviz.stdin.take().map(|mut input| input.write_all(dot.as_bytes())).transpose()?;
    let output = graphviz.wait_with_output()?;
    ensure!(output.status.success(), "Graphviz could not draw the graph");
    Ok(output.stdout)
}
