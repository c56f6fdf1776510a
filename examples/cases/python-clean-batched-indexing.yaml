# The last, shorter batch is sent too, and the project requires a Python that has itertools.batched.
version: 1
origin: model-written
bugs: []
patch: |
  diff --git a/search/indexer.py b/search/indexer.py
  --- a/search/indexer.py
  +++ b/search/indexer.py
  @@ -1,9 +1,11 @@
  -from search.client import SearchClient
  +from itertools import batched
  +
  +from search.client import MAX_BATCH, SearchClient


   def reindex(client: SearchClient, documents) -> int:
       indexed = 0
  -    for document in documents:
  -        client.put_many([document])
  -        indexed += 1
  +    for batch in batched(documents, MAX_BATCH):
  +        client.put_many(batch)
  +        indexed += len(batch)
       return indexed
files:
  pyproject.toml: |
    [project]
    name = "search"
    version = "1.4.0"
    requires-python = ">=3.12"
  search/indexer.py: |
    from search.client import SearchClient


    def reindex(client: SearchClient, documents) -> int:
        indexed = 0
        for document in documents:
            client.put_many([document])
            indexed += 1
        return indexed
  search/client.py: |
    from collections.abc import Sequence

    MAX_BATCH = 200


    class SearchClient:
        def __init__(self, session, url):
            self._session = session
            self._url = url

        def put_many(self, documents: Sequence[dict]) -> None:
            """Stores up to MAX_BATCH documents, all of them or none."""
            self._session.put(f"{self._url}/documents", json=list(documents), timeout=30).raise_for_status()
