version: 1
origin: a bug fix in reverse
bugs:
- at:
  - prices.py:1
  description: Fix the rate
base: d0094fd47be27f4e9628b67bb78441ec709ed5e4
head: 0e1d9a4ddd7d0f00ad360610712881b8d7f860e5
paths:
- prices.py
