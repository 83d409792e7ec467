"""Builds, plays, looks at, undoes and saves a scene with the official Python client, over both transports."""

import asyncio
import base64
import contextlib
import io
import json
import os
import shutil
import signal
import subprocess
import sys
import tempfile
from pathlib import Path

import httpx2
from mcp import Client, StdioServerParameters
from mcp.client.streamable_http import streamable_http_client
from PIL import Image, ImageColor

BACKSTAGE = str(Path(sys.argv[1], "backstage"))
PLAYGROUND = str(Path(sys.argv[1], "examples", "playground"))
LEVEL = Path("assets/levels/meadow.scene.ron")
PATIENCE_SECONDS = 300


class Game:
    def __init__(self, client):
        self.client = client

    async def call(self, tool, **params):
        result = await self.client.call_tool(tool, params)
        assert not result.is_error, f"{tool}: {result.content[0].text}"
        answer = json.loads(result.content[0].text)
        for entry, image in zip(answer.get("images", []), result.content[1:], strict=True):
            entry["pixels"] = Image.open(io.BytesIO(base64.b64decode(image.data)))
        return answer

    async def act(self, action, **params):
        return await self.call("run_action", action=action, params=params)

    async def position(self, name):
        state = await self.call("get_world_state", entities=[name], components=[], resources=[])
        return state["entities"][0]["world_position"]

    async def picture(self, **params):
        return (await self.call("capture_screenshot", **params))["images"][0]

    async def wait_until_it_is_up(self):
        while (result := await self.client.call_tool("get_editor_state", {})).is_error:
            assert "still building or starting" in result.content[0].text, result.content[0].text


async def check_that_the_picture_has(game, name, **params):
    """The entity is unlit magenta, and must be that where the segmentation has it."""
    picture = (await game.picture(**params))["pixels"]
    segments = await game.picture(segment="entities", **params)
    assert picture.size == segments["pixels"].size, params
    entry = next(it for it in segments["legend"] if it.get("name") == name)
    left, top, right, bottom = entry["box"]
    color = ImageColor.getrgb(entry["color"])
    places = [(x, y) for x in range(left, right) for y in range(top, bottom)]
    places = [it for it in places if segments["pixels"].getpixel(it) == color]
    assert len(places) == entry["pixels"] > 200, entry
    drawn = map(picture.getpixel, places)
    magenta = sum(min(red, blue) > green + 60 for red, green, blue in drawn)
    assert magenta > 0.9 * len(places), (params, magenta, entry)


async def build_a_scene(game, name):
    tools = {it.name for it in (await game.client.list_tools()).tools}
    assert {"batch", "experiment", "capture_screenshot", "run_action"} <= tools
    first_text = LEVEL.read_text()
    physics = {"RigidBody": "Dynamic", "Collider": {"Ball": {"radius": 0.6}}}
    ball = {"name": name, "shape": "sphere", "size": [1.2] * 3, "position": [-1.5, 3, 4.5], "components": physics}
    steps = [
        ("spawn_entity", ball),
        ("set_material", {"entity": name, "color": "#ff00ff", "unlit": True}),
        ("spawn_model", {"path": "models/rock.glb", "name": f"{name} rock", "position": [3, 0.5, 6]}),
    ]
    await game.call("batch", steps=[{"action": action, "params": params} for action, params in steps])
    await game.call("spawn_entity", name="Mistake", shape="cone")
    await check_that_the_picture_has(game, name)
    await check_that_the_picture_has(game, name, view="scene")

    start = await game.position("Player")
    await game.call("play", command="play")
    await game.call("play", command="pause")
    assert (await game.call("send_input", steps=[{"keys": ["D"], "frames": 8}]))["frames_run"] == 9
    assert (await game.position("Player"))[0] > start[0] and (await game.position(name))[1] < 3
    await check_that_the_picture_has(game, name)
    assert (await game.call("play", command="stop"))["not_restored"] == []
    assert await game.position(name) == [-1.5, 3, 4.5]

    await game.act("edit.undo")
    assert (await game.act("scene.save"))["unstored"] == []
    assert f'"{name} rock"' in LEVEL.read_text() and "Mistake" not in LEVEL.read_text()
    return first_text


async def over_stdio():
    launch = StdioServerParameters(command=BACKSTAGE, args=["mcp", "--launch", "--", PLAYGROUND], env=dict(os.environ))
    async with Client(launch) as client:
        game = Game(client)
        await game.wait_until_it_is_up()
        first_text = await build_a_scene(game, "Stdio ball")
        await check_that_the_picture_has(game, "Stdio ball", poses=[{"position": [0, 5, 9], "look_at": [-1, 3, 4]}], size=[400, 300])
        assert (await game.picture(view="editor"))["pixels"].size == (1280, 720)
        capture = await game.call("capture_diagnostics")
        assert {"picture.png", "world.json", "systems.svg"} <= set(os.listdir(capture["folder"])), capture["missing"]
        await game.act("edit.undo")
        await game.act("scene.save")
        assert LEVEL.read_text() == first_text
        print(f"The Python client passed over stdio, on revision {client.protocol_version}", flush=True)


async def over_http():
    with process([BACKSTAGE, "mcp", "--port", "0"], stderr=subprocess.PIPE) as server:
        url = server.stderr.readline().split()[-1]
        address = json.loads(Path(server.stderr.readline().removeprefix("The token is in ").strip()).read_text())
        headers = {"Authorization": f"Bearer {address['token']}"}
        async with httpx2.AsyncClient(headers=headers, timeout=PATIENCE_SECONDS, trust_env=False) as http:
            async with Client(streamable_http_client(url, http_client=http)) as client:
                await build_a_scene(Game(client), "HTTP ball")
                print(f"The Python client passed over HTTP, on revision {client.protocol_version}", flush=True)


@contextlib.contextmanager
def process(command, **streams):
    with subprocess.Popen(command, text=True, **streams) as child:
        try:
            yield child
        finally:
            child.terminate()


def end_the_game(running):
    """The server leaves the game that it has launched running."""
    for file in running.glob("game-*.json"):
        with contextlib.suppress(ProcessLookupError):
            os.kill(json.loads(file.read_text())["pid"], signal.SIGKILL)


def main():
    display = ["Xvfb", "-displayfd", "1", "-nolisten", "tcp", "-noreset", "-screen", "0", "1280x720x24"]
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder, process(display, stdout=subprocess.PIPE) as x:
        shutil.copytree("assets", Path(folder, "assets"))
        os.chdir(folder)
        running = Path(folder, "running")
        for name in ["WAYLAND_DISPLAY", "BACKSTAGE", "BACKSTAGE_REMOTE", "BACKSTAGE_MCP_TOKEN"]:
            os.environ.pop(name, None)
        os.environ.update(DISPLAY=f":{x.stdout.readline().strip()}", BEVY_ASSET_ROOT=folder, XDG_RUNTIME_DIR=folder)
        os.environ.update(BACKSTAGE_RUN_DIR=str(running))
        try:
            for test in [over_stdio, over_http]:
                asyncio.run(asyncio.wait_for(test(), PATIENCE_SECONDS))
            subprocess.run(["node", sys.argv[2], BACKSTAGE], check=True, timeout=PATIENCE_SECONDS)
        except BaseException:
            for log in running.glob("*.log"):
                print(log.read_text()[-4000:], file=sys.stderr)
            raise
        finally:
            end_the_game(running)


main()
