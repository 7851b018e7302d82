"""geo() and geonear, against the haversine formula and pyproj."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pyproj import Geod
from sklearn.neighbors import KNeighborsRegressor

from knncli import Session
from knncli.model.evaluation.decision_map import choose_plane

import reference
from helpers import column, failure, with_data


def globe(seed, rows=40):
    """Places all over, and many of them close to a pole or the date line."""
    random = np.random.default_rng(seed)
    lat = random.uniform(-90, 90, rows)
    lon = random.uniform(-180, 180, rows)
    lat[:8] = 90 - random.uniform(0, 0.01, 8)
    lon[8:16] = random.choice([-1, 1], 8) * (180 - random.uniform(0, 0.01, 8))
    lat[8:16] = random.uniform(0, 0.01, 8)
    return pd.DataFrame({"id": random.permutation(rows) + 1, "lat": lat, "lon": lon})


def by_distance(place, others, distance=reference.great_circle):
    return sorted((distance(place, (row.lat, row.lon)), row.id) for row in others.itertuples())


def on_ellipsoid(first, second):
    return Geod(ellps="WGS84").inv(first[1], first[0], second[1], second[0])[2] / 1000


@given(st.integers(0, 10**6), st.sampled_from([1, 800, 15_000, 30_000]))
def test_a_place_alone_is_in_great_circle_kilometres(seed, radius):
    frame = globe(seed)
    session = Session(frame)
    session.run(f"knnfind geo(lat lon), radius({radius}) id(id) long")
    for (own, *place), pairs in session.data.groupby(["id", "lat", "lon"]):
        expected = [
            pair for pair in by_distance(place, frame[frame.id != own]) if pair[0] <= radius
        ]
        assert set(pairs.nn.dropna()) == {neighbor for _, neighbor in expected}
        np.testing.assert_allclose(pairs.nn_dist.dropna(), [km for km, _ in expected], rtol=1e-8)


def test_a_pole_and_the_date_line_are_one_place_however_written():
    session = with_data(
        lat=[90, 90, 10, 10, 0, 0, 0], lon=[5, -120, 180, -180, 50, 50.00001, 49.99999]
    )
    found = session.run("knnfind geo(lat lon), k(1) generate(n)")
    assert column(session, "n_dist1")[:4] == [0, 0, 0, 0]
    assert (column(session, "n1")[4], found["N_tied"]) == (6, 1)


def test_votes_weigh_kilometres_also_in_a_saved_model():
    frame = globe(1, 80).assign(q=np.arange(80.0))
    radians = np.radians(frame[["lat", "lon"]])
    peer = KNeighborsRegressor(5, weights="distance", metric="haversine")
    session = Session(frame[:60])
    session.run("knnregress q geo(lat lon), k(5) vote(inverse); estimates save m; estimates use m")
    session.data = frame[60:]
    session.run("predict f")
    np.testing.assert_allclose(
        session.data.f, peer.fit(radians[:60], frame.q[:60]).predict(radians[60:])
    )
    assert "between -90 and 90" in failure(session, "replace lat = 91 in 1; predict g").message


@pytest.mark.parametrize("options", ["", "ranks", "relevance(eta)"])
def test_among_other_terms_a_place_has_one_scale(options):
    """So turning the globe about its axis changes no distance. Relevance is judged axis by axis."""
    frame = globe(2).assign(size=np.arange(40.0) ** 2, q=np.arange(40.0) % 7)
    turned = frame.assign(lon=(frame.lon + 270) % 360 - 180)
    distances = []
    for data in (frame, turned):
        session = Session(data)
        session.run(f"knnregress q std(geo(lat lon) size), k(2) {options}; predict d*, distances")
        distances.append(session.data.d2)
    np.testing.assert_allclose(*distances)


def test_auto_keeps_a_place_whole():
    frame = globe(3, 200).assign(noise=np.arange(200) % 7 / 2, north=lambda rows: rows.lat > 20)
    fit = Session(frame).run("discrim knn geo(lat lon) *, group(north) auto")
    assert "std(geo(lat lon) noise)" in fit["refit"]
    assert fit["cv"]["error_rate"] < 0.1


@pytest.mark.parametrize(
    ("terms", "message"),
    [
        ("geo(lat), k(1)", "geo(latitude longitude)"),
        ("geo(lat, lon), k(1)", "leave out the comma"),
        ("geo(lon lat), k(1)", "latitude first"),
        ("geo(lat lon) lat, k(1)", "lat is in two terms"),
        ("geo(lat lon), k(1) measure(L1)", "needs measure(L2)"),
        ("geo(lat lon), k(1) mahalanobis", "use std()"),
    ],
)
def test_what_a_place_cannot_go_with(terms, message):
    assert message in failure(Session(globe(0)), f"knnfind {terms}").message


GEONEAR = "geonear base lat lon using places.csv, neighbors(id lat lon)"


def base_and_places(seed):
    places = globe(seed)
    places.to_csv("places.csv", index=False)
    base = pd.concat([globe(seed + 1, 20).assign(id=lambda rows: rows.id + 100), places[:5]])
    return base.rename(columns={"id": "base"}), places


@pytest.mark.parametrize(
    ("options", "distance"),
    [
        ("", reference.great_circle),
        ("ellipsoid", on_ellipsoid),
        ("radius(1000)", lambda first, second: reference.great_circle(first, second, 1000)),
    ],
)
@pytest.mark.parametrize("seed", range(3))
def test_geonear_wide_and_long(options, distance, seed):
    base, places = base_and_places(seed)
    session = Session(base)
    session.run(f"{GEONEAR} nearcount(3) ignoreself {options}")
    wide = session.data
    session.run(f"{GEONEAR} long nearcount(2) within(2000) limit(6) miles {options}")
    long = session.data
    assert wide.base.tolist() == sorted(base.base)
    assert long.base.is_monotonic_increasing
    for row in wide.itertuples():
        ranked = by_distance((row.lat, row.lon), places, distance)
        found = [(row.km_to_nid1, row.nid1), (row.km_to_nid2, row.nid2), (row.km_to_nid3, row.nid3)]
        np.testing.assert_allclose(found, [pair for pair in ranked if pair[1] != row.base][:3])
        in_miles = [(km / 1.609344, id) for km, id in ranked]
        kept = in_miles[: min(max(2, sum(miles <= 2000 for miles, _ in in_miles)), 6)]
        np.testing.assert_allclose(long[long.base == row.base][["mi_to_id", "id"]], kept, atol=1e-9)


def test_geonear_settles_ties_by_id_and_keeps_all_at_distance_0():
    pd.DataFrame({"id": [9, 3, 5, 3], "lat": [0, 0, 1, 0], "lon": 0}).to_csv(
        "places.csv", index=False
    )
    session = with_data(base=[2, 1, 3], lat=[0, 0.9, np.nan], lon=[0, 0, 0])
    session.run(f"{GEONEAR} genstub(near)")
    assert column(session, "near") == [5, 3, None]
    session.run(f"{GEONEAR} long nearcount(0)")
    assert (column(session, "base"), column(session, "id")) == ([2, 2, 3], [3, 9, None])


@pytest.mark.parametrize(
    ("change", "options", "code"),
    [
        ("replace base = 1", "", 459),
        ("replace lon = 181 in 2", "", 198),
        ("", "nearcount(41)", 2001),
        ("", "within(5)", 198),
        ("generate nid = 0", "", 110),
    ],
)
def test_geonear_refuses(change, options, code):
    session = Session(base_and_places(0)[0])
    session.run(change)
    before = session.data
    assert failure(session, f"{GEONEAR} {options}").code == code
    pd.testing.assert_frame_equal(session.data, before)


@pytest.mark.parametrize(
    "command",
    [
        "knnfind geo(lat lon), k(1) impute(mean)",
        "knnfind geo(lat lon) size, k(1) auto",
        "knnoutlier geo(lat lon) size, auto",
    ],
)
def test_no_place_is_made_up(command):
    session = Session(globe(0).assign(size=np.arange(40) / 3))
    found = session.run(f"replace lat = . in 1; {command}")
    assert (found["N"], found["N_missing"]) == (39, 1)
    assert ("Standardized: geo(lat lon) size" in found.text) == ("auto" in command)


def test_beside_ranks_a_place_counts_as_one_ranked_variable():
    frame = globe(4).assign(area=np.arange(40.0) ** 2)
    lat, lon = np.radians([frame.lat, frame.lon])
    points = np.column_stack([np.cos(lat) * np.cos(lon), np.cos(lat) * np.sin(lon), np.sin(lat)])
    points /= np.sqrt(12 * points.var(axis=0, ddof=1).sum())
    points = np.column_stack([points, np.arange(40) / 40])
    expected = np.sort(np.linalg.norm(points[:, None] - points, axis=2), axis=1)[:, 1]
    session = Session(frame)
    session.run(
        "knnfind geo(lat lon) area, k(1) ranks generate(n);"
        "knnregress id geo(lat lon) area, k(2) ranks; estimates save m; estimates use m;"
        "predict d*, distances"
    )
    np.testing.assert_allclose(session.data.n_dist1, expected)
    np.testing.assert_allclose(session.data.d2, expected)


@pytest.mark.parametrize("options", ["", "relevance(eta)"])
def test_a_map_has_longitude_across(options):
    session = Session(globe(0))
    session.run(f"knnregress id geo(lat lon), k(3) {options}")
    assert choose_plane(session._workspace.current_model().fit, []).names == ["lon", "lat"]


def test_geonear_takes_a_header_in_any_case():
    pd.DataFrame({"Site": [7, 8], "Lat": 0, "Long": [0, 50]}).to_csv("places.csv", index=False)
    session = with_data(base=[1], lat=[0], lon=[49])
    session.run("geonear base lat lon using places.csv, neighbors(site lat long)")
    assert column(session, "nid") == [8]
