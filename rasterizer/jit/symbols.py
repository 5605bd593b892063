"""The symbols that an object file needs from the process. LLVM's loader does not say if one is
missing, and leaves a call to address 0."""

import struct

_ELF, _MACH_O = b"\x7fELF\x02\x01", b"\xcf\xfa\xed\xfe"  # Both of 64 bits, and little-endian.
_SYMBOL_TABLE = 2  # The type of a section in one, and of a command in the other.


def undefined(code: bytes) -> set[str]:
    """Their names in C. A JIT's code is ELF on Windows too."""
    if code.startswith(_ELF):
        return _of_elf(code) - {"", "_GLOBAL_OFFSET_TABLE_"}  # The loader makes that table.
    if code.startswith(_MACH_O):
        return {name.removeprefix("_") for name in _of_mach_o(code)}
    raise ValueError("the object file is of an unknown kind")


def _of_elf(code: bytes) -> set[str]:
    start, count = struct.unpack_from("<40xQ12xH", code)
    # Each section's type, offset, size, and the section that has its names.
    sections = [*struct.iter_unpack("<4xI16xQQI20x", code[start : start + 64 * count])]
    _, offset, size, names = next(each for each in sections if each[0] == _SYMBOL_TABLE)
    symbols = struct.iter_unpack("<I2xH16x", code[offset : offset + size])
    return {_name(code, sections[names][1] + name) for name, section in symbols if not section}


def _of_mach_o(code: bytes) -> set[str]:
    at = 32
    while (command := struct.unpack_from("<II", code, at))[0] != _SYMBOL_TABLE:
        at += command[1]
    offset, count, names = struct.unpack_from("<8xIII", code, at)
    symbols = struct.iter_unpack("<IxB2xQ", code[offset : offset + 16 * count])
    # A common symbol is in no section either, but has its size for a value.
    return {_name(code, names + name) for name, section, value in symbols if not section | value}


def _name(code: bytes, start: int) -> str:
    return code[start : code.index(0, start)].decode()
