version: 1
origin: model-written
bugs:
  - at:
      - shop/orders.py:13-17
    description: >-
      SQL injection: the sort query parameter is interpolated into ORDER BY without validation, so any customer can
      run a subquery and read other tables.
patch: |
  diff --git a/shop/orders.py b/shop/orders.py
  --- a/shop/orders.py
  +++ b/shop/orders.py
  @@ -10,8 +10,11 @@
   @login_required
   def list_orders():
       status = request.args.get("status", "open")
  +    sort = request.args.get("sort", "created_at")
  +    direction = "ASC" if request.args.get("ascending") == "true" else "DESC"
       rows = query(
  -        "SELECT id, total, created_at FROM orders WHERE customer_id = %s AND status = %s ORDER BY created_at DESC",
  +        "SELECT id, total, created_at FROM orders WHERE customer_id = %s AND status = %s "
  +        f"ORDER BY {sort} {direction}",
           (g.customer.id, status),
       )
       return jsonify(rows)
files:
  shop/orders.py: |
    from flask import Blueprint, g, jsonify, request

    from shop.auth import login_required
    from shop.db import query

    orders = Blueprint("orders", __name__)


    @orders.get("/orders")
    @login_required
    def list_orders():
        status = request.args.get("status", "open")
        rows = query(
            "SELECT id, total, created_at FROM orders WHERE customer_id = %s AND status = %s ORDER BY created_at DESC",
            (g.customer.id, status),
        )
        return jsonify(rows)
