package remotecluster

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/types"
	applycorev1 "k8s.io/client-go/applyconfigurations/core/v1"
	"k8s.io/client-go/tools/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	"gleaner.dev/gleaner/api/gleaner/v1alpha1"
	"gleaner.dev/gleaner/internal/kube"
)

// grafana keeps one file in Grafana's ConfigMap, and beside it a Secret with what that file refers to.
type grafana struct {
	loop
	options *Options
	home    client.Client
	applier *kube.Applier
	// clusters holds the informer of each namespace.
	clusters map[string]cache.SharedIndexInformer
	// last stands in for a file that someone has deleted or broken, whose deletions are still due.
	last provisioning

	mu       sync.Mutex
	outcomes map[types.NamespacedName]outcome
}

// outcome is a cluster's Provisioned condition.
type outcome struct {
	uid       types.UID
	condition metav1.Condition
}

func newGrafana(o *Options, home client.Client) *grafana {
	return &grafana{loop: newLoop(), options: o, home: home, applier: o.applier(home), clusters: map[string]cache.SharedIndexInformer{}}
}

func (g *grafana) enabled() bool { return g.options.grafana.configMap.Name != "" }

// fileName is the gateway's own, so that several can share a ConfigMap.
func (g *grafana) fileName() string {
	return g.options.gateway.Namespace + "." + g.options.gateway.Name + ".yaml"
}

func (g *grafana) outcomeOf(cluster *v1alpha1.RemoteCluster) (metav1.Condition, bool) {
	g.mu.Lock()
	defer g.mu.Unlock()
	found := g.outcomes[client.ObjectKeyFromObject(cluster)]
	return found.condition, found.uid == cluster.UID
}

// sync returns the clusters whose outcome has changed.
func (g *grafana) sync(ctx context.Context, pass *callerPass) (changed []types.NamespacedName, err error) {
	if pass == nil {
		return nil, nil // The gateway's loop reports that, and wakes this one.
	}
	clusters, unread := g.known()
	conditions, err := g.write(ctx, pass, clusters, unread)
	switch {
	case apierrors.IsConflict(err):
		return nil, err
	case apierrors.IsNotFound(err):
		err = faultf(reasonNamespaceMissing, "Grafana's namespace %s does not exist: create it, or name another in the operator's settings",
			g.options.grafana.configMap.Namespace)
	}

	g.mu.Lock()
	defer g.mu.Unlock()
	before := g.outcomes
	g.outcomes = map[types.NamespacedName]outcome{}
	for _, cluster := range clusters {
		key := client.ObjectKeyFromObject(cluster)
		condition := conditions[key]
		condition.Type = v1alpha1.ConditionProvisioned
		if g.outcomes[key] = (outcome{uid: cluster.UID, condition: conditionOf(err, condition)}); g.outcomes[key] != before[key] {
			changed = append(changed, key)
		}
	}
	return changed, err
}

// known returns the clusters, oldest first, and the namespaces of which nothing is known yet.
func (g *grafana) known() (clusters []*v1alpha1.RemoteCluster, unread []string) {
	for namespace, informer := range g.clusters {
		if !informer.HasSynced() {
			unread = append(unread, namespace)
			continue
		}
		for _, item := range informer.GetStore().List() {
			if cluster := item.(*v1alpha1.RemoteCluster); cluster.DeletionTimestamp == nil {
				clusters = append(clusters, cluster)
			}
		}
	}
	slices.SortFunc(clusters, func(a, b *v1alpha1.RemoteCluster) int {
		return cmp.Or(a.CreationTimestamp.Compare(b.CreationTimestamp.Time), cmp.Compare(a.Namespace, b.Namespace), cmp.Compare(a.Name, b.Name))
	})
	return clusters, unread
}

func (g *grafana) write(ctx context.Context, pass *callerPass, clusters []*v1alpha1.RemoteCluster, unread []string) (map[types.NamespacedName]metav1.Condition, error) {
	name, stored := g.options.grafana.configMap, &corev1.ConfigMap{}
	err := g.home.Get(ctx, name, stored)
	if apierrors.IsNotFound(err) { // Without the namespace, each write would be refused.
		err = g.home.Get(ctx, client.ObjectKey{Name: name.Namespace}, &corev1.Namespace{})
	}
	if err != nil {
		return nil, err
	}
	// Before the file, since Grafana does not start if a file that a data source names is missing.
	if err := g.keepSecret(ctx, pass); err != nil {
		return nil, err
	}
	var before provisioning
	if err := yaml.Unmarshal([]byte(stored.Data[g.fileName()]), &before); err != nil || before.APIVersion == 0 {
		before = g.last
	}
	c := g.choose(before, clusters, unread, len(pass.ca) > 0)
	file := before.next(slices.Collect(maps.Values(c.sources)))
	text, err := yaml.Marshal(file)
	if err != nil {
		return nil, err
	}
	wanted := stored.DeepCopy()
	wanted.Labels = labels.Merge(wanted.Labels, g.options.grafana.labels)
	wanted.Data = labels.Merge(wanted.Data, map[string]string{g.fileName(): string(text)})
	for _, key := range c.succeeded {
		delete(wanted.Data, key)
	}
	if err := g.store(ctx, stored, wanted); err != nil {
		return nil, fmt.Errorf("ConfigMap %s: %w", name, err)
	}
	g.last = file
	return c.conditions, nil
}

func (g *grafana) keepSecret(ctx context.Context, pass *callerPass) error {
	if strings.Contains(pass.token, "$") {
		return errors.New("the gateway's token holds a $, which Grafana would take for a variable: use one without")
	}
	secret := &corev1.Secret{
		ObjectMeta: g.options.metaOf(g.options.grafana.configMap.Namespace, g.options.gateway.Name+"-grafana"),
		Data:       map[string][]byte{tokenKey: []byte(pass.token)},
	}
	if len(pass.ca) > 0 {
		secret.Data[caKey] = pass.ca
	}
	_, err := g.applier.Apply(ctx, kube.Change{Wanted: secret})
	return err
}

// store leaves others' files and labels alone. It creates by applying, which a Role can limit to one name.
func (g *grafana) store(ctx context.Context, stored, wanted *corev1.ConfigMap) error {
	switch name := g.options.grafana.configMap; {
	case stored.UID == "":
		fresh := applycorev1.ConfigMap(name.Name, name.Namespace).WithLabels(wanted.Labels).WithData(wanted.Data)
		return g.home.Apply(ctx, fresh, client.FieldOwner(kube.FieldManager))
	case equality.Semantic.DeepEqual(stored, wanted):
		return nil
	default:
		return g.home.Patch(ctx, wanted, client.MergeFromWithOptions(stored, client.MergeFromWithOptimisticLock{}), client.FieldOwner(kube.FieldManager))
	}
}

// choice is the data sources that are to exist.
type choice struct {
	// sources are by their folded identity.
	sources    map[identity]dataSource
	conditions map[types.NamespacedName]metav1.Condition
	// succeeded are the seed proxy's files whose data sources are now among them.
	succeeded []string
}

// choose gives a cluster its data sources once it has had a token, and keeps them whatever fails later.
// A name stays with the cluster that has it.
func (g *grafana) choose(before provisioning, clusters []*v1alpha1.RemoteCluster, unread []string, withCA bool) choice {
	c := choice{sources: map[identity]dataSource{}, conditions: map[types.NamespacedName]metav1.Condition{}}
	listed := map[identity]string{}
	for _, source := range before.Sources {
		listed[source.identity] = source.URL
		// The URL ends in NAMESPACE/NAME/SERVICE.
		if parts := strings.Split(source.URL, "/"); len(parts) > 3 && slices.Contains(unread, parts[len(parts)-3]) {
			c.sources[source.folded()] = source
		}
	}
	wanted := make([][]dataSource, len(clusters))
	for i, cluster := range clusters {
		wanted[i] = g.options.sourcesOf(cluster, withCA)
		for _, source := range wanted[i] {
			if strings.HasSuffix(listed[source.identity], strings.TrimPrefix(source.URL, literal(g.options.gatewayURL))) {
				c.sources[source.folded()] = source
			}
		}
	}
	for i, cluster := range clusters {
		condition := c.admit(cluster, wanted[i])
		c.conditions[client.ObjectKeyFromObject(cluster)] = condition
		if seed := cluster.Labels[seedLabel]; seed != "" && condition.Status == metav1.ConditionTrue {
			c.succeeded = append(c.succeeded, "prometheus-"+seed+".yaml")
		}
	}
	return c
}

func (c *choice) admit(cluster *v1alpha1.RemoteCluster, sources []dataSource) metav1.Condition {
	condition := kube.True(v1alpha1.ConditionProvisioned, "Provisioned", "Each Prometheus and Alertmanager has a data source.")
	for _, source := range sources {
		switch holder, taken := c.sources[source.folded()]; {
		case taken && holder.URL != source.URL:
			condition = kube.False(v1alpha1.ConditionProvisioned, reasonNameTaken, fmt.Sprintf(
				"the name of the data source for %s is that of %s: create this object anew with another spec.displayName", source.URL, holder.URL))
		case !taken && !wasConnected(cluster):
			condition = kube.False(v1alpha1.ConditionProvisioned, "NeverConnected", "A cluster gets its data sources when it is first connected.")
		default:
			c.sources[source.folded()] = source
		}
	}
	return condition
}
