"""From key names and characters to X keysyms."""

from Xlib import XK

from calls import Refusal

for group in ("latin2", "latin3", "latin4", "greek", "cyrillic", "xkb", "xf86"):
    XK.load_keysym_group(group)

ALIASES = {
    "Control_L": "ctrl control ctl",
    "Shift_L": "shift",
    "Alt_L": "alt option opt",
    "Super_L": "super win windows cmd command meta",
    "ISO_Level3_Shift": "altgr",
    "Return": "enter",
    "Escape": "esc",
    "Delete": "del",
    "Insert": "ins",
    "Prior": "pgup",
    "Next": "pgdn pgdown",
    "Up": "arrowup uparrow",
    "Down": "arrowdown downarrow",
    "Left": "arrowleft leftarrow",
    "Right": "arrowright rightarrow",
    "Print": "printscreen prtsc",
    "Menu": "contextmenu apps",
    "space": "spacebar",
    "minus": "dash",
    "equal": "equals",
    "period": "dot",
    "grave": "backtick",
}
CONTROL_CHARACTERS = {"\n": XK.XK_Return, "\t": XK.XK_Tab, "\b": XK.XK_BackSpace, "\x1b": XK.XK_Escape}
UNICODE_BASE = 0x01000000


def fold(name: str) -> str:
    return name.lower().replace("_", "")


EXACT = {name[3:]: keysym for name, keysym in vars(XK).items() if name.startswith("XK_")}
# Where two names differ only in case, the lower-case one sorts last and wins.
FOLDED = {fold(name): EXACT[name] for name in sorted(EXACT)}
FOLDED |= {alias: EXACT[name] for name, aliases in ALIASES.items() for alias in aliases.split()}


def of_character(character: str) -> int:
    code = ord(character)
    if character in CONTROL_CHARACTERS:
        return CONTROL_CHARACTERS[character]
    if code < 0x20 or 0x7F <= code < 0xA0 or 0xD800 <= code < 0xE000:
        raise Refusal(f"U+{code:04X} cannot be typed. Remove it, or use the key action for control keys.")
    return code if code < 0x100 else UNICODE_BASE + code


def of_name(name: str) -> int:
    keysym = of_character(name) if len(name) == 1 else EXACT.get(name) or FOLDED.get(fold(name))
    if not keysym:
        raise Refusal(
            f'Unknown key "{name}". Use names such as Return, Tab, Escape, Page_Down, F5 or ctrl+s, '
            "or the type action for text."
        )
    return keysym


def of_chord(chord: str) -> list[int]:
    """In a combination a letter names its key, so ctrl+S is ctrl+s; alone, S is a capital."""
    if len(chord) == 1:
        return [of_name(chord)]
    names = [name.strip() for name in chord.replace("++", "+plus").split("+")]
    return [of_name(name.lower() if len(name) == 1 and name.isascii() else name) for name in names]
