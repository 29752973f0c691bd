package agent_test

import (
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync/atomic"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/metrics"

	"gleaner.dev/gleaner/api/v1alpha1"
)

func init() {
	register(
		absentSecretHoldsUpNoOther, badEditShowsEverywhere, unrelatedSecretsAreNotRead,
		restartRepeatsNoWarning, secondOperatorStartsNoFight,
	)
}

func absentSecretHoldsUpNoOther(w *world) {
	w.start().apply(agentWith("", ""), instanceWith(""), monitorWith("HOME", "locked", basicAuth))
	w.awaitEvent(w.home, "locked", "login does not exist", "left out")
	w.apply(monitorWith("HOME", "app", ""))
	w.collector().awaitJobs(appJob)
	w.awaitInstance(v1alpha1.ConditionAccepted, "Rejected", "/locked", "login does not exist")
}

func (w *world) awaitGauge(name string, want float64) {
	w.Helper()
	w.eventually(func(t *assert.CollectT) {
		families, err := metrics.Registry.Gather()
		require.NoError(t, err)
		var values []float64
		for _, family := range families {
			for _, series := range family.GetMetric() {
				for _, label := range series.GetLabel() {
					if family.GetName() == name && label.GetValue() == w.home {
						values = append(values, series.GetGauge().GetValue())
					}
				}
			}
		}
		assert.Equal(t, []float64{want}, values, name)
	})
}

func badEditShowsEverywhere(w *world) {
	w.start().apply(agentWith("", ""), instanceWith(""), monitorWith("HOME", "app", "path: /good"))
	c := w.collector()
	c.awaitJobs(appJob)
	w.awaitGauge("gleaner_agent_rejected_objects", 0)

	w.apply(monitorWith("HOME", "app", "path: /bad, relabelings: [{action: dropequal, sourceLabels: [a]}]"))
	told := []string{"requires 'targetLabel'", "last good version still runs"}
	w.awaitEvent(w.home, "app", told...)
	w.awaitInstance(v1alpha1.ConditionAccepted, "Rejected", told...)
	assert.True(w, w.awaitAgent(v1alpha1.ConditionAccepted, "Rejected", told...).Status.Rejected[0].LastGoodRunning)
	w.awaitGauge("gleaner_agent_rejected_objects", 1)
	w.awaitGauge("gleaner_agent_last_good_objects", 1)
	w.awaitGauge("gleaner_agent_monitors", 1)
	c.edit("/later")
	c.await(func(t *assert.CollectT, v view) { assert.Equal(t, "/good", v.jobs[appJob].Path) })

	w.apply(monitorWith("HOME", "app", "path: /mended"))
	w.awaitAgent(v1alpha1.ConditionAccepted, "Accepted")
	w.awaitGauge("gleaner_agent_rejected_objects", 0)
}

// byteCount counts what is written to it.
type byteCount struct{ atomic.Int64 }

func (c *byteCount) Write(data []byte) (int, error) {
	c.Add(int64(len(data)))
	return len(data), nil
}

func unrelatedSecretsAreNotRead(w *world) {
	const size = 1_000_000
	addUnrelated := func(name string) {
		object, data := metav1.ObjectMeta{Namespace: w.home, Name: name}, map[string][]byte{"release": make([]byte, size)}
		require.NoError(w, w.client.Create(w.Context(), &corev1.Secret{ObjectMeta: object, Data: data}))
		require.NoError(w, w.client.Create(w.Context(), &corev1.ConfigMap{ObjectMeta: object, BinaryData: data}))
	}
	addUnrelated("listed")
	var received byteCount
	w.startThrough(func(next http.RoundTripper, r *http.Request) (*http.Response, error) {
		response, err := next.RoundTrip(r)
		if err == nil {
			response.Body = struct {
				io.Reader
				io.Closer
			}{io.TeeReader(response.Body, &received), response.Body}
		}
		return response, err
	})
	w.apply(agentWith("", ""), instanceWith(""), monitorWith("HOME", "app", basicAuth), secretWith("login", "user: u, password: first"))
	c := w.collector()
	c.awaitPassword("first")
	addUnrelated("watched")
	w.apply(secretWith("login", "user: u, password: second"))
	c.awaitPassword("second")
	assert.Positive(w, received.Load())
	assert.Less(w, received.Load(), int64(size), "bytes that the operator has read in all")

	// kubectl leaves a copy of the data in an annotation, which comes with the metadata.
	var settings manager.Options
	require.NoError(w, w.options.Configure(&settings))
	cached, err := settings.Cache.DefaultTransform(&metav1.PartialObjectMetadata{ObjectMeta: metav1.ObjectMeta{
		Annotations: map[string]string{corev1.LastAppliedConfigAnnotation: "the data"},
	}})
	require.NoError(w, err)
	assert.Empty(w, cached.(client.Object).GetAnnotations())
}

func restartRepeatsNoWarning(w *world) {
	const rejected = 60 // More than status lists.
	for i := range rejected {
		w.apply(monitorWith("HOME", fmt.Sprint("bad-", i), "relabelings: [{regex: '('}]"))
	}
	c := w.settle()
	for i := range rejected {
		w.awaitEvent(w.home, fmt.Sprint("bad-", i), "left out")
	}
	w.stopOperator()
	w.takeRequests()

	w.start()
	c.edit("/three")
	c.edit("/four")
	_, writes := w.takeRequests()
	assert.NotContains(w, strings.Join(writes, "\n"), "/events")
}

// Two releases of the chart each have a Lease of their own, so both lead.
func secondOperatorStartsNoFight(w *world) {
	w.start().apply(agentWith("", ""), instanceWith(""), monitorWith("HOME", "app", ""))
	w.awaitAgent(v1alpha1.ConditionReconciled, "Reconciled")
	c := w.collector()
	w.options.Workload.Image = "gleaner:bundled"
	w.start().awaitEvent(w.home, "main", "another operator")

	// One of them goes on, and the pods are left in peace.
	c.edit("/one")
	c.edit("/two")
	before := await[appsv1.StatefulSet](w, "main").Generation
	w.takeRequests()
	const edits = 5
	for i := range edits {
		c.edit(fmt.Sprint("/", i))
	}
	_, writes := w.takeRequests()
	assert.LessOrEqual(w, len(writes), 2*(edits+1), "%q", writes)
	assert.Equal(w, before, await[appsv1.StatefulSet](w, "main").Generation)
}
