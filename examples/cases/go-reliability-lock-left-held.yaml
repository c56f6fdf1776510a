version: 1
origin: model-written
bugs:
  - at:
      - internal/limits/counter.go:24-25
    description: >-
      TryAcquire returns early without unlocking the mutex when the limit is reached, so every later call deadlocks,
      for all tenants.
patch: |
  diff --git a/internal/limits/counter.go b/internal/limits/counter.go
  --- a/internal/limits/counter.go
  +++ b/internal/limits/counter.go
  @@ -18,6 +18,17 @@
   	c.mu.Unlock()
   }

  +// TryAcquire is Acquire for a tenant whose plan allows only so many connections.
  +func (c *Counter) TryAcquire(tenant string, limit int) bool {
  +	c.mu.Lock()
  +	if c.open[tenant] >= limit {
  +		return false
  +	}
  +	c.open[tenant]++
  +	c.mu.Unlock()
  +	return true
  +}
  +
   func (c *Counter) Release(tenant string) {
   	c.mu.Lock()
   	c.open[tenant]--
files:
  go.mod: |
    module example.com/gateway

    go 1.24
  internal/limits/counter.go: |
    package limits

    import "sync"

    // Counter tracks the open connections of each tenant.
    type Counter struct {
    	mu   sync.Mutex
    	open map[string]int
    }

    func NewCounter() *Counter {
    	return &Counter{open: map[string]int{}}
    }

    func (c *Counter) Acquire(tenant string) {
    	c.mu.Lock()
    	c.open[tenant]++
    	c.mu.Unlock()
    }

    func (c *Counter) Release(tenant string) {
    	c.mu.Lock()
    	c.open[tenant]--
    	c.mu.Unlock()
    }
