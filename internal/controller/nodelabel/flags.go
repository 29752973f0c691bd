package nodelabel

import (
	"errors"
	"flag"
	"fmt"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/validation"

	"gleaner.dev/gleaner/internal/cloud"
	"gleaner.dev/gleaner/internal/flagvalue"
)

const shortestResync = 10 * time.Second

// clusterName has nothing that means anything in a cloud's filter language.
var clusterName = regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9._-]*$`)

// scopeRule says what -node-labels-scope means to a provider.
type scopeRule struct {
	what              string
	form              *regexp.Regexp
	required, several bool
}

var scopeRules = map[string]scopeRule{
	cloud.AWS:        {what: "the region", form: regexp.MustCompile(`^[a-z0-9-]+$`)},
	cloud.GCE:        {what: "the project's ID", form: regexp.MustCompile(`^[a-z][a-z0-9.:-]+$`), required: true},
	cloud.Azure:      {what: "each subscription/resourceGroup", form: regexp.MustCompile(`^[0-9A-Fa-f-]+/[^/]+$`), required: true, several: true},
	cloud.OpenStack:  {what: "the region", form: regexp.MustCompile(`^[^/]+$`)},
	cloud.Scaleway:   {what: "each zone, such as fr-par-1", form: regexp.MustCompile(`^[a-z]{2}-[a-z]{3}-[0-9]+$`), required: true, several: true},
	cloud.ClusterAPI: {what: "the Machines' namespace", form: regexp.MustCompile(`^[a-z0-9-]+$`), required: true},
}

// Options configure the controller. AddFlags gives them their defaults.
type Options struct {
	source  cloud.Config
	allow   allowList
	domains []string
	dryRun  bool
	pace    pace
	// nodes lets tests share a server. It is no flag, as a kubelet could leave a selection and keep its labels.
	nodes labels.Selector
}

// AddFlags registers the -node-labels-* flags. Parsing refuses bad values, and Check bad combinations.
func (o *Options) AddFlags(flags *flag.FlagSet) {
	o.allow, o.pace = allowList{defaultWord}, defaultPace

	flags.Func("node-labels-provider",
		"Label Nodes from this `source`: "+strings.Join(cloud.Names, ", ")+". (default off)", o.setProvider)
	flags.StringVar(&o.source.Cluster, "node-labels-cluster", "", "The cluster's `name`, as its instances are tagged with it.")
	flags.Func("node-labels-scope",
		"Comma-separated `places` to look in: a region (aws, openstack), a project (gce), subscription/resourceGroup pairs (azure), "+
			"zones (scaleway) or a namespace (clusterapi).",
		o.setScope)
	flags.Func("node-labels-endpoint", "`URL` of the cloud's API. (default the SDK's)", o.setEndpoint)
	flags.StringVar(&o.source.Inventory, "node-labels-inventory", "", "static: the inventory `file`.")
	flags.StringVar(&o.source.Kubeconfig, "node-labels-kubeconfig", "", "clusterapi: kubeconfig `file` of the management cluster. (default this cluster)")
	flags.Func("node-labels-allow",
		"Comma-separated label `keys` that may be set. A key may end in *, and \"default\" stands for the built-in list. (default default)",
		o.allow.set)
	flags.Func("node-labels-domains", "Comma-separated `domains` that may follow an instance's name in its Node's name.", o.setDomains)
	flags.Func("node-labels-resync", "`Time` between listings of the instances. (default 5m)", o.setResync)
	flags.BoolVar(&o.dryRun, "node-labels-dry-run", false, "Log the changes to Nodes' labels, and make none.")
}

// Enabled reports whether -node-labels-provider was given.
func (o *Options) Enabled() bool {
	return o.source.Provider != ""
}

// Check refuses flags that the provider lacks or has no use for.
func (o *Options) Check() error {
	source := o.source
	static, machines := source.Provider == cloud.Static, source.Provider == cloud.ClusterAPI
	rule, scoped := scopeRules[source.Provider]
	for _, f := range []struct {
		name                string
		given, used, needed bool
	}{
		{"cluster", source.Cluster != "", !static, !static},
		{"scope", len(source.Scope) > 0, scoped, false},
		{"endpoint", source.Endpoint != "", !static && !machines, false},
		{"inventory", source.Inventory != "", static, static},
		{"kubeconfig", source.Kubeconfig != "", machines, false},
	} {
		switch {
		case f.given && !o.Enabled():
			return fmt.Errorf("-node-labels-%s needs -node-labels-provider", f.name)
		case f.given && !f.used:
			return fmt.Errorf("-node-labels-provider=%s has no use for -node-labels-%s: leave it out", source.Provider, f.name)
		case !f.given && f.needed && o.Enabled():
			return fmt.Errorf("-node-labels-provider=%s needs -node-labels-%s", source.Provider, f.name)
		}
	}
	if source.Cluster != "" && !clusterName.MatchString(source.Cluster) {
		return fmt.Errorf("-node-labels-cluster=%q: use letters, digits, dots, dashes and underscores", source.Cluster)
	}
	if !rule.accepts(source.Scope) {
		return fmt.Errorf("-node-labels-scope=%q: for %s, give %s", strings.Join(source.Scope, ","), source.Provider, rule.what)
	}
	return nil
}

func (r scopeRule) accepts(scope []string) bool {
	if len(scope) == 0 {
		return !r.required
	}
	return (r.several || len(scope) == 1) && !slices.ContainsFunc(scope, func(s string) bool { return !r.form.MatchString(s) })
}

func (o *Options) setProvider(name string) error {
	if name = strings.ToLower(name); name != "" && !slices.Contains(cloud.Names, name) {
		return fmt.Errorf("use one of: %s", strings.Join(cloud.Names, ", "))
	}
	o.source.Provider = name
	return nil
}

func (o *Options) setEndpoint(text string) error {
	if u, err := url.Parse(text); text != "" && (err != nil || u.Host == "" || u.Scheme != "http" && u.Scheme != "https") {
		return errors.New("write a URL that begins with https:// or http://")
	}
	o.source.Endpoint = text
	return nil
}

func (o *Options) setDomains(text string) error {
	o.domains = nil
	for _, item := range flagvalue.Items(text) {
		domain := strings.ToLower(strings.Trim(item, "."))
		if len(validation.IsDNS1123Subdomain(domain)) > 0 {
			return fmt.Errorf("%q is not a domain, such as novalocal or corp.example.com", item)
		}
		o.domains = append(o.domains, domain)
	}
	return nil
}

func (o *Options) setResync(text string) (err error) {
	if o.pace.resync, err = time.ParseDuration(text); err != nil || o.pace.resync < shortestResync {
		return fmt.Errorf("write a time of %s or more, such as 5m", shortestResync)
	}
	return nil
}

func (o *Options) setScope(text string) error {
	o.source.Scope = nil
	return flagvalue.Add(&o.source.Scope, flagvalue.Items(text), nil)
}
