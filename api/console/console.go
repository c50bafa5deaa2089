// Package console holds the pages of the console and of the API browser. They are plain files, hold no
// secret, load nothing from elsewhere, and reach the shop only through its public routes.
package console

import (
	"embed"
	"io/fs"
	"net/http"
	"strings"
)

//go:embed static
var static embed.FS

// Trusted types make innerHTML and its kin throw, so that no slip turns a user's text into markup.
const policy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; " +
	"base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'; trusted-types 'none'"

// Secure lets a page run only its own origin's files, and no other site frame it.
func Secure(header http.Header) {
	header.Set("Content-Security-Policy", policy)
	header.Set("X-Content-Type-Options", "nosniff")
	header.Set("Referrer-Policy", "no-referrer")
	header.Set("Cross-Origin-Opener-Policy", "same-origin")
}

// File returns the handler of the file at a URL's path, or nil if there is none.
func File(path string) http.Handler {
	name, ok := strings.CutPrefix(path, "/console/")
	switch path {
	case "/console", "/console/":
		name = "console.html"
	case "/docs", "/docs/":
		name = "docs.html"
	default:
		if !ok {
			return nil
		}
	}
	if info, err := fs.Stat(static, "static/"+name); err != nil || info.IsDir() {
		return nil
	}
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		Secure(w.Header())
		http.ServeFileFS(w, r, static, "static/"+name)
	})
}
