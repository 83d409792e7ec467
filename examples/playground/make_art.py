#!/usr/bin/env python3
"""Draws the playground's textures and models into assets/. It needs only the standard library."""

import json
import math
import random
import struct
import zlib
from pathlib import Path

ASSETS = Path(__file__).resolve().parents[2] / "assets"


def write_png(name, size, pixel):
    def chunk(kind, data):
        return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))

    rows = b"".join(
        b"\0" + bytes(max(0, min(255, round(c))) for x in range(size) for c in pixel(x, y))
        for y in range(size)
    )
    header = struct.pack(">IIBBBBB", size, size, 8, 2, 0, 0, 0)
    chunks = chunk(b"IHDR", header) + chunk(b"IDAT", zlib.compress(rows, 9)) + chunk(b"IEND", b"")
    (ASSETS / "textures" / name).write_bytes(b"\x89PNG\r\n\x1a\n" + chunks)


def shade(colour, factor):
    return [channel * factor for channel in colour]


def crate(x, y):
    wood = (226, 164, 92)
    edge, diagonal = min(x, y, 63 - x, 63 - y), abs(x - y)
    if min(x, 63 - x) in (3, 4) and min(y, 63 - y) in (3, 4):
        return (110, 84, 66)
    if edge < 8:
        return shade(wood, 0.85 if edge == 0 else 1.05)
    if edge < 10 or 6 <= diagonal < 8:
        return shade(wood, 0.58)
    if diagonal < 6:
        return wood
    if (y - 8) % 12 == 0:
        return shade(wood, 0.62)
    return shade(wood, 0.8 + 0.04 * ((y - 8) // 12 % 2))


def grass(x, y):
    mown = 0.965 if (x // 16 + y // 16) % 2 else 1.02
    patches = 0.025 * (math.sin(x * 0.047 + 1) + math.cos(y * 0.039 + x * 0.02))
    return shade((118, 190, 84), mown + patches)


def stone(x, y):
    row = y // 32
    along = (x + 32 * (row % 2)) % 128
    if along % 64 < 2 or y % 32 < 2:
        return (150, 146, 150)
    lit = 1.05 if along % 64 < 4 or y % 32 < 4 else 1.0
    return shade((202, 196, 192), lit * random.Random(row * 7 + along // 64).uniform(0.92, 1.03))


def lathe(profile, sides, at=(0, 0, 0), rough=0.0, seed=0):
    """The triangles of a (radius, height) outline turned around Y, with its corners nudged."""
    rng = random.Random(seed)
    rings = []
    for level, (radius, height) in enumerate(profile):
        ring = []
        for side in range(sides):
            angle = (side + level / 2) / sides * math.tau
            reach = radius * (1 + rng.uniform(-rough, rough))
            lift = radius * rng.uniform(-rough, rough)
            ring.append((at[0] + reach * math.cos(angle), at[1] + height + lift, at[2] - reach * math.sin(angle)))
        rings.append(ring)
    triangles = []
    for low, high in zip(rings, rings[1:]):
        for side in range(sides):
            after = (side + 1) % sides
            triangles += [(low[side], low[after], high[side]), (low[after], high[after], high[side])]
    return [triangle for triangle in triangles if len(set(triangle)) == 3]


def blob(radius, at, seed, squash=1.0):
    angles = [math.pi * step / 4 for step in range(5)]
    profile = [(round(radius * math.sin(a), 6), -radius * squash * math.cos(a)) for a in angles]
    return lathe(profile, 7, at, 0.09, seed)


def face_normal(a, b, c):
    u, v = [b[i] - a[i] for i in range(3)], [c[i] - a[i] for i in range(3)]
    cross = [u[(i + 1) % 3] * v[(i + 2) % 3] - u[(i + 2) % 3] * v[(i + 1) % 3] for i in range(3)]
    return [part / math.hypot(*cross) for part in cross]


def write_glb(name, parts):
    """Each part is a name, an sRGB colour and flat-shaded triangles."""
    gltf = {key: [] for key in ("nodes", "meshes", "materials", "accessors", "bufferViews")}
    binary = bytearray()

    def accessor(vectors):
        data = b"".join(struct.pack("<3f", *vector) for vector in vectors)
        axes = list(zip(*struct.iter_unpack("<3f", data)))
        gltf["bufferViews"].append({"buffer": 0, "byteOffset": len(binary), "byteLength": len(data)})
        gltf["accessors"].append({
            "bufferView": len(gltf["accessors"]), "componentType": 5126, "type": "VEC3", "count": len(vectors),
            "min": [min(axis) for axis in axes], "max": [max(axis) for axis in axes],
        })
        binary.extend(data)
        return len(gltf["accessors"]) - 1

    for index, (part, colour, triangles) in enumerate(parts):
        attributes = {
            "POSITION": accessor([corner for triangle in triangles for corner in triangle]),
            "NORMAL": accessor([face_normal(*triangle) for triangle in triangles for _ in triangle]),
        }
        linear = [round((channel / 255) ** 2.2, 4) for channel in colour]
        surface = {"baseColorFactor": linear + [1], "metallicFactor": 0, "roughnessFactor": 0.95}
        gltf["materials"].append({"name": part, "pbrMetallicRoughness": surface})
        gltf["meshes"].append({"name": part, "primitives": [{"attributes": attributes, "material": index}]})
        gltf["nodes"].append({"name": part, "mesh": index})
    gltf.update(
        asset={"version": "2.0"}, scene=0, scenes=[{"nodes": list(range(len(parts)))}],
        buffers=[{"byteLength": len(binary)}],
    )

    text = json.dumps(gltf, separators=(",", ":")).encode()
    text += b" " * (-len(text) % 4)
    body = struct.pack("<I4s", len(text), b"JSON") + text + struct.pack("<I4s", len(binary), b"BIN\0") + binary
    (ASSETS / "models" / name).write_bytes(struct.pack("<4sII", b"glTF", 2, 12 + len(body)) + body)


def main():
    write_png("crate.png", 64, crate)
    write_png("grass.png", 256, grass)
    write_png("stone.png", 128, stone)

    bark = (134, 92, 62)
    crown = blob(1.15, (0, 2.45, 0), 1) + blob(0.75, (0.8, 1.95, 0.3), 2) + blob(0.7, (-0.75, 2.05, -0.25), 3)
    write_glb("tree.glb", [
        ("Trunk", bark, lathe([(0.32, 0), (0.2, 0.4), (0.16, 1.8)], 6)),
        ("Leaves", (96, 180, 72), crown),
    ])

    tiers = [(1.25, 0.7), (0.98, 1.6), (0.68, 2.45)]
    needles = [t for r, y in tiers for t in lathe([(0, y + 0.1), (r, y), (0, y + 1.5)], 7, rough=0.05, seed=y)]
    write_glb("pine.glb", [
        ("Trunk", bark, lathe([(0.24, 0), (0.17, 1.0)], 6)),
        ("Needles", (48, 142, 96), needles),
    ])

    boulders = blob(0.65, (0, 0.25, 0), 4, 0.8) + blob(0.34, (0.65, 0.1, 0.3), 5, 0.8)
    write_glb("rock.glb", [("Rock", (158, 162, 174), boulders)])


if __name__ == "__main__":
    main()
