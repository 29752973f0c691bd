// Command gleaner-operator runs Gleaner's controllers.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"log/slog"
	"net/http"
	"os"
	"slices"
	"time"

	"github.com/go-logr/logr"
	_ "github.com/prometheus/prometheus/discovery/install" // To validate additionalScrapeConfigs.
	authorization "k8s.io/client-go/kubernetes/typed/authorization/v1"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client/config"
	"sigs.k8s.io/controller-runtime/pkg/healthz"
	"sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/manager/signals"
	metricsserver "sigs.k8s.io/controller-runtime/pkg/metrics/server"

	"gleaner.dev/gleaner/internal/cloud/providers"
	"gleaner.dev/gleaner/internal/controller/agent"
	"gleaner.dev/gleaner/internal/controller/kubelet"
	"gleaner.dev/gleaner/internal/controller/nodelabel"
	"gleaner.dev/gleaner/internal/controller/remotecluster"
	"gleaner.dev/gleaner/internal/controller/trait"
	"gleaner.dev/gleaner/internal/version"
)

func main() {
	o := addFlags(flag.CommandLine)
	flag.Parse()
	if o.version {
		fmt.Println("gleaner-operator", version.Version)
		return
	}
	logger := o.logging.Install()
	log.SetLogger(logr.FromSlogHandler(logger.Handler()))
	flag.Visit(func(f *flag.Flag) {
		if slices.Contains(unusedFlags, f.Name) {
			logger.Warn("This flag has no effect, as Gleaner serves no webhooks; it can be removed", "flag", "-"+f.Name)
		}
	})
	if err := run(signals.SetupSignalHandler(), o); err != nil {
		logger.Error("Cannot run", "err", err)
		os.Exit(1)
	}
}

func run(ctx context.Context, o *options) error {
	if flag.NArg() > 0 {
		return fmt.Errorf("unexpected argument %q: every setting is a flag, and one that is true or false takes =", flag.Arg(0))
	}
	if err := o.complete(); err != nil {
		return err
	}
	restConfig, err := config.GetConfig()
	if err != nil {
		return fmt.Errorf("find a cluster; outside one, set KUBECONFIG: %w", err)
	}
	if o.remote.RemovesFinalizers() {
		return remotecluster.RemoveFinalizers(ctx, restConfig, o.remote)
	}
	mgr, err := newManager(ctx, restConfig, o)
	if err != nil {
		return err
	}
	if err := addControllers(ctx, mgr, o); err != nil {
		return err
	}
	slog.Info("Starting", "version", version.Version, "collector_image", o.agent.Workload.Image)
	return mgr.Start(ctx)
}

func addControllers(ctx context.Context, mgr manager.Manager, o *options) error {
	errs := []error{agent.Add(ctx, mgr, o.agent)}
	if o.kubelet.Enabled() {
		errs = append(errs, kubelet.Add(mgr, o.kubelet))
	}
	if o.traits.Enabled() {
		o.traits.Namespaces = o.agent.Namespaces
		errs = append(errs, trait.Add(mgr, o.traits))
	}
	if o.nodeLabels.Enabled() {
		errs = append(errs, nodelabel.Add(mgr, o.nodeLabels, providers.Open))
	}
	if o.remote.Enabled() {
		errs = append(errs, remotecluster.Add(mgr, o.remote))
	}
	return errors.Join(errs...)
}

func newManager(ctx context.Context, restConfig *rest.Config, o *options) (manager.Manager, error) {
	reviews, err := authorization.NewForConfig(restConfig)
	if err != nil {
		return nil, err
	}
	closed := &closedNamespaces{reviews: reviews.SelfSubjectAccessReviews()}
	if o.agent.Namespaces, err = closed.takeFrom(ctx, o.agent.Namespaces); err != nil {
		return nil, err
	}
	settings := manager.Options{
		Metrics:                       metricsserver.Options{BindAddress: o.metricsAddress},
		HealthProbeBindAddress:        o.healthAddress,
		LivenessEndpointName:          "/-/healthy",
		ReadinessEndpointName:         "/-/ready",
		LeaderElection:                o.leaderElect,
		LeaderElectionID:              o.leaderID, // It names the lease in metrics.
		LeaderElectionReleaseOnCancel: true,
	}
	if settings.LeaderElectionResourceLockInterface, err = newLease(restConfig, o); err != nil {
		return nil, err
	}
	if err := o.agent.Configure(&settings); err != nil {
		return nil, err
	}
	mgr, err := manager.New(restConfig, settings)
	if err != nil {
		return nil, fmt.Errorf("start; the cluster must be reachable and have the CRDs in deploy/crds: %w", err)
	}
	return mgr, errors.Join(mgr.Add(closed), mgr.AddHealthzCheck("ping", healthz.Ping), mgr.AddReadyzCheck("caches", cachesFilled(mgr)))
}

func cachesFilled(mgr manager.Manager) healthz.Checker {
	return func(request *http.Request) error {
		ctx, cancel := context.WithTimeout(request.Context(), 500*time.Millisecond)
		defer cancel()
		if !mgr.GetCache().WaitForCacheSync(ctx) {
			return errors.New("still reading the cluster; the log says if a permission is missing")
		}
		return nil
	}
}
