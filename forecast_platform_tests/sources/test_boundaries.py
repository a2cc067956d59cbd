import json

import numpy as np
import pytest
import shapefile
import shapely
from pyproj import Geod

from forecast_platform.demo.packing import zip_bytes
from forecast_platform.domain.errors import InputError
from forecast_platform.sources import boundaries
from forecast_platform.sources.boundaries import read_boundaries, simplify

WEST, EAST = shapely.box(-80, 49, -79, 50), shapely.box(-79, 49, -77, 50)


def geojson(**shapes):
    features = [
        {"properties": {"fed_code": [key[1:]]}, "geometry": shape.__geo_interface__} for key, shape in shapes.items()
    ]
    return json.dumps({"features": features}).encode()


def read(folder, name, content):
    (folder / "maps").mkdir(parents=True, exist_ok=True)
    (folder / "maps" / name).write_bytes(content)
    return read_boundaries(folder)["boundaries"]


def test_areas_agree_with_the_ellipsoid_unless_published(tmp_path):
    ridings = read(tmp_path, "ridings_2.geojson", geojson(r35002=EAST, r35001=WEST))
    areas = [abs(Geod(ellps="GRS80").geometry_area_perimeter(shape)[0]) / 1e6 for shape in (WEST, EAST)]
    assert ridings.area_km2.tolist() == pytest.approx(areas, rel=0.01)
    assert shapely.contains_xy(shapely.from_wkt(ridings.outline), ridings.x_km, ridings.y_km).all()
    revised = read(tmp_path, "area_2.csv", b"riding,area_km2\n35002,12.5\n")
    assert revised.area_km2.tolist() == [ridings.area_km2[0], 12.5]


def test_topojson_gives_what_geojson_gives(tmp_path):
    shared, west, east = [[2, 0], [0, 2]], [[2, 2], [-2, 0], [0, -2], [2, 0]], [[2, 0], [4, 0], [0, 2], [-4, 0]]
    geometries = [
        {"type": "Polygon", "arcs": [[0, 1]], "properties": {"fed_num": "35001"}},
        {"type": "MultiPolygon", "arcs": [[[2, ~0]]], "properties": {"fed_num": "35002"}},
    ]
    topology = {
        "transform": {"scale": [0.5, 0.5], "translate": [-80, 49]},
        "arcs": [shared, west, east],
        "objects": {"ridings": {"geometries": geometries}},
    }
    decoded = read(tmp_path / "topo", "ridings_2.topojson", json.dumps(topology).encode())
    plain = read(tmp_path / "geo", "ridings_2.geojson", geojson(r35001=WEST, r35002=EAST))
    np.testing.assert_allclose(decoded[["area_km2", "x_km", "y_km"]], plain[["area_km2", "x_km", "y_km"]])


def test_a_shapefiles_records_are_dissolved_by_riding(tmp_path):
    with shapefile.Writer(tmp_path / "FED") as writer:
        writer.field("FED_NUM", "N")
        for riding, left_km in ((35001, 0), (35002, 10), (35001, 30)):
            writer.record(riding)
            writer.shape(shapely.box(7e6 + 1000 * left_km, 1e6, 7e6 + 1000 * (left_km + 10), 1.01e6))
    archive = zip_bytes({f"SHP/{path.name}": path.read_bytes() for path in tmp_path.glob("FED.*")})
    assert read(tmp_path, "ridings_2.zip", archive).area_km2.tolist() == [200, 100]


def test_a_city_riding_keeps_its_shape_beside_a_vast_one(monkeypatch):
    monkeypatch.setattr(boundaries, "MAP_BYTES", 5000)
    angles = np.linspace(0, 2 * np.pi, 5000, endpoint=False)
    coast = (1 + 0.2 * np.sin(7 * angles) + 0.01 * np.sin(300 * angles)) * np.array([np.cos(angles), np.sin(angles)])
    shapes = np.array([shapely.Polygon(5000 + radius_km * coast.T) for radius_km in (1, 800)])
    outlines = simplify(shapes)
    assert sum(map(len, outlines)) <= 5000
    assert (
        shapely.area(shapely.symmetric_difference(shapes, shapely.from_wkt(outlines))) < 0.05 * shapely.area(shapes)
    ).all()


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("ridings_2.geojson", geojson(r35001=WEST), "has 1 ridings, not 2"),
        ("ridings_2.geojson", geojson(r35001=WEST, r35002=EAST)[:-20], "not readable"),
        ("ridings_1.geojson", geojson(r35001=shapely.Point(-80, 49)), "has no area"),
        ("ridings_1.geojson", geojson(r35001=shapely.box(49, -120, 50, -119)), "neither longitude and latitude"),
        ("ridings_1.topojson", b"[]", "not readable"),
        ("ridings_1.zip", b"<html>", "not readable"),
        ("ridings_1.zip", zip_bytes({"a.shp": b"", "a.dbf": b""}), "not readable"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_faulty_file_is_named_with_its_cause(tmp_path, name, content, cause):
    with pytest.raises(InputError, match=f"{name}: .*{cause}"):
        read(tmp_path, name, content)


def test_without_maps_the_table_is_empty(tmp_path):
    assert read_boundaries(tmp_path)["boundaries"].empty


def test_real_maps_are_whole_and_small(real_data):
    for name, ridings in read_boundaries(real_data)["boundaries"].groupby("map"):
        assert len(ridings) == int(name)
        assert ridings.outline.str.len().sum() <= 600_000
        assert (shapely.area(shapely.from_wkt(ridings.outline)) > 1).all()
