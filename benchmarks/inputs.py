"""Generators of synthetic tables, texts and feeds."""

import numpy as np
import pandas as pd

from benchmarks.methods import generate_blobs
from benchmarks.topics import generate_texts

POSTS_PER_FEED = 20


def generate_customers(row_count):
    """Return names, twelve numeric columns with many zeros, coordinates and a category."""
    rng = np.random.default_rng(row_count)
    values = generate_blobs(row_count, 12, 2.0, 6).clip(0).round(3)
    table = pd.DataFrame(values).add_prefix("measure ")
    table.insert(0, "Name", [f"customer {index}" for index in range(row_count)])
    table[["Latitude", "Longitude"]] = generate_blobs(row_count, 2, 0.7, 6) + np.array([45, 10])
    return table.assign(Region=rng.choice(list("abcde"), row_count))


def generate_comments(row_count):
    names = [f"reader {index}" for index in range(row_count)]
    return pd.DataFrame({"Name": names, "Comment": generate_texts(row_count)})


def generate_feeds(feed_count):
    """Return RSS documents by URL path. Each post has 150 words."""
    texts = generate_texts(feed_count * POSTS_PER_FEED * 10).to_numpy()

    def format_item(sentences):
        title, description = sentences[0], " ".join(sentences)
        return f"<item><title>{title}</title><description>{description}</description></item>"

    return {
        f"/{index}.rss": (
            f'<rss version="2.0"><channel><title>Feed {index}</title>'
            f"{''.join(map(format_item, posts))}</channel></rss>"
        ).encode()
        for index, posts in enumerate(texts.reshape(feed_count, POSTS_PER_FEED, 10))
    }
