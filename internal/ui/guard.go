package ui

import (
	"crypto/subtle"
	"net/http"
	"net/url"
	"strings"
)

// Trusted Types make the browser itself refuse to turn a string into markup or script.
var safetyHeaders = map[string]string{
	"Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; " +
		"base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'; trusted-types 'none'",
	"Cross-Origin-Opener-Policy":   "same-origin",
	"Cross-Origin-Resource-Policy": "same-origin",
	"Referrer-Policy":              "no-referrer",
	"X-Content-Type-Options":       "nosniff",
	"Cache-Control":                "no-store",
}

// guard keeps other sites from using the page, which acts with its user's access to the cluster.
func guard(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		for name, value := range safetyHeaders {
			w.Header().Set(name, value)
		}
		switch {
		case !isLoopbackName(r.Host):
			http.Error(w, "This page answers only as 127.0.0.1, [::1] or localhost.", http.StatusMisdirectedRequest)
		case r.Method != http.MethodGet && r.Method != http.MethodHead:
			w.Header().Set("Allow", "GET, HEAD")
			http.Error(w, "This page only reads.", http.StatusMethodNotAllowed)
		case isFromElsewhere(r):
			http.Error(w, "This page takes no requests from other sites.", http.StatusForbidden)
		default:
			next.ServeHTTP(w, r)
		}
	})
}

// isLoopbackName refuses a name that its owner has pointed at loopback. Any port will do, as a tunnel changes it.
func isLoopbackName(host string) bool {
	name := strings.ToLower((&url.URL{Host: host}).Hostname())
	return name == "127.0.0.1" || name == "::1" || name == "localhost"
}

// isFromElsewhere lets a link open the page, which holds no data, as a terminal that runs in a browser needs.
func isFromElsewhere(r *http.Request) bool {
	if origin := r.Header.Get("Origin"); origin != "" && origin != "http://"+r.Host {
		return true
	}
	switch r.Header.Get("Sec-Fetch-Site") {
	case "", "none", "same-origin":
		return false
	}
	return r.URL.Path != "/" || r.Header.Get("Sec-Fetch-Dest") != "document"
}

// requireToken keeps out the machine's other users. A cookie would not: browsers send it to every port of a host.
func requireToken(token string, next http.Handler) http.Handler {
	want := []byte("Bearer " + token)
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if subtle.ConstantTimeCompare([]byte(r.Header.Get("Authorization")), want) != 1 {
			w.Header().Set("WWW-Authenticate", "Bearer")
			writeJSON(w, http.StatusUnauthorized, failure{Reason: "Token", Message: "Open the whole address that gleaner ui printed. Its token is new at each start."})
			return
		}
		next.ServeHTTP(w, r)
	})
}
