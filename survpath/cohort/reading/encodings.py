"""Which script a file's bytes are in."""

import codecs
import re
from itertools import islice

import numpy as np
import pyarrow as pa

from survpath.cohort.reading.option_names import called
from survpath.cohort.reading.questions import Ambiguity, Choice
from survpath.cohort.reading.table import Table
from survpath.errors import DataError

ENCODINGS = {
    "utf-8": "Unicode (UTF-8)",
    "utf-16": "Unicode (UTF-16)",
    "cp1252": "Western European",
    "cp1250": "Central European",
    "cp1251": "Cyrillic",
    "gb18030": "Simplified Chinese",
    "big5": "Traditional Chinese",
    "cp932": "Japanese",
    "cp949": "Korean",
}
_CHOICES = tuple(Choice(*pair) for pair in ENCODINGS.items())
_FOREIGN_WORD = re.compile(r"\w{0,20}[^\0-\x7f]\w{0,20}")
_FOREIGN_STRETCH = re.compile(rb"[\x80-\xff][^\n]{0,1000}")
_COMMON_CHINESE = re.compile(rb"(?:[\x01-\x7f]|[\xb0-\xd7][\xa1-\xfe])*+")
_KOREAN = ("euc-kr", "cp949", "uhc")  # its letters have the same bytes as common Chinese ones
_JUDGED_WITHIN = 2**20  # bytes
_MOST_STRETCHES = 20_000
_SHOWN_WITHIN = 2**17  # bytes


def as_utf8(data: bytes, encoding: str | None, name: str) -> tuple[bytes, str | None]:
    """The text, and the encoding if it was a guess. Plain UTF-8 is never copied."""
    try:
        used = codecs.lookup(encoding or guess_encoding(data)).name
        is_ready = used == "utf-8" and (not encoding or _is_utf8(data))
        text = data if is_ready else data.decode(used).encode()
    except (LookupError, ValueError):
        raise unknown_script(name, encoding) from None
    if b"\0" in text:
        raise DataError(
            f"The file holds binary data and not a table of text. Save it as CSV (UTF-8), or set {called('encoding')}."
        )
    if codecs.BOM_UTF8[:1] in text:  # one byte is much faster to look for
        text = text.replace(codecs.BOM_UTF8, b"")  # files that were joined each bring their own
    text = text.rstrip(b"\x1a")
    is_guess = not encoding and not used.startswith(("ascii", "utf"))
    return text, used if is_guess else None


def guess_encoding(data: bytes) -> str:
    """It is "utf-8" only if every byte fits. Raises LookupError if nothing is likely."""
    import cchardet

    is_utf8 = _is_utf8(data)
    if is_utf8 and b"\0" not in data:
        return "utf-8"
    sample = data[:_JUDGED_WITHIN]
    if b"\0" not in sample and len(data) > _JUDGED_WITHIN:
        # The only letters that tell may be far down.
        sample = b"\n".join(found[0] for found in islice(_FOREIGN_STRETCH.finditer(data), _MOST_STRETCHES))
    guess = str(cchardet.detect(sample)["encoding"] or "utf-8").lower()
    # A few words, such as those for male and female, are too little for the detector.
    if not is_utf8 and not guess.startswith(_KOREAN) and _COMMON_CHINESE.fullmatch(sample):
        return "gb18030"
    guess = codecs.lookup(guess).name
    if guess in ("utf-8", "ascii") and not is_utf8:
        raise LookupError(guess)
    return guess


def unknown_script(name: str, encoding: str | None) -> Ambiguity:
    """The question to ask when the bytes do not fit the encoding, or fit none."""
    doubt = f"cannot be read with encoding {encoding!r}" if encoding else "is not text in a known encoding"
    message = f"{name} {doubt}. Save it as CSV (UTF-8), or set {called('encoding')}."
    return Ambiguity(message, f"In which script was {name} saved?", "encoding", _CHOICES)


def note_guess(table: Table, guess: str, text: bytes) -> None:
    """Ask the user to confirm an encoding, by a word of the `text` that it gave, in UTF-8."""
    word = _FOREIGN_WORD.search(text[:_SHOWN_WITHIN].decode(errors="ignore"))
    example = f", which gives {word[0]!r}" if word else ""
    table.infer("encoding", guess, _CHOICES, f"The letters were read as {guess}{example}")


def unmarked_encoding(texts: bytes) -> str:
    """For the texts of a binary file that does not say how they are written."""
    try:
        guess = guess_encoding(texts)
        texts.decode(guess)
    except (LookupError, ValueError):
        return "latin1"  # any bytes fit it, and the user is asked to confirm
    return guess


def _is_utf8(data: bytes) -> bool:
    ends = pa.py_buffer(np.array([0, len(data)], dtype=np.int64))
    try:
        pa.Array.from_buffers(pa.large_string(), 1, [None, ends, pa.py_buffer(data)]).validate(full=True)
    except pa.ArrowInvalid:
        return False
    return True
