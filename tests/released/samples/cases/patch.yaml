version: 1
origin: a model
bugs: []
files:
  __init__.py:
  prices.py: |
    RATE = 21
patch: |
  --- a/prices.py
  +++ b/prices.py
  @@ -1 +1 @@
  -RATE = 21
  +RATE = 22
