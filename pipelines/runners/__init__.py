"""Where a job runs: this machine's cores, Dask or Dataflow."""
