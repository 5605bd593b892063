"""One small model, a square pyramid, written in every format that we read."""

import base64
import io
import json
import struct
import zipfile

import numpy as np

import rasterizer as rz

VERTICES = [(0, 0, 0), (2, 0, 0), (2, 1.5, 0), (0, 1.5, 0), (1, 0.75, -3.25)]
FACES = [(0, 1, 2, 3), (1, 0, 4), (2, 1, 4), (3, 2, 4), (0, 3, 4)]
TRIANGLES = [(0, 1, 2), (0, 2, 3), *FACES[1:]]


def load(folder, name, content):
    path = folder / name
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return rz.load(path)


def segments(vertices, polygons):
    """The sides of polygons as a set of pairs of positions, worked out in plain Python."""
    points = [tuple(map(float, vertex)) for vertex in vertices]
    sides = ((p[i - 1], p[i]) for p in polygons for i in range(len(p)))
    return {frozenset((points[a], points[b])) for a, b in sides if points[a] != points[b]}


def edges_of(mesh):
    found = segments(mesh.vertices, mesh.edges.tolist())
    assert len(found) == len(mesh.edges), "an edge is repeated, or has no length"
    return found


def faces_of(mesh):
    return [face.tolist() for face in np.split(mesh.corners, mesh.face_starts[1:-1])]


def _lines(prefix, rows):
    return "".join(f"{prefix}{' '.join(map(str, row))}\n" for row in rows)


_TABLE = _lines("", VERTICES) + _lines("", [(len(face), *face) for face in FACES])
OBJ = "o pyramid\n" + _lines("v ", VERTICES) + _lines("f ", [np.add(face, 1) for face in FACES])
OFF = "OFF\n5 5 8\n" + _TABLE
_FACET = "facet normal 0 0 1\n outer loop\n{} endloop\nendfacet\n"
_FACETS = [_FACET.format(_lines("  vertex ", [VERTICES[i] for i in t])) for t in TRIANGLES]
STL = f"solid pyramid\n{''.join(_FACETS)}endsolid pyramid\n"


def binary_stl(header=b""):
    facets = np.array(VERTICES)[np.array(TRIANGLES)].reshape(-1, 9)
    body = b"".join(struct.pack("<12x9f2x", *facet) for facet in facets)
    return header.ljust(80) + struct.pack("<I", len(facets)) + body


_PLY_CODES = {"uchar": "B", "short": "h", "ushort": "H", "int": "i", "float": "f", "double": "d"}
PLY_VERTICES = ("vertex", ["float x", "float y", "float z"], VERTICES)
PLY_FACES = ("face", ["list uchar int vertex_indices"], [(face,) for face in FACES])
PLY_FORMATS = {"ascii": "", "binary_little_endian": "<", "binary_big_endian": ">"}


def ply(format, elements=(PLY_VERTICES, PLY_FACES)):
    """A file of elements, each given as (name, properties, rows)."""
    header, body = f"ply\nformat {format} 1.0\ncomment a test\n", b""
    for name, properties, rows in elements:
        header += f"element {name} {len(rows)}\n" + "".join(f"property {p}\n" for p in properties)
        for row in rows:
            codes, values = "", []
            for field, value in zip(properties, row, strict=True):
                *count, item = (_PLY_CODES[word] for word in field.split()[:-1] if word != "list")
                codes += count[0] + item * len(value) if count else item
                values += [len(value), *value] if count else [value]
            order = PLY_FORMATS[format]
            body += struct.pack(order + codes, *values) if order else _lines("", [values]).encode()
    return f"{header}end_header\n".encode() + body


GLTF_DATA = np.array(VERTICES, "<f4").tobytes() + np.array(TRIANGLES, "<u2").tobytes()
_DATA_URI = "data:application/octet-stream;base64," + base64.b64encode(GLTF_DATA).decode()


def gltf(uri=_DATA_URI, **top):
    tree = {
        "asset": {"version": "2.0"},
        "buffers": [{"byteLength": 96} | ({"uri": uri} if uri else {})],
        "bufferViews": [
            {"buffer": 0, "byteLength": 60},
            {"buffer": 0, "byteOffset": 60, "byteLength": 36},
        ],
        "accessors": [
            {"bufferView": 0, "componentType": 5126, "count": 5, "type": "VEC3"},
            {"bufferView": 1, "componentType": 5123, "count": 18, "type": "SCALAR"},
        ],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}, "indices": 1}]}],
        "nodes": [{"mesh": 0}],
        "scenes": [{"nodes": [0]}],
    }
    return json.dumps(tree | top)


def glb():
    tree = gltf(uri=None).encode()
    tree += b" " * (-len(tree) % 4)
    chunks = struct.pack("<I4s", len(tree), b"JSON") + tree
    chunks += struct.pack("<I4s", len(GLTF_DATA), b"BIN") + GLTF_DATA
    return struct.pack("<4sII", b"glTF", 2, 12 + len(chunks)) + chunks


def threemf(objects="", build='<item objectid="1"/>', edit=str, files=()):
    vertices = "".join(f'<vertex x="{x}" y="{y}" z="{z}"/>' for x, y, z in VERTICES)
    triangles = "".join(f'<triangle v1="{a}" v2="{b}" v3="{c}"/>' for a, b, c in TRIANGLES)
    model = (
        '<model xmlns="http://schemas.microsoft.com/3dmanufacturing/core/2015/02"><resources>'
        f'<object id="1" name="pyramid"><mesh><vertices>{vertices}</vertices>'
        f"<triangles>{triangles}</triangles></mesh></object>{objects}</resources>"
        f"<build>{build}</build></model>"
    )
    with zipfile.ZipFile(content := io.BytesIO(), "w") as archive:
        archive.writestr(zipfile.ZipInfo("3D/3dmodel.model"), edit(model))
        for name, text in files:
            archive.writestr(name, text)
    return content.getvalue()


def step(faces=FACES, unit="SI_UNIT(.MILLI.,.METRE.)", name="pyramid"):
    """The pyramid as a faceted solid. `unit` may be "INCH"."""
    entities = []

    def add(text):
        entities.append(f"#{len(entities) + 1}={text};\n")
        return f"#{len(entities)}"

    def triple(kind, values):
        return add(f"{kind}('',({','.join(f'{x:.6f}' for x in values)}))")

    points, sides = [triple("CARTESIAN_POINT", vertex) for vertex in VERTICES], []
    for face in faces:
        a, b, c = np.array(VERTICES)[list(face[:3])]
        axes = [triple("DIRECTION", way) for way in (np.cross(b - a, c - a), b - a)]
        frame = add(f"AXIS2_PLACEMENT_3D('',{points[face[0]]},{','.join(axes)})")
        loop = add(f"POLY_LOOP('',({','.join(points[i] for i in face)}))")
        bound, plane = add(f"FACE_OUTER_BOUND('',{loop},.T.)"), add(f"PLANE('',{frame})")
        sides.append(add(f"FACE_SURFACE('',({bound}),{plane},.T.)"))
    shell = add(f"CLOSED_SHELL('',({','.join(sides)}))")
    solid = add(f"FACETED_BREP('',{shell})")
    if unit == "INCH":
        millimetre = add("(LENGTH_UNIT()NAMED_UNIT(*)SI_UNIT(.MILLI.,.METRE.))")
        inch = add(f"LENGTH_MEASURE_WITH_UNIT(LENGTH_MEASURE(25.4),{millimetre})")
        powers = add("DIMENSIONAL_EXPONENTS(1.,0.,0.,0.,0.,0.,0.)")
        length = add(f"(CONVERSION_BASED_UNIT('INCH',{inch})LENGTH_UNIT()NAMED_UNIT({powers}))")
    else:
        length = add(f"(LENGTH_UNIT()NAMED_UNIT(*){unit})")
    space = add(
        f"(GEOMETRIC_REPRESENTATION_CONTEXT(3)GLOBAL_UNIT_ASSIGNED_CONTEXT(({length}))"
        "REPRESENTATION_CONTEXT('',''))"
    )
    shape = add(f"FACETED_BREP_SHAPE_REPRESENTATION('',({solid}),{space})")
    field = add("APPLICATION_CONTEXT('design')")
    context = add(f"PRODUCT_CONTEXT('',{field},'mechanical')")
    product = add(f"PRODUCT('{name}','{name}','',({context}))")
    version = add(f"PRODUCT_DEFINITION_FORMATION('','',{product})")
    stage = add(f"PRODUCT_DEFINITION_CONTEXT('part definition',{field},'design')")
    definition = add(f"PRODUCT_DEFINITION('','',{version},{stage})")
    owner = add(f"PRODUCT_DEFINITION_SHAPE('','',{definition})")
    add(f"SHAPE_DEFINITION_REPRESENTATION({owner},{shape})")
    return (
        "ISO-10303-21;\nHEADER;\nFILE_DESCRIPTION((''),'2;1');\n"
        "FILE_NAME('','',(''),(''),'','','');\nFILE_SCHEMA(('AUTOMOTIVE_DESIGN'));\nENDSEC;\n"
        f"DATA;\n{''.join(entities)}ENDSEC;\nEND-ISO-10303-21;\n"
    )


TEXT = {"a.obj": OBJ, "a.off": OFF, "text.stl": STL, "ascii.ply": ply("ascii").decode()}
SAMPLES = {
    **{name: content.encode() for name, content in TEXT.items()},
    **{f"{format}.ply": ply(format) for format in PLY_FORMATS},
    "binary.stl": binary_stl(),
    "a.gltf": gltf().encode(),
    "a.glb": glb(),
    "a.3mf": threemf(),
}


def expected_edges(name):
    return segments(VERTICES, FACES if name.endswith(("obj", "off", "ply")) else TRIANGLES)
