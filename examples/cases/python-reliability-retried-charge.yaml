version: 1
origin: model-written
bugs:
  - at:
      - payments/gateway.py:19
    description: >-
      Each retry generates a new idempotency key, so a charge that succeeded but timed out is sent again as a new one,
      and the customer is charged twice.
patch: |
  diff --git a/payments/gateway.py b/payments/gateway.py
  --- a/payments/gateway.py
  +++ b/payments/gateway.py
  @@ -1,14 +1,28 @@
  +import time
  +import uuid
  +
   import requests

   from payments.settings import GATEWAY_URL

   session = requests.Session()
  +ATTEMPTS = 3


   def charge(customer_id, amount_cents):
       """Each POST creates a new charge, unless it repeats an Idempotency-Key."""
  -    response = session.post(
  -        f"{GATEWAY_URL}/charges", json={"customer": customer_id, "amount": amount_cents}, timeout=10
  -    )
  +    for attempt in range(1, ATTEMPTS + 1):
  +        try:
  +            response = session.post(
  +                f"{GATEWAY_URL}/charges",
  +                json={"customer": customer_id, "amount": amount_cents},
  +                headers={"Idempotency-Key": str(uuid.uuid4())},
  +                timeout=10,
  +            )
  +            break
  +        except (requests.ConnectionError, requests.Timeout):
  +            if attempt == ATTEMPTS:
  +                raise
  +            time.sleep(2**attempt)
       response.raise_for_status()
       return response.json()["id"]
files:
  payments/gateway.py: |
    import requests

    from payments.settings import GATEWAY_URL

    session = requests.Session()


    def charge(customer_id, amount_cents):
        """Each POST creates a new charge, unless it repeats an Idempotency-Key."""
        response = session.post(
            f"{GATEWAY_URL}/charges", json={"customer": customer_id, "amount": amount_cents}, timeout=10
        )
        response.raise_for_status()
        return response.json()["id"]
