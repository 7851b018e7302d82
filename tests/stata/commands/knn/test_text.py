"""text() in each command, against the plain reference and scikit-learn."""

import pickle

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline

from knncli import KNNClassifier, Session
from knncli.compute import text_keys
from knncli.learning.text_features import words_of

import reference
from helpers import SAMPLES, column, failure, printed, with_data


def airports():
    frame = pd.read_csv(SAMPLES / "airports.csv").sample(400, random_state=0, ignore_index=True)
    name = frame.name.str.lower().str.replace("[^a-z ]", "", regex=True)
    return frame.assign(name=name, north=(frame.lat > 42).astype(int))


def complaints(rows=300, seed=0):
    """Each topic has words of its own, among many that say nothing."""
    random = np.random.default_rng(seed)
    topics = {"bill": ["invoice", "charged", "refund"], "post": ["parcel", "late", "courier"]}
    filler = ["".join(random.choice(list("abcdefghijklmnop"), 5)) for _ in range(200)]
    topic = random.choice(list(topics), rows)
    said = [" ".join([random.choice(topics[own]), *random.choice(filler, 4)]) for own in topic]
    return pd.DataFrame({"topic": topic, "said": said, "x": random.normal(size=rows)})


def distances_found(session, command):
    session.run(f"set type double; {command} generate(n)")
    return session.data.filter(regex=r"^n_dist").to_numpy(float)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("I.B.M.'s  Café", ["ibms", "cafe"]),
        ("Rolls-Royce (UK), Ltd.", ["rolls", "royce", "uk", "ltd"]),
        ("AT&T 3.5%", ["at", "&", "t", "3.5", "%"]),
        ("STRAßE Ｎｏ１", ["strasse", "no1"]),
        ("हिन्दी भाषा", ["हिन्दी", "भाषा"]),
        ("---", ["---"]),
    ],
)
def test_words(text, words):
    assert words_of(text) == words


TEXTS = st.lists(st.text("abc", min_size=1, max_size=4), min_size=1, max_size=3).map(" ".join)


@settings(max_examples=40)
@given(st.lists(TEXTS, min_size=1, max_size=12), st.lists(TEXTS | st.just("zz"), min_size=1))
def test_the_nearest_texts_are_the_references(tmp_path_factory, texts, queries):
    path = tmp_path_factory.mktemp("texts") / "texts.csv"
    pd.DataFrame({"name": texts}).to_csv(path, index=False)
    found = distances_found(with_data(name=queries), f'knnfind text(name) using "{path}", k(3)')
    cosines = np.pad(reference.text_cosines(texts, queries), ((0, 0), (0, 3)))
    best = -np.sort(-cosines, axis=1)[:, :3]
    np.testing.assert_allclose(found, np.where(best > 0, 1 - best, np.nan), atol=1e-12)


def test_posteriors_are_those_of_scikit_learns_pipeline():
    frame = complaints()
    session = Session(frame)
    session.run("discrim knn text(said) in 1/200, group(topic) k(7) priors(proportional)")
    session.run("predict double p*, pr")
    vectorizer = TfidfVectorizer(analyzer=reference.text_features, sublinear_tf=True)
    pipeline = make_pipeline(vectorizer, KNeighborsClassifier(7, metric="cosine"))
    expected = pipeline.fit(frame.said[:200], frame.topic[:200]).predict_proba(frame.said)
    np.testing.assert_allclose(session.data[["p1", "p2"]], expected)


@pytest.mark.parametrize("scale", [1, 1e-8, 1e8])
def test_beside_a_number_text_adds_twice_one_minus_its_cosine(scale):
    frame = airports().assign(lat=lambda frame: frame.lat * scale)
    squares = 2 - 2 * np.array(reference.text_cosines(frame.name, frame.name)).clip(max=1)
    squares += np.subtract.outer(frame.lat.to_numpy(), frame.lat.to_numpy()) ** 2
    np.fill_diagonal(squares, np.inf)
    found = distances_found(Session(frame), "knnfind text(name) lat, k(4)")
    np.testing.assert_allclose(found, np.sort(squares, axis=1)[:, :4] ** 0.5, atol=1e-7)


def test_two_texts_give_the_mean_of_their_distances():
    frame = airports()[:80].assign(other=lambda frame: frame.name.to_numpy()[::-1])
    cosines = np.mean([reference.text_cosines(frame[c], frame[c]) for c in ("name", "other")], 0)
    np.fill_diagonal(cosines, -1)
    found = distances_found(Session(frame), "knnfind text(name) text(other), k(1)")
    np.testing.assert_allclose(found[:, 0], 1 - cosines.max(axis=1))


def test_each_fold_learns_its_own_vocabulary():
    session = Session(airports().assign(fold=np.arange(400) % 2))
    session.run("knnregress lat text(name), k(3) vote(inverse) folds(fold); predict double v, cv")
    session.run("knnregress lat text(name) if fold, k(3) vote(inverse); predict double w")
    held_out = session.data.query("fold == 0")
    np.testing.assert_allclose(held_out.v, held_out.w)


def test_empty_text_is_missing_and_unknown_text_has_no_neighbors():
    session = Session(complaints())
    session.run("discrim knn text(said), group(topic) k(3)")
    session.data = pd.DataFrame({"said": ["late parcel", " ", "Привет"]})
    notes = " ".join(session.run("predict p").notes)
    assert column(session, "p") == ["post", None, None]
    assert "1 observation: every predictor is missing" in notes
    assert "1 observation: the text has no word" in notes


def test_beside_other_terms_unknown_text_is_counted_and_they_decide():
    session = with_data(said=["ab", "cd", "ef"], x=[0, 10, 20], y=[1, 2, 3])
    session.run("knnregress y text(said) x, k(1)")
    session.data = pd.DataFrame({"said": ["zz"], "x": [19]})
    assert "in 1 observation, the text has no word" in " ".join(session.run("predict p").notes)
    assert column(session, "p") == [3]


def test_listings_show_the_text():
    session = Session(pd.DataFrame({"said": ["late parcel", "late " * 30, "zz"], "g": [1, 2, 1]}))
    listed = printed(session, "knnfind text(said), k(1)")
    assert "late parcel" in listed
    assert "late la..." in listed
    assert "1 observation with no neighbor" in listed
    session.run("discrim knn text(said), group(g) k(2)")
    assert "late la..." in printed(session, "estat neighbors in 1")


def test_text_with_nothing_in_common_is_the_furthest_outlier():
    session = with_data(said=["late parcel", "late post", "parcel post", "zz"])
    assert "text(said) zz" in printed(session, "knnoutlier text(said), k(2) generate(s) top(1)")
    assert column(session, "s")[3] == pytest.approx(1)


def test_gaps_are_filled_from_like_texts():
    session = with_data(
        item=["red apple", "green apple", "steel bolt", "steel bolts", "red apples", ""],
        price=[1, 2, 50, np.nan, np.nan, 9],
    )
    session.run("knnimpute price text(item), k(1) replace")
    assert column(session, "price") == [1, 2, 50, 50, 1, 9]
    assert column(session, "item")[5] is None


def test_auto_uses_free_text_and_is_not_flattered_by_it():
    frame = complaints()
    fit = Session(frame).run("discrim knn *, group(topic) auto")
    assert "Scored by their words: said" in fit.text
    assert fit["errors"]["folds"]["error"] < 0.03
    noise = frame.assign(topic=frame.topic.sample(frac=1, random_state=1).to_numpy())
    assert Session(noise).run("discrim knn *, group(topic) auto")["errors"]["folds"]["error"] > 0.4


def test_an_estimator_with_text_can_be_pickled_and_forgets_what_it_scored(monkeypatch):
    monkeypatch.setattr(text_keys, "MOST_PASSING_TEXTS", 50)
    frame = complaints()
    model = KNNClassifier(auto=True).fit(frame[["said", "x"]], frame.topic)
    sizes = []
    for seed in range(1, 7):
        new = complaints(100, seed)
        assert model.score(new, new.topic) > 0.9
        sizes.append(len(pickle.dumps(model)))
    assert sizes[-1] < sizes[1] + 500
    assert pickle.loads(pickle.dumps(model)).score(frame, frame.topic) > 0.9


def test_texts_whose_hashes_collide_stay_apart(monkeypatch):
    monkeypatch.setattr(text_keys, "_hash", lambda text: 7.0)
    session = with_data(name=["acme ltd", "bolt inc", "acme", "bolt"])
    session.run("knnfind text(name), k(1) generate(n)")
    assert column(session, "n1") == [3, 4, 1, 2]


@pytest.mark.parametrize("options", ["k(3) vote(inverse)", "auto"])
def test_a_saved_model_keeps_its_text(options, tmp_path):
    new = complaints(30, seed=1)
    session = Session(complaints())
    session.run(f'discrim knn text(said) x, group(topic) {options}; estimates save "{tmp_path}/m"')
    session.data = new
    session.run("predict double p*, pr")
    later = Session(new)
    later.run(f'estimates use "{tmp_path}/m"; predict double p*, pr')
    pd.testing.assert_frame_equal(later.data, session.data)


@pytest.mark.parametrize(
    "after",
    [
        "estat importance; estat drift; estat condense; estat summarize; estat grsummarize",
        "estat list in 1/3; estat metrics, loo; estat calibration; predict s, set",
        "estimates store a; discrim knn x, group(topic) k(5); estimates store b;"
        "estimates compare, folds(3)",
    ],
)
def test_what_follows_a_fit(after):
    session = Session(pd.concat([complaints(80), pd.DataFrame({"topic": ["bill"], "said": "я"})]))
    session.run("replace x = 0 in l; discrim knn text(said), group(topic) k(5)")
    assert "nan" not in session.run(after).text.split()


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("knnfind said, k(1)", "text(said)"),
        ("knnfind text(x), k(1)", "tostring"),
        ("knnfind text(said) x, k(1) measure(L1)", "leave out measure()"),
        ("knnfind text(said) x, k(1) pca(1)", "cannot go with text()"),
        ("discrim lda text(said) x, group(topic)", "only for the nearest"),
        ("regress x text(said)", "only for the nearest"),
        ("discrim knn text(said) x, group(topic) k(1) impute(knn)", "impute(mean)"),
    ],
)
def test_refusals(command, message):
    assert message in failure(Session(complaints(20)), command).message


def test_letters_with_strokes_are_plain_letters():
    session = Session(
        pd.DataFrame({"name": ["Bodø", "Bodo", "Łódź", "Lodz", "Đà Nẵng", "Da Nang"]})
    )
    session.run("knnfind text(name), k(1) generate(n); assert n_dist1 == 0")
    assert session.data.n1.tolist() == [2, 1, 4, 3, 6, 5]
