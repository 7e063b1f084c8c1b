"""Where games are played: on this machine's threads, or by a Dask cluster's workers."""
