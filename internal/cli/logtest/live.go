package logtest

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"gleaner.dev/gleaner/internal/inspect/cluster"
	"gleaner.dev/gleaner/internal/manifest"
)

// Read fetches a PodLogs with all that may select it. The notes say what the user may not see.
// It reads no Secret.
func Read(ctx context.Context, client *cluster.Client, namespace, name string) (_ *manifest.Cluster, notes []string, err error) {
	podLogs, err := cluster.Get[json.RawMessage](ctx, client, cluster.PodLogs, namespace, name)
	if err != nil {
		return nil, nil, err
	}
	objects := []any{podLogs}
	for _, kind := range []cluster.Kind{cluster.Agents, cluster.LogsInstances} {
		listing, err := cluster.Visible[json.RawMessage](ctx, client, kind, cluster.Query{}, namespace)
		if err != nil {
			return nil, nil, err
		}
		if objects = append(objects, listing.Items); !listing.Whole() {
			notes = append(notes, fmt.Sprintf("%v, so one that selects the PodLogs may be hidden", listing.Gaps[0]))
		}
	}
	namespaces, _, err := client.NamespaceLabels(ctx, namespace)
	if err != nil {
		return nil, nil, err
	}
	for name, labels := range namespaces {
		objects = append(objects, metav1.PartialObjectMetadata{
			TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: "Namespace"}, ObjectMeta: metav1.ObjectMeta{Name: name, Labels: labels},
		})
	}
	text, err := json.Marshal(objects)
	if err != nil {
		return nil, nil, err
	}
	loaded, err := manifest.Load([]string{manifest.Stdin}, bytes.NewReader(text), namespace)
	return loaded, notes, err
}

// LivePods returns candidates for a sample's pod: the one named, or some that have the selector's
// labels. It passes over the namespaces that the user may not see.
func (j *Job) LivePods(ctx context.Context, client *cluster.Client, name string) (pods []corev1.Pod, err error) {
	query := cluster.Query{Limit: 100}
	if name != "" {
		query.Fields = "metadata.name=" + name
	} else if selector, err := metav1.LabelSelectorAsSelector(&j.unit.Job.Selector); err == nil {
		query.Labels = selector.String()
	}
	namespaces := j.Namespaces()
	if len(namespaces) == 0 {
		namespaces = []string{metav1.NamespaceAll}
	}
	for _, query.Namespace = range namespaces {
		listing, err := cluster.Visible[corev1.Pod](ctx, client, cluster.Pods, query)
		if err != nil || len(listing.Items) > 0 {
			return listing.Items, err
		}
	}
	return nil, nil
}
