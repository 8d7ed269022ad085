use framefan::{Calibration, CanvasId, Engine, Fit, Mapping, Output, OutputId, Result};

/// How a canvas is laid into an output.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Look {
    pub fit: Fit,
    pub mapping: Mapping,
    pub calibration: Calibration,
}

impl Look {
    pub(crate) fn onto(&self, output: Output, canvas: CanvasId) -> Output {
        output.canvas(canvas).fit(self.fit).mapping(self.mapping).calibration(self.calibration.clone())
    }

    /// Gives it to an open output, in place of the one that it has had.
    pub(crate) fn replace(&self, old: &Self, engine: &Engine, output: OutputId) -> Result<()> {
        if (self.fit, self.mapping) != (old.fit, old.mapping) {
            engine.set_mapping(output, self.fit, self.mapping)?;
        }
        if self.calibration != old.calibration {
            engine.set_calibration(output, self.calibration.clone())?;
        }
        Ok(())
    }
}
