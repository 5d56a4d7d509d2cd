"""The colours of stages and network phases. Each follows from its name, so it is the same everywhere."""

import colorsys
from zlib import crc32

from rumline_core.model.dimensions import OTHER
from rumline_core.model.events import UNACCOUNTED

# The stages that the snippet and its examples name, chosen so that those of one event stand apart.
_STAGES = {
    "request": "#4673d8",
    "document": "#55b4dd",
    "static-files": "#55b4dd",
    "styles": "#8a68cf",
    "modules": "#8a68cf",
    "scripts": "#d25a78",
    "dom": "#d25a78",
    "execution": "#d9b530",
    "handlers": "#d9b530",
    "render": "#e58a2f",
    "template": "#e58a2f",
    "paint": "#2f9f8f",
    "resources": "#86a83a",
    "prepare": "#a06f4f",
    OTHER: "#79818f",
    UNACCOUNTED: "#a3aab9",
}
NETWORK_COLOURS = {
    "redirect": "#a06f4f",
    "dns": "#d68fca",
    "connect": "#86a83a",
    "server": "#b0264a",
    "other": "#79818f",
}
FRONT_END_COLOUR = "#4673d8"


def stage_colour(stage: str) -> str:
    if stage in _STAGES:
        return _STAGES[stage]
    shade, hue = divmod(crc32(stage.encode(errors="replace")), 360)
    lightness = (0.38, 0.52, 0.66)[shade % 3]  # each is legible on the light page and on the dark one
    return "#" + bytes(round(255 * part) for part in colorsys.hls_to_rgb(hue / 360, lightness, 0.55)).hex()
