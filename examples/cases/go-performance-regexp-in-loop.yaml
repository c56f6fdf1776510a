version: 1
origin: model-written
bugs:
  - at:
      - internal/logs/scan.go:22
    description: >-
      maskEmails compiles the regexp again for every log line in the hot loop, which costs CPU and allocations and
      cuts throughput; it should be compiled once.
patch: |
  diff --git a/internal/logs/scan.go b/internal/logs/scan.go
  --- a/internal/logs/scan.go
  +++ b/internal/logs/scan.go
  @@ -4,15 +4,21 @@
   	"bufio"
   	"fmt"
   	"io"
  +	"regexp"
   )

   // Ship copies a log to the collector. It handles some 100,000 lines a second.
   func Ship(dst io.Writer, src io.Reader) error {
   	scanner := bufio.NewScanner(src)
   	for scanner.Scan() {
  -		if _, err := fmt.Fprintln(dst, scanner.Text()); err != nil {
  +		if _, err := fmt.Fprintln(dst, maskEmails(scanner.Text())); err != nil {
   			return err
   		}
   	}
   	return scanner.Err()
   }
  +
  +func maskEmails(line string) string {
  +	email := regexp.MustCompile(`[\w.+-]+@[\w-]+(\.[\w-]+)+`)
  +	return email.ReplaceAllString(line, "<email>")
  +}
files:
  go.mod: |
    module example.com/shipper

    go 1.24
  internal/logs/scan.go: |
    package logs

    import (
    	"bufio"
    	"fmt"
    	"io"
    )

    // Ship copies a log to the collector. It handles some 100,000 lines a second.
    func Ship(dst io.Writer, src io.Reader) error {
    	scanner := bufio.NewScanner(src)
    	for scanner.Scan() {
    		if _, err := fmt.Fprintln(dst, scanner.Text()); err != nil {
    			return err
    		}
    	}
    	return scanner.Err()
    }
