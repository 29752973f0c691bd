//go:build e2e

package e2e

import (
	"context"
	"encoding/json"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	promv1 "github.com/prometheus-operator/prometheus-operator/pkg/apis/monitoring/v1"
	"github.com/prometheus/common/model"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/wait"
)

const (
	applyTrials  = 30
	secretTrials = 5
	// The kubelet refreshes a pod's volumes every 60 to 90 s.
	meanRefreshPeriod = 75 * time.Second
)

// BenchmarkChangeDelay times a new ServiceMonitor's first sample, beside the delay of a mounted Secret:
// the least that any collector configured through one can take. docs/benchmarks.md has the method.
func BenchmarkChangeDelay(b *testing.B) {
	var floor time.Duration
	b.Run("mounted-secret", func(b *testing.B) { floor = report(b, mountedSecretDelays(b)) })
	for _, others := range []int{3, 1000} {
		b.Run(fmt.Sprint("first-sample/other-monitors=", others), func(b *testing.B) {
			median := report(b, firstSampleDelays(b, others))
			if floor > 0 {
				b.ReportMetric(float64(floor)/float64(median), "times-sooner")
			}
		})
	}
}

// report publishes nearest-rank quantiles, and returns the median.
func report(b *testing.B, delays []time.Duration) time.Duration {
	slices.Sort(delays)
	quantile := func(q float64) time.Duration { return delays[int(math.Ceil(q*float64(len(delays))))-1] }
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(float64(len(delays)), "trials")
	b.ReportMetric(quantile(0.5).Seconds(), "median-s")
	b.ReportMetric(quantile(0.9).Seconds(), "p90-s")
	b.ReportMetric(quantile(1).Seconds(), "max-s")
	return quantile(0.5)
}

func firstSampleDelays(b *testing.B, others int) []time.Duration {
	m := newTeam(b, "first-sample")
	server := serve(b, (&target{}).scrape)
	expose := func(job string) *promv1.ServiceMonitor {
		monitor := m.expose(job, server)
		monitor.Spec.Endpoints[0].Interval = "60s"
		return monitor
	}
	for i := range others {
		create(b, expose(fmt.Sprint("other-", i)))
	}
	m.start()
	awaitSamples(b, fmt.Sprintf("count(up{namespace=%q} == 1) == %d", m.name, others))

	manifest := filepath.Join(b.TempDir(), "monitor.json")
	pauses := rand.New(rand.NewPCG(1, 1))
	var delays []time.Duration
	for i := range applyTrials {
		monitor := expose(fmt.Sprint("trial-", i))
		text, err := json.Marshal(monitor)
		require.NoError(b, err)
		require.NoError(b, os.WriteFile(manifest, text, 0o600))
		// Keeps trials from falling into step with any timer of the operator or the collector.
		time.Sleep(time.Second + time.Duration(pauses.Int64N(int64(time.Second))))

		start := time.Now()
		run(b, "kubectl", "apply", "--filename", manifest)
		for len(query[model.Vector](b, m.series(monitor.Name))) == 0 {
			require.Less(b, time.Since(start), patience, "no sample arrived")
			time.Sleep(10 * time.Millisecond)
		}
		delays = append(delays, time.Since(start))
		require.NoError(b, cluster.Delete(b.Context(), monitor))
	}
	return delays
}

// mountedSecretDelays spreads its edits evenly over the kubelet's refresh period, each in a pod of its own.
func mountedSecretDelays(b *testing.B) []time.Duration {
	m := newTeam(b, "mounted-secret")
	delays := make([]time.Duration, secretTrials)
	var trials errgroup.Group
	for i := range secretTrials {
		secret := &corev1.Secret{ObjectMeta: named(m.name, fmt.Sprint("trial-", i)), StringData: map[string]string{"config": "old"}}
		file := mountInPod(b, secret)
		trials.Go(func() error {
			time.Sleep(meanRefreshPeriod * time.Duration(2*i+1) / (2 * secretTrials))
			start := time.Now()
			secret.Data["config"] = []byte("new")
			if err := cluster.Update(b.Context(), secret); err != nil {
				return err
			}
			return wait.PollUntilContextTimeout(b.Context(), 50*time.Millisecond, patience, true, func(context.Context) (bool, error) {
				content, err := os.ReadFile(file)
				delays[i] = time.Since(start)
				return string(content) == "new", err
			})
		})
	}
	require.NoError(b, trials.Wait())
	return delays
}

// mountInPod runs the sample application with the Secret as a volume, and returns its key's file on the node.
func mountInPod(b *testing.B, secret *corev1.Secret) string {
	pod := &corev1.Pod{
		ObjectMeta: named(secret.Namespace, secret.Name),
		Spec:       get(b, &appsv1.Deployment{ObjectMeta: named("sample", "sample-app")}).Spec.Template.Spec,
	}
	pod.Spec.ServiceAccountName = "collector"
	pod.Spec.Volumes = []corev1.Volume{{Name: "config", VolumeSource: corev1.VolumeSource{Secret: &corev1.SecretVolumeSource{SecretName: secret.Name}}}}
	pod.Spec.Containers[0].VolumeMounts = []corev1.VolumeMount{{Name: "config", MountPath: "/config"}}
	create(b, secret, pod)
	eventually(b, "the pod runs", func(c *assert.CollectT) { require.Equal(c, corev1.PodRunning, get(c, pod).Status.Phase) })
	return fmt.Sprintf("/var/lib/kubelet/pods/%s/volumes/kubernetes.io~secret/config/config", pod.UID)
}
