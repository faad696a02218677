"""The htslib inside pysam, called straight from kernels, so that no record becomes a Python object.

Pointers travel as integers, and functions are linked by name, which lets Numba cache the kernels.
"""

import ctypes
import os
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any, NamedTuple

import llvmlite.binding
import numba
import numpy as np
import pysam.libchtslib as libchtslib
from numba import types
from numba.extending import intrinsic

from asmaudit.errors import AuditError
from asmaudit.inputs.alignments import Alignments
from asmaudit.inputs.bases import UNKNOWN
from asmaudit.jit import kernel

PAIRED, PROPER_PAIR, UNMAPPED, MATE_UNMAPPED, REVERSE, MATE_REVERSE = 0x1, 0x2, 0x4, 0x8, 0x10, 0x20
SECONDARY, FAILED, DUPLICATE, SUPPLEMENTARY = 0x100, 0x200, 0x400, 0x800
IGNORED = SECONDARY | FAILED | DUPLICATE
MATCH, INSERTION, DELETION, SKIP, SOFT_CLIP, HARD_CLIP, PADDING, EQUAL, DIFFERENT = range(9)
UNPLACED = -2
END_OF_QUERY = -1
# From BAM's four-bit bases to ours.
BASE_CODES = np.array([{1: 0, 2: 1, 4: 2, 8: 3}.get(nibble, UNKNOWN) for nibble in range(16)], np.uint8)
# Short contigs share compressed blocks, which would otherwise be inflated once for each.
BLOCK_CACHE_BYTES = 1 << 20

# bam1_t in htslib/sam.h, unchanged since htslib 1.10.
_BAM1 = np.dtype(
    [
        ("pos", "i8"),
        ("tid", "i4"),
        ("bin", "u2"),
        ("qual", "u1"),
        ("l_extranul", "u1"),
        ("flag", "u2"),
        ("l_qname", "u2"),
        ("n_cigar", "u4"),
        ("l_qseq", "i4"),
        ("mtid", "i4"),
        ("mpos", "i8"),
        ("isize", "i8"),
        ("id", "u8"),
        ("data", "i8"),
    ],
    align=True,
)
_EDIT_DISTANCE_TAG, _SCORE_TAG = np.frombuffer(b"NM", np.uint8), np.frombuffer(b"AS", np.uint8)
_SPLIT_TAG = np.frombuffer(b"SA", np.uint8)

_library = ctypes.CDLL(libchtslib.__file__)
_POINTER, _INT, _LONG, _TEXT = ctypes.c_void_p, ctypes.c_int, ctypes.c_int64, ctypes.c_char_p


def _for_python(name: str, result: Any, *arguments: Any) -> Any:
    return ctypes.CFUNCTYPE(result, *arguments)((name, _library))


def _for_kernels(name: str, result: Any, argument_count: int) -> Any:
    llvmlite.binding.add_symbol(name, ctypes.cast(_library[name], _POINTER).value)
    return types.ExternalFunction(name, result(*[types.intp] * argument_count))


_open = _for_python("hts_open", _POINTER, _TEXT, _TEXT)
_close = _for_python("hts_close", _INT, _POINTER)
_set_cache = _for_python("hts_set_cache_size", None, _POINTER, _INT)
_stream_of = _for_python("hts_get_bgzfp", _POINTER, _POINTER)
_read_header = _for_python("sam_hdr_read", _POINTER, _POINTER)
_free_header = _for_python("sam_hdr_destroy", None, _POINTER)
_load_index = _for_python("sam_index_load2", _POINTER, _POINTER, _TEXT, _TEXT)
_free_index = _for_python("hts_idx_destroy", None, _POINTER)
_new_record = _for_python("bam_init1", _POINTER)
_free_record = _for_python("bam_destroy1", None, _POINTER)
_new_query = _for_python("sam_itr_queryi", _POINTER, _POINTER, _INT, _LONG, _LONG)
_free_query = _for_python("hts_itr_destroy", None, _POINTER)
_next = _for_kernels("hts_itr_next", types.int32, 4)
_find_tag = _for_kernels("bam_aux_get", types.intp, 2)
_tag_as_integer = _for_kernels("bam_aux2i", types.int64, 1)

# The addresses of the stream, the iterator, the record and the file: hts_itr_next's arguments.
Query = tuple[int, int, int, int]


class Record(NamedTuple):
    """An alignment's fixed fields, under htslib's names."""

    pos: int
    tid: int
    qual: int
    flag: int
    n_cigar: int
    l_qseq: int
    mtid: int
    mpos: int
    isize: int


class Reader(ExitStack):
    """An open BAM. Threads share its index, and each gets a file handle of its own."""

    def __init__(self, alignments: Alignments) -> None:
        super().__init__()
        self.alignments = alignments
        self._local = threading.local()
        self._index = _load_index(self._handles()[0], os.fsencode(alignments.bam), os.fsencode(alignments.index))
        if not self._index:
            self.close()
            raise AuditError(f"{alignments.index}: is not a readable index. Delete it, or run samtools index again.")
        self.callback(_free_index, self._index)

    def _handles(self) -> tuple[int, int]:
        if not hasattr(self._local, "file"):
            file = _open(os.fsencode(self.alignments.bam), b"r")
            if not file:
                raise AuditError(f"{self.alignments.source}: cannot be opened")
            self.callback(_close, file)
            _free_header(_read_header(file))
            _set_cache(file, BLOCK_CACHE_BYTES)
            self._local.file, self._local.record = file, _new_record()
            self.callback(_free_record, self._local.record)
        return self._local.file, self._local.record

    @contextmanager
    def query(self, reference_id: int, start: int = 0, end: int = 2**62) -> Iterator[Query]:
        """The records that overlap a region, for a kernel to step through with `advance`."""
        file, record = self._handles()
        iterator = _new_query(self._index, reference_id, start, end)
        try:
            if not iterator:
                raise OSError
            yield _stream_of(file), iterator, record, file
        except OSError as error:
            raise AuditError(f"{self.alignments.source}: is damaged, or its index is another file's") from error
        finally:
            _free_query(iterator)


@intrinsic  # type: ignore[untyped-decorator]
def _as_pointer(_typing_context: Any, address: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.inttoptr(arguments[0], context.get_value_type(signature.return_type))

    return types.voidptr(address), generate


@kernel
def _array_at(address: int, count: int, dtype: Any) -> Any:
    return numba.carray(_as_pointer(address), count, dtype)


@kernel
def advance(query: Query) -> bool:
    """Decode the next record, if there is one."""
    status = _next(query[0], query[1], query[2], query[3])
    if status < END_OF_QUERY:
        raise OSError
    return bool(status != END_OF_QUERY)


@kernel
def current(query: Query) -> Record:
    raw = _array_at(query[2], 1, _BAM1)[0]
    return Record(raw.pos, raw.tid, raw.qual, raw.flag, raw.n_cigar, raw.l_qseq, raw.mtid, raw.mpos, raw.isize)


@kernel
def payload(query: Query) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The record's CIGAR, packed bases and qualities: views that the next `advance` overwrites."""
    raw = _array_at(query[2], 1, _BAM1)[0]
    cigar_at = raw.data + raw.l_qname
    bases_at = cigar_at + 4 * raw.n_cigar
    packed_size = (raw.l_qseq + 1) // 2
    return (
        _array_at(cigar_at, raw.n_cigar, np.uint32),
        _array_at(bases_at, packed_size, np.uint8),
        _array_at(bases_at + packed_size, raw.l_qseq, np.uint8),
    )


@kernel
def base_at(packed: np.ndarray, position: int) -> int:
    return int(BASE_CODES[(packed[position >> 1] >> (4 - 4 * (position & 1))) & 15])


@kernel
def name_hash(query: Query) -> np.uint64:
    """FNV-1a of the read's name, which its mate shares."""
    raw = _array_at(query[2], 1, _BAM1)[0]
    value = np.uint64(0xCBF29CE484222325)
    for letter in _array_at(raw.data, raw.l_qname - raw.l_extranul, np.uint8):
        value = (value ^ np.uint64(letter)) * np.uint64(0x100000001B3)
    return value


@kernel
def _integer_tag(query: Query, name: np.ndarray, absent: int) -> int:
    tag = _find_tag(query[2], np.intp(name.ctypes.data))
    return int(_tag_as_integer(tag)) if tag else absent


@kernel
def edit_distance(query: Query) -> int:
    """The record's NM tag, or -1 if it has none."""
    return _integer_tag(query, _EDIT_DISTANCE_TAG, -1)


@kernel
def alignment_score(query: Query, absent: int) -> int:
    return _integer_tag(query, _SCORE_TAG, absent)


@kernel
def other_alignments(query: Query) -> Any:
    """The bytes of the record's SA tag, which follow its type's letter. Empty if it has no such tag."""
    tag = _find_tag(query[2], np.intp(_SPLIT_TAG.ctypes.data))
    size = 0
    if tag and _array_at(tag, 1, np.uint8)[0] == ord("Z"):
        while _array_at(tag + 1 + size, 1, np.uint8)[0]:
            size += 1
    return _array_at(tag + 1, size, np.uint8)


@kernel
def alignment_end(query: Query) -> int:
    end = current(query).pos
    for entry in payload(query)[0]:
        if entry & 15 in (MATCH, DELETION, SKIP, EQUAL, DIFFERENT):
            end += entry >> 4
    return end
