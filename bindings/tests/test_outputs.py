"""Running a show with its own outputs, from Python."""

from pathlib import Path

import pytest
from PIL import Image

import framefan
from framefan import Engine, FramefanError, Status
from screen import Screen, has_colour
from support import eventually, run

RED, BLUE = (255, 0, 0), (0, 0, 255)


def write_show(outputs):
    for name, colour in [("red", RED), ("blue", BLUE)]:
        Image.new("RGB", (16, 9), colour).save(f"{name}.png")
    clips = "clips = { red.source = 'red.png', blue.source = 'blue.png' }"
    links = "links = [{ from = 'red', to = 'blue', cue = 'go' }]"
    Path("show.toml").write_text(f"version = 1\ncanvas = '160x90'\n{clips}\n{links}\noutputs = [{outputs}]")


def shows(screen: Screen, red, blue):
    eventually(lambda: [has_colour(screen.look(), colour).sum() for colour in (RED, BLUE)] == [red, blue])


def test_a_show_opens_its_outputs_follows_an_edit_and_closes_them(screen: Screen):
    write_show("{ share = 'feed' }")
    with Engine("show.toml") as engine:
        with engine.open_outputs() as outputs:
            assert [sender["name"] for sender in framefan.senders()] == ["feed"]
            write_show("{ position = [0, 0] }, { source = 'blue', size = '32x18', position = [400, 0] }")
            shows(screen, 160 * 90, 32 * 18)
            assert framefan.senders() == []
            assert engine.outcome(engine.command("cue", "go"))["state"] == "applied"
            shows(screen, 0, 160 * 90 + 32 * 18)
            assert engine.outcome(engine.command("cue", "go"))["reason"] == "no link with it leaves clip 'blue'"
            engine.command("blackout", "output 1", True)
            shows(screen, 0, 32 * 18)
            assert {entry["state"] for entry in engine.health()} == {"ok"}
            assert not outputs.wait(0.01)
        shows(screen, 0, 0)
        assert engine.stats()["outputs"] == []


def test_two_shows_run_at_once_and_a_key_ends_only_one(screen: Screen):
    write_show("{ name = 'own', position = [400, 300] }")
    with Engine("show.toml") as first, Engine("blue.png") as second:
        own, plain = first.open_outputs(), second.open_outputs(windows=2, size=(32, 18))
        shows(screen, 160 * 90, 2 * 32 * 18)
        run("xdotool", "search", "--name", "Framefan: own", "windowfocus", "--sync", "key", "--window", "0", "q")
        assert own.wait(60)
        shows(screen, 0, 2 * 32 * 18)
        assert not plain.wait(0)
    shows(screen, 0, 0)


@pytest.mark.parametrize(
    ("call", "status", "text"),
    [
        (lambda engine: engine.open_outputs(fullscreen="Nowhere"), Status.DISPLAY, "no monitor is called 'Nowhere'"),
        (lambda engine: engine.open_outputs(windows=257), Status.INVALID_ARGUMENT, "limit of 256"),
        (lambda engine: engine.open_outputs(size=(0, 5)), Status.INVALID_ARGUMENT, "0x5"),
        (lambda engine: engine.command("quit"), Status.INVALID_ARGUMENT, "the commands are set, cue"),
        (lambda engine: engine.command("pause", "now"), Status.INVALID_ARGUMENT, "true or false"),
    ],
)
def test_mistakes_are_errors(call, status, text):
    with Engine() as engine, pytest.raises(FramefanError, match=text) as failure:
        call(engine)
    assert failure.value.status == status


def test_layers_glide_and_take_text_and_focus(screen: Screen):
    layers = "[{ name = 'gate', source = 'color:#ff0000' }, { name = 'yard', source = 'color:#0000ff' }]"
    clip = f"clips.a = {{ grid = '2x1', layers = {layers} }}"
    Path("show.toml").write_text(f"version = 2\ncanvas = '160x90'\nstate.notice = ''\n{clip}")
    with Engine("show.toml") as engine, engine.open_outputs():
        shows(screen, 80 * 90, 80 * 90)
        engine.set("gate.rect", (0, 0, 40, 90), over=0.2, ease="linear")
        shows(screen, 40 * 90, 80 * 90)
        engine.set("notice", "幕 {clock}")
        engine.command("focus", "yard")
        shows(screen, 0, 160 * 90)
        assert engine.state()["parameters"][0]["text"] == "幕 {clock}"
        with pytest.raises(FramefanError, match="no easing"):
            engine.set("gate.opacity", 0, over=1, ease="bounce")


def test_transport_and_the_cue_list(screen: Screen):
    clips = "clips = { a.source = 'color:#ff0000', b.source = 'color:#0000ff' }"
    Path("show.toml").write_text(f"version = 2\ncanvas = '160x90'\n{clips}\ncues = [{{ clip = 'b' }}]")
    with Engine("show.toml") as engine, engine.open_outputs():
        engine.command("next")
        shows(screen, 0, 160 * 90)
        engine.command("go", "a", 0.1)
        shows(screen, 160 * 90, 0)
        assert engine.state()["volume"] == 0
        for command, value in [("rate", 0.5), ("volume", 0.25), ("seek", 100), ("step", 1)]:
            assert engine.outcome(engine.command(command, value=value))["state"] == "applied"
        eventually(lambda: engine.state()["timeline"]["clip_time"] >= 100)
        assert [engine.state()[key] for key in ("rate", "volume", "paused")] == [0.5, 0.25, True]
