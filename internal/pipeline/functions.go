package pipeline

import (
	"crypto/sha256"
	"crypto/sha3"
	"encoding/hex"
	"fmt"
	"maps"
	"strings"
	"sync"
	"text/template"

	"github.com/Masterminds/sprig/v3"
	"github.com/grafana/regexp"
)

// harmlessBuiltins are Go's functions that make nothing new.
var harmlessBuiltins = strings.Fields("and or not len index eq ne lt le gt ge call")

var allFunctions = sync.OnceValue(func() template.FuncMap {
	all := sprig.TxtFuncMap()
	maps.Copy(all, template.FuncMap{
		"ToLower": strings.ToLower, "ToUpper": strings.ToUpper, "Replace": strings.Replace,
		"Trim": strings.Trim, "TrimLeft": strings.TrimLeft, "TrimRight": strings.TrimRight,
		"TrimPrefix": strings.TrimPrefix, "TrimSuffix": strings.TrimSuffix, "TrimSpace": strings.TrimSpace,
		"Hash":     saltedHash(sha3.Sum256),
		"Sha2Hash": saltedHash(sha256.Sum256),
		// Go has these built in, but there they could not be guarded.
		"print": fmt.Sprint, "println": fmt.Sprintln, "printf": fmt.Sprintf,
		"html": template.HTMLEscaper, "js": template.JSEscaper, "urlquery": template.URLQueryEscaper,
	})
	return all
})

func saltedHash(sum func([]byte) [32]byte) func(salt, input string) string {
	return func(salt, input string) string {
		digest := sum([]byte(salt + input))
		return hex.EncodeToString(digest[:])
	}
}

// untrustedFunctions read nothing of the host, change no argument, and cost in proportion to their
// arguments unless they have an entry in forecasts. A function that Sprig gains is left out until it is added.
var untrustedFunctions = strings.Fields(`
	ToLower ToUpper Replace Trim TrimLeft TrimRight TrimPrefix TrimSuffix TrimSpace Hash Sha2Hash
	print println printf html js urlquery
	abbrev abbrevboth trunc trim trimAll trimall trimPrefix trimSuffix upper lower title untitle substr nospace
	initials swapcase snakecase camelcase kebabcase contains hasPrefix hasSuffix quote squote cat indent nindent
	replace plural split splitn splitList join sortAlpha toString toStrings regexQuoteMeta
	sha1sum sha256sum sha512sum adler32sum b64enc b64dec b32enc b32dec uuidv4
	atoi int int64 float64 toDecimal add add1 sub div mod mul addf add1f subf divf mulf
	max biggest min maxf minf ceil floor round randInt
	now ago date dateInZone date_in_zone dateModify date_modify mustDateModify must_date_modify duration
	durationRound htmlDate htmlDateInZone toDate mustToDate unixEpoch
	default empty coalesce all any ternary fail typeOf typeIs typeIsLike kindOf kindIs deepEqual
	fromJson mustFromJson toJson mustToJson toRawJson mustToRawJson
	base dir clean ext isAbs osBase osDir osClean osExt osIsAbs urlParse urlJoin
	list tuple first mustFirst rest mustRest last mustLast initial mustInitial reverse mustReverse
	append mustAppend push mustPush prepend mustPrepend concat compact mustCompact has mustHas slice mustSlice
	dict get hasKey keys values pick omit dig`)

// patterns are the constant regular expressions of one template.
type patterns map[string]*regexp.Regexp

func (p patterns) get(expression string) *regexp.Regexp {
	if compiled := p[expression]; compiled != nil {
		return compiled
	}
	// A template takes a panic for an error.
	return regexp.MustCompile(expression)
}

// functions stand in for Sprig's, which compile their expression at every call.
func (p patterns) functions() template.FuncMap {
	functions := template.FuncMap{
		"regexMatch":             func(re, s string) bool { return p.get(re).MatchString(s) },
		"regexFind":              func(re, s string) string { return p.get(re).FindString(s) },
		"regexFindAll":           func(re, s string, n int) []string { return p.get(re).FindAllString(s, n) },
		"regexSplit":             func(re, s string, n int) []string { return p.get(re).Split(s, n) },
		"regexReplaceAll":        func(re, s, with string) string { return p.get(re).ReplaceAllString(s, with) },
		"regexReplaceAllLiteral": func(re, s, with string) string { return p.get(re).ReplaceAllLiteralString(s, with) },
	}
	for _, name := range sortedKeys(functions) {
		functions["mustR"+name[1:]] = functions[name]
	}
	return functions
}
