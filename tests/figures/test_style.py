import numpy as np
import pytest
from scipy.spatial.distance import pdist

from clustering.figures.style import COLOURS

# Colour vision simulation in linear RGB, from Machado, Oliveira and Fernandes (2009).
VISION_MATRICES = {
    "normal": np.eye(3),
    "protanopia": [[0.152, 1.053, -0.205], [0.115, 0.786, 0.099], [-0.004, -0.048, 1.052]],
    "deuteranopia": [[0.367, 0.861, -0.228], [0.280, 0.673, 0.047], [-0.012, 0.043, 0.969]],
}
RGB_TO_XYZ = np.array(
    [[0.4124, 0.3576, 0.1805], [0.2126, 0.7152, 0.0722], [0.0193, 0.1192, 0.9505]]
)


@pytest.mark.parametrize("vision", VISION_MATRICES)
def test_palette_colours_are_distinct_in_cielab(vision):
    rgb = np.array([list(bytes.fromhex(colour[1:])) for colour in COLOURS]) / 255
    linear_rgb = ((rgb + 0.055) / 1.055) ** 2.4
    perceived = np.clip(linear_rgb @ np.transpose(VISION_MATRICES[vision]), 0, 1)
    x, y, z = np.cbrt(perceived @ RGB_TO_XYZ.T / RGB_TO_XYZ.sum(axis=1)).T
    assert pdist(np.column_stack([116 * y, 500 * (x - y), 200 * (y - z)])).min() > 15
