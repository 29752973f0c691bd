package events

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"gleaner.dev/gleaner/internal/plan/logsplan"
)

func TestFormats(t *testing.T) {
	event := &corev1.Event{
		ObjectMeta:     metav1.ObjectMeta{ResourceVersion: "9"},
		InvolvedObject: corev1.ObjectReference{Name: "web-0", Namespace: "shop", Kind: "Pod", APIVersion: "v1", ResourceVersion: "7"},
		Source:         corev1.EventSource{Component: "kubelet", Host: "n1"},
		Action:         "Pull", ReportingInstance: "n1", ReportingController: "kubelet",
		Reason: "Failed", Type: "Warning", Count: 3, Message: "no \"image\" <é>\n",
	}
	require.Equal(t, `name=web-0 kind=Pod action=Pull objectAPIversion=v1 objectRV=7 eventRV=9 reportinginstance=n1 reportingcontroller=kubelet `+
		`sourcecomponent=kubelet sourcehost=n1 reason=Failed type=Warning count=3 msg="no \"image\" <é>\n"`, string(entryOf(event, logsplan.EventsLogfmt).line))
	require.Equal(t, `{"action":"Pull","count":3,"eventRV":"9","kind":"Pod","msg":"no \"image\" \u003cé\u003e\n","name":"web-0","objectAPIversion":"v1",`+
		`"objectRV":"7","reason":"Failed","reportingcontroller":"kubelet","reportinginstance":"n1","sourcecomponent":"kubelet","sourcehost":"n1","type":"Warning"}`,
		string(entryOf(event, logsplan.EventsJSON).line))

	sparse := &corev1.Event{InvolvedObject: corev1.ObjectReference{Name: "a"}, Reason: "x type=Normal"}
	require.Equal(t, `name=a reason="x type=Normal" msg=""`, string(entryOf(sparse, logsplan.EventsLogfmt).line))
	require.Equal(t, `{"msg":"","name":"a","reason":"x type=Normal"}`, string(entryOf(sparse, logsplan.EventsJSON).line))
}

func TestTimeOf(t *testing.T) {
	event := &corev1.Event{ObjectMeta: metav1.ObjectMeta{CreationTimestamp: metav1.Unix(1, 0)}}
	require.EqualValues(t, 1, timeOf(event).Unix())
	event.FirstTimestamp = metav1.Unix(2, 0)
	require.EqualValues(t, 2, timeOf(event).Unix())
	event.EventTime = metav1.NewMicroTime(time.Unix(3, 0))
	require.EqualValues(t, 3, timeOf(event).Unix())
	event.LastTimestamp = metav1.Unix(4, 0)
	require.EqualValues(t, 4, timeOf(event).Unix())
	event.Series = &corev1.EventSeries{LastObservedTime: metav1.NewMicroTime(time.Unix(5, 0))}
	require.EqualValues(t, 5, timeOf(event).Unix())
}
