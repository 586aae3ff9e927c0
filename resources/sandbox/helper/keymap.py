"""Finds a key for any keysym, lending spare keys to those that the layout lacks."""

from collections.abc import Iterator

from Xlib import X, XK
from Xlib.display import Display

from calls import Cancellation
from focus import wait_for_focused_client

LAYOUT_KEYCODES = range(8, 136)
# Media keys, none of them a modifier. One run, so that one request remaps them all.
SPARE_KEYCODES = range(136, 203)

Stroke = list[int]
"""The keycodes to hold down together for one keysym."""


class Keymap:
    def __init__(self, display: Display) -> None:
        self.display = display
        self.lent: list[int] = []

    def strokes(self, cancellation: Cancellation, keysyms: list[int]) -> Iterator[Stroke]:
        """Press each stroke before asking for the next, which may reassign its key."""
        layout = self.read_layout()
        for index, keysym in enumerate(keysyms):
            if keysym not in layout and keysym not in self.lent:
                self.lend(cancellation, [upcoming for upcoming in keysyms[index:] if upcoming not in layout])
            yield layout.get(keysym) or [SPARE_KEYCODES[self.lent.index(keysym)]]

    def read_layout(self) -> dict[int, Stroke]:
        rows = self.display.get_keyboard_mapping(LAYOUT_KEYCODES.start, len(LAYOUT_KEYCODES))
        keys = list(zip(LAYOUT_KEYCODES, rows))[::-1]
        plain = {row[0]: [keycode] for keycode, row in keys}
        shifted = {row[1]: [*plain[XK.XK_Shift_L], keycode] for keycode, row in keys}
        return shifted | plain

    def lend(self, cancellation: Cancellation, wanted: list[int]) -> None:
        # A client looks a key up when it reads the event, so it must have read them all before keys change.
        if self.lent:
            wait_for_focused_client(self.display, cancellation)
        self.lent = list(dict.fromkeys(wanted))[: len(SPARE_KEYCODES)]
        unused = [X.NoSymbol] * (len(SPARE_KEYCODES) - len(self.lent))
        # The same keysym on both levels, or X would make a capital its lower-case letter.
        rows = [(keysym, keysym) for keysym in self.lent + unused]
        self.display.change_keyboard_mapping(SPARE_KEYCODES.start, rows)
