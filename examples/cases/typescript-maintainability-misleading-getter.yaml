version: 1
origin: model-written
bugs:
  - at:
      - src/checkout/pay.ts:8-11
    description: >-
      getCouponDiscount has a hidden side effect: it is named as a read-only getter but redeems the coupon, so a
      caller that only shows the discount decrements its uses.
patch: |
  diff --git a/src/checkout/pay.ts b/src/checkout/pay.ts
  --- a/src/checkout/pay.ts
  +++ b/src/checkout/pay.ts
  @@ -4,3 +4,13 @@
   export async function getCart(cartId: string) {
     return db.cart.findUniqueOrThrow({ where: { id: cartId }, include: { items: true } });
   }
  +
  +export async function getCouponDiscount(code: string): Promise<number> {
  +  const { count } = await db.coupon.updateMany({
  +    where: { code, usesLeft: { gt: 0 } },
  +    data: { usesLeft: { decrement: 1 } },
  +  });
  +  if (count === 0) return 0;
  +  const coupon = await db.coupon.findUniqueOrThrow({ where: { code } });
  +  return coupon.percent;
  +}
files:
  src/checkout/pay.ts: |
    import { db } from "../db";

    /** Functions named get* only read, so pages and prefetches call them freely. */
    export async function getCart(cartId: string) {
      return db.cart.findUniqueOrThrow({ where: { id: cartId }, include: { items: true } });
    }
