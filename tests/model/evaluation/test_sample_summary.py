import numpy as np

from helpers import with_data


def test_every_level_is_summarized():
    session = with_data(c=np.arange(300) // 2, g=["a", "b"] * 150)
    stats = session.run("quietly discrim knn i.c, group(g) k(1); estat summarize")["stats"]
    assert list(stats.index) == [f"c={level}" for level in range(150)]
