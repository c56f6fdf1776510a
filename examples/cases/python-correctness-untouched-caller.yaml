version: 1
origin: model-written
bugs:
  - at:
      - billing/tax.py:8
      - billing/invoice.py:7
    description: >-
      compute_tax now returns a tuple, but its caller renewal_invoice still adds the result to a Decimal, so every
      subscription renewal raises TypeError.
patch: |
  diff --git a/billing/checkout.py b/billing/checkout.py
  --- a/billing/checkout.py
  +++ b/billing/checkout.py
  @@ -3,5 +3,5 @@

   def order_summary(cart, address):
       net = sum(item.price * item.quantity for item in cart.items)
  -    tax = compute_tax(net, address.country)
  -    return {"net": net, "tax": tax, "total": net + tax}
  +    tax, rate = compute_tax(net, address.country)
  +    return {"net": net, "tax": tax, "tax_rate": rate, "total": net + tax}
  diff --git a/billing/tax.py b/billing/tax.py
  --- a/billing/tax.py
  +++ b/billing/tax.py
  @@ -5,4 +5,4 @@

   def compute_tax(net, country):
       rate = RATES.get(country, Decimal(0))
  -    return (net * rate).quantize(Decimal("0.01"), ROUND_HALF_UP)
  +    return (net * rate).quantize(Decimal("0.01"), ROUND_HALF_UP), rate
files:
  billing/tax.py: |
    from decimal import ROUND_HALF_UP, Decimal

    RATES = {"DE": Decimal("0.19"), "FR": Decimal("0.20"), "NL": Decimal("0.21")}


    def compute_tax(net, country):
        rate = RATES.get(country, Decimal(0))
        return (net * rate).quantize(Decimal("0.01"), ROUND_HALF_UP)
  billing/checkout.py: |
    from billing.tax import compute_tax


    def order_summary(cart, address):
        net = sum(item.price * item.quantity for item in cart.items)
        tax = compute_tax(net, address.country)
        return {"net": net, "tax": tax, "total": net + tax}
  billing/invoice.py: |
    from billing.models import Invoice
    from billing.tax import compute_tax


    def renewal_invoice(subscription):
        net = subscription.plan.monthly_price * subscription.seats
        gross = net + compute_tax(net, subscription.customer.country)
        return Invoice.objects.create(customer=subscription.customer, net=net, gross=gross)
