package explain

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"

	"gleaner.dev/gleaner/internal/inspect/cluster"
)

// maxDetails is how many lines a link has for things of one sort.
const maxDetails = 5

func holds(step Step, format string, args ...any) Link {
	return Link{Step: step, State: OK, Message: fmt.Sprintf(format, args...)}
}

func broken(step Step, format string, args ...any) Link {
	return holds(step, format, args...).in(Broken)
}

func pending(step Step, format string, args ...any) Link {
	return holds(step, format, args...).in(Pending).fix("ask again in a moment")
}

// hidden is a link that the user's permissions keep from being checked.
func hidden(step Step, question string, gaps ...cluster.Gap) Link {
	var permissions []string
	for _, gap := range gaps {
		permissions = append(permissions, gap.Permission())
	}
	return holds(step, "cannot check %s", question).in(Unknown).fix("ask for permission to %s", strings.Join(permissions, ", and to "))
}

// remedy finds where the operator's and the collectors' messages turn from the fault to its cure.
var remedy = regexp.MustCompile(`^(.* .*)[:;] ((?:add|choose|correct|create|give|grant|install|keep|list|move|name|narrow|raise|refer|remove|rename|run|set|shorten|start|use|write) [^:]*)$`)

// reported is a broken link for such a message, with a fix for one that has none.
func reported(step Step, message, otherwise string) Link {
	if parts := remedy.FindStringSubmatch(message); parts != nil {
		message, otherwise = parts[1], parts[2]
	}
	return Link{Step: step, State: Broken, Message: message, Fix: otherwise}
}

func (l Link) in(state State) Link {
	l.State = state
	return l
}

func (l Link) fix(format string, args ...any) Link {
	l.Fix = fmt.Sprintf(format, args...)
	return l
}

func (l Link) about(object Object) Link {
	l.Object = &object
	return l
}

func (l Link) with(details ...string) Link {
	l.Details = slices.Concat(l.Details, details)
	return l
}

// listing adds the first of some lines, which stand for so many in all.
func (l Link) listing(lines []string, total int) Link {
	lines = lines[:min(len(lines), maxDetails)]
	if l = l.with(lines...); total > len(lines) {
		return l.with(fmt.Sprintf("and %d more", total-len(lines)))
	}
	return l
}

// walk is a chain in the making.
type walk struct {
	*inquiry
	links []Link
}

// add reports whether the chain goes on.
func (w *walk) add(link Link) bool {
	w.links = append(w.links, link)
	return link.State == OK || link.State == Unknown
}

// chain walks on from the given links.
func (q *inquiry) chain(title string, start []Link, steps func(*walk)) Chain {
	w := &walk{inquiry: q, links: slices.Clone(start)}
	steps(w)
	return chainOf(title, w.links...)
}

func chainOf(title string, links ...Link) Chain {
	chain := Chain{Title: title, State: OK, Links: links}
	for _, link := range links {
		chain.State = worse(chain.State, link.State)
	}
	return chain
}

func count(n int, noun string) string { return english.Plural(n, noun, "") }

func countIf[T any](items []T, counts func(T) bool) (n int) {
	for _, item := range items {
		if counts(item) {
			n++
		}
	}
	return n
}

// command is how to go on to another object.
func (o Object) command() string { return "gleaner explain " + o.Argument() }
