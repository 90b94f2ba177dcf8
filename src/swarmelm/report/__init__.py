"""DataFrame in; figure, table or text out. Nothing here knows a paper or saves a file."""
