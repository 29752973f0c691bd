package daemon

import (
	"fmt"
	"sync/atomic"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/prometheus/common/config"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"

	"gleaner.dev/gleaner/internal/plan/commonplan"
)

// OwnCluster finds the API server through KUBECONFIG or the pod's ServiceAccount.
func OwnCluster() (*rest.Config, error) {
	cluster, err := clientcmd.NewNonInteractiveDeferredLoadingClientConfig(clientcmd.NewDefaultClientConfigLoadingRules(), &clientcmd.ConfigOverrides{}).ClientConfig()
	if err != nil {
		return nil, fmt.Errorf("find the API server, for which the pod needs its ServiceAccount's token mounted: %w", err)
	}
	return cluster, nil
}

// OtherCluster connects to the API server that a plan names.
func OtherCluster(server *commonplan.APIServer, env commonplan.Env) (*rest.Config, error) {
	settings, err := server.HTTP.Config(config.DefaultHTTPClientConfig, env)
	if err != nil {
		return nil, err
	}
	transport, err := config.NewRoundTripperFromConfig(settings, "discovery")
	if err != nil {
		return nil, err
	}
	address, err := commonplan.ParseURL(env.Expand(server.URL), "http", "https")
	if err != nil {
		return nil, fmt.Errorf("host %w", err)
	}
	return &rest.Config{Host: address.String(), Transport: transport}, nil
}

// ForWatching returns a copy that suits a collector's watches.
func ForWatching(cluster *rest.Config) *rest.Config {
	cluster = rest.CopyConfig(cluster)
	cluster.QPS = -1 // Namespaced Roles take a list for each namespace.
	cluster.ContentType = runtime.ContentTypeProtobuf
	cluster.WarningHandler = rest.NoWarnings{} // That Endpoints are deprecated, on every watch.
	return cluster
}

// Revision is that of the running plan, which it also exports.
type Revision struct {
	current atomic.Value
	info    *prometheus.GaugeVec
}

// NewRevision starts empty.
func NewRevision(registerer prometheus.Registerer) *Revision {
	return &Revision{info: promauto.With(registerer).NewGaugeVec(prometheus.GaugeOpts{
		Name: "gleaner_plan_info", Help: "Has the revision of the running plan, as in the agent's status.",
	}, []string{"revision"})}
}

// Set is for one goroutine at a time.
func (r *Revision) Set(revision string) {
	r.info.WithLabelValues(revision).Set(1)
	if old := r.String(); old != revision {
		r.info.DeleteLabelValues(old)
	}
	r.current.Store(revision)
}

func (r *Revision) String() string {
	revision, _ := r.current.Load().(string)
	return revision
}
