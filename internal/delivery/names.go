// Package delivery is what the senders of metrics and of logs share: which queue belongs to which
// destination through edits and restarts, how a request is posted, and when it is tried again.
package delivery

import (
	"crypto/sha256"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"gleaner.dev/gleaner/internal/queue"
)

// MaxTenants is the most tenants that one destination has queues for at a time.
const MaxTenants = 1000

var (
	tenantPattern   = regexp.MustCompile(`^[0-9A-Za-z!_.*'()-]{1,150}$`)
	reservedTenants = []string{".", "..", "__mimir_cluster"}
)

// ValidTenant applies Mimir's and Loki's rules. They exclude '|', which joins several tenants.
func ValidTenant(id string) bool {
	return tenantPattern.MatchString(id) && !slices.Contains(reservedTenants, id)
}

// LogTenantRule is ValidLogTenant in words.
const LogTenantRule = "a tenant ID has at most 150 letters, digits and !-_.*'(): and is not one or two dots"

// ValidLogTenant also takes VictoriaLogs's tenants, which are two numbers with a colon between them.
func ValidLogTenant(id string) bool { return ValidTenant(strings.ReplaceAll(id, ":", "_")) }

// Name ties queues on disk to a destination. Each field is a Hash.
type Name struct {
	Instance string
	// Receiver and Trait each recognise a destination after an edit of the other.
	Receiver, Trait string
}

// Hash makes any text fit for a part of a queue's name.
func Hash(text string) string {
	sum := sha256.Sum256([]byte(text))
	return fmt.Sprintf("%x", sum[:16])
}

func parseName(name string) (Name, bool) {
	fields := strings.Split(name, "-")
	if len(fields) != 3 {
		return Name{}, false
	}
	return Name{fields[0], fields[1], fields[2]}, true
}

func (n Name) String() string { return n.Instance + "-" + n.Receiver + "-" + n.Trait }

// Queue names the destination's queue with that key, such as a tenant's hash, or for none its main queue.
func (n Name) Queue(key string) string {
	if key == "" {
		return n.String()
	}
	return n.String() + "-" + key
}

// Keys lists those of the destination's queues but the main one.
func (n Name) Keys(store *queue.Store) (keys []string) {
	prefix := n.String() + "-"
	for _, name := range store.Names() {
		if key, ok := strings.CutPrefix(name, prefix); ok {
			keys = append(keys, key)
		}
	}
	return keys
}

// MoveQueues moves the main queue last, so that the next start finishes a move that a crash cut short.
func (n Name) MoveQueues(store *queue.Store, to Name) error {
	for _, key := range append(n.Keys(store), "") {
		if err := store.Queue(n.Queue(key)).Rename(to.Queue(key)); err != nil {
			return err
		}
	}
	return nil
}

// removeEmptyQueues reports whether none is left. The main queue stays as long as any other.
func (n Name) removeEmptyQueues(store *queue.Store) bool {
	all := true
	for _, key := range n.Keys(store) {
		all = store.Queue(n.Queue(key)).RemoveIfEmpty() && all
	}
	return all && store.Queue(n.String()).RemoveIfEmpty()
}

// succession pairs destinations that have no queue with queues that have lost their destination.
// An edit may change the receiver or the trait but not both, and there must be only one way to
// read it: data must not reach a receiver that it was not meant for.
func succession(heirs, orphans []Name) map[Name]Name {
	inherits := map[Name]Name{}
	for _, part := range []func(Name) string{
		func(n Name) string { return n.Receiver },
		func(n Name) string { return n.Trait },
	} {
		for _, heir := range slices.Clone(heirs) {
			differs := func(other Name) bool { return part(other) != part(heir) }
			rivals, matches := slices.DeleteFunc(slices.Clone(heirs), differs), slices.DeleteFunc(slices.Clone(orphans), differs)
			if len(rivals) == 1 && len(matches) == 1 {
				inherits[heir] = matches[0]
				heirs, orphans = without(heirs, heir), without(orphans, matches[0])
			}
		}
	}
	return inherits
}

func without(names []Name, gone ...Name) []Name {
	return slices.DeleteFunc(slices.Clone(names), func(n Name) bool { return slices.Contains(gone, n) })
}
