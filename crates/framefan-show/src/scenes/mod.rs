//! The built-in scenes. They use vertex and fragment stages only, as WebGL 2 has no others.

pub(crate) mod clock;
mod dial;
mod digits;
mod mountains;
pub(crate) mod nebula;
pub(crate) mod plan;
mod player;
mod testcard;

use framefan::{Frame, Gpu, Result, Size, Source, SourceInfo};
use plan::{Plan, Program, Setting};
use player::Player;

pub(crate) struct Scene {
    pub size: Size,
    pub programs: &'static [Program],
    pub plan: fn(Setting) -> Plan,
}

macro_rules! source {
    ($name:ident, $scene:path) => {
        pub(crate) struct $name;

        impl Source for $name {
            type Resources = Player;

            fn info(&self) -> SourceInfo {
                SourceInfo::new($scene.size)
            }

            fn prepare(&self, gpu: &Gpu) -> Result<Player> {
                Ok(Player::new(gpu, &$scene))
            }

            fn draw(&self, player: &mut Player, frame: &mut Frame<'_>) -> Result<()> {
                player.draw(frame);
                Ok(())
            }
        }
    };
}

source!(Clock, clock::SCENE);
source!(Nebula, nebula::SCENE);
source!(Testcard, testcard::SCENE);
