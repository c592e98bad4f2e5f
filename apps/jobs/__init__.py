"""Work that runs outside the request: the job row, its queue and its supervision."""
