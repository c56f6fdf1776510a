# A rollback after a commit does nothing, so deferring it and ignoring its error is the usual way.
version: 1
origin: model-written
bugs: []
patch: |
  diff --git a/internal/ledger/transfer.go b/internal/ledger/transfer.go
  --- a/internal/ledger/transfer.go
  +++ b/internal/ledger/transfer.go
  @@ -3,15 +3,23 @@
   import (
   	"context"
   	"database/sql"
  +	"fmt"
   )

   const insertEntry = "INSERT INTO entries (account_id, cents) VALUES ($1, $2)"

   // Book records both sides of a transfer that has been validated and approved.
   func Book(ctx context.Context, db *sql.DB, from, to, cents int64) error {
  -	if _, err := db.ExecContext(ctx, insertEntry, from, -cents); err != nil {
  -		return err
  +	tx, err := db.BeginTx(ctx, nil)
  +	if err != nil {
  +		return fmt.Errorf("begin transfer: %w", err)
   	}
  -	_, err := db.ExecContext(ctx, insertEntry, to, cents)
  -	return err
  +	defer tx.Rollback()
  +	if _, err := tx.ExecContext(ctx, insertEntry, from, -cents); err != nil {
  +		return fmt.Errorf("debit account %d: %w", from, err)
  +	}
  +	if _, err := tx.ExecContext(ctx, insertEntry, to, cents); err != nil {
  +		return fmt.Errorf("credit account %d: %w", to, err)
  +	}
  +	return tx.Commit()
   }
files:
  go.mod: |
    module example.com/bank

    go 1.24
  internal/ledger/transfer.go: |
    package ledger

    import (
    	"context"
    	"database/sql"
    )

    const insertEntry = "INSERT INTO entries (account_id, cents) VALUES ($1, $2)"

    // Book records both sides of a transfer that has been validated and approved.
    func Book(ctx context.Context, db *sql.DB, from, to, cents int64) error {
    	if _, err := db.ExecContext(ctx, insertEntry, from, -cents); err != nil {
    		return err
    	}
    	_, err := db.ExecContext(ctx, insertEntry, to, cents)
    	return err
    }
