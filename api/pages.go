package api

import (
	"net/http"

	"example.com/till/api/console"
)

// pages serves the console's files ahead of the rate limits, which one page's modules would use up.
func pages(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if file := console.File(r.URL.Path); file != nil && r.Method == http.MethodGet {
			tagged(file).ServeHTTP(w, r)
		} else {
			next.ServeHTTP(w, r)
		}
	})
}
