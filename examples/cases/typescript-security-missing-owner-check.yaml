version: 1
origin: model-written
bugs:
  - at:
      - src/routes/invoices.ts:16
    description: >-
      Missing authorization (IDOR): the PDF route looks an invoice up by id without the accountId check, so any
      logged-in user can download another account's invoices.
patch: |
  diff --git a/src/routes/invoices.ts b/src/routes/invoices.ts
  --- a/src/routes/invoices.ts
  +++ b/src/routes/invoices.ts
  @@ -1,6 +1,7 @@
   import { Router } from "express";
   import { requireLogin } from "../auth";
   import { db } from "../db";
  +import { renderPdf } from "../pdf";

   export const invoices = Router();
   invoices.use(requireLogin);
  @@ -10,3 +11,10 @@
     if (!invoice) return res.sendStatus(404);
     res.json(invoice);
   });
  +
  +invoices.get("/:id/pdf", async (req, res) => {
  +  const invoice = await db.invoice.findUnique({ where: { id: req.params.id }, include: { lines: true } });
  +  if (!invoice) return res.sendStatus(404);
  +  const pdf = await renderPdf(invoice);
  +  res.attachment(`invoice-${invoice.number}.pdf`).send(pdf);
  +});
files:
  package.json: |
    { "name": "portal", "dependencies": { "@prisma/client": "^6.0.0", "express": "^5.1.0" } }
  src/routes/invoices.ts: |
    import { Router } from "express";
    import { requireLogin } from "../auth";
    import { db } from "../db";

    export const invoices = Router();
    invoices.use(requireLogin);

    invoices.get("/:id", async (req, res) => {
      const invoice = await db.invoice.findFirst({ where: { id: req.params.id, accountId: req.user.accountId } });
      if (!invoice) return res.sendStatus(404);
      res.json(invoice);
    });
