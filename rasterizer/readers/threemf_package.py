"""The zip archive of a 3MF file, whose members the Open Packaging Conventions call parts."""

import posixpath
from collections.abc import Iterator
from contextlib import contextmanager
from unicodedata import normalize
from urllib.parse import unquote
from xml.etree.ElementTree import ParseError, fromstring
from xml.parsers import expat
from zipfile import ZipFile

from rasterizer import limits
from rasterizer.errors import RasterizerError, printable

_INDEX, _USUAL_ROOT = "_rels/.rels", "3D/3dmodel.model"


def part_name(address: str) -> str:
    """One spelling for a member's name and for any address of it."""
    path = posixpath.normpath(unquote(address).replace("\\", "/"))
    return normalize("NFC", path).strip("/").lower()


class Package:
    def __init__(self, archive: ZipFile) -> None:
        self._archive, self._unpacked = archive, 0
        # Beside a file that it packs, macOS adds notes under "._" and the same name.
        self.parts = {
            name: member
            for member in archive.infolist()
            if "/._" not in (name := part_name(member.filename))
        }

    def root(self) -> str:
        """The name of the part that holds the build."""
        address = _USUAL_ROOT
        if _INDEX in self.parts:
            with self.reading(_INDEX) as xml:
                for link in fromstring(xml):
                    if link.get("Type", "").endswith("/3dmodel"):
                        address = link.attrib["Target"]
        if (root := part_name(address)) in self.parts:
            return root
        if any(name.endswith(f"/{_INDEX}") for name in self.parts):
            raise RasterizerError("its files are in a folder: zip what the folder holds instead")
        if any(name.endswith(".model") for name in self.parts):
            raise RasterizerError(f"its main part, {address[:200]!r}, is missing")
        raise RasterizerError("not a 3MF model: it is an archive of other files, so unpack it")

    @contextmanager
    def reading(self, name: str) -> Iterator[bytes]:
        """A part's bytes. A fault that is found in them is told with the part's name."""
        member = self.parts[name]
        self._unpacked += member.file_size
        limits.check_file_size(self._unpacked)
        xml, place = self._archive.read(member), printable(member.filename[:200])
        try:
            yield xml
        except RasterizerError:
            raise
        except ParseError as error:
            line, cause = error.position[0], expat.ErrorString(error.code)
            raise RasterizerError(f"{place}:{line}: not valid XML: {cause}") from None
        except KeyError as error:
            raise RasterizerError(f"{place}: a tag lacks its attribute {error}") from None
        except ValueError as error:
            raise RasterizerError(f"{place}: {str(error)[:200]}") from None
