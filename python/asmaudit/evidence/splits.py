"""Where a long read goes on after an alignment ends, from its SA tag."""

from enum import IntEnum

import numpy as np

from asmaudit.evidence import htslib
from asmaudit.jit import kernel

# An assembler may leave this much of a circle's start repeated at its end.
LONGEST_OVERLAP = 30_000
# More of the read than this between a contig's two ends is sequence that the circle lacks.
LONGEST_GAP = 300
_COMMA, _SEMICOLON, _MINUS, _ZERO, _NINE = b",;-09"
_SOFT, _HARD, _INSERTED, _DELETED = b"SHID"


class Onward(IntEnum):
    NOWHERE = 0
    SAME_STRAND = 1
    TURNED = 2
    OTHER_CONTIG = 3
    OTHER_END = 4


@kernel
def _past(text: np.ndarray, at: int, mark: int) -> int:
    while at < len(text) and text[at] != mark:
        at += 1
    return at + 1


@kernel
def _number(text: np.ndarray, at: int) -> tuple[int, int]:
    value = 0
    while at < len(text) and _ZERO <= text[at] <= _NINE:
        value, at = 10 * value + text[at] - _ZERO, at + 1
    return value, at


@kernel
def _extent(text: np.ndarray, at: int) -> tuple[int, int, int]:
    """Of the CIGAR at `at`: the read's bases before the alignment, and its lengths on the read and on the contig."""
    before = on_read = on_contig = 0
    while at < len(text) and text[at] != _COMMA:
        size, at = _number(text, at)
        letter = text[min(at, len(text) - 1)]
        if letter in (_SOFT, _HARD):
            before += size * (on_read == 0)
        else:
            on_read, on_contig = on_read + size * (letter != _DELETED), on_contig + size * (letter != _INSERTED)
        at += 1
    return before, on_read, on_contig


@kernel
def onward(query: htslib.Query, name: np.ndarray, length: int, read_span: tuple[int, int, int]) -> tuple[int, int]:
    """To the left and to the right. `name` and `length` are the contig's; `read_span` is the alignment's start and
    end on the read, and the read's length."""
    text, is_reverse = htslib.other_alignments(query), htslib.current(query).flag & htslib.REVERSE != 0
    start, end, read_length = read_span
    kinds, distances = [Onward.NOWHERE.value] * 2, [read_length] * 2
    at = 0
    while at < len(text):
        fields = _past(text, at, _COMMA)
        position, strand = _number(text, fields)
        if strand + 3 >= len(text):
            break
        before, on_read, on_contig = _extent(text, strand + 3)
        is_turned = (text[strand + 1] == _MINUS) != is_reverse
        first = read_length - before - on_read if is_turned else before
        side = int(2 * first + on_read > start + end)
        gap = first - end if side else start - first - on_read
        if abs(gap) < distances[side]:
            distances[side], to_end = abs(gap), position if side else length - position - on_contig
            if not np.array_equal(text[at : fields - 1], name):
                kinds[side] = Onward.OTHER_CONTIG.value
            elif is_turned:
                kinds[side] = Onward.TURNED.value
            else:
                is_at_end = to_end <= min(LONGEST_OVERLAP, length // 2) and gap <= LONGEST_GAP
                kinds[side] = Onward.OTHER_END.value if is_at_end else Onward.SAME_STRAND.value
        at = _past(text, strand, _SEMICOLON)
    return kinds[0], kinds[1]
