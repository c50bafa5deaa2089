package demo

import (
	"cmp"
	"context"
	"embed"
	"encoding/json"
	"fmt"
	"io/fs"
	"net/http"
	"strings"

	"example.com/till/api/console"
	"example.com/till/internal/inspect"
)

//go:embed static
var static embed.FS

// routes puts the demo's few in front of Till's, which it leaves exactly as they are.
func (d *Demo) routes(stopping context.Context, till http.Handler) http.Handler {
	mux := http.NewServeMux()
	mux.Handle("GET /{$}", file("static/shop.html"))
	mux.Handle("GET /drills", file("static/drills.html"))
	names, _ := fs.Glob(static, "static/*")
	for _, name := range names {
		mux.Handle("GET /demo/"+strings.TrimPrefix(name, "static/"), file(name))
	}
	mux.HandleFunc("GET /demo/drills", func(w http.ResponseWriter, _ *http.Request) {
		respond(w, http.StatusOK, "application/json", list[drill]{drills()})
	})
	mux.HandleFunc("POST /demo/drills/{name}", func(w http.ResponseWriter, r *http.Request) { d.postDrill(stopping, w, r) })
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if _, pattern := mux.Handler(r); pattern != "" {
			mux.ServeHTTP(w, r)
		} else {
			till.ServeHTTP(w, r)
		}
	})
}

func file(name string) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		console.Secure(w.Header())
		http.ServeFileFS(w, r, static, name)
	}
}

// postDrill streams a drill's findings. The drill does not depend on its caller, so one who leaves strands nothing.
func (d *Demo) postDrill(stopping context.Context, w http.ResponseWriter, r *http.Request) {
	caller, err := d.app.Identity.Authenticate(r.Context(), cmp.Or(r.Header.Get("X-Api-Key"), strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer ")))
	chosen, unknown := inspect.Find("drill", r.PathValue("name"), drills(), func(d drill) string { return d.Name })
	switch {
	case err != nil:
		refuse(w, http.StatusServiceUnavailable, "unavailable", "keys cannot be checked just now")
	case !caller.Known():
		refuse(w, http.StatusUnauthorized, "unauthorized", "a drill needs the admin key in the link that \"till demo\" printed")
	case !caller.HasAny(nil):
		refuse(w, http.StatusForbidden, "forbidden", "a drill needs an admin key that is not limited to scopes")
	case unknown != nil:
		refuse(w, http.StatusNotFound, "not_found", unknown.Error())
	case !d.drilling.TryLock():
		refuse(w, http.StatusConflict, "drill_running", "another drill is running; try again when it has ended")
	default:
		w.Header().Set("Content-Type", "text/event-stream")
		send := func(f finding) {
			data, _ := json.Marshal(f)
			fmt.Fprintf(w, "data: %s\n\n", data)
			_ = http.NewResponseController(w).Flush()
		}
		send(func() finding { // the verdict comes last, so whoever has read it can start the next drill
			defer d.drilling.Unlock()
			return d.perform(stopping, chosen, send)
		}())
	}
}

func refuse(w http.ResponseWriter, status int, code, detail string) {
	respond(w, status, "application/problem+json", map[string]any{"status": status, "title": http.StatusText(status), "code": code, "detail": detail})
}

func respond(w http.ResponseWriter, status int, contentType string, body any) {
	w.Header().Set("Content-Type", contentType)
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(body) // it fails only if the caller has left
}
