use super::Gpu;

/// A device, and the commands that are waiting to be submitted to it.
#[derive(Debug)]
pub(crate) struct CommandBatch {
    pub gpu: Gpu,
    encoder: Option<wgpu::CommandEncoder>,
    finished: Vec<wgpu::CommandBuffer>,
    latest: Option<wgpu::SubmissionIndex>,
    submissions: u64,
    /// While it gathers: what would have been submitted, and the sources that have been drawn in that.
    gathered: Option<(Vec<wgpu::CommandBuffer>, Vec<usize>)>,
}

impl CommandBatch {
    pub(crate) fn new(gpu: Gpu) -> Self {
        Self { gpu, encoder: None, finished: Vec::new(), latest: None, submissions: 0, gathered: None }
    }

    pub(crate) fn encoder(&mut self) -> &mut wgpu::CommandEncoder {
        self.encoder.get_or_insert_with(|| self.gpu.device().create_command_encoder(&Default::default()))
    }

    /// Puts `commands` after what has been recorded.
    pub(crate) fn append(&mut self, commands: wgpu::CommandBuffer) {
        self.finished.extend(self.encoder.take().map(wgpu::CommandEncoder::finish).into_iter().chain([commands]));
    }

    /// Submits what has been recorded, if there is anything. Gives the latest submission.
    pub(crate) fn submit(&mut self) -> Option<wgpu::SubmissionIndex> {
        self.finished.extend(self.encoder.take().map(wgpu::CommandEncoder::finish));
        if let Some((gathered, _)) = &mut self.gathered {
            gathered.append(&mut self.finished);
        } else if !self.finished.is_empty() {
            self.latest = self.gpu.queue().submit(self.finished.drain(..));
            self.submissions += 1;
        }
        self.latest.clone()
    }

    /// Makes all that `work` submits one submission, since lavapipe blocks in a second until the first is done.
    pub(crate) fn gather<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        self.gathered = Some(Default::default());
        let outcome = work(self);
        self.flush();
        outcome
    }

    /// As a part of [`gather`](Self::gather) that leaves nothing behind if it fails.
    pub(crate) fn attempt<T, E>(&mut self, work: impl FnOnce(&mut Self) -> Result<T, E>) -> Result<T, E> {
        let before = self.gathered.as_ref().map_or(0, |(gathered, _)| gathered.len());
        work(self).inspect_err(|_| self.gathered.iter_mut().for_each(|(gathered, _)| gathered.truncate(before)))
    }

    /// A source that is drawn twice in one submission would have the second time's uniforms in both.
    pub(crate) fn before_drawing(&mut self, source: usize) {
        match &mut self.gathered {
            Some((_, sources)) if sources.contains(&source) => {
                self.flush();
                self.gathered = Some((Vec::new(), vec![source]));
            }
            Some((_, sources)) => sources.push(source),
            None => {}
        }
    }

    fn flush(&mut self) {
        self.submit();
        self.finished = self.gathered.take().unwrap_or_default().0;
        self.submit();
    }

    /// How many times it has submitted.
    pub(crate) fn submissions(&self) -> u64 {
        self.submissions
    }

    /// Throws away what has been recorded.
    pub(crate) fn discard(&mut self) {
        self.encoder = None;
        self.finished = Vec::new();
    }
}
