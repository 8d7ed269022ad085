use super::Gpu;

/// A device, and the commands that are waiting to be submitted to it.
#[derive(Debug)]
pub(crate) struct CommandBatch {
    pub gpu: Gpu,
    encoder: Option<wgpu::CommandEncoder>,
    finished: Vec<wgpu::CommandBuffer>,
    latest: Option<wgpu::SubmissionIndex>,
    submissions: u64,
}

impl CommandBatch {
    pub(crate) fn new(gpu: Gpu) -> Self {
        Self { gpu, encoder: None, finished: Vec::new(), latest: None, submissions: 0 }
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
        if !self.finished.is_empty() {
            self.latest = self.gpu.queue().submit(self.finished.drain(..));
            self.submissions += 1;
        }
        self.latest.clone()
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
