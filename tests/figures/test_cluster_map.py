"""The contract between `build_cluster_map` and point_layer.js, which no type checker covers."""

import re

import pytest

from clustering import analyse, load
from clustering.figures.cluster_map import build_cluster_map
from clustering.figures.style import SYMBOLS
from clustering.pipeline.geographic_summary import summarise_locations


@pytest.fixture(scope="module")
def layer():
    result = analyse(load("sample:venues"))
    cluster_map = build_cluster_map(result, summarise_locations(result), has_tiles=False)
    (point_layer,) = cluster_map.cluster_layer._children.values()
    return point_layer


def test_script_reads_exactly_the_keys_that_python_passes(layer):
    assert set(re.findall(r"\bdata\.(\w+)", layer.script)) == set(layer.data)


def test_script_defines_every_marker_symbol(layer):
    assert set(re.findall(r'"([\w-]+)": build', layer.script)) == {*SYMBOLS, "circle-open"}


def test_template_renders_the_script_and_its_data(layer):
    """streamlit-folium catches an UndefinedError from this call, and then draws nothing."""
    code = layer._template.module.script(layer)
    assert layer.script in code
    assert '"points": [[' in code
