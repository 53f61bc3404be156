"""Users name things in any script, and matplotlib's own font has only some."""

from collections.abc import Iterable

from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties, findfont, fontManager, get_font
from matplotlib.text import Text


def find_fonts(drawings: Iterable[Figure]) -> list[str]:
    """Let the figures' text fall back on installed fonts, and return what none of them has."""
    texts = [text for drawing in drawings for text in drawing.findobj(Text)]
    needed = {letter for text in texts for letter in text.get_text() if letter.isprintable()}
    missing, families = _lacking(findfont(FontProperties()), needed), []
    for font in sorted(fontManager.ttflist, key=lambda font: font.name):
        if missing and "Last Resort" not in font.name:
            before, missing = missing, _lacking(font.fname, missing)
            if missing < before:
                families.append(font.name)
    for text in texts if families else ():
        text.set_fontfamily([*text.get_fontfamily(), *families])
    return sorted(missing)


def _lacking(path: str, letters: set[str]) -> set[str]:
    font = get_font(path)
    return {letter for letter in letters if not font.get_char_index(ord(letter))}
