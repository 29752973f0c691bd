package main

import (
	"errors"
	"flag"
	"fmt"
	"log/slog"
	"net/http"
	"os"
	"path/filepath"
	"strings"

	"github.com/prometheus/client_golang/prometheus"
	"k8s.io/client-go/tools/clientcmd"

	"gleaner.dev/gleaner/internal/metrics/planned"
	"gleaner.dev/gleaner/internal/plan"
)

// planFlags are those that the operator sets.
type planFlags struct {
	secret, keyFile string
	configAPI       bool
}

func addPlanFlags(flags *flag.FlagSet) *planFlags {
	f := &planFlags{}
	flags.StringVar(&f.secret, "plan.secret", "", "Run the operator's plan whose index is this Secret, as `namespace/name`.")
	flags.StringVar(&f.keyFile, "plan.key-file", "", "`File` with the plan's encryption key.")
	flags.BoolVar(&f.configAPI, "web.enable-config-api", false, "Serve the plan at /-/config, with credentials masked.")
	return f
}

func (f *planFlags) source(storagePath string, mux *http.ServeMux, logger *slog.Logger) (source, error) {
	namespace, name, ok := strings.Cut(f.secret, "/")
	if !ok || f.keyFile == "" {
		return nil, errors.New("--plan.secret takes namespace/name, and needs --plan.key-file")
	}
	cluster, err := clientcmd.NewNonInteractiveDeferredLoadingClientConfig(clientcmd.NewDefaultClientConfigLoadingRules(), &clientcmd.ConfigOverrides{}).ClientConfig()
	if err != nil {
		return nil, fmt.Errorf("find the API server, for which the pod needs its ServiceAccount's token mounted: %w", err)
	}
	src, err := planned.New(planned.Options{
		Cluster: cluster, Namespace: namespace, Name: plan.Name(name),
		KeyPath: f.keyFile, StorePath: filepath.Join(storagePath, "plan"),
		Env: os.LookupEnv, Logger: logger, Registerer: prometheus.DefaultRegisterer,
	})
	if err != nil {
		return nil, err
	}
	mux.HandleFunc("GET /api/v1/problems", src.ServeProblems)
	if f.configAPI {
		mux.HandleFunc("GET /-/config", src.ServeConfig)
	}
	return src, nil
}
