package remotecluster

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"path"
	"slices"
	"strings"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"gleaner.dev/gleaner/api/gleaner/v1alpha1"
)

// maxDeletions bounds the file. Nothing tells when Grafana has read a deletion, so the oldest go first.
const maxDeletions = 1000

// provisioning is a file of Grafana's data source provisioning. Its texts are escaped.
type provisioning struct {
	APIVersion int          `json:"apiVersion"`
	Deletions  []identity   `json:"deleteDatasources,omitempty"`
	Sources    []dataSource `json:"datasources,omitempty"`
}

// identity is that by which Grafana finds a data source to update or delete.
type identity struct {
	Name  string `json:"name"`
	OrgID int    `json:"orgId"`
}

// folded is equal for names that Grafana on MySQL would take for one.
func (i identity) folded() identity { return identity{Name: strings.ToLower(i.Name), OrgID: i.OrgID} }

// dataSource has no version, without which Grafana always takes the file's word.
type dataSource struct {
	identity      `json:",inline"`
	UID           string         `json:"uid"`
	Type          string         `json:"type"`
	Access        string         `json:"access"`
	URL           string         `json:"url"`
	BasicAuth     bool           `json:"basicAuth"`
	BasicAuthUser string         `json:"basicAuthUser"`
	Editable      bool           `json:"editable"`
	Settings      sourceSettings `json:"jsonData"`
	Secrets       sourceSecrets  `json:"secureJsonData"`
}

type sourceSettings struct {
	HTTPMethod     string `json:"httpMethod,omitempty"`
	Implementation string `json:"implementation,omitempty"`
	WithCA         bool   `json:"tlsAuthWithCACert,omitempty"`
}

// sourceSecrets holds only the names of files that Grafana reads.
type sourceSecrets struct {
	Password string `json:"basicAuthPassword"`
	CA       string `json:"tlsCACert,omitempty"`
}

// literal keeps Grafana from filling a text in from its environment and files.
func literal(text string) string { return strings.ReplaceAll(text, "$", "$$") }

// uidOf is the UID that Grafana gives a provisioned data source which names none. So dashboards
// outlast the move from Kubermatic's seed proxy, and no UID can ever pass from one name to another,
// which would stop Grafana from starting.
func uidOf(name string) string {
	digest := sha256.Sum256([]byte(name))
	return fmt.Sprintf("P%X", digest[:8])
}

// sourcesOf returns a data source for each Prometheus and Alertmanager of a cluster.
func (o *Options) sourcesOf(cluster *v1alpha1.RemoteCluster, withCA bool) []dataSource {
	key := client.ObjectKeyFromObject(cluster)
	stem := key.String()
	if key.Namespace == o.gateway.Namespace {
		stem = key.Name
	}
	stem = cmp.Or(cluster.Spec.DisplayName, stem)
	file := func(name string) string { return "$__file{" + path.Join(o.grafana.secretPath, name) + "}" }

	var sources []dataSource
	for _, service := range cluster.Spec.Services {
		name := stem
		if service.Name != "prometheus" {
			name += " " + service.Name
		}
		source := dataSource{
			identity: identity{Name: literal(name), OrgID: o.grafana.orgID}, UID: uidOf(name),
			Access: "proxy", URL: literal(o.urlOf(key, service.Name)),
			BasicAuth: true, BasicAuthUser: "grafana", Secrets: sourceSecrets{Password: file(tokenKey)},
		}
		switch service.Kind {
		case v1alpha1.Prometheus:
			source.Type, source.Settings.HTTPMethod = "prometheus", "POST"
		case v1alpha1.Alertmanager:
			source.Type, source.Settings.Implementation = "alertmanager", "prometheus"
		default:
			continue
		}
		if withCA {
			source.Settings.WithCA, source.Secrets.CA = true, file(caKey)
		}
		sources = append(sources, source)
	}
	return sources
}

// next returns the file that has just these sources, and deletes all others that p had or deleted.
func (p provisioning) next(sources []dataSource) provisioning {
	next := provisioning{APIVersion: 1, Sources: sources}
	slices.SortFunc(next.Sources, func(a, b dataSource) int { return cmp.Compare(a.Name, b.Name) })
	settled := map[identity]bool{}
	for _, source := range sources {
		settled[source.identity] = true
	}
	earlier := slices.Clone(p.Deletions)
	for _, source := range p.Sources {
		earlier = append(earlier, source.identity)
	}
	for _, id := range earlier {
		if !settled[id] {
			settled[id], next.Deletions = true, append(next.Deletions, id)
		}
	}
	next.Deletions = next.Deletions[max(0, len(next.Deletions)-maxDeletions):]
	return next
}
