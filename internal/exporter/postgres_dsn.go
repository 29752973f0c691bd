package exporter

import (
	"cmp"
	"maps"
	"net"
	"net/url"
	"regexp"
	"slices"
	"strings"
)

// postgresDSN is a URL or a list of name=value, and apart from that its password.
type postgresDSN struct {
	key, password, instance string
	url                     *url.URL
	pairs                   []string
}

var (
	postgresPair   = regexp.MustCompile(`(?s)^\s*(\w+)\s*=\s*(?:'((?:[^'\\]|\\.)*)'|((?:[^\s'\\]|\\.)(?:[^\s\\]|\\.)*|$))\s*`)
	postgresEscape = regexp.MustCompile(`(?s)\\(.)`)
)

func parsePostgresDSN(b *builder, key, text string) postgresDSN {
	dsn := postgresDSN{key: key}
	if strings.HasPrefix(text, "postgres://") || strings.HasPrefix(text, "postgresql://") {
		dsn.readURL(b, text)
	} else {
		dsn.readPairs(b, text)
	}
	return dsn
}

func (d *postgresDSN) readPairs(b *builder, text string) {
	b.privilege(d.key, "is not a URL, and so may name any address or file")
	for {
		pair := postgresPair.FindStringSubmatch(text)
		switch {
		case pair == nil || pair[1] != "password" && strings.Contains(pair[0], ","):
			b.fail(d.key, "is neither a URL nor a list of name=value without commas: write postgresql://user:password@host:5432/database")
			return
		case pair[1] == "password":
			d.password = postgresEscape.ReplaceAllString(pair[2]+pair[3], "$1")
		default:
			d.pairs = append(d.pairs, strings.TrimSpace(pair[0]))
			d.checkSpaces(b, strings.TrimSpace(pair[0]))
		}
		if text = text[len(pair[0]):]; text == "" {
			return
		}
	}
}

func (d *postgresDSN) readURL(b *builder, text string) {
	parsed, err := url.Parse(text)
	if err != nil || hasStrayAt(text) {
		b.fail(d.key, "is not a valid URL: percent-encode special characters in the password, and any later @")
		return
	}
	query := parsed.Query()
	own, _ := parsed.User.Password()
	d.url, d.password = parsed, cmp.Or(query.Get("password"), own)
	query.Del("password")
	if parsed.RawQuery = query.Encode(); parsed.User != nil {
		parsed.User = url.User(parsed.User.Username())
	}
	d.checkSpaces(b, parsed.User.Username(), parsed.Path)
	for _, name := range slices.Sorted(maps.Keys(query)) {
		d.checkSpaces(b, query.Get(name))
		switch name {
		case "sslcert", "sslkey", "sslrootcert":
			b.reads(d.key, query.Get(name))
		case "sslmode", "user", "dbname", "connect_timeout", "application_name":
		default: // The driver does not quote a parameter's name, so any other may hide a host.
			b.privilege(d.key, "has a parameter that may name another address")
		}
	}
	host, port := cmp.Or(parsed.Hostname(), query.Get("host")), cmp.Or(parsed.Port(), query.Get("port"))
	if host == "" {
		host, port = "localhost", "5432"
	}
	if strings.HasPrefix(host, "/") {
		b.reads(d.key, host)
	} else {
		b.dials(d.key, net.JoinHostPort(host, cmp.Or(port, "5432")))
	}
	d.instance = "postgresql://" + strings.TrimSuffix(host+":"+port, ":") + "/" + cmp.Or(strings.TrimPrefix(parsed.Path, "/"), query.Get("dbname"))
}

// checkSpaces refuses values that the exporter, which splits a DSN at every space, would log and not scrape.
func (d *postgresDSN) checkSpaces(b *builder, values ...string) {
	for _, value := range values {
		if slices.ContainsFunc(strings.Split(value, " ")[1:], func(word string) bool { return !strings.Contains(word, "=") }) {
			b.fail(d.key, "has a space in a value, which the exporter takes only in a password that all DSNs share: remove it")
		}
	}
}

// text writes the DSN without a comma, at which the exporter splits its variable.
func (d *postgresDSN) text(b *builder, withPassword bool) string {
	if d.url == nil {
		if withPassword {
			b.fail(d.key, "is not a URL, so the exporter would log its password: write a URL, or give it an Integration of its own")
		}
		return cmp.Or(strings.Join(d.pairs, " "), "postgresql://")
	}
	if withPassword {
		d.checkSpaces(b, d.password)
		d.url.User = url.UserPassword(d.url.User.Username(), d.password)
	}
	// Without a host, a user or a path, a URL is written without its slashes.
	rest := strings.TrimPrefix(strings.TrimPrefix(d.url.String(), d.url.Scheme+":"), "//")
	return d.url.Scheme + "://" + strings.ReplaceAll(rest, ",", "%2C")
}
