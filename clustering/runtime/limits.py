"""Size, time and rate limits for a host with two cores and 1 GB. Some scale with the memory."""

from clustering.runtime.memory import get_host_memory

MB = 1024 * 1024
MEMORY_BYTES = get_host_memory()
# The working memory of the largest job, excluding its input.
JOB_BYTES = int(0.4 * MEMORY_BYTES)

# Parsing a table peaks at about 45 bytes per cell, in addition to the uploaded file.
FILE_BYTES = min(200 * MB, MEMORY_BYTES // 9)
TABLE_CELLS = min(20_000_000, MEMORY_BYTES // 90 // 100_000 * 100_000)
TABLE_ROWS = 2_000_000
TABLE_COLUMNS = 25_000
# A workbook is a zip archive, and a small archive can decompress to gigabytes.
UNPACKED_BYTES = 300 * MB
# Workbook cells are parsed into Python objects, which take several times the memory of a float.
WORKBOOK_CELLS = 5_000_000
# Parsed JSON takes about ten times the memory of its text.
GEOJSON_BYTES = FILE_BYTES // 8
# Sums of squared distances must not overflow.
MAX_MAGNITUDE = 1e100

FEEDS = 500
# The decompressed size, against zip bombs; the total time with redirects, against slow servers.
DOWNLOAD_BYTES = 10 * MB
DOWNLOAD_SECONDS = 20.0
REDIRECTS = 5
CONCURRENT_DOWNLOADS = 16
CONCURRENT_DOWNLOADS_PER_HOST = 4
# The text retained per feed, so that 500 feeds fit in memory.
FEED_CHARACTERS = 400_000
# Even empty entries cost time and memory, and feedparser's run time grows with the tag count.
FEED_ENTRIES = 1_000
FEED_TAGS = 50_000
FEED_CACHE_BYTES = 50 * MB
# A sample dataset's download blocks the page, which shows a fallback after this timeout.
SAMPLE_SECONDS = 5.0
# A failed download is cached for this long, so that it does not block every rerun.
SAMPLE_RETRY_SECONDS = 300.0
# The most frequent words are retained; more make the table slow to render and add little.
WORDS = 10_000
# In LSA, words with a low document frequency cost memory and relate almost no documents.
TOPIC_WORDS = 50_000

# Public geocoders require moderate use. All sessions share the rate limit; a batch takes 5 minutes.
GEOCODE_ADDRESSES = 300
GEOCODE_INTERVAL_SECONDS = 1.0
GEOCODE_SECONDS = 10.0
GEOCODE_CACHE_ENTRIES = 20_000
GEOCODE_CACHE_SECONDS = 24 * 3600.0

# An exact tree's condensed distance matrix may take 30% of the memory: 8,500 rows with 1 GB.
# Ward and single linkage on up to 4 columns need no matrix.
TREE_ROWS = min(30_000, int((0.3 * MEMORY_BYTES / 4) ** 0.5) // 500 * 500)
# On 5 to 16 columns they need none either, but their run time can be quadratic in the row count.
KD_TREE_ROWS = 30_000
# Above this, k-means is the default. It is constant, so that results do not depend on the host.
DEFAULT_TREE_ROWS = 8_000
# Above TREE_ROWS, the tree is built on this many micro-clusters.
MICRO_CLUSTERS = 4_000
TREE_CLUSTERS = 10_000
# k-means compares every pair of centres in each iteration.
CLUSTERS = 1_000
# HDBSCAN needs a few copies of a 50 MB distance matrix, unless a k-d tree can index the rows.
DENSITY_ROWS = 2_500
DENSITY_INDEXED_ROWS = 100_000
# Each MDS iteration visits every pair; further rows are projected out of sample, from landmarks.
MDS_ROWS = 2_500
MDS_LANDMARKS = (40, 300)
MDS_LANDMARK_PAIRS = 30_000_000
# Medoid search compares each candidate with each member. In a cluster of up to 512 rows, all
# members are candidates; in a larger cluster, those nearest its mean.
MEDOID_PAIRS = 512**2
MEDOID_CANDIDATES = 32
# The sample size and the maximum k for the automatic choice of k.
CHOOSE_K_ROWS = 1_000
CHOOSE_K_CLUSTERS = 20
# A table with many columns gets a smaller sample, since choosing k blocks the first chart.
CHOOSE_K_CELLS = 2_000_000
CHOOSE_K_MIN_ROWS = 200
# Sufficient to detect the density dips around a cluster with 0.2% of the rows.
VERDICT_ROWS = 10_000
# Silhouettes are exact up to 10,000 rows; of a million rows, each is compared with 100.
SILHOUETTE_PAIRS = 100_000_000
# Each round refits the algorithm on a resample of at most STABILITY_ROWS rows, unless k is large.
STABILITY_ROUNDS = 20
STABILITY_ROWS = 1_000
# The sample is smaller for many columns, and for a distance matrix, whose embedding is O(n³).
EVALUATION_CELLS = 2_000_000
EVALUATION_MIN_ROWS = 300
EVALUATION_MATRIX_ROWS = 1_000
# The sample size for sensitivity analysis, which fits about ten alternative settings.
SENSITIVITY_ROWS = 3_000
# One-hot encoding creates a column for each category.
CATEGORY_VALUES = 50

# Exports are built in memory: a workbook at about 250 bytes per cell, and GeoJSON at 60.
EXPORT_WORKBOOK_CELLS = min(5_000_000, JOB_BYTES // 250)
EXPORT_GEOJSON_CELLS = JOB_BYTES // 60
MATRIX_ROWS = 2_000
MANIFEST_BYTES = 20 * MB
# Servers and email clients truncate longer URLs.
LINK_CHARACTERS = 6_000

# These keep browser rendering responsive and the output legible.
DRAWN_LEAVES = 300
DRAWN_POINTS = 10_000
SHOWN_ROWS = 10_000
SHOWN_COLUMNS = 100

# In the dashboard, tiny jobs bypass the job queues. Light and heavy jobs have separate queues.
TINY_ROWS = 500
TINY_BYTES = 50_000
LIGHT_ROWS = 2_000
LIGHT_BYTES = MB
# Memory for light jobs, and for all sessions' files and tables. Libraries take about 350 MB.
RESERVED_BYTES = 100 * MB
DATA_BYTES = max(MEMORY_BYTES // 5, MEMORY_BYTES - JOB_BYTES - RESERVED_BYTES - 350 * MB)
# Data up to this size is always admitted and never evicted.
NEGLIGIBLE_BYTES = 3 * MB
# A file is retained with its table, so that it can be parsed again with other options.
MEMORY_PER_FILE_BYTE = 2.2
# Under memory pressure, a disconnected session's large data is evicted after this timeout.
DISCONNECTED_SECONDS = 10.0
# The timeouts for a page to consume an upload, and for the browser to fetch a built export.
UNCLAIMED_SECONDS = 300.0
FETCH_SECONDS = 10.0

# Result caches: a shared cache for sample datasets, and a private cache for each session's data.
SHARED_CACHE_BYTES = MEMORY_BYTES // 32
SESSION_CACHE_BYTES = MEMORY_BYTES // 64
CACHE_SECONDS = 1800.0
