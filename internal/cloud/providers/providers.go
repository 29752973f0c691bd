// Package providers reads instances from each cloud, through its official SDK and by kOps's
// conventions for tags. The SDKs are large, so only a program's main package imports this one.
package providers

import (
	"context"
	"fmt"
	"os"
	"regexp"
	"strings"

	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/tools/clientcmd"

	"gleaner.dev/gleaner/internal/cloud"
	"gleaner.dev/gleaner/internal/cloud/inventory"
	"gleaner.dev/gleaner/internal/cloud/machines"
)

// The tags that Hetzner, Linode and Scaleway share.
const (
	clusterTag = "kops.k8s.io/cluster"
	groupTag   = "kops.k8s.io/instance-group"
	roleTag    = "kops.k8s.io/instance-role"
)

// Patterns for parts of provider IDs.
const (
	number = `[1-9][0-9]{0,17}`
	uuid   = `[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}`
)

var openers = map[string]cloud.Opener{
	cloud.AWS: openAWS, cloud.GCE: openGCE, cloud.Azure: openAzure, cloud.OpenStack: openOpenStack,
	cloud.Hetzner: openHetzner, cloud.DigitalOcean: openDigitalOcean, cloud.Scaleway: openScaleway, cloud.Linode: openLinode,
	cloud.ClusterAPI: openMachines, cloud.Static: openInventory,
}

// Open makes the provider that config names, with the credentials that its SDK finds in the environment.
func Open(ctx context.Context, config cloud.Config) (cloud.Provider, error) {
	open, ok := openers[config.Provider]
	if !ok {
		return nil, fmt.Errorf("there is no provider %q", config.Provider)
	}
	return open(ctx, config)
}

func openInventory(_ context.Context, config cloud.Config) (cloud.Provider, error) {
	return inventory.New(config.Inventory), nil
}

func openMachines(ctx context.Context, config cloud.Config) (_ cloud.Provider, err error) {
	management := config.Home
	if config.Kubeconfig != "" {
		if management, err = clientcmd.BuildConfigFromFlags("", config.Kubeconfig); err != nil {
			return nil, fmt.Errorf("read -node-labels-kubeconfig: %w", err)
		}
	}
	client, err := dynamic.NewForConfig(management)
	if err != nil {
		return nil, err
	}
	return machines.New(ctx, client, config.Scope[0], config.Cluster)
}

// idForm is the form of a cloud's provider IDs. Its pattern's one group is the instance's ID.
type idForm struct {
	pattern *regexp.Regexp
	example string
}

func formOf(pattern, example string) idForm {
	return idForm{regexp.MustCompile("^" + pattern + "$"), example}
}

// ID implements part of cloud.Provider.
func (f idForm) ID(_, providerID string) (string, error) {
	if providerID == "" {
		return "", cloud.ErrNoProviderID
	}
	match := f.pattern.FindStringSubmatch(providerID)
	if match == nil {
		return "", fmt.Errorf("it is not of the form %s", f.example)
	}
	return match[1], nil
}

func anyOf(literals []string) string {
	quoted := make([]string, len(literals))
	for i, literal := range literals {
		quoted[i] = regexp.QuoteMeta(literal)
	}
	return "(?:" + strings.Join(quoted, "|") + ")"
}

// credential drops the line end that a Secret made from a file tends to have.
func credential(variable string) (string, error) {
	value := strings.TrimSpace(os.Getenv(variable))
	if value == "" {
		return "", fmt.Errorf("%s is not set: put it in the Secret that the chart's nodeLabels.credentialsSecret names, and restart", variable)
	}
	return value, nil
}

// tagMap reads tags of the form prefix + key + separator + value.
func tagMap(tags []string, prefix, separator string) map[string]string {
	pairs := map[string]string{}
	for _, tag := range tags {
		if rest, ok := strings.CutPrefix(tag, prefix); ok {
			if key, value, ok := strings.Cut(rest, separator); ok {
				pairs[key] = value
			}
		}
	}
	return pairs
}

// withPrefix gives the tags whose keys have a prefix, without it.
func withPrefix(tags map[string]string, prefix string) map[string]string {
	found := map[string]string{}
	for tag, value := range tags {
		if key, ok := strings.CutPrefix(tag, prefix); ok {
			found[key] = value
		}
	}
	return found
}

// dashed is a cluster's name where a cloud allows no dots.
func dashed(cluster string) string { return strings.ReplaceAll(cluster, ".", "-") }

// val reads a field that an SDK leaves nil when the cloud omits it.
func val[T any](field *T) (value T) {
	if field != nil {
		value = *field
	}
	return value
}

func convert[T any](items []T, to func(T) cloud.Instance) []cloud.Instance {
	instances := make([]cloud.Instance, len(items))
	for i, item := range items {
		instances[i] = to(item)
	}
	return instances
}
