import numpy as np

from forcedchoice.charts.banks import correlation_map


def test_long_trait_names_are_cut_on_the_axes_but_stay_apart():
    traits = [f"<Openness> to experience, facet {number}" for number in (1, 2)]
    made = correlation_map(traits, np.eye(2))
    assert made.layout.yaxis.ticktext == ("&lt;Openness&gt; to exp…",) * 2
    assert made.layout.yaxis.tickvals == made.data[0].y and len(set(made.data[0].y)) == 2
