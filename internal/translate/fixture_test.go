package translate_test

import (
	"cmp"
	"fmt"
	"hash/crc32"
	"strings"
	"testing"

	"github.com/prometheus/common/model"
	"github.com/prometheus/prometheus/config"
	"github.com/prometheus/prometheus/model/labels"
	"github.com/prometheus/prometheus/scrape"
	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/yaml"

	"gleaner.dev/gleaner/api/v1alpha1"
	"gleaner.dev/gleaner/internal/hierarchy"
	"gleaner.dev/gleaner/internal/plan"
	"gleaner.dev/gleaner/internal/plan/metricsplan"
	"gleaner.dev/gleaner/internal/translate"
)

// setup is an agent in namespace "home" with one instance and one monitor, "app". Specs are the
// insides of YAML flow mappings.
type setup struct {
	agent, metrics, instance, monitor string
	// These default to ServiceMonitor and "home".
	kind, instanceIn, monitorIn string
}

// cluster compiles setups one after another, as edits to the same objects.
type cluster struct {
	// running is what Integrations have been published with.
	running translate.Unpublished
	testing.TB
	compiler  translate.Compiler
	secrets   map[string]string // Values by "namespace/name/key".
	published *plan.Edition
	// closed is the one namespace without consent.
	closed string
}

func newCluster(t testing.TB) *cluster {
	return &cluster{TB: t, closed: "closed", published: plan.Empty("p", plan.Key{}), secrets: map[string]string{
		"home/s/user": "admin\n", "home/s/password": "hunter2\n", "team/s/user": "tenant", "team/s/password": "theirs",
	}}
}

func (c *cluster) Lookup(ref translate.Ref) translate.Source {
	source := translate.Source{Data: map[string][]byte{}}
	for path, value := range c.secrets {
		if key, ok := strings.CutPrefix(path, ref.Namespace+"/"+ref.Name+"/"); ok {
			source.Data[key] = []byte(value)
		}
	}
	if len(source.Data) == 0 {
		source.Err = translate.ErrAbsent
	}
	source.Version = fmt.Sprint(source.Data)
	return source
}

func (c *cluster) MaySelectFrom(namespace string) bool { return namespace != c.closed }
func (c *cluster) Published() translate.Published      { return c.published }

func metaOf(namespace, name, spec string) metav1.ObjectMeta {
	return metav1.ObjectMeta{
		Namespace: cmp.Or(namespace, "home"), Name: name, UID: types.UID(name), Generation: int64(crc32.ChecksumIEEE([]byte(spec))),
	}
}

func (c *cluster) tree(s setup) *hierarchy.Tree {
	agent := &v1alpha1.GrafanaAgent{ObjectMeta: metaOf("", "main", s.agent+s.metrics)}
	instance := &v1alpha1.MetricsInstance{ObjectMeta: metaOf(s.instanceIn, "primary", s.instance)}
	monitor := &hierarchy.Monitor{ObjectMeta: metaOf(s.monitorIn, "app", s.monitor)}
	agent.Spec.Metrics.RemoteWrite = []v1alpha1.RemoteWrite{{URL: "http://shared"}}
	require.NoError(c, yaml.UnmarshalStrict([]byte("{"+s.agent+"}"), &agent.Spec))
	require.NoError(c, yaml.UnmarshalStrict([]byte("{"+s.metrics+"}"), &agent.Spec.Metrics))
	require.NoError(c, yaml.UnmarshalStrict([]byte("{"+s.instance+"}"), &instance.Spec))
	var err error
	monitor.Spec, err = yaml.YAMLToJSON([]byte("{" + cmp.Or(s.monitor, "endpoints: [{}]") + "}"))
	require.NoError(c, err)

	selected := hierarchy.Instance{Selectable: instance, Err: hierarchy.CheckSelectors(instance)}
	if selected.Err == nil {
		selected.Monitors = []hierarchy.Selected{{Kind: cmp.Or(s.kind, "ServiceMonitor"), Monitor: monitor}}
	}
	return &hierarchy.Tree{Agent: agent, Instances: []hierarchy.Instance{selected}}
}

// outcome is a compiled setup, as a collector reads it.
type outcome struct {
	translate.InstanceResult
	instance, monitor, additional, annotations *metricsplan.Unit
	// faults joins the rejections' messages.
	faults string
}

func (c *cluster) compile(s setup) outcome {
	result, err := c.compiler.Compile(c.tree(s), c)
	require.NoError(c, err)
	c.published = c.published.Next(result.Units)

	o := outcome{InstanceResult: result.Instances[0]}
	for _, rejection := range o.Rejected {
		o.faults += rejection.Message + "\n"
	}
	for name, encoded := range result.Units {
		unit, err := metricsplan.Decode(encoded)
		require.NoError(c, err)
		switch {
		case unit.Instance != nil:
			o.instance = unit
		case unit.Additional != nil:
			o.additional = unit
		case strings.HasPrefix(name, "annotations/"):
			o.annotations = unit
		default:
			o.monitor = unit
		}
	}
	return o
}

// job compiles a setup that must be accepted, and returns its monitor's last job.
func (c *cluster) job(s setup) *config.ScrapeConfig {
	o := c.compile(s)
	require.Empty(c, o.faults)
	job, err := o.monitor.Jobs[len(o.monitor.Jobs)-1].Config(nil)
	require.NoError(c, err)
	return job
}

// labelSet returns a discovered target. A leading "@" in a name stands for "__meta_kubernetes_".
func labelSet(discovered map[string]string) model.LabelSet {
	set := model.LabelSet{model.AddressLabel: "192.0.2.1:80"}
	for name, value := range discovered {
		set[model.LabelName(strings.Replace(name, "@", "__meta_kubernetes_", 1))] = model.LabelValue(value)
	}
	return set
}

// target returns the labels that Prometheus's own code gives a discovered target, or "dropped".
func (c *cluster) target(job *config.ScrapeConfig, discovered map[string]string) string {
	final, err := scrape.PopulateLabels(labels.NewBuilder(labels.EmptyLabels()), job, labelSet(discovered), nil)
	require.NoError(c, err)
	if final.IsEmpty() {
		return "dropped"
	}
	return final.DropReserved(func(name string) bool { return strings.HasPrefix(name, "__") }).String()
}

const (
	userRef     = `{name: s, key: user}`
	passwordRef = `{name: s, key: password}`
	basicAuth   = `basicAuth: {username: ` + userRef + `, password: ` + passwordRef + `}`
)

func endpoint(fields string) string { return "endpoints: [{" + fields + "}]" }
func destination(fields string) string {
	return `remoteWrite: [{url: "https://own", ` + fields + "}]"
}
