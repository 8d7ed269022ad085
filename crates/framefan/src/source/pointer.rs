/// The mouse over one of the outputs.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Pointer {
    /// From 0 at the picture's left edge to 1 at its right.
    pub x: f32,
    /// From 0 at the picture's top to 1 at its bottom.
    pub y: f32,
    /// Whether the main button is down.
    pub pressed: bool,
    /// Counts the times that it has gone down, so that a click between two steps is not missed.
    pub presses: u32,
}
