version: 1
origin: a model
bugs:
- at:
  - orders.py:5-6
  - orders.py:2
  - prices.py
  description: An unknown id makes total raise AttributeError.
- at: orders.py:11
  description: Paging never stops.
base: a424bb85c04550fe61b17f1e328cbaab873b6bff
head: 0e1d9a4ddd7d0f00ad360610712881b8d7f860e5
paths:
- orders.py
