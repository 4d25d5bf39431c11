"""Draws SkepOperators.ttf: the four operators that Rodin keeps in Unicode's private use area. Needs fonttools."""

import math
from itertools import pairwise
from pathlib import Path

from fontTools.fontBuilder import FontBuilder  # type: ignore[import-not-found]
from fontTools.pens.ttGlyphPen import TTGlyphPen  # type: ignore[import-not-found]

Line = list[tuple[int, int]]

# Three cells of the code font, and its axis and stroke.
WIDTH, AXIS, STROKE = 1800, 330, 80
LEFT, RIGHT = 120, 1680


def head(tip: int, back: int) -> Line:
    return [(tip + back, AXIS + 200), (tip, AXIS), (tip + back, AXIS - 200)]


def arrow(left_heads: int, right_heads: int) -> list[Line]:
    lefts = [head(LEFT + 300 * index, 190) for index in range(left_heads)]
    rights = [head(RIGHT - 300 * index, -190) for index in range(right_heads)]
    return [[(LEFT, AXIS), (RIGHT, AXIS)], *lefts, *rights]


TRIANGLE: Line = [(1050, AXIS + 300), (400, AXIS), (1050, AXIS - 300), (1050, AXIS + 300)]
SHAPES: dict[int, list[Line]] = {
    0xE100: arrow(2, 1),
    0xE101: arrow(1, 2),
    0xE102: arrow(2, 2),
    0xE103: [TRIANGLE, [(820, AXIS), (1400, AXIS)]],
}


def outline(lines: list[Line]) -> object:
    pen = TTGlyphPen(None)
    for start, end in (segment for line in lines for segment in pairwise(line)):
        scale = STROKE / 2 / math.dist(start, end)
        x, y = round((start[1] - end[1]) * scale), round((end[0] - start[0]) * scale)
        pen.moveTo((start[0] + x, start[1] + y))
        for (near_x, near_y), side in [(end, 1), (end, -1), (start, -1)]:
            pen.lineTo((near_x + side * x, near_y + side * y))
        pen.closePath()
    return pen.glyph()


def main() -> None:
    names = {code: f"uni{code:X}" for code in SHAPES}
    glyphs = {".notdef": outline([])} | {names[code]: outline(lines) for code, lines in SHAPES.items()}
    font = FontBuilder(unitsPerEm=1000)
    font.setupGlyphOrder(list(glyphs))
    font.setupCharacterMap(names)
    font.setupGlyf(glyphs)
    font.setupHorizontalMetrics({name: (WIDTH, getattr(glyph, "xMin", 0)) for name, glyph in glyphs.items()})
    font.setupHorizontalHeader(ascent=1020, descent=-300)
    font.setupNameTable({"familyName": "Skep Operators", "styleName": "Regular"})
    font.setupOS2()
    font.setupPost()
    font.save(Path(__file__).with_name("SkepOperators.ttf"))


if __name__ == "__main__":
    main()
