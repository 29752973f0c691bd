package gateway

import (
	"net/url"
	"strings"
	"unicode"
)

// target is what a request's path names.
type target struct {
	// cluster is the name of a unit.
	cluster, service string
	// path is the service's own, decoded. It begins with a slash.
	path string
}

// split takes a plain path apart: /clusters/NAMESPACE/NAME/SERVICE, and the rest.
func split(path string) (target, bool) {
	parts := strings.SplitN(path, "/", 6)
	if len(parts) < 5 || parts[4] == "" {
		return target{}, false
	}
	clusterEnd := len(parts[1]) + len(parts[2]) + len(parts[3]) + 3
	t := target{cluster: path[1:clusterEnd], service: parts[4], path: "/"}
	if len(parts) == 6 {
		t.path = path[clusterEnd+1+len(parts[4]):]
	}
	return t, true
}

// isPlain reports whether a URL's path has only one reading.
//
// The API server decodes a path and resolves its dot segments, and a balancer before it or the service
// behind it may each do so again. So the gateway judges the decoded path, takes none that a second
// decoding or cleaning could change, and encodes it afresh.
func isPlain(u *url.URL) bool {
	rest, rooted := strings.CutPrefix(u.Path, "/")
	if !rooted || u.RawPath != "" && strings.Count(u.RawPath, "/") != strings.Count(u.Path, "/") {
		return false
	}
	for rest != "" {
		var segment string
		segment, rest, _ = strings.Cut(rest, "/")
		if strings.Trim(segment, ". ") == "" || strings.ContainsFunc(segment, isAmbiguous) {
			return false
		}
	}
	return true
}

// isAmbiguous lets letters of any script by, since a label's name may have them.
func isAmbiguous(r rune) bool {
	if r > unicode.MaxASCII {
		return !unicode.In(r, unicode.Letter, unicode.Mark, unicode.Digit)
	}
	return r < ' ' || r == unicode.MaxASCII || r == '%' || r == '\\' || r == ';' || r == '?' || r == '#'
}

// publicLocation turns a Location that stays within the service into its place on the gateway.
// The API server has put its own prefix before an absolute path, but knows of no balancer's before that.
func (s *service) publicLocation(asked *url.URL, location string) (string, bool) {
	to, err := asked.Parse(location)
	if err != nil || to.Host != asked.Host || !isPlain(to) {
		return "", false
	}
	for _, root := range []string{s.cluster.server.Path + s.proxyPath, s.proxyPath} {
		if rest, ok := strings.CutPrefix(to.Path, root); ok && (rest == "" || rest[0] == '/') {
			return (&url.URL{Path: s.publicPath + rest, RawQuery: to.RawQuery}).String(), true
		}
	}
	return "", false
}
