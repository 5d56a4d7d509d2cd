"""What the API and the page share: parameters, the queue of queries, and responses."""
