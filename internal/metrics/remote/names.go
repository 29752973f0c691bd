package remote

import (
	"crypto/sha256"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"github.com/prometheus/prometheus/config"
	"go.yaml.in/yaml/v2"

	"gleaner.dev/gleaner/internal/metrics/dial"
	"gleaner.dev/gleaner/internal/metrics/relabeling"
	"gleaner.dev/gleaner/internal/queue"
)

// queueName ties a queue on disk to a destination. Each field is a hash.
type queueName struct {
	instance string
	// receiver is of the destination's name, or without one of its URL, headers and user.
	receiver string
	rules    string
}

func hash(text string) string {
	sum := sha256.Sum256([]byte(text))
	return fmt.Sprintf("%x", sum[:16])
}

// namesOf tells unnamed destinations that would share a name apart by all their settings but secrets.
// Each of them is renamed, so that the order of the list decides nothing.
func namesOf(instanceID string, configs []*config.RemoteWriteConfig) []queueName {
	names := make([]queueName, len(configs))
	uses := map[queueName]int{}
	for i, cfg := range configs {
		names[i] = nameOf(instanceID, cfg)
		uses[names[i]]++
	}
	for i, cfg := range configs {
		if uses[names[i]] > 1 && cfg.Name == "" {
			if settings, err := yaml.Marshal(cfg); err == nil {
				names[i].receiver = hash(string(settings))
			}
		}
	}
	return names
}

func nameOf(instanceID string, cfg *config.RemoteWriteConfig) queueName {
	receiver := "name " + cfg.Name
	if cfg.Name == "" {
		user := ""
		if auth := cfg.HTTPClientConfig.BasicAuth; auth != nil {
			user = auth.Username
		}
		receiver = fmt.Sprintf("url %q %q %q", cfg.URL.Redacted(), cfg.Headers, user)
	}
	return queueName{hash(instanceID), hash(receiver), relabeling.Fingerprint(cfg.WriteRelabelConfigs)}
}

func parseName(name string) (queueName, bool) {
	fields := strings.Split(name, "-")
	if len(fields) != 3 {
		return queueName{}, false
	}
	return queueName{fields[0], fields[1], fields[2]}, true
}

func (n queueName) String() string { return n.instance + "-" + n.receiver + "-" + n.rules }

// forTenant names the queue of the tenant with that hash, or for none the destination's main queue.
func (n queueName) forTenant(key string) string {
	if key == "" {
		return n.String()
	}
	return n.String() + "-" + key
}

// tenantKeys lists the tenants that have a queue.
func (n queueName) tenantKeys(store *queue.Store) (keys []string) {
	prefix := n.String() + "-"
	for _, name := range store.Names() {
		if key, ok := strings.CutPrefix(name, prefix); ok {
			keys = append(keys, key)
		}
	}
	return keys
}

// moveQueues moves the main queue last, so that the next start finishes a move that a crash cut short.
func (n queueName) moveQueues(store *queue.Store, to queueName) error {
	for _, key := range append(n.tenantKeys(store), "") {
		if err := store.Queue(n.forTenant(key)).Rename(to.forTenant(key)); err != nil {
			return err
		}
	}
	return nil
}

// removeEmptyQueues reports whether none is left. The main queue stays as long as any other.
func (n queueName) removeEmptyQueues(store *queue.Store) bool {
	all := true
	for _, key := range n.tenantKeys(store) {
		all = store.Queue(n.forTenant(key)).RemoveIfEmpty() && all
	}
	return all && store.Queue(n.String()).RemoveIfEmpty()
}

// succession pairs destinations that have no queue with queues that have lost their destination.
// An edit may change the receiver or the rules but not both, and there must be only one way to
// read it: data must not reach a receiver that it was not meant for.
func succession(heirs, orphans []queueName) map[queueName]queueName {
	inherits := map[queueName]queueName{}
	for _, trait := range []func(queueName) string{
		func(n queueName) string { return n.receiver },
		func(n queueName) string { return n.rules },
	} {
		for _, heir := range slices.Clone(heirs) {
			differs := func(other queueName) bool { return trait(other) != trait(heir) }
			rivals, matches := slices.DeleteFunc(slices.Clone(heirs), differs), slices.DeleteFunc(slices.Clone(orphans), differs)
			if len(rivals) == 1 && len(matches) == 1 {
				inherits[heir] = matches[0]
				heirs, orphans = without(heirs, heir), without(orphans, matches[0])
			}
		}
	}
	return inherits
}

func without(names []queueName, gone ...queueName) []queueName {
	return slices.DeleteFunc(slices.Clone(names), func(n queueName) bool { return slices.Contains(gone, n) })
}

func displayURL(cfg *config.RemoteWriteConfig) string {
	return dial.Redact(&url.URL{Scheme: cfg.URL.Scheme, Host: cfg.URL.Host, Path: cfg.URL.Path})
}

func displayName(name queueName, cfg *config.RemoteWriteConfig) string {
	if cfg.Name != "" {
		return cfg.Name
	}
	return hash(name.String())[:6]
}
