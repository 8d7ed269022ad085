use crate::base::text::{Typesetter, columns};
use framefan::{Figures, Pixels, Result, Size, SmoothingStats, Stats};
use std::fmt::Write;

const SLOWEST_SHOWN: usize = 4;
const NOTICE_COLUMNS: usize = 160;
const NAME_COLUMNS: usize = 12;

/// Sets statistics as a panel for [`framefan::Engine::set_overlay`].
pub struct Hud {
    typesetter: Typesetter,
    cell_width: u32,
}

impl Hud {
    /// Text for a monitor with this scale factor, such as 1.5 for 150%.
    pub fn new(scale_factor: f64) -> Self {
        Self { typesetter: Typesetter::new(), cell_width: ((8.0 * scale_factor).round() as u32).clamp(6, 32) }
    }

    /// A warning of one line.
    pub(crate) fn notice(&mut self, text: &str) -> Result<Pixels> {
        let line: String = text.replace(char::is_control, " ").chars().take(NOTICE_COLUMNS).collect();
        self.typesetter.set(&line, self.cell_width).panel([255; 3], [170, 20, 30], self.cell_width)
    }

    /// An output's name, as large as fits into one of `size`.
    pub(crate) fn label(&mut self, name: &str, size: Size) -> Result<Pixels> {
        let line: String = name.replace(char::is_control, " ").chars().take(NOTICE_COLUMNS).collect();
        let width = (size.width / (columns(&line) as u32 + 2)).min(size.height / 8).clamp(6, 96);
        self.typesetter.set(&line, width).panel([12, 14, 22], [255, 214, 10], width / 2)
    }

    /// The overall figures, and those of the slowest outputs.
    pub fn panel(&mut self, stats: &Stats) -> Result<Pixels> {
        let mut text = format!("{:NAME_COLUMNS$}   fps  mean   p10  p99 ms  skip\n", "");
        let mut row = |name: &str, figures: &Figures| {
            let Figures { fps_now, fps_mean, fps_p10, interval_ms, skips, .. } = figures;
            let name = name.replace(char::is_control, " ");
            let p99 = interval_ms.p99;
            writeln!(
                text,
                "{name:NAME_COLUMNS$.NAME_COLUMNS$}{fps_now:6.0}{fps_mean:6.1}{fps_p10:6.0}{p99:8.1}{skips:6}"
            )
            .ok();
        };
        row(&format!("all {}", stats.outputs.len()), &stats.overall);
        let mut outputs: Vec<_> = stats.outputs.iter().collect();
        outputs.sort_by(|a, b| a.figures.fps_mean.total_cmp(&b.figures.fps_mean));
        outputs.iter().take(SLOWEST_SHOWN).for_each(|output| row(&output.name, &output.figures));
        let stalled = stats.overall.stall_share * 100.0;
        write!(text, "{}  render {:.1} ms  stalls {stalled:.0}%", stats.canvas, stats.render_ms.p50).ok();
        if let Some(SmoothingStats { main, generated, repeated, step, reserve, .. }) = &stats.smoothing {
            write!(text, "\n{step}\nmain {main}  made {generated}  held {repeated}  reserve {reserve}").ok();
        }
        self.typesetter.set(&text, self.cell_width).panel([225, 235, 245], [12, 14, 22], self.cell_width)
    }
}
