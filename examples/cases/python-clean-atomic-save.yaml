# The chmod is gone because mkstemp creates the file with mode 0600, and the broad except raises again.
version: 1
origin: model-written
bugs: []
patch: |
  diff --git a/agent/state.py b/agent/state.py
  --- a/agent/state.py
  +++ b/agent/state.py
  @@ -1,4 +1,6 @@
   import json
  +import os
  +import tempfile
   from pathlib import Path


  @@ -11,5 +13,13 @@

   def save_state(path: Path, state: dict) -> None:
       """The state is private to the agent, and its file is never a link."""
  -    path.write_text(json.dumps(state), encoding="utf-8")
  -    path.chmod(0o600)
  +    descriptor, temporary = tempfile.mkstemp(dir=path.parent, prefix=f".{path.name}.")
  +    try:
  +        with os.fdopen(descriptor, "w", encoding="utf-8") as file:
  +            json.dump(state, file)
  +            file.flush()
  +            os.fsync(file.fileno())
  +        os.replace(temporary, path)
  +    except BaseException:
  +        Path(temporary).unlink(missing_ok=True)
  +        raise
files:
  agent/state.py: |
    import json
    from pathlib import Path


    def load_state(path: Path) -> dict:
        try:
            return json.loads(path.read_text(encoding="utf-8"))
        except FileNotFoundError:
            return {}


    def save_state(path: Path, state: dict) -> None:
        """The state is private to the agent, and its file is never a link."""
        path.write_text(json.dumps(state), encoding="utf-8")
        path.chmod(0o600)
