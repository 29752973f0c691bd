package remotecluster

import (
	"errors"
	"flag"
	"fmt"
	"net/url"
	"regexp"
	"strconv"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/validation"

	"gleaner.dev/gleaner/internal/flagvalue"
)

// Options configure the controller. AddFlags gives them their defaults.
type Options struct {
	// Labels go on the objects that the controller keeps for the gateway.
	Labels map[string]string

	gateway    types.NamespacedName
	gatewayURL string
	tlsSecret  string
	namespaces []string
	seeds      bool
	workers    int

	removeFinalizers bool

	interval, timeout, cleanupTimeout time.Duration
	// handover is how long access outlasts its last use, so that every replica of the gateway has moved on.
	handover time.Duration

	grafana grafanaOptions
}

type grafanaOptions struct {
	configMap  types.NamespacedName
	labels     labels.Set
	orgID      int
	secretPath string
}

// AddFlags registers the -remote-* flags. Parsing refuses bad values.
func (o *Options) AddFlags(flags *flag.FlagSet) {
	o.workers, o.interval, o.timeout, o.cleanupTimeout = 4, 30*time.Second, 10*time.Second, 5*time.Minute
	o.handover = 5 * time.Second
	o.grafana.orgID, o.grafana.secretPath = 1, "/etc/gleaner-gateway"

	flags.Func("remote-gateway",
		"Serve RemoteClusters through the gateway whose Service and ServiceAccount have this `namespace/name`. (default off)",
		objectName(&o.gateway))
	flags.Func("remote-gateway-url",
		"The `URL` at which the operator and Grafana reach the gateway. (default http://NAME.NAMESPACE.svc:8080)",
		o.setGatewayURL)
	flags.StringVar(&o.tlsSecret, "remote-gateway-tls-secret", "",
		"The `Secret`, in the gateway's namespace, whose ca.crt verifies the gateway. (default the system's roots)")
	flags.Func("remote-namespaces",
		"Comma-separated `namespaces` whose RemoteClusters and Seeds are read. (default the gateway's)",
		o.addNamespaces)
	flags.BoolVar(&o.seeds, "remote-seeds", true, "Keep a RemoteCluster for each Kubermatic Seed, where that CRD exists.")
	flags.Func("remote-workers",
		"The `number` of clusters worked on at once. One that waits for a remote answer takes no worker. (default 4)",
		positive(&o.workers, strconv.Atoi, "4"))
	flags.Func("remote-interval",
		"The `time` between checks of a cluster's access and health. (default 30s)",
		positive(&o.interval, time.ParseDuration, "30s"))
	flags.Func("remote-timeout",
		"The `time` allowed for each request to a remote cluster or a service. (default 10s)",
		positive(&o.timeout, time.ParseDuration, "10s"))
	flags.Func("remote-cleanup-timeout",
		"The `time` after which clean-up in a remote cluster is given up. (default 5m)",
		positive(&o.cleanupTimeout, time.ParseDuration, "5m"))
	flags.BoolVar(&o.removeFinalizers, "remote-remove-finalizers", false,
		"Only take the operator's finalizer off the RemoteClusters in -remote-namespaces, and exit. The chart does so when it is uninstalled.")
	o.grafana.addFlags(flags)
}

func (g *grafanaOptions) addFlags(flags *flag.FlagSet) {
	flags.Func("remote-grafana-configmap",
		"Keep Grafana's data sources in the ConfigMap of this `namespace/name`. (default off)",
		objectName(&g.configMap))
	flags.Func("remote-grafana-labels", "Labels for that ConfigMap, as `key=value,key=value`.", func(text string) (err error) {
		g.labels, err = flagvalue.Labels(text)
		return err
	})
	flags.Func("remote-grafana-org-id", "The `ID` of the data sources' organization in Grafana. (default 1)", positive(&g.orgID, strconv.Atoi, "1"))
	flags.Func("remote-grafana-secret-path",
		"The `folder` at which Grafana mounts the Secret GATEWAY-grafana. (default /etc/gleaner-gateway)",
		g.setSecretPath)
}

// Enabled reports whether -remote-gateway was given.
func (o *Options) Enabled() bool { return o.gateway.Name != "" }

// complete fills in the defaults that follow from other flags.
func (o *Options) complete() error {
	if !o.Enabled() {
		return errors.New("the RemoteCluster controller needs -remote-gateway")
	}
	if o.gatewayURL == "" {
		o.gatewayURL = "http://" + o.gateway.Name + "." + o.gateway.Namespace + ".svc:8080"
	}
	if o.tlsSecret != "" && !strings.HasPrefix(o.gatewayURL, "https:") {
		return errors.New("-remote-gateway-tls-secret needs an https -remote-gateway-url")
	}
	if len(o.namespaces) == 0 {
		o.namespaces = []string{o.gateway.Namespace}
	}
	return nil
}

func (o *Options) setGatewayURL(text string) error {
	text = strings.TrimRight(text, "/")
	parsed, err := url.Parse(text)
	if err != nil || parsed.Scheme != "http" && parsed.Scheme != "https" || parsed.Host == "" || strings.ContainsAny(text, "@?#") {
		return errors.New("write http://HOST:PORT or https://HOST:PORT, with no user and no query")
	}
	o.gatewayURL = parsed.String()
	return nil
}

func (o *Options) addNamespaces(text string) error {
	return flagvalue.Add(&o.namespaces, flagvalue.Words(text), flagvalue.CheckNamespace)
}

// plainFolder can stand inside Grafana's $__file{}, which has no escapes.
var plainFolder = regexp.MustCompile(`^/[-\w./]*$`)

func (g *grafanaOptions) setSecretPath(text string) error {
	if !plainFolder.MatchString(text) {
		return errors.New("write an absolute path of letters, digits and -_./")
	}
	g.secretPath = text
	return nil
}

func objectName(target *types.NamespacedName) func(string) error {
	return func(text string) error {
		namespace, name, _ := strings.Cut(text, "/")
		if text != "" && len(validation.IsDNS1123Label(namespace))+len(validation.IsDNS1123Subdomain(name)) > 0 {
			return errors.New("write it as namespace/name, in lower case")
		}
		*target = types.NamespacedName{Namespace: namespace, Name: name}
		return nil
	}
}

func positive[T int | time.Duration](target *T, parse func(string) (T, error), example string) func(string) error {
	return func(text string) error {
		value, err := parse(text)
		if err != nil || value <= 0 {
			return fmt.Errorf("write a value above zero, such as %s", example)
		}
		*target = value
		return nil
	}
}
