version: 1
origin: model-written
bugs:
  - at:
      - internal/store/users.go:23
      - internal/api/session.go:12-19
    description: >-
      UserByEmail now returns nil, nil instead of ErrNotFound, but sendLoginLink still expects the error and
      dereferences the nil user, so an unknown email panics.
patch: |
  diff --git a/internal/api/signup.go b/internal/api/signup.go
  --- a/internal/api/signup.go
  +++ b/internal/api/signup.go
  @@ -2,15 +2,11 @@

   import (
   	"context"
  -	"errors"

   	"example.com/accounts/internal/store"
   )

   func emailIsFree(ctx context.Context, users *store.Store, email string) (bool, error) {
  -	_, err := users.UserByEmail(ctx, email)
  -	if errors.Is(err, store.ErrNotFound) {
  -		return true, nil
  -	}
  -	return false, err
  +	user, err := users.UserByEmail(ctx, email)
  +	return user == nil && err == nil, err
   }
  diff --git a/internal/store/users.go b/internal/store/users.go
  --- a/internal/store/users.go
  +++ b/internal/store/users.go
  @@ -15,11 +15,12 @@

   type Store struct{ DB *sql.DB }

  +// UserByEmail returns nil if nobody has that address.
   func (s *Store) UserByEmail(ctx context.Context, email string) (*User, error) {
   	var u User
   	err := s.DB.QueryRowContext(ctx, "SELECT id, email FROM users WHERE email = $1", email).Scan(&u.ID, &u.Email)
   	if errors.Is(err, sql.ErrNoRows) {
  -		return nil, ErrNotFound
  +		return nil, nil
   	}
   	if err != nil {
   		return nil, err
files:
  go.mod: |
    module example.com/accounts

    go 1.24
  internal/store/users.go: |
    package store

    import (
    	"context"
    	"database/sql"
    	"errors"
    )

    var ErrNotFound = errors.New("not found")

    type User struct {
    	ID    int64
    	Email string
    }

    type Store struct{ DB *sql.DB }

    func (s *Store) UserByEmail(ctx context.Context, email string) (*User, error) {
    	var u User
    	err := s.DB.QueryRowContext(ctx, "SELECT id, email FROM users WHERE email = $1", email).Scan(&u.ID, &u.Email)
    	if errors.Is(err, sql.ErrNoRows) {
    		return nil, ErrNotFound
    	}
    	if err != nil {
    		return nil, err
    	}
    	return &u, nil
    }
  internal/api/signup.go: |
    package api

    import (
    	"context"
    	"errors"

    	"example.com/accounts/internal/store"
    )

    func emailIsFree(ctx context.Context, users *store.Store, email string) (bool, error) {
    	_, err := users.UserByEmail(ctx, email)
    	if errors.Is(err, store.ErrNotFound) {
    		return true, nil
    	}
    	return false, err
    }
  internal/api/session.go: |
    package api

    import (
    	"context"
    	"errors"

    	"example.com/accounts/internal/mail"
    	"example.com/accounts/internal/store"
    )

    func sendLoginLink(ctx context.Context, users *store.Store, email string) error {
    	user, err := users.UserByEmail(ctx, email)
    	if errors.Is(err, store.ErrNotFound) {
    		return nil
    	}
    	if err != nil {
    		return err
    	}
    	return mail.SendLoginLink(ctx, user.ID, user.Email)
    }
