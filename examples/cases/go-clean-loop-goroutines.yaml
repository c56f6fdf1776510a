# Since Go 1.22 each iteration has its own variables, and each goroutine writes its own element.
version: 1
origin: model-written
bugs: []
patch: |
  diff --git a/internal/health/probe.go b/internal/health/probe.go
  --- a/internal/health/probe.go
  +++ b/internal/health/probe.go
  @@ -1,6 +1,9 @@
   package health

  -import "context"
  +import (
  +	"context"
  +	"sync"
  +)

   // A Check is safe to run beside the others, and returns when its context ends.
   type Check func(context.Context) error
  @@ -8,8 +11,14 @@
   // Run returns the result of each check, in their order. A service has a handful of them.
   func Run(ctx context.Context, checks []Check) []error {
   	results := make([]error, len(checks))
  +	var wg sync.WaitGroup
   	for i, check := range checks {
  -		results[i] = check(ctx)
  +		wg.Add(1)
  +		go func() {
  +			defer wg.Done()
  +			results[i] = check(ctx)
  +		}()
   	}
  +	wg.Wait()
   	return results
   }
files:
  go.mod: |
    module example.com/status

    go 1.24
  internal/health/probe.go: |
    package health

    import "context"

    // A Check is safe to run beside the others, and returns when its context ends.
    type Check func(context.Context) error

    // Run returns the result of each check, in their order. A service has a handful of them.
    func Run(ctx context.Context, checks []Check) []error {
    	results := make([]error, len(checks))
    	for i, check := range checks {
    		results[i] = check(ctx)
    	}
    	return results
    }
