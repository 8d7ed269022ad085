//! The CPU time and memory of a run's processes, and of those that they have started.

use anyhow::{Result, ensure};
use std::{collections::HashMap, time::Instant};
use sysinfo::{Pid, Process, ProcessRefreshKind, ProcessesToUpdate, System};

pub(super) struct Usage {
    system: System,
    began: Instant,
    cpu_ms_before: HashMap<Pid, u64>,
}

impl Usage {
    pub(super) fn new() -> Result<Self> {
        Ok(Self { system: System::new()?, began: Instant::now(), cpu_ms_before: HashMap::new() })
    }

    /// A case that would make the machine swap, or kill something, is given up.
    pub(super) fn check_memory(&mut self) -> Result<()> {
        self.system.refresh_memory();
        ensure!(self.system.available_memory() > self.system.total_memory() / 25, "it needs more memory than is free");
        Ok(())
    }

    pub(super) fn begin(&mut self, roots: &[u32]) {
        self.cpu_ms_before =
            self.family(roots).map(|process| (process.pid(), process.accumulated_cpu_time())).collect();
        self.began = Instant::now();
    }

    /// The CPU used since the beginning, in percent of one core, and the memory now, in MB.
    pub(super) fn end(&mut self, roots: &[u32]) -> (f64, f64) {
        let elapsed = self.began.elapsed();
        let before = std::mem::take(&mut self.cpu_ms_before);
        let mut cpu_ms = 0;
        let mut bytes = 0;
        for process in self.family(roots) {
            cpu_ms += process.accumulated_cpu_time().saturating_sub(before.get(&process.pid()).copied().unwrap_or(0));
            bytes += proportional_memory(process.pid()).unwrap_or(process.memory());
        }
        ((cpu_ms as f64 / elapsed.as_secs_f64() / 10.0).round(), (bytes as f64 / 1e6).round())
    }

    fn family(&mut self, roots: &[u32]) -> impl Iterator<Item = &Process> {
        let wanted = ProcessRefreshKind::nothing().with_cpu().with_memory().without_tasks();
        self.system.refresh_processes_specifics(ProcessesToUpdate::All, true, wanted);
        let all = self.system.processes();
        // Where ids are used again, parents can form a ring.
        let line =
            |process| std::iter::successors(Some(process), |child: &&Process| all.get(&child.parent()?)).take(32);
        all.values().filter(move |&process| line(process).any(|elder| roots.contains(&elder.pid().as_u32())))
    }
}

/// Linux divides shared pages among their users, so that 100 viewers count the driver once.
fn proportional_memory(process: Pid) -> Option<u64> {
    let summary = std::fs::read_to_string(format!("/proc/{process}/smaps_rollup")).ok()?;
    summary.split_once("\nPss:")?.1.split_whitespace().next()?.parse().ok().map(|kibibytes: u64| kibibytes * 1024)
}
