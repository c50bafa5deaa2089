package api

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"net/http"
	"strings"
	"time"

	"github.com/go-chi/cors"
)

// publicCatalog lets any page read the catalog, and any cache revalidate it.
func publicCatalog(next http.Handler) http.Handler {
	public := cors.Handler(cors.Options{
		AllowedOrigins: []string{"*"}, AllowedMethods: []string{http.MethodGet}, AllowedHeaders: []string{"*"},
		ExposedHeaders: []string{"ETag", requestIDHeader}, MaxAge: 86400,
	})(tagged(next))
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if isPublicCatalog(r) {
			public.ServeHTTP(w, r)
		} else {
			next.ServeHTTP(w, r)
		}
	})
}

func isPublicCatalog(r *http.Request) bool { return strings.HasPrefix(r.URL.Path, "/api/v1/products") }

// tagged gives an answer the ETag of its bytes, and 304 if the caller has those.
func tagged(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodOptions {
			w.Header().Set("Allow", "GET, OPTIONS")
			w.WriteHeader(http.StatusNoContent)
			return
		}
		held := &heldAnswer{ResponseWriter: w}
		if next.ServeHTTP(held, r); held.status != http.StatusOK {
			w.WriteHeader(held.status)
			_, _ = held.body.WriteTo(w)
			return
		}
		sum := sha256.Sum256(held.body.Bytes())
		w.Header().Set("ETag", `"`+hex.EncodeToString(sum[:16])+`"`)
		w.Header().Set("Cache-Control", "public, no-cache")
		http.ServeContent(w, r, "", time.Time{}, bytes.NewReader(held.body.Bytes()))
	})
}

type heldAnswer struct {
	http.ResponseWriter
	status int
	body   bytes.Buffer
}

func (h *heldAnswer) WriteHeader(status int)         { h.status = status }
func (h *heldAnswer) Write(data []byte) (int, error) { return h.body.Write(data) }
