# It looks like SQL injection, but only constants reach the statement.
version: 1
origin: model-written
bugs: []
patch: |
  diff --git a/crm/contacts.py b/crm/contacts.py
  --- a/crm/contacts.py
  +++ b/crm/contacts.py
  @@ -1,10 +1,13 @@
   import sqlite3

   PAGE_SIZE = 50
  +ORDERINGS = {"name": "name, id", "recent": "last_seen DESC, id"}


  -def list_contacts(db: sqlite3.Connection, owner_id: int, page: int = 0) -> list[sqlite3.Row]:
  +def list_contacts(db: sqlite3.Connection, owner_id: int, page: int = 0, sort: str = "name") -> list[sqlite3.Row]:
  +    if sort not in ORDERINGS:
  +        raise ValueError(f"sort must be one of: {', '.join(ORDERINGS)}")
       return db.execute(
  -        "SELECT id, name, last_seen FROM contacts WHERE owner_id = ? ORDER BY name, id LIMIT ? OFFSET ?",
  +        f"SELECT id, name, last_seen FROM contacts WHERE owner_id = ? ORDER BY {ORDERINGS[sort]} LIMIT ? OFFSET ?",
           (owner_id, PAGE_SIZE, page * PAGE_SIZE),
       ).fetchall()
files:
  crm/contacts.py: |
    import sqlite3

    PAGE_SIZE = 50


    def list_contacts(db: sqlite3.Connection, owner_id: int, page: int = 0) -> list[sqlite3.Row]:
        return db.execute(
            "SELECT id, name, last_seen FROM contacts WHERE owner_id = ? ORDER BY name, id LIMIT ? OFFSET ?",
            (owner_id, PAGE_SIZE, page * PAGE_SIZE),
        ).fetchall()
