"""Games outside the checkout, in a real window."""

import contextlib
import os
import re
import subprocess
import tempfile
import time
from pathlib import Path

REPOSITORY = Path(__file__).resolve().parents[2]
CACHE = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache"), "bevy_backstage")
PATIENCE_SECONDS = 600

MAGENTA_GAME = """
    app.insert_resource(ClearColor(Color::srgb(1.0, 0.0, 1.0)))
        .add_systems(Startup, |mut commands: Commands| _ = commands.spawn(Camera3d::default()))
        .add_systems(Update, |mut frames: Local<u64>| {
            *frames += 1;
            println!("frame {}", *frames);
        });
    app.run();"""


def run(*command, **options):
    return subprocess.run(command, check=True, text=True, **options)


def output(*command):
    return run(*command, stdout=subprocess.PIPE).stdout


def wait_for(what, is_there):
    print(f"Waiting for {what}", flush=True)
    deadline = time.monotonic() + PATIENCE_SECONDS
    while time.monotonic() < deadline:
        # The game does not answer while it starts.
        with contextlib.suppress(subprocess.CalledProcessError):
            if is_there():
                return
        time.sleep(1)
    raise TimeoutError(what)


@contextlib.contextmanager
def process(*command, **options):
    child = subprocess.Popen(command, text=True, **options)
    try:
        yield child
    finally:
        child.kill()
        child.wait()


def press(keys, title="quest"):
    run("xdotool", "search", "--sync", "--onlyvisible", "--name", title, "windowfocus", "--sync")
    # Each for several frames, which take long on a CPU.
    run("xdotool", "sleep", "1", "keydown", *keys.split("+"), "sleep", "1", "keyup", *keys.split("+"))


def magenta_pixels():
    pixels = subprocess.check_output(["import", "-window", "root", "-depth", "8", "rgb:-"])
    return sum(min(red, blue) > green + 60 for red, green, blue in zip(*[iter(pixels)] * 3))


@contextlib.contextmanager
def desktop():
    """Gives what is started meanwhile a display of its own, and yields an empty folder."""
    display = ["Xvfb", "-displayfd", "1", "-nolisten", "tcp", "-noreset", "-screen", "0", "1280x720x24"]
    with tempfile.TemporaryDirectory() as folder, process(*display, stdout=subprocess.PIPE) as x:
        for name in ["WAYLAND_DISPLAY", "BACKSTAGE", "BEVY_ASSET_ROOT", "CARGO_MANIFEST_DIR"]:
            os.environ.pop(name, None)
        os.environ.update(DISPLAY=f":{x.stdout.readline().strip()}", XDG_RUNTIME_DIR=folder)
        yield Path(folder)


def readme_game(folder):
    """Makes the game that the README describes, with a magenta screen, on this repository's last commit."""
    readme = (REPOSITORY / "README.md").read_text()
    block = lambda language: re.search(f"```{language}\n(.*?)```", readme, re.S)[1]
    dependencies = block("toml").replace("file:///path/to/bevy_backstage", REPOSITORY.as_uri())
    (folder / "src").mkdir(parents=True)
    (folder / "Cargo.toml").write_text(f'[package]\nname = "quest"\nedition = "2024"\n\n{dependencies}')
    (folder / "src/main.rs").write_text(block("rust").replace("\n    app.run();", MAGENTA_GAME))
    return folder
