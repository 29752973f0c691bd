package remote

import (
	"fmt"

	"github.com/prometheus/prometheus/config"
	"go.yaml.in/yaml/v2"

	"gleaner.dev/gleaner/internal/delivery"
	"gleaner.dev/gleaner/internal/metrics/relabeling"
)

// namesOf tells unnamed destinations that would share a name apart by all their settings but secrets.
// Each of them is renamed, so that the order of the list decides nothing.
func namesOf(instanceID string, configs []*config.RemoteWriteConfig) []delivery.Name {
	names := make([]delivery.Name, len(configs))
	uses := map[delivery.Name]int{}
	for i, cfg := range configs {
		names[i] = nameOf(instanceID, cfg)
		uses[names[i]]++
	}
	for i, cfg := range configs {
		if uses[names[i]] > 1 && cfg.Name == "" {
			if settings, err := yaml.Marshal(cfg); err == nil {
				names[i].Receiver = delivery.Hash(string(settings))
			}
		}
	}
	return names
}

func nameOf(instanceID string, cfg *config.RemoteWriteConfig) delivery.Name {
	receiver := "name " + cfg.Name
	if cfg.Name == "" {
		user := ""
		if auth := cfg.HTTPClientConfig.BasicAuth; auth != nil {
			user = auth.Username
		}
		receiver = fmt.Sprintf("url %q %q %q", cfg.URL.Redacted(), cfg.Headers, user)
	}
	return delivery.Name{Instance: delivery.Hash(instanceID), Receiver: delivery.Hash(receiver), Trait: relabeling.Fingerprint(cfg.WriteRelabelConfigs)}
}

func displayURL(cfg *config.RemoteWriteConfig) string { return delivery.DisplayURL(cfg.URL.URL) }

func displayName(name delivery.Name, cfg *config.RemoteWriteConfig) string {
	if cfg.Name != "" {
		return cfg.Name
	}
	return delivery.Hash(name.String())[:6]
}
