version: 1
origin: model-written
bugs:
  - at:
      - internal/files/handler.go:25-26
    description: >-
      Path traversal: filepath.Clean keeps leading .. segments, so a name such as ../../../etc/passwd escapes the
      manuals directory and reads any file on the server.
patch: |
  diff --git a/internal/files/handler.go b/internal/files/handler.go
  --- a/internal/files/handler.go
  +++ b/internal/files/handler.go
  @@ -19,3 +19,15 @@
   	w.Header().Set("Content-Type", "image/png")
   	w.Write(data)
   }
  +
  +// Manual serves a public product manual, as in /manual?name=router-x2.pdf.
  +func (h Handler) Manual(w http.ResponseWriter, r *http.Request) {
  +	name := filepath.Clean(r.URL.Query().Get("name"))
  +	data, err := os.ReadFile(filepath.Join(h.Root, "manuals", name))
  +	if err != nil {
  +		http.NotFound(w, r)
  +		return
  +	}
  +	w.Header().Set("Content-Type", "application/pdf")
  +	w.Write(data)
  +}
files:
  go.mod: |
    module example.com/docs

    go 1.24
  internal/files/handler.go: |
    package files

    import (
    	"net/http"
    	"os"
    	"path/filepath"
    )

    type Handler struct {
    	Root string
    }

    func (h Handler) Logo(w http.ResponseWriter, r *http.Request) {
    	data, err := os.ReadFile(filepath.Join(h.Root, "logo.png"))
    	if err != nil {
    		http.NotFound(w, r)
    		return
    	}
    	w.Header().Set("Content-Type", "image/png")
    	w.Write(data)
    }
