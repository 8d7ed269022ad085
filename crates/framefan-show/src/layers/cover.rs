//! What is left of the canvas below the opaque layers.

/// Past this, further layers are not taken to cover anything.
const MOST_PIECES: usize = 256;
/// What is thinner than this is not seen.
const SLIVER: f64 = 0.01;

/// Rectangles by their left, top, right and bottom edges.
pub(super) struct Uncovered(Vec<[f64; 4]>);

fn edges([x, y, width, height]: [f64; 4]) -> [f64; 4] {
    [x, y, x + width, y + height]
}

fn is_seen([left, top, right, bottom]: &[f64; 4]) -> bool {
    right - left > SLIVER && bottom - top > SLIVER
}

fn common(a: [f64; 4], b: [f64; 4]) -> [f64; 4] {
    [a[0].max(b[0]), a[1].max(b[1]), a[2].min(b[2]), a[3].min(b[3])]
}

impl Uncovered {
    pub(super) fn new(rect: [f64; 4]) -> Self {
        Self(vec![edges(rect)])
    }

    /// Whether any of a rectangle is seen, when it is turned by `degrees`.
    pub(super) fn shows(&self, [x, y, width, height]: [f64; 4], degrees: f64) -> bool {
        let reach =
            if degrees == 0.0 { [0.0; 2] } else { [width, height].map(|side| (width.hypot(height) - side) / 2.0) };
        let around = [x - reach[0], y - reach[1], x + width + reach[0], y + height + reach[1]];
        self.0.iter().any(|&piece| is_seen(&common(piece, around)))
    }

    pub(super) fn cover(&mut self, rect: [f64; 4]) {
        let around = |piece @ [left, top, right, bottom]: [f64; 4]| match common(piece, edges(rect)) {
            hole if is_seen(&hole) => [
                [left, top, right, hole[1]],
                [left, hole[3], right, bottom],
                [left, hole[1], hole[0], hole[3]],
                [hole[2], hole[1], right, hole[3]],
            ],
            _ => [piece, [0.0; 4], [0.0; 4], [0.0; 4]],
        };
        if self.0.len() <= MOST_PIECES {
            self.0 = self.0.iter().copied().flat_map(around).filter(is_seen).collect();
        }
    }
}
