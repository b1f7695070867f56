from itertools import chain

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from recall.search.credit import strongest


@settings(derandomize=True, deadline=None, max_examples=200)
@given(st.lists(st.lists(st.sampled_from([0, 30, 35, 50, 100]), max_size=6), max_size=4))
def test_the_reasons_of_a_title_are_its_strongest_and_then_its_earliest(lists):
    parts, titles = list(chain(*lists)), [title for title, held in enumerate(lists) for _ in held]
    strong = [at for at, title in enumerate(titles) if parts[at] > 0.35 * max(lists[title])]
    strong.sort(key=lambda at: -parts[at])
    wanted = [at for title in range(len(lists)) for at in [at for at in strong if titles[at] == title][:3]]
    assert strongest(np.array(parts, np.int32), np.array(titles, np.int64), len(lists)).tolist() == wanted
