package cli

import (
	"cmp"

	"github.com/spf13/cobra"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/cli-runtime/pkg/genericclioptions"

	"gleaner.dev/gleaner/internal/inspect/cluster"
	"gleaner.dev/gleaner/internal/inspect/collectors"
	"gleaner.dev/gleaner/internal/version"
)

// session holds kubectl's flags, which all commands share.
type session struct {
	kube          *genericclioptions.ConfigFlags
	allNamespaces bool
}

func newSession(root *cobra.Command) *session {
	s := &session{kube: genericclioptions.NewConfigFlags(true)}
	s.kube.AddFlags(root.PersistentFlags())
	return s
}

// offerAllNamespaces gives a command the -A flag.
func (s *session) offerAllNamespaces(command *cobra.Command) {
	command.Flags().BoolVarP(&s.allNamespaces, "all-namespaces", "A", false, "Look in every namespace")
}

// clusterClient acts as the user. The API server's fairness rules pace the few requests of a command.
func (s *session) clusterClient() (*cluster.Client, error) {
	config, err := s.kube.ToRESTConfig()
	if err != nil {
		return nil, err
	}
	config.QPS, config.UserAgent = -1, "gleaner/"+version.Version
	return cluster.New(config)
}

// clients returns one for the cluster's objects, and one for its collectors.
func (s *session) clients() (*cluster.Client, *collectors.Client, error) {
	objects, err := s.clusterClient()
	if err != nil {
		return nil, nil, err
	}
	pods, err := collectors.New(objects.Config())
	return objects, pods, err
}

// namespace is that of -n or else of the context, and empty with -A.
func (s *session) namespace() (string, error) {
	if s.allNamespaces {
		return metav1.NamespaceAll, nil
	}
	namespace, _, err := s.kube.ToRawKubeConfigLoader().Namespace()
	return namespace, err
}

// fileNamespace is that of manifests which name none. It ignores the context, so that CI and a laptop agree.
func (s *session) fileNamespace() string { return cmp.Or(*s.kube.Namespace, metav1.NamespaceDefault) }
