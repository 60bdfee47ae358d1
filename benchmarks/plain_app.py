"""The dashboard benchmark's baseline: a minimal Streamlit script with SciPy and Plotly."""

import os
from pathlib import Path

import pandas as pd
import plotly.figure_factory as figure_factory
import streamlit as st
from scipy.cluster.hierarchy import linkage
from scipy.spatial.distance import pdist

blogs = pd.read_csv(
    Path(os.environ["GROUPFINDER_DATA"], "book/blogdata.txt"), sep="\t", index_col=0, quoting=3
)
k = st.number_input("Number of groups", 2, value=5)
tree = linkage(pdist(blogs, "correlation"), "average")
figure = figure_factory.create_dendrogram(
    blogs.to_numpy(),
    orientation="left",
    labels=blogs.index.tolist(),
    distfun=lambda values: pdist(values, "correlation"),
    linkagefun=lambda distances: linkage(distances, "average"),
    color_threshold=tree[-k + 1, 2],
)
# create_dendrogram sets an infinite width, which st.plotly_chart rejects.
st.plotly_chart(figure.update_layout(width=900, height=1600, title=f"Cut: {k} groups"))
